"""Drawings of trees, of the models, and of their distributions."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import escape
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import seaborn as sns
import svgling
import torch
from IPython.display import HTML
from matplotlib.figure import Figure
from nltk import ImmutableTree, Tree
from torch.distributions import Normal
from torch.nn.functional import normalize

from synsem.lab.views.table import COLOURS, GREY, NO_MATHS, SYSTEM_COLOURS, Table, panels, picture
from synsem.nn.gaussian import Gaussian, kl_to_standard_normal
from synsem.nn.von_mises_fisher import VonMisesFisher
from synsem.trees.distance import tree_distances
from synsem.trees.merges import merge_layers, write_binary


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
    style = "display:flex;flex-wrap:wrap;background:white;color:black;padding:0 0.5em"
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


# Box-and-arrow diagrams of the models.


class Box(NamedTuple):
    """A labelled box; `space` picks its colour."""

    x: float
    y: float
    text: str
    space: str = ""
    dashed: bool = False


def vae_diagram() -> Figure:
    """The sentence VAE."""
    boxes = {
        "x": Box(0, 0, "sentence $x$"),
        "encoder": Box(1, 0, "GRU\nencoder"),
        "q": Box(2.1, 0, "posterior\n$\\mu,\\ \\sigma^2$"),
        "z": Box(3.3, 0, "$z = \\mu + \\sigma\\varepsilon$"),
        "decoder": Box(4.5, 0, "GRU\ndecoder"),
        "nll": Box(5.6, 0, "NLL of $x$"),
        "kl": Box(2.1, -1, "KL to $\\mathcal{N}(0, I)$"),
    }
    return _draw(boxes, ["x encoder q z decoder nll", "q kl"])


def dss_vae_diagram() -> Figure:
    """DSS-VAE, with its multitask heads and its adversaries, each coloured by the space that it reads."""
    boxes = {
        "x": Box(-0.05, 0, "sentence $x$"),
        "encoder": Box(0.95, 0, "GRU\nencoder"),
        "decoder": Box(4.85, 0, "GRU\ndecoder"),
        "nll": Box(5.75, 0, "NLL of $x$"),
        "tree": Box(3.1, 1.7, "GRU: the tree\nas a string", "syntax"),
        "no_words": Box(4.5, 1.7, "adversary:\nthe words", "syntax", dashed=True),
        "words": Box(4.5, -1.7, "bag of words:\nthe words", "content"),
        "no_tree": Box(3.1, -1.7, "adversary:\nthe tree", "content", dashed=True),
    }
    paths = ["decoder nll", "x encoder", "h_s tree", "h_s no_words", "h_c words", "h_c no_tree"]
    for space, height in (("syntax", 0.55), ("content", -0.55)):
        letter = space[0]
        boxes |= {
            f"r_{letter}": Box(2.0, height, f"half of the\nlast state $r_{letter}$", space),
            f"z_{letter}": Box(3.05, height, f"$z_{letter}$", space),
            f"h_{letter}": Box(3.8, height, f"$h_{letter}$", space),
        }
        paths.append(f"encoder r_{letter} z_{letter} h_{letter} decoder")
    return _draw(boxes, paths)


def loom_diagram() -> Figure:
    """Loom: each encoder sees only its own side of a sentence."""
    boxes = {
        "exemplar": Box(0, 0.9, "exemplar"),
        "tree": Box(1.15, 0.9, "its tree,\nwithout words", "syntax"),
        "zs": Box(2.4, 0.9, "slots' codes:\nsyntax $z_s$", "syntax"),
        "x": Box(0, -0.3, "sentence $x$"),
        "bag": Box(1.15, -0.3, "its lemmas,\nin no order", "content"),
        "zc": Box(2.4, -0.3, "their sum:\ncontent $z_c$", "content"),
        "words": Box(2.4, -1.5, "words to copy,\nwith their roles", "content", dashed=True),
        "writer": Box(3.6, -0.3, "decoder"),
        "drafts": Box(4.5, -0.3, "drafts"),
        "choice": Box(5.55, -0.3, "the draft of\nleast cost"),
    }
    return _draw(boxes, ["exemplar tree zs writer drafts choice", "x bag zc writer", "x words writer"])


def ta_vae_diagram() -> Figure:
    """TA-VAE, with its multitask heads and its adversaries, each coloured by the space that it reads."""
    boxes = {
        "x": Box(0, 0, "sentence $x$"),
        "encoder": Box(1, 0, "GRU\nencoder"),
        "s": Box(2.2, 0.55, "mean of\nstates $s_t$", "syntax"),
        "c": Box(2.2, -0.55, "last\nstate $c_n$", "content"),
        "zs": Box(3.4, 0.55, "syntax $z_s$", "syntax"),
        "zc": Box(3.4, -0.55, "content $z_c$", "content"),
        "decoder": Box(4.6, 0, "GRU\ndecoder"),
        "nll": Box(5.6, 0, "NLL of $x$"),
        "tree": Box(2.7, 1.7, "composer:\nthe tree", "syntax"),
        "no_words": Box(4.1, 1.7, "adversary:\nthe words", "syntax", dashed=True),
        "words": Box(4.1, -1.7, "bag of words:\nthe words", "content"),
        "no_tree": Box(2.7, -1.7, "adversary:\nthe tree", "content", dashed=True),
    }
    paths = [
        "x encoder s zs decoder nll",
        "encoder c zc decoder",
        "zs tree",
        "zs no_words",
        "zc words",
        "zc no_tree",
    ]
    return _draw(boxes, paths)


def vgvae_diagram() -> Figure:
    """VGVAE on one side of a pair, with the three auxiliary losses."""
    boxes = {
        "x": Box(0, 0, "sentence $x_1$"),
        "average": Box(1.3, -0.55, "average\nof words", "content"),
        "lstm": Box(1.3, 0.55, "BiLSTM,\npooled", "syntax"),
        "y": Box(2.8, -0.55, "content $z_c(x_1)$,\nvMF", "content"),
        "z": Box(2.8, 0.55, "syntax $z_s(x_1)$,\nGaussian", "syntax"),
        "decoder": Box(4.3, 0, "decoder"),
        "nll": Box(5.55, 0.55, "NLL of $x_1$,\nwith $z_c(x_1)$"),
        "prl": Box(5.55, -0.55, "PRL: $x_1$,\nwith $z_c(x_2)$"),
        "wpl": Box(2.8, 1.7, "WPL: where does\neach word stand?", "syntax"),
        "dpl": Box(2.3, -1.7, "DPL: are the two nearer\nthan a negative?", "content"),
        "other": Box(4.3, -1.7, "the paraphrase's\ncontent $z_c(x_2)$", "content", dashed=True),
    }
    paths = [
        "x average y decoder nll",
        "x lstm z decoder prl",
        "z wpl",
        "y dpl",
        "other decoder",
        "other dpl",
    ]
    return _draw(boxes, paths)


def decvae_diagram() -> Figure:
    """DecVAE's path through component k, for each space."""
    boxes = {"x": Box(-0.05, 0, "sentence $x$"), "decoder": Box(4.55, 0, "decoder")}
    paths = []
    for space, height, letter in (("syntax", 0.75, "s"), ("content", -0.75, "c")):
        boxes |= {
            f"masks_{space}": Box(0.95, height, "attention:\nmasks $f_t^k$", space),
            f"read_{space}": Box(2.15, height, "encoder on\n$f_t^k e_t$", space),
            f"latent_{space}": Box(3.4, height, f"local $z_{letter}^k$,\nglobal $z_{{{letter},0}}^k$", space),
        }
        paths.append(f"x masks_{space} read_{space} latent_{space} decoder")
    boxes |= {"words": Box(5.65, 0.75, "words\n$p_k(x_t)$"), "back": Box(5.65, -0.75, "masks\n$\\bar f_t^k$")}
    return _draw(boxes, [*paths, "decoder words", "decoder back"])


