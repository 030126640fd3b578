"""Notebooks and Markdown as HTML for reading. A page needs no script, no server and no network."""

import base64
import re
import unicodedata
from collections.abc import Callable, Collection
from html import escape, unescape
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from xml.etree.ElementTree import Element, tostring

from bs4 import BeautifulSoup
from latex2mathml.converter import convert_to_element
from nbconvert.filters import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

# LaTeX as MathML, which browsers draw with no script and no network.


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
        style = variant.upper().replace("BOLD-", "BOLD ")
        node.text = "".join(_styled(letter, style) for letter in node.text)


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
    row = [*node] if node.tag == "mrow" else []
    for before, child, after in zip([None, *row], row, row[1:], strict=False):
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


WIDGET = "application/vnd.jupyter.widget-view+json"
NO_STILL = '<p class="no-still">A widget stands here: run the notebook to use it.</p>'
STYLE = (
    HtmlFormatter().get_style_defs(".highlight")
    + """
body { font: 17px/1.55 system-ui, sans-serif; color: #222; background: white; margin: 0 }
main { max-width: 56em; margin: 0 auto; padding: 1em 1.2em 3em; min-width: 0; overflow-wrap: break-word }
h1, h2, h3 { line-height: 1.25 } h2 { margin-top: 1.9em }
a { color: #0072b2 } img { max-width: 100% }
pre, code { font-family: ui-monospace, Consolas, "DejaVu Sans Mono", monospace }
code { font-size: 0.87em } pre code { font-size: inherit }
pre { font-size: 13px; line-height: 1.4; margin: 0.7em 0; padding: 0.7em 0.9em; overflow-x: auto }
.highlight { background: none } .highlight pre, .prose pre { background: #f5f6f8; border-radius: 4px }
.output .highlight pre { background: none; border: 1px solid #e4e6ea }
.output { margin: 0.7em 0; overflow-x: auto } .output > pre { margin: 0; white-space: pre-wrap }
.stderr, .no-still { color: #6b6b6b } .error { background: #fdecea }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; margin: 0.6em 0 }
@media screen and (max-width: 700px) { .output > img { max-width: 44em } }
.prose table { display: block; overflow-x: auto }
th, td { padding: 0.25em 0.7em; border-bottom: 1px solid #ddd; text-align: left }
thead { background: #f3f5f7 }
math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", "DejaVu Math TeX Gyre", math }
math[display=block] { overflow: auto hidden; padding: 0.5em 0 }
mtd[columnalign=left] { text-align: left; text-align: -webkit-left }
details { border: 1px solid #ddd; border-radius: 4px; padding: 0.4em 0.9em; margin: 0.7em 0 }
summary { cursor: pointer; color: #0072b2 }
.tag-exercise .highlight pre { border-left: 4px solid #009e73 }
blockquote { margin-left: 0; padding-left: 1em; border-left: 4px solid #ddd }
"""
)

Relink = Callable[[str], str | None]  # from a relative path to the one to use, or to None for no link


class Article(NamedTuple):
    """A page's content, with its title, its sections by anchor, and the formulas left as source."""

    title: str
    html: str
    sections: dict[str, str]
    unconverted: list[str]


def notebook_page(notebook: NotebookNode, title: str, *, beside: Collection[str] = ()) -> str:
    """A self-contained page. Of its relative links, it keeps those to the notebooks named in `beside`."""
    pages = {f"{name}.ipynb": f"{name}.html" for name in beside}
    return whole_page(title, f"<main>{notebook_article(notebook, pages.get).html}</main>")


def whole_page(title: str, body: str, style: str = "") -> str:
    """A document with this body, and the styles that an article needs."""
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="generator" content="synsem">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{STYLE}{style}</style></head>\n<body>{body}</body></html>\n"
    )


def notebook_article(notebook: NotebookNode, relink: Relink) -> Article:
    """A notebook's cells, with the outputs that they hold."""
    writer = _Writer(relink)
    return writer.article("\n".join(map(writer.cell, notebook.cells)))


