"""Stutter: saying a thing twice."""

from collections.abc import Sequence

from nltk import Tree

from synsem.metrics.transfer import content_stems

LONGEST = 3  # tokens in a run that is said twice


def repeats_at_once(tokens: Sequence[str]) -> set[tuple[str, ...]]:
    """The runs of one to three tokens that stand twice in a row."""
    runs = ((i, tuple(tokens[i : i + n])) for n in range(1, LONGEST + 1) for i in range(len(tokens) - n))
    return {run for i, run in runs if run == tuple(tokens[i + len(run) : i + 2 * len(run)])}


def stutters(output: Tree, content: Tree) -> bool:
    """Whether the output repeats a run at once, or a content stem anywhere, where the content does not."""
    ours, theirs = (repeats_at_once([word.lower() for word in tree.leaves()]) for tree in (output, content))
    allowed = content_stems(content)
    return bool(ours - theirs) or any(n > max(1, allowed[stem]) for stem, n in content_stems(output).items())
