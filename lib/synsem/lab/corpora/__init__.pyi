from .benchmarks import challenge as challenge
from .bodies import BODIES as BODIES, body_of_text as body_of_text
from .builtin import (
    Example as Example,
    generate as generate,
    right_answers as right_answers,
    sentences as sentences,
    sentences_of_one_meaning as sentences_of_one_meaning,
    transfer_answer as transfer_answer,
)
from .grammar import CONSTRUCTIONS as CONSTRUCTIONS, EXAMPLE_MEANING as EXAMPLE_MEANING
from .holdout import HoldOut as HoldOut
from .lexicon import lemmas as lemmas
from .registry import (
    CORPORA as CORPORA,
    load_corpus as load_corpus,
    load_pair_corpus as load_pair_corpus,
    load_rewrite_corpus as load_rewrite_corpus,
    whole_name as whole_name,
)
