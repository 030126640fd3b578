"""Reading YAML parameter files and command-line overrides, remembering where each key stands."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from synsem.errors import InputError
from synsem.text.encodings import decode_text


class ParameterFile:
    """A file's values, and the line of each key."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[tuple[str, ...], int] = {}
        text = decode_text(path)
        try:
            self.values = yaml.safe_load(text) or {}
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            place = f"{path}, line {mark.line + 1}" if mark else str(path)
            raise InputError(f"{place}: this is not YAML: {getattr(error, 'problem', error)}") from None
        if not isinstance(self.values, dict):
            raise InputError(f"{path}, line 1: expected lines of the form `key: value`")
        self._note_lines(yaml.compose(text, yaml.SafeLoader), ())

    def place_of(self, keys: tuple[str, ...]) -> str:
        """The file, and the line of the deepest of these nested keys that it holds."""
        lines = (self._lines.get(keys[:depth]) for depth in range(len(keys), 0, -1))
        line = next(filter(None, lines), None)
        return f"{self.path}, line {line}" if line else str(self.path)

    def _note_lines(self, node: yaml.Node | None, above: tuple[str, ...]) -> None:
        if not isinstance(node, yaml.MappingNode) or len(above) > 4:  # an alias can nest without end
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
        try:
            value = yaml.safe_load(text)
        except yaml.YAMLError:
            raise InputError(f"-p {key}: {text!r} is not a YAML value; put quotes around it") from None
        for part in reversed(key.split(".")):
            value = {part: value}
        overrides = merged(overrides, value)
    return overrides
