"""The built-in corpus: synthetic English from a grammar that says one meaning in many forms.

A meaning and a construction fix exactly one sentence and its tree, so every transfer has one right answer.
Scores on this corpus show whether a model can keep the two apart, not how it does on real English.
"""

from synsem.corpora.synthetic.constructions import CONSTRUCTIONS
from synsem.corpora.synthetic.examples import MAX_SIZE, Example, generate, paraphrase_pairs, transfer_answer
from synsem.corpora.synthetic.meanings import EXAMPLE_MEANING, Entity, Meaning
from synsem.corpora.synthetic.scenes import lemmas

__all__ = [
    "CONSTRUCTIONS",
    "EXAMPLE_MEANING",
    "MAX_SIZE",
    "Entity",
    "Example",
    "Meaning",
    "generate",
    "lemmas",
    "paraphrase_pairs",
    "transfer_answer",
]
