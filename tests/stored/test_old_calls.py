"""Code that was written against a release still works."""

import inspect
import re
import runpy
import sys
from importlib import import_module
from pathlib import Path

import pytest

from synsem.cli import app
from synsem.lab.corpora import sentence_corpora

pytestmark = pytest.mark.filterwarnings("ignore:synsem.* has moved:DeprecationWarning")
LISTING = runpy.run_path(str(Path(__file__).with_name("list_surface.py")))


def signature(text):
    return inspect.signature(eval(f"lambda {text[1:-1].replace('=', '=None')}: None"))


def takes_every_call(old, new):
    """Whether what a function with the parameters `old` took, one with `new` takes in the same way."""
    if old == new:
        return True
    then, now = signature(old).parameters.values(), signature(new)
    in_order = [p.name for p in then if p.kind <= p.POSITIONAL_OR_KEYWORD]
    required = [
        p for p in then if p.default is p.empty and p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)
    ]
    unnamed = [p.name for p in then if p.kind == p.POSITIONAL_ONLY]
    named = [p.name for p in then if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    try:
        placed = now.bind_partial(*in_order).arguments
        now.bind(*unnamed, **dict.fromkeys(named))
        now.bind(*unnamed, **{p.name: None for p in required})
    except TypeError:
        return False
    starred = {p.kind for p in then} & {inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD}
    return all(k == v for k, v in placed.items()) and starred <= {p.kind for p in now.parameters.values()}


def is_kept(owner, line):
    name, rest = re.fullmatch(r" ?(\w+)(.*)", line).groups()
    if not hasattr(owner, name):
        return False
    if rest.startswith("{"):
        return {*re.findall(r"\w+", rest)} <= {*getattr(owner, name).model_fields}
    value = getattr(owner, name)
    now = LISTING["parameters"](value)
    if inspect.isclass(value) and now == "(*args,**kwargs)" != rest:  # early 3.11 reports a base's __new__
        now = LISTING["parameters"](value.__init__)
    return not rest or takes_every_call(rest, now)


def losses(lines):
    """The lines of a surface that today's library breaks. A name may move, if it is passed on."""
    for line in lines:
        if line.startswith("["):
            section = line[1:-1]
        elif section == "commands":
            name, *flags = line.split()
            options = app.commands[name].params if name in app.commands else None
            if options is None or {*flags} - {f for p in options for f in (*p.opts, *p.secondary_opts)}:
                yield line
        else:
            module = import_module(section)
            if not line.startswith(" "):
                kind = getattr(module, re.match(r"\w+", line)[0], None)
            if not is_kept(kind if line.startswith(" ") else module, line):
                yield f"{section}: {line}"


def test_the_script_runs(release):
    runpy.run_path(str(release / "script.py"))


def test_every_name_argument_key_and_flag_is_still_there(release):
    assert [*losses((release / "surface.txt").read_text(encoding="utf-8").splitlines())] == []


def test_an_old_path_names_its_new_home_and_shares_its_names(monkeypatch):
    monkeypatch.delitem(sys.modules, "synsem.corpora.snli", raising=False)
    with pytest.warns(DeprecationWarning, match=r"snli has moved to synsem\.lab\.corpora") as caught:
        from synsem.corpora.snli import TERMS
    assert caught[-1].filename == __file__
    assert TERMS is sentence_corpora.SNLI_TERMS
    monkeypatch.setattr("synsem.corpora.snli.TERMS", "mine")
    assert sentence_corpora.SNLI_TERMS == "mine"
    exec("from synsem.corpora.snli import *", names := {})
    assert {"TERMS", "snli_partial"} <= names.keys()
    with pytest.raises(ModuleNotFoundError):
        import_module("synsem.corpora.never")


@pytest.mark.parametrize(
    "lines",
    [
        ["[synsem]", "gone"],
        ["[synsem.storage]", "write_atomically(path,content,mode=)"],
        ["[synsem.training.config]", "TrainingConfig{steps,gone}"],
        ["[synsem.training.records]", "Record", " gone()"],
        ["[commands]", "run --gone"],
        ["[commands]", "gone"],
    ],
)
def test_a_loss_is_noticed(lines):
    assert len([*losses(lines)]) == 1


@pytest.mark.parametrize(
    ("new", "is_fine"),
    [
        ("(a,b=,d=,*,c=,e=)", True),
        ("(a=,b=,c=)", True),
        ("(a,d=,b=,*,c=)", False),
        ("(a,b,*,c=)", False),
        ("(a,*,b=,c=)", False),
        ("(a,b=,*,c=,e)", False),
        ("(x,b=,*,c=)", False),
    ],
)
def test_parameters_may_only_be_added_or_made_optional(new, is_fine):
    assert takes_every_call("(a,b=,*,c=)", new) == is_fine
