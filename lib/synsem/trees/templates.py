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


def top_level(tree: Tree) -> str:
    """A sentence's coarse shape: its top phrase and that phrase's children, such as "S: NP VP ."."""
    top = tree[0] if len(tree) == 1 and isinstance(tree[0], Tree) else tree
    return f"{top.label()}: {' '.join(child.label() for child in top if isinstance(child, Tree))}".strip()
