"""The parser's corpus: SNLI's Stanford parses, the silver trees and three open treebanks.

A source is named "style/part", where the style is whose bracketing conventions the tree follows.
"""

import io
import re
import tarfile
from collections.abc import Iterator

from synsem.data import Corpus, Sentence, digest, sift
from synsem.lab.corpora.files import read_file
from synsem.lab.corpora.holdout import lines_under
from synsem.lab.corpora.readers import parsed_train_pairs, sentences_of
from synsem.lab.corpora.sentence_corpora import evaluation_split, hold_out_for
from synsem.lab.corpora.trees import silver_trees
from synsem.text.tokens import tokenise
from synsem.trees.brackets import clean, read_trees, write_tree
from synsem.trees.nltk_tree import Tree

_OPEN = (
    "GUM 11.1 (annotations CC BY 4.0, some texts non-commercial); "
    "MASC without its Wall Street Journal files (CC BY 3.0 US); QuestionBank"
)
OPEN_TERMS = f"{_OPEN}. Research use only."
TERMS = (
    f"SNLI's Stanford parses (CC BY-SA 4.0); {_OPEN}; and BLLIP's parses of "
    "Flickr30k, Common Voice, Tanaka, ParaBank 2, ASSET, ParaNMT and Quora sentences. Research use only."
)
SILVER = ("snli_partial", "common_voice_tanaka", "parabank2_asset", "paranmt_10k", "qqppos_train")
TREEBANKS = {
    "gum": "gum/gum_v11.1_const.tar",
    "masc": "masc/masc1_penn_treebank.tar",
    "questionbank": "questionbank/4000qs.txt",
}
# Later treebanks add tags for split hyphens, speech repairs and markup, which our tokens never call for.
PENN_TAGS = frozenset(
    re.findall(
        r"\S+",
        "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "
        "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB # $ . , : `` '' -LRB- -RRB-",
    )
)
TAG_SPELLINGS = {"?": ".", "!": ".", "`": "``", "'": "''", "-LSB-": "-LRB-", "-RSB-": "-RRB-"}


def treebanks() -> Corpus:
    """Dev and test are SNLI's, plus a twentieth of each treebank's sentences apiece."""
    splits = {
        name: [sentence._replace(source="stanford/snli") for sentence in evaluation_split(name)]
        for name in ("dev", "test")
    }
    pairs = parsed_train_pairs()
    candidates = [sentence._replace(source="stanford/snli") for sentence in sentences_of(pairs)]
    for sentence in _treebank_sentences():
        lot = int(digest([sentence.text.lower()]), 16) % 20
        {0: splits["dev"], 1: splits["test"]}.get(lot, candidates).append(sentence)
    for name in SILVER:
        trees = enumerate(silver_trees(name, effect="the parser has less to learn from").items())
        candidates += (Sentence(f"{name}:{i}", text, tree, f"bllip/{name}") for i, (text, tree) in trees)
    held = hold_out_for(pairs).with_sentences(s.text for split in splits.values() for s in split)
    train, dropped = sift(candidates, held.with_sentences(lines_under("qqppos_eval/")).leak)
    return Corpus("treebanks", TERMS, train, splits["dev"], splits["test"], dropped)


def _treebank_sentences() -> Iterator[Sentence]:
    for part, name in TREEBANKS.items():
        trees = (clean(tree) for text in _documents(name) for tree in read_trees(text, origin=name))
        for number, tree in enumerate(trees):
            if len(tree) == 1 and all(map(_is_usable, tree.subtrees())):
                _conform(tree)
                yield Sentence(
                    f"{part}:{number}", " ".join(tree.leaves()), write_tree(tree), f"treebank/{part}"
                )


def _documents(name: str) -> Iterator[str]:
    content = read_file(name)
    if not name.endswith(".tar"):
        yield content.decode(errors="replace")
        return
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        for member in sorted(archive, key=lambda member: member.name):
            if "wsj" not in member.name and (file := archive.extractfile(member)):
                yield file.read().decode(errors="replace").replace("\xa0", " ")  # some files indent so


def _is_usable(node: Tree) -> bool:
    if any(isinstance(child, str) for child in node):
        return len(node) == 1 and TAG_SPELLINGS.get(node.label(), node.label()) in PENN_TAGS
    return node.label() != "EDITED"


def _conform(node: Tree) -> None:
    """Spell leaves as our tokeniser does, and flatten NML, which the original Penn style lacks."""
    if isinstance(node[0], str):
        node.set_label(TAG_SPELLINGS.get(node.label(), node.label()))
        spelling = [node.label()] if node.label() in ("``", "''") else tokenise(node[0])
        node[:] = spelling if len(spelling) == 1 else node[:1]
        return
    for child in node:
        _conform(child)
    node[:] = [kept for child in node for kept in (child if child.label() == "NML" else [child])]
