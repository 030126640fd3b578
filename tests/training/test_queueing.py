"""A step as a GPU takes it. Tensors on torch's `meta` device hold no values, so reading one raises."""

import copy
import re

import numpy as np
import pytest
import torch
from scipy import stats
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from synsem.data import Rewrite
from synsem.models import pair_decoders as shared_softmax, paraphrase_model
from synsem.models.registry import MODELS
from synsem.nn import decoder as softmax, von_mises_fisher
from synsem.nn.hardware import sent, unfused
from synsem.training.config import TrainingConfig
from synsem.training.runs import untrained
from synsem.training.stepper import Stepper

CPU, META = torch.device("cpu"), torch.device("meta")
CASES = [
    *((name, {}) for name in MODELS if name != "loom"),
    ("ta-vae", {"composer": "gumbel"}),
    ("ta-vae", {"leaves": "latent"}),
    ("decvae", {"encoder": "positional", "decoder": "bag", "extra_pairs": 4, "balance": 1.0}),
    ("loom", {"width": 16, "memory": 16, "content_size": 16, "meaning_share": 1.0, "meaning_pairs": 4}),
]


@pytest.fixture(params=CASES, ids=lambda case: "-".join([case[0], *map(str, case[1].values())][:2]))
def model_and_batch(request, small_corpus, small_pairs, tiny_config, small_cutoffs):
    kind, sentences = MODELS[request.param[0]], small_corpus.train
    rewrites = [
        Rewrite(a.id, (a.tree, b.tree), "pairs")
        for a, b in zip(sentences[:16], sentences[16:32], strict=True)
    ]
    examples = {"sentences": sentences, "paraphrases": small_pairs, "rewrites": rewrites}[kind.learns_from]
    model = untrained(kind, tiny_config(kind, **request.param[1]), examples).train()
    return model, model.prepare(examples).batch(np.arange(6), CPU)


class NoHostTensors(TorchDispatchMode):
    """Refuses an operation that mixes devices: on CUDA, it would be an error or a copy that waits."""

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        tensors = [leaf for leaf in tree_leaves((arguments, options)) if isinstance(leaf, torch.Tensor)]
        assert len({tensor.device for tensor in tensors if tensor.dim()}) < 2, operation
        if operation is torch.ops.aten._sample_dirichlet.default:  # CUDA has it, and meta does not
            return torch.empty_like(arguments[0])
        return operation(*arguments, **options or {})


def test_no_step_reads_a_value_from_the_device(model_and_batch):
    model, batch = model_and_batch
    model, batch = model.to(META), sent(batch, META)
    groups, moved = model.parameter_groups(), set()
    with NoHostTensors():
        for stage in model.stages(batch, 1.0):
            stage.loss.backward(inputs=groups[stage.group])
            moved.add(stage.group)
    assert moved == {*groups}


def losses_and_gradients(model, batch):
    model = copy.deepcopy(model)
    torch.manual_seed(0)
    with unfused():
        for stage in model.stages(batch, 1.0):
            weights = model.parameter_groups()[stage.group]
            yield stage.loss, torch.autograd.grad(stage.loss, weights, materialize_grads=True)


def test_fixed_shapes_change_no_loss_and_no_gradient(model_and_batch, monkeypatch):
    usual = [*losses_and_gradients(*model_and_batch)]
    for module in (softmax, shared_softmax, paraphrase_model):
        monkeypatch.setattr(module, "needs_fixed_shapes", lambda _: True)
    assert_close([*losses_and_gradients(*model_and_batch)], usual, atol=1e-4, rtol=1e-4)


def test_a_large_batch_drops_its_repeats_even_where_shapes_should_be_fixed(monkeypatch):
    monkeypatch.setattr(shared_softmax, "needs_fixed_shapes", lambda _: True)
    tokens = torch.randint(5, 30, (shared_softmax.MOST_WITH_REPEATS + 1,))
    for given, width in ((tokens, 25), (tokens[1:], len(tokens) - 1)):
        words, places, is_repeat = shared_softmax._distinct(given)
        assert (len(words), (~is_repeat).sum()) == (width, 25)
        assert torch.equal(words[places], given)


@pytest.mark.parametrize(("size", "kappa"), [(2, 1e4), (3, 5.0), (10, 10.0), (50, 300.0)])
def test_blind_rounds_draw_from_the_same_sphere(size, kappa, monkeypatch):
    monkeypatch.setattr(von_mises_fisher, "needs_fixed_shapes", lambda _: True)
    mean = torch.eye(size, dtype=torch.float64)[0]
    ours = von_mises_fisher.VonMisesFisher(mean, kappa).rsample((4000,))[:, 0]
    theirs = stats.vonmises_fisher(mean.numpy(), kappa, seed=0).rvs(4000)[:, 0]
    assert stats.ks_2samp(ours, theirs).pvalue > 0.001


class RecurrentFormats(TorchDispatchMode):
    """Notes the formats that recurrent kernels are given, be they cuDNN's or torch's own."""

    def __init__(self):
        super().__init__()
        self.formats = set()

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        if re.search(r"\.(_cudnn_rnn|_thnn_fused_(lstm|gru)_cell)\.", str(operation)):
            self.formats.add(arguments[0].dtype)
        return operation(*arguments, **options or {})


@pytest.mark.filterwarnings("error:RNN module weights")
def test_a_cuda_step_runs_its_recurrent_layers_in_bfloat16(model_and_batch):
    if not torch.cuda.is_available():
        pytest.skip("no CUDA device here")
    model, batch = model_and_batch
    step = Stepper(model.cuda(), TrainingConfig(steps=4, precision="bfloat16"))
    with RecurrentFormats() as seen:
        terms = step(sent(batch, model.device), 3)
    is_recurrent = any(isinstance(layer, torch.nn.RNNBase) for layer in model.modules())
    assert seen.formats == ({torch.bfloat16} if is_recurrent else set())
    assert all(value.isfinite() for value in terms.values())


def test_a_cuda_step_never_synchronises(model_and_batch):
    if not torch.cuda.is_available():
        pytest.skip("no CUDA device here")
    model, batch = model_and_batch
    step = Stepper(model.cuda(), TrainingConfig(steps=4))
    step(sent(batch, model.device), 1)  # makes the optimisers' state
    torch.cuda.set_sync_debug_mode("error")
    try:
        terms = step(sent(batch, model.device), 3)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert all(value.isfinite() for value in terms.values())
