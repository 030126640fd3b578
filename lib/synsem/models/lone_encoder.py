"""The WordAvg and BLSTMAvg baselines: one content vector, trained with DPL alone."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from synsem.models.decvae import ComponentConfig, masked_reader
from synsem.models.pair_encoders import BiLSTMAverage
from synsem.models.paraphrase_model import PairBatch, ParaphraseConfig, ParaphraseModel
from synsem.text.vocabulary import Vocabulary


class LoneEncoderConfig(ComponentConfig, ParaphraseConfig):
    """With one component it is Chen et al.'s baseline, and with more it has DecVAE's attention."""

    encoder: Literal["average", "lstm"] = "average"
    components: PositiveInt = 1
    dpl: PositiveFloat = 1.0


class LoneEncoder(ParaphraseModel):
    """It has no syntax space, so its syntax vectors have no columns, and no decoder."""

    name, title = "lone-encoder", "Lone encoder"
    config_class = LoneEncoderConfig

    def __init__(self, config: LoneEncoderConfig, vocabulary: Vocabulary) -> None:
        lstm = BiLSTMAverage(config.embedding_size, config.encoder_size) if config.encoder == "lstm" else None
        reader = masked_reader(config, len(vocabulary), lstm, positions=False)
        super().__init__(config, vocabulary, reader, with_global=config.components > 1)

    @property
    def space_sizes(self) -> tuple[int, int]:
        """No syntax."""
        return 0, self.config.vector_size

    def losses(self, batch: PairBatch) -> tuple[dict[str, Tensor], Tensor]:
        """Nothing besides DPL."""
        vectors = self.content_mean(batch.words)
        return {"loss": vectors.new_zeros(len(vectors))}, vectors

    def syntax_mean(self, words: Tensor) -> Tensor:
        """(B, 0)."""
        return words[:, :0].float()
