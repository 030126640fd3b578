"""The tables of the style study, from the records in the rewriter's folder."""

from collections.abc import Sequence

from synsem.lab.views.runs import TITLES
from synsem.lab.views.table import Table
from synsem.training.records import Record

FEWEST_CASES = 30


def _record(records: Sequence[Record], name: str) -> Record | None:
    return next((record for record in records if record.name == f"style_{name}"), None)


def detection_table(records: Sequence[Record]) -> Table:
    """Each construction that EWT's annotation confirms, and of which it has enough cases."""
    if not (record := _record(records, "finding")):
        return Table.of({})
    found = dict(record.scores["detection/test"])
    size = found.pop("sentences")
    rows = {
        name: {"cases": str(s["cases"]), **{h: f"{s[h.lower()]:.1f}" for h in ("precision", "recall", "F1")}}
        for name, s in found.items()
        if s["cases"] >= FEWEST_CASES
    }
    note = (
        f"In percent, on {size:,} held-out sentences of the English Web Treebank, from their raw text, "
        f"against its annotators' trees. The others have under {FEWEST_CASES} cases there, or no label."
    )
    return Table.of_rows(rows, note=note)


def search_table(records: Sequence[Record]) -> Table:
    """The precision of a search by example, beside the shipped models' syntax vectors."""
    if not (record := _record(records, "finding")):
        return Table.of({})
    titles = {"search": "synsem.search", "random": "Random sentences"}
    rows = {
        titles.get(system) or f"{TITLES[system]}'s syntax vectors": {n: f"{p:.2f}" for n, p in found.items()}
        for system, found in record.scores["search/test"].items()
    }
    note = (
        "The share of the top 20 that have the example's construction by the English Web Treebank's "
        "annotation, among its held-out sentences. Each figure is the mean over five examples that we wrote."
    )
    return Table.of_rows(rows, note=note)


def restyling_table(records: Sequence[Record]) -> Table:
    """For each pair of corpora, how much of the gap is closed, and what an independent classifier says."""
    if not (record := _record(records, "restyling")):
        return Table.of({})
    pairs = {key.partition("/")[2]: scores for key, scores in record.scores.items()}
    rows = {
        name: {
            "gap, points": f"{100 * s['gap_before']:.1f}",
            "closed %": f"{100 * (1 - s['gap_after'] / s['gap_before']):.0f}",
            "closed % at any confidence": f"{100 * (1 - s['gap_unchecked'] / s['gap_before']):.0f}",
            "rewrites": str(s["changed"]),
            "right": str(s["right"]),
            "classifier: before, after, real": ", ".join(
                f"{100 * s[f'judge_{when}']:.0f}" for when in ("before", "after", "target")
            ),
        }
        for name, s in pairs.items()
    }
    before, after, changed, right, nearer = (
        sum(s[key] for s in pairs.values())
        for key in ("gap_before", "gap_after", "changed", "right", "judge_nearer")
    )
    note = (
        f"In all, {1 - after / before:.0%} of the gap is closed, and {right / changed:.1%} of {changed} "
        "rewrites are right (model-labelled; some of GUM's also served to fit the confidence). "
        "The gap is the sum of the differences in the seven rates that "
        f"rewriting can move, for {next(iter(pairs.values()))['sentences']} sentences a side. At any "
        "confidence, stilted rewrites are taken too. The classifier "
        "reads word-free grammar rules from the quick parser, and learnt from other sentences of both "
        "corpora. It gives the mean chance, in percent, that a sentence is the target's; it finds "
        f"{nearer / changed:.0%} of the rewrites more like the target than their sources."
    )
    return Table.of_rows(rows, note=note)


def search_speed_table(records: Sequence[Record]) -> Table:
    """Seconds for one search of prepared sentences."""
    if not (record := _record(records, "search-speed")):
        return Table.of({})
    kinds = {"like": "by example, s", "has": "by construction, s", "template": "by template, s"}
    rows = {
        f"{int(key.partition('/')[2]):,} sentences": {h: f"{s[kind]:.3f}" for kind, h in kinds.items()}
        | {"index, MB": f"{s['megabytes']:.0f}"}
        for key, s in record.scores.items()
        if key.startswith("searching/")
    }
    rate = record.scores["preparing"]["sentences_per_second"]
    note = (
        f"Preparing reads {rate:.0f} sentences a second, once. The rows of about a thousand real sentences "
        f"are repeated to each size. One thread of an {record.hardware['cpu']}."
    )
    return Table.of_rows(rows, note=note)


def accurate_parser_table(records: Sequence[Record]) -> Table:
    """The two shipped constituency parsers on held-out treebank sentences; `records` are the main ones."""
    shipped = {record.model: record.scores for record in records if record.kind == "shipped"}
    if not {"parser", "accurate-parser"} <= shipped.keys():
        return Table.of({})
    systems = {
        "quick, as synsem.parse gives it": (shipped["parser"], "parsing"),
        "quick, asked for the treebanks' conventions": (shipped["accurate-parser"], "quick-parsing"),
        "accurate": (shipped["accurate-parser"], "parsing"),
    }
    parts = {"masc": "MASC", "gum": "GUM", "questionbank": "QuestionBank"}
    rows = {
        name: {title: f"{scores[f'{key}-{part}/test']['f1']:.1f}" for part, title in parts.items()}
        for name, (scores, key) in systems.items()
    }
    sizes = [str(shipped["accurate-parser"][f"parsing-{part}/test"]["sentences"]) for part in parts]
    note = f"Labelled-bracket F1 on {', '.join(sizes[:-1])} and {sizes[-1]} held-out sentences."
    return Table.of_rows(rows, note=note)
