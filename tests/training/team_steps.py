"""Trains tiny models for a few steps, alone or under torchrun, and saves each process's weights."""

import sys
from pathlib import Path

import torch
from safetensors.torch import save_file

from synsem.data import Sentence, paraphrases
from synsem.lab.corpora.builtin import generate
from synsem.models import autoencoder
from synsem.models.registry import MODELS
from synsem.training.config import TrainingConfig
from synsem.training.loop import Validation, fit
from synsem.training.runs import untrained
from synsem.training.stepper import Team, joining
from synsem.trees.brackets import write_tree

SIZES = {"embedding_size": 12, "hidden_size": 16, "latent_size": 8, "min_count": 1, "max_length": 30}
SIZES |= {"vector_size": 10, "encoder_size": 6, "decoder_size": 16, "output_size": 8, "mega_batch": 12}
CASES = {
    "ta-vae": {"adversary_content": 2.0},
    "dss-vae": {"head_size": 8},
    "decvae": {"kl_syntax": 0.5, "balance": 1.0, "estimator_size": 9, "dpl_start": 0.0, "extra_pairs": 4},
    "vgvae": {"previous_word_dropout": 0.3, "negatives": "semi-hard", "dpl_start": 0.0},
}
# An odd size makes unequal shares, and the rare lengths make batches of one.
TRAINING = TrainingConfig(steps=14, batch_size=7, learning_rate=0.01, precision="float32", validations=1)


def trained(name, folder):
    """What each stage's Adam has seen, the weights, and the logged terms."""
    sentences = [
        Sentence(str(i), x.text, write_tree(x.tree), "any") for i, x in enumerate(generate("train", 80))
    ]
    kind, texts = MODELS[name], [sentence.text for sentence in sentences]
    if kind.learns_from == "paraphrases":
        sentences = paraphrases("any", zip(texts[::2], texts[1::2], strict=True))
    model = untrained(kind, kind.config_class.pick(SIZES | CASES[name]), sentences)
    checkpoint = folder / f"{name}-checkpoint-{Team.current().rank}"
    [row] = fit(model, sentences, TRAINING, lambda _: Validation(0.0, {}), checkpoint).curves
    return model.state_dict() | {f"log/{term}": torch.tensor(float(x)) for term, x in row.items()}


if __name__ == "__main__":
    autoencoder.ADAPTIVE_CUTOFFS = (12, 40)
    folder = Path(sys.argv[1])
    with joining(torch.device("cpu")):
        for name in CASES:
            save_file(trained(name, folder), folder / f"{name}-{Team.current().rank}")
