"""Where a document's sentences are. Headings, code, tables and all markup between sentences are left out."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby, pairwise

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from synsem.errors import InputError
from synsem.text.layout import split_sentences
from synsem.text.tokens import as_list

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")
_LEAD = re.compile(r"[\s>\ufeff]*(?:\[[ xX]\] +|•\s+|\[\^\w+\]: +)?")  # of a line of a paragraph
_CHUNK = re.compile(r"(?:``[^\n]{1,300}?``|`[^`\n]{1,300}`|\S)+")  # no sentence ends within code
_ENDED = re.compile(r"""[.!?…]["'”’)\]*_]*$""")
_ASIDE = re.compile(r"\([^()]+[.!?]\)")  # a whole sentence in brackets
_OPENS = re.compile(r"(?:The|This|These|There|It|He|She|We|They|You|My|Our|An?|Please|How|What|Why|Can)\b")


def sentence_spans(text: str, *, markdown: bool = True) -> list[tuple[int, int]]:
    """The start and end of each sentence of prose. With `markdown` off, an indented block is not code."""
    spans = []
    for lines in _paragraphs(text, markdown):
        for chunks in _passages(text, lines):
            probe = [re.sub(r"[*_]|`.*`|\s", _masked, chunk[0]) or "x" for chunk in chunks]
            at = 0
            for sentence in split_sentences(" ".join(probe)):
                size = sentence.count(" ") + 1
                start, end = chunks[at].start(), chunks[at + size - 1].end()
                is_aside = bool(_ASIDE.fullmatch(text, start, end))
                spans.append((start + is_aside, end - is_aside))
                at += size
    return spans


def sentences_in(text: str, *, markdown: bool = True) -> list[str]:
    """Those sentences, each on one line."""
    return [re.sub(r"\s*[\r\n][\s>]*", " ", text[a:b]) for a, b in sentence_spans(text, markdown=markdown)]


def as_texts(texts: str | Iterable[str]) -> list[str]:
    """One text or several, as a list."""
    sources = [texts] if isinstance(texts, str) else as_list(texts, "texts")
    for number, text in enumerate(sources, 1):
        if not isinstance(text, str):
            raise InputError(f"text {number} is {text!r:.40}, and should be a string")
    return sources


def _masked(found: re.Match[str]) -> str:
    return "Code" if found[0].startswith("`") else ""


@cache
def _reader(markdown: bool) -> MarkdownIt:
    reader = MarkdownIt("commonmark").enable("table").use(front_matter_plugin).use(dollarmath_plugin)
    return reader.disable(["inline", *([] if markdown else ["code"])])


def _paragraphs(text: str, markdown: bool) -> Iterator[list[tuple[int, int]]]:
    """Each paragraph's lines, without the marks of lists and quotations that lead them."""
    lines = [line.span() for line in _LINE.finditer(text)]
    tokens = _reader(markdown).parse(text.removeprefix("\ufeff"))
    for at, token in enumerate(tokens):
        if token.type != "paragraph_open" or not token.map:
            continue
        (first, last), before = token.map, tokens[at - 1]
        own = lines[first:last]
        opening = tokens[at + 1].content.partition("\n")[0].strip()
        own[0] = (max(own[0][0], text.rfind(opening, *own[0])), own[0][1])
        if before.type == "code_block" and before.map == [first - 1, first]:  # just an indented first line
            own.insert(0, lines[first - 1])
        yield [(lead.end(), end) for start, end in own if (lead := _LEAD.match(text, start, end))]


def _passages(text: str, lines: list[tuple[int, int]]) -> Iterator[list[re.Match[str]]]:
    """A paragraph's words, cut at each line end that is no mere wrap."""
    rows = [(row, text[start:end]) for start, end in lines if (row := [*_CHUNK.finditer(text, start, end)])]
    if not rows:
        return
    width = max(len(line.rstrip()) for _, line in rows)
    is_list = not _ENDED.search(rows[-1][1].rstrip()) and all(line[0].islower() for _, line in rows)
    passage, numbers = 0, [0]
    for (row, line), (following, _) in pairwise(rows):
        word, is_ended = following[0][0], bool(_ENDED.search(row[-1][0]))
        if is_ended:
            probe = f"x {row[-1][0].rstrip('*_')} {word.lstrip('*_`').capitalize()}"
            passage += len(split_sentences(probe)) > 1
        else:
            would_fit = len(line.rstrip()) + len(word) < 0.85 * width
            is_forced = line.rstrip("\r\n").endswith(("  ", "\\"))
            opens = bool(_OPENS.match(word)) and word != "A"
            passage += is_list or (word[0].isupper() and (would_fit or is_forced or opens))
        numbers.append(passage)
    for _, group in groupby(zip(numbers, rows, strict=True), key=lambda pair: pair[0]):
        yield [chunk for _, (row, _) in group for chunk in row]
