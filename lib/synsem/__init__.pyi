from .errors import InputError as InputError
from .files.reading import read_pairs as read_pairs, read_sentences as read_sentences
from .lab.experiments.results import results as results
from .lab.experiments.training import train as train
from .lab.views.runs import compare as compare
from .models.base import Latents as Latents
from .models.registry import load as load
from .models.transformer import SentenceVectors as SentenceVectors
from .parsing.parse import parse as parse
from .rewriting.calls import Rewrite as Rewrite, paraphrase as paraphrase, rewrite as rewrite
from .trees.distance import tree_distance as tree_distance, tree_distances as tree_distances
