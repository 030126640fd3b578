"""The models that the playground offers."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path

from synsem.errors import InputError
from synsem.models.base import SentenceModel
from synsem.models.registry import MODELS, load, model_class, shipped_models
from synsem.nn.trainable import MODEL_FORMAT
from synsem.storage import read_document

FIRST = ("loom", "ta-vae")


class Shelf:
    """The shipped models by title, then users' own by their folders' names. Each is opened when first used.

    `places` are models' folders, or folders of them such as `outputs/runs`.
    """

    def __init__(self, places: Iterable[str | PathLike[str]] = ()) -> None:
        names = dict.fromkeys([*FIRST, *shipped_models()])
        self._where: dict[str, str | Path] = {model_class(name).title: name for name in names}
        self._kinds = {model_class(name).title: model_class(name) for name in names}
        self._opened: dict[str, SentenceModel] = {}
        self.shipped = [*self._where]
        for place in (Path(place).expanduser() for place in places):
            for file in [*place.glob("config.json"), *sorted(place.glob("*/config.json"))]:
                self._add(file.parent)

    def __getitem__(self, name: str) -> SentenceModel:
        if name not in self._opened:
            self._opened[name] = load(self._where[name])
        return self._opened[name]

    def names(self, wanted: Callable[[type[SentenceModel]], bool] = lambda _: True) -> list[str]:
        """The models whose class passes this test."""
        return [name for name, kind in self._kinds.items() if wanted(kind)]

    def _add(self, folder: Path) -> None:
        try:
            kind = MODELS[read_document("model", MODEL_FORMAT, folder / "config.json")["model"]]
        except (InputError, KeyError):
            return
        name = folder.name if folder.name not in self._where else str(folder)
        self._where[name], self._kinds[name] = folder, kind
