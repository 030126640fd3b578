"""Opening phrases that move to the end of their clause."""

from collections.abc import Iterator

from synsem.rewriting import word_classes as classes
from synsem.rewriting.drafts import COMMA, NO_PLAIN_END, OTHER_OPENING, PRONOUN_FIRST, SCOPE, Draft
from synsem.rewriting.mood import is_question
from synsem.rewriting.syntax import AUXILIARIES, SUBJECTS, UNSURE, Node, RefusalError, Sentence

_MISREAD = "at the end, the phrase would seem to belong to another clause"
_DESCRIBES = "the opening clause describes the subject"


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
    if not kept:
        raise RefusalError(UNSURE)
    end = kept[-1].i + 1
    while sentence.depths[end] and sentence.at(end) and sentence.nodes[end].label == "punct":
        end += 1
    draft.object_if(
        (phrase.label == "advmod" or _is_comment(phrase)) and not phrase.is_time and asides, NO_PLAIN_END
    )
    draft.object_if(
        sentence.at(end) == ","
        and any(n.low == "which" or n.tag == "NNP" for n in sentence.nodes[end + 1 : end + 2]),
        NO_PLAIN_END,
    )
    is_closed = sentence.at(end - 1 - (sentence.depths[end - 1] > 0)) in (".", ",", "!", "?")
    draft.object_if(is_closed, "the clause ends within quotes")
    ending = [n for n in kept if n.phrase[-1] is kept[-1]]
    is_embedded = any(n.label in ("ccomp", "acl:relcl", "advcl", "acl", "csubj") for n in ending)
    is_embedded |= head.lemma not in classes.ASPECTS and any(
        n.is_verb and n.phrase[-1] is kept[-1] for n in head.having("xcomp")
    )
    draft.object_if(
        phrase.label == "obl" and phrase.is_time and kept[-1].tag == "CD" and kept[-1].is_time, SCOPE
    )
    draft.object_if(
        is_embedded and phrase.label != "advcl" and mark != "according" and not _is_comment(phrase), _MISREAD
    )
    is_aside = (
        mark in ("although", "though", "whereas", "as", "according", "unlike", "like")
        or (mark in ("with", "since") and phrase.label == "advcl")
        or (mark == "because" and head.is_negative)
        or (mark in ("while", "whilst") and _may_concede(phrase))
        or _is_comment(phrase)
        or any(sentence.at(n.phrase[0].i - 1) == "," and n.label != "conj" and n.i > head.i for n in ending)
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


def _may_concede(clause: Node) -> bool:
    """Whether its "while" may mean "although", as it seldom does in a plain past."""
    return bool(clause.finite and (clause.finite.tag != "VBD" or clause.is_negative))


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


def _object_to_back(draft: Draft, head: Node, phrase: Node, staying: Node | None) -> None:
    sentence = draft.sentence
    mark, rest = phrase.preposition, [node for node in head.phrase if node not in phrase.phrase]
    draft.object_if(
        any(n.i < phrase.i for n in head.having("ccomp", "parataxis", "obj", *SUBJECTS)), OTHER_OPENING
    )
    draft.object_if(phrase.label == "advcl" and not mark and not phrase.holds({"according"}), _DESCRIBES)
    draft.object_if(
        phrase.label == "advmod"
        and phrase.low not in classes.TIME_ADVERBS | classes.COMMENTS | {"here", "there", "again"},
        f'"{phrase.low}" does not stand at the end',
    )
    is_filler = (
        phrase.phrase == [phrase] and phrase.low == "now" and sentence.at(phrase.i + 1) in (",", "that")
    )
    draft.object_if(is_filler, '"now" may only mark a turn in the talk')
    draft.object_if(
        mark in ("of", "among", "as", "like", "unlike", "besides", "along")
        and phrase.label != "advcl"
        and phrase.low != "result",
        "the opening phrase describes the subject",
    )
    draft.object_if(phrase.label != "advcl" and phrase.is_marked(classes.NEGATIVE | {"only"}), SCOPE)
    is_far = any(verb.i > head.i + 2 for verb in head.joined_verbs)
    draft.object_if(
        is_far and not phrase.is_time and mark not in ("if", "unless", "although", "though"), SCOPE
    )
    draft.object_if(
        head.is_negative
        and mark in ("to", "for", "in", "with", "by")
        and not phrase.is_time
        and phrase.low not in classes.CONNECTIVES
        and phrase.tag != "NNP",
        SCOPE,
    )
    after = sentence.span(phrase).stop
    draft.object_if("then" in map(sentence.at, (after, after + 1)), '"then" needs the clause before it')
    draft.object_if(
        (head.tag != "VB" or head.child("aux")) and not head.subject and not head.negation, UNSURE
    )
    is_granted = _may_concede(phrase) and head.finite and head.finite.spelt_out != "will"
    draft.object_if(
        mark in ("while", "whilst") and is_granted and head.subject,
        'at the end, "while" may no longer mean "although"',
    )
    draft.object_if(
        phrase.low == "based" or (mark in ("although", "though") and not phrase.subject), _DESCRIBES
    )
    draft.object_if(mark == "because" and any(n.low == "because" for n in rest), SCOPE)
    draft.object_if(mark == "from" and not phrase.is_time, SCOPE)
    draft.object_if(
        any(n.label == "acl:relcl" and sentence.is_set_off(n) and n.phrase[-1] is rest[-1] for n in rest),
        _MISREAD,
    )
    asides = [n for n in head.having("obl") if sentence.is_set_off(n)]
    draft.object_if(any(head.i < n.i < x.i for n in asides for x in head.having("obj")), NO_PLAIN_END)
    draft.object_if(sentence.is_gapped(head) or head.joined_clauses, SCOPE)
    draft.object_if(any(sentence.at(i) == ":" for i in range(after, rest[-1].i)), NO_PLAIN_END)
    draft.object_if(phrase.label == "advcl" and (head.child("ccomp") or head.holds({"than"})), _MISREAD)
    shared = {classes.REFERENT.get(n.low) for n in phrase.phrase if n.head is phrase or n.tag == "PRP$"}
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
    draft.object_if(any(sentence.may_refer(pronouns, noun) for noun in nouns), PRONOUN_FIRST)
    draft.object_if(
        sentence.nodes[-1].low == ":" or not (head.child(*AUXILIARIES) or head.is_verb), NO_PLAIN_END
    )
