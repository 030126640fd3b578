"""`synsem.train`: one run of a name or a class, with no registry and no `Settings`."""

import sys
from collections.abc import Sequence
from typing import Any

from synsem.lab.experiments.runner import run_scored
from synsem.lab.experiments.settings import CORPUS_KEYS, Settings
from synsem.models.base import SentenceModel
from synsem.models.registry import Kind, model_class
from synsem.training.config import TrainingConfig
from synsem.training.runs import Run


def train(
    model: Kind,
    *,
    corpus: str | None = None,
    profile: str = "quick",
    splits: Sequence[str] = ("dev",),
    **keys: Any,
) -> Run[SentenceModel]:
    """Train, resume or fetch one run, and score it. `keys` are any of a parameter file's or the model's."""
    kind = model_class(model)
    own = {"seed", *TrainingConfig.model_fields, *kind.config_class.model_fields}
    general = {key: keys.pop(key) for key in keys.keys() & Settings.model_fields.keys() - own}
    settings = Settings.of(profile=profile, **{CORPUS_KEYS[kind.learns_from]: corpus} | general)
    run = run_scored(settings, model, splits=splits, **keys)
    if run.reused and not kind.is_users():  # for a user's class, that has been said
        sys.stderr.write(f"Reusing {run.folder.name}: its settings are unchanged.\n")
    return run
