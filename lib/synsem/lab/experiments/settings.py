"""The book's parameters: a profile in `params/`, whatever is laid over it, and their validation."""

import ast
import math
import zlib
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from synsem.config import Config, ParameterError, unknown
from synsem.files.reading import Reading
from synsem.lab.corpora.registry import CORPORA, PAIR_CORPORA, REWRITE_CORPORA, whole_name
from synsem.lab.experiments.parameter_files import ParameterFile, holds, merged
from synsem.lab.experiments.project import project_root
from synsem.models.base import SentenceModel
from synsem.models.registry import MODELS, Kind, model_class, names_a_class
from synsem.nn.trainable import ModelConfig
from synsem.training.config import TrainingConfig

DEFAULT_PROFILE = "quick"
EVERY_MODEL = "all"
MOST_POINTS = 10_000  # of one model's grid
# A notebook may well have variables of these names, so they count only in the cell that sets `profile`.
_COMMON_NAMES = {
    "model",
    "fine_tune",
    "save_to",
    "own",
    "rewrites",
    "study",
    "replication",
    "grid",
    "devices",
    "column",
    *Reading._fields,
}
_NAMES_OR_PATHS: dict[str, Mapping[str, Any]] = {"corpus": CORPORA, "model": MODELS}
_RESOLVED = "resolved_settings"  # a checksum, so that values which were edited since are resolved again
PAIR_MODELS = "paraphrases"  # the section of `models` for all that learn from paraphrases
CORPUS_KEYS = {"sentences": "corpus", PAIR_MODELS: "paraphrases", "rewrites": "rewrites"}  # by `learns_from`


