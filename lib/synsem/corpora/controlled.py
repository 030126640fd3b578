"""The two benchmarks of controlled paraphrase: a source, a template, and a reference that a person wrote."""

from functools import cache
from typing import NamedTuple

from synsem.corpora.files import read_lines
from synsem.corpora.loom_mix import parsed
from synsem.trees.brackets import read_tree, write_tree
from synsem.trees.nearest import nearest_trees
from synsem.trees.templates import template

BENCHMARKS = {"qqp-pos": "qqppos_eval", "paranmt": "chen2019_triples"}
HEIGHT = 5  # at which the published templates are cut


class Triple(NamedTuple):
    """Source and reference are tokenised and in lower case. The template is the exemplar's."""

    source: str
    template: str
    reference: str


@cache
def triples(benchmark: str, split: str) -> list[Triple]:
    """Dev has no exemplars, so each pair borrows the tree of the most alike other reference."""
    stem = f"{BENCHMARKS[benchmark]}/{'valid' if split == 'dev' else 'test'}"
    sources, references = read_lines(f"{stem}_src.txt"), read_lines(f"{stem}_trg.txt")
    if split == "dev":
        trees = parsed(references)
        near, _ = nearest_trees(trees, [benchmark] * len(trees))
        templates = [write_tree(template(read_tree(trees[i]), height=HEIGHT)) for i in near]
    else:
        templates = [line.replace('""', "''") for line in read_lines(f"{stem}_tgt.parses")]  # Penn's tag
    return [Triple(*row) for row in zip(sources, templates, references, strict=True)]
