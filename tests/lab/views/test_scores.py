import numpy as np
import pytest

import synsem
from synsem.lab.experiments.project import committed_records
from synsem.lab.studies.ta_vae import rows, tables
from synsem.lab.views.runs import System
from synsem.lab.views.scores import Column, score_table
from synsem.training.records import Record, read_records


def scored(**scores):
    return Record("same name", "run", "vae", "", "", commit=None, rows=["a", "b"], scores={"p/test": scores})


def test_a_cell_is_the_mean_and_deviation_of_the_seeds_that_have_its_measure():
    systems = [
        System("three", [scored(x=0.1, y=1), scored(x=0.3, y=2), scored(y=6)]),
        System("failed", [scored(x=0.5, y=1), scored(x=np.nan, y=1)]),
        System("none", []),
    ]
    columns = {
        "x": Column("p/test", "x", 0, 100),
        "twice y": Column("p/test", lambda scores: 2 * scores["y"]),
        "on dev": Column("p/dev", lambda scores: scores["y"], blank=""),
    }
    table = score_table(systems, columns, "", {"theirs": ["1", "", ""]})
    assert table.frame.to_numpy().tolist() == [
        ["20 ± 14", "6.0 ± 5.3", "", "1"],
        ["nan ± nan", "2.0 ± 0.0", "", ""],
        ["not computed", "not computed", "", ""],
    ]
    np.testing.assert_allclose(table.numbers, [[20, 6, np.nan], [np.nan, 2, np.nan], [np.nan] * 3])
    assert table.transposed().numbers.loc["twice y", "three"] == 6


def test_a_papers_table_holds_the_numbers_that_a_user_pivots_from_the_results():
    table = tables.transfer_table(read_records([committed_records()]), rows=rows.THESIS_TRANSFER)
    lines = synsem.results().query("protocol == 'transfer' and split == 'test' and measure == 'closure'")
    theirs = 100 * lines.pivot_table("value", "row").value[[row.name for row in rows.THESIS_TRANSFER]]
    assert table.numbers["syntax moved", "closure %"].tolist()[:3] == pytest.approx(theirs.tolist())
