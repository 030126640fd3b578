"""Adverbials that move to the front of their clause."""

from collections.abc import Iterator

from synsem.rewriting import word_classes as classes
from synsem.rewriting.drafts import COMMA, DANGLES, NO_PLAIN_END, OTHER_OPENING, PRONOUN_FIRST, SCOPE, Draft
from synsem.rewriting.lexicon import SELECTED
from synsem.rewriting.mood import is_question
from synsem.rewriting.syntax import Node, RefusalError, Sentence

INCIDENTAL = 0.1  # a verb that has a preposition in less than this share of its uses can do without it
_BELONGS = "the phrase belongs with its neighbour"
_TOO_LONG = "the phrase is too long to come first"


def front(sentence: Sentence, head: Node) -> Iterator[Draft]:
    """We swim when the tide is in. -> When the tide is in, we swim."""
    if sentence.openers(sentence.root) or sentence.openers(head):
        raise RefusalError("a phrase opens the sentence already")
    is_joined = head.label == "conj" and head.subject and head.head is sentence.root
    if head is not sentence.root and not is_joined:
        raise RefusalError("only a phrase of a main clause can open it")
    if not (head.finite or head.tag == "VB"):
        raise RefusalError("it is a fragment, with no main verb")
    last = head.joined_verbs[-1:]
    phrases = [n for n in head.having("advcl", "obl", "obl:unmarked", "advmod") if n.i > head.i]
    phrases += [
        n for verb in last for n in verb.having("advcl") if n.preposition in ("if", "unless", "because")
    ]
    lifted = _places_of_existence(head) + _settings_of_a_plan(sentence, head)
    if not (phrases := lifted + phrases):
        raise RefusalError("no phrase of time, place or cause belongs to the main verb")
    start = next(node for node in head.phrase if node.label != "cc" and node.low not in ("so", "yet")).i
    for phrase in reversed(phrases):
        draft, span = Draft(sentence, phrase), sentence.span(phrase)
        is_free = phrase in lifted or _is_adjunct(sentence, head, phrase)
        draft.object_if(not is_free, "the verb needs the phrase where it is")
        draft.rebuilt = {phrase.i} if phrase in lifted else set()
        _object_to_front(draft, head, phrase)
        is_wedged = sentence.at(span.start - 1) == sentence.at(span.stop) == ","
        draft.object_if(is_wedged, "the phrase is an aside, whose commas would be left behind")
        if sentence.at(span.start - 1) == ",":
            draft.cut([span.start - 1])
        draft.put(start, draft.cut(span), [COMMA])
        yield draft


def _places_of_existence(head: Node) -> list[Node]:
    """In "There is a stain on the rug", the place goes as well with the verb as with the noun."""
    things = head.having("nsubj") if head.is_be and head.child("expl") and not head.is_negative else []
    return [
        node
        for thing in things
        for node in thing.having("nmod")
        if node.phrase[-1] is head.phrase[-1]
        and node.lemma in classes.PLACES
        and node.preposition in classes.PLACE_WORDS - {"by", "between", "among", "over"}
    ]


def _settings_of_a_plan(sentence: Sentence, head: Node) -> list[Node]:
    """In "I need to leave at noon" and "Let's go if it clears", the second verb's time or condition."""
    is_plan = head.lemma in classes.PLANNING and head.tag != "VBD" and not head.child("obj")
    is_plan |= head.low == "let" and sentence.at(head.i + 1) in ("'s", "me", "us")
    if not (is_plan and (verb := head.child("xcomp")) and verb.tag == "VB") or head.is_negative:
        return []
    if verb.low == "know":  # elsewhere its "if" means "whether"
        return [n for n in verb.having("advcl") if n.preposition == "if" and n.holds(classes.NEEDS_NEGATION)]
    return [
        node
        for node in verb.having("advcl", "obl", "obl:unmarked", "advmod")
        if node.i > verb.i
        and (node.is_time or node.preposition in ("if", "before", "after"))
        and _is_adjunct(sentence, verb, node)
    ]


