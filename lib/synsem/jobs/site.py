"""The book and the docs as a static site, from the outputs that the notebooks hold. Nothing is run.

The site has the project's own layout, so a relative link needs only another ending.
"""

import posixpath
import re
import warnings
from functools import partial
from pathlib import Path

import nbformat

from synsem.errors import InputError
from synsem.jobs.project import NO_PROJECT, is_project, project_root
from synsem.storage import write_atomically
from synsem.views.contents import INDEX, relative, site_pages
from synsem.views.reading import Article, markdown_article, notebook_article

PARTS = {0: "Start", 3: "Learning from trees", 11: "Learning from paraphrases", 15: "Beyond the papers"}
REFERENCE = "Reference"
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")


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