def markdown_article(text: str, relink: Relink) -> Article:
    """A page of Markdown."""
    writer = _Writer(relink)
    return writer.article(writer.prose(text))


def anchor(heading: str) -> str:
    """A heading's anchor as code hosts make it. Jupyter's anchor for it gives the same."""
    return re.sub(r"[^\w-]", "", heading.strip().lower().replace(" ", "-"))


class _Renderer(IPythonRenderer):
    def inline_math(self, body: str) -> str:
        return formula(body)

    def block_math(self, body: str) -> str:
        return formula(body, display=True)

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(f"\\begin{{{name}}}{body}\\end{{{name}}}")


class _Writer:
    """Writes one page, and keeps track of its headings."""

    def __init__(self, relink: Relink) -> None:
        self.relink, self.renderer = relink, _Renderer(escape=False, exclude_anchor_links=True)
        self.markdown = MarkdownWithMath(self.renderer)
        self.headings: dict[str, tuple[str, str]] = {}  # by anchor: the tag and the text
        self.unconverted: list[str] = []

    def article(self, html: str) -> Article:
        title = next((text for tag, text in self.headings.values() if tag == "h1"), "")
        sections = {name: text for name, (tag, text) in self.headings.items() if tag == "h2"}
        return Article(title, html, sections, self.unconverted)

    def cell(self, cell: NotebookNode) -> str:
        if cell.cell_type == "markdown":
            self.renderer.attachments = cell.get("attachments", {})
            html = self.prose(cell.source)
        elif cell.cell_type == "code" and cell.source.strip():
            outputs = (f'<div class="output">{self.output(output)}</div>' for output in cell.outputs)
            html = self.renderer.block_code(cell.source, "python") + "".join(outputs)
        else:
            return ""
        classes = " ".join(["cell", *(f"tag-{anchor(tag)}" for tag in cell.metadata.get("tags", ()))])
        return f'<div class="{classes}">{html}</div>'

    def output(self, output: NotebookNode) -> str:
        if output.output_type == "stream":
            return _plain(output.text, output.name)
        if output.output_type == "error":
            return _plain("\n".join(output.traceback), "error")
        data = output.data
        if "text/html" in data:
            return data["text/html"]
        if WIDGET in data:
            return NO_STILL
        for kind in ("text/markdown", "text/latex"):
            if kind in data:
                return self.prose(data[kind])
        for kind in ("image/svg+xml", "image/png", "image/jpeg"):
            if kind in data:
                encoded = base64.b64encode(data[kind].encode()).decode() if "svg" in kind else data[kind]
                return f'<img alt="A figure" src="data:{kind};base64,{"".join(encoded.split())}">'
        return _plain(data.get("text/plain", ""), "value")

    def prose(self, text: str) -> str:
        soup = BeautifulSoup(f'<div class="prose">{self.markdown.render(text)}</div>', "html.parser")
        self.unconverted += [code.get_text() for code in soup.select(f".{UNCONVERTED}")]
        for heading in soup.select("h1, h2, h3, h4, h5, h6"):
            first = name = anchor(heading.get_text())
            for number in range(1, len(self.headings) + 1):
                name = f"{first}-{number}" if name in self.headings else name
            heading["id"], self.headings[name] = name, (heading.name, heading.get_text())
        for tag in soup.select("a[href], img[src]"):
            key = "href" if tag.name == "a" else "src"
            if (address := self.address(str(tag[key]))) is not None:
                tag[key] = address
            elif tag.name == "a":
                tag.unwrap()
            else:
                tag.replace_with(str(tag.get("alt", "")))
        return str(soup)

    def address(self, given: str) -> str | None:
        if re.match(r"[a-zA-Z][\w+.-]*:|//", given):
            return given
        parts = urlsplit(given)
        path = self.relink(unquote(parts.path)) if parts.path else ""
        return f"{path}#{anchor(unquote(parts.fragment))}" if parts.fragment and path is not None else path


def _plain(text: str, kind: str) -> str:
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in strip_ansi(text).split("\n"))  # a bar's last
    shown = escape("\n".join(lines).rstrip())
    return f'<pre class="{kind}">{shown}</pre>'
