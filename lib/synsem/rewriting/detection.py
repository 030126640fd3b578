"""`constructions`: which constructions each sentence has, read from its dependency tree."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike

import pandas as pd
from tqdm import tqdm

from synsem.errors import InputError
from synsem.parsing.parse import shipped_accurate_parser
from synsem.rewriting.focus import cleft_parts
from synsem.rewriting.objects import DATIVE_VERBS
from synsem.rewriting.rewriter import FOREIGN, NO_WORDS, Rewriter, State, shipped_rewriter
from synsem.rewriting.syntax import AUXILIARIES, SUBJECTS, Node, Sentence
from synsem.text.documents import as_texts
from synsem.text.tokens import as_list
from synsem.trees.nltk_tree import Tree

MEANINGS = {
    "passive": "Some clause has a passive auxiliary, with or without an agent.",
    "active": "Some clause has a subject and a direct object.",
    "front": "An adverb, a phrase or a clause stands before the main clause's subject and verb.",
    "front-clause": "An adverbial clause stands before the main clause's subject and verb.",
    "back": "An adverbial phrase or clause follows the main verb.",
    "question": "It asks a direct question.",
    "statement": "Its main clause has a subject, and it asks nothing.",
    "cleft": "It has the form “It was X that ...”.",
    "dative": "A verb has a recipient and a thing given, in either order.",
    "double-object": "The recipient comes first, with no preposition.",
    "particle": "A verb has a particle, as in “pick up”.",
    "split-particle": "An object stands between a verb and its particle.",
    "existential": "Some clause has “there is”.",
    "extraposed": "“It” stands in for a clause that comes later.",
    "relative": "It has a relative clause.",
    "subordinate": "It has an adverbial, complement or subject clause.",
    "joined": "Two clauses, each with a subject of its own, are joined by a conjunction or a comma.",
    "imperative": "Its main clause gives an order.",
    "fragment": "Its main clause has neither a subject nor a verb with a tense or a mood.",
}
NAMES = tuple(MEANINGS)
LONGEST = 140  # words; the rewriter itself stops sooner
AT_ONCE = 256  # sentences

# The parser gives these labels too readily, so they count only above a probability that was chosen on dev.
_DOUBTFUL = {"compound:prt": 0.6, "acl:relcl": 0.85, "advcl:relcl": 0.85}
_OF_THE_SPEAKER = ("hope", "like", "love", "wish", "guess", "thank", "want", "need")  # "Hope this helps."

Folder = str | PathLike[str] | None


def constructions(
    sentences: Iterable[str], *, base_model: Folder = None, progress: bool = False
) -> pd.DataFrame:
    """A row of booleans for each sentence, with a column for each of `MEANINGS`.

    A sentence that cannot be read has none, and a warning says why.
    """
    texts = as_texts(as_list(sentences))
    found = [found_in(state) for state, _ in read_all(shipped_rewriter(base_model), texts, progress=progress)]
    rows = [[name in own for name in NAMES] for own in found]
    return pd.DataFrame(rows, index=pd.Index(texts, name="sentence"), columns=NAMES, dtype=bool)


def read_all(
    rewriter: Rewriter, texts: Sequence[str], *, brackets: bool = False, progress: bool = False
) -> Iterator[tuple[State, Tree | None]]:
    """Each sentence as the rewriter reads it and, if `brackets` is set, as the accurate parser does."""
    parser, unread = shipped_accurate_parser() if brackets else None, Counter[str]()
    with tqdm(total=len(texts), unit=" sentences", delay=2, mininterval=1, disable=not progress) as bar:
        for at in range(0, len(texts), AT_ONCE):
            layers = parser.config.reads if parser else ()
            states = rewriter.read(texts[at : at + AT_ONCE], longest=LONGEST, layers=layers)
            read = [state.sentence.tree for state in states if state.sentence]
            trees = iter(parser.trees_of([t.forms for t in read], [t.states for t in read]) if parser else ())
            yield from ((state, next(trees, None) if state.sentence else None) for state in states)
            unread.update(state.unmet[""] for state in states if not state.sentence)
            bar.update(len(states))
    if 2 * unread[FOREIGN] > len(texts):
        raise InputError(
            f"{unread[FOREIGN]:,} of {len(texts):,} sentences do not seem to be English, which is all that "
            "synsem reads"
        )
    if unread:
        reasons = "; ".join(f"{count:,}: {reason}" for reason, count in unread.most_common())
        warnings.warn(
            f"{unread.total():,} of {len(texts):,} sentences were not read ({reasons})", stacklevel=3
        )


def found_in(state: State) -> frozenset[str]:
    """The names of a sentence's constructions."""
    if not (sentence := state.sentence):
        return frozenset(["fragment"] * (state.unmet[""] == NO_WORDS))
    root, nodes = sentence.root, sentence.nodes
    labels, is_cleft, asks = {node.label for node in nodes}, _is_cleft(sentence), _asks(sentence)
    is_order = _is_order(root) and not asks
    openers = sentence.openers(root) if _is_clause(root) else []
    certainty = sentence.tree.certainty
    sure = {node.label for node in nodes if certainty[node.i] > _DOUBTFUL.get(node.label, 0)}
    has = {
        "passive": bool(labels & {"aux:pass", "nsubj:pass", "csubj:pass"}),
        "active": any(node.child("obj") and node.child("nsubj", "csubj") for node in nodes),
        "front": bool(openers),
        "front-clause": any(node.label == "advcl" for node in openers),
        "back": any(node.i > root.i for node in root.having("obl", "obl:unmarked", "advcl")),
        "question": asks,
        "statement": bool(root.subject) and not (asks or is_order),
        "cleft": is_cleft,
        "dative": any(node.child("obj") and (node.child("iobj") or _has_recipient(node)) for node in nodes),
        "double-object": any(node.child("obj") and node.child("iobj") for node in nodes),
        "particle": "compound:prt" in sure,
        "split-particle": "compound:prt" in sure and any(map(_is_split, nodes)),
        "existential": any(node.label == "expl" and node.low == "there" for node in nodes),
        "extraposed": not is_cleft and any(map(_is_extraposed, nodes)),
        "relative": bool(sure & {"acl:relcl", "advcl:relcl"}) and not is_cleft,
        "subordinate": bool(labels & {"advcl", "ccomp", "csubj", "csubj:pass", "csubj:outer"}),
        "joined": any(node.label == "conj" and node.subject for node in nodes),
        "imperative": is_order,
        "fragment": not _is_clause(root),
    }
    return frozenset(name for name in NAMES if has[name])


