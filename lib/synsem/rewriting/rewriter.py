"""The rewriter: it parses sentences, asks the rules for drafts, and keeps those that pass the checks."""

import math
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from synsem.nn.trainable import SHIPPED
from synsem.parsing.dependencies import MAX_FORMS, DependencyParser, base_folder, shipped_dependency_parser
from synsem.rewriting.constructions import TWO_WAYS, UNDONE_BY, drafts_for, shape_of
from synsem.rewriting.drafts import Draft
from synsem.rewriting.lexicon import Lexicon
from synsem.rewriting.syntax import RefusalError, Sentence, find_words
from synsem.storage import dump_document, read_into, write_atomically

FLOOR = 1e-3  # of one link's probability


class Doubts(NamedTuple):
    """How far to trust a draft. Each is 0 when there is no cause for doubt, and grows with it."""

    source: float  # that the source's words are linked as the rule assumed
    words: float  # that the words which it relied on have those tags and labels
    rewrite: float  # that a reader of the rewrite links its words in the same way
    reach: float  # a word that moves far passes more that it might seem to belong to


def doubts_about(draft: Draft, reparsed: Sentence) -> Doubts:
    """The parser must be sure of the source, and find the same links in the rewrite."""
    sentence, order = draft.sentence, [piece.i for piece in draft.pieces()]
    runs, places = _runs(order), {i: at for at, i in enumerate(order) if i is not None}
    tree = sentence.tree
    chances = [tree.certainty[node.i] for node in draft.evidence]
    chances += [tree.tag_certainty[i] for i in draft.respelt]
    return Doubts(
        _squashed(_link_chances(sentence, runs, tree.chances, {i: i for i in places}, ())),
        _squashed(chances),
        _squashed(_link_chances(sentence, runs, reparsed.tree.chances, places, draft.rebuilt)),
        math.log1p(max(abs(at - i) for i, at in places.items())),
    )


def confidence(doubts: Doubts, weights: Sequence[float]) -> float:
    """A logistic model, whose first weight is its intercept."""
    logit = weights[0] + sum(weight * doubt for weight, doubt in zip(weights[1:], doubts, strict=True))
    return 1 / (1 + math.exp(-logit))


def _runs(order: Sequence[int | None]) -> dict[int, list[int]]:
    """For each source word that is kept, the unbroken run of source words in which it ends up."""
    runs: dict[int, list[int]] = {}
    last = None
    for i in (i for i in order if i is not None):
        runs[i] = runs[i - 1] if last == i - 1 else []
        runs[i].append(last := i)
    return runs


def _link_chances(
    sentence: Sentence,
    runs: dict[int, list[int]],
    chances: Sequence[Sequence[float]],
    places: dict[int, int],
    rebuilt: Collection[int],
) -> list[float]:
    """The probability of each word's link. Within a run any head will do, since nothing there has moved."""
    found = []
    for node in (sentence.nodes[i] for i in runs):
        head, row = node.head.i if node.head else -1, chances[places[node.i]]
        if node.label == "punct" or node.i in rebuilt or head in rebuilt or (head >= 0 and head not in runs):
            continue
        allowed = runs[node.i] if head in runs[node.i] else [head]
        found.append(sum(row[places.get(i, -1)] for i in allowed))
    return found


def _squashed(chances: Sequence[float]) -> float:
    """The chance that any of these fails, on a scale that tells 1% from 10% and 10% from 50%."""
    return math.sqrt(max(0.0, 1 - math.prod(max(FLOOR, float(chance)) for chance in chances)))


MAX_WORDS = 60
TRIES = 3  # drafts of one construction for one sentence
SURE = 0.95  # a draft this likely to be right ends the search
NATURAL: tuple[str, ...] = ("back", "front", "active", "dative", "particle", "extraposed", "existential")
NATURAL += ("passive", "uncleft", "unexistential", "unextraposed")
FOREIGN, NO_WORDS = "it does not seem to be English", "it has no words"
REWRITER_FORMAT = 1
_SETTINGS = "rewriter.json"


