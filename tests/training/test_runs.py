from dataclasses import replace
from functools import partial

import pytest
import torch
from torch.testing import assert_close

import synsem
from synsem import InputError
from synsem.models.vae import VAE
from synsem.training.config import TrainingConfig
from synsem.training.runs import run_name, train, training_sentences
from synsem.training.validation import validate

TRAINING = TrainingConfig(steps=4, validations=2, batch_size=8, precision="float32")


@pytest.fixture
def ask(tiny_config, small_corpus, tmp_path):
    def run(kind=VAE, check=None, device="cpu", folder="runs", **changes):
        check = check or partial(validate, dev=small_corpus.dev)
        settings = tiny_config(kind), TRAINING.replace(**changes)
        return train(kind, *settings, small_corpus, check, runs_dir=tmp_path / folder, device=device)

    return run


def interrupt(model):
    raise KeyboardInterrupt


def test_a_run_is_a_model_folder_with_a_record_and_a_card(ask, model_kind, small_corpus):
    run = ask(model_kind, seed=3)
    assert_close(synsem.load(run.folder).state_dict(), run.model.state_dict(), atol=0, rtol=0)
    assert not (run.folder / "checkpoint.safetensors").exists()
    record = run.record
    assert (record.model, record.corpus_digest) == (model_kind.name, small_corpus.digest)
    assert model_kind.config_class(**record.config) == run.model.config
    assert TrainingConfig(**record.training) == TRAINING.replace(seed=3)
    best = min(row["dev_loss"] for row in record.curves)
    assert validate(run.model, small_corpus.dev).loss == pytest.approx(best, abs=1e-4)
    assert small_corpus.terms in (run.folder / "card.md").read_text()


def test_asking_again_does_not_retrain(ask):
    first = ask()
    assert ask(check=lambda model: pytest.fail("it trained again")).record == first.record


def test_a_half_done_run_cannot_be_loaded_but_resumes(ask, small_corpus, tmp_path):
    checks = iter([partial(validate, dev=small_corpus.dev), interrupt] * 2)

    def once(model):
        return next(checks)(model)

    with pytest.raises(KeyboardInterrupt):
        ask(check=once)
    (folder,) = (tmp_path / "runs").iterdir()
    with pytest.raises(InputError, match="has not finished"):
        synsem.load(folder)
    resumed, whole = ask(check=once), ask(folder="whole")
    assert resumed.record.curves == whole.record.curves
    assert_close(resumed.model.state_dict(), whole.model.state_dict(), atol=0, rtol=0)


def test_a_run_follows_its_own_seed_and_leaves_the_callers_stream_alone(ask, model_kind):
    stream = torch.get_rng_state()
    first = ask(model_kind).record.curves
    assert torch.equal(torch.get_rng_state(), stream)
    torch.manual_seed(99)
    assert first == ask(model_kind, folder="again").record.curves != ask(model_kind, seed=1).record.curves


def test_a_runs_name_changes_with_all_that_decides_its_result(small_corpus):
    def name(kind=VAE, training=TRAINING, corpus=small_corpus, **config):
        return run_name(kind, kind.config_class(**config), training, corpus)

    def edited(**changes):
        return replace(
            small_corpus, train=[small_corpus.train[0]._replace(**changes), *small_corpus.train[1:]]
        )

    names = [
        name(),
        name(kl_syntax=0.1),
        name(training=TRAINING.replace(seed=1)),
        name(training=TRAINING.replace(repeats={"active": 2})),
        name(type("Revised", (VAE,), {"revision": VAE.revision + 1})),
        name(corpus=edited(tree=small_corpus.train[0].tree.replace("(NP", "(PP"))),
        name(corpus=edited(source="elsewhere")),
        name(corpus=replace(small_corpus, dev=small_corpus.dev[1:])),
    ]
    assert len(set(names)) == len(names)
    assert name(kl_syntax=1, corpus=edited()) == name()
    assert "/" not in name(corpus=replace(small_corpus, name="my/text"))


def test_long_sentences_are_left_out_of_training(small_corpus, short_sentences):
    corpus = replace(small_corpus, train=short_sentences)
    assert training_sentences(corpus, VAE.config_class(max_length=2)) == short_sentences[:2]
    with pytest.raises(InputError, match="no training sentence within max_length"):
        training_sentences(small_corpus, VAE.config_class(max_length=2))


def test_a_tiny_model_learns_to_say_its_sentences_back(model_kind, tiny_config, small_corpus, tmp_path):
    sentences = [sentence for sentence in small_corpus.train if len(sentence.tokens) == 10][:6]
    corpus, texts = replace(small_corpus, train=sentences), [sentence.text for sentence in sentences]
    weights = {"kl_syntax": 0.01, "kl_content": 0.01, "word_dropout": 0}
    config = model_kind.config_class.pick(tiny_config(model_kind, hidden_size=32).model_dump() | weights)
    training = TRAINING.replace(steps=120, learning_rate=0.02)
    check = partial(validate, dev=sentences)
    run = train(model_kind, config, training, corpus, check, runs_dir=tmp_path, device="cpu")
    assert len(texts) == 6
    assert run.model.reconstruct(texts) == run.model.reconstruct(texts, beam=3) == texts


def test_a_run_from_an_accelerator_opens_on_the_cpu(ask, model_kind, accelerator):
    run = ask(model_kind, device=accelerator.type, precision="auto")
    assert run.model.device.type == accelerator.type
    assert_close(synsem.load(run.folder).state_dict(), run.model.state_dict(), check_device=False)
