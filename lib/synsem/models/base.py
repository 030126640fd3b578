"""The public API that every sentence model shares: raw strings in, readable strings out."""

import inspect
import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from synsem.config import unknown
from synsem.errors import InputError
from synsem.limits import (
    MAX_BEAM as MAX_BEAM,
    MAX_MAGNITUDE,
    MAX_SAMPLES,
    MAX_STEPS,
    MAX_TOKENS as MAX_TOKENS,
)
from synsem.nn.gaussian import Gaussian
from synsem.nn.hardware import sharing_cores
from synsem.nn.search import Step, beam_search, roll_out
from synsem.nn.trainable import Trainable
from synsem.text.tokens import as_list, tokenise, tokenise_within

SPACES = ("syntax", "content")
ROWS_AT_ONCE = 256  # in inference, so that memory does not follow the input

Vectors = NDArray[np.float32]


class Latents(NamedTuple):
    """Sentences as vectors: two float32 arrays (n, d), and what a copying model may copy from."""

    syntax: Vectors
    content: Vectors
    words: list[list[str]] | None = None

    def between(self, shares: Sequence[tuple[float, float]]) -> "Latents":
        """A row for each (syntax, content) share of the way from this first row to the second.

        Each gets the words of the end whose content is nearer.
        """
        by_space = np.array(shares, dtype=np.float32).T[..., None]
        syntax, content = (
            (1 - s) * ends[0] + s * ends[1] for s, ends in zip(by_space, self[:2], strict=True)
        )
        return Latents(syntax, content, self.words and [self.words[share >= 0.5] for _, share in shares])


class Search(NamedTuple):
    """How to decode: greedily by default, with a beam, or by sampling at a temperature."""

    beam: int
    temperature: float
    generator: torch.Generator


@contextmanager
def inference() -> Iterator[None]:
    """No gradients, and true float32: cuDNN would round a GRU's products to fewer bits."""
    allowed, torch.backends.cudnn.allow_tf32 = torch.backends.cudnn.allow_tf32, False
    try:
        with torch.inference_mode(), sharing_cores():
            yield
    finally:
        torch.backends.cudnn.allow_tf32 = allowed