@dataclass(frozen=True)
class State:
    """A sentence on its way through the rules. With no `sentence`, it could not be read."""

    sentence: Sentence | None
    confidence: float = 1.0
    applied: tuple[str, ...] = ()
    unmet: Mapping[str, str] = field(default_factory=dict)  # each construction that was refused, and why
    doubts: Doubts | None = None  # about the last step
    is_stilted: bool = False

    def refused(self, name: str, reason: str) -> Self:
        """The same sentence, with one more refusal."""
        return replace(self, unmet={**self.unmet, name: reason})


@dataclass
class _Stored:
    weights: list[float]
    words: list[str]
    names: list[str]
    places: list[str]
    verbs: dict[str, dict[str, int]]


@dataclass
class Rewriter:
    """A parser, the counts of its corpus, and the weights that turn doubts into a confidence."""

    parser: DependencyParser
    lexicon: Lexicon
    weights: Sequence[float]
    heed: bool = True  # whether the rules' objections count

    def save(self, folder: Path, card: str) -> None:
        """Write all but the base model. The parser's adapters must not have been merged."""
        counts = {k: sorted(v) if isinstance(v, frozenset) else v for k, v in asdict(self.lexicon).items()}
        fields = {"weights": [*self.weights], **counts}
        write_atomically(folder / _SETTINGS, dump_document("rewriter", REWRITER_FORMAT, fields))
        self.parser.save(folder, card=card, int8=True)

    @classmethod
    def load(cls, folder: Path, base: str | None = None) -> Self:
        """Open a folder that `save` wrote. `base` is a folder with the base model."""
        stored = read_into(_Stored, "rewriter", REWRITER_FORMAT, folder / _SETTINGS)
        words, names, places = map(frozenset, (stored.words, stored.names, stored.places))
        lexicon = Lexicon(words, names, places, stored.verbs)
        if folder == SHIPPED / "rewriter":
            return cls(shipped_dependency_parser(base), lexicon, stored.weights)
        parser = DependencyParser.open(folder, base)
        parser.merge_adapters()
        return cls(parser, lexicon, stored.weights)

    def read(
        self, texts: Sequence[str], *, longest: int = MAX_WORDS, layers: Sequence[int] = ()
    ) -> list[State]:
        """Parse those sentences that are English and short enough. The trees keep the states of `layers`."""
        states = {t: State(None, unmet={"": why}) for t in texts if (why := self._unreadable(t, longest))}
        readable = [*dict.fromkeys(text for text in texts if text not in states)]
        for text, sentence in zip(readable, self._parse(readable, layers), strict=True):
            is_foreign = 3 * sentence.tree.tags.count("FW") > len(sentence.words)
            states[text] = State(None, unmet={"": FOREIGN}) if is_foreign else State(sentence)
        return [states[text] for text in texts]

    def apply(self, states: Sequence[State], names: Sequence[str | None], at_least: float) -> list[State]:
        """Give each sentence the construction that is named for it, if the result is sure enough."""
        done, drafts = [*states], dict[int, list[Draft]]()
        for i, (state, name) in enumerate(zip(states, names, strict=True)):
            if state.sentence and name:
                try:
                    drafts[i] = drafts_for(state.sentence, name, heed=self.heed)[:TRIES]
                except RefusalError as refusal:
                    done[i] = state.refused(name, str(refusal))
        for i, found in self._best(drafts).items():
            state, name = states[i], str(names[i])
            if (chance := state.confidence * found.confidence) >= at_least:
                done[i] = replace(found, confidence=chance, applied=(*state.applied, name), unmet=state.unmet)
            else:
                done[i] = state.refused(name, _doubted(found, chance))
        return done

    def imitate(self, states: Sequence[State], shape: Mapping[str, bool], at_least: float) -> list[State]:
        """Undo what the shape lacks, from the outside in; then add what it has, from the inside out."""
        steps = [(name, undoing, True) for name, undoing in UNDONE_BY.items() if not shape[name]]
        steps += [(name, name, not shape[name]) for name in TWO_WAYS if name in shape]
        steps += [(name, name, False) for name in reversed(UNDONE_BY) if shape[name]]
        for name, rule, is_wrong in steps:
            names = [rule if _has(state, name, is_wrong) == is_wrong else None for state in states]
            states = self.apply(states, names, at_least)
        return [*states]

    def vary(self, states: Sequence[State], n: int, at_least: float) -> list[list[State]]:
        """Up to `n` rewrites of each: one natural change, then two, then a stilted one, and last a cleft."""
        found: list[list[State]] = [[] for _ in states]
        stilted: list[list[State]] = [[] for _ in states]

        def add(starts: Sequence[State], names: Sequence[str | None]) -> None:
            names = [name if len(own) < n else None for name, own in zip(names, found, strict=True)]
            for i, state in enumerate(self.apply(starts, names, at_least)):
                if len(state.applied) > len(starts[i].applied):
                    (stilted if state.is_stilted else found)[i].append(state)

        for name in NATURAL:
            add(states, [name] * len(states))
        firsts = [own[0] if len(own) > 1 else State(None) for own in found]
        add(firsts, [own[1].applied[0] if len(own) > 1 else None for own in found])
        for own, others in zip(found, stilted, strict=True):
            own += others
        add(states, ["cleft"] * len(states))
        return [[*{s.sentence.text: s for s in own if s.sentence}.values()][:n] for own in found]

    def _best(self, drafts: dict[int, list[Draft]]) -> dict[int, State]:
        """Each sentence's first sure draft, or else its likeliest. All first drafts are parsed together."""
        best: dict[int, State] = {}
        for turn in range(TRIES):
            tried = {
                i: own[turn]
                for i, own in drafts.items()
                if own[turn:] and not (turn and best[i].confidence >= SURE)
            }
            reparsed = self._parse([draft.text() for draft in tried.values()])
            for (i, draft), sentence in zip(tried.items(), reparsed, strict=True):
                doubts = doubts_about(draft, sentence)
                state = State(
                    sentence, confidence(doubts, self.weights), doubts=doubts, is_stilted=draft.is_stilted
                )
                best[i] = max(best.get(i, state), state, key=lambda each: each.confidence)
        return best

    def _parse(self, texts: Sequence[str], layers: Sequence[int] = ()) -> list[Sentence]:
        cut = [find_words(text) for text in texts]
        trees = self.parser.parse([[word.form for word in words] for words in cut], layers=layers)
        return [Sentence(*parts, self.lexicon) for parts in zip(texts, cut, trees, strict=True)]

    def _unreadable(self, text: str, longest: int) -> str | None:
        words = find_words(text) if len(text) < 40 * longest else None
        if words is None or len(text.split()) > longest or len(words) > min(2 * longest, MAX_FORMS):
            return f"it is longer than {longest} words"
        spelt = [word.text for word in words if word.text.isalpha() and not word.is_opaque]
        if not spelt:
            return NO_WORDS
        plain = [word.lower() for word in spelt if not word[0].isupper()] or [*map(str.lower, spelt)]
        unknown = sum(not self.lexicon.knows(word) for word in plain)
        is_mostly_unknown = 2 * sum(not self.lexicon.knows(word.lower()) for word in spelt) >= len(spelt) > 4
        is_foreign = unknown > max(0.4 * len(plain), len(plain) > 1) or (unknown and is_mostly_unknown)
        return FOREIGN if is_foreign else None


def _has(state: State, name: str, otherwise: bool) -> bool | None:
    """Whether the sentence has a construction. Where that is unclear, its rule is left to say why."""
    try:
        return shape_of(state.sentence).get(name, otherwise) if state.sentence else None
    except RefusalError:
        return otherwise


def _doubted(found: State, chance: float) -> str:
    is_rewrite = found.doubts and found.doubts.rewrite > max(found.doubts.source, found.doubts.words)
    cause = (
        "the rewrite could be read in another way"
        if is_rewrite
        else "the sentence may be built otherwise than it seems"
    )
    return f"{cause} (confidence {int(100 * chance) / 100:.2f})"


def shipped_rewriter(base: str | os.PathLike[str] | None = None) -> Rewriter:
    """The one that comes with the package, opened once."""
    return _opened(base_folder(base))


@lru_cache(1)
def _opened(base: str | None) -> Rewriter:
    return Rewriter.load(SHIPPED / "rewriter", base)
