"""What can be wrong with a draft, counted from its words and its parse."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from synsem.metrics.ngrams import repeats_at_once
from synsem.models.loom.lessons import is_glue
from synsem.models.loom.words import NUMBERS, Word
from synsem.text.inflection import AUXILIARIES, Form
from synsem.trees.brackets import phrases
from synsem.trees.nltk_tree import Tree
from synsem.trees.roles import Role

_MANY = NUMBERS - {"zero", "one", "hundred", "thousand", "million", "billion", "dozen"}
_COORDINATORS = {"so", "but"}
_CONJUNCTIONS = {"because", "when", "if", "unless", "while", "after", "before", "until", "although", "though"}
_CONJUNCTIONS |= {"since", "once", "as", *_COORDINATORS}
_STOP = Word(".", ".", tag=".")


class Faults(NamedTuple):
    """What is measured of a draft; or the weight of each of those in its cost."""

    distance: float = 0  # its tree's from the template
    excess: float = 0  # the part of that beyond a few edits: a near miss is not worth a lost word
    outline: float = 0  # the distance of the top levels alone, which hold the construction
    voice: float = 0  # 1 if it is active where a passive is wanted, or the reverse
    size: float = 0  # tokens, beyond two, by which it is longer or shorter than a whole template
    content: float = 0  # 1 - F1 of its content lemmas against the source's
    core: float = 0  # the source's verbs, agents and patients that it loses
    small_words: float = 0  # pronouns, prepositions and the like that it loses
    new_small_words: float = 0  # and those that it adds
    details: float = 0  # names, numbers and negations that it loses or adds
    roles: float = 0  # nouns that went from agent to patient or back, and clauses from cause to effect
    links: float = 0  # words of the source that it ties to one another anew, or puts in another class
    torn: float = 0  # phrases of the source whose words no longer stand together
    number: float = 0  # nouns that went from singular to plural, or back
    tense: float = 0  # 1 if it went into the past, or out of it
    grammar: float = 0  # subjects and articles that do not agree, and phrases left hanging
    stutter: float = 0
    surprise: float = 0  # the language model's, in nats
    length: float = 0  # in tokens: a negative weight here offsets the surprise that any word brings
    doubt: float = 0  # the writer's own surprise


class Wording:
    """What one sentence's words show. A source's serves for all its drafts."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self.lemmas = _lemmas(words)
        self.details = {word.lemma for word in words if word.is_detail}
        self.repeats = repeats_at_once([word.spelling.lower() for word in words])
        self.content = [word for word in words if word.is_content]
        self.small = [word for word in words if not (word.is_content or is_glue(word))]
        self.agents, self.patients = _nouns(words, Role.AGENT), _nouns(words, Role.PATIENT)
        self.core = self.agents | self.patients | {word.lemma for word in words if word.role == Role.VERB}
        self.numbers = {(word.lemma, word.form) for word in words if word.tag in ("NN", "NNS")}
        self.classes = {(word.lemma, _is_noun(word)) for word in self.content}
        self.is_past = any(word.tag == "VBD" for word in words)
        self.slips, self.links, self.led_verbs = _slips(words), _links(words), _led_verbs(words)
        self.bare, self.alone = _unsupported(words)


def word_faults(source: Sequence[Word], words: Sequence[Word]) -> Faults:
    """The faults that the two sentences' words show. A source with no tags is a bag, and shows fewer."""
    return wording_faults(Wording(source), Wording(words))


def wording_faults(source: Wording, draft: Wording) -> Faults:
    """`word_faults` of sentences that are analysed already."""
    is_bag = not source.words[0].tag
    # A word counts as content wherever the source has it as such, however the draft is tagged.
    theirs = source.lemmas if is_bag else _lemmas(source.content)
    ours = _lemmas(word for word in draft.words if is_bag or word.lemma in theirs or word.is_content)
    found = Faults(
        content=1 - 2 * (ours & theirs).total() / (ours.total() + theirs.total()) if ours or theirs else 0,
        details=sum(abs(source.lemmas[x] - draft.lemmas[x]) for x in source.details | draft.details),
        grammar=len(draft.slips - source.slips),
        stutter=len(draft.repeats - source.repeats)
        + sum(n > max(1, theirs[lemma]) for lemma, n in ours.items()) * (not is_bag),
        length=len(draft.words),
    )
    if is_bag:
        return found
    known = {*source.lemmas, *Role.__members__}
    their_small, our_small = (_lemmas(w for w in s.small if w.lemma not in theirs) for s in (source, draft))
    return found._replace(
        core=len(source.core - draft.lemmas.keys()),
        small_words=(their_small - our_small).total(),
        new_small_words=(our_small - their_small).total(),
        roles=_demoted(source, draft) + _demoted(draft, source) + _reversed(source, draft),
        grammar=found.grammar + _stripped(source, draft),
        links=sum(a in known and b in known for a, b in draft.links - source.links) + _recast(source, draft),
        number=len({x for x, _ in draft.numbers - source.numbers} & {x for x, _ in source.numbers}),
        tense=int(source.is_past != draft.is_past),
    )


