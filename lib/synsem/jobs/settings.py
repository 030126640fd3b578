"""The book's parameters: a profile in `params/`, whatever is laid over it, and their validation."""

import ast
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from synsem.config import Config, ParameterError, unknown
from synsem.corpora.registry import CORPORA
from synsem.jobs.parameter_files import ParameterFile, holds, merged
from synsem.jobs.project import project_root
from synsem.models.registry import MODELS, model_class
from synsem.nn.trainable import ModelConfig
from synsem.training.config import TrainingConfig

DEFAULT_PROFILE = "quick"
EVERY_MODEL = "all"


class Settings(Config):
    """Every key that a parameter file may hold. Build it with `of`, `from_file` or `from_notebook`."""

    profile: str
    corpus: str
    seeds: tuple[NonNegativeInt, ...] = Field(min_length=1)
    steps: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    models: dict[str, dict[str, Any]] = Field(default_factory=dict)
    repeats: dict[str, dict[str, PositiveFloat]] = Field(default_factory=dict)  # by corpus, then by source
    device: str = Field(default="auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    precision: Literal["auto", "bfloat16", "float32"] = "auto"
    threads: PositiveInt | None = None
    fluency: bool = False
    keep_records: bool = False
    output_dir: str = "outputs"
    runs_dir: str | None = None

    @field_validator("seeds", mode="before")
    @classmethod
    def _one_seed_is_a_list(cls, seeds: Any) -> Any:
        return [seeds] if isinstance(seeds, int) else seeds

    @field_validator("seeds")
    @classmethod
    def _seeds_differ(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a seed stands twice")
        return seeds

    @classmethod
    def of(cls, **values: Any) -> Self:
        """The values of `params/PROFILE.yaml`, with these laid over them. None leaves a key as it is."""
        name = values.get("profile") or DEFAULT_PROFILE
        profiles = {path.stem: path for path in (project_root() / "params").glob("*.yaml")}
        if not isinstance(name, str) or name not in profiles:
            hint = (
                unknown("profile", name, profiles)
                if profiles
                else "params/ is missing: run in a clone of synsem"
            )
            raise ParameterError(hint, ("profile",))
        base = ParameterFile(profiles[name]).values
        if base.get("profile", DEFAULT_PROFILE) != name:  # a user's file, which starts from another
            base = cls.of(**base).model_dump()
        given = {
            key: value for key, value in values.items() if value is not None or key not in cls.model_fields
        }
        for key in given.keys() & _model_keys(EVERY_MODEL) - {*cls.model_fields, "seed"}:
            raise ParameterError(
                f"{key} is a model's parameter: set it under models, as models.all.{key}", (key,)
            )
        settings = cls(**merged(base, given))
        settings._check_names()
        return settings

    @classmethod
    def from_file(cls, path: Path, overrides: Mapping[str, Any] | None = None) -> Self:
        """From a parameter file. An error names the line that caused it."""
        file = ParameterFile(path)
        try:
            return cls.of(**merged(file.values, overrides or {}))
        except ParameterError as error:
            if holds(overrides or {}, error.keys):
                raise
            raise ParameterError(f"{file.place_of(error.keys)}: {error}", error.keys) from None

    @classmethod
    def from_notebook(cls, namespace: Mapping[str, Any]) -> Self:
        """From a notebook's globals. Keys that papermill injected are checked too, since it only warns."""
        names = {*cls.model_fields}
        for cell in namespace.get("In", ()):
            if cell.startswith("# Parameters\n"):
                assignments = (line for line in ast.parse(cell).body if isinstance(line, ast.Assign))
                names |= {ast.unparse(line.targets[0]) for line in assignments}
        return cls.of(**{name: namespace[name] for name in names if name in namespace})

    def configs(self, model: str, **changes: Any) -> tuple[ModelConfig, TrainingConfig]:
        """A model's configuration and its training's: top-level keys, then "all", its own, and `changes`."""
        _check_keys(model, changes)
        values = self.model_dump() | {"seed": self.seeds[0], "repeats": self.repeats.get(self.corpus, {})}
        values |= self.models.get(EVERY_MODEL, {}) | self.models.get(model, {}) | changes
        return model_class(model).config_class.pick(values), TrainingConfig.pick(values)

    @property
    def output(self) -> Path:
        """`output_dir`. A relative one counts from the project's folder, wherever the kernel started."""
        return project_root() / Path(self.output_dir).expanduser()

    @property
    def runs(self) -> Path:
        """Where runs are kept."""
        return project_root() / Path(self.runs_dir).expanduser() if self.runs_dir else self.output / "runs"

    @property
    def book(self) -> Path:
        """Where this profile's executed notebooks and its report go."""
        return self.output / "book" / self.profile

    def _check_names(self) -> None:
        for key, corpus in [("corpus", self.corpus), *(("repeats", name) for name in self.repeats)]:
            if corpus not in CORPORA:
                raise ParameterError(unknown("corpus", corpus, CORPORA), (key, corpus))
        for model, values in self.models.items():
            if model not in (EVERY_MODEL, *MODELS):
                raise ParameterError(unknown("model", model, (EVERY_MODEL, *MODELS)), ("models", model))
            _check_keys(model, values)
        for model in MODELS:
            try:
                self.configs(model)
            except ParameterError as error:
                section = model if error.keys[0] in self.models.get(model, {}) else EVERY_MODEL
                raise ParameterError(str(error), ("models", section, *error.keys)) from None


def _model_keys(model: str) -> set[str]:
    kinds = MODELS.values() if model == EVERY_MODEL else [model_class(model)]
    return {*TrainingConfig.model_fields, *(key for kind in kinds for key in kind.config_class.model_fields)}


def _check_keys(model: str, values: Mapping[str, Any]) -> None:
    known = _model_keys(model)
    for key in values.keys() - known:
        raise ParameterError(f"for {model}: {unknown('parameter', key, known)}", ("models", model, key))
