"""A parsed sentence as the rules read it: words in a dependency tree, their phrases, and their clauses."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from synsem.parsing.dependencies import Tree
from synsem.rewriting import word_classes as classes
from synsem.rewriting.lexicon import Lexicon, lemma_of

NAME = "Xander"  # what the parser reads in the place of code, a formula or an address

_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u00ad])"
_CLITIC = r"(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b"
_PIECE = re.compile(
    rf"""
      (?P<gap> \n[ \t>]* )  # a wrapped line of a block quote
    | (?P<opaque> (?P<ticks>`+)[^`].*?(?<!`)(?P=ticks)(?!`) | \$(?=[^\s\d])[^$]*[^\s$]\$ | \{{\{{.*?\}}\}}
        | !\[[^\]]*\]\([^)]*\) | <\w+://[^>\s]*> | (?:\w+://|www\.)[^\s<>"]*[\w/=]
        | \w[\w.+-]*@\w[\w.-]*\w | (?<!\S)(?:--?[a-z]|[~.]{{0,2}}/\w|[A-Z]:\\)(?:\S*[\w/])? )
    | (?P<mark> \[(?=[^\]]*\][(\[]) | \]\((?:[^()]|\([^()]*\))*\) | \]\[[^\]]*\]
        | \[\^?\d+\] | </?[a-z][^<>]*>
        | (?<![^\s(\["“])(?:[*_]+|~~)(?=\S) | (?<=\S)(?:[*_]+|~~)(?!\w) )
    | (?:[a-z]\.){{2,}} | (?:jr|sr|etc|inc|corp|ltd)\. | (?:mrs?|ms|dr|prof|st|mt|vs|co|ft)\. (?=.*\w)
    | (?-i:[A-Z])\.(?=\s+\w) | no\.(?=\s*\d)
    | can(?=not\b) | {_LETTER}+?(?=n['’]t\b) | (?<=\w){_CLITIC}
    | (?:(?<![\w)%])[-+−±@\#]?\.?)? {_LETTER}+
        (?: (?: [-‑/&.@_]+ | (?!{_CLITIC})['’] | (?<=\d)[,:–](?=\d) ) {_LETTER}+ )* (?:\+\+|\#)?
    | \.\.\.+ | --+ | [!?]+ | \S
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
PLAIN_QUOTES = str.maketrans("’‘“”„", '\'\'"""')


class Word(NamedTuple):
    """A word or a punctuation mark. `start` and `end` take in the markup that touches it."""

    text: str
    start: int
    end: int
    at: int = 0  # where the word itself starts
    is_opaque: bool = False

    @property
    def form(self) -> str:
        """What the parser reads."""
        return NAME if self.is_opaque else self.text.translate(PLAIN_QUOTES)

    def markup(self, source: str) -> tuple[str, str]:
        """What touches it in its sentence, before and after."""
        return source[self.start : self.at], source[self.at + len(self.text) : self.end]


def find_words(sentence: str) -> list[Word]:
    """The words of a sentence in order, cut as Universal Dependencies cuts them. Markup is no word."""
    words: list[Word] = []
    opened = None
    for piece in _PIECE.finditer(sentence):
        start, end = piece.span()
        if piece["gap"]:
            continue
        if not piece["mark"]:
            words.append(
                Word(piece[0], start if opened is None else opened, end, start, bool(piece["opaque"]))
            )
            opened = None
        elif words and words[-1].end == start and not sentence[end : end + 1].isalnum():
            words[-1] = words[-1]._replace(end=end)
        elif opened is None:
            opened = start
    return words


UNSURE = "the parser is unsure how the sentence is built"
SUBJECTS = ("nsubj", "nsubj:pass", "nsubj:outer", "csubj", "csubj:pass")
AUXILIARIES = ("aux", "aux:pass", "cop")
CLAUSES = ("advcl", "ccomp", "acl:relcl", "advcl:relcl", "parataxis", "acl", "xcomp", "csubj")
FINITE = ("VBD", "VBZ", "VBP", "MD")
BREAKS = (",", ";", ":", "-", "--", "–", "—", "(")
_SHORT_FORMS = {"'ll": "will", "'ve": "have", "'re": "are", "'m": "am", "ca": "can", "wo": "will"}


class RefusalError(Exception):
    """Why a construction does not fit, in plain words."""


@dataclass(eq=False)
class Node:
    """A word, with those that depend on it."""

    i: int
    text: str
    low: str
    tag: str
    label: str
    head: "Node | None" = field(default=None, repr=False)
    children: list["Node"] = field(default_factory=list, repr=False)

    def having(self, *labels: str) -> list["Node"]:
        """The children with any of these labels."""
        return [child for child in self.children if child.label in labels]

    def child(self, *labels: str) -> "Node | None":
        """The first of those."""
        return next(iter(self.having(*labels)), None)

    @cached_property
    def phrase(self) -> list["Node"]:
        """It and all the words under it, in order and without punctuation."""
        below = (node for child in self.children for node in child.phrase)
        return sorted([*below, *[self] * (self.label != "punct")], key=lambda node: node.i)

    def holds(self, words: Collection[str]) -> bool:
        """Whether any of these words is in its phrase."""
        return any(node.low in words for node in self.phrase)

    def is_marked(self, words: Collection[str]) -> bool:
        """Whether it is one of these words, or has one as a determiner or modifier."""
        marks = self.having("det", "det:predet", "amod", "advmod", "cc:preconj")
        return any(node.low in words for node in [self, *marks])

    @property
    def lemma(self) -> str:
        """Its dictionary form."""
        return lemma_of(self.low, self.tag)

    @property
    def preposition(self) -> str:
        """The word that brings in its phrase or clause, if any."""
        marks = [c for c in self.children if c.label in ("case", "mark") or c.tag == "WRB"]
        return next((mark.low for mark in marks if mark.i < self.i), "")

    @property
    def is_verb(self) -> bool:
        """Whether it is a verb of any form."""
        return self.tag.startswith(("VB", "MD"))

    @property
    def has_clause(self) -> bool:
        """Whether a clause lies within its phrase."""
        return any(node.label in CLAUSES for node in self.phrase if node is not self)

    @property
    def is_time(self) -> bool:
        """Whether it names a time or a length of time."""
        is_date = re.fullmatch(r"(mid-)?(1\d|20)\d\d(s|[-–]\d+)?|\d+([:.]\d\d)?[ap]m|\d+:\d\d", self.low)
        parts = [self, *self.having("compound", "flat", "nmod:unmarked", "nmod")] * (self.tag == "CD")
        return bool(is_date) or any(node.lemma in classes.TIMES for node in [self, *parts])

    @property
    def is_bare(self) -> bool:
        """Whether it is a singular common noun with no determiner."""
        return self.tag == "NN" and not self.child("det", "nmod:poss", "nummod")

    @property
    def is_person(self) -> bool:
        """Whether it surely names people."""
        titles = {node.low.rstrip(".") for node in self.having("nmod:desc", "compound")}
        is_pronoun = self.tag == "PRP" and self.low not in ("it", "they", "them")
        return is_pronoun or self.lemma.rstrip(".") in classes.PEOPLE or bool(titles & classes.TITLES)

    @property
    def is_plural(self) -> bool:
        """Whether it takes a plural verb."""
        links = {cc.low for other in self.having("conj") for cc in other.having("cc")}
        if links & {"and", "&"} or (len(self.having("conj")) > 1 and not links):
            return True
        if self.low in classes.COUNTED_BY_ITS_NOUN and (whole := self.child("nmod")):
            return whole.is_plural and (self.low != "number" or self.is_marked({"a"}))
        if self.tag == "CD":
            return self.low not in ("one", "1") and not self.is_time
        return self.tag in ("NNS", "NNPS") or self.low in classes.PLURAL

    # The rest reads the node as the head of a clause.

    @property
    def subject(self) -> "Node | None":
        """What stands in the subject's place: a dummy "it" or "there" if there is one."""
        dummies = (n for n in self.having("expl") if n.i < self.i or (n.tag == "EX" and n.i < self.i + 3))
        return next(dummies, None) or self.child(*SUBJECTS)

    @property
    def finite(self) -> "Node | None":
        """The verb that bears the tense."""
        first = self.child(*AUXILIARIES) or self
        is_mistagged = first.tag == "VB" and self.subject and not self.child("mark")
        return first if first.tag in FINITE or is_mistagged else None

    @property
    def negation(self) -> "Node | None":
        """Its "not" or "n't"."""
        return next((child for child in self.children if child.low in ("not", "n't")), None)

    @property
    def is_negative(self) -> bool:
        """Whether it or its subject is negated in any way."""
        return any(node.is_marked(classes.NEGATIVE) for node in [self, *self.having(*SUBJECTS)])

    @property
    def is_inverted(self) -> bool:
        """Whether the tensed verb comes before the subject."""
        return bool(self.finite and self.subject and self.finite.i < self.subject.i)

    @property
    def joined_verbs(self) -> list["Node"]:
        """The verbs that are joined to it and share its subject."""
        return [n for n in self.having("conj") if not n.subject and (n.is_verb or n.child(*AUXILIARIES))]

    @property
    def joined_clauses(self) -> list["Node"]:
        """The clauses with their own subjects that are joined to it or stand beside it."""
        return [n for n in self.having("conj", "parataxis") if n.subject or n.label == "parataxis"]

    @property
    def spelt_out(self) -> str:
        """An auxiliary in full: "is" or "has" for "'s"."""
        if self.low not in ("'s", "'d"):
            return _SHORT_FORMS.get(self.low, self.low)
        chain = [*self.head.having(*AUXILIARIES), self.head] if self.head and self.label == "aux" else []
        is_perfect = bool(chain) and chain[chain.index(self) + 1].tag in ("VBN", "VBD")
        is_perfect |= self.head is not None and any(node.low == "been" for node in self.head.children)
        return {"'s": ("is", "has"), "'d": ("would", "had")}[self.low][is_perfect]

    @property
    def is_be(self) -> bool:
        """Whether it is a form of "be"."""
        return self.spelt_out in ("am", "is", "are", "was", "were", "be", "been", "being")


def _settle_voice(verb: Node) -> None:
    """Where the auxiliaries decide a label, follow them: the treebank has few examples of some."""
    for auxiliary in verb.having("aux:pass")[:-1]:
        auxiliary.label = "aux"
    phrases = [node for node in verb.having("obl", "obl:agent") if node.preposition == "by"]
    if phrases and verb.low in classes.STIRS and (be := verb.child("cop")):
        verb.tag, be.label = "VBN", "aux:pass"
    if verb.child("aux") and not verb.child("aux:pass"):
        for phrase in phrases:
            phrase.label = "obl"
    elif phrases and verb.tag == "VBN" and not verb.child("obl:agent"):
        phrases[0].label = "obl:agent"


def _settle_arguments(verb: Node) -> None:
    """Likewise, where word order decides."""
    if len(objects := verb.having("obj", "iobj")) == 2 and verb.i < objects[0].i:
        objects[0].label, objects[1].label = "iobj", "obj"
    if (particle := verb.child("compound:prt")) and not objects:
        for node in verb.having("obl"):
            if node.phrase[0].i == particle.i + 1 and not (node.preposition or node.is_time):
                node.label = "obj"
    if verb.low == "know" and verb.head and verb.head.low == "let":  # Let me know if you need anything.
        for clause in verb.having("ccomp"):
            if clause.preposition == "if" and clause.holds(classes.NEEDS_NEGATION):
                clause.label = "advcl"
    is_modified = verb.phrase[:1] == [verb] and verb.child("advmod", "obj")  # Parking here is illegal.
    if verb.label in ("nsubj", "csubj") and is_modified and re.fullmatch(r".{2,}(?<!th)ing", verb.low):
        verb.tag = "VBG"


class Sentence:
    """A source sentence with its tree."""

    def __init__(self, text: str, words: list[Word], tree: Tree, lexicon: Lexicon) -> None:
        self.text, self.words, self.tree, self.lexicon = text, words, tree, lexicon
        self.nodes = [
            Node(i, word.text, word.form.lower(), tree.tags[i], tree.labels[i])
            for i, word in enumerate(words)
        ]
        for node, head in zip(self.nodes, tree.heads, strict=True):
            if head >= 0:
                node.head = self.nodes[head]
                node.head.children.append(node)
        for node in self.nodes:
            _settle_voice(node)
            _settle_arguments(node)

    @cached_property
    def root(self) -> Node:
        """The head of the main clause."""
        return next(node for node in self.nodes if node.head is None)

    def clauses(self) -> Iterator[Node]:
        """The heads of the main clause, and then of the others from the outside in."""
        queue = [self.root]
        for node in queue:
            queue += node.children
            if node is self.root or node.subject or (node.is_verb and node.label in (*CLAUSES, "conj")):
                yield node

    @cached_property
    def depths(self) -> list[int]:
        """How many quotes, brackets and marks of emphasis are open before each word, and after the last."""
        steps, is_quoted = [], False
        for node, word in zip(self.nodes, self.words, strict=True):
            before, after = (re.sub(r"\[\^?\d+\]|\s", "", marks) for marks in word.markup(self.text))
            step = bool(before) - bool(after) + (node.text in "([{“") - (node.text in ")]}”")
            if node.text == '"':
                is_quoted = not is_quoted
                step += 1 if is_quoted else -1
            elif node.low == "'" and node.label == "punct":
                step += 1 if not self.text[word.start - 1 : word.start].strip() else -1
            steps.append(step)
        depths = [0, *accumulate(steps)]
        return [depth - min(depths) for depth in depths]

    def span(self, node: Node) -> range:
        """The words of a phrase, with the quotes and brackets round them."""
        if not node.phrase:
            raise RefusalError(UNSURE)
        start, stop = node.phrase[0].i, node.phrase[-1].i + 1
        if sum(other.label != "punct" for other in self.nodes[start:stop]) != len(node.phrase):
            raise RefusalError("the phrase that would move is in two pieces")
        while (
            start and self.depths[start - 1] < self.depths[start] and self.nodes[start - 1].label == "punct"
        ):
            start -= 1
        while (
            self.at(stop) and self.depths[stop + 1] < self.depths[stop] and self.nodes[stop].label == "punct"
        ):
            stop += 1
        return range(start, stop)

    def at(self, i: int) -> str:
        """The word at this place, in lower case; nothing beyond the ends."""
        return self.nodes[i].low if 0 <= i < len(self.nodes) else ""

    def check(self, clause: Node) -> None:
        """Refuse a clause whose tree no English clause has."""
        subjects = clause.having("nsubj", "nsubj:pass")
        openings = [node.phrase[0].label for node in subjects + clause.having("obj")]
        if (
            len(subjects) > 1
            or (subjects and clause.child("nsubj:outer", "csubj:outer"))
            or {"case", "mark", "cc"} & {*openings}
        ):
            raise RefusalError(UNSURE)

    def is_set_off(self, node: Node) -> bool:
        """Whether a comma, a dash or the like comes just before the node's phrase."""
        return bool(node.phrase) and self.at(node.phrase[0].i - 1) in BREAKS

    def is_after_comma(self, node: Node) -> bool:
        """Whether a comma comes before the node's phrase, or before the quote that opens it."""
        start = node.phrase[0].i
        return self.at(start - 1 - (self.at(start - 1) == '"')) == ","

    def holds(self, node: Node, *marks: str) -> bool:
        """Whether any of these marks of punctuation stands within the node's phrase."""
        return any(self.at(i) in marks for i in range(node.phrase[0].i, node.phrase[-1].i))

    def is_gapped(self, clause: Node) -> bool:
        """Whether it goes on without its verb, as in "to Leeds in May, and to York in June"."""
        return any(
            node.label == "orphan" or (node.label == "cc" and self.nodes[node.i + 1].label == "case")
            for node in clause.phrase[:-1]
            if node.i > clause.i
        )

    def is_interrupted(self, clause: Node) -> bool:
        """Whether an aside that is not the subject's own stands between the subject and its verb."""
        if not (clause.subject and clause.finite):
            return False
        between = [*map(self.at, range(self.span(clause.subject).stop, clause.finite.i))]
        is_phrase = any(clause.subject.i < node.i < clause.finite.i for node in clause.having("obl"))
        return is_phrase or (len(between) > 1 and any(word in BREAKS for word in between))

    def openers(self, clause: Node) -> list[Node]:
        """The adverbials that stand before a clause's subject and verb."""
        start = min(node.i for node in (clause.subject, clause.child(*AUXILIARIES), clause) if node)
        adverbials = clause.having("obl", "obl:unmarked", "advcl", "advmod")
        return [
            node
            for node in adverbials
            if node.i < start
            and node.low not in ("so", "please", "not", "just", "never", "always", "yet")
            and not (node.label != "advcl" and any(n.tag.startswith("W") for n in node.phrase[:2]))
        ]

    def may_refer(self, pronouns: list[Node], to: Node) -> bool:
        """Whether one of these words is a pronoun that could stand for the noun `to`."""
        if not to.tag.startswith("NN") or to.is_time:
            return False
        is_named = to.tag == "NNP" and to.low not in self.lexicon.places
        is_agent = to.label in (*SUBJECTS, "nmod:poss") or to.lemma.endswith(("er", "or", "ist", "an"))
        kinds = {"they"} if to.is_plural else {"he", "she"} if to.is_person else {"it"}
        if not to.is_plural:
            kinds |= {"he", "she"} if is_named or (is_agent and to.tag == "NN") else set()
            kinds |= {"they"} if to.lemma in classes.GROUPS or to.low.endswith(("one", "body")) else set()
        return any(classes.REFERENT.get(node.low) in kinds and node.label != "expl" for node in pronouns)
