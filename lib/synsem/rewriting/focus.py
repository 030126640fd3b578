"""Clefts, existentials and extraposition: a dummy takes the subject's place. And each undone."""

from collections.abc import Iterator

from synsem.rewriting import word_classes as classes
from synsem.rewriting.drafts import ASIDE, DANGLES, OTHER_OPENING, PRONOUN_FIRST, SHARED_SUBJECT, Draft
from synsem.rewriting.lexicon import verb_form
from synsem.rewriting.mood import is_question
from synsem.rewriting.syntax import AUXILIARIES, UNSURE, Node, RefusalError, Sentence
from synsem.rewriting.voice import HEAVY, agreeing

_NO_SUBJECT = "it is an order or a fragment, with no subject to move"


def cleft(sentence: Sentence, head: Node) -> Iterator[Draft]:
    """A loose wire started the fire. -> It was a loose wire that started the fire."""
    subject, finite = head.subject, head.finite
    if not (subject and finite):
        raise RefusalError(_NO_SUBJECT)
    if subject.label == "expl" or subject.low in ("it", "there"):
        raise RefusalError(f'"{subject.low}" cannot be the focus of a cleft')
    if is_question(sentence) or head.is_inverted:
        raise RefusalError("the subject does not come before its verb, as in a statement")
    draft, span = Draft(sentence, subject), sentence.span(subject)
    vague = classes.NEGATIVE | classes.UNIVERSAL | classes.NEEDS_NEGATION
    vague |= {"some", "many", "someone", "somebody", "something", "lot", "lots"}
    draft.object_if(
        subject.is_marked(vague)
        or subject.phrase[0].low == "no"
        or (subject.low in ("that", "one") and not subject.children)
        or subject.phrase[0].tag.startswith("W"),
        "so vague a subject cannot be a focus",
    )
    draft.object_if(
        (subject.label.startswith("csubj") and subject.tag != "VBG") or len(subject.phrase) > HEAVY,
        "the subject is too long for a focus",
    )
    is_named = head.child("cop") and head.tag.startswith(("NN", "CD", "PRP", "W")) and not head.preposition
    is_role = head.tag in ("NN", "NNS") and (subject.tag in ("NNP", "PRP") or subject.is_person)
    draft.object_if(
        (is_named and not is_role) or subject.label == "nsubj:outer", "it only says what the subject is"
    )
    draft.object_if(any(n.i < subject.i for n in head.having("ccomp", "obj")), OTHER_OPENING)
    draft.object_if(
        head.is_marked({"all", "both", "each", "too", "together"} - {head.low}) and head.is_verb,
        "an adverb speaks of the subject",
    )
    draft.object_if(
        any(n.label == "advcl" and not (n.subject or n.preposition) for n in sentence.openers(head)), DANGLES
    )
    draft.put(span.start, "it", "was" if finite.tag == "VBD" and finite.spelt_out != "would" else "is")
    after = span.stop + (sentence.at(span.stop) == ",")
    is_aside = sentence.at(after) == "(" or (after > span.stop and not sentence.holds(subject, ","))
    draft.object_if(is_aside, ASIDE)
    draft.put(after, "who" if subject.is_person else "that")
    draft.spell_out(finite)
    draft.rebuilt = {head.i, subject.i}
    yield draft


def existential(sentence: Sentence, head: Node) -> Iterator[Draft]:
    """A moth was circling the lamp. -> There was a moth circling the lamp."""
    subject, finite = head.subject, head.finite
    if not (subject and finite):
        raise RefusalError(_NO_SUBJECT)
    if subject.low == "there":
        raise RefusalError('it has "there is" already')
    if not (be := next((node for node in head.having(*AUXILIARIES) if node.is_be), None)):
        raise RefusalError('its verb has no form of "be" to follow "there"')
    draft, span = Draft(sentence, subject, be), sentence.span(subject)
    is_counted = subject.is_marked(
        classes.INDEFINITE | {"no", "nobody", "nothing", "less", "fewer"}
    ) or subject.child("nummod")
    whole = [n for n in subject.having("nmod") if n.preposition == "of" and not subject.tag.startswith("NN")]
    is_definite = subject.tag in ("PRP", "NNP", "NNPS") or any(
        n.is_marked(classes.UNIVERSAL | {"the", "this", "that", "these", "those", "any"})
        or n.child("nmod:poss")
        or n.tag == "PRP"
        for n in [subject, *whole]
    )
    is_placed = any(n.low in classes.PLACE_WORDS for n in head.having("case"))
    is_placed |= head.low in classes.PASSING_STATES
    is_ongoing = head.tag == "VBG" and not (head.low == "going" and head.child("xcomp"))
    is_event = (
        head.tag == "VBN"
        and is_counted
        and (finite.spelt_out not in ("is", "are") or head.having(*AUXILIARIES)[-1].low == "being")
        and finite.tag != "MD"
        and not head.child("xcomp", "obj")
    )
    draft.object_if(
        is_definite or not (is_counted or subject.tag == "NNS"), '"there" cannot bring in a definite subject'
    )
    draft.object_if(
        not (is_placed or is_ongoing or is_event),
        "it says what the subject is like, and not where it is or what it is doing",
    )
    draft.object_if(head.is_marked(classes.NEGATIVE), "the negation would cover the subject")
    is_located = any(
        n.low in classes.PASSING_STATES
        or (n.preposition in classes.PLACE_WORDS and (n.child("det", "nmod:poss") or n.tag == "NNP"))
        for n in [head, *head.having("obl", "advmod")]
    )
    is_general = head.is_marked({"mostly", "usually", "often", "generally", "always"}) or subject.is_time
    is_general |= finite.tag != "VBD" and not is_located
    draft.object_if(is_general and not is_counted, "it speaks of all such things")
    draft.object_if(subject.phrase[0].tag.startswith("W"), "a wh-word cannot move")
    draft.object_if(
        subject.has_clause or len(subject.phrase) > HEAVY - 6 or "," in map(sentence.at, span),
        "the subject is too long to follow the verb",
    )
    draft.object_if(any(verb.finite for verb in head.joined_verbs), SHARED_SUBJECT)
    draft.object_if(sentence.is_interrupted(head), ASIDE)
    between = sentence.nodes[span.stop : be.i]
    draft.object_if(any(node.tag == "TO" for node in between), UNSURE)
    if be.i < subject.i:
        draft.object_if(not is_question(sentence), "the subject follows its verb already")
    else:
        draft.put(be.i + 1, draft.take(subject))
    draft.put(span.start, "there")
    draft.rebuilt = {head.i, subject.i}
    yield draft


