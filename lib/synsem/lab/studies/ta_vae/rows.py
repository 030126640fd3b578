"""The systems in the tables of Lu's thesis, and those that we add."""

from typing import Any

from synsem.lab.corpora.builtin import NAME as SYNTHETIC
from synsem.lab.experiments.rows import Row
from synsem.models.registry import MODELS

WEIGHTS = ("multitask_syntax", "multitask_content", "adversary_syntax", "adversary_content")
SIZES = ("vocabulary_size", "max_length", "embedding_size", "hidden_size", "latent_size")
STATED = (*SIZES, "word_dropout", "latent_at_every_step", "kl_syntax", "kl_content", *WEIGHTS)
FLUENCY, SPACES = ("fluency",), ("probes", "clusters")
SCORED = (*FLUENCY, *SPACES, "generation")

# The profile's own settings, which were tuned on dev.
DAE = Row("DAE", "dae", {}, title="DAE, tuned")
VAE = Row("VAE", "vae", {}, True, protocols=SCORED, title="VAE, tuned")
DSS_VAE = Row("DSS-VAE", "dss-vae", {}, True, protocols=SCORED, title="DSS-VAE, tuned")
TA_VAE = Row("TA-VAE", "ta-vae", {}, True, protocols=(*SCORED, "brackets"), title="TA-VAE, tuned")
TRANSFER = (VAE, DSS_VAE, TA_VAE)
RECONSTRUCTION = (DAE, *TRANSFER)
UNCLAMPED = Row(
    "TA-VAE, unclamped",
    "ta-vae",
    {"clamp_adversaries": False},
    protocols=FLUENCY,
    title="TA-VAE, tuned, unclamped",
)
NO_TREES = Row(
    "TA-VAE, no trees",
    "ta-vae",
    {"composer": "gumbel"},
    protocols=(*FLUENCY, *SPACES, "brackets"),
    title="TA-VAE, tuned, no trees",
)
PTB_SIZES = {"vocabulary_size": 10_000, "max_length": 50, "hidden_size": 256, "batch_size": 64}
PTB = tuple(
    Row(f"{row.name} on PTB", row.model, PTB_SIZES, corpus="ptb", title=f"{row.name} on PTB, tuned")
    for row in RECONSTRUCTION
)
BUILT_IN = tuple(
    Row(f"{row.name}, built-in corpus", row.model, {"batch_size": 64}, corpus=SYNTHETIC, protocols=("exact",))
    for row in TRANSFER
)


def _thesis(name: str, model: str, changes: dict[str, Any], *like: str, **more: Any) -> Row:
    """A row with all that the thesis states. A model's defaults are its Table 4.8."""
    defaults = MODELS[model].config_class().model_dump()
    stated = {key: defaults[key] for key in STATED if key in defaults} | changes
    options: dict[str, Any] = {"headline": True, "published": model} | more
    return Row(name, model, stated, replicates=True, like=like, **options)


def _kl(weight: float) -> dict[str, Any]:
    return {"kl_syntax": weight, "kl_content": weight}


# Tables 4.1, 4.4 and 4.5: at the stated KL weight, and down to the lowest of the thesis's own sweep.
STATED_KL, CHOSEN_KL = 1.0, 0.25
KL_WEIGHTS = (STATED_KL, 0.5, CHOSEN_KL)


def at_kl(row: Row, weight: float) -> Row:
    """The thesis's SNLI sizes, with this weight on both KL terms."""
    is_swept = row.model == TA_VAE.model
    # The thesis gives no weight for Table 4.4. The diversity there is that of its own sweep at 0.25.
    like = {STATED_KL: ("reconstruction",), CHOSEN_KL: ("generation",)}.get(weight, ())
    return _thesis(
        f"{row.name}, KL {weight:g}",
        row.model,
        {"latent_size": 64} | _kl(weight),
        *like,
        *["kl-sweep"] * is_swept,
        headline=weight == CHOSEN_KL or (is_swept and weight == STATED_KL),
        protocols=("generation",) * (is_swept or weight == CHOSEN_KL),
    )


