"""The phrases that constructions are made of, as Penn Treebank trees. All agreement is settled here."""

from typing import Literal

from nltk import Tree

from synsem.corpora.synthetic.lexicon import nouns
from synsem.corpora.synthetic.meanings import Entity, Meaning
from synsem.corpora.synthetic.morphology import VerbTag, indefinite_article, inflect

# "some" and "bare" are both "a" or "an" in the singular.
Article = Literal["the", "some", "bare"]


def node(label: str, *children: Tree | str) -> Tree:
    """Return a phrase over its children, or a tag over its word."""
    return Tree(label, children)


def noun_phrase(entity: Entity, article: Article = "the") -> Tree:
    """Return "the old dog", "an old dog", "some old dogs" or "old dogs"."""
    words = [node("JJ", entity.adjective)] if entity.adjective else []
    words.append(node("NNS" if entity.plural else "NN", entity.head))
    if article != "the" and not entity.plural:
        return node("NP", node("DT", indefinite_article(entity.adjective or entity.noun)), *words)
    return node("NP", *words) if article == "bare" else node("NP", node("DT", article), *words)


def place_phrase(meaning: Meaning, article: Article = "the") -> Tree:
    """Return "in the garden", with the preposition that the place takes."""
    preposition = nouns()[meaning.place.noun].preposition
    return node("PP", node("IN", preposition), noun_phrase(meaning.place, article))


def verb_phrase(meaning: Meaning, tag: VerbTag, *complements: Tree) -> Tree:
    """Return the main verb, in the form that the tag names, with what follows it."""
    return node("VP", node(tag, inflect(meaning.verb, tag)), *complements)


def active_phrase(meaning: Meaning, tag: VerbTag, article: Article = "the") -> Tree:
    """Return "chased the cats in the garden"; the article is the patient's."""
    return verb_phrase(meaning, tag, noun_phrase(meaning.patient, article), place_phrase(meaning))


def by_phrase(meaning: Meaning, article: Article = "the") -> Tree:
    """Return "by the old dog"."""
    return node("PP", node("IN", "by"), noun_phrase(meaning.agent, article))


def passive_phrase(meaning: Meaning, article: Article = "the") -> Tree:
    """Return "chased by the old dog in the garden"; the article is the agent's."""
    return verb_phrase(meaning, "VBN", by_phrase(meaning, article), place_phrase(meaning))


def present_tag(subject: Entity) -> VerbTag:
    """Return the tag of a present-tense verb that agrees with its subject."""
    return "VBP" if subject.plural else "VBZ"


def present_be(subject: Entity) -> Tree:
    """Return "is" or "are"."""
    return node(present_tag(subject), "are" if subject.plural else "is")


def past_be(subject: Entity) -> Tree:
    """Return "was" or "were"."""
    return node("VBD", "were" if subject.plural else "was")


def present_have(subject: Entity) -> Tree:
    """Return "has" or "have"."""
    return node(present_tag(subject), "have" if subject.plural else "has")


def pronoun(entity: Entity) -> Tree:
    """Return the subject pronoun that refers back to an entity."""
    return node("NP", node("PRP", "they" if entity.plural else nouns()[entity.noun].pronoun))


def relative_clause(antecedent: Entity, *clause: Tree) -> Tree:
    """Return a clause opened by "who" for people and by "that" for the rest."""
    is_person = nouns()[antecedent.noun].kind == "person"
    relativiser = node("WP", "who") if is_person else node("WDT", "that")
    return node("SBAR", node("WHNP", relativiser), node("S", *clause))


def sentence(label: str, *children: Tree, end: str = ".") -> Tree:
    """Return a whole sentence under ROOT, with its capital letter and its final mark."""
    first = children[0]
    while isinstance(first[0], Tree):
        first = first[0]
    first[0] = first[0].capitalize()
    return node("ROOT", node(label, *children, node(".", end)))
