"""Loom's tables and findings from records, and a look inside it on sentences of our own."""

import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from synsem.lab.evaluation.controlled import OUTCOMES, REVISION
from synsem.lab.studies.loom import runs as loom_rows
from synsem.lab.studies.published import published
from synsem.lab.views.runs import NOT_COMPUTED, systems
from synsem.lab.views.table import Table, number_cell
from synsem.models.loom.lessons import Others, from_sentence
from synsem.models.loom.model import Loom
from synsem.models.loom.words import readable, spell
from synsem.parsing.parse import parse
from synsem.training.records import Record
from synsem.trees.brackets import write_tree
from synsem.trees.templates import slots_of

BRIEF = {  # heading, digits, scale
    "closure": ("closure %", 1, 100),
    "exemplar_gain": ("exemplar gain %", 1, 100),
    "bleu_trans_content": ("BLEU to the content", 1, 1),
    "content_f1": ("content F1", 2, 1),
    "stutter": ("stutter %", 1, 100),
    "fluency": ("fluency", 2, 1),
    "details": ("details kept %", 0, 100),
    "roles": ("roles right %", 0, 100),
}
CONTROLLED = {
    "bleu": "BLEU",
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "ted_reference": "TED to reference",
    "ted_exemplar": "TED to template",
    "template_match": "top matches %",
}


def shipped_scores(records: Iterable[Record], model: str = "loom") -> dict[str, dict[str, Any]]:
    """The scores of a shipped model; none if there is no such record."""
    return next((r.scores for r in records if (r.kind, r.model) == ("shipped", model)), {})


def strength_table(records: Iterable[Record]) -> Table:
    """What each strength trades."""
    return _brief(
        shipped_scores(records).get("strength/test", {}), "By strength, on the frozen SNLI test pairs."
    )


def search_table(records: Iterable[Record]) -> Table:
    """The shipped weights, with one part of the search taken out."""
    scores = next((record.scores["search/dev"] for record in records if "search/dev" in record.scores), {})
    return _brief(scores, f"On {loom_rows.PAIRS} SNLI dev pairs, and the dev sets of details and roles.")


def lesson_table(records: Iterable[Record]) -> Table:
    """Short runs, with one kind of lesson taken out."""
    runs = {name: record for record in records if "ablation/dev" in record.scores for name in record.rows}
    found = {row.name: runs[row.name].scores["ablation/dev"] for row in loom_rows.LESSONS if row.name in runs}
    steps = " or ".join(sorted({f"{record.training['steps']:,}" for record in runs.values()}))
    return _brief(found, f"{steps} steps and one seed each; scored like the search's ablations.")


def role_table(records: Iterable[Record]) -> Table:
    """What became of the reversible sentences."""
    scores = shipped_scores(records).get("roles/test", {})
    note = "Percent. Unturned keeps the roles but also the voice; lost lacks one of the two parties."
    return Table.of(
        {name: [f"{100 * scores[name]:.1f}"] for name in OUTCOMES if scores}, index=["Loom"], note=note
    )


def controlled_table(records: Sequence[Record], benchmark: str) -> Table:
    """Loom and copying, on all pairs and on the clean ones if those differ, then the published systems."""
    key, rows = f"{benchmark}/test", {}
    found = systems((record for record in records if record.kind in ("shipped", "baseline")), key)
    for prefix in ("", "clean_"):
        for system in found:
            scores = system.records[0].scores[key]
            if not prefix or 0 < scores["clean_pairs"] < scores["pairs"]:
                label = f"{system.label}, {scores[prefix + 'pairs']:,} {prefix.replace('_', ' ')}pairs"
                rows[label] = {name: scores[prefix + name] for name in CONTROLLED}
                if scores.get("revision") != REVISION:  # its ROUGE-L is not the published metric
                    del rows[label]["rougeL"]
    theirs = published("controlled", benchmark)
    columns = {
        ("ours", heading): [number_cell(row[name]) if name in row else NOT_COMPUTED for row in rows.values()]
        + [""] * len(theirs)
        for name, heading in CONTROLLED.items()
    }
    for name in [*CONTROLLED][:4]:
        cells = [number_cell(scores[name]) for scores in theirs.values()]
        columns["published", CONTROLLED[name]] = [""] * len(rows) + cells
    note = (
        "From the exemplar's template, with keep_words=False. A clean pair shares no sentence with training."
    )
    return Table.of(columns, index=[*rows, *theirs], note=note)  # type: ignore[arg-type]


def _brief(rows: Mapping[str, Mapping[str, float]], note: str) -> Table:
    columns = {
        heading: [f"{scale * row[name]:.{digits}f}" if name in row else NOT_COMPUTED for row in rows.values()]
        for name, (heading, digits, scale) in BRIEF.items()
        if any(name in row for row in rows.values())
    }
    return Table.of(columns, index=[*rows], note=note)


# Looking inside Loom, on sentences of our own.


def word_table(model: Loom, sentence: str) -> Table:
    """Each token as the writer gets it, and the slot that it fills."""
    (tree,) = parse([sentence])
    words, slots = model.lexicon.words(tree), slots_of(tree)
    columns = {
        "lemma": [word.lemma for word in words],
        "form": [word.form.name.lower() for word in words],
        "role": [word.role.name.lower() if word.role else "" for word in words],
        "slot": ["".join(f"({p} " for p in slot.opens) + slot.label + ")" * slot.closes for slot in slots],
    }
    return Table.of(columns, index=tree.leaves())


def lesson_examples(model: Loom, sentence: str, near: str, far: str, *, n: int = 6, seed: int = 0) -> Table:
    """`n` of the lessons that training could make of one sentence, given two others to lend a template."""
    tree, *others = parse([sentence, near, far])
    rng = random.Random(seed)
    lessons = [
        from_sentence(tree, Others(*map(write_tree, others)), model.lexicon, rng, True) for _ in range(n)
    ]
    columns = {
        "view": [lesson.view.name.lower() for lesson in lessons],
        "lemmas given": [" ".join(word.lemma for word in lesson.source) for lesson in lessons],
        "fit": [lesson.fit.name.lower() for lesson in lessons],
        "slots given": [" ".join(slot.label for slot in lesson.slots) for lesson in lessons],
        "to be written": [readable(spell(lesson.target)) for lesson in lessons],
    }
    return Table.of(columns)


def strength_examples(model: Loom, content: str, exemplar: str, strengths: Sequence[float]) -> Table:
    """One transfer at each strength."""
    z = model.encode([content])._replace(syntax=model.encode([exemplar]).syntax)
    outputs = [texts[0] for texts in model.decode_along(z, strengths)]
    note = f"By strength. Content sentence: {content} Exemplar: {exemplar}"
    return Table.of({"transfer": outputs}, index=strengths, note=note)
