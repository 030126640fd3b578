"""Each case has a process of its own, since NLTK is imported only once in each."""

import subprocess
import sys

import pytest

OURS = "from synsem.trees.nltk_tree import Tree"
NAMES = """
import nltk
for name in dir(nltk):
    value = vars(nltk)[name]
    is_named = type(value).__name__ in ("module", "type", "function")
    print(name, type(value), is_named and (getattr(value, "__module__", ""), value.__name__))
"""
INTERRUPTED = """
import sys
class Interrupt:
    def find_spec(self, name, *_):
        if name == "nltk.collocations":
            sys.meta_path.remove(self)
            raise KeyboardInterrupt
sys.meta_path.insert(0, Interrupt())
try:
    import nltk
except KeyboardInterrupt:
    print("again")
"""
THREADS = """
from importlib import import_module
from concurrent.futures import ThreadPoolExecutor
found = ThreadPoolExecutor(4).map(lambda _: import_module("nltk").download, range(4))
print(len({*found}))
"""


def printed(*lines):
    program = "\n".join(lines)
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout


def test_nltk_then_has_the_names_of_a_plain_import():
    plain = printed(NAMES)
    assert "word_tokenize" in plain
    assert printed(OURS, NAMES) == plain


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ("from nltk.data import find; import nltk; print(nltk.downloader.nltk.data.find is find)", "True"),
        ("import nltk.tree; print(nltk.internals.__name__)", "nltk.internals"),
        ("from nltk import *; print(*ngrams('ab', 1))", "('a',) ('b',)"),
        (INTERRUPTED, "again"),
        (THREADS, "1"),
    ],
    ids=["a module", "the trees", "a star", "an interrupt", "threads"],
)
def test_any_first_use_gets_the_whole_package(use, expected):
    lines = printed(
        OURS, "ours = Tree", use, "import nltk; print(nltk.Tree is ours, hasattr(nltk, 'nothing'))"
    )
    assert lines.splitlines() == [expected, "True False"]
