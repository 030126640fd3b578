"""Loom's two vectors: the content as a sum of lemmas, and the template as a row of slot codes."""

import zlib
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding_bag, normalize, pad

from synsem.text.vocabulary import SPECIALS
from synsem.trees.brackets import LABELS, PHRASES
from synsem.trees.templates import Slot

# A sentence's content as the sum of its lemmas' vectors, and the way back from a sum to its lemmas.


HALF_WEIGHT_AT = 1e-3  # a word of this frequency starts with half the length of a rare one
MOST_LEMMAS = 48


class WordSum(nn.Module):
    """A table of vectors. `gain` scales the stored table, and so the rate at which it learns."""

    def __init__(self, counts: Sequence[int], size: int, gain: float) -> None:
        super().__init__()
        frequencies = torch.tensor(counts) / max(1, sum(counts))
        lengths = (HALF_WEIGHT_AT / (HALF_WEIGHT_AT + frequencies)).clamp(min=0.1)
        lengths[: len(SPECIALS)] = 0
        self.table = nn.Parameter(torch.randn(len(counts), size) * lengths[:, None] / size**0.5 / gain)
        self.gain = gain
        self._known: tuple[object, tuple[Tensor, Tensor, Tensor]] | None = None

    def forward(self, lemmas: Tensor) -> Tensor:
        """The sum over each row of ids, (B, T) to (B, D). Id 0 adds nothing."""
        return _sums(self.table, lemmas) * self.gain

    def of_lemmas(self, sentences: Sequence[Sequence[str]], ids: Mapping[str, int]) -> Tensor:
        """The sum of each sentence's lemmas, known or not, (B, D)."""
        flat = torch.tensor([ids.get(lemma, 0) for lemmas in sentences for lemma in lemmas], dtype=torch.long)
        starts = torch.tensor([0, *map(len, sentences)]).cumsum(0)[:-1]
        sums = _sums(self.table.detach(), flat, starts) * self.gain
        for row, lemmas in enumerate(sentences):
            for lemma in lemmas:
                if lemma not in ids:
                    sums[row] += self._stranger(lemma)
        return sums

    def _stranger(self, lemma: str) -> Tensor:
        """The vector of a lemma outside the table: random, but always the same, so that it matches itself."""
        size = self.table.shape[1]
        noise = np.random.RandomState(zlib.crc32(lemma.encode(errors="replace"))).standard_normal(size)
        return torch.from_numpy(noise / size**0.5).to(self.table.dtype).to(self.table.device)

    def unpack(self, sums: Tensor) -> list[dict[int, float]]:
        """The ids that add up to each sum, with their amounts, by orthogonal matching pursuit.

        Each round takes the lemma that best explains what is left, then fits all amounts again.
        It runs on the CPU, since MPS has neither float64 nor eigenvectors.
        """
        whiten, units, lengths = self._whitened()
        goals = sums.cpu() @ whiten
        found: list[dict[int, float]] = [{} for _ in sums]
        rows, left = torch.arange(len(sums)), goals
        chosen = rows.new_empty(len(sums), 0)
        for _ in range(min(MOST_LEMMAS, *units.shape)):
            fits = (left @ units.T).scatter_(1, chosen, -torch.inf)
            chosen = torch.cat([chosen, fits.argmax(1, keepdim=True)], dim=1)
            basis = (units[chosen] * lengths[chosen]).double()  # (B, K, D)
            ridge = 1e-12 * torch.eye(chosen.shape[1])
            amounts = torch.linalg.solve(basis @ basis.mT + ridge, basis @ goals[rows, :, None].double())
            left = goals[rows] - (amounts * basis).sum(1).float()
            ids = (chosen + len(SPECIALS)).tolist()
            for row, lemmas, weights in zip(rows.tolist(), ids, amounts[..., 0].tolist(), strict=True):
                found[row] = dict(zip(lemmas, weights, strict=True))
            going = left.norm(dim=1) > 1e-3 * goals[rows].norm(dim=1)
            rows, chosen, left = rows[going], chosen[going], left[going]
            if not len(rows):
                break
        return found

    def _whitened(self) -> tuple[Tensor, Tensor, Tensor]:
        """A map under which related words point apart, and the lemmas' directions and lengths under it."""
        table = self.table.detach()[len(SPECIALS) :]
        state = table.device, table.sum().item()  # any update changes the sum
        if self._known is None or self._known[0] != state:
            table = table.cpu()
            units = normalize(table)
            variances, directions = torch.linalg.eigh(units.T @ units)
            whiten = directions * (variances + 1e-3 * variances.mean()).rsqrt()
            atoms = table @ (whiten * self.gain)
            self._known = state, (whiten, normalize(atoms), atoms.norm(dim=1, keepdim=True))
        return self._known[1]