def _is_clause(head: Node) -> bool:
    return bool(head.subject or head.finite or _is_order(head))


def _is_order(head: Node) -> bool:
    first = head.child(*AUXILIARIES) or head
    is_bare = first.tag == "VB" or (first.low == "do" and head.tag == "VB")
    is_asked = head.is_marked({"why", "how"})
    return is_bare and not (head.child(*SUBJECTS, "expl", "mark") or is_asked or head.low in _OF_THE_SPEAKER)


def _asks(sentence: Sentence) -> bool:
    root = sentence.root
    is_turned = root.is_inverted and root.finite is not root and not sentence.openers(root)
    is_opened = sentence.nodes[0] is root.finite or sentence.nodes[0].tag.startswith("W")
    ending = [node.low for node in sentence.nodes[max(n.i for n in root.phrase or [root]) :]]
    return any("?" in mark for mark in ending) or (
        is_turned and is_opened and sentence.at(len(sentence.nodes) - 1) != "!"
    )


def _is_cleft(sentence: Sentence) -> bool:
    is_sound = all(node.phrase for node in sentence.root.children if node.label != "punct")
    return is_sound and bool(cleft_parts(sentence))


def _has_recipient(verb: Node) -> bool:
    return verb.lemma in DATIVE_VERBS and any(node.preposition == "to" for node in verb.having("obl"))


def _is_split(verb: Node) -> bool:
    particle, thing = verb.child("compound:prt"), verb.child("obj")
    return bool(particle and thing and verb.i < thing.i < particle.i)


def _is_extraposed(head: Node) -> bool:
    is_dummy = any(node.low == "it" for node in head.having("expl"))
    return is_dummy and any(node.i > head.i for node in head.having("csubj", "csubj:pass"))
