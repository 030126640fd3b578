"""The deterministic autoencoder: no noise and no prior, so the ceiling for reconstruction."""

from collections.abc import Iterator

from torch import Tensor, nn

from synsem.models.autoencoder import Autoencoder, AutoencoderConfig, WordBatch, last_state
from synsem.nn.trainable import Stage
from synsem.text.vocabulary import Vocabulary


class DAE(Autoencoder):
    """z is a linear map of the encoder's last state. Its two "spaces" are just the halves of z."""

    name, title = "dae", "DAE"
    config_class = AutoencoderConfig

    def __init__(self, config: AutoencoderConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.to_latent = nn.Linear(config.hidden_size, config.latent_size)

    def latent_mean(self, batch: WordBatch) -> Tensor:
        """z itself."""
        return self.to_latent(last_state(self.read(batch), batch.lengths))

    def stages(self, batch: WordBatch, progress: float) -> Iterator[Stage]:
        """One update, on -log p(x | z)."""
        nll = self.nll(self.latent_mean(batch), batch).mean()
        yield Stage("model", nll, {"nll": nll})

    def report(self, batch: WordBatch) -> dict[str, Tensor]:
        """The same loss, per sentence."""
        nll = self.nll(self.latent_mean(batch), batch)
        return {"loss": nll, "nll": nll}
