"""Controlled paraphrase: the benchmarks, our own challenges, and the range of strengths."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from synsem.data import fingerprint
from synsem.errors import InputError
from synsem.lab.corpora.benchmarks import HEIGHT, Triple, challenge
from synsem.lab.evaluation.scored import Items, Scored
from synsem.lab.evaluation.transfer import Outputs, Pairs, score_transfer
from synsem.metrics.ngrams import bleu_counts, cumulative_bleu, stutters
from synsem.metrics.rouge import ROUGES, rouge
from synsem.models.loom.model import STRENGTH
from synsem.models.loom.words import NEGATIONS, NUMBERS
from synsem.parsing.parse import parse
from synsem.text.inflection import Form, inflect
from synsem.text.tokens import is_tokenised, lower_tokens, tokenise
from synsem.trees.brackets import BRACKET_NAMES
from synsem.trees.distance import tree_distances
from synsem.trees.nltk_tree import Tree
from synsem.trees.templates import branches, read_template, template

# Controlled paraphrase, scored as Chen et al. (2019) do, but with our parser in CoreNLP's place.


REVISION = 2  # of these scores; the first had plain ROUGE-L, and tokenised the outputs alone
TOP = 3  # levels, with the root, that must agree for a template to be matched

_BRACKETS = {name.lower(): bracket for bracket, name in BRACKET_NAMES.items()}


def score_controlled(
    triples: Sequence[Triple],
    outputs: Sequence[str],
    trained_on: Collection[str],
    *,
    clean: Sequence[int] | None = None,
) -> Scored:
    """Scores on all triples, and with "clean_" on those that have neither sentence among `trained_on`.

    `trained_on` holds fingerprints; or `clean` has a flag for each triple, as an earlier scoring's items do.
    "ted_exemplar" is measured down to the height of the given templates.
    """
    items = controlled_items(triples, outputs)
    counts = items.pop("bleu")
    if clean is None:
        clean = [not any(fingerprint(s) in trained_on for s in (t.source, t.reference)) for t in triples]
    scores: dict[str, float] = {"revision": REVISION}
    for prefix, rows in (("", np.arange(len(outputs))), ("clean_", np.flatnonzero(clean))):
        scores[f"{prefix}pairs"] = len(rows)
        if len(rows):
            scores[f"{prefix}bleu"] = float(cumulative_bleu(counts[rows])[-1])
            scores |= {prefix + name: float(values[rows].mean()) for name, values in items.items()}
    distances = {name: items[name] for name in ("ted_reference", "ted_exemplar")}
    return Scored(scores, distances | {"clean": np.array(clean, int)})


def controlled_items(triples: Sequence[Triple], outputs: Sequence[str]) -> Items:
    """Each triple's scores; under "bleu", its counts."""
    if len(outputs) != len(triples):
        raise InputError(f"got {len(outputs):,} outputs for {len(triples):,} triples")
    texts, references = [*map(as_scored, outputs)], [as_scored(triple.reference) for triple in triples]
    trees, theirs = (parse([text.split() for text in side]) for side in (texts, references))
    wanted = [read_template(triple.template) for triple in triples]
    overlaps = [*map(rouge, texts, references)]
    items = {name: np.array([row[name] for row in overlaps]) for name in ROUGES}
    items["ted_reference"] = chen_distances(trees, theirs)
    items["ted_exemplar"] = chen_distances([template(tree, height=HEIGHT) for tree in trees], wanted)
    tops = zip(*([template(tree, height=TOP) for tree in side] for side in (trees, wanted)), strict=True)
    items["template_match"] = np.array([100 * (ours == theirs) for ours, theirs in tops])
    return items | {"bleu": bleu_counts(*([text.split() for text in side] for side in (texts, references)))}


def as_scored(text: str) -> str:
    """Lower-case tokens with plain brackets, as in the benchmarks. Tokenised text keeps its own tokens."""
    tokens = text.lower().split() if is_tokenised(text) else lower_tokens(text)
    return " ".join(_BRACKETS.get(token, token) for token in tokens)


def chen_distances(first: Sequence[Tree], second: Sequence[Tree]) -> NDArray[np.int32]:
    """Tree distances as Chen et al.'s scorer has them, which leaves out every node labelled S."""

    def spliced(node: Tree) -> list[Tree]:
        children = [part for child in branches(node) for part in spliced(child)]
        return children if node.label() == "S" else [Tree(node.label(), children)]

    return tree_distances(*([spliced(tree)[0] for tree in side] for side in (first, second)))