class Settings(Config):
    """Every key that a parameter file may hold. Build it with `of`, `from_file` or `from_notebook`."""

    profile: str
    corpus: str
    paraphrases: str
    rewrites: str = "synthetic"
    seeds: tuple[NonNegativeInt, ...] = Field(min_length=1)
    steps: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    models: dict[str, dict[str, Any]] = Field(default_factory=dict)
    shipped: dict[str, dict[str, Any]] = Field(default_factory=dict)  # by model: changes for `synsem ship`
    study: dict[str, Any] = Field(default_factory=dict)  # changes for the tuned rows of the thesis's tables
    replication: dict[str, dict[str, Any]] = Field(default_factory=dict)  # over `models`, for papers' rows
    grid: dict[str, dict[str, Any] | None] = Field(default_factory=dict)  # by model: each key's values
    repeats: dict[str, dict[str, PositiveFloat]] = Field(default_factory=dict)  # by corpus, then by source
    device: str = Field(default="auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    devices: PositiveInt = 1  # processes that share each batch
    precision: Literal["auto", "bfloat16", "float32"] = "auto"
    threads: PositiveInt | None = None
    fluency: bool = False
    full_study: bool = False
    keep_records: bool = False
    output_dir: str = "outputs"
    runs_dir: str | None = None
    # For training on users' own text:
    model: str = "loom"
    fine_tune: bool | None = None
    save_to: str | None = None
    own: dict[str, Any] = Field(default_factory=dict)  # changes to the sizes and the budget that it picks
    column: int | str | None = None
    columns: tuple[int | str, int | str] | None = None
    sheet: int | str | None = None
    encoding: str | None = None
    header: bool | None = None
    split: bool = False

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
        if not profiles:
            raise ParameterError("params/ is missing: run in a clone of synsem", ("profile",))
        if not isinstance(name, str) or name not in profiles:
            raise ParameterError(unknown("profile", name, profiles), ("profile",))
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
        settings = cls(**merged(base, given))._with_paths(Path.cwd(), project_root())
        settings._check_names()
        settings = settings.replace(own=settings.own | settings._chosen(given, base) | given.get("own", {}))
        settings._check_study()
        settings._check_replication()
        settings._check_grid()
        return settings

    @classmethod
    def from_file(cls, path: Path, overrides: Mapping[str, Any] | None = None) -> Self:
        """From a parameter file. An error names the line that caused it."""
        file = ParameterFile(path)
        beside = {
            key: str((path.parent / value).resolve())
            for key, names in _NAMES_OR_PATHS.items()
            if isinstance(value := file.values.get(key), str) and whole_name(value) not in names
            if value and (path.parent / value).exists() and not Path(value).exists()
        }
        try:
            return cls.of(**merged(file.values | beside, overrides or {}))
        except ParameterError as error:
            if holds(overrides or {}, error.keys):
                raise
            raise ParameterError(f"{file.place_of(error.keys)}: {error}", error.keys) from None

    @classmethod
    def from_notebook(cls, namespace: Mapping[str, Any]) -> Self:
        """From a notebook's globals. Keys that papermill injected are checked too, since it only warns.

        What `for_notebook` gave is resolved already, and is taken as it stands.
        """
        names = {*cls.model_fields} - (_COMMON_NAMES if "In" in namespace else set())
        for cell in namespace.get("In", ()):
            assigned = _assigned(cell)
            if cell.startswith("# Parameters\n"):
                names |= assigned
            elif "profile" in assigned:
                names |= assigned & _COMMON_NAMES
        values = {name: namespace[name] for name in names if name in namespace}
        mark = values.pop(_RESOLVED, None)
        return cls(**values) if mark == _mark(values) else cls.of(**values)

    def for_notebook(self) -> dict[str, Any]:
        """The parameters from which `from_notebook` gets these very settings."""
        values = self.model_dump(mode="json")
        return values | {_RESOLVED: _mark(values)}

    def configs(self, model: Kind, **changes: Any) -> tuple[ModelConfig, TrainingConfig]:
        """A model's configuration and its training's: top-level keys, its sections of `models`, `changes`."""
        _check_keys(model, changes)
        repeats = self.repeats.get(whole_name(self.corpus_of(model)), {})
        values = self.model_dump() | {"seed": self.seeds_of(model)[0], "repeats": repeats}
        for section in _sections(model):
            values |= self.models.get(section, {})
        values |= changes
        return model_class(model).config_class.pick(values), TrainingConfig.pick(values)

    def seeds_of(self, model: Kind) -> tuple[int, ...]:
        """The top-level seeds, unless a section of `models` gives this model its own."""
        given = [
            self.models[name]["seeds"] for name in _sections(model) if "seeds" in self.models.get(name, {})
        ]
        return self.replace(seeds=given[-1]).seeds if given else self.seeds

    def study_of(self, model: str) -> tuple[tuple[int, ...], dict[str, Any]]:
        """The seeds of this model's rows in the thesis's tables, and those changes of `study` that it has."""
        seeds = self.replace(seeds=self.study.get("seeds", self.seeds_of(model))).seeds
        known = _model_keys(model) - {"seed", "seeds"}
        return seeds, {key: value for key, value in self.study.items() if key in known}

    def replicating(self) -> Self:
        """The settings of the rows that have a paper's sizes."""
        return self.replace(models=merged(self.models, self.replication), study={}, replication={})

    def points_of(self, model: str) -> list[dict[str, Any]]:
        """Every combination of the values that the grid lists for this model."""
        axes = {key: v if isinstance(v, list) else [v] for key, v in (self.grid[model] or {}).items()}
        if (size := math.prod(map(len, axes.values()))) > MOST_POINTS:
            raise ParameterError(f"the grid has {size:,} points; the limit is {MOST_POINTS:,}")
        return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]

    def corpus_of(self, model: Kind) -> str:
        """The name of the corpus that this model trains on."""
        return getattr(self, CORPUS_KEYS[model_class(model).learns_from])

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

    def _with_paths(self, *folders: Path) -> Self:
        """With users' paths made absolute, since notebooks run in the project's folder."""
        paths = {"save_to": str(Path(self.save_to).expanduser().absolute())} if self.save_to else {}
        for key, names in _NAMES_OR_PATHS.items():
            value = getattr(self, key)
            if (whole_name(value) if key == "corpus" else value) not in names and not names_a_class(value):
                places = (folder / Path(value).expanduser() for folder in folders if value)
                if not (found := next(filter(Path.exists, places), None)):
                    raise ParameterError(f"{unknown(key, value, names)} (nor is it a file or folder)", (key,))
                paths[key] = str(found)
        return self.replace(**paths)

    def _chosen(self, given: Mapping[str, Any], base: Mapping[str, Any]) -> dict[str, Any]:
        """What the user set for `model`. A profile's own sizes are for its own corpora, and do not count."""
        usual = {"precision": "auto", **base} if "profile" in given else {}  # it may be the profile's file
        top = ("steps", "batch_size", "learning_rate", "precision", "seeds")
        chosen = {key: given[key] for key in top if key in given and given[key] != usual.get(key)}
        for section in _sections(self.model) if self.model in MODELS else [EVERY_MODEL]:
            ours, theirs = (values.get("models", {}).get(section, {}) for values in (given, usual))
            chosen |= {key: value for key, value in ours.items() if value != theirs.get(key)}
        if seeds := chosen.pop("seeds", None):
            chosen["seed"] = self.replace(seeds=seeds).seeds[0]
        known = _model_keys(self.model) if self.model in MODELS else TrainingConfig.model_fields
        return {key: value for key, value in chosen.items() if key in known}

    def _check_names(self) -> None:
        names = [
            ("paraphrases", whole_name(self.paraphrases), [*PAIR_CORPORA]),
            ("rewrites", whole_name(self.rewrites), [*REWRITE_CORPORA]),
        ]
        names += [("repeats", name, [*CORPORA, *PAIR_CORPORA, *REWRITE_CORPORA]) for name in self.repeats]
        for key, corpus, known in names:
            if corpus not in known:
                raise ParameterError(unknown("corpus", corpus, known), (key, corpus))
        sections = (EVERY_MODEL, PAIR_MODELS, *MODELS)
        for model, values in self.models.items():
            if model not in sections and not names_a_class(model):
                raise ParameterError(unknown("model", model, sections), ("models", model))
            _check_keys(model, values)
        for model, values in self.shipped.items():
            self.configs(model, **values)
        for model in MODELS:
            try:
                self.configs(model)
            except ParameterError as error:
                setters = [
                    name for name in _sections(model) if {*error.keys[:1]} & {*self.models.get(name, {})}
                ]
                section = setters[-1] if setters else model
                raise ParameterError(str(error), ("models", section, *error.keys)) from None

    def _check_study(self) -> None:
        models = [name for name in MODELS if model_class(name).learns_from == "sentences"]
        known = {key for model in models for key in _model_keys(model)} - {"seed"}
        for key in self.study.keys() - known:
            raise ParameterError(f"for study: {unknown('parameter', key, known)}", ("study", key))
        for model in models if self.study else ():
            try:
                self.configs(model, **self.study_of(model)[1])
            except ParameterError as error:
                raise ParameterError(str(error), ("study", *error.keys)) from None

    def _check_replication(self) -> None:
        try:
            if self.replication:
                self.replicating()._check_names()
        except ParameterError as error:
            raise ParameterError(str(error), ("replication", *error.keys[1:])) from None

    def _check_grid(self) -> None:
        for model, axes in self.grid.items():
            if model not in MODELS and not names_a_class(model):
                raise ParameterError(f"for grid: {unknown('model', model, MODELS)}", ("grid", model))
            for key, values in (axes or {}).items():
                if key in ("seed", "seeds"):
                    raise ParameterError("list the seeds outside the grid, as `seeds`", ("grid", model, key))
                if values == []:
                    raise ParameterError(f"the grid has no value for {key}", ("grid", model, key))
            try:
                for point in self.points_of(model):
                    self.configs(model, **point)
            except ParameterError as error:
                raise ParameterError(str(error), ("grid", model, *error.keys[-1:])) from None


