"""A user's script against the public API of the first release. Later releases must run it unchanged."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from nltk import Tree
from sklearn.pipeline import make_pipeline

import synsem

SENTENCES = ["A woman paints a fence.", "Two dogs are running on the beach."]
EXEMPLARS = ["There is a man in the kitchen.", "A ball is thrown by a child."]


def is_text(outputs, count):
    return isinstance(outputs, list) and [type(text) for text in outputs if text] == [str] * count


def is_refused(call, *arguments):
    try:
        call(*arguments)
    except synsem.InputError as error:
        return isinstance(error, ValueError)
    return False


models = {name: synsem.load(name) for name in ("vae", "dss-vae", "ta-vae", "vgvae", "decvae", "loom")}
for model in models.values():
    z = model.encode(SENTENCES)
    assert isinstance(z, synsem.Latents)
    assert all(space.dtype == np.float32 and space.ndim == len(space) == 2 for space in (z.syntax, z.content))
    assert np.allclose(model.encode(SENTENCES[1:]).content, z.content[1:], atol=1e-5)
    assert np.allclose(model.encode_space(SENTENCES, "content"), z.content, atol=1e-5)
    assert model.unknown_words("A woman paints a xqzzy.") == ["xqzzy"]
    assert is_text(model.transfer(content=SENTENCES[:1], syntax=EXEMPLARS[:1]), 1)

model = models["ta-vae"]
z = model.encode(SENTENCES)
written = model.reconstruct(SENTENCES)
assert written == model.decode(z, beam=1) == model.decode(synsem.Latents(z.syntax, z.content, words=None))
assert is_text(model.decode(z, beam=3), 2)
assert is_text(model.decode(z, temperature=0.7, seed=1), 2)
assert model.sample(3, seed=0) == model.sample(3, seed=0) != model.sample(3, seed=1)
assert is_text(model.vary(SENTENCES[0], space="syntax", n=2, seed=0), 2)
assert model.interpolate(*SENTENCES, space="both", steps=3)[::2] == written
assert is_text(model.interpolate(*SENTENCES), 7)
assert is_refused(model.encode, [""])
assert is_refused(synsem.load, "no-such-model")

tokens, masks = models["decvae"].masks(SENTENCES[0])
assert len(tokens) == len(masks["syntax"]) == len(masks["content"]) == 6
models["vgvae"].whiten_syntax(SENTENCES + EXEMPLARS)

loom, storm = models["loom"], ["A storm damaged the old lighthouse."]
passive = loom.transfer(content=storm, syntax=["The letter was opened by a clerk."])
assert passive == ["The old lighthouse was damaged by a storm."]
assert is_text(loom.transfer(content=storm, template="(S (NP) (VP) (.))", strength=0.8, quick=True), 1)
for text, score in loom.paraphrase("Ingrid sold 47 paintings in Tromsø.", 2):
    assert "47" in text
    assert 0 <= score <= 1
assert loom.encode_templates(["(S NP VP .)"]).shape == loom.encode(storm).syntax.shape
assert np.allclose(loom.encode_content(storm), loom.encode(storm).content)

vectors = make_pipeline(synsem.SentenceVectors("vgvae", space="syntax")).fit_transform(SENTENCES)
assert np.allclose(np.linalg.norm(vectors, axis=1), 1)

first, second = synsem.parse([SENTENCES[0], ["A", "woman", "paints", "a", "fence", "."]])
assert first == second
assert (first.label(), first.leaves()[-2:]) == ("ROOT", ["fence", "."])
short, long = map(Tree.fromstring, ["(ROOT (NP (NN rain)))", "(ROOT (NP (DT the) (NN sun)))"])
assert synsem.tree_distance(short, long) == 1
assert list(synsem.tree_distances([short, long], [long, long])) == [1, 0]

with TemporaryDirectory() as scratch:
    folder = Path(scratch)
    model.save(folder / "mine")
    assert synsem.load(str(folder / "mine")).reconstruct(SENTENCES) == written
    (folder / "notes.txt").write_text("\n".join(SENTENCES), encoding="utf-8")
    (folder / "pairs.tsv").write_text("\n".join(map("\t".join, [SENTENCES, EXEMPLARS])), encoding="utf-8")
    assert synsem.read_sentences(folder / "notes.txt") == SENTENCES
    assert synsem.read_pairs(folder / "pairs.tsv") == [tuple(SENTENCES), tuple(EXEMPLARS)]
    assert is_refused(synsem.read_sentences, folder / "absent.txt")
