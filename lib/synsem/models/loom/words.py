"""Words as Loom sees them: a lemma, a form, a tag and a role, with the spelling kept aside."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from synsem.metrics.transfer import CONTENT_TAGS
from synsem.text.inflection import AUXILIARIES, FORM_OF_TAG, Form, analyse, lemma_of, reinflect
from synsem.text.layout import NAME, Layout, Piece
from synsem.text.tokens import Tokens, detokenise, is_tokenised, touch
from synsem.text.vocabulary import SPECIALS, UNK, Vocabulary
from synsem.trees.brackets import TAGS, with_backslashes
from synsem.trees.nltk_tree import Tree
from synsem.trees.roles import Role, roles

NEGATIONS = frozenset(
    {"not", "never", "no", "nobody", "nothing", "none", "neither", "nor", "nowhere", "without"}
)
_NUMBERS = """
zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million
billion dozen
"""
NUMBERS = frozenset(_NUMBERS.split())
MODALS = frozenset({"can", "could", "will", "would", "shall", "should", "might", "must", "need", "dare"})
RARE = 4500  # past this rank, a lemma may be a name that only text without capitals has shown

_TAGS = {tag: i for i, tag in enumerate(TAGS)}
_BEFORE_SHORT_NOT = {"can": "ca", "will": "wo", "shall": "sha"}
_TAKES_SHORT_NOT = MODALS | {"is", "are", "was", "were", "have", "has", "had", "do", "does", "did", "ai"}
_VOWEL_SOUND = ("a", "e", "i", "o", "u", "hour", "honest", "hono", "heir", "8")
_CONSONANT_SOUND = ("uni", "use", "usu", "uti", "eu", "one", "once")


class Word(NamedTuple):
    """A token. Its `spelling` is as in mid-sentence, and is what a copy in the same form writes."""

    spelling: str
    lemma: str
    form: Form = Form.PLAIN
    tag: str = ""
    role: Role = Role.NONE
    place: int = -1  # among the pieces of a user's sentence, if it is one of those or a copy of one
    is_literal: bool = False  # see `text.layout`; its spelling is then only a stand-in

    @property
    def label(self) -> int:
        """The tag and the form as one number."""
        return _TAGS.get(self.tag, _TAGS["SYM"]) * len(Form) + self.form

    @property
    def is_content(self) -> bool:
        """Whether it is a noun, a full verb, an adjective, an adverb or a number."""
        return self.tag.startswith(CONTENT_TAGS) and self.lemma not in AUXILIARIES and self.lemma != "not"

    @property
    def is_name(self) -> bool:
        """Whether it has a capital that the start of a sentence does not explain."""
        return self.spelling != self.spelling.lower() and self.spelling != "I" and self.spelling[0] != "-"

    @property
    def is_detail(self) -> bool:
        """Whether it is a name, a number, a negation or a literal, which no rewrite may lose or invent."""
        is_number = self.lemma.partition("-")[0] in NUMBERS or any(map(str.isdigit, self.lemma))
        return self.is_literal or self.is_name or is_number or self.lemma in NEGATIONS


class Lexicon:
    """Between tokens and `Word`s, by a vocabulary of lemmas."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        lemmas = [word.lower() for word in vocabulary.words]
        self.ids = {lemma: i for i, lemma in enumerate(lemmas) if i >= len(SPECIALS)}
        self.counts = Counter({lemma: vocabulary.counts[i] for lemma, i in self.ids.items()})

    def words(self, tree: Tree) -> list[Word]:
        """The words of a parsed sentence."""
        tagged = [(with_backslashes(leaf), tag) for leaf, tag in tree.pos()]
        spellings = self._mid_sentence(tagged)
        return [
            Word(spelling, *_analysed(self, token.lower(), tag), tag, role)
            for spelling, (token, tag), role in zip(spellings, tagged, roles(tree), strict=True)
        ]

    def lemma(self, token: str) -> str:
        """A token's lemma, with no tag to go by."""
        return _lemma(self, token)

    def known(self, lemma_id: int) -> Word:
        """A lemma of the vocabulary, in its commonest spelling."""
        spelling = self.vocabulary.words[lemma_id]
        return Word("I" if spelling == "i" else spelling, spelling.lower())

    def _mid_sentence(self, tagged: Sequence[tuple[str, str]]) -> list[str]:
        """The tokens, without the capital of a common word that opens a sentence."""
        spellings, opens = [], True
        shouts = len(tagged) > 2 and all(token == token.upper() for token, _ in tagged)
        for i, (token, tag) in enumerate(tagged):
            if shouts or (opens and token[1:] == token[1:].lower()):
                lemma, form = _analysed(self, token.lower(), tag)
                (lemma_id,), is_plural = self.vocabulary.encode([lemma]), (tag, form) == ("NNS", Form.S)
                is_common = lemma_id != UNK and (is_plural or not self.known(lemma_id).is_name)
                joins_name = any(word.istitle() for word, _ in tagged[i + 1 : i + 2])
                seems_name = tag == "NNP" and (joins_name or lemma_id > RARE)
                token = token.lower() if shouts or (is_common and not seems_name) else token
            spellings.append("I" if token == "i" else token.upper() if tag in ("-LRB-", "-RRB-") else token)
            opens = tag in (".", "``") or (opens and not token[0].isalnum())
        return spellings


