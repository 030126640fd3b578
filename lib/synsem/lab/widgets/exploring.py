"""Three widgets that look into the spaces: draws from one, a map of either, and DecVAE's masks."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA

from synsem.errors import InputError
from synsem.lab.corpora.benchmarks import challenge
from synsem.lab.studies.decvae.tables import TRIPLES
from synsem.lab.views.examples import RANKING_PAIRS
from synsem.lab.views.table import COLOURS, picture
from synsem.lab.widgets import shell
from synsem.lab.widgets.shell import Shelf, is_same
from synsem.metrics.statistics import unit
from synsem.models.base import SPACES, SentenceModel, Vectors
from synsem.models.decvae import DecVAE
from synsem.text.tokens import as_list, detokenise

DRAWS, NEAREST = 3, 5
WIDTH, HEIGHT, MARGIN = 420, 300, 14  # of the map, in pixels
BADGE, REACH = 10, 5  # pixels: a numbered dot's radius, and how near the pointer must be to a plain one
HOVER_LINES = 5


class Located(NamedTuple):
    """A sentence among a pool of others, in one space."""

    points: NDArray[np.float64]  # (pool + 1, 2): the sentence is last
    nearest: list[int]
    cosines: list[float]


def sampling_html(shelf: Shelf, name: str, sentence: str, locked: str, seed: int) -> str:
    """A few draws from the prior of one space, with the other locked at the sentence's."""
    shell.check_typed({"sentence": sentence})
    (drawn,) = set(SPACES) - {locked}
    texts = shelf[name].vary(sentence, space=drawn, n=DRAWS, seed=seed, **shell.in_haste(shelf[name]))
    table = shell.grid([f"its {locked}, with {drawn} drawn at random"], ([escape(text)] for text in texts))
    if any(is_same(text, sentence) for text in texts):
        table += shell.notice(
            f"Where your sentence is unchanged, the drawn {drawn} was too like its own, or did not suit it."
        )
    return table + shell.unknown_lines({name: shelf[name]}, sentence)


def sampling_panel(shelf: Shelf, sentence: str) -> shell.Panel:
    """Each click draws again."""
    controls = {"name": shell.menu("Model", shelf.names()), "locked": shell.menu("Lock", SPACES[::-1])}
    rows = [
        {"sentence": shell.sentence_box("Sentence", sentence)},
        controls | {"seed": shell.Clicks("Draw again")},
    ]
    return shell.Panel(lambda **values: sampling_html(shelf, **values), rows, "sampling")


def written_pool() -> list[str]:
    """Sentences of our own, in many shapes and on many things."""
    rows = (
        *challenge("everyday"),
        *({v: row[v] for v in ("active", "passive")} for row in challenge("roles")[:25]),
    )
    groups = (*(row.values() for row in rows), *TRIPLES, *RANKING_PAIRS)
    return [*dict.fromkeys(text for group in groups for text in group)]


def locate(model: SentenceModel, space: str, sentence: str, pool: Sequence[str]) -> Located:
    """The pool's first two principal components, and the sentence's nearest by cosine in the whole space."""
    vectors, projection = _mapped(model, space, tuple(pool))
    own = unit(model.encode_space([sentence], space))
    cosines = vectors @ own[0]
    nearest = np.argsort(-cosines, kind="stable")[:NEAREST]
    return Located(
        projection.transform(np.concatenate([vectors, own])), nearest.tolist(), cosines[nearest].tolist()
    )


def map_html(shelf: Shelf, name: str, sentence: str, space: str, pool: Sequence[str]) -> str:
    """The map, beside the nearest sentences."""
    shell.check_typed({"sentence": sentence})
    found = locate(shelf[name], space, sentence, pool)
    ranked = enumerate(zip(found.nearest, found.cosines, strict=True), 1)
    rows = ([f"<b>{rank}</b>", escape(pool[i]), f"{cosine:.2f}"] for rank, (i, cosine) in ranked)
    table = shell.grid(["", f"nearest in {space}, of {len(pool):,}", "cosine"], rows)
    places = _places(found.points)
    drawing = (
        '<div style="position:relative;flex:none">'
        + picture(_map_svg(places, found.nearest, COLOURS[space]), f"A map of the {space} space", "margin:0")
        + f"{_hover_spots(places, found.nearest, [*pool, f'★ {sentence}'])}</div>"
    )
    return (
        f'<div style="display:flex;flex-wrap:wrap;gap:1em;align-items:start">{drawing}{table}</div>'
        + shell.notice(
            "The star is your sentence. Point at a dot to read its sentence. "
            "The map shows two principal components; cosines use all."
        )
        + shell.unknown_lines({name: shelf[name]}, sentence)
    )


def map_panel(shelf: Shelf, sentence: str, pool: Sequence[str] | None = None) -> shell.Panel:
    """`pool` may be sentences of your own."""
    texts = written_pool() if pool is None else [*dict.fromkeys(as_list(pool, "pool"))]
    if len(texts) < 3:
        raise InputError(f"a map needs a pool of 3 different sentences or more, not {len(texts)}")
    for name in shelf.shipped:  # now, so that no click has to wait for it
        for space in SPACES:
            _mapped(shelf[name], space, tuple(texts))
    controls = {"name": shell.menu("Model", shelf.names()), "space": shell.menu("Space", SPACES)}
    rows = [{"sentence": shell.sentence_box("Sentence", sentence)}, controls]
    return shell.Panel(lambda **values: map_html(shelf, pool=texts, **values), rows, "map")


