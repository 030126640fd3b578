"""What the training loop and the model folder need from a network."""

import hashlib
import json
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from synsem.config import Config, ParameterError, unknown
from synsem.errors import InputError
from synsem.nn.examples import Examples
from synsem.nn.weights import Allowance, dump_tensors, misfit, quantise, read_weights
from synsem.storage import dump_document, read_document, write_together
from synsem.text.vocabulary import SPECIALS, Vocabulary

MODEL_FORMAT = 2
SHIPPED = Path(__file__).parents[1] / "pretrained"
UNSTORED = 2**27  # numbers that a model may hold beyond its stored ones, such as a queue of negatives

_CONFIG, _VOCABULARY, _WEIGHTS = "config.json", "vocabulary.json", "weights.safetensors"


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


def means(terms: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Per-sentence terms, averaged over the batch."""
    return {name: value.mean() for name, value in terms.items()}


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
        """Write a folder that `synsem.load` opens. A full disk leaves a model that is there whole."""
        weights = dump_tensors(quantise(self.state_dict()) if int8 else self.state_dict())
        words = {"words": self.vocabulary.words, "counts": self.vocabulary.counts}
        fields = {
            "model": self.name,
            "config": self.config.model_dump(mode="json"),
            "checksums": _checksums(self.vocabulary, weights),
        }
        files: dict[str, bytes | str] = {
            _WEIGHTS: weights,
            _VOCABULARY: dump_document("vocabulary", MODEL_FORMAT, words),
            "card.md": card or f"# {self.name}\n\nSaved without a training record.\n",
            _CONFIG: dump_document("model", MODEL_FORMAT, fields),
        }
        write_together({Path(folder, name): content for name, content in files.items()})

    @classmethod
    def load(cls, folder: Path, kinds: Mapping[str, type[Self]] | None = None) -> Self:
        """Open a model folder on the CPU, ready for inference. `kinds` are the classes that it may hold."""
        kinds = kinds or {cls.name: cls}
        fields = read_document("model", MODEL_FORMAT, folder / _CONFIG)
        if not isinstance(name := fields.get("model"), str) or name not in kinds:
            raise InputError(f"{folder / _CONFIG}: {unknown('model', name, kinds)}")
        config = _stored_config(kinds[name].config_class, fields.get("config"), folder / _CONFIG)
        vocabulary, weights = _stored_vocabulary(folder / _VOCABULARY), read_weights(folder / _WEIGHTS)
        if "checksums" in fields:
            _compare_checksums(fields["checksums"], vocabulary, folder)
        disagreement = f"{folder}: its {_CONFIG}, {_VOCABULARY} and {_WEIGHTS} do not agree"
        room = 2 * sum(map(torch.numel, weights.values())) + UNSTORED
        try:
            # Initialising must not move the caller's random stream.
            with torch.random.fork_rng(devices=[]), Allowance(room):
                model = kinds[name](config, vocabulary)
        except (ArithmeticError, LookupError, RuntimeError, TypeError, ValueError) as error:
            raise InputError(f"{disagreement}: {error}") from None
        if cause := misfit(weights, model.state_dict()):
            raise InputError(f"{disagreement}: {cause}")
        model.load_state_dict(weights)
        return model.eval()


def _stored_config(kind: type[ModelConfig], values: object, path: Path) -> ModelConfig:
    if not isinstance(values, dict):
        raise InputError(f"{path} is not a whole synsem model: its config cannot be {values!r:.40}")
    try:
        return kind(**values)
    except ParameterError as error:
        is_unknown = error.keys and error.keys[0] not in kind.model_fields
        hint = " (if a newer synsem wrote it, upgrade synsem)" if is_unknown else ""
        raise InputError(f"{path}: {error}{hint}") from None


def _stored_vocabulary(path: Path) -> Vocabulary:
    fields = read_document("vocabulary", MODEL_FORMAT, path)
    words, counts = fields.get("words"), fields.get("counts")
    if not isinstance(words, list) or {*map(type, words)} != {str}:
        cause = "its words are not a list of strings"
    elif not isinstance(counts, list) or {*map(type, counts)} != {int} or min(counts) < 0:
        cause = "its counts are not a list of whole numbers"
    elif len(words) != len(counts):
        cause = f"its {len(words):,} words and {len(counts):,} counts do not agree"
    elif tuple(words[: len(SPECIALS)]) != SPECIALS:
        cause = f"its words do not start with {', '.join(SPECIALS)}"
    else:
        return Vocabulary(words, counts)
    raise InputError(f"{path} is not a whole synsem vocabulary: {cause}")


def _checksums(vocabulary: Vocabulary, weights: bytes) -> dict[str, int]:
    """The vocabulary's is of its content and not its file, whose line ends git may change."""
    words = json.dumps([vocabulary.words, vocabulary.counts]).encode()
    return {_VOCABULARY: zlib.crc32(words), _WEIGHTS: zlib.crc32(weights)}


def _compare_checksums(stored: object, vocabulary: Vocabulary, folder: Path) -> None:
    for name, checksum in _checksums(vocabulary, (folder / _WEIGHTS).read_bytes()).items():
        if not isinstance(stored, dict) or stored.get(name) != checksum:
            raise InputError(
                f"{folder / name} and the checksums in {_CONFIG} do not agree: the file is damaged, or "
                "another model's. If you changed it on purpose, delete the checksums."
            )