def _is_adjunct(sentence: Sentence, head: Node, phrase: Node) -> bool:
    """Whether the phrase only sets the scene, so that the clause says the same with it in front."""
    mark, lemma = phrase.preposition, head.lemma
    is_timed = (lemma in classes.NEEDS_TIME and not head.child("obj", "expl")) or any(
        n.low == "place" for n in head.having("obj")
    )
    if phrase.label == "advcl":
        if mark in ("to", "in"):  # of purpose
            is_active = head.child("obj") and not head.child("aux:pass")
            is_deed = is_active and lemma not in ("take", "have", "use", "need")
            return phrase.tag == "VB" and head.is_verb and bool(is_deed or mark == "in")
        if mark == "with":
            return sentence.is_set_off(phrase)
        if mark == "as":
            return (
                bool(phrase.subject)
                and not {"if", "though"} & {node.low for node in phrase.phrase[:3]}
                and not head.is_marked({"as"})
                and lemma != "watch"
                and phrase.lemma != "do"
            )
        return (
            (mark in classes.LINKS or mark in ("by", "without", "despite"))
            and not (is_timed and mark in ("until", "till", "when"))
            and lemma not in ("wonder", "ask", "know", "mind", "see", "check", "come")
        )
    if phrase.label == "advmod":
        is_time = phrase.low in classes.TIME_ADVERBS and not phrase.low.endswith("ly")
        return (
            (phrase.low in classes.COMMENTS - {"though"} and sentence.is_set_off(phrase))
            or ((is_time or phrase.low in ("recently", "lately")) and not is_timed)
            or (phrase.holds({"soon"}) and phrase.has_clause)
        )
    if mark in classes.ALWAYS_ADJUNCT:
        return not is_timed and (
            mark != "after"
            or lemma not in ("look", "name", "go", "run", "take", "model", "come", "chase", "call")
        )
    if phrase.is_time:
        is_span = (mark in ("", "for") and phrase.lemma in ("time", "hour", "minute", "second")) or (
            not mark and (phrase.child("nummod") or phrase.is_marked({"a"})) and not phrase.holds({"every"})
        )
        return (
            mark in ("", "in", "on", "at", "by", "over", "within", "between", "around", "for")
            and not is_timed
            and not is_span
            and not (mark == "for" and not phrase.child("nummod") and not phrase.is_plural)
        )
    return _is_setting(sentence, head, phrase)


def _is_setting(sentence: Sentence, head: Node, phrase: Node) -> bool:
    """Whether it names a place or a circumstance that the verb does not call for."""
    mark, lemma = phrase.preposition, head.lemma
    is_place = phrase.lemma in classes.PLACES or phrase.low in sentence.lexicon.places
    is_place |= phrase.tag == "NNP" and mark in ("at", "in")
    if f"{mark} {phrase.lemma}" in classes.CIRCUMSTANCES:
        return head.is_verb and not head.is_be
    share = sentence.lexicon.share(lemma, mark)
    if lemma in classes.NEEDS_PLACE_OR_TIME or (share or 0) > SELECTED:
        return False
    if mark in ("in", "at", "near", "outside", "inside", "across") and is_place:
        return True
    is_complete = head.child("obj") and lemma not in classes.LIGHT | classes.NO_PASSIVE
    is_rare = share is not None and share < INCIDENTAL
    is_plain = phrase.tag.startswith("NN") and not phrase.is_bare
    is_spatial = mark in ("in", "at", "on", "under", "through", "via")
    return bool(is_complete and is_rare and is_plain and is_spatial)


