"""The body of `synsem rewrite`: a document comes back as it was saved, and a table with more columns."""

import difflib
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from synsem.commands.filters import with_progress
from synsem.commands.options import Input
from synsem.errors import InputError
from synsem.files.encodings import decode_as_saved, encoding_of
from synsem.files.formats import STRUCTURED_SUFFIXES
from synsem.files.streams import Entry, Part, Source
from synsem.files.tables import has_csv_header
from synsem.files.workbooks import is_workbook
from synsem.lab.corpora.own import text_files
from synsem.rewriting.calls import NO_PARAPHRASE, Rewrite, paraphrase, rewrite
from synsem.rewriting.detection import AT_ONCE
from synsem.rewriting.restyling import MOVES
from synsem.rewriting.styles import Style
from synsem.text.documents import sentences_in

ADDED = ("source", "confidence", "reason")


@dataclass
class Job:
    """What to do with each text, and the count so far. `n` asks for paraphrases."""

    options: dict[str, Any]
    n: int | None = None
    changed: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    rates: Any = None  # of a move towards a style

    def answer(self, texts: list[str], *, progress: bool = False) -> list[list[Rewrite]]:
        """Each text's rewrites. One that has none comes back once, with the reason."""
        if self.n is None:
            done = [[each] for each in rewrite(texts, **self.options, progress=progress)]
        else:
            found = paraphrase(texts, self.n, **self.options, progress=progress)
            done = [own or [Rewrite(t, t, reason=NO_PARAPHRASE)] for t, own in zip(texts, found, strict=True)]
        for first, *_ in done:
            self.rates = first.rates
            for sentence in first.sentences or [first] * bool(self.n and first.source.strip()):
                self.changed += sentence.changed
                if sentence.reason:
                    self.reasons[re.sub(r" \(confidence .*?\)", "", sentence.reason)] += 1
        return done

    def summary(self) -> str:
        """The closing count, with the commonest reasons; or with the rates, if it moved towards a style."""
        if self.rates is not None:
            table = self.rates.loc[[*MOVES]].rename_axis(None).to_string(float_format="{:.1%}".format)
            return f"{self.changed:,} sentence(s) changed; rewriting can move only these rates\n{table}"
        lines = [f"{self.changed:,} sentence(s) changed, {self.reasons.total():,} refused"]
        shown = self.reasons.most_common(3)
        if rest := self.reasons.total() - sum(count for _, count in shown):
            shown.append(("for other reasons", rest))
        return "\n".join(lines + [f"{count:8,}  {reason}" for reason, count in shown])


def is_table(data: bytes, suffix: str, given: Input) -> bool:
    """By its name, by the options, or by a first line such as "id,text". All else is a document."""
    if suffix in STRUCTURED_SUFFIXES or given.reading.columns or given.reading.header or is_workbook(data):
        return True
    return not suffix and (has_csv_header(data[:4096].decode(errors="replace")) or data.startswith(b'{"'))


def files_under(folder: Path) -> list[Path]:
    """A folder's documents and tables. A warning names the other files."""
    files, notices = text_files(folder, (".md", ".markdown"))
    for notice in notices:
        warnings.warn(f"{folder}: {notice}", stacklevel=2)
    return files


def rewrite_document(job: Job, name: str, data: bytes, encoding: str | None, *, diff: bool) -> bytes:
    """The document in its own encoding, or else a unified diff in UTF-8."""
    text = decode_as_saved(name, data, encoding=encoding)
    [[done]] = job.answer([text], progress=True)
    if diff:
        return "".join(_diff(name, text, done.text)).encode()
    codec = encoding or encoding_of(data)
    codec = encoding_of(data) if "".encode(codec) else codec  # "utf-16" would write a mark of its own
    before, found, after = data.partition(text.encode(codec))
    if not found:
        raise InputError(f"{name}: it would not come back byte for byte in {codec}; save it as UTF-8")
    return before + done.text.encode(codec) + after


def sentences_of(name: str, data: bytes, encoding: str | None, *, markdown: bool) -> Source:
    """A document as a table of its sentences."""
    text = decode_as_saved(name, data, encoding=encoding)
    found = sentences_in(text, markdown=markdown)
    entries = [Entry(name, row, [sentence], [sentence]) for row, sentence in enumerate(found, 1)]
    return Source([""], [0], iter([entries]), len(entries))


def rewrite_rows(job: Job, source: Source, file: BinaryIO, kind: str) -> None:
    """Each row with a rewrite in its text's place, once for each rewrite; or as a diff, the changed texts."""
    writer = None if kind == "diff" else source.writer(file, kind, ADDED, main=source.indices[0])
    is_whole = isinstance(job.options.get("like"), Style)
    batches = [[*chain(*source.blocks)]] if is_whole else with_progress(source, source.batches(AT_ONCE))
    for batch in batches:
        answers = job.answer([_text_of(entry, source) for entry in batch], progress=is_whole)
        rows = [(entry, done) for entry, own in zip(batch, answers, strict=True) for done in own]
        if writer:
            writer.write(_cells(source, *row) for row in rows)
        else:
            changes = (
                f"@@ row {e.row} @@\n-{done.source}\n+{done.text}\n" for e, done in rows if done.changed
            )
            file.write("".join(changes).encode())


def _text_of(entry: Entry, source: Source) -> str:
    """The cell as it was saved, unless the reader made the sentence, as from a tree."""
    cell = entry.cells[source.indices[0]]
    return cell if isinstance(cell, str) and not isinstance(entry, Part) else entry.texts[0]


def _cells(source: Source, entry: Entry, done: Rewrite) -> list[object]:
    own = source.cells(entry, [done.text] if done.changed else None)
    return [*own, done.source, done.confidence and round(done.confidence, 3), done.reason]


def _diff(name: str, old: str, new: str) -> Iterator[str]:
    before, after = (re.findall(r".*\n|.+", text) for text in (old, new))
    for line in difflib.unified_diff(before, after, name, name):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
