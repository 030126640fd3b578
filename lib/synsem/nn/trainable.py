"""What the training loop and the model folder need from a network."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from synsem.config import Config, unknown
from synsem.errors import InputError
from synsem.nn.examples import Examples
from synsem.nn.weights import dequantise, quantise, read_tensors, write_tensors
from synsem.storage import dump_document, read_document, write_atomically
from synsem.text.vocabulary import SPECIALS, Vocabulary

MODEL_FORMAT = 1
SHIPPED = Path(__file__).parents[1] / "pretrained"


class Parsed(Protocol):
    """A training sentence."""

    @property
    def tree(self) -> str:
        """Its bracketed tree, whose leaves are its tokens."""

    @property
    def source(self) -> str:
        """The part of the corpus that it comes from."""


class ModelConfig(Config):
    """What every model is told about its text."""

    vocabulary_size: int = Field(default=20_000, gt=len(SPECIALS))
    min_count: PositiveInt = 2  # rarer words become <unk>, which teaches the model what to do with one
    max_length: PositiveInt = 20  # longer sentences are left out of training


class Stage(NamedTuple):
    """One update: lower `loss` by moving the parameters of `group`. `terms` are for the log."""

    group: str
    loss: Tensor
    terms: Mapping[str, Tensor]


class Trainable(nn.Module, ABC):
    """A network with a configuration and a vocabulary, which can state its losses and save itself."""

    name: ClassVar[str]
    config_class: ClassVar[type[ModelConfig]]
    revision: ClassVar[int] = 1  # raised when results or defaults change, so that old runs are not reused

    def __init__(self, config: Any, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config = config
        self.vocabulary = vocabulary

    @classmethod
    def vocabulary_for(cls, config: ModelConfig, sentences: Sequence[Any]) -> Vocabulary:
        """The vocabulary of these training sentences or pairs."""
        tokens = (side for sentence in sentences for side in sentence.sides)
        return Vocabulary.build(tokens, max_size=config.vocabulary_size, min_count=config.min_count)

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return next(self.parameters()).device

    @abstractmethod
    def prepare(self, sentences: Sequence[Any]) -> Examples[Any]:
        """Encode what the model learns from, parsed sentences or pairs, once and ahead of training."""

    @abstractmethod
    def stages(self, batch: Any, progress: float) -> Iterator[Stage]:
        """The updates for one batch; each is applied before the next is asked for.

        `progress` is the share of the run's steps that are done.
        """

    def parameter_groups(self) -> dict[str, list[nn.Parameter]]:
        """The parameters that each stage moves."""
        return {"model": list(self.parameters())}

    def fingerprint(self) -> str:
        """A short hash of the weights and the vocabulary."""
        sha = hashlib.sha256("\n".join(self.vocabulary.words).encode(errors="replace"))
        for weight in self.state_dict().values():
            sha.update(weight.cpu().contiguous().numpy().tobytes())
        return sha.hexdigest()[:12]

    def copy(self, config: ModelConfig) -> Self:
        """The same weights and vocabulary, on the CPU, under a configuration that keeps their sizes."""
        with torch.random.fork_rng(devices=[]):
            model = type(self)(config, self.vocabulary)
        try:
            model.load_state_dict(self.state_dict())
        except RuntimeError:
            changed = ", ".join(key for key, value in config if value != getattr(self.config, key))
            raise InputError(
                f"a trained {self.name} cannot change its sizes, as it would by: {changed}"
            ) from None
        return model

    def save(self, folder: str | PathLike[str], *, card: str | None = None, int8: bool = False) -> None:
        """Write a folder that `synsem.load` opens."""
        folder = Path(folder)
        weights = self.state_dict()
        write_tensors(folder / "weights.safetensors", quantise(weights) if int8 else weights)
        words = {"words": self.vocabulary.words, "counts": self.vocabulary.counts}
        write_atomically(folder / "vocabulary.json", dump_document("vocabulary", MODEL_FORMAT, words))
        write_atomically(folder / "card.md", card or f"# {self.name}\n\nSaved without a training record.\n")
        fields = {"model": self.name, "config": self.config.model_dump(mode="json")}
        write_atomically(folder / "config.json", dump_document("model", MODEL_FORMAT, fields))

    @classmethod
    def load(cls, folder: Path, kinds: Mapping[str, type[Self]] | None = None) -> Self:
        """Open a model folder on the CPU, ready for inference. `kinds` are the classes that it may hold."""
        kinds = kinds or {cls.name: cls}
        fields = read_document("model", MODEL_FORMAT, folder / "config.json")
        words = read_document("vocabulary", MODEL_FORMAT, folder / "vocabulary.json")
        weights, _ = read_tensors(folder / "weights.safetensors")
        if fields.get("model") not in kinds:
            raise InputError(f"{folder / 'config.json'}: {unknown('model', fields.get('model'), kinds)}")
        kind = kinds[fields["model"]]
        try:
            with torch.random.fork_rng(devices=[]):  # initialising must not move the caller's random stream
                model = kind(kind.config_class(**fields["config"]), Vocabulary(**words))
            model.load_state_dict(dequantise(weights))
        except (InputError, KeyError, RuntimeError, TypeError) as error:
            raise InputError(f"{folder}: its config, vocabulary and weights do not agree: {error}") from None
        return model.eval()
