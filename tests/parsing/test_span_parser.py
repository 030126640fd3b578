import torch
from nltk import Tree

from synsem.data import Sentence
from synsem.parsing.span_parser import ParserConfig, SpanParser, inventories, span_chains
from synsem.text.vocabulary import Vocabulary

WRITTEN = [
    "(ROOT (S (NP (NNS otters)) (VP (VBP like) (S (VP (TO to) (VP (VB swim)))))))",
    "(ROOT (S (NP (DT the) (NNS otters)) (VP (VBP swim) (ADVP (RB well)))))",
]
TREES = [Tree.fromstring(text) for text in WRITTEN]


def test_unary_chains_are_listed_lowest_first():
    assert span_chains(TREES[0]) == {(0, 1): "NP", (3, 4): "VP", (2, 4): "VP+S", (1, 4): "VP", (0, 4): "S"}


def test_inventories_keep_every_tag_and_the_frequent_chains():
    assert inventories(TREES, min_count=2) == {
        "tags": ("DT", "NNS", "RB", "TO", "VB", "VBP"),
        "chains": ("NP", "S", "VP"),
    }


def test_a_small_parser_learns_its_training_trees():
    tokens = [tree.leaves() for tree in TREES]
    sizes = {"word_size": 8, "affix_size": 4, "hidden_size": 16, "span_size": 32, "layers": 1}
    config = ParserConfig(**inventories(TREES, min_count=1), **sizes, dropout=0.0, word_dropout=0.0)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        parser = SpanParser(config, Vocabulary.build(tokens, max_size=20))
        examples = parser.prepare([Sentence("", "", tree, "stanford/mine") for tree in WRITTEN])
        batch = examples.batch(torch.arange(2).numpy(), torch.device("cpu"))
        optimiser = torch.optim.Adam(parser.parameters(), lr=0.03)
        for _ in range(80):
            optimiser.zero_grad()
            next(parser.stages(batch, 0.0)).loss.backward()
            optimiser.step()
    assert parser.eval().parse(tokens) == TREES
