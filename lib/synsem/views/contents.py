"""Finding one's way in the site: its contents, the list beside each page, and previous and next."""

import posixpath
from collections.abc import Mapping
from html import escape
from urllib.parse import quote

from synsem.views.reading import Article, whole_page

INDEX = "index.html"
STYLE = """
nav a { text-decoration: none } nav a:hover { text-decoration: underline }
nav ul { list-style: none; padding: 0; margin: 0.3em 0 }
.turn { display: grid; grid-template-columns: 1fr auto 1fr; gap: 1.5em; margin: 1.2em 0; font-size: 15px }
.turn > :last-child { text-align: right }
.contents li { margin: 0.6em 0 } .contents small { display: block } .contents small a { color: #6b6b6b }
.side { display: none }
@media screen and (min-width: 1200px) {
  body:has(.side) { padding-left: 320px }
  .side { display: block; position: fixed; inset: 0 auto 0 0; width: 320px; box-sizing: border-box;
          overflow-y: auto; padding: 1.2em; background: #f5f6f8; font-size: 14px; line-height: 1.3 }
  .side b { display: block; margin-top: 1.2em } .side li { margin: 0.45em 0 }
  .side li li { margin-left: 1.2em } .side li li a { color: #6b6b6b }
  .side [aria-current] { color: #222; font-weight: 600 }
}
@media print { .turn { display: none } }
"""

Parts = Mapping[str, Mapping[str, Article]]  # by a part's title, then by a page's path in the site


def relative(target: str, page: str) -> str:
    """The address by which one path in the site is reached from another."""
    return quote(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{page}")))


def site_pages(parts: Parts) -> dict[str, str]:
    """Each page's HTML by its path, starting with the contents."""
    articles = {path: article for part in parts.values() for path, article in part.items()}
    pages, order = {INDEX: _contents(parts)}, [None, *articles, None]
    for before, (path, article), after in zip(order, articles.items(), order[2:], strict=False):
        links = (
            _link(before, path, f"← {articles[before].title}", 'rel="prev"') if before else "<span></span>",
            _link(INDEX, path, "Contents"),
            _link(after, path, f"{articles[after].title} →", 'rel="next"') if after else "<span></span>",
        )
        turn = f'<nav class="turn">{"".join(links)}</nav>'
        body = f"<main>{turn}{article.html}{turn}</main>{_side(parts, path)}"
        pages[path] = whole_page(f"{article.title} · synsem", body, STYLE)
    return pages


def _contents(parts: Parts) -> str:
    blocks = []
    for title, part in parts.items():
        items = (
            f"<li>{_link(path, INDEX, article.title)}"
            f"<small>{' · '.join(_section_links(path, INDEX, article))}</small></li>"
            for path, article in part.items()
        )
        blocks.append(f"<h2>{escape(title)}</h2><ul>{''.join(items)}</ul>")
    opening = "<h1>synsem</h1><p>Sentence autoencoders that keep syntax apart from content.</p>"
    return whole_page("synsem", f'<main>{opening}<nav class="contents">{"".join(blocks)}</nav></main>', STYLE)


def _side(parts: Parts, page: str) -> str:
    def item(path: str, article: Article) -> str:
        if path != page:
            return f"<li>{_link(path, page, article.title)}</li>"
        current = _link(path, page, article.title, 'aria-current="page"')
        sections = "".join(f"<li>{link}</li>" for link in _section_links(path, page, article))
        return f"<li>{current}<ul>{sections}</ul></li>"

    blocks = (
        f"<b>{escape(title)}</b><ul>{''.join(item(*entry) for entry in part.items())}</ul>"
        for title, part in parts.items()
    )
    return f'<nav class="side">{_link(INDEX, page, "Contents")}{"".join(blocks)}</nav>'


def _section_links(path: str, page: str, article: Article) -> list[str]:
    sections = article.sections.items()
    return [f'<a href="{relative(path, page)}#{name}">{escape(text)}</a>' for name, text in sections]


def _link(target: str, page: str, text: str, more: str = "") -> str:
    return f'<a href="{relative(target, page)}" {more}>{escape(text)}</a>'
