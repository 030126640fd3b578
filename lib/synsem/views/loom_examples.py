"""Looking inside Loom, on sentences of our own."""

import random
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from synsem.models.base import inference
from synsem.models.loom import weaving
from synsem.models.loom.lessons import Others, from_sentence
from synsem.models.loom.model import STRENGTH, Loom
from synsem.models.loom.words import readable, spell
from synsem.parsing.parse import parse
from synsem.training.records import Record
from synsem.trees.brackets import write_tree
from synsem.trees.slots import slots_of
from synsem.views.style import COLOURS, GREY, panels
from synsem.views.table import Table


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


def draft_table(model: Loom, content: str, exemplar: str, *, n: int = 6) -> Table:
    """The `n` drafts of least cost for one transfer, with what is measured of each."""
    z = model.encode([content])._replace(syntax=model.encode([exemplar]).syntax)
    with inference():
        (options,) = weaving.candidates(model, model.jobs(z), weaving.KEEPING)
    costs = weaving.costs(options, weaving.KEEPING.weights, STRENGTH)
    order = np.argsort(costs)[:n]
    shown = ("distance", "content", "details", "roles", "surprise")
    columns = {name: [round(getattr(options[i].faults, name), 2) for i in order] for name in shown}
    drafts = {"draft": [readable(options[i].tokens) for i in order]}
    return Table.of(
        drafts | columns | {"cost": costs[order].round(1).tolist()}, note=f"Of {len(options)} drafts."
    )


def strength_examples(model: Loom, content: str, exemplar: str, strengths: Sequence[float]) -> Table:
    """One transfer at each strength."""
    z = model.encode([content])._replace(syntax=model.encode([exemplar]).syntax)
    outputs = [texts[0] for texts in model.decode_along(z, strengths)]
    note = f"By strength. Content sentence: {content} Exemplar: {exemplar}"
    return Table.of({"transfer": outputs}, index=strengths, note=note)


def plot_lessons(record: Record) -> Figure:
    """The three writing losses on dev."""
    figure, axes = panels(3, width=3.1, height=2.6)
    terms = {"lemmas": COLOURS["content"], "forms": COLOURS["syntax"], "language": GREY}
    for axis, (name, colour) in zip(axes, terms.items(), strict=True):
        steps, values = zip(*((row["step"], row[f"dev_{name}"]) for row in record.curves), strict=True)
        axis.plot(steps, values, color=colour)
        title = "the language model" if name == "language" else f"the writer's {name}"
        axis.set(xlabel="step", ylabel="loss, nats per sentence", title=title)
    figure.suptitle(f"Loom on {record.corpus} dev")
    return figure
