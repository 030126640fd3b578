"""The protocols that score a system on a corpus, by name, and adding their scores to a record."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import product
from typing import Any

from synsem.config import unknown
from synsem.data import Corpus, RewriteCorpus, fingerprint
from synsem.errors import InputError
from synsem.lab.corpora.benchmarks import BENCHMARKS, triples
from synsem.lab.corpora.registry import split_name
from synsem.lab.evaluation import controlled, generation, spaces, transfer
from synsem.lab.evaluation.neighbours import lengths_of, score_neighbours
from synsem.lab.evaluation.scored import Scored, items_to_json
from synsem.lab.evaluation.similarity import score_similarity
from synsem.models.loom.model import STRENGTH
from synsem.parsing.parse import bllip_available, parser_version
from synsem.training.records import Record

TEST = "test"
VECTORS = ("similarity", "neighbours")  # of any model, on a corpus that has benchmarks


@dataclass
class Scoring:
    """A system on a corpus. It writes each split's transfers once, however many protocols read them."""

    model: Any
    corpus: Any
    fluency: bool = False  # whether distilgpt2 may judge
    write: Callable[[transfer.Pairs], transfer.Outputs] | None = None  # for a baseline that has no model
    items: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # of an earlier scoring
    _pairs: dict[str, transfer.Pairs] = field(default_factory=dict)  # by split
    _searched: dict[str, list[list[str]]] = field(default_factory=dict)
    _written: dict[str, transfer.Outputs] = field(default_factory=dict)

    @cached_property
    def sentences(self) -> Corpus:
        """The corpus; or, of a corpus of rewrites, the sentences that its models are scored on."""
        return self.corpus.sentences() if isinstance(self.corpus, RewriteCorpus) else self.corpus

    @cached_property
    def seen(self) -> set[str]:
        """The fingerprints of the corpus's training sentences."""
        return trained_on(self.corpus)

    def pairs(self, split: str) -> transfer.Pairs:
        """Content sentences and exemplars."""
        if split not in self._pairs:
            self._pairs[split] = transfer.transfer_pairs(self.sentences, split)
        return self._pairs[split]

    def by_strength(self, split: str) -> list[list[str]]:
        """The transfers at each of `STRENGTHS`, from one search."""
        if split not in self._searched:
            content, syntax = map(self.model.encode, self.pairs(split).texts())
            z = content._replace(syntax=syntax.syntax)
            self._searched[split] = self.model.decode_along(z, controlled.STRENGTHS)
        return self._searched[split]

    def outputs(self, split: str) -> transfer.Outputs:
        """The transfers and the reconstructions."""
        if split not in self._written:
            pairs = self.pairs(split)
            if isinstance(self.corpus, RewriteCorpus):
                texts = self.by_strength(split)[controlled.STRENGTHS.index(STRENGTH)]
                self._written[split] = transfer.Outputs(texts, self.model.reconstruct(pairs.texts()[0]))
            else:
                self._written[split] = (self.write or partial(transfer.model_outputs, self.model))(pairs)
        return self._written[split]


@dataclass(frozen=True)
class Protocol:
    """One that shares its outputs with others, or whose stored scores can go out of date."""

    score: Callable[[Scoring, str], Scored | None]  # none without its judge
    is_current: Callable[[Scoring, Mapping[str, Any]], bool] = lambda *_: True

    def __call__(self, model: Any, corpus: Any, split: str = TEST) -> Scored | None:
        """As any other entry of the registry is called."""
        return self.score(Scoring(model, corpus), split)


def _transfer(own: Scoring, split: str) -> Scored:
    return transfer.score_transfer(own.pairs(split), own.outputs(split))


def _transfer_by_bllip(own: Scoring, split: str) -> Scored | None:
    """By a judge that no model has learnt from directly. Its items are left out, to keep records small."""
    if not bllip_available():
        return None
    return Scored(transfer.score_transfer(own.pairs(split), own.outputs(split), backend="bllip").scores, {})


def _fluency(own: Scoring, split: str) -> Scored | None:
    if own.fluency and split == TEST:
        try:
            return generation.score_fluency(own.outputs(split).trans, own.pairs(split).texts()[0])
        except generation.NoJudgeError as error:
            sys.stderr.write(f"Fluency is not computed: {error}.\n")
    return None


