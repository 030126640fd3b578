"""A rewrite as edits to the source. Words are moved and never retyped, so all else stays as it was."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from synsem.rewriting import word_classes as classes
from synsem.rewriting.syntax import BREAKS, Node, RefusalError, Sentence, find_words

_CLINGS = re.compile(r"[,.;:!?…)\]]+|n['’]t|['’](?:s|re|ve|ll|d|m)", re.IGNORECASE)
_ABBREVIATED = re.compile(r"\w\.$")
_MAY_GO = {",", ".", "?", "by", "to", "for", "it", "there", "that", "who", "which", "do", "does", "did"}

# Objections that the rules of several constructions raise.
ASIDE = "an aside follows the subject"
DANGLES = "a clause that leans on the subject would dangle"
NO_PLAIN_END = "the clause has no plain end"
OTHER_OPENING = "other words open the sentence"
PRONOUN_FIRST = "a pronoun would come before what it refers to"
PRONOUN_SHIFTS = "a pronoun might no longer refer to the same thing"
SCOPE = "the phrase would cover more, or less, of the sentence"
SHARED_SUBJECT = "a second verb shares the subject, and would lose it"


class Piece(NamedTuple):
    """A word of the rewrite: the source's word `i`, perhaps respelt as `text`, or else a new one."""

    i: int | None
    text: str = ""


COMMA = Piece(None, ",")  # left out where other punctuation follows
STOP = Piece(None, ".")


