from .exploring import (
    locate as locate,
    map_panel as map_panel,
    masks_panel as masks_panel,
    sampling_panel as sampling_panel,
    written_pool as written_pool,
)
from .interpolation import blends as blends, interpolation_panel as interpolation_panel
from .ranking import RankingForm as RankingForm, ranking_table as ranking_table
from .rewriting import missing_rewriter as missing_rewriter, rewrite_widget as rewrite_widget
from .shell import Shelf as Shelf
from .transfer import say as say, transfer_panel as transfer_panel
