"""A registered model and a corpus, written as the release's manual showed."""

import tempfile
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest

from synsem import InputError
from synsem.lab.corpora.own import OwnText
from synsem.lab.corpora.registry import CORPORA, load_corpus
from synsem.lab.experiments.own_plan import make_plan
from synsem.models.registry import MODELS

SCRIPT = Path(__file__).with_name("v1-114d773") / "extending.py"
pytestmark = pytest.mark.filterwarnings("ignore:synsem.* has moved:DeprecationWarning")


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The script's variables, and what it printed."""
    names, scratch = {"__name__": "extending"}, str(tmp_path_factory.mktemp("extending"))
    with patch.dict(MODELS), patch.dict(CORPORA):
        with (
            patch.object(tempfile, "mkdtemp", lambda *_, **__: scratch),
            redirect_stdout(StringIO()) as output,
        ):
            exec(SCRIPT.read_text(encoding="utf-8"), names)
        yield SimpleNamespace(**names, printed=output.getvalue())
    load_corpus.cache_clear()


def test_the_new_model_learns_the_new_corpus_and_gets_its_scores_and_its_row(example):
    record = example.run.record
    assert (record.model, record.corpus, record.config["bag_dropout"]) == ("bag-vae", "farm", 0.2)
    assert record.curves[-1]["nll"] < record.curves[0]["nll"]
    assert {"reconstruction/test", "transfer/test"} <= record.scores.keys()
    assert "| Bag VAE" in example.printed
    assert "Written for this page." in (example.run.folder / "card.md").read_text(encoding="utf-8")


def test_its_content_ignores_the_order_of_words_as_the_page_says(example):
    z = example.model.encode(["The fox chased a hen.", "The hen chased a fox."])
    assert np.allclose(*z.content, atol=1e-6)
    assert not np.allclose(*z.syntax, atol=1e-6)


def test_its_parameter_is_checked(example):
    with pytest.raises(InputError, match="did you mean 'bag_dropout'"):
        example.settings.configs("bag-vae", bag_dropuot=0.3)


def test_it_gets_a_plan_for_users_text(example):
    splits = {name: [[sentence] for sentence in split] for name, split in load_corpus("farm").splits.items()}
    plan = make_plan(example.BagVAE, None, OwnText("farm", [], splits), {"bag_dropout": 0.3})
    assert (type(plan.config), plan.config.bag_dropout) == (example.BagConfig, 0.3)
