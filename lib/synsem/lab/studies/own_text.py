"""From users' files to a saved model and its report. The notebook takes the same steps as `synsem train`."""

import io
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from matplotlib.figure import Figure

from synsem.errors import InputError
from synsem.files.reading import Reading
from synsem.files.writing import RowWriter
from synsem.lab.corpora.own import OwnText, corpus_name, read_own_text
from synsem.lab.corpora.registry import CORPORA, load_corpus, whole_name
from synsem.lab.evaluation.generation import NoJudgeError, score_fluency
from synsem.lab.evaluation.protocols import add_scores
from synsem.lab.evaluation.scored import Scored, items_from_json
from synsem.lab.evaluation.transfer import BASELINES, MEASURES, baseline_outputs, compare, score_transfer
from synsem.lab.experiments.own_plan import HABITS, Plan, make_plan, own_pairs, score_own
from synsem.lab.experiments.settings import Settings
from synsem.lab.views.runs import curve, machine_note
from synsem.lab.views.table import Table, model_colour, page, panels, picture
from synsem.models.base import SentenceModel
from synsem.models.registry import MODELS, load, model_class, names_a_class, shipped_models
from synsem.storage import write_atomically
from synsem.training.devices import limit_kernel_caches
from synsem.training.records import Record
from synsem.training.runs import Run, card, train
from synsem.training.validation import validate

SCORES = {  # heading, digits, scale
    "unknown_words": ("unknown words %", 1, 100),
    "loss": ("loss, nats", 1, 1),
    "finds_paraphrase": ("finds its paraphrase %", 1, 100),
    "reconstruction": ("BLEU from the vectors", 1, 1),
    "closure": ("closure %", 1, 100),
    "exemplar_gain": ("exemplar gain %", 1, 100),
    "content_f1": ("content F1", 3, 1),
    "bleu_trans_content": ("BLEU to the content", 1, 1),
    "fluency": ("fluency", 2, 1),
}
BEFORE, AFTER = "Before fine-tuning", "Your model"
KEYS = {AFTER: "own/test", BEFORE: "before/test"}  # in a record


def account_table(text: OwnText) -> Table:
    """Where each row that was read went, with the first row that fell to each reason."""
    firsts = {line.dropped: line for line in reversed(text.lines)}
    rows = {"read": (f"{len(text.lines):,}", "")}
    for reason, count in Counter(text.dropped).most_common():
        line = firsts[reason]
        first = f"{Path(line.file).name}, line {line.line}: {line.texts[0][:60]}"
        rows[f"dropped: {reason}"] = f"{count:,}", first
    rows |= {f"kept for {name}": (f"{len(split):,}", "") for name, split in text.splits.items()}
    headings = ("pairs" if text.is_paired else "sentences", "the first")
    return Table.of_rows(rows, headings, " ".join(text.notices))


def plan_table(values: Mapping[str, Any], note: str) -> Table:
    """Settings by name."""
    return Table.of({"value": [str(value) for value in values.values()]}, index=[*values], note=note)


def plot_dev_loss(record: Record) -> Figure:
    """The curve from whose lowest point the weights were kept."""
    figure, (axis,) = panels(width=4.6, height=2.7)
    steps, losses = curve(record, "dev_loss")
    axis.plot(steps, losses, marker="o", color=model_colour(record.model))
    axis.plot(record.cost["best_step"], min(losses), "k*", markersize=12, label="kept")
    axis.set(xlabel="step", ylabel="dev loss, nats per sentence")
    axis.legend()
    return figure


def score_table(scored: Mapping[str, Scored]) -> Table:
    """A row for each system; and, after fine-tuning, what that changed."""
    columns = {
        heading: [f"{scale * s.scores[name]:.{digits}f}" if name in s.scores else "" for s in scored.values()]
        + [_change(scored, name, digits, scale)] * (BEFORE in scored)
        for name, (heading, digits, scale) in SCORES.items()
        if name in scored[AFTER].scores
    }
    note = "On held-out test sentences, each with another as its exemplar; one seed."
    if BEFORE in scored:
        note += " Both losses are over the enlarged vocabulary. Brackets hold 95% paired bootstrap intervals."
    table = Table.of(columns, index=[*scored, *["Change"] * (BEFORE in scored)], note=note)
    baselines_last = sorted(table.frame.index, key=lambda row: row not in (*KEYS, "Change"))
    return Table(table.frame.loc[baselines_last], note)


def recorded_scores(record: Record) -> Table:
    """`score_table` from a saved model's record, with what its training cost."""
    scored = {
        name: Scored(record.scores[key], items_from_json(record.items[key]))
        for name, key in KEYS.items()
        if key in record.scores
    }
    table, cost = score_table(scored), record.cost
    budget = (
        f"{record.training['steps']:,} steps in {cost['seconds'] / 60:.1f} minutes on {machine_note(record)}"
    )
    return Table(table.frame, f"{table.note} {budget}")