class Draft:
    """One way to rewrite a sentence, with any objections to it."""

    def __init__(self, sentence: Sentence, *evidence: Node | None) -> None:
        self.sentence = sentence
        self.evidence = [node for node in evidence if node]  # the words whose labels the rule relies on
        self.objections: list[str] = []
        self.rebuilt: set[int] = set()  # the words that the construction gives other dependents
        self.is_stilted = False
        self._slots = [[Piece(i)] for i in range(len(sentence.words))] + [[]]
        self._spellings: dict[int, str] = {}

    def object_if(self, condition: object, reason: str) -> None:
        """Note a reason why this rewrite might not say the same, or might not be good English."""
        if condition:
            self.objections.append(reason)

    def cut(self, places: Iterable[int]) -> list[Piece]:
        """Take these words out, and return them."""
        taken = [Piece(i) for i in places]
        for piece in taken:
            self._slots[piece.i or 0].remove(piece)
        return taken

    def take(self, node: Node) -> list[Piece]:
        """Take a phrase out. One that ends in an aside brings a comma to close it."""
        sentence, span = self.sentence, self.sentence.span(node)
        ending = [n for n in node.phrase if n is not node and n.phrase[-1] is node.phrase[-1]]
        is_open = any(sentence.is_after_comma(n) and n.label != "conj" for n in ending)
        is_open |= node.label == "nsubj" and sentence.at(span.stop) == "," and sentence.holds(node, ",")
        goes_on = any(n.label == "case" for n in sentence.nodes[span.stop + 1 : span.stop + 2])
        if is_open and sentence.at(span.stop) == "," and node.head and (node.i < node.head.i or goes_on):
            self.cut([span.stop])
        return self.cut(span) + [COMMA] * is_open

    def put(self, before: int, *parts: str | list[Piece]) -> None:
        """Put new words and taken ones before the source's word at this place, after any put there so far."""
        pieces = [p for part in parts for p in ([Piece(None, part)] if isinstance(part, str) else part)]
        slot = self._slots[before]
        is_kept = Piece(before) in slot[-1:]
        slot[len(slot) - is_kept : len(slot) - is_kept] = pieces

    def respell(self, node: Node, text: str) -> None:
        """Give a word another form, wherever it ends up."""
        if text.lower() != node.low:
            self._spellings[node.i] = text

    def spell_out(self, auxiliary: Node) -> None:
        """Undo a contraction such as "'ll", which is to lose the word that it leans on."""
        if auxiliary.low.startswith("'"):
            self.respell(auxiliary, auxiliary.spelt_out)

    @property
    def respelt(self) -> set[int]:
        """The words whose spelling rests on their tags: those with a new form, and a moved first word."""
        return {*self._spellings, *[0] * (self.pieces()[0].i != 0)}

    def pieces(self) -> list[Piece]:
        """The rewrite's words, with their final spellings, punctuation and capitals."""
        words = self.sentence.words
        flat = [
            Piece(i, text if i is None else self._spellings.get(i, words[i].text))
            for slot in self._slots
            for i, text in slot
        ]
        flat = [
            piece
            for piece, after in pairwise([*flat, STOP])
            if piece != COMMA or not _CLINGS.fullmatch(after.text)
        ]
        # An abbreviation's full stop serves for the sentence too.
        if _ABBREVIATED.search(words[-1].text) and flat[-1].text not in ("?", words[-1].text):
            flat.append(STOP)
        if flat[-1].text == "." and _ABBREVIATED.search(flat[-2].text):
            flat.pop()
        if flat[0].i != 0:
            flat = [Piece(0, self._within(piece.text)) if piece.i == 0 else piece for piece in flat]
        return [self._as_opening(flat[0]), *flat[1:]]

    def _as_opening(self, piece: Piece) -> Piece:
        """With a capital, unless the source does without, or the word is code or a name such as iPhone."""
        first, words = self.sentence.words[0], self.sentence.words
        is_careless = first.text.isalpha() and first.text.islower() and not first.is_opaque
        is_verbatim = piece.i is not None and (words[piece.i].is_opaque or piece == (0, first.text))
        if is_careless or is_verbatim or not piece.text.islower():
            return piece
        return Piece(piece.i, piece.text[0].upper() + piece.text[1:])

    def text(self) -> str:
        """The rewrite. Words that stay neighbours keep their spacing, and no line break is lost."""
        sentence, pieces = self.sentence, self.pieces()
        source, words = sentence.text, sentence.words
        gaps = {i: source[a.end : b.start] for i, (a, b) in enumerate(pairwise(words), 1)}  # before word i
        joins: list[str | None] = []
        for left, right in pairwise(pieces):
            i, is_clinging = right.i or 0, bool(_CLINGS.fullmatch(right.text))
            is_whole = left.i is not None and right.i == left.i + 1
            if is_whole and (gaps[i] or is_clinging or not sentence.at(i).startswith("'")):
                joins.append(gaps.pop(i))
            else:
                is_spaced = gaps.get(i) == " " and not right.text[-1].isalpha()  # as typed: "here ?"
                joins.append(" " * is_spaced if is_clinging else None)
        self._check(pieces, gaps)
        for i, gap in gaps.items():  # a line break goes to the free place nearest to where it was
            free = [at for at, join in enumerate(joins) if join is None]
            if free and gap not in ("", " ") and not _CLINGS.fullmatch(words[i].text):
                joins[min(free, key=lambda at: abs(at + 1 - i))] = gap
        parts = [source[: words[0].start]]
        for (place, text), join in zip(pieces, [*joins, source[words[-1].end :]], strict=True):
            before, after = ("", "") if place is None else words[place].markup(source)
            parts += [before, text, after, " " if join is None else join]
        text = "".join(parts)
        if [word.text for word in find_words(text)] != [piece.text for piece in pieces]:
            raise RefusalError("the words would run together, or an abbreviation would lose its full stop")
        return text

    def _within(self, text: str) -> str:
        """The first word as it is written within a sentence."""
        sentence, first = self.sentence, self.sentence.nodes[0]
        is_titled = first.label in ("compound", "amod") and all(
            node.text.istitle() for node in sentence.nodes[: (first.head or first).i + 1]
        )
        doubt = f'"{first.text}" may be a name or a common word, so its capital is in doubt'
        is_name = first.tag.startswith("NNP") or first.low in sentence.lexicon.names
        is_name |= first.low in classes.KIN and first.phrase == [first]
        is_name |= is_titled and first.head is not None and first.head.low in sentence.lexicon.words
        if (
            first.tag.startswith("NNP")
            and first.low not in sentence.lexicon.names
            and sentence.lexicon.knows(first.low)
            and first.phrase == [first]
            and first.label not in ("compound", "amod")
            and first.low not in classes.TITLES
        ):
            raise RefusalError(doubt)
        if is_name or text == "I" or sentence.words[0].is_opaque or any(map(str.isupper, text[1:])):
            return text
        if first.tag == "NN" and text.istitle() and text.isalpha() and not sentence.lexicon.knows(first.low):
            raise RefusalError(doubt)
        return text[0].lower() + text[1:]

    def _check(self, pieces: list[Piece], cuts: dict[int, str]) -> None:
        """Every word is there once, but those that a construction may drop; and nothing is torn apart."""
        sentence, kept = self.sentence, [piece.i for piece in pieces if piece.i is not None]
        for node, word in zip(sentence.nodes, sentence.words, strict=True):
            may_go = (node.low in _MAY_GO or node.is_be) and word.end - word.start == len(word.text)
            if kept.count(node.i) > 1 or not (node.i in kept or may_go):
                raise RefusalError("a word or its markup would be lost")
        last = len(sentence.words) - 1
        is_ended = sentence.at(last) not in (".", "!", "?") or last not in kept[:-1]
        is_begun = pieces[0].i == 0 or pieces[0].text not in BREAKS
        is_ended &= [sentence.at(last - 1), sentence.at(last)] != ["no", "."]  # cut short at "No. 5"
        if not (is_ended and is_begun) or "".join(piece.text for piece in pieces[-3:]) in (',".', ",”."):
            raise RefusalError("the punctuation would no longer fit")
        for i, gap in cuts.items():
            if "-" in (sentence.at(i - 1), sentence.at(i)):
                raise RefusalError("a hyphen may tie the phrase that would move to its neighbour")
            if sentence.depths[i]:
                raise RefusalError("the words that would change are within quotes, brackets or markup")
            is_seam = _CLINGS.fullmatch(sentence.words[i].text) or sentence.at(i) in ("not", "—", "--")
            if not (gap or is_seam):
                raise RefusalError("the phrase that would move is written in one with its neighbour")
