"""Small corpora and tiny models, shared by the tests."""

import pytest
import torch
from hypothesis import settings

from synsem.data import Corpus, Sentence, paraphrases
from synsem.lab.corpora.builtin import generate
from synsem.models import autoencoder
from synsem.models.registry import MODELS
from synsem.nn import hardware as threads
from synsem.training.runs import untrained
from synsem.trees.brackets import write_tree

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")

TINY = {"embedding_size": 12, "hidden_size": 16, "latent_size": 8, "min_count": 1}
TINY |= {"vector_size": 10, "encoder_size": 6, "decoder_size": 16, "output_size": 8, "mega_batch": 20}


def kinds(learns_from):
    return [kind for kind in MODELS.values() if kind.learns_from == learns_from]


@pytest.fixture(autouse=True)
def _seeded_torch():
    torch.default_generator.manual_seed(0)


@pytest.fixture(scope="session", autouse=True)
def _idle_machine():
    """The number of threads changes rounding, and some tests compare bits."""
    threads.LOAD.free_cores = lambda: 1024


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


@pytest.fixture(scope="session", params=kinds("sentences"), ids=lambda kind: kind.name)
def model_kind(request):
    """Each model that learns from single sentences, in turn."""
    return request.param


@pytest.fixture(scope="session", params=kinds("paraphrases"), ids=lambda kind: kind.name)
def pair_kind(request):
    """Each model that learns from paraphrases, in turn."""
    return request.param


@pytest.fixture(scope="session", params=[name for name in MODELS if name not in ("lone-encoder", "loom")])
def writing_kind(request):
    """Each model whose decoder reads the two vectors alone, in turn. Loom's calls have their own tests."""
    return MODELS[request.param]


@pytest.fixture(scope="session")
def small_pairs(small_corpus):
    texts = [sentence.text for sentence in small_corpus.train]
    return paraphrases("small", zip(texts[::2], texts[1::2], strict=True))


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


@pytest.fixture(scope="session")
def rewriter():
    from synsem.errors import MissingModelError
    from synsem.rewriting.rewriter import shipped_rewriter

    try:
        return shipped_rewriter()
    except MissingModelError as error:
        pytest.skip(str(error))
