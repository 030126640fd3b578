from .tables import (
    augmentation_table as augmentation_table,
    baseline_table as baseline_table,
    blimp_table as blimp_table,
    calibration_verdict as calibration_verdict,
    construction_table as construction_table,
    dais_table as dais_table,
    headline_table as headline_table,
    paraphrase_verdict as paraphrase_verdict,
    parser_table as parser_table,
    plot_reliability as plot_reliability,
    speed_table as speed_table,
)
