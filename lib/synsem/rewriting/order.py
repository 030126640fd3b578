"""Phrases that change places: adverbials, the two objects of a verb, and particles."""

from collections.abc import Iterator

from synsem.rewriting import word_classes as classes
from synsem.rewriting.drafts import COMMA, Draft
from synsem.rewriting.mood import is_question
from synsem.rewriting.syntax import AUXILIARIES, Node, RefusalError, Sentence

SELECTED = 0.2  # a verb that has a preposition in this share of its uses needs that phrase
LIGHT = 6  # words in a phrase that may stand between a verb and the rest of it
DATIVE_VERBS = classes.GIVES_TO | classes.SENDS_TO | classes.MAKES_FOR
_SCOPE = "the phrase would cover more, or less, of the sentence"


def front(sentence: Sentence, head: Node) -> Iterator[Draft]:
    """We swim when the tide is in. -> When the tide is in, we swim."""
    if sentence.openers(sentence.root) or sentence.openers(head):
        raise RefusalError("a phrase opens the sentence already")
    if head is not sentence.root and not (
        head.label == "conj" and head.subject and head.head is sentence.root
    ):
        raise RefusalError("only a phrase of a main clause can open it")
    if not (head.finite or head.tag == "VB"):
        raise RefusalError("it is a fragment, with no main verb")
    last = head.joined_verbs[-1:]
    phrases = [n for n in head.having("advcl", "obl", "obl:unmarked", "advmod") if n.i > head.i]
    phrases += [
        n for verb in last for n in verb.having("advcl") if n.preposition in ("if", "unless", "because")
    ]
    if not phrases:
        raise RefusalError("no phrase of time, place or cause belongs to the main verb")
    start = next(node for node in head.phrase if node.label != "cc" and node.low not in ("so", "yet")).i
    for phrase in reversed(phrases):
        draft, span = Draft(sentence, phrase), sentence.span(phrase)
        draft.object_if(not _is_adjunct(sentence, head, phrase), "the verb needs the phrase where it is")
        _object_to_front(draft, head, phrase)
        if sentence.at(span.start - 1) == ",":
            draft.cut([span.start - 1])
        draft.put(start, draft.cut(span), [COMMA])
        yield draft


