"""The built-in corpus, checked against sentences written out in full and against its own trees' tags."""

from collections import Counter

import pytest
from nltk import Tree

from synsem.errors import InputError
from synsem.lab.corpora.builtin import MAX_SIZE, Example, generate, paraphrase_pairs, transfer_answer
from synsem.lab.corpora.grammar import CONSTRUCTIONS, EXAMPLE_MEANING, Entity, Meaning
from synsem.lab.corpora.lexicon import indefinite_article, inflect, lemmas, plural
from synsem.text.tokens import tokenise

DOG = """
The old dog chased the cats in the garden.
An old dog is chasing some cats in the garden.
The old dog has chased some cats in the garden.
The cats were chased by the old dog in the garden.
The cats are being chased by an old dog in the garden.
It was the old dog that chased the cats in the garden.
It was the cats that the old dog chased in the garden.
It was in the garden that the old dog chased the cats.
What the old dog did was chase the cats in the garden.
There is an old dog chasing some cats in the garden.
There are some cats being chased by an old dog in the garden.
Did the old dog chase the cats in the garden?
Isn't the old dog chasing the cats in the garden?
Were the cats chased by the old dog in the garden?
The old dog chased the cats in the garden, didn't it?
In the garden, an old dog chases some cats.
In the garden, the cats were chased by the old dog.
The cats, the old dog chased in the garden.
This is the old dog that chased the cats in the garden.
These are the cats that the old dog chased in the garden.
This is the garden where the old dog chased the cats.
Here are the cats chased by the old dog in the garden.
In the garden was an old dog chasing some cats.
An old dog chasing cats in a garden.
"""
CHILDREN = """
The children wrote the essay at the university.
Some children are writing an essay at the university.
The children have written an essay at the university.
The essay was written by the children at the university.
The essay is being written by some children at the university.
It was the children who wrote the essay at the university.
It was the essay that the children wrote at the university.
It was at the university that the children wrote the essay.
What the children did was write the essay at the university.
There are some children writing an essay at the university.
There is an essay being written by some children at the university.
Did the children write the essay at the university?
Aren't the children writing the essay at the university?
Was the essay written by the children at the university?
The children wrote the essay at the university, didn't they?
At the university, some children write an essay.
At the university, the essay was written by the children.
The essay, the children wrote at the university.
These are the children who wrote the essay at the university.
This is the essay that the children wrote at the university.
This is the university where the children wrote the essay.
Here is the essay written by the children at the university.
At the university were some children writing an essay.
Children writing an essay at a university.
"""
WOMAN = """
The honest woman hugged the boy on the quiet island.
An honest woman is hugging a boy on the quiet island.
The honest woman has hugged a boy on the quiet island.
The boy was hugged by the honest woman on the quiet island.
The boy is being hugged by an honest woman on the quiet island.
It was the honest woman who hugged the boy on the quiet island.
It was the boy who the honest woman hugged on the quiet island.
It was on the quiet island that the honest woman hugged the boy.
What the honest woman did was hug the boy on the quiet island.
There is an honest woman hugging a boy on the quiet island.
There is a boy being hugged by an honest woman on the quiet island.
Did the honest woman hug the boy on the quiet island?
Isn't the honest woman hugging the boy on the quiet island?
Was the boy hugged by the honest woman on the quiet island?
The honest woman hugged the boy on the quiet island, didn't she?
On the quiet island, an honest woman hugs a boy.
On the quiet island, the boy was hugged by the honest woman.
The boy, the honest woman hugged on the quiet island.
This is the honest woman who hugged the boy on the quiet island.
This is the boy who the honest woman hugged on the quiet island.
This is the quiet island where the honest woman hugged the boy.
Here is the boy hugged by the honest woman on the quiet island.
On the quiet island was an honest woman hugging a boy.
An honest woman hugging a boy on a quiet island.
"""
WRITTEN_OUT = {
    EXAMPLE_MEANING: DOG,
    Meaning(Entity("child", plural=True), "write", Entity("essay"), Entity("university")): CHILDREN,
    Meaning(Entity("woman", False, "honest"), "hug", Entity("boy"), Entity("island", False, "quiet")): WOMAN,
}
PENN_PHRASES = {"ROOT", "S", "SQ", "SINV", "SBAR", "NP", "VP", "PP", "ADVP", "WHNP", "WHADVP"}
PENN_TAGS = {"DT", "JJ", "NN", "NNS", "PRP", "EX", "IN", "RB", "WP", "WDT", "WRB", ",", "."}
PENN_VERB_TAGS = {"VB", "VBP", "VBZ", "VBD", "VBN", "VBG"}


