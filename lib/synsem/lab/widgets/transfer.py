"""The transfer widget: several models side by side, with their words marked, their trees and their scores."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape
from typing import NamedTuple

import ipywidgets as widgets

from synsem.errors import InputError
from synsem.lab.views.drawings import trees_html
from synsem.lab.views.table import COLOURS, GREY
from synsem.lab.widgets import shell
from synsem.lab.widgets.shell import Shelf, is_same, why_unchanged
from synsem.metrics.transfer import content_overlap, content_stems
from synsem.models.base import SentenceModel
from synsem.models.loom.model import STRENGTH, Loom
from synsem.models.loom.paraphrasing import in_tense
from synsem.parsing.parse import parse
from synsem.text.inflection import PASTS, analyse
from synsem.text.tokens import detokenise
from synsem.trees.distance import tree_distance
from synsem.trees.nltk_tree import Tree
from synsem.trees.templates import read_template, trimmed

CONSTRUCTIONS = {  # an exemplar, and the open template that Loom follows in its place
    "Passive": ("The letter was opened by a curious clerk.", "(S NP (VP V (VP VBN PP)) .)"),
    "Active": ("The curious clerk opened a letter.", "(S NP (VP V NP) .)"),
    "Question": ("Did the clerk open the letter?", "(SQ V NP VP .)"),
    "Fronted phrase": ("After lunch, the clerk opened the letter.", "(S PP , NP VP .)"),
    "Fronted clause": ("When the bell rang, the clerk opened the letter.", "(S SBAR , NP VP .)"),
    "There is": ("There is a clerk opening the letter.", "(S (NP EX) (VP V NP) .)"),
    "Cleft": ("It was a clerk who opened the letter.", "(S (NP PRP) (VP V NP SBAR) .)"),
    "Pseudo-cleft": ("What the clerk opened was the letter.", "(S (SBAR WHNP S) (VP V NP) .)"),
}
TYPED = "(my own exemplar)"
STRENGTHS = tuple(step / 20 for step in range(21))
_KEPT = f"background:{COLOURS['content']}33;border-radius:0.2em;padding:0 0.1em"
_NEW = "border-bottom:2px dotted #c8352b"  # an untrusted notebook drops a coloured text-decoration


class Said(NamedTuple):
    """One model's transfer, measured."""

    text: str
    tree: Tree
    kept: set[str]  # its content words that the sentence has too
    added: set[str]
    lost: list[str]  # the sentence's content words that it lacks
    distance: int  # from the exemplar's tree, or from a listed construction's template
    content_f1: float


def say(model: SentenceModel, content: str, exemplar: str, strength: float = STRENGTH) -> Said:
    """Transfer, and compare the result with both inputs. Only Loom has a strength."""
    text = _at_each_strength(model, content, exemplar)[round(strength * (len(STRENGTHS) - 1))]
    tree, source = _tree(text), _tree(content)
    ours, theirs = _content_words(tree), _content_words(source)
    kept = {word for word in ours if _has(source, word, ours[word])}
    lost = [word for word in theirs if not _has(tree, word, theirs[word])]
    distance = _distance(tree, content, exemplar)
    return Said(text, tree, kept, ours.keys() - kept, lost, distance, content_overlap(tree, source)[2])


def transfer_html(shelf: Shelf, names: Sequence[str], content: str, exemplar: str, strength: float) -> str:
    """The models' rows, then the trees of both inputs and of each output."""
    shell.check_typed({"sentence": content, "exemplar": exemplar})
    if not names:
        raise InputError("choose a model")
    said = {name: say(shelf[name], content, exemplar, strength) for name in names}
    before = _distance(_tree(content), content, exemplar)
    rows = (
        [
            f'<b style="white-space:nowrap">{escape(name[:24])}</b>',
            _marked(one),
            f'<s style="color:{GREY}">{escape(" ".join(one.lost))}</s>',
            f"{before} → <b>{one.distance}</b>",
            f"{one.content_f1:.2f}",
        ]
        for name, one in said.items()
    )
    table = shell.grid(["", "says", "lost", "edits to the shape", "content F1"], rows)
    trees = {"Your sentence": _tree(content), "The exemplar": _tree(exemplar)}
    trees |= {f"{name} says": one.tree for name, one in said.items()}
    unchanged = (
        f"{name}. {why_unchanged(shelf[name], before)}"
        + (_strength_hint(shelf[name], content, exemplar, strength) if before else "")
        for name, one in said.items()
        if is_same(one.text, content)
    )
    legend = "Shaded words were kept, and underlined ones are new."
    if any(one.content_f1 < 1 and not one.added and not one.lost for one in said.values()):
        legend += " Content F1 counts stems, so it can fall with no word lost, as from “ate” to “eaten”."
    if (template := _template(content, exemplar)) and any(isinstance(shelf[name], Loom) for name in names):
        legend += f" Loom follows the template {template}, and edits are counted to that."
    return (
        table
        + "".join(map(shell.notice, [*unchanged, legend]))
        + shell.unknown_lines({name: shelf[name] for name in names}, content, exemplar)
        + trees_html({caption: tree[0] if len(tree) == 1 else tree for caption, tree in trees.items()})
    )


