"""Reading YAML parameter files and command-line overrides, remembering where each key stands."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from synsem.errors import InputError
from synsem.files.encodings import decode_text
from synsem.limits import MAX_PARAMETER_CHARACTERS, MAX_PARAMETER_DEPTH


class _UnusableError(yaml.MarkedYAMLError):
    """Well-formed YAML that we cannot take."""


class _Loader(yaml.SafeLoader):
    """Measures each value with its aliases written out, before anything is built."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._level = 0
        self._measures: dict[yaml.Node, tuple[int, int]] = {}  # depth and characters

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        tag = super().resolve(kind, value, implicit)
        return self.DEFAULT_SCALAR_TAG if tag.endswith(":timestamp") else tag  # a date can only be a name

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        mark: Any = event.start_mark
        self._level += 1
        self._check(self._level, 0, mark)
        node: Any = super().compose_node(parent, index)
        self._level -= 1
        if not isinstance(event, yaml.AliasEvent):
            self._measures[node] = self._measure(node)
        elif node not in self._measures:
            raise _UnusableError(problem="this alias holds itself", problem_mark=mark)
        self._check(*self._measures[node], mark)
        return node

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, ArithmeticError):  # whatever Python makes of it
            problem = f"{node.value!r:.60} is not a valid {node.tag.rpartition(':')[2]}"
            raise _UnusableError(problem=problem, problem_mark=node.start_mark) from None

    def _measure(self, node: yaml.Node) -> tuple[int, int]:
        if isinstance(node, yaml.ScalarNode):
            return 1, len(node.value) + 1
        children = chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value
        depths, sizes = zip((0, 1), *map(self._measures.__getitem__, children), strict=True)
        return max(depths) + 1, sum(sizes)

    def _check(self, depth: int, size: int, mark: Any) -> None:
        for count, limit, unit in (
            (depth, MAX_PARAMETER_DEPTH, "levels of nesting"),
            (size, MAX_PARAMETER_CHARACTERS, "characters, with its aliases written out"),
        ):
            if count > limit:
                raise _UnusableError(problem=f"this is over the limit of {limit:,} {unit}", problem_mark=mark)


class ParameterFile:
    """A file's values, and the line of each key."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[tuple[str, ...], int] = {}
        text = decode_text(path)
        try:
            self.values = yaml.load(text, _Loader) or {}
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            place = f"{path}, line {mark.line + 1}" if mark else str(path)
            verdict = "" if isinstance(error, _UnusableError) else "this is not YAML: "
            raise InputError(f"{place}: {verdict}{getattr(error, 'problem', error)}") from None
        if not isinstance(self.values, dict):
            raise InputError(f"{path}, line 1: expected lines of the form `key: value`")
        self._note_lines(yaml.compose(text, _Loader), ())

    def place_of(self, keys: tuple[str, ...]) -> str:
        """The file, and the line of the deepest of these nested keys that it holds."""
        lines = (self._lines.get(keys[:depth]) for depth in range(len(keys), 0, -1))
        line = next(filter(None, lines), None)
        return f"{self.path}, line {line}" if line else str(self.path)

    def _note_lines(self, node: yaml.Node | None, above: tuple[str, ...]) -> None:
        if not isinstance(node, yaml.MappingNode) or len(above) > 4:
            return
        for key, value in node.value:
            keys, line = (*above, str(key.value)), key.start_mark.line + 1
            if not key.tag.endswith((":str", ":merge")):
                raise InputError(f"{self.path}, line {line}: {key.value!r} is not a parameter's name")
            if keys in self._lines:  # YAML would silently keep the later one
                raise InputError(
                    f"{self.path}, line {line}: {key.value} is already set on line {self._lines[keys]}"
                )
            self._lines[keys] = line
            self._note_lines(value, keys)


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """`over` laid on `base`, key by key at every depth."""
    both = dict(base)
    for key, value in over.items():
        nested = isinstance(value, Mapping) and isinstance(both.get(key), Mapping)
        both[key] = merged(both[key], value) if nested else value
    return both


def holds(values: Any, keys: Sequence[str]) -> bool:
    """Whether these nested keys lead to something that `values` sets."""
    if not keys or not isinstance(values, Mapping):
        return True
    return keys[0] in values and holds(values[keys[0]], keys[1:])


def read_overrides(pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """`-p KEY VALUE` pairs. A value is YAML, and a key such as `models.vae.kl_syntax` reaches inside."""
    overrides: dict[str, Any] = {}
    for key, text in pairs:
        if key.count(".") >= MAX_PARAMETER_DEPTH:
            raise InputError(
                f"-p {key:.60}: this is over the limit of {MAX_PARAMETER_DEPTH} levels of nesting"
            )
        try:
            value = yaml.load(text, _Loader)
        except _UnusableError as error:
            raise InputError(f"-p {key}: {error.problem}") from None
        except yaml.YAMLError:
            raise InputError(f"-p {key}: {text!r} is not a YAML value; put quotes around it") from None
        for part in reversed(key.split(".")):
            value = {part: value}
        overrides = merged(overrides, value)
    return overrides
