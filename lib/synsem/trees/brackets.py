"""Trees as bracketed text, and as sets of labelled spans."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from synsem.errors import InputError
from synsem.limits import MAX_DEPTH as MAX_DEPTH, MAX_NODES
from synsem.trees.escapes import BACKSLASH as BACKSLASH, BRACKET_NAMES as BRACKET_NAMES
from synsem.trees.nltk_tree import Tree

ROOT = "ROOT"

_UNREADABLE = re.compile(r"[\s()]|\\\Z|\A\Z")
_STAND_INS = BRACKET_NAMES | {"\\": BACKSLASH}
_PIECE = re.compile(r"\(\s*([^\s()]*)|(\))|([^\s()]+)", re.ASCII)
_WORD = re.compile(r" ([^ ()]+)\)")
_TAGGED = re.compile(r"\(([^ ()]+) ([^ ()]+)\)")
_FUNCTION_TAG = re.compile(r"(?<=[A-Z$])[-=|](?=.).*")


class Span(NamedTuple):
    """A phrase over tokens `start` to `end`, the end excluded."""

    label: str
    start: int
    end: int


def read_trees(text: str, *, origin: str = "the text") -> Iterator[Tree]:
    """Every bracketed tree in `text`, on one line or many; `origin` names the text in errors."""
    open_nodes: list[Tree] = []
    start = nodes = 0
    for piece in _PIECE.finditer(text):
        label, closing, word = piece.groups()
        nodes += not closing
        if nodes > MAX_NODES:
            raise _error(text, start, origin, f"the tree has over {MAX_NODES:,} nodes")
        if label is not None:
            if not open_nodes:
                start = piece.start()
            elif len(open_nodes) == MAX_DEPTH:
                raise _error(text, start, origin, f"the tree is over {MAX_DEPTH} levels deep")
            open_nodes.append(Tree(label, []))
        elif not open_nodes:
            raise _error(text, piece.start(), origin, f"{closing or word[:60]!r} stands outside any tree")
        elif word:
            open_nodes[-1].append(word)
        elif len(open_nodes) == 1:
            nodes = 0
            yield open_nodes.pop()
        else:
            node = open_nodes.pop()
            open_nodes[-1].append(node)
    if open_nodes:
        raise _error(text, start, origin, f"the tree lacks {len(open_nodes)} closing bracket(s)")


def read_tree(tree: str | Tree) -> Tree:
    """The one tree that a bracketed string spells. A tree passes through."""
    if isinstance(tree, Tree):
        return tree
    if not isinstance(tree, str):
        raise InputError(f"expected an nltk.Tree or a bracketed string, not {type(tree).__name__}")
    trees = list(islice(read_trees(tree, origin=f"the tree {tree[:40]!r}"), 2))
    if len(trees) != 1:
        raise InputError(f"expected one bracketed tree, but {tree[:40]!r} holds {'more' if trees else 0}")
    return trees[0]


def write_tree(tree: Tree) -> str:
    """The tree on one line, with single spaces, in a form that we and NLTK read back."""
    children = (as_leaf(child) if isinstance(child, str) else write_tree(child) for child in tree)
    return f"({' '.join([tree.label() and as_leaf(tree.label()), *children])})"


def as_leaf(token: str) -> str:
    """The token as brackets can hold it: ":)" is ":-RRB-", "New York" is "New_York", and a blank is "_"."""
    return _UNREADABLE.sub(lambda found: _STAND_INS.get(found[0], "_"), token)


def with_backslashes(text: str) -> str:
    """A leaf or a written tree with its backslashes back, as text, vocabularies and hashes have them."""
    return text.replace(BACKSLASH, "\\")


def words_of(written_tree: str) -> list[str]:
    """The tokens of a tree in `write_tree`'s form, without building the tree."""
    return _WORD.findall(with_backslashes(written_tree))


def tagged_words(written_tree: str) -> list[tuple[str, str]]:
    """Each leaf after its tag, in the same way."""
    return _TAGGED.findall(written_tree)


def clean(tree: Tree) -> Tree:
    """A treebank's tree as a parser would give it: under ROOT, with no traces or function tags."""

    def cleaned(node: Tree) -> list[Tree]:
        if node.label() == "-NONE-":
            return []
        children = [c for child in node for c in ([child] if isinstance(child, str) else cleaned(child))]
        label = node.label() if node.label().startswith("-") else _FUNCTION_TAG.sub("", node.label())
        return [Tree(label, children)] if children else []

    tops = tree if tree.label() in ("", ROOT, "TOP", "S1") else [tree]
    return Tree(ROOT, [node for top in tops if isinstance(top, Tree) for node in cleaned(top)])


def phrases(tree: Tree) -> list[Span]:
    """The tree's phrases in post-order, without ROOT and the part-of-speech tags."""
    spans: list[Span] = []

    def walk(node: Tree, start: int) -> int:
        if len(node) == 1 and isinstance(node[0], str):
            return start + 1
        end = start
        for child in node:
            end = end + 1 if isinstance(child, str) else walk(child, end)
        if node.label() != ROOT:
            spans.append(Span(node.label(), start, end))
        return end

    walk(tree, 0)
    return spans


def _error(text: str, position: int, origin: str, cause: str) -> InputError:
    line = text.count("\n", 0, position) + 1
    return InputError(f"{origin}, line {line}: {cause}")


# The Penn Treebank's labels. Stored models number them in this order, so add new ones at the end.


PHRASES = (
    "ADJP ADVP CONJP FRAG INTJ LST NAC NP NX PP PRN PRT QP RRC S SBAR SBARQ SINV SQ UCP VP WHADJP WHADVP "
    "WHNP WHPP X"
)
PUNCTUATION = ". , : `` '' -LRB- -RRB-"
WORD_TAGS = (
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG "
    "VBN VBP VBZ WDT WP WP$ WRB # $"
)
LABELS = tuple(f"{PHRASES} {PUNCTUATION} {WORD_TAGS}".split())
TAGS = tuple(f"{PUNCTUATION} {WORD_TAGS}".split())
CLAUSES = ("S", "SQ", "SINV")
