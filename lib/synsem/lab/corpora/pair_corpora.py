"""The real paraphrase corpora: a mix of public sets, and ParaNMT as the papers use it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import chain

from synsem.data import (
    NO_QUORA,
    Benchmarks,
    Neighbourhood,
    PairCorpus,
    Sentence,
    digest,
    distinct,
    fingerprint,
    paraphrases,
    sift_pairs,
    stable_shuffle,
)
from synsem.errors import InputError
from synsem.files.reading import read_pairs
from synsem.lab.corpora import readers
from synsem.lab.corpora.benchmarks import sts
from synsem.lab.corpora.files import cache_folder, find
from synsem.lab.corpora.holdout import HoldOut, hold_out, neighbour_queries
from synsem.lab.corpora.readers import captions
from synsem.lab.corpora.trees import silver_trees, with_kept_trees

MIX = "paraphrase-mix"
MIX_WITHOUT_QUORA = MIX + NO_QUORA
PAIRS_PER_SOURCE = 50_000
DEV_QUERIES = 1000
PARANMT_FILE = "paranmt/train.txt"
MIX_TERMS = (
    "ParaNMT, Quora question pairs, Flickr30k and COCO captions, ParaBank 2, WikiAnswers, ASSET and ParaSCI. "
    "Some are non-commercial (ASSET: CC BY-NC 4.0) and some state no licence: for research only."
)
PARANMT_TERMS = "ParaNMT (Wieting and Gimpel 2018): for non-commercial research."


def paraphrase_mix() -> PairCorpus:
    """The whole mix. Its Quora file has no plain download; without it the mix goes by another name."""
    optional = readers.optional_sources(MIX)
    return _mix(MIX if optional else MIX_WITHOUT_QUORA, optional)


def mix_without_quora() -> PairCorpus:
    """The part of the mix that downloads itself."""
    return _mix(MIX_WITHOUT_QUORA, {})


def paranmt() -> PairCorpus:
    """Chen et al.'s 500,000 pairs, which the user supplies."""
    if not (path := find(PARANMT_FILE)):
        raise InputError(
            "ParaNMT is a manual download, linked from github.com/mingdachen/disentangle-semantics-syntax: "
            f"put its training file, two tab-separated sentences a line, at {PARANMT_FILE} under SYNSEM_DATA "
            f"or {cache_folder()}"
        )
    pairs = read_pairs(path, columns=(0, 1), header=False)
    return _corpus("paranmt", PARANMT_TERMS, {"paranmt": pairs}, hold_out(), len(pairs))


@cache
def paranmt_neighbours(split: str) -> Neighbourhood:
    """The parsed ParaNMT sample. Test queries are held out of training; dev queries come from the pool."""
    effect = "neighbours are judged by the shipped parser, which favours Loom, and not as in the records"
    pairs, silver = list(readers.paranmt_sample()), silver_trees("paranmt_10k", effect=effect)
    texts = distinct(Sentence(text, text, silver.get(text, ""), "paranmt") for text in chain(*pairs))
    parsed = {sentence.text: sentence for sentence in with_kept_trees(texts)}
    queries = [parsed[query.text] for query in neighbour_queries()]
    pool = _without(parsed.values(), queries)
    if split == "dev":
        queries = [s for s in stable_shuffle(pool, "dev queries") if len(s.tokens) <= 29][:DEV_QUERIES]
        pool = _without(pool, queries)
    paired: dict[str, set[str]] = {}
    for first, second in pairs:
        paired.setdefault(first, set()).add(second)
        paired.setdefault(second, set()).add(first)
    return Neighbourhood(queries, pool, paired)


REAL_BENCHMARKS = Benchmarks(sts, paranmt_neighbours)


def _without(sentences: Iterable[Sentence], queries: Iterable[Sentence]) -> list[Sentence]:
    banned = {fingerprint(query.text) for query in queries}
    return [sentence for sentence in sentences if fingerprint(sentence.text) not in banned]


def mix_sources() -> dict[str, readers.Pairs]:
    """The raw pairs of each source that downloads itself."""
    coco = readers.coco_captions()
    flickr_pairs, coco_pairs = (
        readers.within([caption.text for caption in group] for group in by_image.values())
        for by_image in (captions(), coco)
    )
    return {
        "paranmt": readers.paranmt_sample(),
        "flickr": flickr_pairs,
        "coco": chain(coco_pairs, readers.qcpg("mscoco")),
        "parabank": readers.qcpg("parabk2"),
        "wikianswers": readers.qcpg("wikians"),
        "asset": readers.within(readers.asset()),
        "parasci": readers.parasci(),
    }


def _mix(name: str, optional: Mapping[str, readers.Pairs]) -> PairCorpus:
    held = hold_out().with_captions(readers.coco_captions())
    return _corpus(name, MIX_TERMS, {**mix_sources(), **optional}, held, PAIRS_PER_SOURCE)


def _corpus(
    name: str, terms: str, sources: Mapping[str, Iterable[tuple[str, str]]], held: HoldOut, limit: int
) -> PairCorpus:
    """No source gives more than `limit` pairs: a larger one gives a sample that is always the same."""
    train = []
    seen: set[frozenset[str]] = set()
    dropped: Counter[str] = Counter()
    for source, pairs in sources.items():
        kept, reasons = sift_pairs(pairs, held.reasons, seen)
        if len(kept) > limit:
            reasons["over its source's share"] = len(kept) - limit
            kept = sorted(kept, key=digest)[:limit]
        train += paraphrases(source, kept)
        dropped += reasons
    if not train:
        raise InputError(f"{name} has no pair left to train on: {dict(dropped)}")
    dev = readers.aligned("chen2019_triples/valid_src.txt", "chen2019_triples/valid_trg.txt")
    return PairCorpus(name, terms, train, paraphrases("paranmt", dev), REAL_BENCHMARKS, dict(dropped))
