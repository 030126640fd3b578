from .claims import (
    DECVAE_PAPER as DECVAE_PAPER,
    THESIS as THESIS,
    claims_summary as claims_summary,
    claims_table as claims_table,
    rerun_table as rerun_table,
    weigh as weigh,
)
