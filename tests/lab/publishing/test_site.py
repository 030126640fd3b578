"""The static site: of the committed book, and of small books made here."""

import re
import warnings
from urllib.parse import unquote, urlsplit

import jupytext
import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from synsem.errors import InputError
from synsem.lab.experiments import project
from synsem.lab.publishing.reading import WIDGET, markdown_article, notebook_page
from synsem.lab.publishing.site import build_site

ROOT = project.project_root()


def soup_of(html):
    return BeautifulSoup(html, "html.parser")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Its folder, and each page by its path. A dead link or a bad formula warns, and so fails here."""
    folder = tmp_path_factory.mktemp("site").resolve()
    with warnings.catch_warnings():
        warnings.filterwarnings("error", module="synsem")
        build_site(folder)
    return folder, {path: soup_of(path.read_bytes()) for path in folder.rglob("*.html")}


@pytest.fixture
def book(tmp_path, monkeypatch):
    """Makes a project of one notebook."""

    def make(*cells):
        for name in ("notebooks", "params"):
            (tmp_path / "book" / name).mkdir(parents=True, exist_ok=True)
        nbformat.write(new_notebook(cells=[*cells]), tmp_path / "book/notebooks/20_mine.ipynb")
        monkeypatch.chdir(tmp_path / "book")
        return tmp_path / "book"

    return make


def test_every_link_and_picture_leads_somewhere(site):
    _, pages = site
    anchors = {path: {tag["id"] for tag in page.find_all(id=True)} for path, page in pages.items()}
    for path, page in pages.items():
        for tag in page.find_all(["a", "img"]):
            address = urlsplit(tag.get("href") or tag["src"])
            if not address.scheme:
                target = (path.parent / unquote(address.path)).resolve() if address.path else path
                assert target.is_file(), (path, address)
                assert not address.fragment or address.fragment in anchors[target], (path, address)


def test_no_page_loads_anything_from_elsewhere(site):
    for path, page in site[1].items():
        assert not page.find_all(["script", "link", "iframe", "object", "embed"]), path
        assert all(urlsplit(tag["src"]).scheme in ("", "data") for tag in page.find_all(src=True)), path
        assert not any(re.search(r"@import|url\(", style.text) for style in page.find_all("style")), path


def test_no_formula_is_left_as_source(site):
    for path, page in site[1].items():
        texts = (text for prose in page.find_all(class_="prose") for text in prose.find_all(string=True))
        left = [
            text for text in texts if re.search(r"\$|\\\w", text) and not text.find_parent(["code", "pre"])
        ]
        assert not left, path
    assert len(site[1][site[0] / "notebooks/03_vae.html"].find_all("math")) > 10


@pytest.mark.parametrize("source", sorted(ROOT.glob("notebooks/[0-9]*.py")), ids=lambda path: path.stem)
def test_the_sources_formulas_convert_and_their_solutions_are_folded(source):
    for cell in jupytext.read(source).cells:
        if cell.cell_type == "markdown":
            article = markdown_article(cell.source, str)
            assert not article.unconverted
            assert article.html.count('display="block"') == cell.source.count("$$") / 2, cell.source
            if "solution" in cell.metadata.get("tags", ()):
                page = soup_of(article.html)
                assert page.select("details:not([open]) pre") == page.select("pre") != []


def test_next_walks_the_contents_and_previous_walks_back(site):
    folder, pages = site
    contents = pages[folder / "index.html"]
    firsts = {heading.text: heading.find_next("a")["href"] for heading in contents.select("h2")}
    assert firsts == {
        "Start": "notebooks/00_tour.html",
        "Learning from trees": "notebooks/03_vae.html",
        "Learning from paraphrases": "notebooks/11_vgvae.html",
        "Beyond the papers": "notebooks/15_loom.html",
        "Reference": "README.html",
    }
    listed = [folder / link["href"] for link in contents.select("li > a")]
    assert {*listed} == pages.keys() - {folder / "index.html"}
    for direction, order in (("next", listed), ("prev", listed[::-1])):
        links = [pages[path].find("a", rel=direction) for path in order]
        reached = [
            link and (path.parent / link["href"]).resolve() for path, link in zip(order, links, strict=True)
        ]
        assert reached == [*order[1:], None]


def test_a_dead_link_and_a_bad_formula_are_reported(book):
    root = book(new_markdown_cell(r"[gone](21_no.ipynb), [out](../../secret.txt) and $\nosuch x$"))
    (root.parent / "secret.txt").write_text("private", encoding="utf-8")
    with pytest.warns(UserWarning) as caught:
        index = build_site()
    for expected in ("21_no.ipynb", "secret.txt", r"\nosuch x"):
        assert any(expected in str(warning.message) for warning in caught)
    assert index == root / "outputs/book/site/index.html"
    assert not soup_of((index.parent / "notebooks/20_mine.html").read_bytes()).select(".prose a")


def test_it_rebuilds_its_own_folder_and_refuses_anothers(book, tmp_path):
    book(new_markdown_cell("# First"))
    build_site(tmp_path / "site")
    book(new_markdown_cell("# Second"))
    assert b"20. Second" in build_site(tmp_path / "site").read_bytes()
    (tmp_path / "index.html").write_bytes(b"mine")
    with pytest.raises(InputError, match="would overwrite its index"):
        build_site(tmp_path)
    assert (tmp_path / "index.html").read_bytes() == b"mine"


@pytest.mark.parametrize("content", [b'{"cells": [', b"[]", b"{}", b"\xff\xfe"])
def test_a_broken_notebook_is_named(book, content):
    (book() / "notebooks/20_mine.ipynb").write_bytes(content)
    with pytest.raises(InputError, match="20_mine"):
        build_site()


def test_outside_a_project_it_points_to_init(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        project, "__file__", str(tmp_path / "site-packages/synsem/lab/experiments/project.py")
    )
    with pytest.raises(InputError, match="synsem init"):
        build_site()


def test_a_page_by_itself_shows_each_kind_of_output():
    outputs = [
        new_output("stream", name="stderr", text="10%\r\x1b[1m100%\x1b[0m <unk>\r\n"),
        new_output("display_data", {"text/html": "<b>$5 or $6</b>", WIDGET: {}, "text/plain": "hidden"}),
        new_output("display_data", {WIDGET: {}, "text/plain": "hidden"}),
        new_output("display_data", {"text/markdown": "$x$", "text/plain": "hidden"}),
        new_output("display_data", {"image/png": "AAAA\n", "text/plain": "hidden"}),
    ]
    links = new_markdown_cell("## On it\n[a](01_a.ipynb#On-it) [b](02_b.ipynb) [c](https://example.org/c.md)")
    notebook = new_notebook(cells=[links, new_code_cell("x < 1", outputs=outputs)])
    page = soup_of(notebook_page(notebook, "Mine", beside=["01_a"]))
    assert [link["href"] for link in page.select("a")] == ["01_a.html#on-it", "https://example.org/c.md"]
    assert page.h2["id"] == "on-it"
    stream, still, bare, _, _ = page.select(".output")
    assert (stream.text, still.text) == ("100% <unk>", "$5 or $6")
    assert "run the notebook" in bare.text
    assert (page.math.text, page.img["src"]) == ("x", "data:image/png;base64,AAAA")
    assert "hidden" not in page.body.text
