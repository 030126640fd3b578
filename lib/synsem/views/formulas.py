"""LaTeX as MathML, which browsers draw with no script and no network."""

import re
import unicodedata
from html import escape, unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

UNCONVERTED = "unconverted"  # the class of a formula that is shown as its source
_SYNONYMS = {  # for what the converter does not know
    r"\\arg(?![a-zA-Z])": r"\\operatorname{arg}",
    r"\\(begin|end)\{aligned\}": r"\\\1{align*}",
}
_PARTS = {"mfrac": 2, "msub": 2, "msup": 2, "msubsup": 3, "mover": 2, "munder": 2, "munderover": 3}
_RULES = {  # browsers stretch these marks badly, so each becomes a border
    "―": "border-top:1px solid;padding-top:0.12em",
    "⏟": "border-bottom:1px solid;border-radius:0 0 0.4em 0.4em;padding:0 0.1em 0.3em;margin-bottom:0.2em",
}
_UNSPACED = {*"|/.‖∅"}
_OPENING = {*"([{"}


def formula(latex: str, *, display: bool = False) -> str:
    """MathML; or the source, marked as unconverted, if it is malformed or has an unknown command."""
    math = _converted(latex, display)
    if math is None:
        return f'<code class="{UNCONVERTED}">{escape(latex)}</code>'
    for node in math.iter():
        node.text = node.text and unescape(node.text)
    for node in [*math.iter()]:
        _spell_variant(node)
        _mend_spacing(node)
        _mend_stretching(node)
    math.set("alttext", " ".join(latex.split()))
    return tostring(math, encoding="unicode", short_empty_elements=False)


def _converted(latex: str, display: bool) -> Element | None:
    braces = re.sub(r"\\.", "", latex)
    for pattern, synonym in _SYNONYMS.items():
        latex = re.sub(pattern, synonym, latex)
    try:
        math = convert_to_element(latex, display="block" if display else "inline")
    except Exception:  # the converter's errors share no other base
        return None
    is_whole = braces.count("{") == braces.count("}") and not any(map(_is_broken, math.iter()))
    return math if is_whole else None


def _is_broken(node: Element) -> bool:
    """The converter passes on what it does not understand."""
    is_unknown = node.tag == "mi" and re.match(r"\\\w|&$", node.text or "")
    return bool(is_unknown) or len(node) != _PARTS.get(node.tag, len(node))


def _spell_variant(node: Element) -> None:
    """Chromium ignores `mathvariant`, so bold, script and double-struck letters need their own characters."""
    variant = node.get("mathvariant", "normal")
    if variant != "normal" and node.text:
        node.text = "".join(
            _styled(letter, variant.upper().replace("BOLD-", "BOLD ")) for letter in node.text
        )


def _styled(letter: str, variant: str) -> str:
    name = re.sub(r"LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    for prefix in ("MATHEMATICAL ", ""):  # a few, such as ℝ, are older than the rest
        try:
            return unicodedata.lookup(f"{prefix}{variant} {name}")
        except KeyError:
            continue
    return letter


def _mend_spacing(node: Element) -> None:
    """As in TeX: none around a slash or a bar, and a thin one between `log` and its argument."""
    if node.tag == "mo" and node.text in _UNSPACED:
        node.attrib |= {"lspace": "0", "rspace": "0"}
    for before, child, after in zip(
        [None, *node], node, [*node][1:] if node.tag == "mrow" else (), strict=False
    ):
        if child.tag in ("mi", "mo") and re.fullmatch(r"[a-z]{2,}", child.text or ""):
            left = "0" if before is None or before.tag == "mo" else "0.17em"
            child.tag = "mo"
            child.attrib |= {"lspace": left, "rspace": "0" if after.text in _OPENING else "0.17em"}


def _mend_stretching(node: Element) -> None:
    if node.tag in ("mover", "munder") and node[1].text in _RULES:
        node.tag, node.attrib = "mrow", {"style": _RULES[node[1].text]}
        del node[1]
    elif node.tag in ("msub", "msup", "msubsup") and node[0].get("minsize"):
        row = Element("mrow")  # a big bracket with a script grows only in a row of its own
        row.extend([node[0], Element("mi")])
        node[0] = row
