"""Self-contained HTML pages, and the pictures in them."""

import base64
import io
from collections.abc import Iterable
from html import escape

from matplotlib.figure import Figure

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 72em; margin: 2em auto; padding: 0 1em; color: #222 }
div { overflow-x: auto }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 0.25em 0.7em; border-bottom: 1px solid #ddd }
thead { background: #f3f5f7 }
h2 { margin-top: 1.8em }
"""


def page(title: str, parts: Iterable[str]) -> str:
    """A whole page of these pieces of HTML."""
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>'
    return "\n".join([f"{head}<style>{STYLE}</style>", *parts, "</html>"])


def picture(content: Figure | str, description: str, style: str = "max-width:100%") -> str:
    """A figure or an SVG as an image. Unlike inline SVG, that survives in a notebook that is not trusted."""
    if isinstance(content, Figure):
        content.savefig(buffer := io.BytesIO(), format="png")
        kind, data = "png", buffer.getvalue()
    else:
        kind, data = "svg+xml", content.encode(errors="replace")
    source = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    return f'<img alt="{escape(description)}" style="{style}" src="{source}">'
