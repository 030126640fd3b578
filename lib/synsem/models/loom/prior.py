"""Loom's prior: sentences made up by the writer's language model, whose vectors are the draws."""

import torch

from synsem.models.loom.network import LoomNetwork
from synsem.models.loom.words import Word, relabelled, spell
from synsem.text.vocabulary import BOS, EOS

TEMPERATURE = 0.7


def imagine(network: LoomNetwork, n: int, generator: torch.Generator) -> list[list[str]]:
    """The tokens of `n` sentences, none of them empty."""
    writer, state = network.writer, None
    sentences: list[list[Word]] = [[] for _ in range(n)]
    lemmas = torch.full((n, 1), BOS, device=network.device)
    labels, going = torch.full_like(lemmas, -1), torch.ones(n, dtype=torch.bool)
    for place in range(network.config.max_length if n else 0):
        heard, state = writer.listen(lemmas, labels + 1, state)
        logits = writer.free_logits(heard)[:, 0] / TEMPERATURE
        logits[:, : EOS + (not place)] = -torch.inf
        lemmas = torch.multinomial(logits.softmax(-1).cpu(), 1, generator=generator).to(network.device)
        labels = writer.label_logits(heard, lemmas).argmax(-1)
        going &= lemmas[:, 0].cpu() != EOS
        for i in going.nonzero()[:, 0].tolist():
            sentences[i].append(
                relabelled(network.lexicon.known(int(lemmas[i])), int(labels[i]), network.lexicon)
            )
        if not going.any():
            break
    return [spell(words) for words in sentences]
