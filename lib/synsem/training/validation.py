"""Validating a sentence model: its dev loss, and the signs that a space is collapsing."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from synsem.data import stable_shuffle
from synsem.errors import InputError
from synsem.models.base import SentenceModel
from synsem.nn.examples import groups_of_one_length
from synsem.nn.gaussian import Gaussian, active_units, mutual_information
from synsem.training.devices import own_noise, seed_noise
from synsem.training.loop import Validation

SENTENCES = 2000
LEAST_INFORMATION = 0.5  # nats; under ln 2, a space cannot even tell two kinds of sentence apart


@torch.inference_mode()
def validate(model: SentenceModel, dev: Sequence[Any]) -> Validation:
    """Means over a fixed sample of dev sentences or pairs, with fixed noise, in float32."""
    if not dev:
        raise InputError("validation needs at least one dev sentence")
    sample = stable_shuffle(dev, "validation")[:SENTENCES]
    examples = model.prepare(sample)
    terms: dict[str, list[Tensor]] = defaultdict(list)
    spaces: dict[str, list[Gaussian]] = defaultdict(list)
    with own_noise(model.device):
        seed_noise(0, model.device)
        for group in groups_of_one_length(examples.lengths, 128):
            batch = examples.batch(group, model.device)
            for name, values in model.report(batch).items():
                terms[name].append(values)
            for space, q in model.posteriors(batch).items():
                spaces[space].append(q)
        figures = {name: torch.cat(parts).mean().item() for name, parts in terms.items()}
        warnings = []
        for space, posteriors in spaces.items():
            q = Gaussian(*(torch.cat(parts).cpu() for parts in zip(*posteriors, strict=True)))
            figures[f"active_{space}"] = active = active_units(q)
            figures[f"information_{space}"] = information = mutual_information(q).item()
            if not active or information < LEAST_INFORMATION:
                warnings.append(collapse_warning(space))
    return Validation(figures.pop("loss"), figures, warnings)


def collapse_warning(space: str) -> str:
    """What happened and what to try, in plain words."""
    return (
        f"The {space} space has collapsed: every sentence gets nearly the same {space} vector, so the "
        f"decoder learns nothing from it. Try a lower kl_{space} or, if the model has them, a later "
        "anneal_midpoint or more word_dropout."
    )