def _draw(boxes: Mapping[str, Box], paths: Sequence[str]) -> Figure:
    """Each path names the boxes that its arrows run through."""
    low, high = min(box.y for box in boxes.values()) - 0.5, max(box.y for box in boxes.values()) + 0.5
    figure, (axis,) = panels(width=8, height=0.75 * (high - low))
    axis.set(xlim=(-0.6, 6.2), ylim=(low, high))
    axis.axis("off")
    frames = {}
    for name, box in boxes.items():
        frame = {"boxstyle": "round,pad=0.45", "fc": "white", "ec": COLOURS.get(box.space, GREY), "lw": 1.6}
        text = axis.text(
            box.x, box.y, box.text, ha="center", va="center", bbox=frame | {"ls": "--" if box.dashed else "-"}
        )
        frames[name] = text.get_bbox_patch()
    for names in map(str.split, paths):
        for start, end in pairwise(names):
            arrow = {"arrowstyle": "-|>", "color": GREY, "patchA": frames[start], "patchB": frames[end]}
            axis.annotate("", boxes[end][:2], boxes[start][:2], arrowprops=arrow)
    return figure


# Pictures of Gaussian posteriors, and of the von Mises-Fisher distribution.


def plot_posteriors(cases: Mapping[str, Gaussian]) -> Figure:
    """A panel per case: each sentence's posterior over the prior, with their mean KL. Each is (B, 1)."""
    figure, axes = panels(len(cases), width=3.3, height=2.4)
    z = torch.linspace(-3.5, 3.5, 701)
    for axis, (name, q) in zip(axes, cases.items(), strict=True):
        prior = axis.fill_between(z, Normal(0, 1).log_prob(z).exp(), color=GREY, alpha=0.3, linewidth=0)
        densities = Normal(q.mean, (q.log_var / 2).exp()).log_prob(z).exp()  # (B, points)
        lines = axis.plot(z, densities.T, color=SYSTEM_COLOURS[0])
        axis.set(
            xlabel="$z$", ylabel="density", title=f"{name}: KL {kl_to_standard_normal(q).mean():.2f} nats"
        )
    labels = ["prior $p(z)$", "posterior $q(z \\mid x)$ of each sentence"]
    figure.legend([prior, lines[0]], labels, loc="outside upper center", ncols=2)
    return figure


