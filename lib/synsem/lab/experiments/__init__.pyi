from .project import committed_records as committed_records
from .rows import (
    row_changes as row_changes,
    run_row as run_row,
    run_study as run_study,
    score_real as score_real,
)
from .runner import (
    describe_corpus as describe_corpus,
    keep as keep,
    keep_figure as keep_figure,
    prepare_process as prepare_process,
    real_records as real_records,
    rewriter_records as rewriter_records,
    run_baselines as run_baselines,
    run_scored as run_scored,
    run_seeds as run_seeds,
    train_model as train_model,
    tuning_records as tuning_records,
)
from .settings import Settings as Settings
from .shipping import score_parser as score_parser