def _mark(values: Mapping[str, Any]) -> int:
    return zlib.crc32(ascii(sorted(values.items())).encode())


def _assigned(cell: str) -> set[str]:
    """The variables that a cell sets, outside any block."""
    try:
        statements = ast.parse(cell).body
    except (SyntaxError, ValueError):  # the history also holds the cells that failed
        return set()
    targets = [target for x in statements if isinstance(x, ast.Assign) for target in x.targets]
    targets += [x.target for x in statements if isinstance(x, ast.AnnAssign)]
    return {target.id for target in targets if isinstance(target, ast.Name)}


def _sections(model: Kind) -> list[str]:
    """The sections of `models` that apply to a model. A later one overrides an earlier.

    A user's class also has those of its ancestors, back to the first of ours.
    """
    kind = model_class(model)
    lineage = [base for base in kind.__mro__ if issubclass(base, SentenceModel) and hasattr(base, "name")]
    first = next((i for i, base in enumerate(lineage) if not base.is_users()), len(lineage))
    names = [base.name for base in reversed(lineage[: first + 1])] + [model] * isinstance(model, str)
    return [EVERY_MODEL, *[PAIR_MODELS] * (kind.learns_from == PAIR_MODELS), *dict.fromkeys(map(str, names))]


def _model_keys(section: Kind) -> set[str]:
    kinds = [model_class(name) for name in MODELS if section in _sections(name)] or [model_class(section)]
    own = (key for kind in kinds for key in kind.config_class.model_fields)
    return {"seeds", *TrainingConfig.model_fields, *own}


def _check_keys(model: Kind, values: Mapping[str, Any]) -> None:
    known = _model_keys(model)
    for key in values.keys() - known:
        name = model if isinstance(model, str) else model.__name__
        raise ParameterError(f"for {name}: {unknown('parameter', key, known)}", ("models", name, key))
