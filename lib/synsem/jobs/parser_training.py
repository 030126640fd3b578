"""The recipe of the shipped parser."""

from pathlib import Path

from synsem.corpora.corpus import Corpus
from synsem.evaluation.parsing import score_parser
from synsem.parsing.span_parser import ParserConfig, SpanParser, inventories
from synsem.training.config import TrainingConfig
from synsem.training.loop import Validation
from synsem.training.runs import Run, train
from synsem.trees.brackets import read_tree

# The few Stanford and treebank trees are visited more often, and the many alike questions less.
REPEATS = {
    "stanford/snli": 5.0,
    "treebank/gum": 1.5,
    "treebank/masc": 1.5,
    "treebank/questionbank": 2.0,
    "bllip/snli_partial": 0.7,
    "bllip/qqppos_train": 0.4,
}
STEPS = 20_000


def train_parser(
    corpus: Corpus, runs_dir: Path, *, steps: int = STEPS, device: str = "auto"
) -> Run[SpanParser]:
    """Train on the `treebanks` corpus, keeping the weights with the best F1 on SNLI dev."""
    human_or_stanford = [s for s in corpus.train if not s.source.startswith("bllip")]
    sample = human_or_stanford + [s for s in corpus.train[::10] if s.source.startswith("bllip")]
    labels = inventories([read_tree(sentence.tree) for sentence in sample], min_count=25)
    config = ParserConfig(**labels, max_length=45, min_count=3)
    sources = {sentence.source for sentence in corpus.train}
    repeats = {source: times for source, times in REPEATS.items() if source in sources}
    training = TrainingConfig(steps=steps, batch_size=96, weight_decay=0.02, repeats=repeats, validations=12)
    dev = [sentence for sentence in corpus.dev if sentence.source == "stanford/snli"][::3]

    def validate(parser: SpanParser) -> Validation:
        scores = score_parser(parser.parse, dev)
        return Validation(100 - scores["f1"], scores)

    return train(SpanParser, config, training, corpus, validate, runs_dir=runs_dir, device=device)
