from .kneser_ney import KneserNey as KneserNey, discounts as discounts, smooth as smooth
from .ngrams import (
    bleu_counts as bleu_counts,
    copy_share as copy_share,
    cumulative_bleu as cumulative_bleu,
    ngram_diversity as ngram_diversity,
    sentence_diversity as sentence_diversity,
)
from .statistics import pearson as pearson, pearson_replicates as pearson_replicates
from .transfer import (
    bracket_f1 as bracket_f1,
    closure as closure,
    content_overlap as content_overlap,
    content_stems as content_stems,
    exemplar_gain as exemplar_gain,
    length_slopes as length_slopes,
    tag_accuracy as tag_accuracy,
)
