"""The public API, for every model that writes."""

import copy

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from synsem import InputError, Latents
from synsem.models import autoencoder, base, paraphrase_model
from synsem.models.dae import DAE


@pytest.fixture(scope="module")
def model(writing_kind, tiny_model):
    """Untrained, with weights large enough that different vectors mostly decode differently."""
    changes = {"pooling": "positions"} if writing_kind.name == "vgvae" else {}  # or its z barely varies
    model = tiny_model(writing_kind, max_length=4, **changes).eval()
    with torch.no_grad():
        for name, weight in model.named_parameters():
            weight *= 0 if "bias" in name else 4
    return model


@pytest.fixture(scope="module")
def texts(small_corpus):
    return [sentence.text for sentence in small_corpus.train[:9]]


def joined(z):
    return np.hstack([z.syntax, z.content])


def test_vectors_are_float32_rows(model, texts):
    z = model.encode(texts)
    assert isinstance(z, Latents)
    for vectors, size in zip((z.syntax, z.content), model.space_sizes, strict=True):
        assert (vectors.dtype, vectors.shape) == (np.float32, (len(texts), size))


def test_a_sentences_vectors_do_not_depend_on_its_batch(model, texts, monkeypatch):
    for module in (autoencoder, paraphrase_model):
        monkeypatch.setattr(module, "ROWS_AT_ONCE", 2)
    texts = [*texts, "Hi", "the dog " * 40, *texts[:3] * 2]
    alone = np.vstack([joined(model.encode([text])) for text in texts])
    assert_allclose(joined(model.encode(texts)), alone, atol=1e-5, rtol=0)


@pytest.mark.parametrize("beam", [1, 3])
def test_reconstruction_keeps_order_and_is_decode_of_encode(model, texts, beam, monkeypatch):
    monkeypatch.setattr(base, "ROWS_AT_ONCE", 6)
    alone = [model.decode(model.encode([text]), beam=beam)[0] for text in texts]
    assert len(set(alone)) > len(texts) / 2
    assert model.reconstruct(texts, beam=beam) == alone


def test_the_beam_reaches_the_search(model, texts):
    assert model.reconstruct(texts, beam=8) != model.reconstruct(texts)


def test_transfer_takes_each_space_from_its_own_sentence(model, texts):
    content, syntax = texts[:4], texts[4:8]
    expected = model.decode(Latents(model.encode(syntax).syntax, model.encode(content).content))
    assert model.transfer(content=content, syntax=syntax) == expected
    assert model.transfer(content=syntax, syntax=content) != expected


@pytest.mark.parametrize("space", ["syntax", "content", "both"])
def test_interpolation_walks_straight_from_end_to_end(model, texts, space):
    a, b = texts[0], texts[4]
    path = model.interpolate(a, b, space=space, steps=5)
    ends = [a if space == "content" else b], [a if space == "syntax" else b]
    assert len(path) == 5
    assert path[:1] == model.reconstruct([a])
    assert path[4:] == model.transfer(syntax=ends[0], content=ends[1])
    syntax, content = model.encode([a, *ends[0]]).syntax, model.encode([a, *ends[1]]).content
    assert path[2:3] == model.decode(Latents(syntax.mean(0)[None], content.mean(0)[None]))


