from .races import benchmark as benchmark
from .tables import (
    growth_table as growth_table,
    loss_table as loss_table,
    parser_table as parser_table,
    profile_table as profile_table,
    speed_table as speed_table,
    step_table as step_table,
)
from .training import PlainStep as PlainStep, layer_by_layer as layer_by_layer, race as race
