"""Syntax transfer: the thesis's BLEU and tree distance, and the scores that cheating cannot win.

ConT is the content sentence and SynT the exemplar. Trans is the transfer, and Rec is ConT's reconstruction.
Outputs and references are parsed by one parser, since two parsers differ even on the same sentence.
"""

from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from synsem.data import Corpus, Sentence, digest, fingerprint, stable_shuffle
from synsem.errors import InputError
from synsem.lab.corpora.builtin import right_answers
from synsem.lab.corpora.grammar import CONSTRUCTIONS
from synsem.lab.evaluation.scored import Items, Scored
from synsem.metrics.ngrams import bleu_counts, cumulative_bleu
from synsem.metrics.statistics import Interval, bootstrap
from synsem.metrics.transfer import closure, content_overlap, exemplar_gain, length_slopes
from synsem.models.base import SentenceModel
from synsem.parsing.parse import parse, parser_version, parsing_once
from synsem.storage import read_document
from synsem.text.tokens import lower_tokens
from synsem.trees.distance import distances_among
from synsem.trees.nltk_tree import Tree

# The pairs that transfer is scored on. SNLI's are frozen, as sentence ids with a hash of their text.


PAIRS = 1000
PAIRS_FORMAT = 1
FROZEN = dict.fromkeys(("snli", "snli-partial"), Path(__file__).with_name("snli_pairs.json"))


class Pairs(NamedTuple):
    """`content[i]` is to be said in the shape of `syntax[i]`, its exemplar."""

    content: Sequence[Sentence]
    syntax: Sequence[Sentence]

    @property
    def digest(self) -> str:
        """The SHA-256 of the lines `content TAB exemplar`."""
        return digest(f"{a.text}\t{b.text}" for a, b in zip(*self, strict=True))

    def texts(self) -> tuple[list[str], list[str]]:
        """The content sentences and the exemplars, as strings."""
        return [sentence.text for sentence in self.content], [sentence.text for sentence in self.syntax]


def transfer_pairs(corpus: Corpus, split: str) -> Pairs:
    """The frozen pairs of this corpus's dev or test set, or else a draw that is always the same."""
    if corpus.name not in FROZEN:
        return draw_pairs(corpus, split)
    frozen = read_document("pair list", PAIRS_FORMAT, FROZEN[corpus.name])[split]
    by_id = {sentence.id: sentence for sentence in corpus.splits[split]}
    pairs = Pairs(*([by_id[name] for name in frozen[side] if name in by_id] for side in Pairs._fields))
    if len(pairs.content) != len(pairs.syntax) or pairs.digest != frozen["sha256"]:
        raise InputError(
            f"{corpus.name} {split} does not hold the sentences that {FROZEN[corpus.name]} lists"
        )
    return pairs