class SentenceModel(Trainable):
    """A model with a syntax space and a content space. Inference is in float32."""

    title: ClassVar[str]  # its name in tables
    learns_from: ClassVar[Literal["sentences", "paraphrases", "rewrites"]] = "sentences"
    hottest: ClassVar[float] = 1e30  # a higher temperature counts as this one, which fits in float32

    @property
    @abstractmethod
    def space_sizes(self) -> tuple[int, int]:
        """The widths of the syntax and the content vector."""

    @property
    def can_write(self) -> bool:
        """Whether it has a decoder that writes sentences."""
        try:
            self.decode(Latents(*(np.zeros((0, size), np.float32) for size in self.space_sizes)))  # type: ignore[arg-type]
        except InputError:
            return False
        return True

    @abstractmethod
    def _encode(self, sentences: list[list[str]]) -> Latents:
        """The vectors of tokenised sentences."""

    @abstractmethod
    def report(self, batch: Any) -> dict[str, Tensor]:
        """Per-sentence figures for validation. "loss" is the one that selects the best weights."""

    def posteriors(self, batch: Any) -> dict[str, Gaussian]:
        """The Gaussian spaces that validation watches for collapse, by name."""
        return {}

    def _decode(self, z: Latents, search: Search) -> list[str]:
        raise InputError(f"{self.title} has no decoder that can write sentences")

    def _prior(self, n: int, generator: torch.Generator) -> Latents:
        raise InputError(f"{self.title} has no prior, so there is nothing to sample from; a VAE has one")

    @inference()
    def encode(self, sentences: Iterable[str]) -> Latents:
        """Each sentence's posterior means."""
        return self._encode([tokens_of(text, i) for i, text in enumerate(as_list(sentences))])

    def encode_space(self, sentences: Iterable[str], space: str) -> Vectors:
        """One space's vectors, by the quickest way that the model has."""
        if space not in SPACES:
            raise InputError(unknown("space", space, SPACES))
        return getattr(self.encode(sentences), space)

    @inference()
    def decode(self, z: Latents, *, beam: int = 1, temperature: float = 0.0, seed: int = 0) -> list[str]:
        """A sentence per row: greedy, the best of a `beam`, or sampled if `temperature` is above 0."""
        search = self._search(beam, temperature, seed)
        return self._decode(self._checked(z), search)

    def reconstruct(self, sentences: Iterable[str], **decoding: Any) -> list[str]:
        """Encode, then decode. `decoding` takes the options of `decode`."""
        self._check_options(decoding)
        return self.decode(self.encode(sentences), **decoding)

    def transfer(
        self, *, content: Iterable[str], syntax: Iterable[str] | None = None, **decoding: Any
    ) -> list[str]:
        """Say each `content` sentence in the shape of the `syntax` sentence beside it."""
        self._check_options(decoding)
        if syntax is None:
            raise InputError("transfer needs syntax, a list of exemplars")
        content, syntax = as_list(content, "content"), as_list(syntax, "syntax")
        if len(content) != len(syntax):
            raise InputError(
                f"transfer works pair by pair: got {len(content)} content and {len(syntax)} syntax"
            )
        return self.decode(self.encode(content)._replace(syntax=self.encode(syntax).syntax), **decoding)

    def paraphrase(self, sentence: str, n: int = 5) -> list[Any]:
        """Rewrites with no exemplar, which only Loom can write."""
        raise InputError(f"only Loom paraphrases, and this model is a {self.title}")

    def sample(self, n: int, *, seed: int = 0, **decoding: Any) -> list[str]:
        """Decode `n` draws from the prior."""
        self._check_options(decoding)
        check_count("n", n, 0, MAX_SAMPLES)
        return self.decode(self._prior(int(n), _generator(seed)), seed=seed, **decoding)

    def vary(
        self, sentence: str, *, space: str = "syntax", n: int = 5, seed: int = 0, **decoding: Any
    ) -> list[str]:
        """Decode `n` draws from the prior of one space, with the other held at the sentence's."""
        if space not in SPACES:
            raise InputError(unknown("space", space, SPACES))
        self._check_options(decoding)
        check_count("n", n, 0, MAX_SAMPLES)
        drawn = getattr(self._prior(int(n), _generator(seed)), space)
        held = self.encode([sentence] * int(n))
        return self.decode(held._replace(**{space: drawn}), seed=seed, **decoding)

    def interpolate(
        self, a: str, b: str, *, space: str = "syntax", steps: int = 7, **decoding: Any
    ) -> list[str]:
        """Walk in a straight line from `a` to `b`, ends included. A space that does not move stays a's."""
        self._check_options(decoding)
        check_count("steps", steps, 2, MAX_STEPS)
        shares = [shares_of(space, share) for share in np.linspace(0, 1, steps).tolist()]
        return self.decode(self.encode([a, b]).between(shares), **decoding)

    def unknown_words(self, sentence: str) -> list[str]:
        """The words of this sentence that the model can only read as `<unk>`."""
        return list(dict.fromkeys(token for token in tokenise(sentence) if token not in self.vocabulary))

    def _check_options(self, decoding: dict[str, Any]) -> None:
        """Refuse what `decode` does not take, such as Loom's options elsewhere, before any work is done."""
        taken = inspect.signature(self.decode).parameters.values()
        if any(option.kind == option.VAR_KEYWORD for option in taken):
            return
        options = [option.name for option in taken][1:]
        for name in decoding:
            if name not in options:
                raise InputError(f"{self.title}: {unknown('option', name, options)}")

    def _search(self, beam: int, temperature: float, seed: int) -> Search:
        check_count("beam", beam, 1, MAX_BEAM)
        if not isinstance(temperature, Real) or not 0 <= temperature < math.inf:
            raise InputError(f"temperature must be a number of 0 or more, not {temperature!r:.60}")
        if beam > 1 and temperature:
            raise InputError("choose a beam or a temperature, not both")
        return Search(int(beam), float(min(temperature, self.hottest)), _generator(seed))

    def _write(self, step: Step, states: Tensor, search: Search) -> list[str]:
        """Search from each of a decoder's initial states."""
        limit = 2 * self.config.max_length
        written: list[list[int]] = []
        for state in states.split(max(1, ROWS_AT_ONCE // search.beam)) if len(states) else ():
            if search.beam > 1:
                written += beam_search(step, state, limit, width=search.beam)
            else:
                written += roll_out(
                    step, state, limit, temperature=search.temperature, generator=search.generator
                )
        return [self.vocabulary.sentence(ids) for ids in written]

    def _checked(self, z: Latents) -> Latents:
        if not isinstance(z, Latents):
            raise InputError(f"decode takes synsem.Latents, as encode returns them, not {type(z).__name__}")
        try:
            with np.errstate(over="ignore"):
                syntax, content = (np.array(vectors, dtype=np.float32) for vectors in (z.syntax, z.content))
        except (OverflowError, RuntimeError, TypeError, ValueError) as error:
            raise InputError(f"the vectors must be matrices of numbers: {error}") from None
        for name, vectors, size in zip(SPACES, (syntax, content), self.space_sizes, strict=True):
            if vectors.ndim != 2 or vectors.shape[1] != size:
                raise InputError(f"the {name} vectors must have the shape (n, {size}), not {vectors.shape}")
            if not np.isfinite(vectors).all():
                raise InputError(f"the {name} vectors hold a value that is not finite")
            if max(vectors.max(initial=0), -vectors.min(initial=0)) > MAX_MAGNITUDE:
                raise InputError(f"the {name} vectors hold a value beyond the limit of ±{MAX_MAGNITUDE:,}")
        if len(syntax) != len(content):
            raise InputError(f"got {len(syntax)} syntax vectors but {len(content)} content vectors")
        return Latents(syntax, content, z.words)


def shares_of(space: str, share: float) -> tuple[float, float]:
    """How far syntax and content have moved, when one space or "both" have moved this far."""
    if space not in (*SPACES, "both"):
        raise InputError(unknown("space", space, (*SPACES, "both")))
    return share * (space != "content"), share * (space != "syntax")


def tokens_of(text: str, index: int) -> list[str]:
    """The tokens of the sentence at `index`, which may be neither empty nor overlong."""
    tokens = tokenise_within(text, index, MAX_TOKENS)
    if not tokens:
        raise InputError(f"sentence {index + 1} is empty")
    return tokens


def _generator(seed: int) -> torch.Generator:
    check_count("seed", seed, 0, 2**63)
    return torch.Generator().manual_seed(int(seed))


def check_count(name: str, value: object, least: int, most: float = math.inf) -> None:
    """Refuse an argument that is no whole number within these bounds."""
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        bounds = f"of {least} or more" if most == math.inf else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {bounds}, not {value!r:.60}")