def lemma_vocabulary(
    tagged: Iterable[Sequence[tuple[str, str]]], *, max_size: int, min_count: int
) -> Vocabulary:
    """The lemmas of sentences of (tag, token). Text without capitals does not vote on spellings."""
    seen: Counter[tuple[str, str]] = Counter()
    spellings: Counter[str] = Counter()
    for sentence in tagged:
        seen.update(sentence)
        if sentence[0][1][0].isupper():
            spellings.update(token for _, token in sentence[1:])
    plain: Counter[str] = Counter()
    for (tag, token), count in seen.items():
        plain[token.lower()] += count * (tag not in FORM_OF_TAG)
    counts: Counter[str] = Counter()
    for (tag, token), count in seen.items():
        counts[analyse(token.lower(), tag, plain.__getitem__)[0]] += count
    commonest = {spelling.lower(): spelling for spelling, _ in reversed(spellings.most_common())}
    return Vocabulary.of_counts(counts, commonest, max_size=max_size, min_count=min_count)


def relabelled(word: Word, label: int, lexicon: Lexicon) -> Word:
    """The word with this tag and form. A name, or a word that has the form already, keeps its spelling."""
    tag, form = TAGS[label // len(Form)], Form(label % len(Form))
    if form == word.form or word.is_name or word.is_literal:
        return word._replace(tag=tag)
    spelling = reinflect(word.lemma, form, lexicon.counts.__getitem__, is_noun=tag.startswith("NN"))
    return word._replace(spelling="I" if spelling == "i" else spelling, form=form, tag=tag)


def spell(words: Sequence[Word], source: Sequence[Word] = ()) -> list[str]:
    """The tokens, with "a" or "an" and "ca" or "can" fitted to the next word."""
    articles = {b.lemma: a.spelling for a, b in pairwise(source) if a.lemma == "a"}
    tokens: list[str] = []
    for word, after in zip(words, [*words[1:], None], strict=False):
        token = word.spelling
        if word.lemma in _BEFORE_SHORT_NOT and not word.is_name and word.form == Form.PLAIN:
            token = _BEFORE_SHORT_NOT[word.lemma] if after and after.spelling == "n't" else word.lemma
        elif word.lemma == "a" and after and not word.is_name:
            has_vowel = after.lemma.startswith(_VOWEL_SOUND) and not after.lemma.startswith(_CONSONANT_SOUND)
            token = articles.get(after.lemma, "an" if has_vowel else "a")
        elif token == "n't" and not (
            tokens and tokens[-1] in {*_TAKES_SHORT_NOT, *_BEFORE_SHORT_NOT.values()}
        ):
            token = "not"
        tokens.append(token)
    return tokens


def readable(tokens: Sequence[str]) -> str:
    """The text, with a capital for each sentence unless its first word has one inside, as "iPhone" does.

    Tokens that remember their text give that.
    """
    if isinstance(tokens, Tokens):
        return tokens.text
    capitalised, opens = [], True
    for token in tokens:
        capitalised.append(token[0].upper() + token[1:] if opens and token.islower() else token)
        opens = token in (".", "?", "!") or (opens and not token[0].isalnum())
    return detokenise(capitalised)


@lru_cache(maxsize=200_000)
def _analysed(lexicon: Lexicon, word: str, tag: str) -> tuple[str, Form]:
    return analyse(word, tag, lexicon.counts.__getitem__)


@lru_cache(maxsize=200_000)
def _lemma(lexicon: Lexicon, token: str) -> str:
    return lemma_of(with_backslashes(token).lower(), lexicon.counts.__getitem__)


# From a user's sentence to Loom's words, and from a draft back to text that is spelled as the user's was.


_ABSTRACT = re.compile(r".{3,}(?:[ts]ion|ment|[ae]nce|ity|ness|ing|ship|ism|ure|age|nue|over|put)")
_NAMES = """
amber apple bill carol chase dawn drew faith frank grace grant heather holly hope iris ivy jack joy lily mark
matt max nick pat penny ray rob robin rose ruby sue victor violet will
"""
_ALSO_NAMES = frozenset(_NAMES.split())
_BEFORE_NOUNS = ("DT", "JJ", "PRP$", "POS")
_ENDS_INSIDE = re.compile(r"""[.!?]["'”’»]*\Z""")


def source_words(lexicon: Lexicon, layout: Layout, tree: Tree) -> list[Word]:
    """The words of a sentence, given the tree of its pieces' tokens. Each knows its place."""
    opener, tag = tree.pos()[0]
    stands_alone = not any(piece.text.istitle() for piece in layout.pieces[1:2])
    if tag in ("NNP", "NNPS") and stands_alone and (common := _common_noun_tag(lexicon, opener.lower())):
        tree[tree.leaf_treeposition(0)[:-1]].set_label(common)
    words = lexicon.words(tree)
    if tag == "NNP" and opener.istitle() and opener.lower() in _ALSO_NAMES and words[1:2]:
        words[0] = words[0]._replace(spelling=opener) if words[1].tag[0] in "VMP" else words[0]
    for i, (word, piece) in enumerate(zip(words, layout.pieces, strict=True)):
        if piece.is_literal:  # its own lemma keeps it apart from another with the same stand-in
            spelling = word.spelling if _opens_with_word(piece) else piece.token
            word = Word(spelling, piece.text.lower(), Form.PLAIN, word.tag, word.role, is_literal=True)
        words[i] = word._replace(place=i)
    return words


def keeps_literals(words: Sequence[Word], source: Sequence[Word]) -> bool:
    """Whether a draft has each of the source's literals, once."""
    ours, theirs = ([word.place for word in side if word.is_literal] for side in (words, source))
    return sorted(ours) == theirs


def with_bare_literals(words: Sequence[Word], source: Sequence[Word]) -> list[Word]:
    """Without the additions of "the $5" and "-18's", which come of a language model that knows no literal."""
    literals = [word.place for word in source if word.is_literal]
    bare = {i for i in literals if not (i and source[i - 1].tag.startswith(_BEFORE_NOUNS))}
    no_owners = {*literals} - {word.place - 1 for word in source if word.spelling in ("'s", "'")}
    places = [-1, *(word.place for word in words), -1]
    return [
        word
        for before, word, after in zip(places, words, places[2:], strict=False)
        if not (word.lemma in ("a", "an", "the") and after in bare)
        and not (word.tag == "POS" and before in no_owners)
    ]


def written(words: Sequence[Word], source: Sequence[Word], layout: Layout | None) -> list[str]:
    """A draft's tokens. If its source has a layout, they come with their text."""
    tokens = spell(words, source)
    if layout is None:
        return tokens
    if [(w.place, w.spelling) for w in words] == [(w.place, w.spelling) for w in source]:
        return Tokens(tokens, layout.text)
    text = _text(tokens, words, layout)
    if layout.tail.rstrip().endswith((".", "!", "?")) and source[-1].tag != ".":  # the stop follows a smiley
        text = _text(tokens[:-1], words[:-1], layout) if tokens[-1:] == ["."] else text
    return Tokens(tokens, layout.head + text + layout.tail)


def _text(tokens: Sequence[str], words: Sequence[Word], layout: Layout) -> str:
    """Neighbours in the source keep the space between them, and other tokens get the usual one."""
    plain = [piece.text for piece in layout.pieces if not piece.is_literal]
    shouts = len(plain) > 2 and "".join(plain).isupper()
    opens = layout.pieces[0].is_literal or not layout.pieces[0].text.islower()
    keeps_spaces = not is_tokenised(layout.text)
    tight_dashes = any(piece.token == "--" and not piece.before for piece in layout.pieces[1:])
    parts: list[str] = []
    previous, next_place = "", None
    for token, word in zip(tokens, words, strict=True):
        piece = layout.pieces[word.place] if word.place >= 0 else None
        piece = piece if piece and piece.token.lower() == token.lower() else None  # else it was inflected
        text = _spelling(token, piece)
        follows = word.place == next_place
        if token == "." and parts and _ENDS_INSIDE.search(parts[-1]) and not (follows and text):
            continue  # an abbreviation or a quotation has the stop already
        if shouts and not word.is_literal:
            text = text.upper()
        elif opens and token[0].isalnum():
            may_change = not (piece and piece.is_literal) or _opens_with_word(piece)
            text, opens = text[0].upper() + text[1:] if may_change and token.islower() else text, False
        token = NAME if word.is_literal else token  # spaced as a word is, whatever its stand-in
        if parts and piece and follows and keeps_spaces:
            parts.append(piece.before)
        elif parts and not touch(previous, token) and not (tight_dashes and "--" in (previous, token)):
            parts.append(" ")
        parts.append(text or token)
        previous, next_place = token, word.place + 1 if piece else None
    return "".join(parts)


def _spelling(token: str, piece: Piece | None) -> str:
    if piece is None:
        return detokenise([token])
    if piece.token == token:
        return piece.text
    if piece.is_literal:
        return token + piece.text[len(token) :]
    return piece.text.lower() if token.islower() else token


def _opens_with_word(piece: Piece) -> bool:
    """Whether a literal is a plain word and a remark, whose capital then depends on where it stands."""
    return piece.token.isalpha() and piece.text.startswith((f"{piece.token} (", f"{piece.token} ["))


def _common_noun_tag(lexicon: Lexicon, word: str) -> str | None:
    """The parser sees no capitals, and takes a bare noun that opens a sentence for a name, as "Sales"."""

    def is_common(lemma: str) -> bool:
        return lemma in lexicon.ids and not lexicon.known(lexicon.ids[lemma]).is_name

    if word in lexicon.ids and not is_common(word):
        return None
    lemma, form = analyse(word, "NNS", lexicon.counts.__getitem__)
    if form == Form.S and is_common(lemma) and lexicon.counts[lemma] > lexicon.counts[word]:
        return "NNS"
    return "NN" if is_common(word) and _ABSTRACT.fullmatch(word) else None
