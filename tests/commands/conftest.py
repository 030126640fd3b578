import io
import sys
import warnings

import pytest

from synsem.cli import main


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    """Runs `main` as a shell does. `stdin` is a pipe's text, or the path of a file after `<`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)

    def run(*arguments, stdin="", fails=False):
        raw = io.BytesIO(stdin.encode()) if isinstance(stdin, str) else io.FileIO(stdin)
        monkeypatch.setattr(sys, "argv", ["synsem", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(raw)))
        with raw, pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert bool(stop.value.code) == fails, stop.value.code
        return (stop.value.code if isinstance(stop.value.code, str) else err.strip()) if fails else out

    return run
