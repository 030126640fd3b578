"""The systems in the tables of Lu's thesis, and those that we add."""

from typing import Any

from synsem.corpora.builtin import NAME as SYNTHETIC
from synsem.evaluation.rows import Row
from synsem.models.adversarial import AdversarialConfig
from synsem.models.registry import MODELS

WEIGHTS = ("multitask_syntax", "multitask_content", "adversary_syntax", "adversary_content")
FLUENCY, SPACES = ("fluency",), ("probes", "clusters")
SCORED = (*FLUENCY, *SPACES, "generation")

DAE = Row("DAE", "dae", {}, published="dae")
VAE = Row("VAE", "vae", {}, True, protocols=SCORED, published="vae")
DSS_VAE = Row("DSS-VAE", "dss-vae", {}, True, protocols=SCORED, published="dss-vae")
TA_VAE = Row("TA-VAE", "ta-vae", {}, True, protocols=(*SCORED, "brackets"), published="ta-vae")
TRANSFER = (VAE, DSS_VAE, TA_VAE)
RECONSTRUCTION = (DAE, *TRANSFER)


def _without(name: str, *weights: str, protocols: tuple[str, ...] = FLUENCY) -> Row:
    return Row(name, "ta-vae", dict.fromkeys(weights, 0.0), protocols=protocols)


# The thesis names an ablation for what it keeps: s is syntax, c content, mul multitask and adv adversary.
NO_ADVERSARIES = _without("sc_mul", "adversary_syntax", "adversary_content", protocols=FLUENCY + SPACES)
NO_TREE_ADVERSARY = _without("sc_mul+cadv", "adversary_syntax")
NO_WORD_ADVERSARY = _without("sc_mul+sadv", "adversary_content")
NO_WORD_LOSS = _without("smul+sc_adv", "multitask_content")
NO_TREE_LOSS = _without("cmul+sc_adv", "multitask_syntax", protocols=FLUENCY + SPACES)
ABLATIONS = (NO_ADVERSARIES, NO_TREE_ADVERSARY, NO_WORD_ADVERSARY, NO_WORD_LOSS, NO_TREE_LOSS)

UNCLAMPED = Row("TA-VAE, unclamped", "ta-vae", {"clamp_adversaries": False}, protocols=FLUENCY)
NO_TREES = Row(
    "TA-VAE, no trees", "ta-vae", {"composer": "gumbel"}, protocols=(*FLUENCY, *SPACES, "brackets")
)
VARIANTS = (UNCLAMPED, NO_TREES)
ALL_TRANSFER = (*TRANSFER, *ABLATIONS, *VARIANTS)
PROBED = (*TRANSFER, NO_ADVERSARIES, NO_TREE_LOSS, NO_TREES)

PTB_SIZES = {"vocabulary_size": 10_000, "max_length": 50, "hidden_size": 256, "batch_size": 64}
PTB = tuple(
    Row(f"{row.name} on PTB", row.model, PTB_SIZES, corpus="ptb", published=row.model)
    for row in RECONSTRUCTION
)
BUILT_IN = tuple(
    Row(f"{row.name}, built-in corpus", row.model, {"batch_size": 64}, corpus=SYNTHETIC, protocols=("exact",))
    for row in TRANSFER
)


def _at_kl(row: Row, weight: float) -> Row:
    """The thesis's own SNLI settings and loss weights, with this weight on both KL terms."""
    changes: dict[str, Any] = {"latent_size": 64, "word_dropout": 0.5, "latent_at_every_step": False}
    if isinstance(defaults := MODELS[row.model].config_class(), AdversarialConfig):
        changes |= {name: getattr(defaults, name) for name in WEIGHTS}
    changes |= {"kl_syntax": weight, "kl_content": weight}
    return Row(
        f"{row.name}, KL {weight:g}", row.model, changes, protocols=("generation",), published=row.model
    )


KL_SWEEP = tuple(_at_kl(TA_VAE, weight) for weight in (1.0, 0.75, 0.5, 0.25))
# The thesis does not give the weight behind its Table 4.4. The diversity there is that of its sweep at 0.25.
GENERATION = tuple(_at_kl(row, 0.25) for row in TRANSFER)

ROWS = (*RECONSTRUCTION, *ABLATIONS, *VARIANTS, *GENERATION, *KL_SWEEP[:-1], *PTB, *BUILT_IN)
