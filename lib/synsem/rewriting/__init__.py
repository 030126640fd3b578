"""Checked rewrites: a sentence in the requested shape with the same meaning, or a refusal and its reason."""

from synsem.rewriting.calls import MIN_CONFIDENCE, Rewrite, paraphrase, rewrite
from synsem.rewriting.checks import confidence
from synsem.rewriting.constructions import CONSTRUCTIONS
from synsem.rewriting.lexicon import verb_form
from synsem.rewriting.rewriter import Rewriter, shipped_rewriter
from synsem.rewriting.syntax import Sentence

__all__ = [
    "CONSTRUCTIONS",
    "MIN_CONFIDENCE",
    "Rewrite",
    "Rewriter",
    "Sentence",
    "confidence",
    "paraphrase",
    "rewrite",
    "shipped_rewriter",
    "verb_form",
]