@pytest.fixture(scope="module")
def train():
    return generate("train", 20_000)


@pytest.fixture(scope="module")
def sample(train):
    return train[:2400]


def entities(meaning):
    return meaning.agent, meaning.patient, meaning.place


def triples(examples):
    return {(e.meaning.agent.noun, e.meaning.verb, e.meaning.patient.noun) for e in examples}


@pytest.mark.parametrize("meaning", WRITTEN_OUT, ids=str)
def test_every_construction_gives_the_expected_sentence(meaning):
    assert [Example(meaning, name).text for name in CONSTRUCTIONS] == WRITTEN_OUT[meaning].strip().split("\n")


def test_a_tree_in_full():
    assert Example(EXAMPLE_MEANING, "passive question").tree == Tree.fromstring(
        """(ROOT (SQ (VBD Were) (NP (DT the) (NNS cats))
             (VP (VBN chased) (PP (IN by) (NP (DT the) (JJ old) (NN dog)))
                              (PP (IN in) (NP (DT the) (NN garden)))) (. ?)))"""
    )


def test_a_meaning_prints_readably():
    assert str(EXAMPLE_MEANING) == "chase(agent: old dog, patient: cats, place: garden)"


@pytest.mark.parametrize(
    "forms",
    [
        "carry carries carried carried carrying",
        "play plays played played playing",
        "catch catches caught caught catching",
        "drop drops dropped dropped dropping",
        "open opens opened opened opening",
        "fly flies flew flown flying",
        "rescue rescues rescued rescued rescuing",
    ],
)
def test_verb_forms(forms):
    verb = forms.split()[0]
    assert [inflect(verb, tag) for tag in ("VB", "VBZ", "VBD", "VBN", "VBG")] == forms.split()


def test_plurals_and_articles():
    singulars = ("mouse", "thief", "puppy", "donkey", "bus", "piano")
    assert " ".join(map(plural, singulars)) == "mice thieves puppies donkeys buses pianos"
    assert " ".join(map(indefinite_article, ("umbrella", "university", "honest", "horse"))) == "an a an a"


def test_trees_use_penn_labels(sample):
    for tree in (example.tree for example in sample):
        assert tree.label() == "ROOT"
        assert tree.leaves()[0].istitle()
        for subtree in tree.subtrees():
            is_tag = isinstance(subtree[0], str)
            assert subtree.label() in (PENN_TAGS | PENN_VERB_TAGS if is_tag else PENN_PHRASES)


def subject_is_plural(clause):
    """Read the number off the last NP child of a clause, or off the NP after the verb for "there"."""
    subject = [child for child in clause if child.label() == "NP"][-1]
    if subject[0].label() == "EX":
        subject = clause[1][1]
    while subject[0].label() == "NP":
        subject = subject[0]
    word, tag = subject.pos()[-1]
    return tag == "NNS" or word.lower() in ("these", "they")


def test_verbs_agree_with_their_subjects(sample):
    checked = Counter()
    for example in sample:
        for clause in example.tree.subtrees(lambda t: t.label() in ("S", "SQ", "SINV")):
            if not any(child.label() == "NP" for child in clause):
                continue
            word, tag = next(child for child in clause if child.label().startswith("V")).pos()[0]
            form = word.lower() if word.lower() in ("was", "were") else tag
            if form in ("VBZ", "VBP", "was", "were"):
                assert subject_is_plural(clause) == (form in ("VBP", "were")), example.text
                checked[form] += 1
    assert len(checked) == 4
    assert min(checked.values()) > 100


def test_determiners_agree_with_their_nouns(sample):
    for example in sample:
        for phrase in example.tree.subtrees(lambda t: t.label() == "NP" and t.height() == 3 and len(t) > 1):
            determiner, following = (word.lower() for word in phrase.leaves()[:2])
            if determiner in ("a", "an", "some"):
                assert (phrase[-1].label() == "NNS") == (determiner == "some")
            if determiner in ("a", "an") and following not in ("honest", "university"):
                assert (following[0] in "aeiou") == (determiner == "an")