def test_sampled_decoding_follows_its_seed(model, texts):
    first, again, other = (model.reconstruct(texts, temperature=1, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_prior_samples_follow_their_seed_or_are_refused_clearly(model):
    if isinstance(model, DAE):
        with pytest.raises(InputError, match="no prior"):
            model.sample(3)
        return
    assert model.sample(5, seed=1) == model.sample(np.int64(5), seed=np.int64(1)) != model.sample(5, seed=2)
    assert len(set(model.sample(5))) == 5
    assert model.sample(0) == []


def test_inference_leaves_the_callers_random_stream_alone(model, texts):
    before = torch.get_rng_state()
    model.reconstruct(texts, temperature=1)
    if not isinstance(model, DAE):
        model.sample(2)
    assert torch.equal(torch.get_rng_state(), before)


def test_nothing_in_gives_nothing_out(model):
    assert joined(model.encode([])).shape == (0, sum(model.space_sizes))
    assert model.reconstruct([]) == model.reconstruct([], beam=2) == []
    assert model.transfer(content=[], syntax=[]) == []


def relabelled_series(texts):
    return pd.Series(texts, index=range(len(texts), 0, -1))


@pytest.mark.parametrize("collect", [tuple, iter, np.array, relabelled_series])
def test_any_ordered_collection_serves_as_a_list(model, texts, collect):
    assert_array_equal(joined(model.encode(collect(texts))), joined(model.encode(texts)))
    expected = model.transfer(content=texts, syntax=texts[::-1])
    assert model.transfer(content=collect(texts), syntax=collect(texts[::-1])) == expected


@pytest.mark.parametrize("convert", [np.float64, np.ndarray.tolist, pd.DataFrame, np.asfortranarray])
def test_decode_takes_any_kind_of_matrix(model, texts, convert):
    z = model.encode(texts)
    assert model.decode(Latents(convert(z.syntax), convert(z.content))) == model.decode(z)


def test_case_is_ignored_and_strange_words_are_read_as_unknown(model):
    assert model.unknown_words("THE zyx 猫 zyx.") == ["zyx", "猫"]
    assert_array_equal(joined(model.encode(["THE zyx."])), joined(model.encode(["the 猫."])))


MISTAKES = {
    "bare string": (lambda m, z: m.encode("A dog."), "list of sentences, not a str"),
    "set": (lambda m, z: m.encode({"A dog."}), "not a set"),
    "none": (lambda m, z: m.encode(None), "list of sentences"),
    "missing cell": (lambda m, z: m.encode(pd.Series(["A dog.", np.nan])), "must be a string"),
    "blank": (lambda m, z: m.encode(["A dog.", " \n"]), "sentence 2 is empty"),
    "too long": (lambda m, z: m.encode(["dog " * 1001]), "1,001 tokens"),
    "not latents": (lambda m, z: m.decode(z.syntax), "takes synsem.Latents"),
    "one vector": (lambda m, z: m.decode(z._replace(syntax=z.syntax[0])), "syntax .* shape"),
    "narrow": (lambda m, z: m.decode(z._replace(content=z.content[:, 1:])), "content .* shape"),
    "nan": (lambda m, z: m.decode(z._replace(syntax=z.syntax * np.nan)), "not finite"),
    "uneven": (lambda m, z: m.decode(z._replace(syntax=z.syntax[:1])), "1 syntax vectors but 2"),
    "no beam": (lambda m, z: m.decode(z, beam=0), "beam must be"),
    "vast beam": (lambda m, z: m.decode(z, beam=257), "from 1 to 256"),
    "half beam": (lambda m, z: m.decode(z, beam=2.5), "whole number"),
    "cold": (lambda m, z: m.decode(z, temperature=-1), "temperature must be"),
    "nan temperature": (lambda m, z: m.decode(z, temperature=np.nan), "temperature must be"),
    "text temperature": (lambda m, z: m.decode(z, temperature="1"), "temperature must be"),
    "both searches": (lambda m, z: m.decode(z, beam=2, temperature=1), "not both"),
    "seed": (lambda m, z: m.decode(z, seed=-1), "seed must be"),
    "unpaired": (lambda m, z: m.transfer(content=["A", "B"], syntax=["C"]), "2 content and 1 syntax"),
    "bare exemplar": (lambda m, z: m.transfer(content=["A"], syntax="B"), "syntax must be a list"),
    "count": (lambda m, z: m.sample(-1), "n must be"),
    "space": (lambda m, z: m.interpolate("A", "B", space="sintax"), "did you mean 'syntax'"),
    "steps": (lambda m, z: m.interpolate("A", "B", steps=1), "steps must be"),
    "listed end": (lambda m, z: m.interpolate(["A"], "B"), "must be a string"),
}


@pytest.mark.parametrize(("call", "message"), MISTAKES.values(), ids=MISTAKES)
def test_bad_input_says_what_is_wrong(model, call, message):
    z = model.encode(["A dog.", "A cat."])
    with pytest.raises(InputError, match=message):
        call(model, z)


def test_an_accelerator_agrees_with_the_cpu(model, texts, accelerator):
    moved, z = copy.deepcopy(model).to(accelerator), model.encode(texts)
    alone = np.vstack([joined(moved.encode([text])) for text in texts])
    assert_allclose(joined(moved.encode(texts * 8))[: len(texts)], alone, atol=1e-5, rtol=1e-5)
    assert_allclose(alone, joined(z), atol=1e-4, rtol=1e-4)
    for options in ({}, {"beam": 3}, {"temperature": 1}):
        assert moved.decode(z, **options) == model.decode(z, **options)
