"""A model's card, written from its record."""

from collections.abc import Sequence

from synsem.corpora.pair_corpus import AnyCorpus
from synsem.training.records import Record


def card(record: Record, corpus: AnyCorpus, limits: Sequence[str] = ()) -> str:
    """Training data and its terms, budget, scores and limits, as Markdown."""
    cost, machine = record.cost, record.hardware
    lines = [
        f"# {record.model}",
        "",
        f"Made from the record `{record.name}`" + (f", at commit {record.commit}." if record.commit else "."),
        "",
        "## Training data",
        "",
        f"{cost['training_sentences']:,} {corpus.unit} of `{corpus.name}` "
        f"(hash {record.corpus_digest[:12]}).",
        corpus.terms,
        "",
        "## Budget",
        "",
        f"{record.training['steps']:,} steps over {cost['sentences_seen']:,} {corpus.unit}, with seed "
        f"{record.training['seed']}: {cost['cpu_seconds'] / 60:.1f} core-minutes on {machine['cpu']} "
        f"(device: {machine['device']}). {cost['parameters']:,} parameters; {cost['vocabulary']:,} words.",
    ]
    if record.scores:
        lines += ["", "## Scores", "", "| Protocol | Measure | Value |", "| --- | --- | --- |"]
        lines += [
            f"| {protocol} | {measure} | {value:.4g} |"
            for protocol, scores in record.scores.items()
            for measure, value in scores.items()
            if isinstance(value, float)
        ]
    lines += ["", "## Limits", ""]
    known = f"It has learnt from `{record.corpus}` alone, and does worse on text that is unlike it."
    lines += [f"- {limit}" for limit in (known, *limits, *record.warnings)]
    return "\n".join(lines) + "\n"
