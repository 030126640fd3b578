"""Verb forms, and what a parsed corpus says about words: which are names, and how each verb is used."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Self

from lemminflect import getAllLemmas, getInflection, getLemma

from synsem.parsing.dependencies import Tree
from synsem.text import inflection

COMMON = 12  # a verb seen less often says nothing about its own use
SELECTED = 0.2  # a verb that has a preposition in this share of its uses needs that phrase
_LAST_PART = re.compile(r"(.*-)?(.*)", re.DOTALL)


@lru_cache(50_000)
def lemma_of(word: str, tag: str) -> str:
    """The dictionary form of a lower-case verb or plural noun; any other word as it is."""
    before, word = _LAST_PART.findall(word)[0]
    if tag not in ("VBD", "VBN", "VBG", "VBZ", "NNS") or not word.isalpha():
        return before + word
    lemmas = getLemma(word, "NOUN" if tag == "NNS" else "VERB")
    return before + next((lemma for lemma in lemmas if lemma != word), word)


def verb_form(word: str, tag: str, wanted: str) -> str:
    """A verb with another Penn tag. A past in -ed keeps its spelling as a participle, and the reverse."""
    before, last = _LAST_PART.findall(word)[0]
    lemma = lemma_of(last.lower(), tag)
    table = {"VBD": inflection.PASTS, "VBN": inflection.PARTICIPLES}.get(wanted, {})
    is_alike = {tag, wanted} == {"VBD", "VBN"} and last.endswith(("ed", "t")) and lemma not in table
    if tag == wanted or is_alike:
        return word
    if wanted in ("VB", "VBP"):
        form = lemma
    else:
        form = table.get(lemma) or min(getInflection(lemma, wanted), key=lambda x: "-" in x)
    return before + (form.upper() if last.isupper() else form.capitalize() if last.istitle() else form)


@dataclass(frozen=True)
class Lexicon:
    """Counts from the training text."""

    words: frozenset[str] = frozenset()  # mostly in lower case within a sentence
    names: frozenset[str] = frozenset()  # mostly with a capital there
    places: frozenset[str] = frozenset()  # names that often follow "in"
    verbs: dict[str, dict[str, int]] = field(default_factory=dict)  # how often each has each use

    def knows(self, word: str) -> bool:
        """Whether a lower-case word is English, by the corpus or by the dictionary of inflections."""
        return word in self.words or word in self.names or bool(getAllLemmas(word))

    def share(self, verb: str, use: str, *among: str) -> float | None:
        """How much of the verb's uses, or of those named, are of this kind. None for a rare verb."""
        counts = self.verbs.get(verb, {})
        total = sum(counts.get(kind, 0) for kind in among or ["all"])
        return counts.get(use, 0) / total if total >= COMMON else None

    @classmethod
    def count(cls, sentences: Iterable[Sequence[str]], trees: Iterable[Tree]) -> Self:
        """Count spellings in the sentences' words, and verbs' uses in the trees."""
        pairs = [pair for forms in sentences if forms[0][0].isupper() for pair in pairwise(forms)]
        spellings = Counter(form for _, form in pairs if form.isalpha())
        after_in = Counter(form for before, form in pairs if before.lower() == "in")
        verbs: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for tree in trees:
            uses: dict[int, set[str]] = {i: {"all"} for i, tag in enumerate(tree.tags) if tag[:2] == "VB"}
            for i, (form, head, label) in enumerate(zip(tree.forms, tree.heads, tree.labels, strict=True)):
                if label in ("aux", "aux:pass", "cop", "amod", "case"):
                    uses.pop(i, None)
                if label in ("obj", "iobj", "aux:pass") and head in uses:
                    uses[head].add("passive" if label == "aux:pass" else "object")
                if label == "case" and tree.labels[head] == "obl" and not tree.forms[head][0].isdigit():
                    uses.get(tree.heads[head], set()).add(form.lower())
            for i, kinds in uses.items():
                verbs[lemma_of(tree.forms[i].lower(), tree.tags[i])].update(kinds)
        names = {w for w, n in spellings.items() if w.istitle() and n > max(1, 3 * spellings[w.lower()])}
        return cls(
            frozenset(w for w, n in spellings.items() if w.islower() and n > 1 and w.title() not in names),
            frozenset(name.lower() for name in names),
            frozenset(name.lower() for name in names if after_in[name] > 0.1 * spellings[name]),
            {
                verb: {use: n for use, n in sorted(counts.items()) if n > 1}
                for verb, counts in sorted(verbs.items())
                if counts["all"] >= COMMON
            },
        )