def draw_pairs(corpus: Corpus, split: str) -> Pairs:
    """Up to 1,000 random pairs, with no sentence used twice. Dev pairs avoid what test also holds."""
    avoided = {fingerprint(sentence.text) for sentence in corpus.test} if split == "dev" else set()
    usable = (sentence for sentence in corpus.splits[split] if fingerprint(sentence.text) not in avoided)
    drawn = stable_shuffle(usable, "transfer pairs")
    count = min(PAIRS, len(drawn) // 2)
    return Pairs(drawn[:count], drawn[count : 2 * count])


OTHER_EXEMPLARS = 10  # exemplar gain compares each output with this many other pairs' exemplars
BASELINES = {
    "copy-content": "Copy the content",
    "copy-exemplar": "Copy the exemplar",
    "constant": "A constant sentence",
}


class Outputs(NamedTuple):
    """What a system wrote for each pair."""

    trans: Sequence[str]
    rec: Sequence[str]


def model_outputs(model: SentenceModel, pairs: Pairs) -> Outputs:
    """Greedy transfers and reconstructions."""
    content, syntax = pairs.texts()
    return Outputs(model.transfer(content=content, syntax=syntax), model.reconstruct(content))


def baseline_outputs(name: str, corpus: Corpus, pairs: Pairs) -> Outputs:
    """A way to cheat. Its Rec is its answer when the content is its own exemplar."""
    content, syntax = pairs.texts()
    if name == "constant":
        return Outputs(*[[typical_sentence(corpus)] * len(content)] * 2)
    return Outputs({"copy-content": content, "copy-exemplar": syntax}[name], content)


def typical_sentence(corpus: Corpus, sample: int = 200) -> str:
    """Of a sample of dev, the sentence whose tree is nearest to the others' on average."""
    texts = [sentence.text for sentence in stable_shuffle(corpus.dev, "typical")[:sample]]
    distances, every = distances_among(parse(texts)), np.arange(len(texts))
    return texts[int(np.argmin([distances(np.full_like(every, i), every).mean() for i in every]))]


def score_transfer(pairs: Pairs, outputs: Outputs, *, backend: str = "synsem") -> Scored:
    """Score any system's outputs, with trees from the parser `backend`."""
    if len(pairs.content) < 2:
        raise InputError(f"scoring transfer needs at least 2 pairs, not {len(pairs.content)}")
    texts = dict(zip(("content", "syntax"), pairs.texts(), strict=True)) | outputs._asdict()
    trees: dict[str, Tree] = {}
    with parsing_once():  # outputs often repeat the content, the exemplar or one another
        for column in texts.values():
            trees |= dict(zip(column, parse(column, backend=backend), strict=True))
    places, tokens = {text: i for i, text in enumerate(trees)}, {text: lower_tokens(text) for text in trees}
    at = {name: np.array([places[text] for text in column]) for name, column in texts.items()}
    distances = distances_among([*trees.values()])
    items: Items = {"ted_content_syntax": distances(at["content"], at["syntax"])}
    for output, reference in product(Outputs._fields, Pairs._fields):
        sides = ([tokens[text] for text in texts[name]] for name in (output, reference))
        items[f"bleu_{output}_{reference}"] = bleu_counts(*sides)
        items[f"ted_{output}_{reference}"] = distances(at[output], at[reference])
    shifts = range(1, min(OTHER_EXEMPLARS + 1, len(pairs.syntax)))
    items["ted_trans_other"] = np.mean([distances(at["trans"], np.roll(at["syntax"], -k)) for k in shifts], 0)
    kept = zip(texts["trans"], texts["content"], strict=True)
    items["content_overlap"] = np.array([content_overlap(trees[ours], trees[given]) for ours, given in kept])
    scores = {name: measure(items) for name, measure in MEASURES.items()}
    parser = parser_version() if backend == "synsem" else backend
    return Scored(scores | {"pairs": pairs.digest, "parser": parser}, items)


def compare(measure: str, ours: Sequence[Items], theirs: Sequence[Items]) -> Interval:
    """Our mean over seeds less theirs, with a paired bootstrap interval over the pairs."""

    def mean_on(runs: Sequence[Items], drawn: np.ndarray) -> float:
        return float(np.mean([MEASURES[measure]({k: v[drawn] for k, v in run.items()}) for run in runs]))

    return bootstrap(
        lambda drawn: mean_on(ours, drawn) - mean_on(theirs, drawn), len(ours[0]["ted_trans_other"])
    )


def output_length_slopes(items: Items) -> tuple[float, float]:
    """`length_slopes` of the transfers. A row of BLEU counts starts with the two lengths."""
    output, exemplar = items["bleu_trans_syntax"][:, :2].T
    return length_slopes(output, exemplar, items["bleu_trans_content"][:, 1])


def _thesis_measures(column: str) -> dict[str, Callable[[Items], float]]:
    return {
        f"bleu_{column}": lambda items: float(cumulative_bleu(items[f"bleu_{column}"]).mean()),
        f"bleu4_{column}": lambda items: float(cumulative_bleu(items[f"bleu_{column}"])[-1]),
        f"ted_{column}": lambda items: float(items[f"ted_{column}"].mean()),
    }


MEASURES: dict[str, Callable[[Items], float]] = {
    "closure": lambda items: closure(items["ted_trans_syntax"], items["ted_content_syntax"]),
    "exemplar_gain": lambda items: exemplar_gain(items["ted_trans_syntax"], items["ted_trans_other"]),
    "content_precision": lambda items: float(items["content_overlap"][:, 0].mean()),
    "content_recall": lambda items: float(items["content_overlap"][:, 1].mean()),
    "content_f1": lambda items: float(items["content_overlap"][:, 2].mean()),
    **{
        name: measure
        for reference in Pairs._fields
        for output in Outputs._fields
        for name, measure in _thesis_measures(f"{output}_{reference}").items()
    },
}


# Transfer on the built-in corpus, where the grammar knows the one right answer.


OVERALL = "all"


def exact_match(pairs: Pairs, outputs: Sequence[str]) -> dict[str, float]:
    """The percentage of outputs that are the right answer, by the exemplar's construction and in all."""
    answers = zip(outputs, right_answers(*pairs), strict=True)
    right = np.array([lower_tokens(output) == lower_tokens(answer) for output, answer in answers])
    wanted = np.array([exemplar.source for exemplar in pairs.syntax])
    groups = {name: right[wanted == name] for name in CONSTRUCTIONS if name in wanted} | {OVERALL: right}
    return {name: 100 * float(group.mean()) for name, group in groups.items()}


def score_exact_match(model: SentenceModel, corpus: Corpus) -> Scored:
    """Of a model's greedy transfers on the test pairs of the built-in corpus."""
    pairs = transfer_pairs(corpus, "test")
    content, syntax = pairs.texts()
    return Scored(exact_match(pairs, model.transfer(content=content, syntax=syntax)), {})