def tight_phrases(tree: Tree) -> list[tuple[int, int]]:
    """The spans that any construction moves as one. A passive cuts through a verb phrase, so those are none.

    Nor is a noun with a phrase attached to it, except by "of": the parser often attaches those wrongly.
    """
    found = phrases(tree)
    words, loose = tree.leaves(), set()
    for label, start, end in found:
        if label in ("PP", "VP") and words[start].lower() != "of":
            loose |= {(s, e) for other, s, e in found if other in ("NP", "PP") and e == end and s < start}
    return sorted({(start, end) for label, start, end in found if label != "VP" and end - start > 1} - loose)


def torn(source: Sequence[Word], spans: Sequence[tuple[int, int]], words: Sequence[Word]) -> int:
    """How many of these spans have another source word among theirs, glue and repeated lemmas aside."""
    counts = _lemmas(source)
    place = {word.lemma: i for i, word in enumerate(source) if counts[word.lemma] == 1 and not is_glue(word)}
    order = [place[word.lemma] for word in words if word.lemma in place]
    insides = ([i for i, at in enumerate(order) if start <= at < end] for start, end in spans)
    return sum(inside[-1] - inside[0] >= len(inside) for inside in insides if inside)


def _lemmas(words: Iterable[Word]) -> Counter[str]:
    return Counter(word.lemma for word in words)


def _is_noun(word: Word) -> bool:
    return word.tag.startswith("NN") or word.tag == "PRP"


def _nouns(words: Sequence[Word], role: Role) -> set[str]:
    return {word.lemma for word in words if word.role == role and _is_noun(word)}


def _demoted(first: Wording, second: Wording) -> int:
    """The nouns that are only agents in the first sentence, and only patients in the second."""
    return len((first.agents - first.patients) & (second.patients - second.agents))


def _reversed(source: Wording, draft: Wording) -> int:
    """Conjunctions that now lead the other clause: "when we left, it rained" for "we left as it rained"."""
    theirs, lemmas = source.led_verbs, source.lemmas
    led = {verb for conjunction, verb in theirs if conjunction not in _COORDINATORS}
    return sum(
        (conjunction, verb) not in theirs if conjunction in lemmas else bool(led) and verb not in led
        for conjunction, verb in draft.led_verbs
        if verb in lemmas and theirs and conjunction != "but"
    )


def _led_verbs(words: Sequence[Word]) -> set[tuple[str, str]]:
    """Each conjunction, with the verb or the adjective that is the predicate of its clause."""
    found, conjunction, has_verb = set(), None, False
    for word in words:
        if word.lemma in _CONJUNCTIONS:
            conjunction, has_verb = word.lemma, False
        elif word.tag == ",":
            conjunction = None
        elif conjunction and word.is_content and (has_verb or word.tag.startswith("VB")):
            found.add((conjunction, word.lemma))
            conjunction = None
        has_verb = has_verb or word.lemma in AUXILIARIES
    return found


def _stripped(source: Wording, draft: Wording) -> int:
    """Singular nouns left without an article, and adjectives left without their noun."""
    nouns = {lemma for lemma, _ in source.numbers}
    adjectives = {word.lemma for word in source.words if word.tag.startswith("JJ")}
    return len((draft.bare & nouns) - source.bare) + len((draft.alone & adjectives) - source.alone)


def _unsupported(words: Sequence[Word]) -> tuple[set[str], set[str]]:
    """The singular nouns that have no determiner, and the words that end a phrase and are no predicate."""
    bare, alone, opener = set(), set(), None
    for word, after in pairwise([*words, _STOP]):
        if not word.tag.startswith(("NN", "JJ", "RB", "VBN", "VBG", "CC")):
            opener = word
        is_last = not after.tag.startswith(("NN", "JJ", "POS", "CC", "VBG", "VBN"))
        has_determiner = opener is not None and opener.tag in ("DT", "PRP$", "POS", "CD", "WDT", "WP")
        if is_last and word.tag == "NN" and not has_determiner:
            bare.add(word.lemma)
        if is_last and not (opener and opener.tag.startswith("VB")):
            alone.add(word.lemma)
    return bare, alone


def _recast(source: Wording, draft: Wording) -> int:
    """The lemmas that are a noun in one sentence only."""
    return sum((lemma, not is_noun) in source.classes for lemma, is_noun in draft.classes - source.classes)