def test_text_tokenises_back_to_the_leaves(sample):
    for example in sample:
        assert tokenise(example.text) == example.tokens


def test_sentences_are_short(sample):
    lengths = [len(example.tokens) for example in sample]
    assert max(lengths) <= 20
    assert sum(7 <= length <= 14 for length in lengths) > 0.9 * len(lengths)


def test_different_meanings_or_constructions_never_share_a_sentence():
    """Near misses are the ones that could collide: the same words with other roles or numbers."""
    dogs, cats = ([Entity(noun, is_plural) for is_plural in (False, True)] for noun in ("dog", "cat"))
    roles = [(a, b) for a in dogs for b in cats] + [(b, a) for a in dogs for b in cats]
    examples = [
        Example(Meaning(agent, verb, patient, Entity("garden")), name)
        for agent, patient in roles
        for verb in ("chase", "cut")
        for name in CONSTRUCTIONS
    ]
    assert len({example.text.lower() for example in examples}) == len(examples)


def test_no_two_lemmas_share_a_form(train):
    owners = {}
    for meaning in {example.meaning for example in train}:
        forms = [(inflect(meaning.verb, tag), (meaning.verb, "verb")) for tag in PENN_VERB_TAGS]
        forms += [(e.head, (e.noun, e.plural)) for e in entities(meaning)]
        forms += [(e.adjective, "adjective") for e in entities(meaning) if e.adjective]
        for form, owner in forms:
            assert owners.setdefault(form, owner) == owner


def test_sentences_are_distinct(train, sample):
    assert len(set(train)) == len(train) == 20_000
    assert len({example.text for example in sample}) == len(sample)


def test_every_lemma_occurs_in_training(train, sample):
    content = {example.meaning.verb for example in train}
    content |= {w for e in train for entity in entities(e.meaning) for w in (entity.noun, entity.adjective)}
    content -= {None}
    function_words = {token.lower() for example in sample for token in example.tokens} | {"be", "do", "not"}
    assert content <= lemmas() <= content | function_words
    assert 500 <= len(content) < len(lemmas()) <= 560


def test_constructions_are_equally_frequent(train):
    counts = Counter(example.construction for example in train)
    assert len(counts) == len(CONSTRUCTIONS) >= 18
    assert max(counts.values()) - min(counts.values()) <= 1


def test_some_meanings_occur_with_their_roles_reversed(train):
    seen = triples(train)
    assert sum((patient, verb, agent) in seen for agent, verb, patient in seen) > 100


def test_splits_share_no_triple_whatever_the_seed(train):
    dev, test = triples(generate("dev", 1000, seed=1)), triples(generate("test", 1000, seed=2))
    assert not dev & test
    assert not (dev | test) & triples(train)


def test_a_smaller_corpus_is_a_prefix_and_the_seed_matters(train):
    assert generate("train", 101) == train[:101]
    assert generate("train", 0) == []
    assert generate("train", 100, seed=1) != train[:100]


def test_paraphrases_are_adjacent(sample):
    pairs = paraphrase_pairs(sample)
    assert pairs == list(zip(sample[::2], sample[1::2], strict=True))
    assert all(a.meaning == b.meaning and a.construction != b.construction for a, b in pairs)


def test_paraphrase_pairs_ignores_order_repeats_and_lone_sentences(sample):
    first, second, lone = sample[:3]
    assert paraphrase_pairs([second, lone, first, second]) == [(second, first)]


def test_transfer_takes_the_meaning_from_one_and_the_form_from_the_other():
    content = Example(EXAMPLE_MEANING, "active")
    exemplar = Example(Meaning(Entity("girl"), "read", Entity("book"), Entity("library")), "passive question")
    assert transfer_answer(content, exemplar).text == "Were the cats chased by the old dog in the garden?"


@pytest.mark.parametrize(("split", "size"), [("train", -1), ("dev", MAX_SIZE + 1), ("test", 2.5), ("val", 2)])
def test_impossible_requests_are_refused(split, size):
    with pytest.raises(InputError, match="built-in corpus"):
        generate(split, size)


def test_an_unknown_construction_is_refused():
    with pytest.raises(InputError, match="subject cleft"):
        Example(EXAMPLE_MEANING, "cleft")
