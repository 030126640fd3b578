"""Adverbials that move to the front of their clause, or to its back."""

from collections.abc import Iterator

from synsem.rewriting import word_classes as classes
from synsem.rewriting.drafts import COMMA, Draft
from synsem.rewriting.lexicon import SELECTED
from synsem.rewriting.mood import is_question
from synsem.rewriting.syntax import AUXILIARIES, SUBJECTS, UNSURE, Node, RefusalError, Sentence

INCIDENTAL = 0.1  # a verb that has a preposition in less than this share of its uses can do without it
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
    phrase = next((node for node in reversed(openers) if node.label != "advmod"), openers[0])
    draft, span, mark = Draft(sentence, phrase), sentence.span(phrase), phrase.preposition
    pair = _shared_subject(sentence, head, phrase)
    _object_to_back(draft, head, phrase, pair[0] if pair else None)
    draft.object_if(
        any(node is not phrase and node.label != "advmod" for node in openers),
        "several phrases open the sentence",
    )
    is_torn = sentence.at(span.stop) != "," and "," in map(sentence.at, span[-3:])
    draft.object_if(is_torn and not phrase.is_time, UNSURE)
    later = [n for n in head.children if n.i > head.i and n.label != "punct"]
    asides = [n for n in later if n in head.joined_clauses or (sentence.is_set_off(n) and n.label != "conj")]
    if phrase.label != "advcl":  # before another clause, which it would else seem to belong to
        asides += [
            n for n in later if n.label == "ccomp" and n.phrase[0].low == "that" and head.child("nsubj")
        ]
        asides += [n for n in later if n.label == "advcl" or (n in head.joined_verbs and n.i > head.i + 2)]
    limit = min((node.phrase[0].i for node in asides), default=len(sentence.nodes))
    kept = [node for node in head.phrase if span.stop <= node.i < limit]
    end = kept[-1].i + 1
    while sentence.depths[end] and sentence.at(end) and sentence.nodes[end].label == "punct":
        end += 1
    is_closed = sentence.at(end - 1 - (sentence.depths[end - 1] > 0)) in (".", ",", "!", "?")
    draft.object_if(is_closed, "the clause ends within quotes")
    is_embedded = any(
        n.label in ("ccomp", "acl:relcl", "advcl", "acl", "csubj") and n.phrase[-1] is kept[-1] for n in kept
    )
    is_embedded |= head.lemma not in classes.ASPECTS and any(
        n.is_verb and n.phrase[-1] is kept[-1] for n in head.having("xcomp")
    )
    draft.object_if(
        phrase.label == "obl" and phrase.is_time and kept[-1].tag == "CD" and kept[-1].is_time, _SCOPE
    )
    draft.object_if(
        is_embedded and phrase.label != "advcl" and mark != "according" and not _is_comment(phrase),
        "at the end, the phrase would seem to belong to another clause",
    )
    is_aside = (
        (
            mark in ("although", "though", "whereas", "as", "according", "unlike", "like", "with", "since")
            and (mark not in ("with", "since") or phrase.label == "advcl")
        )
        or (mark == "because" and head.is_negative)
        or (mark in ("while", "whilst") and phrase.finite and phrase.finite.tag != "VBD")
        or _is_comment(phrase)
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
    draft.rebuilt = {verb.i for verb in head.joined_verbs if verb.i < end}
    if pair:
        noun, pronoun = sentence.span(pair[0]), pair[1].i
        draft.put(pronoun, draft.cut(noun))
        moved = draft.cut([*range(span.start, noun.start), pronoun, *range(noun.stop, span.stop)])
        draft.rebuilt |= {pair[0].i, pronoun}
    else:
        moved = draft.cut(span)
    draft.put(end, [COMMA] * bool(is_aside), moved, [COMMA] * bool(is_aside))
    yield draft


def _is_comment(phrase: Node) -> bool:
    """Whether it speaks of the whole sentence, as "sadly" and "for example" do."""
    return phrase.low in classes.COMMENTS | classes.CONNECTIVES


def _shared_subject(sentence: Sentence, head: Node, phrase: Node) -> tuple[Node, Node] | None:
    """In "When owls hunt, they glide", the noun and the pronoun for it, which must change places."""
    noun, pronoun = phrase.child("nsubj", "nsubj:pass"), head.subject
    if not (noun and pronoun and phrase.label == "advcl" and pronoun.phrase == [pronoun]):
        return None
    rivals = [n for n in phrase.phrase if n not in noun.phrase and sentence.may_refer([pronoun], n)]
    is_alone = not any(n.label in ("obj", "iobj", *SUBJECTS) for n in rivals)
    is_dummy = pronoun.low == "it" and (
        head.lemma in classes.TAKES_A_CLAUSE_LATE | {"mean", "make", "be"} or not head.is_verb
    )
    is_same = sentence.may_refer([pronoun], noun) and (
        pronoun.low in ("it", "they") or noun.is_person or noun.tag == "NNP"
    )
    is_plain = not noun.is_marked(classes.NEGATIVE | classes.UNIVERSAL | classes.INDEFINITE | {"any"})
    is_plain &= not noun.low.endswith(("one", "body")) and not sentence.at(pronoun.i + 1).startswith("'")
    return (noun, pronoun) if is_alone and is_same and is_plain and not is_dummy else None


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
        if mark == "with":
            return sentence.is_set_off(phrase)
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
    return bool(is_complete and is_rare and is_plain) and mark in (
        "in",
        "at",
        "on",
        "under",
        "through",
        "via",
    )


def _object_to_front(draft: Draft, head: Node, phrase: Node) -> None:
    sentence, mark, span = draft.sentence, phrase.preposition, draft.sentence.span(phrase)
    is_free = mark in classes.OUTSIDE_NEGATION
    is_setting = phrase.label == "advcl" and mark not in ("because", "to")
    is_setting |= len(head.having("obj", "obl", "obl:unmarked")) > 1
    is_free |= phrase.is_time and (mark != "for" or any(n.spelt_out[:2] == "ha" for n in head.having("aux")))
    draft.object_if(head.is_negative and not (is_free or sentence.is_set_off(phrase)), _SCOPE)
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
        is_question(sentence) and not is_setting,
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
    draft.object_if(sentence.nodes[-1].low == ":" and not phrase.is_time, "the clause has no plain end")
    draft.object_if(head.label == "conj" and not sentence.is_set_off(head), _SCOPE)
    draft.object_if(head.tag.startswith("NN") and phrase.label == "obl" and not phrase.is_time, _SCOPE)
    draft.object_if(
        phrase.label != "advcl" and sentence.at(span.stop + 1) in ("when", "where", "which", "who"),
        "the phrase belongs with its neighbour",
    )
    draft.object_if(
        mark == "when" and sentence.is_set_off(phrase) and any(n.is_time for n in head.having("obl")),
        "the phrase belongs with its neighbour",
    )
    before = sentence.nodes[span.start - 1 - (sentence.at(span.start - 1) == ",")]
    draft.object_if(
        (before.is_time or before.tag == "CD") and mark in ("", "when") and phrase.low != "every",
        "the phrase belongs with its neighbour",
    )
    draft.object_if(
        before.low in ("back", "first") or phrase.phrase[0].label == "cc",
        "the phrase belongs with its neighbour",
    )
    draft.object_if(sentence.is_gapped(head) and phrase.label != "advcl", _SCOPE)
    draft.object_if(
        phrase.is_time
        and any(n.is_time and n.preposition == mark and n not in phrase.phrase for n in head.phrase),
        _SCOPE,
    )
    draft.object_if(
        phrase.label != "advcl" and sentence.holds(phrase, ",") and len(phrase.phrase) > 6,
        "the phrase is too long to come first",
    )
    draft.object_if(
        mark == "to" and any(n.is_person or n.tag in ("NNP", "PRP") for n in head.having("obj")),
        "the phrase may speak of the object",
    )
    inner = [n for n in phrase.phrase if n.label != "nsubj" and n.tag.startswith("PRP")]
    draft.object_if(
        any(sentence.may_refer(inner, n) for n in head.having("obj", "obl") if n is not phrase),
        "a pronoun would come before what it refers to",
    )


def _object_to_back(draft: Draft, head: Node, phrase: Node, staying: Node | None) -> None:
    sentence = draft.sentence
    mark, rest = phrase.preposition, [node for node in head.phrase if node not in phrase.phrase]
    draft.object_if(
        any(n.i < phrase.i for n in head.having("ccomp", "parataxis", "obj", *SUBJECTS)),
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
    is_filler = phrase.phrase == [phrase] and phrase.low == "now" and sentence.at(phrase.i + 1) == ","
    draft.object_if(is_filler, '"now" may only mark a turn in the talk')
    draft.object_if(
        mark in ("of", "among", "as", "like", "unlike", "besides", "along")
        and phrase.label != "advcl"
        and phrase.low != "result",
        "the opening phrase describes the subject",
    )
    draft.object_if(phrase.label != "advcl" and phrase.is_marked(classes.NEGATIVE | {"only"}), _SCOPE)
    is_far = any(verb.i > head.i + 2 for verb in head.joined_verbs)
    draft.object_if(
        is_far and not phrase.is_time and mark not in ("if", "unless", "although", "though"), _SCOPE
    )
    draft.object_if(
        head.is_negative
        and mark in ("to", "for", "in", "with", "by")
        and not phrase.is_time
        and phrase.low not in classes.CONNECTIVES
        and phrase.tag != "NNP",
        _SCOPE,
    )
    after = sentence.span(phrase).stop
    draft.object_if("then" in map(sentence.at, (after, after + 1)), '"then" needs the clause before it')
    draft.object_if(head.tag != "VB" and not head.subject, UNSURE)
    draft.object_if(sentence.is_gapped(head) or head.joined_clauses, _SCOPE)
    draft.object_if(
        any(sentence.at(i) == ":" for i in range(after, rest[-1].i)), "the clause has no plain end"
    )
    draft.object_if(
        phrase.label == "advcl" and (head.child("ccomp") or head.holds({"than"})),
        "at the end, the phrase would seem to belong to another clause",
    )
    shared = {classes.REFERENT.get(node.low) for node in phrase.phrase}
    pronouns = [node for node in rest if classes.REFERENT.get(node.low) not in shared]
    nouns = [n for n in phrase.phrase if n.label not in ("compound", "flat")]
    if staying:
        nouns = [n for n in nouns if n not in staying.phrase]
        pronouns = [n for n in pronouns if not sentence.may_refer([n], staying)]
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
        sentence.nodes[-1].low == ":" or not (head.child(*AUXILIARIES) or head.is_verb),
        "the clause has no plain end",
    )
