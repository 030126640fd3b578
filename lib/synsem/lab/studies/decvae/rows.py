"""The systems in Li et al.'s tables and those that we add, and how they are run."""

from collections.abc import Iterable
from typing import Any

from synsem.lab.corpora.registry import load_pair_corpus
from synsem.lab.evaluation.neighbours import REFERENCES, lengths_of, score_reference
from synsem.lab.evaluation.protocols import VECTORS, add_scores, score_missing
from synsem.lab.evaluation.similarity import FLOORS, CharacterGrams, score_similarity
from synsem.lab.experiments.rows import Row, run_row
from synsem.lab.experiments.runner import keep, pair_statistics
from synsem.lab.experiments.settings import Settings
from synsem.models import vgvae
from synsem.models.registry import load
from synsem.training.records import Record
from synsem.training.runs import training_sentences, untrained

AVERAGES = {"encoder": "average", "decoder": "bag"}
LSTM_ENCODER = {"encoder": "lstm", "decoder": "bag"}
LSTMS = {"encoder": "lstm", "decoder": "lstm"}
LOSSES = ("prl", "dpl", "wpl")
COMPONENTS = ("components",)


def only(*losses: str) -> dict[str, Any]:
    """Word-average encoders and a bag-of-words decoder, with the other auxiliary losses off."""
    return AVERAGES | {loss: 0.0 for loss in LOSSES if loss not in losses}


VGVAE = Row("VGVAE ALL, LSTM e&d", "vgvae", LSTMS, headline=True, protocols=COMPONENTS)
DECVAE = Row("DecVAE ALL, LSTM e&d", "decvae", LSTMS, headline=True, protocols=COMPONENTS)
VGVAE_AVERAGES = Row("VGVAE ALL, WordAvg e&d", "vgvae", AVERAGES)
DECVAE_AVERAGES = Row("DecVAE ALL, WordAvg e&d", "decvae", AVERAGES, headline=True, protocols=COMPONENTS)

VGVAE_ROWS = (
    Row("VGVAE WordAvg", "lone-encoder", {"encoder": "average", "components": 1}, headline=True),
    Row("VGVAE BLSTMAvg", "lone-encoder", {"encoder": "lstm", "components": 1}),
    VGVAE_AVERAGES,
    Row("VGVAE ALL, LSTM enc", "vgvae", LSTM_ENCODER),
    VGVAE,
)
LOSS_ROWS = (
    Row("DecVAE, no auxiliary loss", "decvae", only()),
    *(
        Row("+".join(["DecVAE", *map(str.upper, losses)]), "decvae", only(*losses), headline=len(losses) == 2)
        for losses in map(str.split, ("wpl", "dpl", "prl", "prl wpl", "prl dpl", "dpl wpl"))
    ),
    DECVAE_AVERAGES,
)
DECVAE_ROWS = (
    Row("DecVAE WordAvg", "lone-encoder", {"encoder": "average", "components": 5}, headline=True),
    Row("DecVAE BLSTMAvg", "lone-encoder", {"encoder": "lstm", "components": 5}),
    *LOSS_ROWS,
    Row("DecVAE ALL, LSTM enc", "decvae", LSTM_ENCODER),
    DECVAE,
)
ABLATIONS = (
    Row("without total correlation", "decvae", LSTMS | {"beta": 1.0}, headline=True, protocols=COMPONENTS),
    Row("without attention", "decvae", LSTMS | {"attention": False}, headline=True, protocols=COMPONENTS),
    Row("without the convolution", "decvae", LSTMS | {"convolution": False}, protocols=COMPONENTS),
)
# The tuned γ keeps the masks almost flat. At the paper's own, the components take different words.
SPECIALISED = DECVAE._replace(name="DecVAE at γ 0.2", changes=LSTMS | {"gamma": 0.2})
DOUBLED = (VGVAE, DECVAE, VGVAE_ROWS[0])

