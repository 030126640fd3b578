"""The sentence models by name or by class, and opening a stored one."""

import re
import sys
from collections import UserDict
from functools import cache
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType

from synsem.config import unknown
from synsem.errors import InputError
from synsem.models.base import SentenceModel
from synsem.nn.trainable import SHIPPED

Kind = str | type[SentenceModel]  # a name, "FILE.py:Class", or the class itself


class _Registry(UserDict[str, type[SentenceModel]]):
    """It imports a model when that is first asked for."""

    def __getitem__(self, name: str) -> type[SentenceModel]:
        kind: Kind = self.data[name]
        return resolve_name(f"synsem.models.{kind}") if isinstance(kind, str) else kind


_HOMES = {
    "dae": "dae:DAE",
    "vae": "vae:VAE",
    "dss-vae": "dss_vae:DSSVAE",
    "ta-vae": "ta_vae:TAVAE",
    "lone-encoder": "lone_encoder:LoneEncoder",
    "vgvae": "vgvae:VGVAE",
    "decvae": "decvae:DecVAE",
    "loom": "loom.model:Loom",
}
MODELS = _Registry(_HOMES)  # type: ignore[arg-type]


def names_a_class(name: object) -> bool:
    """Whether it has the form FILE.py:Class."""
    return bool(re.fullmatch(r".+\.py:\w+", str(name)))


def model_class(name: Kind) -> type[SentenceModel]:
    """The class of a registered model, or the one that FILE.py:Class names, or the class that is given."""
    kind: object = name
    if isinstance(name, str) and names_a_class(name):
        file, _, member = name.rpartition(":")
        if not (path := Path(file).expanduser()).is_file():
            raise InputError(f"{file}: there is no such file")
        members = vars(_module(path.resolve(), path.read_bytes()))
        if (kind := members.get(member)) is None:
            classes = [key for key, value in members.items() if isinstance(value, type)]
            raise InputError(f"{file}: {unknown('class', member, classes)}")
    elif isinstance(name, str):
        if name not in MODELS:
            raise InputError(unknown("model", name, MODELS))
        kind = MODELS[name]
    if not (isinstance(kind, type) and issubclass(kind, SentenceModel)):
        raise InputError(f"{name!r:.80} is not a model's name, nor a subclass of SentenceModel")
    return kind


@cache
def _module(path: Path, source: bytes) -> ModuleType:
    """Run once for each version of the file. An import could find stale bytecode after a quick edit."""
    module = sys.modules[f"_users_{path.stem}"] = ModuleType(f"_users_{path.stem}")
    module.__file__ = str(path)
    exec(compile(source, path, "exec"), vars(module))
    return module


def shipped_models() -> list[str]:
    """The models whose weights come with the package."""
    return [name for name in MODELS if (SHIPPED / name / "config.json").exists()]


def load(name: str | PathLike[str]) -> SentenceModel:
    """Open a shipped model by its name, or any model by its folder; on the CPU, and offline."""
    if not isinstance(name, str | PathLike):
        raise InputError(f"load takes a model's name or folder, not {type(name).__name__}")
    folder = SHIPPED / str(name) if name in shipped_models() else Path(name).expanduser()
    if folder.is_file():
        raise InputError(f"{folder} is a file: a model is a folder with a config.json, and never a pickle")
    if not folder.is_dir():
        raise InputError(
            f"there is no such folder, and {unknown('shipped model', str(name), shipped_models())}"
        )
    if (folder / "checkpoint.safetensors").exists() and not (folder / "config.json").exists():
        raise InputError(f"{folder} is a run that has not finished: ask for it again, and it resumes")
    return SentenceModel.load(folder, MODELS)
