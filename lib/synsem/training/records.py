"""A record: the small JSON file that is all a table or a figure needs to know about a run."""

import base64
import gc
import json
import lzma
import subprocess
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from synsem.errors import InputError
from synsem.limits import MAX_UNPACKED_BYTES
from synsem.storage import dump_document, filled, read_document, write_atomically

RECORD_FORMAT = 2
PLAIN_ITEMS = 4096  # characters of JSON; more than that are stored compressed


def _commit() -> str | None:
    """The checkout's commit, marked "-dirty" if the library differs from it; none when installed."""

    def git(*arguments: str) -> str:
        command = ["git", "-C", str(Path(__file__).parents[1]), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    try:
        git("ls-files", "--error-unmatch", "__init__.py")
        commit = git("rev-parse", "--short=12", "HEAD")
        return f"{commit}-dirty" if git("status", "--porcelain", ".") else commit
    except (OSError, subprocess.CalledProcessError):
        return None


@dataclass
class Record:
    """What was run, on what, and how it scored. It holds numbers and settings, never a sentence."""

    name: str
    kind: str  # "run", "shipped" (a run's int8 copy), "guest", "baseline", "corpus" or "benchmark"
    model: str
    corpus: str
    corpus_digest: str
    config: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)  # its settings, with the seed
    revision: int = 1
    rows: list[str] = field(default_factory=list)  # its names in a study's tables
    commit: str | None = field(default_factory=_commit)
    date: str = field(default_factory=lambda: datetime.now(UTC).date().isoformat())
    hardware: dict[str, Any] = field(default_factory=dict)
    cost: dict[str, float] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    curves: list[dict[str, float]] = field(default_factory=list)
    scores: dict[str, dict[str, Any]] = field(default_factory=dict)  # by "protocol/split"
    items: dict[str, dict[str, Any]] = field(default_factory=dict)  # the same, per sentence or pair

    def write(self, path: Path) -> None:
        """Write atomically."""
        fields = asdict(self) | {"items": _packed(self.items)}
        write_atomically(path, dump_document("record", RECORD_FORMAT, fields))

    @classmethod
    def read(cls, path: Path, *, items: bool = True) -> Self:
        """Read a record of any format version so far. Its `items` take nearly all of the time."""
        stored = read_document("record", RECORD_FORMAT, path)
        if not items:
            stored.pop("items", None)
        elif isinstance(stored.get("items"), str):
            stored["items"] = _unpacked(stored["items"], path)
        # A record that names no commit or date must not pass for one of today's.
        return filled(cls, {"commit": None, "date": "", **stored}, f"{path} is not a whole synsem record")


def _packed(items: dict[str, Any]) -> dict[str, Any] | str:
    text = json.dumps(items, separators=(",", ":"))
    return items if len(text) <= PLAIN_ITEMS else base64.b64encode(lzma.compress(text.encode())).decode()


def _unpacked(text: str, path: Path) -> Any:
    try:
        return json.loads(lzma.LZMADecompressor().decompress(base64.b64decode(text), MAX_UNPACKED_BYTES))
    except (ValueError, RecursionError, lzma.LZMAError):
        raise InputError(f"{path} is not a whole synsem record: its items are damaged") from None


def read_records(folders: Iterable[Path]) -> list[Record]:
    """Every record in these folders, by name. Of two with one name, the later folder's counts."""
    was_collecting = gc.isenabled()
    gc.disable()  # items are millions of small lists, and searching them for cycles would double the time
    try:
        records = [Record.read(path) for folder in folders for path in sorted(folder.glob("*.json"))]
    finally:
        if was_collecting:
            gc.enable()
    return list({record.name: record for record in records}.values())