def _links(words: Sequence[Word]) -> set[tuple[str, str]]:
    """Each noun with its role, and with the preposition and the modifiers that lead up to it."""
    links: set[tuple[str, str]] = set()
    waiting: list[str] = []
    for word, after in zip(words, [*words[1:], None], strict=False):
        if _is_noun(word) and not (after and word.tag != "PRP" and after.tag.startswith("NN")):
            links |= {(lemma, word.lemma) for lemma in waiting}
            if word.role:
                links.add((word.role.name, word.lemma))
            waiting = []
        elif word.tag in ("IN", "TO"):
            waiting = [] if word.lemma == "by" else [word.lemma]
        elif _is_noun(word) or word.tag.startswith(("JJ", "CD", "PRP$")):
            waiting.append(word.lemma)
        elif word.tag != "DT":
            waiting = []
    return links


def _slips(words: Sequence[Word]) -> set[tuple[str, str]]:
    """Pairs of words that English does not allow together: a few common kinds, found from the tags."""
    slips = set()
    article = None  # "a", until its noun
    for word, after in pairwise([*words, _STOP]):
        article = word if word.lemma == "a" else article if word.tag.startswith(("JJ", "NN")) else None
        opens = word.lemma in ("a", "the", "and", "or") or word.tag == "PRP$"
        if opens and (
            after.tag in (".", ",", "IN", "CC", "VBZ", "VBP")
            or (after.lemma in ("a", "the") and word.tag != "CC")
        ):
            slips.add((word.lemma, after.lemma))
        elif word.lemma in ("a", "the") and after.is_name:
            slips.add(("the", after.lemma))  # right only where the source has it too
        elif article and word.tag == "NNS" and not after.tag.startswith(("NN", "POS")):
            slips.add(("a", word.lemma))
    return slips | _disagreements(words) | set(_misfits(words))


def _misfits(words: Sequence[Word]) -> Iterator[tuple[str, str]]:
    """Neighbours that do not fit: as in "a two", "two girl", "there is two", "the we" and "I needs"."""
    count = None  # a number above one, until its noun
    for i, (word, after) in enumerate(pairwise([*words, _STOP])):
        count = word if _is_many(word) else count if word.tag.startswith(("JJ", "NN")) else None
        is_head = word.tag in ("NN", "NNS") and not after.tag.startswith(("NN", "POS", "JJ"))
        if count and is_head and word.form == Form.PLAIN:
            yield "many", word.lemma
        is_there_one = word.lemma in ("is", "was") and any(w.tag == "EX" for w in words[max(0, i - 1) : i])
        if (word.lemma == "a" or is_there_one) and _is_many(after):
            yield word.lemma, after.lemma
        if (word.lemma in ("a", "the") or word.tag == "PRP$") and after.tag == "PRP":
            yield word.lemma, after.lemma
        verb = words[i + 2] if after.tag == "RB" and i + 2 < len(words) else after
        if word.spelling.lower() in ("i", "we", "they") and verb.tag == "VBZ":
            yield word.lemma, verb.lemma
        is_perfect = word.lemma in ("has", "have", "had") and after.tag in ("VBN", "VBD")
        if is_perfect and [w.lemma for w in words[i + 2 : i + 3]] == ["by"]:
            yield "have", "by"
        if word.tag == "EX" and after.lemma in ("are", "were") and _is_one(words[i + 2 :]):
            yield after.lemma, "a"
    if len(words) > 1 and words[0].lemma == "not" and (words[1].tag == "," or words[1].lemma in AUXILIARIES):
        yield "not", words[1].lemma
    if words and words[0].lemma in ("do", "does", "did") and any(word.lemma == "be" for word in words):
        yield "do", "be"


def _is_one(words: Sequence[Word]) -> bool:
    """Whether they open with "a" and name one thing, as "a few books" and "a cat and a dog" do not."""
    return bool(words) and words[0].lemma == "a" and not any(w.tag in ("NNS", "CC") for w in words[:5])


def _is_many(word: Word) -> bool:
    return word.lemma in _MANY or (word.lemma.isdecimal() and len(word.lemma) < 4 and int(word.lemma) > 1)


def _disagreements(words: Sequence[Word]) -> set[tuple[str, str]]:
    """A sentence's first noun and the verb beside it, if one is singular and the other plural."""
    is_inverted = bool(words) and words[0].lemma in AUXILIARIES
    ends = (
        i for i, word in enumerate(words) if i and word.tag.startswith(("VB", "MD", "IN", "CC", "W", ","))
    )
    at = next(ends, 0)
    if not at or not _is_noun(subject := words[at - 1]) or words[at].tag == "CC":
        return set()
    verb = words[0 if is_inverted else at]
    if subject.lemma == "i":
        is_wrong = verb.tag == "VBZ" or verb.lemma == "are"
    elif subject.tag in ("NNS", "NNPS") or subject.lemma in ("we", "they", "you"):
        is_wrong = verb.tag == "VBZ" or verb.lemma == "was"
    else:
        is_wrong = verb.tag == "VBP" or verb.lemma == "were"
    return {(subject.lemma, verb.lemma)} if is_wrong else set()
