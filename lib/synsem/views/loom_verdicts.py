"""What Loom achieves, in words that the records decide."""

from collections.abc import Sequence

import numpy as np

from synsem.evaluation import lu_rows
from synsem.evaluation.criteria import TRANSFER
from synsem.training.records import Record
from synsem.views.loom_tables import goal_table, shipped_scores
from synsem.views.systems import named_systems


def loom_verdict(records: Sequence[Record]) -> str:
    """Markdown: the goals that the shipped Loom meets, and the content that it keeps beside its rivals."""
    if not shipped_scores(records):
        return "There is no record of a shipped Loom."
    goals = goal_table(records).frame
    missed = [
        f"{name} ({value}; the goal is {goal})"
        for name, value, goal, met in goals.itertuples()
        if met == "no"
    ]
    title = f"**Loom meets {sum(goals['met'] == 'yes')} of its {len(goals)} goals.**"
    return "\n".join(
        [title + f" It misses {' and '.join(missed)}." * bool(missed), "", at_equal_closure(records)]
    )


def at_equal_closure(records: Sequence[Record]) -> str:
    """Markdown: each of the thesis's models' content F1, and Loom's at the strength that moves as far."""
    curve = sorted((s["closure"], s["content_f1"]) for s in shipped_scores(records)["strength/test"].values())
    closures, kept = np.transpose(curve)
    lines = ["Content F1 at equal closure, where Loom's is interpolated between its strengths:", ""]
    for rival in named_systems(records, lu_rows.TRANSFER, TRANSFER):
        closure, theirs = (np.mean(rival.values(TRANSFER, name)) for name in ("closure", "content_f1"))
        if closures[0] <= closure <= closures[-1]:
            ours = np.interp(closure, closures, kept)
            lines.append(f"- At {closure:.0%}, {rival.label} keeps {theirs:.2f} and Loom {ours:.2f}.")
    return "\n".join(lines)
