"""How to train, whatever the model. Schedules count steps, never minutes."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from synsem.config import Config


class TrainingConfig(Config):
    """Everything but the model and the data that decides a run's result."""

    seed: NonNegativeInt = 0
    steps: PositiveInt = 1000
    batch_size: PositiveInt = 128
    learning_rate: PositiveFloat = 4e-3
    schedule: Literal["decay", "constant"] = "decay"
    warmup: float = Field(default=0.03, ge=0, lt=1)  # share of the steps
    clip: PositiveFloat = 5.0  # on the norm of each stage's gradient
    weight_decay: float = Field(default=0.0, ge=0)
    precision: Literal["auto", "bfloat16", "float32"] = "auto"
    validations: PositiveInt = 20  # evenly spaced; each also writes a checkpoint
    repeats: dict[str, PositiveFloat] = Field(default_factory=dict)  # visits per epoch, by source; else 1

    def learning_rate_at(self, step: int) -> float:
        """Constant, or a linear rise over the warm-up and then a linear fall towards 0."""
        if self.schedule == "constant":
            return self.learning_rate
        rise = (step + 1) / max(1.0, self.warmup * self.steps)
        fall = (1 - step / self.steps) / (1 - self.warmup)
        return self.learning_rate * min(1.0, rise, fall)

    def validates_after(self, step: int) -> bool:
        """Whether a validation is due once `step` steps are done. One always is at the end."""
        return step * self.validations // self.steps > (step - 1) * self.validations // self.steps
