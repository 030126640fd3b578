"""Keeping a spreadsheet from running a cell of CSV or TSV, and reading such a cell back."""

import re

_START = re.compile(r"\s*[=+\-@＝＋－＠]")
_AMOUNT = r"[-+] ?[$£€¥]? ?(?>[.,]?\d(?:[\d.,']|\s(?=\d))*(?:e[-+]?\d+)?) ?[%$£€¥]?"
_HARMLESS = re.compile(
    rf"""(?:[^\w"]|_)*+  # marks alone, such as a label's + or -
    | (?-x:{_AMOUNT}) | [-+]inf(?:inity)?
    # No formula has a word straight after a number, and @ only starts a call.
    | (?: (?-x:{_AMOUNT}) \s* (?:°|[^\W\d_]) | @\w ) [^(|]*""",
    re.IGNORECASE | re.VERBOSE,
)


def is_formula(text: str) -> bool:
    """Whether a spreadsheet that opens this cell may calculate it."""
    return bool(_START.match(text)) and not _HARMLESS.fullmatch(text.strip())


def defused(text: str) -> str:
    """The text, behind an apostrophe if it is a formula."""
    return f"'{text}" if is_formula(text) else text


def undefused(cell: str) -> str:
    """The cell without the apostrophe that `defused` gave it."""
    return cell[1:] if cell.startswith("'") and is_formula(cell[1:]) else cell
