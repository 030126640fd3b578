"""The systems in Li et al.'s tables, and those that we add, each as changes to a model's settings."""

from typing import Any

from synsem.evaluation.rows import Row as Row

AVERAGES = {"encoder": "average", "decoder": "bag"}
LSTM_ENCODER = {"encoder": "lstm", "decoder": "bag"}
LSTMS = {"encoder": "lstm", "decoder": "lstm"}
LOSSES = ("prl", "dpl", "wpl")


def only(*losses: str) -> dict[str, Any]:
    """Word-average encoders and a bag-of-words decoder, with the other auxiliary losses off."""
    return AVERAGES | {loss: 0.0 for loss in LOSSES if loss not in losses}


VGVAE = Row("VGVAE ALL, LSTM e&d", "vgvae", LSTMS, headline=True)
DECVAE = Row("DecVAE ALL, LSTM e&d", "decvae", LSTMS, headline=True)
VGVAE_AVERAGES = Row("VGVAE ALL, WordAvg e&d", "vgvae", AVERAGES)
DECVAE_AVERAGES = Row("DecVAE ALL, WordAvg e&d", "decvae", AVERAGES, headline=True)

VGVAE_ROWS = (
    Row("VGVAE WordAvg", "lone-encoder", {"encoder": "average", "components": 1}),
    Row("VGVAE BLSTMAvg", "lone-encoder", {"encoder": "lstm", "components": 1}),
    VGVAE_AVERAGES,
    Row("VGVAE ALL, LSTM enc", "vgvae", LSTM_ENCODER),
    VGVAE,
)
LOSS_ROWS = (
    Row("DecVAE, no auxiliary loss", "decvae", only()),
    *(
        Row("+".join(["DecVAE", *map(str.upper, losses)]), "decvae", only(*losses))
        for losses in map(str.split, ("wpl", "dpl", "prl", "prl wpl", "prl dpl", "dpl wpl"))
    ),
    DECVAE_AVERAGES,
)
DECVAE_ROWS = (
    Row("DecVAE WordAvg", "lone-encoder", {"encoder": "average", "components": 5}),
    Row("DecVAE BLSTMAvg", "lone-encoder", {"encoder": "lstm", "components": 5}),
    *LOSS_ROWS,
    Row("DecVAE ALL, LSTM enc", "decvae", LSTM_ENCODER, headline=True),
    DECVAE,
)
ABLATIONS = (
    Row("without total correlation", "decvae", LSTMS | {"beta": 1.0}),
    Row("without attention", "decvae", LSTMS | {"attention": False}),
    Row("without the convolution", "decvae", LSTMS | {"convolution": False}),
)

# All that Li et al. state, and Chen et al.'s code where they are silent. The other rows are tuned.
STATED = {
    "pooling": "mean",
    "encoder_size": 50,
    "concentration_scale": 1.0,
    "negatives": "nearest",
    "kl_syntax": 1e-3,
    **dict.fromkeys(LOSSES, 1.0),
}
AS_STATED = tuple(
    Row(
        f"{name}, the paper's recipe",
        row.model,
        LSTMS | STATED | more,
        protocols=("components",),
        published=row.name,
        replicates=True,
        like=("similarity", "neighbours"),
    )
    for name, row, more in (("VGVAE", VGVAE, {}), ("DecVAE", DECVAE, {"gamma": 0.2, "balance": 0.0}))
)
RANDOM = Row("A random neighbour", "random", {})

SHIPPING_ROWS = (Row("VGVAE, before shipping", "vgvae", {}), Row("DecVAE, before shipping", "decvae", {}))

# A short run changes the profile's DecVAE in one respect, and is scored on dev alone.
SHORT_SHARE = 1 / 3  # of the steps
SWEEPS = {"components": (1, 2, 5, 10), "beta": (1.0, 5.0, 50.0, 500.0), "gamma": (0.0, 0.2, 1.0)}
SWEEP_ROWS = tuple(
    Row(f"{setting} {value:g}", "decvae", {setting: value}) for setting in SWEEPS for value in SWEEPS[setting]
)


def shortened(row: Row, steps: int) -> Row:
    """A row as a short run of the full DecVAE, for a profile with this many steps."""
    return row._replace(changes={**LSTMS, **row.changes, "steps": max(1, round(SHORT_SHARE * steps))})
