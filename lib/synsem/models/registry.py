"""The sentence models by name, and opening a stored one."""

from os import PathLike
from pathlib import Path

from synsem.config import unknown
from synsem.errors import InputError
from synsem.models.base import SentenceModel
from synsem.models.dae import DAE
from synsem.models.decvae import DecVAE
from synsem.models.dss_vae import DSSVAE
from synsem.models.lone_encoder import LoneEncoder
from synsem.models.loom.model import Loom
from synsem.models.ta_vae import TAVAE
from synsem.models.vae import VAE
from synsem.models.vgvae import VGVAE
from synsem.nn.trainable import SHIPPED

MODELS: dict[str, type[SentenceModel]] = {
    kind.name: kind for kind in (DAE, VAE, DSSVAE, TAVAE, LoneEncoder, VGVAE, DecVAE, Loom)
}


def model_class(name: str) -> type[SentenceModel]:
    """The class of a registered model."""
    if name not in MODELS:
        raise InputError(unknown("model", name, MODELS))
    return MODELS[name]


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