# All that Li et al. state, and Chen et al.'s code where they are silent. The other rows are tuned.
STATED = {
    "pooling": "mean",
    "encoder_size": 50,
    "concentration_scale": 1.0,
    "negatives": "nearest",
    "mega_batch": 600,
    "kl_syntax": 1e-3,
    "syntax_rate": 0.0,
    **dict.fromkeys(LOSSES, 1.0),
}
STATED_FOR_DECVAE = {"gamma": 0.2, "balance": 0.0, "beta": 5.0, "estimator": "split"}
AS_STATED = tuple(
    Row(
        f"{name}, the paper's recipe",
        row.model,
        LSTMS | STATED | more,
        headline=True,
        protocols=COMPONENTS,
        published=row.name,
        replicates=True,
        like=("similarity", "neighbours"),
    )
    for name, row, more in (("VGVAE", VGVAE, {}), ("DecVAE", DECVAE, STATED_FOR_DECVAE))
)
# The nearest recipe that works, where the nearest negatives collapse the content vector.
SEMI_HARD = tuple(
    row._replace(
        name=f"{row.name}, semi-hard negatives",
        changes={**row.changes, "negatives": "semi-hard"},
        headline=False,
        like=(),
    )
    for row in AS_STATED
)
TABLE_ROWS = (*AS_STATED, *SEMI_HARD, *VGVAE_ROWS, *DECVAE_ROWS)
COMPONENT_ROWS = (VGVAE, DECVAE, *ABLATIONS, SPECIALISED, *AS_STATED, SEMI_HARD[1])
ROWS = (*TABLE_ROWS, *ABLATIONS, SPECIALISED, *(row.doubled() for row in DOUBLED))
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


# Running the experiments of Li et al.: the rows of their tables, our ablations, and the sweeps.


def run_short(settings: Settings, rows: Iterable[Row]) -> list[Record]:
    """`run_study` for short runs, which never see test."""
    steps = settings.configs("decvae")[1].steps
    short = [shortened(row, steps) for row in rows if settings.full_study]
    return [run.record for row in short for run in run_row(settings, row, splits=["dev"])]


def score_guest(settings: Settings, name: str) -> Record:
    """A shipped model that learnt from no paraphrases, on the paraphrase corpus's test sets."""
    corpus = load_pair_corpus(settings.paraphrases)
    record = Record(f"{name}_guest_{corpus.name}", "guest", name, corpus.name, corpus.digest)
    score_missing(record, load(name), corpus, VECTORS)
    keep(settings, record)
    return record


def score_references(settings: Settings) -> list[Record]:
    """What a random neighbour and the best possible one score."""
    corpus, records = load_pair_corpus(settings.paraphrases), []
    for name in REFERENCES:
        record = Record(f"{name}_{corpus.name}", "baseline", name, corpus.name, corpus.digest)
        add_scores(record, "neighbours/test", score_reference(name, lengths_of(corpus.benchmarks, "test")))
        keep(settings, record)
        records.append(record)
    return records


def score_floors(settings: Settings) -> list[Record]:
    """How well similarity is rated with no training at all."""
    corpus, config = load_pair_corpus(settings.paraphrases), settings.configs("vgvae")[0]
    encoders: list[Any] = [
        untrained(vgvae.VGVAE, config, training_sentences(corpus, config)).eval(),
        CharacterGrams(),
    ]
    records = [
        Record(f"{name}_{corpus.name}", "baseline", name, corpus.name, corpus.digest) for name in FLOORS
    ]
    for record, encoder in zip(records, encoders, strict=True):
        add_scores(record, "similarity/test", score_similarity(encoder, corpus.benchmarks.similarity("test")))
        keep(settings, record)
    return records


def describe_pairs(settings: Settings) -> Record:
    """The record of the settings' paraphrase corpus."""
    corpus = load_pair_corpus(settings.paraphrases)
    record = Record(
        f"pairs_{corpus.name}", "corpus", "", corpus.name, corpus.digest, scores=pair_statistics(corpus)
    )
    keep(settings, record)
    return record
