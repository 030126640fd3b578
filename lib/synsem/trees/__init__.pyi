from .brackets import phrases as phrases, read_tree as read_tree, write_tree as write_tree
from .distance import reference_distance as reference_distance, zhang_shasha as zhang_shasha
from .merges import (
    Binary as Binary,
    binarise as binarise,
    merge_layers as merge_layers,
    merge_order as merge_order,
    write_binary as write_binary,
)
from .templates import linearise as linearise, outline as outline, template as template
