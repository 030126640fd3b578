"""What the training loop and the model folder need from a network.

Weights on disk are safetensors, in float32 or with matrices rounded to 8 bits. They are never a pickle.
"""

import hashlib
import json
import math
import warnings
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, Self, TypeVar

import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from synsem.config import Config, ParameterError, unknown
from synsem.errors import InputError
from synsem.nn.examples import Examples
from synsem.storage import dump_document, read_document, read_into, write_atomically, write_together
from synsem.text.vocabulary import SPECIALS, Vocabulary

_SCALE = ".scale"
LONG = 4096  # such as a bias for every word


def dump_tensors(tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None) -> bytes:
    """A safetensors file's content, from any device."""
    return save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}, metadata)


def write_tensors(path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    """Write atomically, from any device."""
    write_atomically(path, dump_tensors(tensors, metadata))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """The file's tensors, on the CPU, and its metadata."""
    if not Path(path).is_file():
        raise InputError(f"{path} is missing: it should hold weights as safetensors")
    try:
        with safe_open(path, framework="pt") as file:
            names = file.keys()
            # Copies, since the originals keep the file mapped, and Windows cannot replace such a file.
            return {name: file.get_tensor(name).clone() for name in names}, file.metadata() or {}
    except (SafetensorError, OSError) as error:
        raise InputError(f"{path} is not a whole safetensors file: {error}") from None


def read_weights(path: Path) -> dict[str, Tensor]:
    """A model's weights, no longer in int8, and all finite."""
    packed, _ = read_tensors(path)
    for name, tensor in packed.items():
        if tensor.dtype == torch.int8:
            scale = packed.get(name + _SCALE)
            if scale is None or tensor.dim() != 2 or scale.shape != (len(tensor), 1):
                raise InputError(f"{path} is damaged: {name} is in int8, and lacks a scale for each row")
        elif not tensor.float().isfinite().all():
            raise InputError(f"{path} is damaged: {name} holds a value that is not finite")
    return dequantise(packed)


def quantise(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Each matrix as int8 with one scale per row: a quarter of the size. Long vectors lose half."""
    packed = {}
    for name, weight in weights.items():
        if weight.dim() == 2 and weight.is_floating_point():
            scale = weight.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
            packed[name], packed[name + _SCALE] = (weight / scale).round().to(torch.int8), scale
        elif weight.dim() == 1 and weight.is_floating_point() and len(weight) >= LONG:
            packed[name] = weight.half()
        else:
            packed[name] = weight
    return packed


def dequantise(packed: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Undo `quantise`; all but the int8 matrices pass through."""
    scales = {name + _SCALE for name, tensor in packed.items() if tensor.dtype == torch.int8}
    return {
        name: tensor * packed[name + _SCALE] if tensor.dtype == torch.int8 else tensor
        for name, tensor in packed.items()
        if name not in scales
    }


def misfit(stored: Mapping[str, Tensor], wanted: Mapping[str, Tensor]) -> str | None:
    """The first way in which stored weights differ from those that a network has room for."""
    for name, weight in wanted.items():
        if name not in stored:
            return f"the weights lack {name}"
        if stored[name].shape != weight.shape:
            return f"{name} is stored as {[*stored[name].shape]}, and should be {[*weight.shape]}"
        if stored[name].is_floating_point() != weight.is_floating_point():
            return f"{name} is stored as {stored[name].dtype}, and should be {weight.dtype}"
    return next((f"the model has no place for {name}" for name in stored if name not in wanted), None)


class Allowance(TorchFunctionMode):
    """Within it, asking for more than `numbers` numbers in all is an error, before their memory is taken.

    Building a network on the meta device would tell its size too, but costs seconds of imports.
    """

    def __init__(self, numbers: int) -> None:
        super().__init__()
        self.left = numbers

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if args and func in (torch.empty, torch.zeros, torch.ones, torch.full, torch.randn, torch.eye):
            shape = args[0] if isinstance(args[0], Sequence) else args
            self.left -= math.prod((shape[0], shape[-1]) if func is torch.eye else shape)
            if self.left < 0:
                raise InputError("the config asks for far more numbers than the weights hold")
        return func(*args, **kwargs or {})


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
    def is_users(cls) -> bool:
        """Whether the class was defined outside this package."""
        return not cls.__module__.startswith("synsem.")

    @classmethod
    def descendants(cls) -> list[type[Self]]:
        """Every subclass that has been defined so far. Of two with one parent, the later comes last."""
        return [each for child in cls.__subclasses__() for each in (child, *child.descendants())]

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
        } | ({"class": type(self).__name__} if self.is_users() else {})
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
        fields = read_document("model", MODEL_FORMAT, folder / _CONFIG)
        kind = cls._stored_class(fields, kinds or {cls.name: cls}, folder / _CONFIG)
        config = stored_config(kind.config_class, fields.get("config"), folder / _CONFIG)
        vocabulary, weights = _stored_vocabulary(folder / _VOCABULARY), read_weights(folder / _WEIGHTS)
        if "checksums" in fields:
            _compare_checksums(fields["checksums"], vocabulary, folder)
        disagreement = f"{folder}: its {_CONFIG}, {_VOCABULARY} and {_WEIGHTS} do not agree"
        room = 2 * sum(map(torch.numel, weights.values())) + UNSTORED
        try:
            # Initialising must not move the caller's random stream.
            with torch.random.fork_rng(devices=[]), Allowance(room):
                model = kind(config, vocabulary)
        except (ArithmeticError, LookupError, RuntimeError, TypeError, ValueError) as error:
            raise InputError(f"{disagreement}: {error}") from None
        if cause := misfit(weights, model.state_dict()):
            raise InputError(f"{disagreement}: {cause}")
        model.load_state_dict(weights)
        return model.eval()

    @classmethod
    def _stored_class(
        cls, fields: Mapping[str, Any], kinds: Mapping[str, type[Self]], path: Path
    ) -> type[Self]:
        """A folder only names a user's class. No code is ever read from it."""
        name, users = fields.get("model"), fields.get("class")
        known = [kinds[name]] if isinstance(name, str) and name in kinds else []
        for kind in (*known, *reversed(cls.descendants())) if users else ():
            if (kind.__name__, getattr(kind, "name", None)) == (users, name):
                return kind
        advice = (
            f"it was saved by the class {users}: define that first, or pass --model-class FILE.py:{users}"
        )
        if not known:
            raise InputError(f"{path}: {advice if users else unknown('model', name, kinds)}")
        if users:
            warnings.warn(f"{path} is opened as a {known[0].__name__}, but {advice}", stacklevel=4)
        return known[0]


Stored = TypeVar("Stored", bound=ModelConfig)


def stored_config(kind: type[Stored], values: object, path: Path) -> Stored:
    """A configuration from what the file at `path` holds, which an error names."""
    if not isinstance(values, dict):
        raise InputError(f"{path} is not a whole synsem model: its config cannot be {values!r:.40}")
    try:
        return kind(**values)
    except ParameterError as error:
        is_unknown = error.keys and error.keys[0] not in kind.model_fields
        hint = " (if a newer synsem wrote it, upgrade synsem)" if is_unknown else ""
        raise InputError(f"{path}: {error}{hint}") from None


@dataclass
class _Counted:
    words: list[str]
    counts: list[NonNegativeInt]


def _stored_vocabulary(path: Path) -> Vocabulary:
    stored = read_into(_Counted, "vocabulary", MODEL_FORMAT, path)
    words, counts = stored.words, stored.counts
    if len(words) != len(counts):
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
