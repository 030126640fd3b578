import csv
import subprocess
import sys

import pytest

from synsem.errors import InputError
from synsem.lab.experiments.settings import Settings
from synsem.lab.experiments.workers import Shard
from synsem.lab.studies.sweeps import tasks_of
from synsem.training.records import Record

# A learning rate of 1e30 diverges.
SWEEP = """profile: smoke
steps: 4
seeds: [0]
grid:
  lone-encoder:
    learning_rate: [1e30, 1e-2, 0.01, 1e-3]
    max_length: 12
"""


def run(folder, *options):
    command = [sys.executable, "-m", "synsem", "run", "sweep.yaml", "-p", "output_dir", folder, *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_shards_share_a_sweep_and_a_failure_stops_nothing_and_no_run_is_done_twice(tmp_path):
    (tmp_path / "sweep.yaml").write_text(SWEEP)
    first = run(tmp_path, "--shard", "1/2")
    assert first.returncode == 1
    assert (
        "learning_rate=1e30 max_length=12 seed=0: lone-encoder's loss is not finite"
        in first.stderr.splitlines()[-1]
    )
    [done] = tmp_path.glob("runs/*/record.json")
    written = done.stat().st_mtime_ns

    second = run(tmp_path, "--jobs", "2")
    assert "2 of those remain" in second.stderr
    assert done.stat().st_mtime_ns == written
    with (tmp_path / "book/smoke/sweep.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [(row["learning_rate"], bool(row["run"])) for row in rows] == [
        ("1e30", False),
        ("1e-2", True),
        ("1e-3", True),
    ]
    record = Record.read(tmp_path / "runs" / rows[2]["run"] / "record.json")
    assert record.training["learning_rate"] == 0.001
    assert float(rows[2]["neighbours/dev/content_f1"]) == record.scores["neighbours/dev"]["content_f1"]
    assert not any(key.endswith("/test") for key in record.scores)
    page = (tmp_path / "book/smoke/sweep.html").read_text(encoding="utf-8")
    assert (page.count("1 of 1"), page.count("0 of 1")) == (2, 1)


def test_a_grid_is_every_combination_for_every_seed():
    grid = {"vae": {"kl_syntax": [0.1, 0.2], "hidden_size": [8, 12, 16], "steps": 3}, "dae": None}
    tasks = tasks_of(Settings.of(profile="smoke", seeds=[4, 5], grid=grid))
    assert len({task.folder for task in tasks}) == len(tasks) == (2 * 3 + 1) * 2
    shares = [Shard(number, 4).of(tasks) for number in (1, 2, 3, 4)]
    assert sorted(str(task) for share in shares for task in share) == sorted(map(str, tasks))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("  vea:\n    steps: [1]", "line 3: .*did you mean 'vae'"),
        ("  vae:\n    steps: [1]\n    kl_sintax: [1]", "line 5: .*did you mean 'kl_syntax'"),
        ("  vae:\n    steps: [1, -2]", "line 4: .*cannot be -2"),
        ("  vae:\n    steps: []", "line 4: .*no value for steps"),
        ("  vae:\n    seed: [1, 2]", "line 4: .*outside the grid"),
    ],
)
def test_a_bad_grid_names_its_line(tmp_path, lines, message):
    (tmp_path / "sweep.yaml").write_text(f"profile: smoke\ngrid:\n{lines}\n")
    with pytest.raises(InputError, match=message):
        Settings.from_file(tmp_path / "sweep.yaml")


@pytest.mark.parametrize("text", ["0/4", "5/4", "2", "a/b", "-1/2", "1/0"])
def test_a_bad_shard_is_refused(text):
    with pytest.raises(InputError, match="from 1 to N"):
        Shard.read(text)
