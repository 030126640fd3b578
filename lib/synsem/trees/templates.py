"""Templates: what is left of a tree when its words are gone."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from synsem.config import unknown
from synsem.errors import InputError
from synsem.limits import MAX_DEPTH, MAX_TEMPLATE_NODES
from synsem.trees.brackets import LABELS, PHRASES, ROOT, clean, read_tree
from synsem.trees.nltk_tree import Tree

CLOSE = "/"

BARE_LABELS = frozenset(LABELS)
_PHRASES = frozenset(PHRASES.split())
_ABOVE_TAGS = (*PHRASES.split(), ROOT, "")


def holds_labels(node: Tree) -> bool:
    """Whether a bare Penn label under this node is a node too, as in "(S NP VP .)", and no word."""
    is_tag = node.label() == "X" and len(node) == 1  # of a word that BLLIP could not parse
    return node.label() in _ABOVE_TAGS and not is_tag


def branches(node: Tree) -> list[Tree]:
    """The children that are no words."""
    return [
        child if isinstance(child, Tree) else Tree(child, [])
        for child in node
        if isinstance(child, Tree) or (str(child) in BARE_LABELS and holds_labels(node))
    ]


def template(tree: Tree, *, height: int | None = None) -> Tree:
    """The tree without its words, keeping `height` levels (all by default); the root is level 1."""
    if height == 1:
        return Tree(tree.label(), [])
    below = None if height is None else height - 1
    return Tree(tree.label(), [template(child, height=below) for child in branches(tree)])


def linearise(tree: Tree) -> list[str]:
    """The word-free tree in preorder without its root; one symbol closes every phrase (Bao et al. 2019).

    "A dog barks" gives S NP DT NN / VP VBZ / /.
    """
    symbols = []
    for child in tree:
        if isinstance(child, Tree):
            below = linearise(child)
            symbols += [child.label(), *below, CLOSE] if below else [child.label()]
    return symbols


def outline(tree: Tree, *, height: int = 4) -> str:
    """A template on one line, without its root: "(S (NP DT NN) (VP VBZ NP) .)"."""

    def write(node: Tree) -> str:
        return f"({node.label()} {' '.join(map(write, node))})" if len(node) else node.label()

    return " ".join(map(write, template(tree, height=height)))


# A template as a row of slots, one for each leaf, from which the template can be built again.


class Slot(NamedTuple):
    """A tag, to be filled by one word, or a phrase, to be filled by any number."""

    label: str
    opens: tuple[str, ...]  # the phrases that start here, outermost first
    closes: int  # how many end here


def slots_of(tree: Tree, cut: Callable[[int], bool] = lambda _: False) -> list[Slot]:
    """The slots below the root. A phrase at a level where `cut` says so is one slot; the root is level 1."""
    slots: list[Slot] = []

    def walk(node: Tree, level: int, opens: tuple[str, ...], closes: int) -> None:
        if not len(node) or isinstance(node[0], str) or cut(level):
            slots.append(Slot(node.label(), opens, closes))
            return
        for i, child in enumerate(node, 1):
            is_first, is_last = i == 1, i == len(node)
            walk(child, level + 1, (*opens, node.label()) if is_first else (), closes + 1 if is_last else 0)

    for top in tree:
        walk(top, 2, (), 0)
    return slots


def tree_of(slots: Sequence[Slot]) -> Tree:
    """Undo `slots_of`. Any row gives a tree: brackets that do not match are passed over."""
    path = [Tree(ROOT, [])]
    for label, opens, closes in slots:
        for phrase in opens:
            path[-1].append(node := Tree(phrase, []))
            path.append(node)
        path[-1].append(Tree(label, []))
        del path[max(1, len(path) - closes) :]
    return path[0]


def read_template(text: str | Tree) -> Tree:
    """A user's template, such as "(S (PP) (,) (NP) (VP) (.))", under ROOT.

    A label may stand without brackets, as in "(S NP VP .)". A tree with words gives its template.
    """

    def marked(node: Tree) -> Tree:
        """With a dummy word in each leaf, so that `clean` keeps it."""
        if node.label() in LABELS and node.label() not in _PHRASES:
            return Tree(node.label(), ["_"])
        children = [Tree(child, ["_"]) if isinstance(child, str) else marked(child) for child in node]
        return Tree(node.label(), children or ["_"])

    _check_size(typed := read_tree(text))
    tree = template(clean(marked(typed)))
    for node in tree.subtrees(lambda node: node is not tree and node.label() not in LABELS):
        raise InputError(f"in the template {str(text)[:60]!r}: {unknown('label', node.label()[:60], LABELS)}")
    return tree


def is_partial(wanted: Tree) -> bool:
    """Whether a template leaves the inside of some phrase open."""
    return not len(wanted) or any(slot.label in _PHRASES for slot in slots_of(wanted))


def trimmed(tree: Tree, wanted: Tree) -> Tree:
    """The tree's template without what `wanted` leaves open, so that the two can be compared."""
    if not len(wanted):
        return Tree(tree.label(), [])
    children = [child for child in tree if isinstance(child, Tree)]
    ours, theirs = ([node.label() for node in nodes] for nodes in (children, wanted))
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    partner = {a + i: wanted[b + i] for a, b, size in blocks for i in range(size)}
    below = max(1, _height(wanted) - 1)
    parts = (
        trimmed(c, partner[i]) if i in partner else template(c, height=below) for i, c in enumerate(children)
    )
    return Tree(tree.label(), list(parts))


def _check_size(tree: Tree) -> None:
    """Level by level, since a tree that was built by hand has passed no reader."""
    level, nodes = [tree], 1
    for _ in range(MAX_DEPTH):
        if (nodes := nodes + sum(map(len, level))) > MAX_TEMPLATE_NODES:
            raise InputError(f"the template has over {MAX_TEMPLATE_NODES:,} nodes")
        children = [child for node in level for child in node if not isinstance(child, str)]
        if not all(isinstance(node, Tree) and isinstance(node.label(), str) for node in level + children):
            raise InputError("a template's labels and leaves must be strings")
        if not (level := children):
            return
    raise InputError(f"the template is over {MAX_DEPTH} levels deep")


def _height(tree: Tree) -> int:
    return 1 + max(map(_height, tree), default=0)