def _sums(table: Tensor, ids: Tensor, starts: Tensor | None = None) -> Tensor:
    place = "cpu" if table.is_mps else table.device  # only a recent torch has this operation on MPS
    starts = None if starts is None else starts.to(place)
    return embedding_bag(ids.to(place), table.to(place), starts, mode="sum", padding_idx=0).to(table.device)


def matching_loss(first: Tensor, second: Tensor, temperature: float) -> Tensor:
    """In nats: picking out each row's partner among all the rows of the other side, by cosine."""
    logits = (normalize(first) @ normalize(second).T).float() / temperature
    partners = torch.arange(len(first), device=first.device)
    return (cross_entropy(logits, partners) + cross_entropy(logits.T, partners)) / 2


# A template as a vector: a short code for each slot, side by side, and zeros after the last.


OPENS = 3  # of a longer chain of phrases that start together, the outer two and the innermost are kept
MOST_CLOSES = 15
PRESENT = 0.5  # a slot is empty if its label's code is shorter than this; a real one has length 1

_LABELS = {label: i for i, label in enumerate(LABELS, 1)}
_PHRASES = ("", *PHRASES.split())
_OPENS = {label: i for i, label in enumerate(_PHRASES)}
_WIDTHS = (12, *[4] * OPENS, 4)  # of the label, each phrase that opens, and the number that close
WIDTH = sum(_WIDTHS)


def slot_ids(slots: Sequence[Slot]) -> list[int]:
    """Five numbers for each slot, end to end. A label that is not Penn's counts as X."""
    ids: list[int] = []
    shortened: list[bool] = []  # for each open phrase, whether it was left out
    for label, opens, closes in slots:
        shortened += [OPENS - 1 <= i < len(opens) - 1 for i in range(len(opens))]
        kept = [*opens[: OPENS - 1], *opens[OPENS - 1 :][-1:]]
        ids += [_LABELS.get(label, _LABELS["X"]), *(_OPENS.get(phrase, _OPENS["X"]) for phrase in kept)]
        ids += [0] * (OPENS - len(kept))
        ids.append(min(MOST_CLOSES, sum(not shortened.pop() for _ in range(closes))))
    return ids


class SlotCode(nn.Module):
    """Learnt codes of length 1, so that the nearest code gives each symbol back."""

    def __init__(self) -> None:
        super().__init__()
        sizes = (1 + len(LABELS), *[len(_PHRASES)] * OPENS, 1 + MOST_CLOSES)
        self.codes = nn.ParameterList(torch.randn(*shape) for shape in zip(sizes, _WIDTHS, strict=True))

    def forward(self, ids: Tensor) -> Tensor:
        """(B, K, 5) ids, 0 where there is nothing, to (B, K, WIDTH)."""
        parts = [nn.functional.embedding(ids[..., i], table) for i, table in enumerate(self._tables())]
        return torch.cat(parts, dim=-1)

    def lengths(self, codes: Tensor) -> Tensor:
        """How many slots come before the first empty one, (B,)."""
        return (codes[..., : _WIDTHS[0]].norm(dim=-1) >= PRESENT).cumprod(1).sum(1)

    def read(self, codes: Tensor) -> list[list[Slot]]:
        """The slots whose codes are nearest to these, (B, K, WIDTH)."""
        tables = self._tables()
        tables[0] = tables[0][1:]
        parts = zip(codes.split(_WIDTHS, dim=-1), tables, strict=True)
        nearest = [(part[..., None, :] - table).norm(dim=-1).argmin(-1) for part, table in parts]
        rows = zip(torch.stack(nearest, dim=-1).tolist(), self.lengths(codes).tolist(), strict=True)
        return [
            [
                Slot(LABELS[label], tuple(_PHRASES[i] for i in opens if i), n)
                for label, *opens, n in row[:length]
            ]
            for row, length in rows
        ]

    def _tables(self) -> list[Tensor]:
        return [pad(normalize(table[1:]), (0, 0, 1, 0)) for table in self.codes]
