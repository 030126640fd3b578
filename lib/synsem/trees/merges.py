"""From an n-ary tree to the sequence of merges that builds it bottom-up, and back."""

from collections.abc import Sequence

from synsem.trees.nltk_tree import Tree

Binary = str | tuple["Binary", "Binary"]


def binarise(tree: Tree | str) -> Binary:
    """Drop labels, collapse unary chains and branch to the right: (DT JJ NN) becomes (DT (JJ NN))."""
    if isinstance(tree, str):
        return tree
    *earlier, node = [binarise(child) for child in tree]
    for sibling in reversed(earlier):
        node = (sibling, node)
    return node


def merge_order(tree: Tree) -> list[int]:
    """The n - 1 merges of the binarised tree, always taking the leftmost pair of complete siblings.

    Entry k is the position of the pair's left node among the n - k nodes that remain. The last entry
    is always 0, so a sentence holds n - 2 decisions.
    """
    merges: list[int] = []

    def reduce(node: Tree, position: int) -> None:
        for offset, child in enumerate(node):
            if not isinstance(child, str):
                reduce(child, position + offset)
        merges.extend(range(position + len(node) - 2, position - 1, -1))

    reduce(tree, 0)
    return merges


def merge_layers(tokens: Sequence[str], merges: Sequence[int]) -> list[list[Binary]]:
    """The row of nodes before the first merge and after each one."""
    layers: list[list[Binary]] = [list(tokens)]
    for position in merges:
        row = layers[-1]
        layers.append([*row[:position], (row[position], row[position + 1]), *row[position + 2 :]])
    return layers


def merged_spans(merges: Sequence[int]) -> list[tuple[int, int]]:
    """The tokens that each merge joins, as (start, end) with the end excluded."""
    edges, spans = list(range(len(merges) + 2)), []
    for position in merges:
        del edges[position + 1]
        spans.append((edges[position], edges[position + 1]))
    return spans


def write_binary(node: Binary) -> str:
    """A binary tree as unlabelled brackets."""
    return node if isinstance(node, str) else f"({write_binary(node[0])} {write_binary(node[1])})"
