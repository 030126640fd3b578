import pytest
import torch
from torch.testing import assert_close

from synsem.models.adversarial import Side
from synsem.models.ta_vae import TAVAE, TAVAEConfig
from synsem.training.config import TrainingConfig
from synsem.training.stepper import Stepper

ADVERSARIES = {"adversary_syntax": "tree_adversary", "adversary_content": "words_adversary"}


def sides(model, batch):
    states, q = model.spaces(batch.sentences)
    return [Side(states[space], q[space].mean) for space in ("syntax", "content")]


def test_the_defaults_are_table_4_8():
    c = TAVAEConfig()
    assert (c.kl_syntax, c.kl_content, c.multitask_syntax, c.multitask_content) == (0.5, 0.5, 1, 1)
    assert (c.adversary_syntax, c.adversary_content, c.latent_size, c.word_dropout) == (1, 0.05, 128, 0.5)


def test_syntax_reads_the_mean_state_and_content_the_last(tiny_model, small_corpus):
    model = tiny_model(TAVAE)
    states, q = model.spaces(model.batch_of(small_corpus.train[:1]).sentences)
    assert_close(q["syntax"], model.heads["syntax"](states["syntax"].mean(1)))
    assert_close(q["content"], model.heads["content"](states["content"][:, -1]))


@pytest.mark.parametrize("leaves", ["states", "latent"])
def test_each_stage_moves_its_own_group_and_nothing_else(tiny_model, small_corpus, leaves, monkeypatch):
    model = tiny_model(TAVAE, leaves=leaves)
    stages, moved = model.stages, {}

    def watched(batch, progress):
        for stage in stages(batch, progress):
            before = {name: weight.clone() for name, weight in model.named_parameters()}
            yield stage
            moved[stage.group] = {n for n, w in model.named_parameters() if not torch.equal(w, before[n])}

    monkeypatch.setattr(model, "stages", watched)
    Stepper(model, TrainingConfig(precision="float32"))(model.batch_of(small_corpus.train[:8]), 0)
    names = dict(model.named_parameters()).keys()
    assert list(moved) == ["tree_adversary", "words_adversary", "model"]
    for adversary in ADVERSARIES.values():
        assert moved[adversary] == {name for name in names if name.startswith(adversary)}
    assert moved["model"] == {name for name in names if "adversary" not in name}


@pytest.mark.parametrize("leaves", ["states", "latent"])
@pytest.mark.parametrize(("weight", "adversary"), ADVERSARIES.items())
def test_the_encoder_climbs_each_adversarys_loss(tiny_model, small_corpus, weight, adversary, leaves):
    def encoder_gradient(loss_of, **weights):
        off = dict.fromkeys(ADVERSARIES, 0)
        model = tiny_model(TAVAE, leaves=leaves, clamp_adversaries=False, **off | weights)
        torch.manual_seed(0)
        loss = loss_of(model, model.batch_of(small_corpus.train[:8]))
        return torch.autograd.grad(loss, model.encoder.weight_ih_l0)[0]

    def third_stage(model, batch):
        return list(model.stages(batch, 0.5))[-1].loss

    own = encoder_gradient(lambda model, batch: model.report(batch)[adversary].mean())
    added = encoder_gradient(third_stage, **{weight: 100}) - encoder_gradient(third_stage)
    assert own.abs().max() > 1e-5
    assert_close(added / 100, -own, atol=1e-7, rtol=1e-3)


def test_chance_is_the_loss_of_heads_that_know_nothing(tiny_model, small_corpus, short_sentences):
    model = tiny_model(TAVAE).eval()
    torch.nn.init.zeros_(model.tree_adversary.composer.query)
    torch.nn.init.zeros_(model.words_adversary.weight)
    terms = model.report(model.batch_of([*small_corpus.train[:6], *short_sentences]))
    assert_close(terms["tree_chance"], terms["tree_adversary"])
    assert_close(terms["words_chance"], terms["words_adversary"])


@pytest.mark.parametrize("clamp", [True, False])
def test_the_clamp_stops_the_push_on_an_adversary_worse_than_chance(tiny_model, small_corpus, clamp):
    model = tiny_model(TAVAE, clamp_adversaries=clamp)
    with torch.no_grad():  # confidently wrong
        model.tree_adversary.composer.query *= 1000
        model.words_adversary.weight *= 1000
    batch = model.batch_of(small_corpus.train[:4])
    (gradient,) = torch.autograd.grad(
        model.confusion(*sides(model, batch), batch).sum(), model.encoder.weight_ih_l0
    )
    assert gradient.any() != clamp
