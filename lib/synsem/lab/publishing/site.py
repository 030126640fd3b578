"""The book and the docs as a static site, from the outputs that the notebooks hold. Nothing is run.

The site has the project's own layout, so a relative link needs only another ending.
"""

import posixpath
import re
import warnings
from collections.abc import Mapping
from functools import partial
from html import escape
from pathlib import Path
from urllib.parse import quote

import nbformat

from synsem.errors import InputError
from synsem.lab.experiments.project import NO_PROJECT, is_project, project_root
from synsem.lab.publishing.reading import Article, markdown_article, notebook_article, whole_page
from synsem.storage import write_atomically

PARTS = {0: "Start", 3: "Learning from trees", 11: "Learning from paraphrases", 15: "Beyond the papers"}
REFERENCE = "Reference"
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")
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


def build_site(folder: Path | None = None) -> Path:
    """Write the site, and return the path of its contents. A dead link or a bad formula gets a warning."""
    if not is_project(root := project_root()):
        raise InputError(NO_PROJECT)
    folder, site = folder or root / "outputs" / "book" / "site", _Site(root)
    parts: dict[str, dict[str, Article]] = {}
    for source, page in site.pages.items():
        article, part = site.read(source), REFERENCE
        if number := re.match(r"notebooks/(\d+)", source):
            part = PARTS[max(first for first in PARTS if first <= int(number[1]))]
            article = article._replace(title=f"{int(number[1])}. {article.title}")
        parts.setdefault(part, {})[page] = article
    files = {path: html.encode(errors="replace") for path, html in site_pages(parts).items()} | site.linked
    _check_folder(folder, [*files])
    for path, content in files.items():  # the contents first: they mark the folder as ours
        write_atomically(folder / path, content)
    return folder / INDEX


class _Site:
    """The pages by their sources, and the other files that they link to. Paths count from the project."""

    def __init__(self, root: Path) -> None:
        patterns = ("notebooks/[0-9]*.ipynb", "README.md", "docs/*.md")
        sources = [path.relative_to(root) for pattern in patterns for path in sorted(root.glob(pattern))]
        self.root = root
        self.pages = {path.as_posix(): path.with_suffix(".html").as_posix() for path in sources}
        self.linked: dict[str, bytes] = {}

    def read(self, source: str) -> Article:
        path, relink = self.root / source, partial(self.relink, source)
        try:
            text = path.read_text(encoding="utf-8-sig")
            notebook = nbformat.reads(text, as_version=4) if path.suffix == ".ipynb" else None
        except (ValueError, AttributeError, nbformat.ValidationError) as error:
            raise InputError(f"{path} cannot be read: {error}") from None
        article = markdown_article(text, relink) if notebook is None else notebook_article(notebook, relink)
        for latex in article.unconverted:
            warnings.warn(f"{source}: this formula is shown as its source: {latex}", stacklevel=1)
        return article._replace(title=article.title or path.stem)

    def relink(self, source: str, link: str) -> str | None:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(source), link))
        if target in self.pages:
            return relative(self.pages[target], source)
        file = self.root / target
        if target.startswith(("/", "../")) or not file.exists():
            warnings.warn(f"{source} links to {link}, which is not in the project", stacklevel=1)
        elif file.is_file():
            copy = target if target.lower().endswith(PICTURES) else f"{target}.txt"  # so a browser shows it
            self.linked[copy] = file.read_bytes()
            return relative(copy, source)
        return None


def _check_folder(folder: Path, paths: list[str]) -> None:
    if folder.is_file():
        raise InputError(f"{folder}: this is a file; a site is written as a folder")
    index = folder / INDEX
    if index.is_file() and b'name="generator" content="synsem"' in index.read_bytes()[:200]:
        return
    if taken := [path for path in paths if (folder / path).exists()]:
        raise InputError(f"{folder}: the site would overwrite its {taken[0]}; choose another folder")
