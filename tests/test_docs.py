"""The examples in the README and docs/ run and give what they show, and every link leads somewhere.

In Python, a literal in a comment beside or under an expression is its value. In a shell, a comment on a line
of its own is the output of the command above it. A YAML block is the file that its first line names.
"""

import ast
import io
import re
import shlex
import shutil
import sys
import tomllib
import warnings
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import pytest

import synsem
from synsem.cli import app, main
from synsem.lab.corpora.registry import CORPORA, load_corpus
from synsem.lab.experiments.parameter_files import read_overrides
from synsem.lab.experiments.settings import Settings
from synsem.lab.publishing.documents import BLOCKS
from synsem.lab.publishing.reading import anchor
from synsem.lab.studies.scoreboard.replication import planned_runs
from synsem.models.registry import MODELS

ROOT = Path(__file__).parents[1]
PAGES = {p.name: p for p in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
TEXTS = {name: path.read_text(encoding="utf-8") for name, path in PAGES.items()}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
FILES = {
    "notes.md": "# Notes\n\nThe gate was opened by a clerk. Owls have eaten the voles.\n",
    "letters.txt": "The bill was paid.\nA storm damaged the roof.\n",
    "letters/may.txt": "The bill was paid.\nIn May, the nets were closed.\n",
    "reviews.csv": "id,text\n1,The staff fixed my bike.\n",
    "pairs.tsv": "A dog chases a cat.\tThe ball was kicked by a boy.\nA man sings.\tIs the girl asleep?\n",
    "theirs.txt": "A cat was chased by a dog.\nIs a man singing?\n",
}
NEED_THE_BASE_MODEL = ("README.md", "rewriting.md")
# These train, or need real data. Their lines are checked, and not run.
COSTLY = {"run", "fit", "train", "replicate", "ship", "rescore", "benchmark", "docs"}
COSTLY |= {"measure-rewriter", "measure-style", "snli-partial"}

pytestmark = pytest.mark.filterwarnings("ignore:.*so its rates say little")


def blocks(page, language):
    return [code for name, code in FENCE.findall(TEXTS[page]) if name == language]


def pages_with(language):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, language)])


@pytest.fixture
def _project(page, tmp_path, monkeypatch, request):
    """A project of its own, so that nothing is written to the clone, with the files that the page names."""
    if page in NEED_THE_BASE_MODEL:
        request.getfixturevalue("rewriter")
    shutil.copytree(ROOT / "params", tmp_path / "params")
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "outputs/records/rewriter").mkdir(parents=True)
    shown = {code.split("\n")[0].removeprefix("# "): code for code in blocks(page, "yaml")}
    for name, text in (FILES | shown).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SYNSEM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)
    with patch.dict(CORPORA):
        yield
    load_corpus.cache_clear()


def shown_value(statement, lines):
    """A list of the literal in the comment after an expression; empty if there is none, or it is prose."""
    beside = lines[statement.end_lineno - 1].encode()[statement.end_col_offset :].decode().strip()
    comment = beside or lines[statement.end_lineno]
    if isinstance(statement, ast.Expr) and comment.startswith("# "):
        with suppress(SyntaxError, ValueError):
            return [ast.literal_eval(comment[2:])]
    return []


@pages_with("python")
@pytest.mark.usefixtures("_project")
def test_the_python_runs_and_gives_what_it_shows(page):
    script, names = "\n".join(blocks(page, "python")), {"__name__": "page"}
    for statement in ast.parse(script).body:
        if shown := shown_value(statement, script.split("\n")):
            assert [eval(ast.unparse(statement), names)] == shown, ast.unparse(statement)
        else:
            exec(compile(ast.Module([statement], []), page, "exec"), names)


def check_without_running(name, *arguments):
    """Its options parse, and the files, keys, notebooks, rows and models that it names exist."""
    given = app.commands[name].make_context(name, [*arguments]).params
    if "parameters" in given:
        settings = Settings.from_file(given["parameters"], read_overrides(given["overrides"]))
        if given.get("rows"):
            planned_runs(settings, given["rows"])
    if name == "train":
        assert Path(given["corpus"]).exists()
        keys = [word for flag, word in pairwise(arguments) if flag == "-p"]
        assert {*keys} <= MODELS[given["model"]].config_class.model_fields.keys()
    for notebook in given.get("notebooks", ()):
        assert any((ROOT / "notebooks").glob(f"{notebook}*.py")), notebook
    assert given.get("model") in (None, (), *MODELS)


def check_another_program(words):
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    for word in words:
        if re.fullmatch(r"[\w.]+/[\w./]+|\w+\.txt", word):
            assert (ROOT / word).exists(), word
        elif extra := re.fullmatch(r"\.\[(\w+)\]", word):
            assert extra[1] in extras


@pages_with("sh")
@pytest.mark.usefixtures("_project")
def test_the_commands_run_and_print_what_they_show(page, monkeypatch, capsys):
    printed = None
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        if line.startswith("# "):
            assert printed == f"{line[2:]}\n"
            continue
        words, printed = shlex.split(line, comments=True), None
        if "synsem" not in words:
            check_another_program(words)
            continue
        arguments = words[words.index("synsem") + 1 :]
        if COSTLY & {*arguments[:2]}:
            check_without_running(*arguments)
            continue
        piped = f"{words[1]}\n" * (words[0] == "echo")
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(piped.encode()))))
        monkeypatch.setattr(sys, "argv", ["synsem", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        printed, said = capsys.readouterr()
        assert not stop.value.code, f"{line}: {stop.value.code} {said}"
        assert Path(words[words.index("-o") + 1]).stat().st_size if "-o" in words else printed, line


@pytest.mark.usefixtures("rewriter")
def test_the_table_of_constructions_is_what_the_rewriter_writes():
    rows = re.findall(r"^\| `(\w+)` \| ([^|]+[.?]) \| ([^|]+[.?]) \|", TEXTS["rewriting.md"], re.M)
    assert len(rows) == 11
    assert [(to, source, synsem.rewrite(source, to=to).text) for to, source, _ in rows] == rows


@pytest.mark.parametrize("page", PAGES)
def test_every_relative_link_and_anchor_resolves(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", FENCE.sub("", TEXTS[page])):
        path, _, fragment = link.partition("#")
        target = PAGES[page].parent / (path or page)
        assert target.exists(), link
        if fragment:
            headings = re.findall(r"^#+ (.+)", FENCE.sub("", target.read_text(encoding="utf-8")), re.M)
            assert fragment in map(anchor, headings), link


def test_the_readme_lists_every_page_and_chapter():
    chapters = [f"notebooks/{path.stem}.ipynb" for path in (ROOT / "notebooks").glob("[0-9]*.py")]
    pages = [f"docs/{page}" for page in PAGES if page != "README.md"]
    assert [path for path in chapters + pages if f"]({path})" not in TEXTS["README.md"]] == []


def test_the_pages_show_every_block_and_name_every_command():
    everything = "\n".join(TEXTS.values())
    assert {*re.findall(r"<!-- records: (\S+) -->", everything)} == BLOCKS.keys()
    assert [name for name in app.commands if f"synsem {name}" not in everything] == []


def test_every_parameter_has_its_entry():
    keys = {*Settings.model_fields}.union(*(kind.config_class.model_fields for kind in MODELS.values()))
    assert [key for key in sorted(keys) if f"`{key}`" not in TEXTS["parameters.md"] + TEXTS["files.md"]] == []
