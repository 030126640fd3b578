"""Whether a transfer keeps names, numbers and negation, and who did what to whom.

Both are judged from the words alone, with no parser, since Loom chooses its drafts with ours.
"""

from collections.abc import Callable, Sequence

import numpy as np

from synsem.corpora.challenges import challenge
from synsem.evaluation.scored import Scored
from synsem.models.loom.words import NEGATIONS, NUMBERS
from synsem.text.inflection import Form, inflect
from synsem.text.tokens import lower_tokens, tokenise

Transfer = Callable[..., Sequence[str]]  # called as a model's `transfer` is
RIGHT, UNTURNED, SWAPPED, LOST = OUTCOMES = ("right", "unturned", "swapped", "lost")


def score_details(transfer: Transfer, split: str) -> Scored:
    """The share of sentences that keep all their details, and the share that were changed at all."""
    rows = challenge("details", split)
    outputs = transfer(content=[r["sentence"] for r in rows], syntax=[r["exemplar"] for r in rows])
    pairs = list(zip(rows, outputs, strict=True))
    items = {
        "kept": np.array([all(keeps(text, item) for item in row["keep"].split("|")) for row, text in pairs]),
        "changed": np.array([lower_tokens(text) != lower_tokens(row["sentence"]) for row, text in pairs]),
    }
    return Scored(
        {name: float(v.mean()) for name, v in items.items()}, {name: 1 * v for name, v in items.items()}
    )


def keeps(text: str, item: str) -> bool:
    """Whether the item stands whole in the text. A name must keep its capitals."""
    is_name = item.lower().partition("-")[0] not in NUMBERS | NEGATIONS and item != item.lower()
    ours, wanted = map(tokenise if is_name else lower_tokens, (text, item))
    ours = ["not" if token == "n't" else token for token in ours]
    return any(ours[i : i + len(wanted)] == wanted for i in range(len(ours)))


def score_roles(transfer: Transfer, split: str) -> Scored:
    """Each sentence goes both ways, with the next row's sentence in the other voice as its exemplar."""
    rows = challenge("roles", split)
    found = []
    for given, wanted in (("active", "passive"), ("passive", "active")):
        outputs = transfer(content=[r[given] for r in rows], syntax=[r[wanted] for r in rows[1:] + rows[:1]])
        found += [
            outcome(text, row["agent"], row["patient"], passive=wanted == "passive")
            for row, text in zip(rows, outputs, strict=True)
        ]
    scores = {name: found.count(name) / len(found) for name in OUTCOMES}
    return Scored(scores, {"outcome": np.array([*map(OUTCOMES.index, found)])})


def outcome(text: str, agent: str, patient: str, *, passive: bool) -> str:
    """Right only if the text is in the voice asked for, and both parties stand where that voice puts them."""
    tokens = lower_tokens(text)
    doer, done_to = _place(tokens, agent.lower()), _place(tokens, patient.lower())
    if doer is None or done_to is None:
        return LOST
    is_passive = "by" in tokens[min(doer, done_to) : max(doer, done_to)]
    if is_passive != (done_to < doer):
        return SWAPPED
    return RIGHT if is_passive == passive else UNTURNED


def _place(tokens: Sequence[str], noun: str) -> int | None:
    """In the singular or the plural, since an exemplar may ask for either."""
    alike = (noun in (t, inflect(t, Form.S)) or t == inflect(noun, Form.S) for t in tokens)
    return next((i for i, found in enumerate(alike) if found), None)