def _generation(own: Scoring, _split: str) -> Scored:
    """Of samples from the model's prior; with no model, of the corpus's own sentences."""
    score = partial(generation.score_real_sentences, own.corpus)
    if own.model is not None:
        samples = own.model.sample(generation.sample_count(own.corpus))
        score = partial(generation.score_samples, samples, own.corpus.train)
    try:
        return score(forward=own.fluency)
    except generation.NoJudgeError as error:
        sys.stderr.write(f"Forward perplexity is not computed: {error}.\n")
        return score()


def _controlled(benchmark: str, own: Scoring, split: str) -> Scored:
    rows = triples(benchmark, split)[: split_name(own.corpus.name)[1]]
    content, templates = [row.source for row in rows], [row.template for row in rows]
    outputs = own.model.transfer(content=content, template=templates, keep_words=False)
    clean = own.items.get(f"{benchmark}/{split}", {}).get("clean")
    return controlled.score_controlled(rows, outputs, () if clean else own.seen, clean=clean)


def trained_on(corpus: RewriteCorpus) -> set[str]:
    """The fingerprint of every training sentence."""
    return {fingerprint("".join(side)) for rewrite in corpus.train for side in rewrite.sides}


# Each takes a model and a corpus. One that can score dev as well takes the split too.
PROTOCOLS: dict[str, Callable[..., Scored | None]] = {
    "reconstruction": Protocol(
        lambda own, split: generation.score_reconstruction(own.model, own.sentences.splits[split])
    ),
    "reconstruction-vectors": Protocol(
        lambda own, split: generation.score_reconstruction(
            own.model, own.sentences.splits[split], copying=False
        )
    ),
    "generation": Protocol(_generation, lambda own, old: not own.fluency or "forward_perplexity" in old),
    "transfer": Protocol(_transfer, lambda _, old: old.get("parser") == parser_version()),
    "transfer-bllip": Protocol(_transfer_by_bllip),
    "fluency": Protocol(_fluency),
    "strength": Protocol(
        lambda own, split: controlled.score_strengths(own.pairs(split), own.by_strength(split))
    ),
    **{
        name: Protocol(partial(_controlled, name), lambda _, old: old.get("revision") == controlled.REVISION)
        for name in BENCHMARKS
    },
    "details": lambda model, _, split=TEST: controlled.score_details(model.transfer, split),
    "roles": lambda model, _, split=TEST: controlled.score_roles(model.transfer, split),
    "similarity": lambda model, corpus, split=TEST: score_similarity(
        model, corpus.benchmarks.similarity(split)
    ),
    "neighbours": lambda model, corpus, split=TEST: score_neighbours(
        model, lengths_of(corpus.benchmarks, split)
    ),
    "probes": spaces.score_probes,
    "clusters": spaces.score_clusters,
    "map": spaces.map_spaces,
    "exact": transfer.score_exact_match,
    "brackets": lambda model, corpus: spaces.score_induction(model.predict_merges, corpus.test),
    "components": lambda model, corpus: spaces.score_components(
        model, corpus.benchmarks.neighbours(TEST).queries
    ),
}


def score_missing(
    record: Record,
    model: Any,
    corpus: Any,
    names: Iterable[str],
    splits: Sequence[str] = (TEST,),
    *,
    fluency: bool = False,
    write: Callable[[transfer.Pairs], transfer.Outputs] | None = None,
) -> None:
    """Add the scores of those of these protocols that the record lacks, or has from an earlier version."""
    own, names = Scoring(model, corpus, fluency, write, record.items), list(names)
    for name in {*names} - {*PROTOCOLS}:
        raise InputError(unknown("protocol", name, PROTOCOLS))
    for split, name in product(splits, names):
        key, entry = f"{name}/{split}", PROTOCOLS[name]
        protocol = entry if isinstance(entry, Protocol) else Protocol(partial(_plain, entry))
        is_there = key in record.scores and protocol.is_current(own, record.scores[key])
        if not is_there and (scored := protocol.score(own, split)) is not None:
            add_scores(record, key, scored)


def _plain(score: Callable[..., Scored | None], own: Scoring, split: str) -> Scored | None:
    return score(own.model, own.corpus, *[split] * (split != TEST))


def add_scores(record: Record, key: str, scored: Scored) -> None:
    """Store a protocol's result under "protocol/split"."""
    record.scores[key] = {k: round(v, 4) if isinstance(v, float) else v for k, v in scored.scores.items()}
    if key.endswith("/test"):  # intervals are reported on test alone, and records must stay small
        record.items[key] = items_to_json(scored.items)
