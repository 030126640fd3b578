"""The rewriter's results, from its records."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from synsem.lab.studies.rewriter.protocols import BANDS, SHOTS, calibration_error, reliability
from synsem.lab.views.table import COLOURS, GREY, Table, panels
from synsem.rewriting.constructions import CONSTRUCTIONS
from synsem.training.records import Record

PARTS = {"written": "written cases", "real": "real prose"}
SYSTEMS = {
    "rewriter": "The rewriter",
    "unchecked": "Its rules, with no checks",
    "bare-rules": "Its rules, with no conditions or checks",
    "loom": "Loom",
    "ta-vae": "TA-VAE",
    "dss-vae": "DSS-VAE",
}
_MEASURES = {
    "right, of the changed": ("right", "changed"),
    "rightly rewritten, of the possible": ("possible_and_right", "possible"),
    "refused, of the impossible": ("impossible_and_refused", "impossible"),
}


def _study(records: Iterable[Record], name: str) -> Record:
    return next(record for record in records if record.name == f"rewriter_{name}")


def _share(part: float, whole: float) -> str:
    return f"{100 * part / whole:.1f}% of {whole:,}" if whole else ""


def _shares(rows: Mapping[str, Mapping[str, float]], note: str) -> Table:
    cells = {name: [_share(row[a], row[b]) for a, b in _MEASURES.values()] for name, row in rows.items()}
    return Table.of_rows(cells, [*_MEASURES], note)


def headline_table(records: Iterable[Record]) -> Table:
    """Precision, coverage and refusals on the two parts of the test set."""
    record = _study(records, "cases")
    rows = {title: record.scores[f"{part}/test"] for part, title in PARTS.items()}
    note = f"On test, at the default `min_confidence` of {record.config['min_confidence']}."
    return _shares(rows, f"{note} The verdicts are model-labelled.")


def case_frame(records: Iterable[Record], which: str = "test") -> pd.DataFrame:
    """A row for each test case: at the default confidence, or with `which` at "any-confidence"."""
    record = _study(records, "cases")
    frame = pd.concat(pd.DataFrame(record.items[f"{part}/{which}"]).assign(part=part) for part in PARTS)
    return frame.assign(right=frame["broken"] == 0)


def construction_table(records: Iterable[Record]) -> Table:
    """The same measures for each construction, with both parts together."""
    frame = case_frame(records)
    fits, kept = frame["fits"], frame["changed"]
    counts = {"changed": kept, "right": kept & frame["right"], "possible": fits, "impossible": ~fits}
    counts |= {"possible_and_right": fits & counts["right"], "impossible_and_refused": ~fits & ~kept}
    sums = frame[["to"]].assign(**{name: x.to_numpy() for name, x in counts.items()}).groupby("to").sum()
    return _shares({name: sums.loc[name] for name in CONSTRUCTIONS}, "Written and real cases together.")


def baseline_table(records: Iterable[Record]) -> Table:
    """Every system on one sample of the test cases."""
    scores = _study(records, "cases").scores
    rows = {
        title: dict(pd.DataFrame([scores[f"{part}-sample/{system}"] for part in PARTS]).sum())
        for system, title in SYSTEMS.items()
    }
    return _shares(
        rows, "Every fourth test case. The last three are given one fixed exemplar of each construction."
    )


def paraphrase_verdict(records: Iterable[Record]) -> str:
    """How many everyday sentences get a paraphrase, and how good the first one is."""
    scores = _study(records, "cases").scores["everyday/test"]
    return (
        f"{_share(scores['changed'], scores['sentences'])} everyday test sentences get a paraphrase, and "
        f"the first one is right in {_share(scores['right'], scores['changed'])}. For {scores['clefts']} "
        "of them it is a cleft, because nothing more natural fits."
    )


def calibration_verdict(records: Iterable[Record]) -> str:
    """The expected calibration error of all rewrites, and of those that are kept."""
    frame, kept = (case_frame(records, which).query("changed") for which in ("any-confidence", "test"))
    errors = [calibration_error([*f["confidence"]], [*f["right"]]) for f in (frame, kept)]
    return (
        f"The expected calibration error, in ten bins of equal size, is {errors[0]:.1f} points over all "
        f"{len(frame)} test rewrites of any confidence, and {errors[1]:.1f} over those that pass the default."
    )


def plot_reliability(records: Iterable[Record]) -> Figure:
    """Confidence against the share that is right; and what a higher threshold costs and gains."""
    every = case_frame(records, "any-confidence")
    frame, (figure, (left, right)) = every.query("changed"), panels(2, width=4)
    bins = reliability([*frame["confidence"]], [*frame["right"]])
    said, found, _ = np.transpose(bins)
    bounds = [stats.binomtest(round(p * n), n).proportion_ci(method="wilson") for _, p, n in bins]
    diagonal, errors = [said.min() - 0.05, 1], abs(np.transpose(bounds) - found)
    left.plot(diagonal, diagonal, "--", color=GREY, label="perfect calibration")
    dots = {"fmt": "o", "ms": 4, "color": COLOURS["syntax"]}
    left.errorbar(said, found, errors, label="a tenth of the rewrites", **dots)
    left.set(
        xlabel="mean confidence", ylabel="share judged right (95% interval)", title="Reliability on test"
    )
    bars = np.linspace(0.5, frame["confidence"].quantile(0.8), 50)
    kept = [frame[frame["confidence"] >= bar] for bar in bars]
    right.plot(bars, [f["right"].mean() for f in kept], label="right, of the changed")
    coverage = [(f["right"] & f["fits"]).sum() / every["fits"].sum() for f in kept]
    right.plot(bars, coverage, label="rightly rewritten, of the possible")
    right.set(xlabel="min_confidence", ylabel="share", title="What the threshold trades")
    for axis in (left, right):
        axis.legend(fontsize="small")
    return figure


def dais_table(records: Iterable[Record]) -> Table:
    """How often the double object is written, by how much people like it."""
    scores = _study(records, "acceptability").scores["dais"]
    names = {low: f"{low} to {min(high, 100)}" for low, high in pairwise(BANDS)}
    return Table.of(
        {"rewritten into the double object": [_share(done, n) for _, n, done in scores["bands"]]},
        index=[f"people's preference: {names[low]}" for low, _, _ in scores["bands"]],
        note="DAIS (Hawkins et al. 2020). At 50, people like the double object as much as the form "
        'with "to". Their preference tells the rewritten pairs from the refused ones with an AUC of '
        f"{scores['auc']:.2f}.",
    )


def blimp_table(records: Iterable[Record]) -> Table:
    """How often verbs with and without a passive are given the other voice."""
    scores, kinds = _study(records, "acceptability").scores["blimp"], ("good", "bad")
    return Table.of(
        {
            "made passive": [_share(scores[f"{k}_made_passive"], scores[f"{k}_actives"]) for k in kinds],
            "made active": [_share(scores[f"{k}_made_active"], scores["pairs"]) for k in kinds],
        },
        index=["the verb has a passive", "the verb has none"],
        note="BLiMP's `passive_1` (Warstadt et al. 2020). Its passives were made active by rule, "
        "as sources for the first column.",
    )


def augmentation_table(records: Iterable[Record]) -> Table:
    """Accuracy without paraphrases, and what they add, with a paired 95% interval."""
    scores, rows = _study(records, "augmentation").scores, {}
    for name, title in {"banking77": "Banking77", "clinc150": "CLINC150"}.items():
        for shots in SHOTS:
            row = rows[f"{title}, {shots} a class"] = dict[str, str]()
            for features in ("n-grams", "MiniLM"):
                plain, more = (
                    np.array(scores[name][f"{features}/{shots}/{way}"]) for way in ("plain", "augmented")
                )
                margin = stats.t.ppf(0.975, len(plain) - 1) * stats.sem(more - plain)
                row |= {
                    f"{features}: accuracy": f"{plain.mean():.1f}",
                    f"{features}: gain": f"{(more - plain).mean():+z.1f} ± {margin:.1f}",
                }
    shares = " and ".join(f"{each['paraphrased']:.0f}%" for each in scores.values())
    note = "Logistic regression, five seeds; ± is a paired 95% interval. "
    note += f"{shares} of the examples got a paraphrase."
    return Table.of_rows(rows, note=note)


def speed_table(records: Iterable[Record]) -> Table:
    """Sentences a second beside two baselines; the wait for one sentence; and memory."""
    records = [*records]
    record, long = _study(records, "speed"), _study(records, "memory").scores["long-file"]
    rates, one = record.scores["speed/rewriting"], record.scores["speed/one-sentence"]
    names = {
        "ours": "The rewriter, with all checks",
        "baseline": "BART's float32 `generate`",
        "loom": "Loom's `transfer`",
    }
    columns = {
        "sentences a second": [f"{rates[name]:.1f}" for name in names],
        "the rewriter's lead": ["" if n == "ours" else f"{rates['ours'] / rates[n]:.1f}x" for n in names],
    }
    note = (
        f"One thread of an {record.hardware['cpu']}, on the {rates['sentences']} dev cases that it "
        "rewrites; the median of five alternating rounds. One sentence alone takes "
        f"{one['median_seconds']:.2f} s, and at most {one['slowest_seconds']:.2f} s. `synsem rewrite` on a "
        f"file of {long['lines']:,} lines, mostly short sentences, peaks at {long['gigabytes']:.2f} GB."
    )
    return Table.of(columns, index=[*names.values()], note=note)


def parser_table(records: Iterable[Record]) -> Table:
    """The parser's scores on the treebank's test set."""
    scores = next(record for record in records if record.kind == "shipped").scores["dependencies/test"]
    titles = {"tags": "tags", "uas": "heads (UAS)", "las": "heads and labels (LAS)"}
    columns = {title: [f"{scores[key]:.1f}"] for key, title in titles.items()}
    note = "Percentages of words, punctuation included, in EWT's test blogs, reviews and answers."
    return Table.of(columns, index=["The shipped parser"], note=note)
