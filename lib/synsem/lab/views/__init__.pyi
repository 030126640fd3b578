from .cells import check as check, show as show
from .drawings import (
    decvae_diagram as decvae_diagram,
    draw_trees as draw_trees,
    dss_vae_diagram as dss_vae_diagram,
    gradient_bias_table as gradient_bias_table,
    loom_diagram as loom_diagram,
    merge_table as merge_table,
    plot_distances as plot_distances,
    plot_kl as plot_kl,
    plot_posteriors as plot_posteriors,
    plot_sphere as plot_sphere,
    ta_vae_diagram as ta_vae_diagram,
    vae_diagram as vae_diagram,
    vgvae_diagram as vgvae_diagram,
)
from .examples import (
    ENGLISH_PAIRS as ENGLISH_PAIRS,
    HARD_PAIRS as HARD_PAIRS,
    LOOM_PAIRS as LOOM_PAIRS,
    RANKING_PAIRS as RANKING_PAIRS,
    corpus_table as corpus_table,
    example_pairs as example_pairs,
    interpolation_table as interpolation_table,
    pair_table as pair_table,
    plot_corpus as plot_corpus,
    reconstruction_examples as reconstruction_examples,
    shipped_tree_models as shipped_tree_models,
    transfer_examples as transfer_examples,
    variation_table as variation_table,
)
from .runs import (
    config_table as config_table,
    heads_table as heads_table,
    heads_verdict as heads_verdict,
    health_table as health_table,
    kept_row as kept_row,
    named_systems as named_systems,
    outside_studies as outside_studies,
    plot_heads as plot_heads,
    plot_spaces as plot_spaces,
)
from .table import Table as Table
