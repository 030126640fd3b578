"""Restating a simple parsed clause by rule, in another voice, mood or focus.

Real paraphrases seldom turn a clause round, so Loom learns that from these.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from synsem.text.inflection import (
    AUXILIARIES,
    FORM_OF_TAG,
    OTHER_FORMS,
    VARIANTS,
    Count,
    Form,
    analyse,
    inflect,
)
from synsem.trees.brackets import read_tree, tagged_words, with_backslashes, words_of
from synsem.trees.nltk_tree import Tree
from synsem.trees.roles import child_of, doer_of, is_passive, verb_chain

Words = list[str]

_SUBJECT_CASE = {word: lemma for lemma, word in OTHER_FORMS.items()}
_NO_PASSIVE = frozenset({"get", "become", "cost", "weigh", "resemble", "lack", "go", "come", "seem", "let"})
_ADJUNCTS = ("PP", "ADVP", "SBAR")
_INDEFINITE = ("a", "an", "some", "two", "three", "four", "several", "many")


class Party(NamedTuple):
    """A noun phrase."""

    words: Words
    plural: bool

    def cased(self, *, subject: bool) -> Words:
        """Its words, with a pronoun in the right case."""
        table = _SUBJECT_CASE if subject else OTHER_FORMS
        return [table.get(self.words[0], self.words[0])] if len(self.words) == 1 else self.words


class Clause(NamedTuple):
    """What a sentence says, in lower case."""

    agent: Party
    verb: str  # a lemma
    patient: Party | None
    particle: Words
    rest: list[Words]  # the verb's other dependents, in order
    movable: bool  # whether the last of those may open the sentence
    tense: str  # "past", "present" or a modal
    perfect: bool
    progressive: bool
    negated: bool


def read_clause(tree: Tree, count: Count) -> Clause | None:
    """The clause of a statement with a subject and one full verb; None for any other sentence."""
    top = tree[0]
    labels = [child.label() for child in top if not isinstance(child, str)]
    if top.label() not in ("S", "NP") or labels not in (["NP", "VP", "."], ["NP", "VP"]):
        return None
    verbs, phrase = verb_chain(top)
    before = [word.lower() for word in top[1].leaves()[: -len(phrase.leaves())]]
    helpers = [word for word in before if word not in ("not", "n't")]
    if not verbs or phrase[0] is not verbs[-1] or len(helpers) != len(verbs) - 1 or child_of(phrase, "CC"):
        return None
    verb, form = analyse(verbs[-1][0].lower(), verbs[-1].label(), count)
    has_modal = helpers and verbs[0].label() == "MD"
    modal = VARIANTS.get(helpers[0], helpers[0]).replace("'ll", "will") if has_modal else None
    has_usual_helpers = {*helpers[bool(modal) :]} <= AUXILIARIES and modal != "'d"
    if verb in AUXILIARIES or not count(verb) or not has_usual_helpers:
        return None
    others = list(phrase[1:])
    particle = [word for node in others if node.label() == "PRT" for word in _words(node)]
    others = [node for node in others if node.label() not in ("PRT", ",")]
    agent, patient = top[0], None
    if is_passive(verbs):
        if (by := doer_of(phrase)) is None:
            return None
        agent, patient, others = child_of(by, "NP"), top[0], [node for node in others if node is not by]
    elif others and others[0].label() == "NP":
        patient = others.pop(0)
    ends_in_adjunct = bool(others) and others[-1].label() in _ADJUNCTS
    return Clause(
        _party(agent),
        verb,
        None if patient is None else _party(patient),
        particle,
        [*map(_words, others)],
        ends_in_adjunct and _words(others[-1])[0] not in ("that", "of", "to"),
        modal or ("past" if verbs[0].label() == "VBD" else "present"),
        bool({"have", "has", "had", "'ve"} & {*helpers}),
        form == Form.ING or "being" in helpers,
        len(before) > len(helpers),
    )


def restate(clause: Clause, rng: random.Random) -> Words:
    """The clause in a construction drawn at random from those that it allows."""
    if clause.tense in ("past", "present") and not clause.perfect and rng.random() < 0.3:
        tense = rng.choice(["past", "present"])
        clause = clause._replace(tense=tense, progressive=rng.random() < 0.25, perfect=rng.random() < 0.08)
    parties = [*clause.agent.words, *(clause.patient.words if clause.patient else [])]
    is_reflexive = any(word.endswith(("self", "selves")) for word in parties)
    can_turn = clause.patient is not None and clause.verb not in _NO_PASSIVE and not is_reflexive
    passives = 0.25 if clause.agent.words[0] in ("you", *OTHER_FORMS) else 0.65  # "by me" is rare
    said = _Said(clause, passive=can_turn and rng.random() < passives, short=rng.random() < 0.5)
    ways: list[tuple[Callable[[], Words], float]] = [(said.plain, 6), (said.question, 1), (said.cleft, 0.7)]
    if clause.movable:
        ways += [(said.fronted, 3), (said.adjunct_cleft, 0.3)]
    if can_turn and not said.passive:
        ways += [(said.object_cleft, 0.7), (said.pseudo_cleft, 0.5)]
    if not clause.negated and clause.tense in ("past", "present") and len(said.subject.words) > 1:
        ways += [(said.existential, 2), (said.caption, 1)] * (said.subject.words[0] in _INDEFINITE)
    return rng.choices(*zip(*ways, strict=True))[0]()


class _Said:
    """A clause with its voice chosen. Each public method is a construction."""

    def __init__(self, clause: Clause, *, passive: bool, short: bool) -> None:
        self.clause, self.passive, self.negation = clause, passive, "n't" if short else "not"
        self.subject = clause.patient if passive and clause.patient else clause.agent
        other = clause.agent if passive else clause.patient
        self.object = [*["by"] * passive, *other.cased(subject=False)] if other else []
        self.start = self.subject.cased(subject=True)
        self.be = "was" if clause.tense == "past" else "is"

    def plain(self) -> Words:
        return [*self.start, *self._verbs(), *self._after(), "."]

    def fronted(self) -> Words:
        return [*self.clause.rest[-1], ",", *self.start, *self._verbs(), *self._after(last=False), "."]

    def question(self) -> Words:
        first, *others = self._verbs(inverted=True)
        short = [others.pop(0)] if others[0] == "n't" else []
        return [first, *short, *self.start, *others, *self._after(), "?"]

    def cleft(self) -> Words:
        relative = "who" if len(self.start) == 1 and self.start != ["it"] else "that"
        return ["it", self.be, *self.start, relative, *self._verbs(), *self._after(), "."]

    def object_cleft(self) -> Words:
        focus = self.object
        return ["it", self.be, *focus, "that", *self.start, *self._verbs(), *self._after(other=False), "."]

    def adjunct_cleft(self) -> Words:
        focus = self.clause.rest[-1]
        return ["it", self.be, *focus, "that", *self.start, *self._verbs(), *self._after(last=False), "."]

    def pseudo_cleft(self) -> Words:
        return ["what", *self.start, *self._verbs(), *self._after(other=False), self.be, *self.object, "."]

    def existential(self) -> Words:
        return ["there", self._finite("be"), *self.caption()]

    def caption(self) -> Words:
        verb = inflect(self.clause.verb, Form.PARTICIPLE if self.passive else Form.ING)
        return [*self.start, *["being"] * self.passive, verb, *self._after(), "."]

    def _after(self, *, other: bool = True, last: bool = True) -> Words:
        clause = self.clause
        rest = [word for part in clause.rest[: None if last else -1] for word in part]
        party = self.object * other
        if self.passive and clause.rest and not clause.movable and len(rest) < 5:
            return [*clause.particle, *rest, *party]
        return [*party, *clause.particle, *rest] if len(party) == 1 else [*clause.particle, *party, *rest]

    def _verbs(self, *, inverted: bool = False) -> Words:
        clause = self.clause
        chain = [("have", Form.PARTICIPLE)] * clause.perfect  # each with the form that it asks of the next
        chain += [("be", Form.ING)] * clause.progressive + [("be", Form.PARTICIPLE)] * self.passive
        if clause.tense not in ("past", "present"):
            chain.insert(0, (clause.tense, Form.PLAIN))
        elif not chain and (inverted or clause.negated):
            chain = [("do", Form.PLAIN)]
        lemmas = [lemma for lemma, _ in chain] + [clause.verb]
        be = {Form.ING: "being", Form.PARTICIPLE: "been"}
        words = [self._finite(lemmas[0])]
        for (_, form), lemma in zip(chain, lemmas[1:], strict=True):
            words.append(be.get(form, "be") if lemma == "be" else inflect(lemma, form))
        if clause.negated:
            words.insert(1, "not" if words[0] in ("am", "may") else self.negation)
        return words

    def _finite(self, lemma: str) -> str:
        past, first = self.clause.tense == "past", self.start == ["i"]
        plural = self.subject.plural
        if lemma == self.clause.tense:
            return lemma
        if lemma == "be":
            return ("were" if plural else "was") if past else "am" if first else "are" if plural else "is"
        forms = {"have": ("had", "has"), "do": ("did", "does")}
        past_form, s_form = forms.get(lemma) or (inflect(lemma, Form.PAST), inflect(lemma, Form.S))
        return past_form if past else lemma if plural or first else s_form


def _party(phrase: Tree) -> Party:
    head = phrase
    while child_of(head, "CC") is None and head[0].label() == "NP" and head[0][-1].label() != "POS":
        head = head[0]
    word, tag = head.pos()[-1]
    plural = tag in ("NNS", "NNPS") or word.lower() in ("we", "us", "they", "them", "you", "these", "those")
    return Party(_words(phrase), plural or child_of(head, "CC") is not None)


def _words(node: Tree) -> Words:
    return [word.lower() for word in node.leaves()]


def plain_counts(trees: Iterable[str]) -> Counter[str]:
    """How often each word stands uninflected, by its tag."""
    return Counter(
        word.lower() for tree in trees for tag, word in tagged_words(tree) if tag not in FORM_OF_TAG
    )


def restatements(trees: Sequence[str], known: Mapping[str, int] | None = None) -> Iterator[tuple[str, str]]:
    """For each simple clause with an object or an adjunct, the sentence and a restatement of it.

    Too few trees do not show which word is a verb's plain form: `known` adds counts of lemmas from elsewhere.
    """
    counts, rng = plain_counts(trees) + Counter(known or {}), random.Random(0)
    for tree in trees:
        clause = read_clause(read_tree(with_backslashes(tree)), counts.__getitem__)
        if clause and (clause.patient or clause.movable):
            original = " ".join(words_of(tree))
            drawn = (" ".join(restate(clause, rng)) for _ in range(4))
            if other := next((text for text in drawn if text != original.lower()), None):
                yield original, other
