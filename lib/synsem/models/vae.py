"""The sentence VAE (Bowman et al. 2016): the baseline that is given no reason to keep spaces apart."""

from collections.abc import Iterator

from torch import Tensor, nn

from synsem.models.autoencoder import VariationalAutoencoder, VariationalConfig, WordBatch, last_state
from synsem.models.base import SPACES
from synsem.nn.gaussian import Gaussian, GaussianHead, reparameterise
from synsem.nn.trainable import Stage, means
from synsem.text.vocabulary import Vocabulary


class VAE(VariationalAutoencoder):
    """One Gaussian latent. Its halves are called syntax and content only so that they can be swapped."""

    name, title = "vae", "VAE"
    config_class = VariationalConfig

    def __init__(self, config: VariationalConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.heads = nn.ModuleDict(
            {space: GaussianHead(config.hidden_size, config.latent_size // 2) for space in SPACES}
        )

    def posteriors(self, batch: WordBatch) -> dict[str, Gaussian]:
        """Both halves read the encoder's last state."""
        state = last_state(self.read(batch), batch.lengths)
        return {space: head(state) for space, head in self.heads.items()}

    def report(self, batch: WordBatch, progress: float = 1.0) -> dict[str, Tensor]:
        """The weighted negative ELBO and its parts, from one sample of z."""
        q = self.posteriors(batch)
        return self.elbo_terms(batch, q, {space: reparameterise(q[space]) for space in SPACES}, progress)

    def stages(self, batch: WordBatch, progress: float) -> Iterator[Stage]:
        """One update."""
        terms = means(self.report(batch, progress))
        yield Stage("model", terms["loss"], terms)
