from .errors import InputError as InputError
from .files.reading import read_pairs as read_pairs, read_sentences as read_sentences
from .lab.experiments.results import results as results
from .lab.experiments.runner import train as train
from .lab.studies.outside import evaluate as evaluate, evaluation_inputs as evaluation_inputs
from .lab.views.scores import compare as compare
from .models.base import Latents as Latents
from .models.registry import load as load
from .models.transformer import SentenceVectors as SentenceVectors
from .parsing.parse import parse as parse
from .rewriting.calls import Rewrite as Rewrite, paraphrase as paraphrase, rewrite as rewrite
from .rewriting.detection import constructions as constructions
from .rewriting.searching import Index as Index, search as search
from .rewriting.styles import Style as Style, style as style
from .trees.distance import tree_distance as tree_distance, tree_distances as tree_distances
