"""Objects that change places: with one another, or with a particle."""

from collections.abc import Iterator

from synsem.rewriting import word_classes as classes
from synsem.rewriting.drafts import PRONOUN_SHIFTS, Draft
from synsem.rewriting.syntax import Node, RefusalError, Sentence

LIGHT = 6  # words in a phrase that may stand between a verb and the rest of it
DATIVE_VERBS = classes.GIVES_TO | classes.SENDS_TO | classes.MAKES_FOR


def dative(sentence: Sentence, verb: Node) -> Iterator[Draft]:
    """Uma showed the guard her pass. <-> Uma showed her pass to the guard."""
    theme, recipient, lemma = verb.child("obj"), recipient_of(sentence, verb), verb.lemma
    if not (theme and recipient and verb.i < min(theme.i, recipient.i)):
        raise RefusalError("no verb has both an object and a recipient")
    mark = "for" if lemma in classes.MAKES_FOR else "to"
    draft, span = Draft(sentence, theme, recipient), sentence.span(recipient)
    draft.object_if(
        lemma not in DATIVE_VERBS or recipient.preposition not in ("", mark),
        f'"{lemma}" does not take its recipient in both ways',
    )
    draft.object_if(f"{lemma} {theme.lemma}" in classes.IDIOMS, f'"{lemma} {theme.low}" is a fixed phrase')
    draft.object_if(verb.child("compound:prt", "xcomp", "ccomp"), "the verb has a further complement")
    draft.object_if(recipient.low.endswith(("self", "selves")), "a reflexive does not take the other form")
    draft.object_if(
        (theme.is_time and theme.is_bare)
        or (theme.phrase[0].low in ("all", "both", "each") and recipient.tag == "PRP"),
        "the object has no plain start",
    )
    draft.object_if(recipient.low == "it", '"it" names no recipient')
    if recipient.label == "iobj":
        is_told = theme.lemma in ("story", "tale", "joke", "truth", "secret", "news", "lie", "plan")
        draft.object_if(
            lemma in classes.NO_PREPOSITIONAL_FORM or (lemma == "tell" and not is_told),
            f'"{lemma}" means something else with "{mark}"',
        )
        draft.object_if(
            theme.has_clause
            or len(theme.phrase) > 2 * LIGHT
            or {",", ":"} & {*map(sentence.at, sentence.span(theme))}
            or sentence.at(sentence.span(theme).stop) == "of",
            "the object is too long to come first",
        )
        draft.object_if(
            sentence.may_refer(theme.phrase, recipient) and recipient.is_marked(classes.UNIVERSAL),
            PRONOUN_SHIFTS,
        )
        draft.object_if(
            (lemma in ("make", "find") and not theme.is_marked(classes.INDEFINITE))
            or (lemma == "make" and theme.is_person),
            "the second noun may describe the first",
        )
        draft.put(sentence.span(theme).stop, mark, draft.cut(span))
    else:
        is_named = recipient.tag == "NNP" and recipient.low not in sentence.lexicon.places
        is_named &= not recipient.child("det")
        is_living = (
            recipient.is_person or is_named or recipient.low == "them" or recipient.lemma in classes.GROUPS
        )
        is_living |= (
            recipient.lemma.endswith(("er", "or", "ist", "ian", "man", "ee"))
            and recipient.lemma not in classes.PLACES
        )
        is_given = lemma in classes.GIVES_TO - {"pass", "read", "tell", "pay"} and not recipient.is_time
        draft.object_if(
            not (is_living or is_given), f'"{mark}" names a place or a purpose here, and no recipient'
        )
        draft.object_if(
            theme.low in ("it", "them", "him", "her", "me", "us", "you"),
            "a pronoun cannot be the second object",
        )
        draft.object_if(
            (theme.is_person and lemma in classes.SENDS_TO) or (lemma == "take" and not recipient.is_person),
            "the object is taken to a place",
        )
        draft.object_if(
            recipient.has_clause
            or len(recipient.phrase) > LIGHT + 1
            or any(n.preposition for n in recipient.having("conj")),
            "the recipient is too long to come first",
        )
        draft.object_if(
            sentence.may_refer(recipient.phrase[1:], theme) and recipient.tag != "PRP" and theme.is_person,
            PRONOUN_SHIFTS,
        )
        draft.put(sentence.span(theme).start, draft.take(recipient)[1:])
    yield draft


def recipient_of(sentence: Sentence, verb: Node) -> Node | None:
    """A verb's indirect object, or the phrase with "to" or "for" that follows its object."""
    if not (theme := verb.child("obj")):
        return None
    following = (n for n in verb.having("obl") if n.phrase[0].i == sentence.span(theme).stop)
    return verb.child("iobj") or next((n for n in following if n.phrase[0].low in ("to", "for")), None)


def particle(sentence: Sentence, verb: Node) -> Iterator[Draft]:
    """He rolled up the map. <-> He rolled the map up."""
    word, thing = particle_of(verb), verb.child("obj")
    if not (word and thing and verb.i < thing.i):
        raise RefusalError("no verb has both a particle and an object")
    draft, span, pair = Draft(sentence, word, thing), sentence.span(thing), f"{verb.lemma} {word.low}"
    draft.object_if(
        thing.tag == "PRP" or thing.low in ("this", "that", "these", "those"),
        "a pronoun must come before the particle",
    )
    draft.object_if(
        word.children or verb.child("iobj") or word.i not in (span.start - 1, span.stop),
        "the particle belongs with other words",
    )
    if word.i < thing.i:
        draft.object_if({verb.lemma, pair} & classes.MOVES_ALONG, f'"{pair}" is not parted in this sense')
        draft.object_if(
            thing.has_clause or len(thing.phrase) > LIGHT or "," in map(sentence.at, span),
            "the object is too long to come first",
        )
        draft.object_if(sentence.at(span.stop) in ("which", "who", "of", "--"), "the object has no plain end")
        draft.put(span.stop, draft.cut([word.i]))
    else:
        draft.object_if(
            verb.lemma in ("have", "do", "see", "want", "need", "get", "keep", "leave", "walk"),
            f'"{pair}" is always parted in this sense',
        )
        draft.object_if(
            sentence.at(word.i + 1) in ("of", "and", "there", "here", "into", "onto"),
            "the particle belongs with other words",
        )
        draft.put(span.start, draft.cut([word.i]))
    yield draft


def particle_of(verb: Node) -> Node | None:
    """A verb's particle, such as "up"."""
    return next(
        (n for n in verb.having("compound:prt", "advmod") if n.low in classes.PARTICLES and n.i > verb.i),
        None,
    )
