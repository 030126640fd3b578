from .calls import (
    MIN_CONFIDENCE as MIN_CONFIDENCE,
    Rewrite as Rewrite,
    paraphrase as paraphrase,
    rewrite as rewrite,
)
from .constructions import CONSTRUCTIONS as CONSTRUCTIONS
from .detection import MEANINGS as MEANINGS
from .lexicon import verb_form as verb_form
from .restyling import MOVES as MOVES
from .rewriter import Rewriter as Rewriter, confidence as confidence, shipped_rewriter as shipped_rewriter
from .searching import Index as Index
from .styles import Style as Style
from .syntax import Sentence as Sentence
