"""Templates: what is left of a tree when its words are gone."""

from nltk import Tree


def template(tree: Tree, *, height: int | None = None) -> Tree:
    """The tree without its words, keeping `height` levels (all by default); the root is level 1."""
    if height == 1:
        return Tree(tree.label(), [])
    below = None if height is None else height - 1
    return Tree(tree.label(), [template(child, height=below) for child in tree if isinstance(child, Tree)])
