"""From a user's sentence to Loom's words, and from a draft back to text that is spelled as the user's was."""

import re
from collections.abc import Sequence

from nltk import Tree

from synsem.models.loom.words import Lexicon, Word, spell
from synsem.text.inflection import Form, analyse
from synsem.text.layout import NAME, Layout, Piece
from synsem.text.tokens import Tokens, detokenise, is_tokenised, touch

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