def transfer_panel(shelf: Shelf, content: str, construction: str = "Passive") -> shell.Panel:
    """Picking a construction fills in an exemplar, which can then be edited."""
    examples = {name: text for name, (text, _) in CONSTRUCTIONS.items()}
    exemplar = shell.sentence_box("Exemplar", examples[construction], "syntax")
    picked = shell.menu("Shape", [*CONSTRUCTIONS, TYPED], value=construction)
    by_text = {text: name for name, text in examples.items()}
    picked.observe(lambda _: setattr(exemplar, "value", examples.get(picked.value, exemplar.value)), "value")
    exemplar.observe(lambda _: setattr(picked, "value", by_text.get(exemplar.value, TYPED)), "value")
    models = widgets.SelectMultiple(
        options=shelf.names(),
        value=shelf.shipped[:2],
        description="Models",
        rows=4,
        style={"description_width": "6.5em"},
    )
    rows = [
        {"content": shell.sentence_box("Sentence", content, "content")},
        {"exemplar": exemplar},
        {"_": picked, "strength": shell.slider("Strength", STRENGTH, "syntax"), "names": models},
    ]
    return shell.Panel(lambda _, **values: transfer_html(shelf, **values), rows, "transfer")


@lru_cache(maxsize=64)
def _at_each_strength(model: SentenceModel, content: str, exemplar: str) -> list[str]:
    """Loom drafts once, so that the slider has nothing to wait for."""
    ends = model.encode([content, exemplar])
    z = ends._replace(syntax=ends.syntax[1:], content=ends.content[:1], words=ends.words and ends.words[:1])
    if isinstance(model, Loom):
        if template := _template(content, exemplar):
            z = z._replace(syntax=model.encode_templates([template]))
        return [text for (text,) in model.decode_along(z, STRENGTHS)]
    return model.decode(z) * len(STRENGTHS)


def _strength_hint(model: SentenceModel, content: str, exemplar: str, strength: float) -> str:
    """The lowest strength above this one that changes the sentence."""
    if not isinstance(model, Loom):
        return ""
    for higher, text in zip(STRENGTHS, _at_each_strength(model, content, exemplar), strict=True):
        if higher > strength and not is_same(text, content):
            return f" It changes at strength {higher:.2f}."
    return " No higher strength changes it: try another shape."


def _template(content: str, exemplar: str) -> str:
    """The template of a listed construction, in the sentence's tense; none for any other exemplar."""
    return in_tense(dict(CONSTRUCTIONS.values()).get(exemplar, ""), [tag for _, tag in _tree(content).pos()])


def _distance(tree: Tree, content: str, exemplar: str) -> int:
    if template := _template(content, exemplar):
        return tree_distance(trimmed(tree, wanted := read_template(template)), wanted)
    return tree_distance(tree, _tree(exemplar))


@lru_cache(maxsize=256)
def _tree(text: str) -> Tree:
    return parse([text])[0]


def _content_words(tree: Tree) -> dict[str, str]:
    """The words that content F1 counts, with their tags."""
    return {word: tag for word, tag in tree.pos() if content_stems(Tree(tag, [word]))}


def _has(tree: Tree, word: str, tag: str) -> bool:
    """Whether the tree has this word in any form."""
    return any(_roots(word, tag) & _roots(*other) for other in tree.pos())


@lru_cache(maxsize=4096)
def _roots(word: str, tag: str) -> set[str]:
    """The word, its stem, and its possible lemmas. The parser may mistake one verb form for another."""
    is_verb = tag.startswith(("VB", "JJ"))  # a participle is often tagged as an adjective
    forms = ("VBD", "VBN", "VBG", "VBZ") if is_verb else ("NNS",) if tag.startswith("NN") else ()
    # As a verb, "leaves" is "leave" and not "leaf".
    lemmas = (analyse(word.lower(), form, lambda base: is_verb and base in PASTS)[0] for form in forms)
    return {word.lower(), *content_stems(Tree(tag, [word])), *lemmas}


def _marked(said: Said) -> str:
    pieces, rest = [], said.text
    for word in said.tree.leaves():
        before, found, after = rest.partition(detokenise([word]))
        if found:
            style = _KEPT if word in said.kept else _NEW if word in said.added else ""
            pieces += [
                escape(before),
                f'<span style="{style}">{escape(found)}</span>' if style else escape(found),
            ]
            rest = after
    return "".join([*pieces, escape(rest)])
