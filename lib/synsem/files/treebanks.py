"""From bracketed trees to the sentences that they spell."""

import re
from collections.abc import Iterator

from synsem.errors import InputError
from synsem.files.tables import Row, Table, tidy
from synsem.text.tokens import detokenise
from synsem.trees.brackets import ROOT, read_trees, with_backslashes
from synsem.trees.escapes import BRACKET_NAMES, BRACKETS
from synsem.trees.nltk_tree import Tree

_COMMENT = re.compile(r"^(?:#|;;|\*x\*)(?![^\s()]*\)).*", re.MULTILINE)
_TOPS = ("", ROOT)
_SILENT = {"-NONE-", "CODE", "-DFL-"}  # traces, and the markup of transcripts
_UNTAGGED_TRACE = re.compile(r"\*(?:[A-Z?]+\*(?:-\d+)?|-\d+)")
_ESCAPE = re.compile(r"\\([/*])")
_BRACKET_NAME = re.compile("|".join(BRACKETS))
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_GLUE = "\x00"  # decode_text lets no control character through


def read_treebank(path: str, text: str) -> Table:
    """Read one sentence for each tree. A tree of nothing but traces or markup is skipped."""
    text = _COMMENT.sub("", text.replace("\ufeff", "").replace("\xa0", " "))
    rows = [
        Row(line, [sentence])
        for tree, line in zip(read_trees(text, origin=path), _first_lines(text), strict=True)
        if (sentence := _sentence(f"{path}, line {line}", tree))
    ]
    if not rows:
        raise InputError(f"{path}: there are no trees with words")
    return Table(path, [""], rows, segmented=True)


def read_tree_cell(where: str, cell: str) -> str:
    """Return the sentence of the one tree in a table's cell."""
    try:
        trees = list(read_trees(cell, origin=""))
    except InputError as error:
        raise InputError(f"{where}: {str(error).partition(': ')[2]}") from None
    if len(trees) != 1 or not (sentence := _sentence(where, trees[0])):
        raise InputError(f"{where}: the cell must hold one bracketed tree, with words")
    return sentence


def _first_lines(text: str) -> Iterator[int]:
    line, depth = 1, 0
    for mark in re.findall(r"[()\n]", text):
        if mark == "(" and not depth:
            yield line
        line += mark == "\n"
        depth += (mark == "(") - (mark == ")")


def _sentence(where: str, tree: Tree) -> str:
    for node in tree.subtrees():
        if not len(node) and node.label() in BRACKETS:  # QuestionBank leaves out the tag: ( -LRB-)
            node.append(node.label())
        nested = any(isinstance(child, Tree) and len(child) and child.label() in _TOPS for child in node)
        if nested and node.label() not in _TOPS:
            raise InputError(f"{where}: another tree starts inside this one; check the closing brackets")
    if not tree.leaves():  # how parsers write a failure
        raise InputError(f"{where}: this is a tree without words")
    text = detokenise(_open_quotes([_token(tag, word) for tag, word in _spoken(tree)]))
    return tidy(re.sub(f" ?{_GLUE} ?", "", text))


def _open_quotes(tokens: list[str]) -> list[str]:
    """Mend quotes that are all tagged as closing, as some of MASC's are."""
    if "``" in tokens:
        return tokens
    quotes = [i for i, token in enumerate(tokens) if token == "''"]
    opening = set(quotes[::2] if len(quotes) % 2 == 0 else [0] if quotes[0] == 0 else [])
    return ["``" if i in opening else token for i, token in enumerate(tokens)]


def _spoken(node: Tree) -> Iterator[tuple[str, str]]:
    if node.label() in _SILENT:
        return
    for child in node:
        if isinstance(child, Tree):
            yield from _spoken(child)
        elif not _UNTAGGED_TRACE.fullmatch(child):
            yield node.label(), child


def _token(tag: str, word: str) -> str:
    """A leaf as `detokenise` expects it. Newer treebanks keep the text's own quotes, and split at hyphens."""
    word = with_backslashes(_ESCAPE.sub(r"\1", word)).translate(_STRAIGHT)
    if tag in ("``", "''"):
        return tag[0] if word in ("'", "`") else tag
    if tag == "HYPH" and word in ("-", "–", "/"):
        return f"{_GLUE}{word}{_GLUE}"
    if word in BRACKETS or word in BRACKET_NAMES:
        return BRACKET_NAMES.get(word, word)
    return _BRACKET_NAME.sub(lambda name: BRACKETS[name[0]], word)
