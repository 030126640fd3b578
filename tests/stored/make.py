"""Write tiny files in every stored format, with what they give: `python tests/stored/make.py FOLDER`.

Run it once for a new format version, with the code that is released. Old folders are never made again.
"""

import json
import shutil
import sys
from contextlib import suppress
from functools import partial
from itertools import permutations, product
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

import synsem
from synsem.data import Corpus, PairCorpus, Rewrite, RewriteCorpus, Sentence, alone, paraphrases
from synsem.lab.evaluation.generation import score_reconstruction
from synsem.lab.evaluation.protocols import add_scores
from synsem.lab.evaluation.ranking import Ratings, Study
from synsem.models.registry import MODELS
from synsem.text.tokens import detokenise
from synsem.training.config import TrainingConfig
from synsem.training.runs import run_name, train
from synsem.training.validation import validate
from synsem.trees.brackets import words_of

ACTIVE = "(ROOT (S (NP (DT The) (NN {0})) (VP (VBD {2}) (NP (DT a) (NN {1}))) (. .)))"
PASSIVE = (
    "(ROOT (S (NP (DT A) (NN {1})) (VP (VBD was) (VP (VBN {2}) (PP (IN by) (NP (DT the) (NN {0}))))) (. .)))"
)
SIZES = {"embedding_size": 4, "hidden_size": 6, "latent_size": 4, "head_size": 1, "max_length": 8}
SIZES |= {"vector_size": 4, "encoder_size": 2, "decoder_size": 4, "output_size": 3, "mega_batch": 6}
SIZES |= {"components": 2, "content_size": 8, "slots": 8, "width": 4, "memory": 4, "meaning_pairs": 8}
SIZES |= {"kl_syntax": 0.01, "kl_content": 0.01, "word_dropout": 0.1}
TRAINING = {"steps": 100, "batch_size": 6, "learning_rate": 0.05, "precision": "float32", "validations": 2}
SENTENCES = ["The fox chased a hen.", "A dog was followed by the fox.", "The hen followed a yak."]
HALF_DONE = ("ta-vae", "vgvae")  # one has several optimisers, and the other a queue


def corpus_for(kind):
    """Twelve meanings in two voices, in the form that this model learns from."""
    scenes = product(permutations(["fox", "hen", "dog"], 2), ["chased", "followed"])
    pairs = [(ACTIVE.format(*nouns, verb), PASSIVE.format(*nouns, verb)) for nouns, verb in scenes]
    text = {tree: detokenise(words_of(tree)) for pair in pairs for tree in pair}
    singles = [Sentence(str(i), text[tree], tree, "yard") for i, tree in enumerate(text)]
    about = "yard", "Made for tests."
    if kind.learns_from == "sentences":
        return Corpus(*about, singles, singles[:4], singles[4:8])
    if kind.learns_from == "paraphrases":
        given = paraphrases("yard", [(text[a], text[b]) for a, b in pairs])
        return PairCorpus(*about, given, given[:4], None)
    given = alone(singles) + [Rewrite(f"pair:{i}", pair, "yard") for i, pair in enumerate(pairs)]
    return RewriteCorpus(*about, given, given[:4], None, None)


def vectors_of(model):
    """Of `SENTENCES`, by space."""
    z = model.encode(SENTENCES)
    return {space: getattr(z, space).astype(float).round(5).tolist() for space in ("syntax", "content")}


def sure_outputs(model):
    """By sentence, what it writes; but not where that hangs on a near tie, which another CPU may break."""
    written = [model.reconstruct(SENTENCES)]
    for _ in range(8):
        shaken = model.copy(model.config).eval()
        for weight in shaken.parameters():
            weight.data *= 1 + 1e-4 * torch.randn_like(weight)
        written.append(shaken.reconstruct(SENTENCES))
    return {text: rows[0] for text, *rows in zip(SENTENCES, *written, strict=True) if len({*rows}) == 1}


def run_of(name, runs_dir, training, stop_at=None):
    """A tiny run, which is interrupted at validation number `stop_at`."""
    kind, calls = MODELS[name], []
    corpus = corpus_for(kind)

    def validation(model):
        calls.append(model)
        if len(calls) == stop_at:
            raise KeyboardInterrupt
        return validate(model, corpus.dev)

    parts = kind, kind.config_class.pick(SIZES), TrainingConfig(**training), corpus
    with suppress(KeyboardInterrupt):
        return train(*parts, validation, runs_dir=runs_dir, device="cpu")
    return runs_dir / run_name(*parts)


def write_models(folder, scratch):
    """One of each kind, one in int8, and a record."""
    for name in MODELS:
        run = run_of(name, scratch, TRAINING)
        run.model.save(folder / "models" / name)
        if name == "ta-vae":
            run.model.save(folder / "models" / f"{name}-int8", int8=True)
            scored = score_reconstruction(run.model, corpus_for(MODELS[name]).test)
            add_scores(run.record, "reconstruction/test", scored)
            run.record.write(folder / "record.json")
    models = {path.name: synsem.load(path) for path in sorted((folder / "models").iterdir())}
    return {
        name: vectors_of(model) | {"written": sure_outputs(model) if model.can_write else {}}
        for name, model in models.items()
    }


def write_checkpoints(folder, scratch):
    """Half-done runs, with how each ends when it is not disturbed."""
    found, run = {}, partial(run_of, training=TRAINING | {"steps": 8, "learning_rate": 0.02})
    for name in HALF_DONE:
        stopped, whole = run(name, scratch / "stopped", stop_at=2), run(name, scratch / "whole")
        (folder / "runs" / stopped.name).mkdir(parents=True)
        shutil.copy(stopped / "checkpoint.safetensors", folder / "runs" / stopped.name)
        kept = ("model", "revision", "config", "training", "curves")
        found[stopped.name] = {key: getattr(whole.record, key) for key in kept}
        found[stopped.name]["content"] = vectors_of(whole.model)["content"]
    return found


def write_ratings(folder):
    """A study of two pairs, with a scripted rater's answers."""
    outputs = {"one": ["A hen was chased.", "The fox ran."], "two": ["A hen chased.", "The fox ran."]}
    ratings = Ratings(folder / "study", Study([SENTENCES[:2], SENTENCES[1:]], outputs))
    ratings.save("Script Zoë", 0, {"A hen was chased.": 1, "A hen chased.": 2})
    ratings.save("Script Zoë", 1, {"The fox ran.": 1})
    (ratings.folder / "lock").unlink(missing_ok=True)
    return ratings.everyone()


def main(folder):
    """Fill a version's folder."""
    torch.manual_seed(0)
    with TemporaryDirectory() as scratch:
        expected = {
            "sentences": SENTENCES,
            "models": write_models(folder, Path(scratch)),
            "runs": write_checkpoints(folder, Path(scratch)),
            "ratings": write_ratings(folder),
        }
    (folder / "expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
