from .claims import (
    DECVAE_PAPER as DECVAE_PAPER,
    THESIS as THESIS,
    claims_summary as claims_summary,
    claims_table as claims_table,
    rerun_table as rerun_table,
    verdict_table as verdict_table,
    weigh as weigh,
)
from .replication import (
    convergence_table as convergence_table,
    longer_table as longer_table,
    papers_table as papers_table,
    plot_levelling as plot_levelling,
)
