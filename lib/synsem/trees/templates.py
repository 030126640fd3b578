"""Templates: what is left of a tree when its words are gone."""

from nltk import Tree

from synsem.trees.brackets import ROOT
from synsem.trees.labels import LABELS, PHRASES

CLOSE = "/"

BARE_LABELS = frozenset(LABELS)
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
