from .differences import difference as difference, from_items as from_items, seed_margin as seed_margin
from .generation import (
    reverse_perplexity as reverse_perplexity,
    score_reconstruction as score_reconstruction,
    score_samples as score_samples,
)
from .neighbours import by_length as by_length, measures as measures, score_neighbours as score_neighbours
from .protocols import PROTOCOLS as PROTOCOLS, score_missing as score_missing
from .ranking import (
    PAIRS as PAIRS,
    Ratings as Ratings,
    Study as Study,
    agreement as agreement,
    standings as standings,
)
from .scored import Scored as Scored
from .similarity import pair_cosines as pair_cosines
from .spaces import probe as probe
from .transfer import (
    Outputs as Outputs,
    exact_match as exact_match,
    score_transfer as score_transfer,
    transfer_pairs as transfer_pairs,
)