# Whether a transfer keeps names, numbers and negation, and who did what to whom.
#
# Both are judged from the words alone, with no parser, since Loom chooses its drafts with ours.


Transfer = Callable[..., Sequence[str]]  # called as a model's `transfer` is
RIGHT, UNTURNED, SWAPPED, LOST = OUTCOMES = ("right", "unturned", "swapped", "lost")


def score_details(transfer: Transfer, split: str) -> Scored:
    """The share of sentences that keep all their details, and the share that were changed at all."""
    rows = challenge("details", split)
    outputs = transfer(content=[r["sentence"] for r in rows], syntax=[r["exemplar"] for r in rows])
    pairs = list(zip(rows, outputs, strict=True))
    items = {
        "kept": np.array([all(keeps(text, item) for item in row["keep"].split("|")) for row, text in pairs]),
        "changed": np.array([lower_tokens(text) != lower_tokens(row["sentence"]) for row, text in pairs]),
    }
    scores = {name: float(flags.mean()) for name, flags in items.items()}
    return Scored(scores, {name: 1 * flags for name, flags in items.items()})


def keeps(text: str, item: str) -> bool:
    """Whether the item stands whole in the text. A name must keep its capitals."""
    is_name = item.lower().partition("-")[0] not in NUMBERS | NEGATIONS and item != item.lower()
    ours, wanted = map(tokenise if is_name else lower_tokens, (text, item))
    ours = ["not" if token == "n't" else token for token in ours]
    return any(ours[i : i + len(wanted)] == wanted for i in range(len(ours)))


def score_roles(transfer: Transfer, split: str) -> Scored:
    """Each sentence goes both ways, with the next row's sentence in the other voice as its exemplar."""
    rows = challenge("roles", split)
    found = []
    for given, wanted in (("active", "passive"), ("passive", "active")):
        outputs = transfer(content=[r[given] for r in rows], syntax=[r[wanted] for r in rows[1:] + rows[:1]])
        found += [
            outcome(text, row["agent"], row["patient"], passive=wanted == "passive")
            for row, text in zip(rows, outputs, strict=True)
        ]
    scores = {name: found.count(name) / len(found) for name in OUTCOMES}
    return Scored(scores, {"outcome": np.array([*map(OUTCOMES.index, found)])})


def outcome(text: str, agent: str, patient: str, *, passive: bool) -> str:
    """Right only if the text is in the voice asked for, and both parties stand where that voice puts them."""
    tokens = lower_tokens(text)
    doer, done_to = _place(tokens, agent.lower()), _place(tokens, patient.lower())
    if doer is None or done_to is None:
        return LOST
    is_passive = "by" in tokens[min(doer, done_to) : max(doer, done_to)]
    if is_passive != (done_to < doer):
        return SWAPPED
    return RIGHT if is_passive == passive else UNTURNED


def _place(tokens: Sequence[str], noun: str) -> int | None:
    """In the singular or the plural, since an exemplar may ask for either."""
    alike = (noun in (t, inflect(t, Form.S)) or t == inflect(noun, Form.S) for t in tokens)
    return next((i for i, found in enumerate(alike) if found), None)


# Loom's transfers across its range of strengths.


LIGHT = 0.5  # the lower strength that the tables report; chosen on dev, like the default
STRENGTHS = tuple(sorted({0.0, 0.15, 0.3, 0.4, LIGHT, 0.6, STRENGTH, 0.85, 1.0}))
MEASURES = ("closure", "exemplar_gain", "bleu_trans_content", "content_f1")


def score_briefly(pairs: Pairs, outputs: Sequence[str]) -> dict[str, float]:
    """The main transfer scores, and the share of outputs with a stutter."""
    content = pairs.texts()[0]
    scores = score_transfer(pairs, Outputs(outputs, content)).scores
    stutter = float(np.mean([*map(stutters, parse(outputs), parse(content))]))
    return {name: round(scores[name], 4) for name in MEASURES} | {"stutter": round(stutter, 4)}


def score_strengths(pairs: Pairs, outputs: Sequence[Sequence[str]]) -> Scored:
    """`score_briefly` under each of `STRENGTHS`, written as text."""
    by_strength = zip(STRENGTHS, outputs, strict=True)
    return Scored({f"{strength:g}": score_briefly(pairs, texts) for strength, texts in by_strength}, {})
