"""A template as a vector: a short code for each slot, side by side, and zeros after the last."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from synsem.trees.labels import LABELS, PHRASES
from synsem.trees.slots import Slot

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
