"""`style`: how a body of text is built."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pandas as pd
from pydantic import NonNegativeInt, PositiveInt
from scipy.stats import binomtest

from synsem.errors import InputError
from synsem.rewriting.detection import NAMES, Folder, found_in, read_all
from synsem.rewriting.rewriter import shipped_rewriter
from synsem.storage import dump_document, read_into, write_atomically
from synsem.text.documents import as_texts, sentences_in
from synsem.trees.nltk_tree import Tree

STYLE_FORMAT = 1
FEW = 30  # sentences, below which rates say little
SHAPES = 20  # that are kept


@dataclass(frozen=True, repr=False)
class Style:
    """The counts behind a body of text's rates. `synsem.style` makes one."""

    name: str
    sentences: PositiveInt  # that were read
    counts: dict[str, NonNegativeInt]  # of the sentences that have each construction
    length: float  # mean words in a sentence
    length_sd: float
    depth: float  # mean phrases above a sentence's deepest word
    depth_sd: float
    shape_counts: dict[str, PositiveInt]  # the commonest, in order
    examples: dict[str, str]  # a sentence for each of those

    @property
    def rates(self) -> pd.Series:
        """By construction, the share of sentences that have it, from 0 to 1."""
        return pd.Series(self.counts, name=self.name).rename_axis("construction") / self.sentences

    @property
    def intervals(self) -> pd.DataFrame:
        """Each rate with the ends of its 95% Wilson interval, which takes sentences to be independent."""
        ends = [
            binomtest(count, self.sentences).proportion_ci(method="wilson") for count in self.counts.values()
        ]
        return self.rates.to_frame("rate").assign(
            low=[end.low for end in ends], high=[end.high for end in ends]
        )

    @property
    def shapes(self) -> pd.DataFrame:
        """The commonest shapes, with their rates and examples. `synsem.search` takes one as a template."""
        rows = {shape: (n / self.sentences, self.examples[shape]) for shape, n in self.shape_counts.items()}
        return pd.DataFrame.from_dict(rows, "index", columns=["rate", "example"]).rename_axis("shape")

    def compare(self, other: "Style") -> pd.DataFrame:
        """Both styles' rates, and the other's less this one's with its 95% interval (Newcombe's)."""
        ours, theirs = self.intervals, other.intervals
        gap = theirs.rate - ours.rate
        table = pd.DataFrame(dict(zip(distinct_names([self, other]), (ours.rate, theirs.rate), strict=True)))
        table["difference"] = gap
        table["low"] = gap - ((theirs.rate - theirs.low) ** 2 + (ours.high - ours.rate) ** 2) ** 0.5
        table["high"] = gap + ((theirs.high - theirs.rate) ** 2 + (ours.rate - ours.low) ** 2) ** 0.5
        table["differs"] = (table["low"] > 0) | (table["high"] < 0)
        return table

    def plot(self, *others: "Style") -> Any:
        """A figure of these styles' rates, with their intervals."""
        from matplotlib import pyplot as plt

        styles = [self, *others]
        order = pd.concat([each.rates for each in styles], axis=1).sum(axis=1).sort_values().index
        figure, axis = plt.subplots(figsize=(6.4, 4.2 + 0.5 * len(styles)), dpi=90, layout="constrained")
        plt.close(figure)
        marks = []
        for i, each in enumerate(styles):
            rate, low, high = 100 * each.intervals.loc[order].to_numpy().T
            places = [row + 0.5 * ((len(styles) - 1) / 2 - i) / len(styles) for row in range(len(order))]
            marks.append(axis.errorbar(rate, places, xerr=abs([low, high] - rate), fmt="osD^v"[i % 5], ms=4))
        axis.set(
            yticks=range(len(order)), yticklabels=order, xlabel="sentences that have it, %", xlim=(-1, 101)
        )
        axis.grid(color="#dddddd")
        axis.legend(marks, [name.replace("$", r"\$") for name in distinct_names(styles)], loc="lower right")
        return figure

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as JSON. The file holds an example sentence for each shape."""
        write_atomically(Path(path).expanduser(), dump_document("style", STYLE_FORMAT, asdict(self)))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open what `save` wrote."""
        found = read_into(cls, "style", STYLE_FORMAT, Path(path).expanduser())
        is_whole = found.counts.keys() == {*NAMES} and found.examples.keys() == found.shape_counts.keys()
        if not is_whole or max(found.counts.values()) > found.sentences:
            raise InputError(f"{path} is not a whole synsem style: its counts do not agree with one another")
        return found

    def __repr__(self) -> str:
        return f"{self.summary()}\n{self.intervals.to_string(float_format='{:.1%}'.format)}"

    def summary(self) -> str:
        """Its size, length and depth in a line."""
        return (
            f"{self.name}: {self.sentences:,} sentences of {self.length:.1f} ± {self.length_sd:.1f} words, "
            f"{self.depth:.1f} ± {self.depth_sd:.1f} phrases deep"
        )


def style(
    texts: str | Iterable[str],
    *,
    name: str = "style",
    markdown: bool = True,
    base_model: Folder = None,
    progress: bool = False,
) -> Style:
    """How these sentences, paragraphs or documents are built. The options are those of `rewrite`."""
    sentences = [sentence for text in as_texts(texts) for sentence in sentences_in(text, markdown=markdown)]
    return style_of_sentences(sentences, name, base_model, progress=progress)


def style_of_sentences(sentences: Sequence[str], name: str, base_model: Folder, *, progress: bool) -> Style:
    """The same for text that has been cut into sentences."""
    if not sentences:
        raise InputError("there is no sentence of prose to describe")
    counts, shapes, examples, sizes = Counter[str](), Counter[str](), dict[str, tuple[int, str]](), []
    for state, tree in read_all(shipped_rewriter(base_model), sentences, brackets=True, progress=progress):
        if state.sentence and tree:
            words, shape = sum(any(map(str.isalnum, word)) for word in tree.leaves()), shape_in(tree)
            sizes.append((words, tree.height() - 3))
            counts.update(found_in(state))
            shapes[shape] += 1
            example = abs(words - 9), state.sentence.text  # one that is read at a glance
            examples[shape] = min(examples.get(shape, example), example)
    if not sizes:
        raise InputError(f"none of the {len(sentences):,} sentence(s) could be read")
    if len(sizes) < FEW:
        warnings.warn(f"{name} has only {len(sizes)} sentence(s), so its rates say little", stacklevel=3)
    (length, length_sd), (depth, depth_sd) = (
        (float(column.mean()), float(column.std(ddof=0))) for _, column in pd.DataFrame(sizes).items()
    )
    commonest = dict(shapes.most_common(SHAPES))
    return Style(
        str(name),
        len(sizes),
        {name: counts[name] for name in NAMES},
        *(length, length_sd, depth, depth_sd),
        commonest,
        {shape: examples[shape][1] for shape in commonest},
    )


def shape_in(tree: Tree) -> str:
    """The parts of the top phrase, and those of its verb phrase: "(S NP (VP VBD NP) .)"."""

    def opened(node: Tree, deeper: bool) -> str:
        parts = (opened(c, False) if deeper and c.label() == "VP" else c.label() for c in node)
        return f"({node.label()} {' '.join(parts)})"

    return opened(tree[0], True)


def distinct_names(styles: Sequence[Style]) -> list[str]:
    """Their names, numbered if two are the same or one is also a column's."""
    names = [each.name for each in styles]
    is_clear = len({*names, "difference", "low", "high", "differs"}) == len(names) + 4
    return names if is_clear else [f"{name} ({i})" for i, name in enumerate(names, 1)]