def plot_sphere(concentrations: Sequence[float] = (1, 10, 100), samples: int = 400) -> Figure:
    """Samples in three dimensions around one mean direction."""
    figure, axes = panels(len(concentrations), width=3, height=3, subplot_kw={"projection": "3d"})
    around, down = np.meshgrid(np.linspace(0, 2 * np.pi, 25), np.linspace(0, np.pi, 13))
    mean = normalize(torch.tensor([0.8, -0.4, 0.7]), dim=0)
    for axis, kappa in zip(axes, concentrations, strict=True):
        shell = np.cos(around) * np.sin(down), np.sin(around) * np.sin(down), np.cos(down)
        axis.plot_wireframe(*shell, color=GREY, linewidth=0.3, alpha=0.5)
        axis.scatter(*VonMisesFisher(mean, kappa).sample((samples,)).T, s=5, color=COLOURS["content"])
        axis.quiver(0, 0, 0, *1.4 * mean, color="black", linewidth=1.2, arrow_length_ratio=0.12)
        axis.set_box_aspect((1, 1, 1), zoom=1.4)
        axis.set(title=f"κ = {kappa:g}")
        axis.axis("off")
    return figure


def plot_kl(dimensions: Sequence[int] = (3, 10, 50)) -> Figure:
    """How near a sample lies to the mean direction, and the KL, against the concentration."""
    figure, (nearness, kl) = panels(2, width=4)
    kappa = torch.logspace(-1, 4, 100)
    for size in dimensions:
        q = VonMisesFisher(torch.eye(size)[0], kappa)
        nearness.semilogx(kappa, q.mean[:, 0], label=f"m = {size}")
        kl.semilogx(kappa, q.kl_to_uniform())
    nearness.set(xlabel="concentration κ", ylabel="$A$, the mean of $\\mu \\cdot z_c$")
    kl.set(xlabel="concentration κ", ylabel="KL to the uniform prior, nats")
    nearness.legend()
    return figure


def gradient_bias(size: int, kappa: float, samples: int = 100_000) -> float:
    """The sampler's estimate of d E[μ·y] / dκ over the exact value, less 1."""
    concentration = torch.tensor(float(kappa), dtype=torch.float64, requires_grad=True)
    q = VonMisesFisher(torch.eye(size, dtype=torch.float64)[0], concentration)
    sampled, exact = (
        torch.autograd.grad(x.mean(), concentration)[0] for x in (q.rsample((samples,))[:, 0], q.mean[0])
    )
    return float(sampled / exact - 1)


def gradient_bias_table(
    dimensions: Sequence[int] = (3, 10, 50), kappas: Sequence[int] = (1, 10, 100, 1000)
) -> Table:
    """`gradient_bias` over a grid."""
    columns = {f"κ = {k}": [f"{gradient_bias(m, k, 30_000):+.1%}" for m in dimensions] for k in kappas}
    note = "The relative error of the sampled gradient of A with respect to κ, from 30,000 samples each."
    return Table.of(columns, index=[f"m = {m}" for m in dimensions], note=note)