def extraposed(sentence: Sentence, head: Node) -> Iterator[Draft]:
    """Parking here is illegal. -> It is illegal to park here."""
    subject = head.subject
    if not (subject and head.finite):
        raise RefusalError(_NO_SUBJECT)
    if subject.label == "expl":
        raise RefusalError(f'its subject is "{subject.low}" already')
    is_asked = subject.phrase[0].tag.startswith("W") and head.holds(classes.OF_QUESTIONS)
    if not (subject.label.startswith("csubj") or subject.tag == "VBG" or is_asked) or subject.i > head.i:
        raise RefusalError("the subject is a plain noun phrase, and only a clause can move to the end")
    draft, span = Draft(sentence, subject), sentence.span(subject)
    is_gerund = (
        subject.phrase[0].tag != "TO"
        and not subject.subject
        and (subject.child(*AUXILIARIES) or subject).tag == "VBG"
    )
    is_judged = (
        (head.child("cop") and (head.tag.startswith(("JJ", "NN")) or head.preposition == "up"))
        or (
            head.lemma in classes.TAKES_A_CLAUSE_LATE
            and (head.child("aux:pass") or head.lemma not in ("show", "know", "say", "suggest"))
        )
        or (head.finite.spelt_out == "would" and head.child("obj") and is_gerund)
        or (head.lemma == "make" and head.holds({"sense", "difference"}))
    )
    draft.object_if(
        not is_judged
        or head.child("ccomp", "csubj:outer")
        or head.holds({"than"})
        or any(n.is_verb for n in head.having("xcomp")),
        'the predicate does not take "it" for a clause',
    )
    draft.object_if(
        head.tag.startswith("NN")
        and (
            (head.has_clause and head.child("acl", "acl:relcl"))
            or head.lemma in ("way", "part", "key", "step", "form", "example", "thing", "one")
        ),
        "it only says what the subject is",
    )
    draft.object_if(
        any(node.low in ("what", "whatever", "whoever") for node in subject.phrase[:2]) and not is_asked,
        "the subject names a thing, and is no clause",
    )
    draft.object_if(any(verb.finite for verb in head.joined_verbs), SHARED_SUBJECT)
    draft.object_if(
        subject.child("det", "nmod:poss", "amod", "compound")
        or (not is_gerund and subject.low.endswith("ing") and not subject.finite),
        "the subject is a noun in -ing",
    )
    later = [n for n in head.children if n.i > head.i and n.label != "punct"]
    asides = [
        n
        for n in later
        if (n.label == "advcl" and n.subject)
        or n in head.joined_clauses
        or (sentence.is_set_off(n) and n.label != "conj")
    ]
    limit = min((node.phrase[0].i for node in asides), default=len(sentence.nodes))
    rest = [node for node in head.phrase if span.stop <= node.i < limit]
    draft.object_if(any(sentence.may_refer(rest, noun) for noun in subject.phrase), PRONOUN_FIRST)
    draft.object_if(any(node.tag[0] in "NDP" for node in sentence.nodes[span.stop : head.finite.i]), UNSURE)
    draft.object_if(
        head.has_clause and any(n.label == "acl:relcl" for n in rest),
        "the clause would seem to belong to another",
    )
    moved = draft.cut(span)
    draft.put(span.start, "it")
    draft.object_if(
        sentence.at(span.stop) == "," or head.finite.low in ("are", "were"), "the subject has no plain end"
    )
    if is_gerund:
        for verb in (node.child(*AUXILIARIES) or node for node in [subject, *subject.joined_verbs]):
            draft.respell(verb, verb_form(verb.text, "VBG", "VB"))
        is_negated = subject.phrase[0].low in ("not", "never")
        draft.put(rest[-1].i + 1, moved[:is_negated], "to", moved[is_negated:])
    else:
        draft.put(rest[-1].i + 1, moved)
    yield draft


