"""ROUGE as the papers on controlled paraphrase report it, which is py-rouge with Chen et al.'s settings."""

import re
from functools import lru_cache

from nltk import PorterStemmer
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import Tokenizer

from synsem.text import inflection

ROUGES = ("rouge1", "rouge2", "rougeL")
WEIGHT = 1.2  # meant for ROUGE-W, but py-rouge takes this root of ROUGE-L's precision and recall too
MOST_WORDS = 100

_STEMMER = PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM)
# py-rouge looks irregular forms up in WordNet, and leaves their bases unstemmed.
_BASES = {
    form: base
    for table in (inflection.PASTS, inflection.PARTICIPLES, inflection.S_FORMS)
    for base, form in table.items()
}
_BASES |= {"been": "be", "were": "be", "done": "do", "best": "good", "better": "good"}


def rouge(output: str, reference: str) -> dict[str, float]:
    """The F1 of each of `ROUGES`, × 100."""
    found = {}
    for name, score in RougeScorer(ROUGES, tokenizer=_Stems()).score(reference, output).items():
        power = 1 / WEIGHT if name == "rougeL" else 1
        precision, recall = score.precision**power, score.recall**power
        found[name] = 200 * precision * recall / (precision + recall) if precision else 0.0
    return found


class _Stems(Tokenizer):
    def tokenize(self, text: str) -> list[str]:
        return [*map(_stem, re.findall(r"[a-z0-9]+", " ".join(text.lower().split()[:MOST_WORDS])))]


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    return word if len(word) <= 3 else _BASES.get(word) or _STEMMER.stem(word)