def masks_html(shelf: Shelf, name: str, sentence: str) -> str:
    """For each space, each component's share of each word."""
    shell.check_typed({"sentence": sentence})
    model = shelf[name]
    if not isinstance(model, DecVAE):
        raise InputError(f"{name} has no masks; a DecVAE has")
    tokens, masks = model.masks(sentence)
    return (
        "".join(_mask_table(space, tokens, masks[space]) for space in SPACES)
        + shell.notice(
            f"A word's shares add up to 100%; an even split gives {1 / model.config.components:.0%} each. "
            "The shading is stretched over each table's own range, so read the numbers for how small a "
            "difference is. Each word's largest share is bold."
        )
        + shell.unknown_lines({name: model}, sentence)
    )


def masks_panel(shelf: Shelf, sentence: str) -> shell.Panel:
    """Over the DecVAEs on the shelf."""
    models = shell.menu("Model", shelf.names(lambda kind: issubclass(kind, DecVAE)))
    rows = [{"sentence": shell.sentence_box("Sentence", sentence)}, {"name": models}]
    return shell.Panel(lambda **values: masks_html(shelf, **values), rows, "masks")


@lru_cache(maxsize=32)
def _mapped(model: SentenceModel, space: str, pool: tuple[str, ...]) -> tuple[Vectors, PCA]:
    if not model.space_sizes[SPACES.index(space)]:
        raise InputError(f"this model has no {space} space")
    vectors = unit(model.encode_space(pool, space)).astype(np.float32)
    return vectors, PCA(2, svd_solver="randomized", random_state=0).fit(vectors)


def _mask_table(space: str, tokens: Sequence[str], shares: NDArray[np.float32]) -> str:
    """Trained masks are often nearly flat, and would all look alike on a scale from 0 to 1."""
    low, high = shares.min(), shares.max()
    shades = np.rint(190 * (shares - low) / max(high - low, 0.01)).astype(int)
    cell = "padding:0.2em 0.5em;text-align:center;white-space:nowrap"
    rows = [f'<th style="{cell}">component</th>']
    rows[0] += "".join(f'<th style="{cell}">{escape(detokenise([token]))}</th>' for token in tokens)
    for k in range(shares.shape[1]):
        cells = (
            f'<td style="{cell};background:{COLOURS[space]}{shade[k]:02x}'
            f'{";font-weight:bold" * (k == int(share.argmax()))}">{100 * share[k]:.1f}</td>'
            for share, shade in zip(shares, shades, strict=True)
        )
        rows.append(f'<th style="{cell}">{k + 1}</th>{"".join(cells)}')
    lines = "".join(f'<tr style="background:white">{row}</tr>' for row in rows)
    return (
        f'<div><b style="color:{COLOURS[space]}">{space} masks</b>, from {low:.1%} to {high:.1%}</div>'
        '<div style="overflow-x:auto;margin-bottom:0.7em">'
        f'<table style="border-collapse:collapse;font-size:15px;color:#111;margin:0">{lines}</table></div>'
    )


def _places(points: NDArray[np.float64]) -> list[list[int]]:
    """In pixels."""
    low, span = points.min(0), np.ptp(points, axis=0).clip(min=1e-9)
    places = MARGIN + (points - low) / span * (np.array([WIDTH, HEIGHT]) - 2 * MARGIN)
    return places.round().astype(int).tolist()


def _hover_spots(places: Sequence[Sequence[int]], nearest: Sequence[int], texts: Sequence[str]) -> str:
    """Titled squares over the picture, whose own parts cannot have titles. Each names the dots under it."""
    points, marked = np.array(places), [len(places) - 1, *nearest]
    left, spots = np.array([*dict.fromkeys([*marked, *range(len(places))])]), []
    while len(left):
        reach = BADGE if left[0] in marked else REACH
        x, y = corner = points[left[0]] - reach
        is_under = ((corner <= points[left]) & (points[left] < corner + 2 * reach)).all(1)
        under, left = left[is_under], left[~is_under]
        lines = [texts[i] for i in under[:HOVER_LINES]]
        lines += [f"and {len(under) - HOVER_LINES:,} more"] * (len(under) > HOVER_LINES)
        title = escape("\n".join(lines))
        style = f"position:absolute;left:{x}px;top:{y}px;width:{2 * reach}px;height:{2 * reach}px"
        spots.append(f'<span title="{title}" style="{style}"></span>')
    return "".join(reversed(spots))  # the first on top


def _map_svg(places: Sequence[Sequence[int]], nearest: Sequence[int], colour: str) -> str:
    *others, (star_x, star_y) = places
    dots = "".join(f"M{x} {y}h0" for x, y in others)
    marks = [f'<path d="{dots}" stroke="{colour}" stroke-width="6" stroke-linecap="round" opacity="0.3"/>']
    for rank, (x, y) in reversed([*enumerate((others[i] for i in nearest), 1)]):
        marks.append(f'<circle cx="{x}" cy="{y}" r="{BADGE}" fill="{colour}" stroke="white"/>')
        marks.append(f'<text x="{x}" y="{y + 5}" fill="white" font-size="14">{rank}</text>')
    marks.append(
        f'<text x="{star_x}" y="{star_y + 8}" font-size="24" stroke="white" stroke-width="0.7">★</text>'
    )
    frame = f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white" stroke="#bbb"/>'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" text-anchor="middle" '
        f'font-family="sans-serif">{frame}{"".join(marks)}</svg>'
    )