def _change(scored: Mapping[str, Scored], name: str, digits: int, scale: float) -> str:
    if BEFORE not in scored:
        return ""
    after, before = scored[AFTER], scored[BEFORE]
    if name not in MEASURES:
        return f"{scale * (after.scores[name] - before.scores[name]):+.{digits}f}"
    with np.errstate(divide="ignore", invalid="ignore"):
        value, low, high = (f"{scale * x:+.{digits}f}" for x in compare(name, [after.items], [before.items]))
    return f"{value} [{low}, {high}]"


SAMPLE = 400  # sentences of a named corpus, when it stands in for a file
REPORT = "report.html"
SAVED = {"config.json", "vocabulary.json", "weights.safetensors", "card.md", "record.json", "dropped.csv"}


class Verdict(NamedTuple):
    """By system: its scores, and its transfers if it is a model that can write."""

    scored: dict[str, Scored]
    outputs: dict[str, Sequence[str]]


@dataclass(frozen=True)
class OwnJob:
    """What to train on what. `model` is a model's name, or the folder of one to fine-tune."""

    corpus: str | Path
    model: str
    folder: Path
    runs_dir: Path
    fine_tune: bool | None = None  # by default, whenever there are weights
    reading: Reading = field(default_factory=Reading)
    changes: Mapping[str, Any] = field(default_factory=dict)
    device: str = "auto"
    fluency: bool = False

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """From a notebook's settings. A named corpus lends a sample, which is written to a file first."""
        corpus, name = settings.corpus, Path(settings.model).name.rpartition(":")[2]
        if whole_name(corpus) in CORPORA:
            corpus = str(_sample_file(corpus, settings.output / "samples"))
        folder = settings.save_to or settings.output / "models" / f"{corpus_name(corpus)}-{name}"
        columns = settings.columns or (None if settings.column is None else [settings.column])
        reading = Reading(columns, settings.encoding, settings.header, settings.sheet, settings.split)
        options = (settings.fine_tune, reading, settings.own, settings.device, settings.fluency)
        return cls(corpus, settings.model, Path(folder).expanduser(), settings.runs, *options)

    @cached_property
    def kind(self) -> type[SentenceModel]:
        """The model's class."""
        return type(load(self.model)) if self._is_folder else model_class(self.model)

    @property
    def _is_folder(self) -> bool:
        return self.model not in MODELS and not names_a_class(self.model)

    def read(self) -> OwnText:
        """Read, sift, parse and split; but first make sure that the result will have a place."""
        limit_kernel_caches()
        self._check_folder()
        return read_own_text(self.corpus, self.reading, prefer_pairs=self.kind.learns_from == "paraphrases")

    def plan(self, text: OwnText) -> Plan:
        """The sizes and the budget for this text."""
        has_weights = self._is_folder or self.model in shipped_models()
        if self.fine_tune and not has_weights:
            raise InputError(f"no {self.model} is shipped, so it can only be trained from scratch")
        original = load(self.model) if has_weights and self.fine_tune is not False else None
        return make_plan(self.kind, original, text, self.changes)

    def train(self, plan: Plan) -> Run[SentenceModel]:
        """Train, resume or fetch the run."""
        return train(
            plan.kind,
            plan.config,
            plan.training,
            plan.examples,
            lambda model: validate(model, plan.examples.dev),
            runs_dir=self.runs_dir,
            device=self.device,
            start=plan.start,
        )

    def evaluate(self, text: OwnText, plan: Plan, model: SentenceModel, split: str = "test") -> Verdict:
        """The model, the one that it started from, and the three baselines."""
        verdict, pairs = Verdict({}, {}), own_pairs(text, split)
        for name, (each, widened) in {AFTER: (model, model), BEFORE: (plan.original, plan.start)}.items():
            if each is not None and widened is not None:  # losses compare only over one vocabulary
                verdict.scored[name], verdict.outputs[name] = score_own(each, text, split)
                verdict.scored[name].scores["loss"] = validate(widened, getattr(plan.examples, split)).loss
        if not model.can_write:
            return verdict._replace(outputs={})
        for name, title in BASELINES.items():
            verdict.scored[title] = score_transfer(pairs, baseline_outputs(name, text.sentences(), pairs))
        try:
            for name, outputs in verdict.outputs.items() if self.fluency else ():
                judged = score_fluency(outputs, pairs.texts()[0])
                verdict.scored[name].scores["fluency"] = judged.scores["fluency"]
        except NoJudgeError as error:
            sys.stderr.write(f"Fluency is not computed: {error}.\n")
        return verdict

    def save(
        self, text: OwnText, plan: Plan, run: Run[SentenceModel], verdict: Verdict | None = None
    ) -> Path:
        """Write the folder that `synsem.load` opens, with the record, the report and the dropped rows.

        Call it without a verdict before scoring, so that no failure there costs the model.
        """
        self._check_folder()
        verdict = verdict or Verdict({}, {})
        record = replace(run.record, scores={}, items={})
        for name, key in KEYS.items():
            if name in verdict.scored:
                add_scores(record, key, verdict.scored[name])
        write_atomically(self.folder / REPORT, _report(text, plan, run, verdict))  # first: it marks ours
        writer = RowWriter(dropped := io.BytesIO(), "csv", ["file", "line", "reason", "text"])
        writer.write([x.file, x.line, x.dropped, " | ".join(x.texts)] for x in text.lines if x.dropped)
        write_atomically(self.folder / "dropped.csv", dropped.getvalue())
        record.write(self.folder / "record.json")
        limits = ["It was fine-tuned: the data, terms and limits of the model that it came from hold too."]
        run.model.save(self.folder, card=card(record, plan.examples, limits * bool(plan.start)))
        return self.folder

    def _check_folder(self) -> None:
        if self.folder.is_file():
            raise InputError(f"{self.folder}: this is a file; a model is saved as a folder")
        if self._is_folder and self.folder.resolve() == Path(self.model).expanduser().resolve():
            raise InputError(f"{self.folder}: this is the model to start from; save in another folder")
        report, names = self.folder / REPORT, {path.name for path in self.folder.glob("*")}
        is_ours = report.is_file() and b"<title>synsem: " in report.read_bytes()[:200]
        if not is_ours and (taken := sorted(names & {*SAVED, REPORT})):
            raise InputError(f"{self.folder}: saving would overwrite its {taken[0]}; choose another folder")


