import pytest
import torch
from torch.testing import assert_close

from synsem.data import Sentence
from synsem.models.dss_vae import DSSVAE, SYMBOLS, DSSVAEConfig
from synsem.training.config import TrainingConfig
from synsem.training.stepper import Stepper
from synsem.trees.brackets import read_tree
from synsem.trees.templates import linearise

REBUILDERS = ["syntax_rebuild_adversary", "content_rebuild_adversary"]
ADVERSARIES = {
    "adversary_syntax": ["tree_adversary"],
    "adversary_content": ["words_adversary"],
    "adversary_rebuild": REBUILDERS,
}


def test_the_defaults_are_table_4_8():
    c = DSSVAEConfig()
    assert (c.kl_syntax, c.kl_content, c.multitask_syntax, c.multitask_content) == (0.66, 0.33, 1, 5)
    assert (c.adversary_syntax, c.adversary_content, c.adversary_rebuild) == (0.5, 0.5, 0)


def test_each_half_of_the_first_state_depends_on_its_own_space_alone(tiny_model):
    jacobian = torch.autograd.functional.jacobian(tiny_model(DSSVAE).decoder.start, torch.randn(8))
    assert torch.equal(jacobian != 0, torch.block_diag(*[torch.ones(8, 4)] * 2).bool())


def test_targets_are_cut_at_the_limit_and_a_strange_label_is_unknown(tiny_model):
    odd = Sentence("", "Dogs bark", "(ROOT (S (ODD (NNS Dogs)) (VP (VBP bark))))", "")
    [symbols] = tiny_model(DSSVAE, max_tree_length=5).batch_of([odd]).trees.words
    assert [SYMBOLS.words[i] for i in symbols] == ["S", "<unk>", "NNS", "/", "VP"]


def test_padding_changes_no_tree_loss(tiny_model, small_corpus, short_sentences):
    model, sentences = tiny_model(DSSVAE).eval(), [*small_corpus.train[:3], *short_sentences]
    alone = [model.chance(model.batch_of([sentence]))[0] for sentence in sentences]
    assert_close(model.chance(model.batch_of(sentences))[0], torch.cat(alone))


def test_every_adversary_trains_and_each_stage_moves_only_its_own(tiny_model, small_corpus, monkeypatch):
    model = tiny_model(DSSVAE, adversary_rebuild=0.5)
    stages, moved = model.stages, {}

    def watched(batch, progress):
        for stage in stages(batch, progress):
            before = {name: weight.clone() for name, weight in model.named_parameters()}
            yield stage
            moved[stage.group] = {n for n, w in model.named_parameters() if not torch.equal(w, before[n])}

    monkeypatch.setattr(model, "stages", watched)
    Stepper(model, TrainingConfig(precision="float32"))(model.batch_of(small_corpus.train[:8]), 0)
    names = dict(model.named_parameters()).keys()
    assert list(moved) == ["tree_adversary", "words_adversary", *REBUILDERS, "model"]
    for group, changed in moved.items():
        own = {n for n in names if n.startswith(group) or (group == "model" and "adversary" not in n)}
        assert changed == own


@pytest.mark.parametrize(("weight", "adversaries"), ADVERSARIES.items())
def test_the_encoder_climbs_each_adversarys_loss(tiny_model, small_corpus, weight, adversaries):
    def encoder_gradient(loss_of, value):
        weights = dict.fromkeys(ADVERSARIES, 0) | {weight: value}
        model = tiny_model(DSSVAE, clamp_adversaries=False, **weights)
        torch.manual_seed(0)
        loss = loss_of(model, model.batch_of(small_corpus.train[:8]))
        return torch.autograd.grad(loss, model.encoder.weight_ih_l0)[0]

    def last_stage(model, batch):
        return list(model.stages(batch, 0.5))[-1].loss

    def own_loss(model, batch):
        terms = model.report(batch)
        return sum(terms[name].mean() for name in adversaries)

    own = encoder_gradient(own_loss, 1)
    assert own.abs().max() > 1e-5
    assert_close(
        (encoder_gradient(last_stage, 101) - encoder_gradient(last_stage, 1)) / 100,
        -own,
        atol=1e-6,
        rtol=1e-3,
    )


def test_a_tree_adversary_that_reads_nothing_is_at_chance(tiny_model, small_corpus):
    model = tiny_model(DSSVAE).eval()
    for parameter in model.decoder.start.halves["content"].parameters():
        torch.nn.init.zeros_(parameter)
    terms = model.report(model.batch_of(small_corpus.train[:6]))
    assert_close(terms["tree_adversary"], terms["tree_chance"])


def test_the_tree_head_learns_to_spell_each_sentences_own_tree(tiny_model, short_sentences):
    model, config = tiny_model(DSSVAE, kl_syntax=0), TrainingConfig(steps=120, learning_rate=0.02)
    stepper, batch = Stepper(model, config.replace(precision="float32")), model.batch_of(short_sentences)
    for step in range(config.steps):
        stepper(batch, step)
    for sentence in short_sentences:
        assert model.eval().predict_symbols(sentence.tokens) == linearise(read_tree(sentence.tree))
    assert model.report(batch)["tree_accuracy"].tolist() == [1, 1, 1]
