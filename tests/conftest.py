"""Small corpora and tiny models, shared by the tests."""

import pytest
import torch
from hypothesis import settings

from synsem.corpora.corpus import Corpus, Sentence
from synsem.corpora.synthetic import generate
from synsem.models import autoencoder
from synsem.models.registry import MODELS
from synsem.training.runs import untrained
from synsem.trees.brackets import write_tree

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")

TINY = {"embedding_size": 12, "hidden_size": 16, "latent_size": 8, "min_count": 1}


@pytest.fixture(autouse=True)
def _seeded_torch():
    torch.default_generator.manual_seed(0)


@pytest.fixture(scope="session")
def small_corpus():
    def split(name, size):
        return [
            Sentence(f"{name}:{i}", example.text, write_tree(example.tree), example.construction)
            for i, example in enumerate(generate(name, size))
        ]

    return Corpus("small", "Made for tests.", split("train", 64), split("dev", 8), split("test", 8))


@pytest.fixture(scope="session")
def short_sentences():
    """Sentences of one, two and three tokens."""
    trees = {
        "Stop": "(ROOT (VB Stop))",
        "Dogs bark": "(ROOT (S (NNS Dogs) (VBP bark)))",
        "The dog barks": "(ROOT (S (NP (DT The) (NN dog)) (VBZ barks)))",
    }
    return [Sentence(text, text, tree, "short") for text, tree in trees.items()]


@pytest.fixture(scope="session", params=MODELS.values(), ids=MODELS)
def model_kind(request):
    """Each registered model's class in turn."""
    return request.param


@pytest.fixture(scope="session")
def tiny_config():
    def build(kind, **changes):
        return kind.config_class.pick(TINY).replace(**changes)

    return build


@pytest.fixture(scope="session")
def tiny_model(small_corpus, tiny_config):
    """Builds an untrained model: the same one each time."""

    def build(kind, **changes):
        return untrained(kind, tiny_config(kind, **changes), small_corpus.train)

    return build


@pytest.fixture
def small_cutoffs(monkeypatch):
    """Without this, an adaptive softmax over a tiny vocabulary has no tails."""
    monkeypatch.setattr(autoencoder, "ADAPTIVE_CUTOFFS", (12, 40))


@pytest.fixture(params=["cuda", "mps"])
def accelerator(request):
    if not {"cuda": torch.cuda, "mps": torch.backends.mps}[request.param].is_available():
        pytest.skip(f"no {request.param.upper()} device here")
    return torch.device(request.param)
