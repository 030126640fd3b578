"""Words as Loom sees them: a lemma, a form, a tag and a role, with the spelling kept aside."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from nltk import Tree

from synsem.metrics.transfer import CONTENT_TAGS
from synsem.text.inflection import FORM_OF_TAG, Form, analyse, lemma_of, reinflect
from synsem.text.irregular import AUXILIARIES
from synsem.text.tokens import Tokens, detokenise
from synsem.text.vocabulary import SPECIALS, UNK, Vocabulary
from synsem.trees.brackets import with_backslashes
from synsem.trees.labels import TAGS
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
