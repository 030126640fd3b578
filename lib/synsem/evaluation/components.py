"""What VGVAE's and DecVAE's syntax latents cost, and whether DecVAE's components specialise."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.stats import entropy

from synsem.corpora.corpus import Sentence
from synsem.evaluation.scored import Scored
from synsem.models.base import SPACES
from synsem.models.vgvae import VGVAE
from synsem.nn.examples import Ragged
from synsem.nn.gaussian import Gaussian, kl_to_standard_normal
from synsem.nn.total_correlation import fitted_total_correlation
from synsem.text.vocabulary import PAD
from synsem.trees.brackets import read_tree


def mask_information(masks: NDArray[np.float32], labels: Sequence[object]) -> float:
    """I(component; label) in nats, for N tokens with these masks (N, K) and labels."""
    classes = np.unique(np.asarray(labels), return_inverse=True)[1]
    joint = np.zeros((classes.max() + 1, masks.shape[1]))
    np.add.at(joint, classes, masks)
    return float(entropy(joint.sum(0)) + entropy(joint.sum(1)) - entropy(joint.ravel()))


@torch.inference_mode()
def score_components(model: VGVAE, sentences: Sequence[Sentence]) -> Scored:
    """The rate and total correlation; and how much a mask says about its token, tag and position."""
    ids = Ragged(model.vocabulary.encode(sentence.tokens) for sentence in sentences)
    words = torch.from_numpy(ids.padded(np.arange(len(sentences)))).to(model.device)
    inferred, real = model.infer(words), words != PAD
    q = Gaussian(*(part.transpose(1, 2).flatten(2) for part in inferred.q_syntax))
    scores = {
        "rate": kl_to_standard_normal(q).sum(1).mean().item(),
        "total_correlation": fitted_total_correlation(q).item(),
    }
    labels = {
        "token": range(int(real.sum())),
        "tag": [tag for sentence in sentences for _, tag in read_tree(sentence.tree).pos()],
        "position": real.nonzero()[:, 1].tolist(),
    }
    for space in SPACES:
        masks = inferred.readings[space].log_masks[real].exp().cpu().numpy()
        scores |= {f"{space}_{name}": mask_information(masks, each) for name, each in labels.items()}
    return Scored(scores, {})
