"""Three widgets that look into the spaces: draws from one, a map of either, and DecVAE's masks."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA

from synsem.corpora.challenges import challenge
from synsem.errors import InputError
from synsem.metrics.correlation import unit
from synsem.models.base import SPACES, SentenceModel, Vectors
from synsem.models.decvae import DecVAE
from synsem.text.sentences import as_list
from synsem.text.tokens import detokenise
from synsem.views.examples import RANKING_PAIRS
from synsem.views.neighbour_examples import TRIPLES
from synsem.views.pages import picture
from synsem.views.playground import shell
from synsem.views.playground.shelf import Shelf
from synsem.views.style import COLOURS

DRAWS, NEAREST = 3, 5
WIDTH, HEIGHT, MARGIN = 420, 300, 14  # of the map, in pixels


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
    drawing = picture(_map_svg(found, COLOURS[space]), f"A map of the {space} space")
    return (
        f'<div style="display:flex;flex-wrap:wrap;gap:1em;align-items:start">{drawing}{table}</div>'
        + shell.notice("The star is your sentence. The map shows two principal components; cosines use all.")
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
    """For each space, the sentence once for each component, shaded by its share of each word."""
    shell.check_typed({"sentence": sentence})
    model = shelf[name]
    if not isinstance(model, DecVAE):
        raise InputError(f"{name} has no masks; a DecVAE has")
    tokens, masks = model.masks(sentence)

    def shaded(space: str, component: int) -> str:
        return " ".join(
            f'<span title="{share:.2f}" style="background:{COLOURS[space]}{round(170 * share):02x};'
            f'padding:0 0.15em">{escape(detokenise([token]))}</span>'
            for token, share in zip(tokens, masks[space][:, component], strict=True)
        )

    rows = (
        [f"<b>{k + 1}</b>", *(shaded(space, k) for space in SPACES)] for k in range(model.config.components)
    )
    return (
        shell.grid(["component", *(f"{space} masks" for space in SPACES)], rows)
        + shell.notice("The darker a word, the more of it that component reads. Its shares add up to 1.")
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


def _map_svg(found: Located, colour: str) -> str:
    low, span = found.points.min(0), np.ptp(found.points, axis=0).clip(min=1e-9)
    places = MARGIN + (found.points - low) / span * (np.array([WIDTH, HEIGHT]) - 2 * MARGIN)
    *others, (star_x, star_y) = places.round().astype(int).tolist()
    dots = "".join(f"M{x} {y}h0" for x, y in others)
    marks = [f'<path d="{dots}" stroke="{colour}" stroke-width="6" stroke-linecap="round" opacity="0.3"/>']
    for rank, (x, y) in reversed([*enumerate((others[i] for i in found.nearest), 1)]):
        marks.append(f'<circle cx="{x}" cy="{y}" r="10" fill="{colour}" stroke="white"/>')
        marks.append(f'<text x="{x}" y="{y + 5}" fill="white" font-size="14">{rank}</text>')
    marks.append(
        f'<text x="{star_x}" y="{star_y + 8}" font-size="24" stroke="white" stroke-width="0.7">★</text>'
    )
    frame = f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white" stroke="#bbb"/>'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" text-anchor="middle" '
        f'font-family="sans-serif">{frame}{"".join(marks)}</svg>'
    )