def train_on_own_text(job: OwnJob, tell: Callable[[str], object] = lambda _: None) -> Path:
    """All the steps, telling of each. Returns the model's folder."""
    text = job.read()
    tell(f"{account_table(text)}\n")
    plan = job.plan(text)
    tell(f"{describe(plan)}\n")
    run = job.train(plan)
    tell(f"Saved in {job.save(text, plan, run)}. Scoring on the test sentences.")
    verdict = job.evaluate(text, plan, run.model)
    tell(f"{score_table(verdict.scored)}\n")
    return job.save(text, plan, run, verdict)


def describe(plan: Plan) -> Table:
    """The plan's main choices."""
    values = {"model": f"{plan.kind.title}, {'fine-tuned' if plan.start else 'from scratch'}"}
    values["training examples"] = f"{len(plan.examples.train):,}"
    if plan.start and plan.original:
        values["new words"] = f"{len(plan.start.vocabulary) - len(plan.original.vocabulary):,}"
    chosen = plan.config.model_dump() | plan.training.model_dump()
    keys = (*HABITS[plan.kind.learns_from].widths, "max_length", "steps", "batch_size", "learning_rate")
    return plan_table(values | {key: chosen[key] for key in keys}, " ".join(plan.notices))


def examples_of(text: OwnText, verdict: Verdict, count: int = 8) -> Table:
    """The first test pairs, with what each model wrote."""
    content, syntax = own_pairs(text, "test").texts()
    columns = {"content": content, "exemplar": syntax, **verdict.outputs}
    return Table.of({name: column[:count] for name, column in columns.items()})


def _report(text: OwnText, plan: Plan, run: Run[SentenceModel], verdict: Verdict) -> str:
    title = f"{plan.kind.title} on {text.name}"
    minutes = (
        f"<p>{run.record.cost['seconds'] / 60:.1f} minutes on {escape(run.record.hardware['device'])}.</p>"
    )
    sections = {"Scores": "<p>Not scored yet. The same command again scores it, with no more training.</p>"}
    if verdict.scored:
        transfers = examples_of(text, verdict, 20).html() if verdict.outputs else "<p>It cannot write.</p>"
        sections = {"Scores": score_table(verdict.scored).html(), "Transfers": transfers}
    sections |= {
        "Your text": account_table(text).html(),
        "Training": describe(plan).html() + picture(plot_dev_loss(run.record), "Dev loss") + minutes,
    }
    parts = [f"<h2>{heading}</h2>{html}" for heading, html in sections.items()]
    warnings = [f"<p><b>Warning.</b> {escape(warning)}</p>" for warning in run.record.warnings]
    return page(f"synsem: {title}", [f"<h1>{escape(title)}</h1>", *warnings, *parts])


def _sample_file(corpus: str, folder: Path) -> Path:
    """Some sentences, among which are the kinds of line that get dropped."""
    texts = [sentence.text for sentence in load_corpus(corpus).dev[:SAMPLE]]
    extras = ["Notes", texts[0].upper(), ", and ".join(text.rstrip(".?") for text in texts[:12]) + "."]
    path = folder / f"{corpus}-sample.txt"
    write_atomically(path, "\n".join([*texts[:9], *extras, *texts[9:]]) + "\n")
    return path