def cleft_parts(sentence: Sentence) -> tuple[Node, Node, Node] | None:
    """The "it", the "that" or "who", and the second clause's head, if the sentence is a cleft."""
    root = sentence.root
    it, be = root.subject, root.child("cop")
    if not (it and it.low == "it" and be) or root.tag.startswith("JJ"):
        return None
    for clause in root.having("advcl:relcl", "acl:relcl", "csubj", "ccomp"):
        link = clause.phrase[0]
        is_gapped = link is clause.subject or clause.label == "advcl:relcl"
        is_indefinite = it.label != "expl" and root.is_marked({"a", "an"})
        is_described = clause.label == "acl:relcl" and is_indefinite and be.tag != "VBD"
        is_linked = link.low in ("that", "who", "which") and not sentence.is_set_off(clause)
        if is_linked and is_gapped and not is_described:
            return it, link, clause
    return None


def uncleft(sentence: Sentence, head: Node) -> Iterator[Draft]:
    """It was a loose wire that started the fire. -> A loose wire started the fire."""
    if not (parts := cleft_parts(sentence)):
        raise RefusalError("it is not a cleft")
    it, link, clause = parts
    draft = Draft(sentence, link)
    draft.object_if(link is not clause.subject or head.preposition, "the focus is not the subject")
    draft.object_if(
        len(head.having(*AUXILIARIES)) > 1 or head.child("advmod") or head.is_inverted,
        "the cleft says more than its clause",
    )
    draft.object_if(it.label != "expl" and head.tag not in ("NNP", "PRP"), '"it" may stand for something')
    draft.cut([it.i, head.having("cop")[0].i, link.i])
    draft.respell(head, classes.SUBJECT_CASE.get(head.low, head.text))
    draft.rebuilt = {head.i, clause.i}
    yield draft


def unexistential(sentence: Sentence, head: Node) -> Iterator[Draft]:
    """There was a moth circling the lamp. -> A moth was circling the lamp."""
    there, thing, finite = head.subject, head.child("nsubj"), head.finite
    if not (there and there.low == "there" and thing and finite and head.is_be):
        raise RefusalError('it has no "there is"')
    places = [*thing.having("acl", "nmod", "amod"), *head.having("obl", "advmod", "xcomp")]
    first = min((n for n in places if n.i > thing.i), key=lambda node: node.i, default=None)
    if not first or not (
        (first.tag == "VBG" and not first.preposition)
        or first.low in classes.PASSING_STATES
        or first.preposition in classes.PLACE_WORDS
    ):
        raise RefusalError('nothing would follow "be" without "there"')
    draft = Draft(sentence, there, thing)
    is_solid = (
        first.tag == "VBG"
        or first.low in classes.PASSING_STATES
        or (first.lemma in classes.PLACES and thing.lemma not in ("room", "space", "lot"))
    )
    draft.object_if(not is_solid or first.is_time, 'the sentence needs its "there"')
    draft.object_if(
        head.is_marked(classes.NEGATIVE) or thing.holds(classes.NEEDS_NEGATION),
        "the negation would cover something else",
    )
    draft.cut([there.i])
    draft.put(there.i, draft.cut(range(thing.phrase[0].i, first.phrase[0].i)))
    if finite.low not in ("ca", "wo"):
        draft.respell(finite, agreeing(finite.spelt_out, thing))
    draft.rebuilt = {head.i, thing.i, first.i}
    yield draft


def unextraposed(sentence: Sentence, head: Node) -> Iterator[Draft]:
    """It is illegal to park here. -> To park here is illegal."""
    it, clause = head.subject, head.child("csubj", "csubj:pass")
    if not (it and it.label == "expl" and it.low == "it" and clause and head.finite) or cleft_parts(sentence):
        raise RefusalError('no clause stands at its end for an opening "it"')
    draft = Draft(sentence, it, clause)
    draft.is_stilted = clause.preposition != "to"
    is_judged = (
        head.tag.startswith(("JJ", "NN")) and head.low not in ("time", "likely", "possible", "worth")
    ) or head.lemma in ("take", "cost", "matter")
    draft.object_if(not is_judged or head.is_inverted or head.joined_verbs, 'the predicate needs its "it"')
    draft.object_if(
        (clause.preposition not in ("to", "that", "whether", "how", "why") and clause.tag != "VBG")
        or len(clause.phrase) > HEAVY - 4
        or clause.holds(classes.NEEDS_NEGATION),
        "the clause cannot come first",
    )
    draft.cut([it.i])
    moved = draft.take(clause)
    if clause.phrase[0].low == "to" and clause.phrase[1] is clause and not clause.joined_verbs:
        moved = moved[1:]
        draft.respell(clause, verb_form(clause.text, "VB", "VBG"))
    draft.put(it.i, moved)
    draft.spell_out(head.finite)
    yield draft