def _object_to_front(draft: Draft, head: Node, phrase: Node) -> None:
    sentence, mark, span = draft.sentence, phrase.preposition, draft.sentence.span(phrase)
    is_free = mark in classes.OUTSIDE_NEGATION
    is_setting = phrase.label == "advcl" and mark not in ("because", "to")
    is_setting |= len(head.having("obj", "obl", "obl:unmarked")) > 1
    is_free |= phrase.is_time and (mark != "for" or any(n.spelt_out[:2] == "ha" for n in head.having("aux")))
    draft.object_if(head.is_negative and not (is_free or sentence.is_set_off(phrase)), SCOPE)
    draft.object_if(
        any(n.i > phrase.i for n in head.having("conj", "parataxis")) and mark not in ("if", "unless"), SCOPE
    )
    draft.object_if(
        head.is_marked({"only"})
        or phrase.phrase[0].low in classes.FOCUSING - {"even", "just"}
        or sentence.at(span.start - 1) in classes.FOCUSING,
        SCOPE,
    )
    draft.object_if(
        phrase.label != "advcl" and phrase.holds(classes.NEGATIVE | classes.NEEDS_NEGATION), SCOPE
    )
    draft.object_if(is_question(sentence) and not is_setting, "the phrase is part of what is asked")
    others = head.having("ccomp", "discourse", "vocative", "parataxis")
    draft.object_if(any(n.i < head.i and n.low != "please" for n in others), OTHER_OPENING)
    draft.object_if(
        (sentence.at(span.stop) in ("to", "until", "through", "and", "or") and phrase.is_time)
        or sentence.at(span.start - 1) in ("-", "--", "—", "–", ";", ":", "and", "but"),
        _BELONGS,
    )
    has_aside = any(n.label == "acl:relcl" and sentence.is_set_off(n) for n in phrase.phrase)
    draft.object_if(len(phrase.phrase) > 20 or (phrase.label != "advcl" and has_aside), _TOO_LONG)
    draft.object_if(sentence.nodes[-1].low == ":" and not phrase.is_time, NO_PLAIN_END)
    draft.object_if(head.label == "conj" and not sentence.is_set_off(head), SCOPE)
    draft.object_if(head.tag.startswith("NN") and phrase.label == "obl" and not phrase.is_time, SCOPE)
    draft.object_if(
        phrase.label != "advcl" and sentence.at(span.stop + 1) in ("when", "where", "which", "who"), _BELONGS
    )
    draft.object_if(
        mark == "when" and sentence.is_set_off(phrase) and any(n.is_time for n in head.having("obl")),
        _BELONGS,
    )
    before = sentence.nodes[span.start - 1 - (sentence.at(span.start - 1) == ",")]
    draft.object_if(
        (before.is_time or before.tag == "CD") and mark in ("", "when") and phrase.low != "every", _BELONGS
    )
    draft.object_if(before.low in ("back", "first") or phrase.phrase[0].label == "cc", _BELONGS)
    draft.object_if(not phrase.is_time and phrase.label == "obl" and head.holds({"where"}), _BELONGS)
    draft.object_if(phrase.label == "advcl" and phrase.joined_verbs and head.child("aux:pass"), SCOPE)
    draft.object_if(sentence.is_gapped(head) and phrase.label != "advcl", SCOPE)
    draft.object_if(
        phrase.is_time
        and any(n.is_time and n.preposition == mark and n not in phrase.phrase for n in head.phrase),
        SCOPE,
    )
    draft.object_if(
        phrase.label != "advcl" and sentence.holds(phrase, ",") and len(phrase.phrase) > 6, _TOO_LONG
    )
    draft.object_if(
        mark == "to" and any(n.is_person or n.tag in ("NNP", "PRP") for n in head.having("obj")),
        "the phrase may speak of the object",
    )
    rest = [node for node in head.phrase if node not in phrase.phrase]
    is_narrowed = any(n.is_time and n.phrase[0].i == span.stop for n in head.having("obl", "obl:unmarked"))
    draft.object_if(phrase.is_time and is_narrowed, _BELONGS)
    draft.object_if(
        phrase.label == "obl" and head.child("cop") and any(n.tag in ("JJS", "RBS") for n in rest), _BELONGS
    )
    draft.object_if(
        head.child("nsubj:outer")
        or (head.is_be and head.child("xcomp", "ccomp"))
        or head.is_marked({"even"}),
        SCOPE,
    )
    draft.object_if(mark == "by" and phrase.label == "advcl" and head.child("aux:pass"), DANGLES)
    draft.object_if(phrase.holds({"same", "also"}), "the phrase points back to what is before it")
    draft.object_if(sentence.holds(phrase, "—", "--"), _TOO_LONG)
    draft.object_if(
        phrase.phrase == [phrase] and phrase.low == "now", '"now" may only mark a turn in the talk'
    )
    inner = [n for n in phrase.phrase if n.label != "nsubj" and n.tag.startswith("PRP")]
    draft.object_if(
        any(sentence.may_refer(inner, n) for n in head.having("obj", "obl") if n is not phrase), PRONOUN_FIRST
    )
