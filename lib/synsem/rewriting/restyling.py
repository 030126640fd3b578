"""Moving a body of text's rates towards a style's, with checked rewrites and as few of them as that takes."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
from tqdm import tqdm

from synsem.rewriting.detection import NAMES, found_in, read_all
from synsem.rewriting.rewriter import MAX_WORDS, Rewriter, State
from synsem.rewriting.styles import Style

# The rules that add each construction and take it away. A question says something else, so it is not here.
MOVES = {
    "passive": ("passive", "active"),
    "double-object": ("dative", "dative"),
    "split-particle": ("particle", "particle"),
    "existential": ("existential", "unexistential"),
    "extraposed": ("extraposed", "unextraposed"),
    "cleft": ("cleft", "uncleft"),
    "front": ("front", "back"),
}
CHOICE = 3  # sentences are tried for each change that is wanted, and the surest rewrite is taken
NOT_NEEDED = "the style asks for no change that suits it"
FIXED, SHORT = "no rewrite is aimed at it", "too few sentences could be rewritten safely"


def restyle(
    rewriter: Rewriter,
    sentences: Sequence[str],
    style: Style,
    at_least: float,
    *,
    stilted: bool = False,
    progress: bool = False,
) -> tuple[list[State], pd.DataFrame]:
    """Each sentence, changed once at most; and by construction, the rates before and after.

    `stilted` admits such rewrites as a passive that ends in "by me", to measure what leaving them out costs.
    """
    states = [state for state, _ in read_all(rewriter, sentences, progress=progress)]
    has = {i: found_in(state) for i, state in enumerate(states) if state.sentence}
    before = Counter(name for own in has.values() for name in own)
    wanted = {name: round(style.rates[name] * len(has)) for name in MOVES}
    counts, changes = before.copy(), Counter[str]()
    order = [i for i in has if len(sentences[i].split()) <= MAX_WORDS]
    random.Random(0).shuffle(order)  # so that the changes spread over the whole text

    def helps(name: str, old: frozenset[str], new: frozenset[str]) -> bool:
        """Whether it brings this count nearer to the style's, and takes no other further away."""
        nearer = {
            n: (wanted[n] - counts[n]) * (1 if n in new else -1) > 0 for n in (old ^ new) & MOVES.keys()
        }
        return name in nearer and all(nearer.values())

    for name, (adding, removing) in tqdm(MOVES.items(), unit=" constructions", delay=2, disable=not progress):
        is_lacking = counts[name] < wanted[name]
        waiting = [i for i in order if not states[i].applied and (name in has[i]) != is_lacking]
        while waiting and (missing := abs(wanted[name] - counts[name])):
            size = min(max(CHOICE * missing, 32), 1024)
            tried, waiting = waiting[:size], waiting[size:]
            done = rewriter.apply(
                [states[i] for i in tried], [adding if is_lacking else removing] * len(tried), at_least
            )
            for i, state in sorted(zip(tried, done, strict=True), key=lambda pair: -pair[1].confidence):
                is_allowed = state.applied and (stilted or not state.is_stilted)
                if is_allowed and helps(name, has[i], new := found_in(state)):
                    counts.subtract(has[i])
                    counts.update(new)
                    states[i], has[i] = state, new
                    changes[name] += 1

    table = pd.DataFrame(index=pd.Index(NAMES, name="construction"))
    for column, found in (("before", before), ("after", counts)):
        table[column] = [found[name] / max(1, len(has)) for name in NAMES]
    table["style"], table["changes"] = style.rates, [changes[name] for name in NAMES]
    table["note"] = [FIXED if n not in MOVES else SHORT * (counts[n] != wanted[n]) for n in NAMES]
    return [s if s.applied or s.unmet else replace(s, unmet={"": NOT_NEEDED}) for s in states], table
