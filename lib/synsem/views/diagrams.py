"""Box-and-arrow diagrams of the models."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from matplotlib.figure import Figure

from synsem.views.style import COLOURS, GREY, panels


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
        "writer": Box(3.6, -0.3, "writer"),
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
