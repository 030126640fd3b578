"""Loom's ablations: of the search, on the shipped weights, and of the lessons, on short runs."""

from synsem.corpora.rewrite_corpus import RESTATED
from synsem.evaluation.rows import Row
from synsem.models.loom.lessons import View
from synsem.models.loom.search import Steering
from synsem.models.loom.weaving import KEEPING, Way

PAIRS = 250  # of the dev pairs
SHORT = 0.04  # of the full run's steps

_WEIGHTS = KEEPING.weights
SEARCHES = {
    "Loom": KEEPING,
    "one greedy draft, no choice": KEEPING._replace(ways=[Way(View.LOOSE)], width=1, offers_source=False),
    "no steering": KEEPING._replace(steering=Steering(0, 0, 0)),
    "ordered view only": KEEPING._replace(ways=[way for way in KEEPING.ways if way.view == View.ORDERED]),
    "no language model": KEEPING._replace(weights=_WEIGHTS._replace(surprise=0, length=0)),
    "no check of details, roles or phrases": KEEPING._replace(
        weights=_WEIGHTS._replace(details=0, roles=0, links=0, torn=0)
    ),
}
LESSONS = (
    Row("Loom, short", "loom", {}),
    Row("Loom, short, no mismatch", "loom", {"mismatch": False}),
    Row("Loom, short, no roles or restated clauses", "loom", {"roles": False, "repeats": {RESTATED: 1e-9}}),
)