SNLI_DAE = _thesis("DAE, Table 4.1", "dae", {"latent_size": 64}, "reconstruction")
AS_STATED = tuple(at_kl(row, STATED_KL) for row in TRANSFER)
GENERATION = tuple(at_kl(row, CHOSEN_KL) for row in TRANSFER)
KL_SWEEP = tuple(at_kl(TA_VAE, weight) for weight in (1.0, 0.75, 0.5, 0.25))
SNLI = (SNLI_DAE, *(at_kl(row, weight) for row in TRANSFER for weight in KL_WEIGHTS), KL_SWEEP[1])

# Table 4.2, at the same two weights.
THESIS_PTB = (
    _thesis("DAE, Table 4.2", "dae", PTB_SIZES, "reconstruction", corpus="ptb", headline=False),
    *(
        row._replace(
            name=row.name.replace(",", " on PTB,"),
            changes={**row.changes, **PTB_SIZES, "latent_size": 128},
            corpus="ptb",
            protocols=(),
            headline=row in GENERATION,
        )
        for row in (*GENERATION, *AS_STATED)
    ),
)
PTB_AT_CHOSEN_KL = THESIS_PTB[1:4]

# Tables 4.9 to 4.12.
THESIS_TRANSFER = THESIS_VAE, THESIS_DSS_VAE, THESIS_TA_VAE = tuple(
    _thesis(f"{row.name}, Table 4.8", row.model, {}, "transfer", protocols=SPACES) for row in TRANSFER
)
# Table 4.8 gives the VAE twice TA-VAE's KL weight, which alone would put it behind.
CONTROL = _thesis("VAE at TA-VAE's KL weight", "vae", _kl(0.5), protocols=SPACES)
AS_PRINTED = _thesis("TA-VAE, Table 4.8, unclamped", "ta-vae", {"clamp_adversaries": False}, headline=False)


def _without(name: str, *weights: str, protocols: tuple[str, ...] = ()) -> Row:
    return _thesis(
        name, "ta-vae", dict.fromkeys(weights, 0.0), "transfer", protocols=protocols, published=name
    )


# The thesis names an ablation for what it keeps: s is syntax, c content, mul multitask and adv adversary.
NO_ADVERSARIES = _without("sc_mul", "adversary_syntax", "adversary_content", protocols=SPACES)
NO_TREE_ADVERSARY = _without("sc_mul+cadv", "adversary_syntax")
NO_WORD_ADVERSARY = _without("sc_mul+sadv", "adversary_content")
NO_WORD_LOSS = _without("smul+sc_adv", "multitask_content")
NO_TREE_LOSS = _without("cmul+sc_adv", "multitask_syntax", protocols=SPACES)
ABLATIONS = (NO_ADVERSARIES, NO_TREE_ADVERSARY, NO_WORD_ADVERSARY, NO_WORD_LOSS, NO_TREE_LOSS)

VARIANTS = (UNCLAMPED, NO_TREES)
REPLICATED_TRANSFER = (*THESIS_TRANSFER, CONTROL, *ABLATIONS, AS_PRINTED)
ALL_TRANSFER = (*REPLICATED_TRANSFER, *TRANSFER, *VARIANTS)
PROBED = (CONTROL, THESIS_DSS_VAE, THESIS_TA_VAE, NO_ADVERSARIES, NO_TREE_LOSS, *TRANSFER, NO_TREES)
LEAVES = "TA-VAE, choice of leaves"  # the name in the records of the runs that are compared on dev
LEAF_CHOICES = tuple(
    row._replace(name=LEAVES, changes={**row.changes, "leaves": leaves}, headline=False, protocols=())
    for row in (KL_SWEEP[-1], THESIS_TA_VAE)
    for leaves in ("states", "latent")
)
DOUBLED = (SNLI_DAE, *GENERATION, THESIS_TA_VAE)
# What the main comparisons come to with more training than all the rows can be given.
LONG = tuple(
    row._replace(
        name=f"{row.name}, four times as long",
        headline=row in GENERATION,
        protocols=(),
        like=(),
        length=4,
        title=row.name,
    )
    for row in (*GENERATION, CONTROL, THESIS_DSS_VAE, THESIS_TA_VAE)
)

ROWS = (
    *SNLI,
    *REPLICATED_TRANSFER,
    *(row.doubled() for row in DOUBLED),
    *LONG,
    *THESIS_PTB,
    *RECONSTRUCTION,
    *VARIANTS,
    *PTB,
    *BUILT_IN,
)