def back(sentence: Sentence, head: Node) -> Iterator[Draft]:
    """At dawn, the herons left. -> The herons left at dawn."""
    if not (openers := sentence.openers(head)):
        raise RefusalError("no phrase opens the sentence, so none can move to its end")
    if not (head.finite or head.tag == "VB") or (head.is_inverted and not is_question(sentence)):
        raise RefusalError("the main clause cannot stand without its opening phrase")
    phrase, mark = openers[0], openers[0].preposition
    draft, span = Draft(sentence, phrase), sentence.span(phrase)
    _object_to_back(draft, head, openers)
    later = [n for n in head.children if n.i > head.i and n.label != "punct"]
    asides = [n for n in later if n in head.joined_clauses or (sentence.is_set_off(n) and n.label != "conj")]
    if phrase.label != "advcl":  # before another clause, which it would else seem to belong to
        asides += [n for n in later if n.label == "advcl" or (n in head.joined_verbs and n.i > head.i + 2)]
    limit = min((node.phrase[0].i for node in asides), default=len(sentence.nodes))
    kept = [node for node in head.phrase if span.stop <= node.i < limit]
    end = kept[-1].i + 1
    while sentence.depths[end] and sentence.at(end) and sentence.nodes[end].label == "punct":
        end += 1
    draft.object_if(sentence.at(end - 1) in ".,", "the clause ends within quotes")
    is_embedded = any(
        n.label in ("ccomp", "acl:relcl", "advcl", "acl", "csubj") and n.phrase[-1] is kept[-1] for n in kept
    )
    draft.object_if(
        is_embedded and phrase.label != "advcl" and mark != "according",
        "at the end, the phrase would seem to belong to another clause",
    )
    is_aside = (
        (
            mark in ("although", "though", "whereas", "as", "according", "unlike", "like", "with", "since")
            and (mark not in ("with", "since") or phrase.label == "advcl")
        )
        or (mark == "because" and head.is_negative)
        or (mark in ("while", "whilst") and phrase.finite and phrase.finite.tag != "VBD")
        or phrase.low in classes.COMMENTS | classes.CONNECTIVES
        or any(
            sentence.at(n.phrase[0].i - 1) == ","
            and n.label != "conj"
            and n.i > head.i
            and n.phrase[-1] is kept[-1]
            for n in kept
        )
    )
    if sentence.at(span.stop) == ",":
        draft.cut([span.stop])
    draft.put(end, [COMMA] * bool(is_aside), draft.cut(span))
    draft.rebuilt = {verb.i for verb in head.joined_verbs if verb.i < end}
    yield draft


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
    if recipient.label == "iobj":
        draft.object_if(
            lemma in classes.NO_PREPOSITIONAL_FORM, f'"{lemma}" means something else with "{mark}"'
        )
        draft.object_if(
            theme.has_clause or len(theme.phrase) > LIGHT + 3, "the object is too long to come first"
        )
        draft.object_if(
            sentence.may_refer(theme.phrase, recipient) and recipient.is_marked(classes.UNIVERSAL), _SCOPE
        )
        draft.object_if(
            (lemma in ("make", "find") and not theme.is_marked(classes.INDEFINITE))
            or (lemma == "make" and theme.is_person),
            "the second noun may describe the first",
        )
        draft.put(sentence.span(theme).stop, mark, draft.cut(span))
    else:
        is_named = (
            recipient.tag == "NNP"
            and recipient.low not in sentence.lexicon.places
            and not recipient.child("det")
        )
        is_living = (
            recipient.is_person or is_named or recipient.low == "them" or recipient.lemma in classes.GROUPS
        )
        is_living |= (
            recipient.lemma.endswith(("er", "or", "ist", "ian", "man", "ee"))
            and recipient.lemma not in classes.PLACES
        )
        draft.object_if(
            not is_living
            and (
                lemma not in classes.GIVES_TO or recipient.is_time or lemma in ("pass", "read", "tell", "pay")
            ),
            f'"{mark}" names a place or a purpose here, and no recipient',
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
            _SCOPE,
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
        thing.tag == "PRP" or thing.low in ("this", "that"), "a pronoun must come before the particle"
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
        draft.put(span.stop, draft.cut([word.i]))
    else:
        draft.object_if(
            verb.lemma in ("have", "see", "want", "need", "get", "keep", "leave", "walk"),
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


def _is_adjunct(sentence: Sentence, head: Node, phrase: Node) -> bool:
    """Whether the phrase only sets the scene, so that the clause says the same with it in front."""
    mark, lemma = phrase.preposition, head.lemma
    is_timed = (lemma in classes.NEEDS_TIME and not head.child("obj", "expl")) or any(
        n.low == "place" for n in head.having("obj")
    )
    if phrase.label == "advcl":
        if mark in ("to", "in"):  # of purpose
            return phrase.tag == "VB" and bool(
                head.is_verb
                and (
                    (
                        head.child("obj")
                        and not head.child("aux:pass")
                        and lemma not in ("take", "have", "use", "need")
                    )
                    or mark == "in"
                )
            )
        if mark == "as":
            return (
                bool(phrase.subject)
                and sentence.at(phrase.phrase[0].i + 1) not in ("if", "though")
                and not head.is_marked({"as"})
            )
        return (
            (mark in classes.LINKS or mark in ("by", "without", "despite"))
            and not (is_timed and mark in ("until", "till", "when"))
            and lemma not in ("wonder", "ask", "know", "mind", "see", "check")
        )
    if phrase.label == "advmod":
        return (
            (phrase.low in classes.COMMENTS - {"though"} and sentence.is_set_off(phrase))
            or (
                (
                    (phrase.low in classes.TIME_ADVERBS and not phrase.low.endswith("ly"))
                    or phrase.low in ("recently", "lately")
                )
                and not is_timed
            )
            or (phrase.holds({"soon"}) and phrase.has_clause)
        )
    if mark in classes.ALWAYS_ADJUNCT:
        return not is_timed and (
            mark != "after" or lemma not in ("look", "name", "go", "run", "take", "model", "come", "chase")
        )
    if phrase.is_time:
        is_span = (mark in ("", "for") and phrase.lemma in ("time", "hour", "minute", "second")) or (
            not mark and phrase.child("nummod") and not phrase.holds({"every"})
        )
        return (
            mark in ("", "in", "on", "at", "by", "over", "within", "between", "around", "for")
            and not is_timed
            and not is_span
            and not (mark == "for" and not phrase.child("nummod") and not phrase.is_plural)
        )
    is_place = phrase.lemma in classes.PLACES or phrase.low in sentence.lexicon.places
    is_needed = lemma in classes.NEEDS_PLACE_OR_TIME or (sentence.lexicon.share(lemma, mark) or 0) > SELECTED
    return mark in ("in", "at", "near", "outside", "inside", "across") and is_place and not is_needed


def _object_to_front(draft: Draft, head: Node, phrase: Node) -> None:
    sentence, mark, span = draft.sentence, phrase.preposition, draft.sentence.span(phrase)
    is_free = mark in (
        "if",
        "unless",
        "although",
        "though",
        "until",
        "when",
        "since",
        "despite",
        "according",
        "while",
    )
    draft.object_if(
        head.is_negative
        and not (is_free or (phrase.is_time and mark != "for") or sentence.is_set_off(phrase)),
        _SCOPE,
    )
    draft.object_if(
        any(n.i > phrase.i for n in head.having("conj", "parataxis")) and mark not in ("if", "unless"), _SCOPE
    )
    draft.object_if(
        head.is_marked({"only"})
        or phrase.phrase[0].low in classes.FOCUSING - {"even", "just"}
        or sentence.at(span.start - 1) in classes.FOCUSING,
        _SCOPE,
    )
    draft.object_if(
        phrase.label != "advcl" and phrase.holds(classes.NEGATIVE | classes.NEEDS_NEGATION), _SCOPE
    )
    draft.object_if(
        is_question(sentence) and (phrase.label != "advcl" or mark in ("because", "to")),
        "the phrase is part of what is asked",
    )
    draft.object_if(
        any(
            n.i < head.i
            for n in head.having("ccomp", "discourse", "vocative", "parataxis")
            if n.low != "please"
        ),
        "other words open the sentence",
    )
    draft.object_if(
        (sentence.at(span.stop) in ("to", "until", "through", "and", "or") and phrase.is_time)
        or sentence.at(span.start - 1) in ("-", "--", "—", "–", ";", ":", "and", "but"),
        "the phrase belongs with its neighbour",
    )
    draft.object_if(
        len(phrase.phrase) > 20
        or (
            phrase.label != "advcl"
            and any(n.label == "acl:relcl" and sentence.is_set_off(n) for n in phrase.phrase)
        ),
        "the phrase is too long to come first",
    )
    inner = [n for n in phrase.phrase if n.label != "nsubj" and n.tag.startswith("PRP")]
    draft.object_if(
        any(sentence.may_refer(inner, n) for n in head.having("obj", "obl") if n is not phrase),
        "a pronoun would come before what it refers to",
    )


def _object_to_back(draft: Draft, head: Node, openers: list[Node]) -> None:
    sentence, phrase = draft.sentence, openers[0]
    mark, rest = phrase.preposition, [node for node in head.phrase if node not in phrase.phrase]
    draft.object_if(len(openers) > 1, "several phrases open the sentence")
    draft.object_if(
        any(n.i < phrase.i and n.label != "cc" and n.low != "so" for n in rest),
        "other words open the sentence",
    )
    draft.object_if(
        phrase.label == "advcl" and not mark and not phrase.holds({"according"}),
        "the opening clause describes the subject",
    )
    draft.object_if(
        phrase.label == "advmod"
        and phrase.low not in classes.TIME_ADVERBS | classes.COMMENTS | {"here", "there", "again"},
        f'"{phrase.low}" does not stand at the end',
    )
    draft.object_if(
        mark in ("of", "among", "as", "like", "unlike", "besides", "along")
        and phrase.label != "advcl"
        and phrase.low != "result",
        "the opening phrase describes the subject",
    )
    draft.object_if(phrase.label != "advcl" and phrase.is_marked(classes.NEGATIVE | {"only"}), _SCOPE)
    draft.object_if(head.joined_clauses and not phrase.is_time, _SCOPE)
    draft.object_if(
        head.is_negative
        and mark in ("to", "for", "in", "with", "by")
        and not phrase.is_time
        and phrase.low not in classes.CONNECTIVES
        and phrase.tag != "NNP",
        _SCOPE,
    )
    shared = {classes.REFERENT.get(node.low) for node in phrase.phrase}
    pronouns = [node for node in rest if classes.REFERENT.get(node.low) not in shared]
    nouns = [n for n in phrase.phrase if n.label not in ("compound", "flat")]
    if phrase.label != "advcl":  # "after the war" brings in nothing for a later "it" to stand for
        nouns = [
            n
            for n in nouns
            if n.is_person
            or n.label == "nmod:poss"
            or (n.tag == "NNP" and n.preposition not in ("in", "at"))
            or n.is_plural
            or mark in ("for", "with")
        ]
    draft.object_if(
        any(sentence.may_refer(pronouns, noun) for noun in nouns),
        "a pronoun would come before what it refers to",
    )
    draft.object_if(
        any(n.low == ":" for n in sentence.nodes) or (not head.child(*AUXILIARIES) and not head.is_verb),
        "the clause has no plain end",
    )
