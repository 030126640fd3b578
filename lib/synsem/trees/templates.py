"""Templates: what is left of a tree when its words are gone."""

from nltk import Tree

CLOSE = "/"


def template(tree: Tree, *, height: int | None = None) -> Tree:
    """The tree without its words, keeping `height` levels (all by default); the root is level 1."""
    if height == 1:
        return Tree(tree.label(), [])
    below = None if height is None else height - 1
    return Tree(tree.label(), [template(child, height=below) for child in tree if isinstance(child, Tree)])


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
