from .outside import with_intervals as with_intervals
from .own_text import (
    OwnJob as OwnJob,
    account_table as account_table,
    describe as describe,
    examples_of as examples_of,
    plot_dev_loss as plot_dev_loss,
    recorded_scores as recorded_scores,
    score_table as score_table,
)
