"""What Loom learns from: captions, everyday sentences, real paraphrases and restated clauses."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice

from nltk import PorterStemmer

from synsem.data import (
    NO_QUORA,
    RESTATED,
    Rewrite,
    RewriteCorpus,
    alone,
    fingerprint,
    sift_pairs,
    stable_shuffle,
)
from synsem.lab.corpora import builtin, readers
from synsem.lab.corpora.benchmarks import challenge_sentences
from synsem.lab.corpora.holdout import hold_out
from synsem.lab.corpora.pair_corpora import MIX_TERMS, REAL_BENCHMARKS, mix_sources
from synsem.lab.corpora.restating import restatements
from synsem.lab.corpora.sentence_corpora import EVERYDAY_TERMS, SNLI_TERMS, everyday_splits, snli_partial
from synsem.lab.corpora.trees import parsed
from synsem.trees.brackets import write_tree

NAME = "loom-mix"
TERMS = f"{SNLI_TERMS} {EVERYDAY_TERMS} {MIX_TERMS}"
LONGEST = 30  # tokens
CAPTIONS = ("flickr", "coco")
LEAST_OVERLAP = 0.5  # of their longer words, for two captions of one image to count as paraphrases
DEV = 400  # of each kind

_stem = cache(PorterStemmer().stem)


def loom_mix() -> RewriteCorpus:
    """All trees are the shipped parser's, as they are when the model is used.

    Quora's file has no plain download; without it the corpus goes by another name.
    """
    optional = readers.optional_sources(NAME)
    captions = snli_partial()
    plain, plain_dev, plain_test, _ = everyday_splits()
    held = hold_out().with_captions(readers.coco_captions())
    held = held.with_sentences([*challenge_sentences(), *(s.text for s in plain_dev + plain_test)])
    singles = [sentence for sentence in (*captions.train, *plain) if _fits(sentence.text)]
    with_trees = zip(singles, parsed([sentence.text for sentence in singles]), strict=True)
    train = [Rewrite(s.id, (tree,), s.source) for s, tree in with_trees if not held.leak(s.text)]
    trees = [rewrite.trees[0] for rewrite in train]

    sources = mix_sources() | optional
    seen: set[frozenset[str]] = set()
    dropped: Counter[str] = Counter()
    for source, pairs in (sources | {RESTATED: restatements(trees)}).items():
        kept, reasons = sift_pairs(pairs, held.reasons, seen)
        usable = [
            pair for pair in kept if all(map(_fits, pair)) and (source not in CAPTIONS or _close(*pair))
        ]
        dropped += reasons + Counter({"too long, or loose captions": len(kept) - len(usable)})
        train += _pairs(source, usable)

    held_out = [s.text for split in (captions.dev, plain_dev) for s in stable_shuffle(split, NAME)[:DEV]]
    dev = [Rewrite(f"dev:{i}", (tree,), "dev") for i, tree in enumerate(parsed(held_out))]
    for folder in ("chen2019_triples", "qqppos_eval"):
        pairs = readers.aligned(f"{folder}/valid_src.txt", f"{folder}/valid_trg.txt")
        dev += _pairs(folder, islice(pairs, DEV))
    name = NAME if optional else NAME + NO_QUORA
    return RewriteCorpus(name, TERMS, train, dev, lambda: captions, REAL_BENCHMARKS, dict(dropped))


def synthetic_rewrites() -> RewriteCorpus:
    """The built-in corpus: each sentence alone, and each meaning in two constructions."""

    def rewrites(split: str) -> list[Rewrite]:
        pairs = builtin.paraphrase_pairs(list(builtin.examples(split).values()))
        trees = (tuple(write_tree(example.tree) for example in pair) for pair in pairs)
        together = [Rewrite(f"pair:{i}", sides, RESTATED) for i, sides in enumerate(trees)]
        return alone(builtin.sentences(split)) + together

    scored_on = builtin.synthetic, builtin.synthetic_pairs().benchmarks
    dev = stable_shuffle(rewrites("dev"), NAME)[:DEV]
    return RewriteCorpus(builtin.NAME, builtin.TERMS, rewrites("train"), dev, *scored_on, synthetic=True)


def _pairs(source: str, pairs: Iterable[tuple[str, str]]) -> Iterator[Rewrite]:
    pairs = list(pairs)
    texts = list(dict.fromkeys(chain(*pairs)))
    tree = dict(zip(texts, parsed(texts), strict=True))
    return (Rewrite(f"{source}:{i}", (tree[a], tree[b]), source) for i, (a, b) in enumerate(pairs))


def _fits(text: str) -> bool:
    return "<unk>" not in text.lower() and len(text.split()) <= LONGEST and bool(fingerprint(text))


def _close(first: str, second: str) -> bool:
    a, b = (
        {_stem(word) for word in text.lower().rstrip(".").split() if len(word) > 2}
        for text in (first, second)
    )
    return 2 * len(a & b) >= LEAST_OVERLAP * (len(a) + len(b))
