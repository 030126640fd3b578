"""Drawings of trees, of their merges, and of the distances between them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import escape

import seaborn as sns
import svgling
from IPython.display import HTML
from matplotlib.figure import Figure
from nltk import ImmutableTree, Tree

from synsem.trees.distance import tree_distances
from synsem.trees.merges import merge_layers, write_binary
from synsem.views.pages import picture
from synsem.views.style import panels
from synsem.views.table import NO_MATHS, Table


def tree_svg(tree: Tree) -> str:
    """One tree, as SVG."""
    return svgling.draw_tree(tree, font_size=13, distance_to_daughter=1.2).get_svg().tostring()


@lru_cache(maxsize=64)  # a widget shows the same trees at each move of a slider
def _tree_picture(tree: ImmutableTree) -> str:
    return picture(tree_svg(tree), f"The tree of: {' '.join(map(str, tree.leaves()))}", "max-width:none")


def trees_html(trees: Mapping[str, Tree]) -> str:
    """Captioned trees at full size. They wrap onto further lines, and one that is too wide scrolls."""
    figures = (
        '<div style="max-width:100%;overflow-x:auto;margin:0.5em 1.5em 0.5em 0">'
        f"<div><b>{escape(caption)}</b></div>{_tree_picture(tree.freeze())}</div>"
        for caption, tree in trees.items()
    )
    style = "display:flex;flex-wrap:wrap;background:white;color:black"
    return f'<div class="{NO_MATHS}" style="{style}">{"".join(figures)}</div>'


def draw_trees(trees: Mapping[str, Tree]) -> HTML:
    """Captioned trees side by side, as a cell's output."""
    return HTML(trees_html(trees))


def merge_table(tokens: Sequence[str], merges: Sequence[int]) -> Table:
    """The row of nodes at each layer, and the pair that is merged next."""
    rows = [" · ".join(map(write_binary, layer)) for layer in merge_layers(tokens, merges)]
    return Table.of({"nodes": rows, "next merge at": [*map(str, merges), ""]}, index=range(len(rows)))


def plot_distances(trees: Mapping[str, Tree]) -> Figure:
    """The tree edit distance between every two of these trees."""
    matrix = [tree_distances([tree] * len(trees), list(trees.values())) for tree in trees.values()]
    figure, (axis,) = panels(width=6.4, height=5.2)
    names, bar = list(trees), {"label": "tree edit distance, edits"}
    sns.heatmap(matrix, annot=True, cmap="Blues", xticklabels=names, yticklabels=names, cbar_kws=bar, ax=axis)
    return figure
