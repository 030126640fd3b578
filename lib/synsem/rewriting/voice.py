"""Passive and active."""

from collections.abc import Iterator

from synsem.rewriting import word_classes as classes
from synsem.rewriting.drafts import ASIDE, DANGLES, PRONOUN_SHIFTS, SHARED_SUBJECT, Draft
from synsem.rewriting.lexicon import SELECTED, verb_form
from synsem.rewriting.syntax import AUXILIARIES, UNSURE, Node, RefusalError, Sentence

HEAVY = 16  # words in a phrase that is to come before the verb
_AGREEING = {  # with I, with another singular, and with a plural
    "is": ("am", "is", "are"),
    "was": ("was", "was", "were"),
    "has": ("have", "has", "have"),
    "does": ("do", "does", "do"),
}


def agreeing(auxiliary: str, subject: Node) -> str:
    """The form of an auxiliary that goes with this subject."""
    forms = next((forms for forms in _AGREEING.values() if auxiliary in forms), (auxiliary,) * 3)
    return forms[2 if subject.is_plural else 0 if subject.low in ("i", "me") else 1]


def passive(sentence: Sentence, verb: Node) -> Iterator[Draft]:
    """Owls have eaten the voles. -> The voles have been eaten by owls."""
    if verb.child("aux:pass", "nsubj:pass"):
        raise RefusalError("it is passive already")
    agent, patient = verb.child("nsubj"), verb.child("iobj", "obj") or _shared(verb, "obj")
    if not patient or not verb.is_verb or verb.child("cop", "expl"):
        raise RefusalError("the verb has no object, so there is no passive form")
    if not (agent and verb.finite and agent.i < verb.i < patient.i):
        raise RefusalError("the verb has no subject before it to become the agent")
    for place in _agent_places(sentence, verb, agent, patient):
        draft = Draft(sentence, agent, patient, verb.child("compound:prt"))
        draft.is_stilted = agent.tag == "PRP"
        _object_to_passive(draft, verb, agent, patient)
        _object_to_swap(draft, verb, agent, patient)
        _make_passive(draft, verb, patient)
        start, by = sentence.span(agent).start, draft.take(agent)
        draft.put(start, draft.take(patient))
        draft.put(place, "by", by)
        _swap_cases(draft, patient, agent)
        yield draft


def active(sentence: Sentence, verb: Node) -> Iterator[Draft]:
    """The lock will be changed by a porter. -> A porter will change the lock."""
    be, patient, finite = verb.child("aux:pass"), verb.child("nsubj:pass", "nsubj"), verb.finite
    is_state = verb.child("cop") and verb.low.endswith("ed")  # The gate was locked.
    if not is_state and not (be and be.is_be and finite):
        raise RefusalError('it has no passive with "be" to make active')
    agent = verb.child("obl:agent") or _shared(verb, "obl:agent")
    if not (agent and be and finite) or agent.preposition != "by" or agent.i < verb.i:
        raise RefusalError("no agent is named, so there is no active form")
    if not patient or patient.i > verb.i or verb.child("expl"):
        raise RefusalError("the verb has no subject before it to become the object")
    draft = Draft(sentence, agent, patient, be)
    _object_to_active(draft, verb, agent)
    _object_to_swap(draft, verb, patient, agent)
    wanted = {"be": "VB", "been": "VBN", "being": "VBG"}.get(be.low, "VB")
    is_past = be.low in ("was", "were")
    if be is finite and (verb.negation or verb.is_inverted):
        draft.respell(be, "did" if is_past else agreeing("does", agent))
    else:
        draft.cut([be.i])
        if be is finite:
            wanted = "VBD" if is_past else "VBZ" if agreeing("does", agent) == "does" else "VBP"
        else:
            _agree(draft, verb, finite.spelt_out, agent)
    verbs = [verb, *verb.joined_verbs]
    for each in verbs:
        draft.respell(each, verb_form(each.text, "VBN", wanted))
    particle = verbs[-1].child("compound:prt")
    last = particle if particle and patient.tag != "PRP" else verbs[-1]
    if _is_link(patient):  # the lock that was changed by a porter -> the lock that a porter changed
        draft.put(patient.i + 1, draft.take(agent)[1:])
    else:
        start, moved = sentence.span(patient).start, draft.take(patient)
        draft.put(start, draft.take(agent)[1:])
        draft.put(last.i + 1, moved)
    _swap_cases(draft, agent, patient)
    yield draft


def _is_link(subject: Node) -> bool:
    """Whether it is the "that" or "which" of a passive relative clause."""
    is_relative = subject.head is not None and subject.head.label == "acl:relcl"
    return is_relative and subject.label == "nsubj:pass" and subject.low in ("that", "which")


def _shared(verb: Node, label: str) -> Node | None:
    """In "cleans and checks the valve", the second verb's object, which is the first's too."""
    last = verb.joined_verbs[-1:]
    return last[0].child(label) if last and last[0].i == verb.i + 2 else None


def _agent_places(sentence: Sentence, verb: Node, agent: Node, patient: Node) -> list[int]:
    """Where "by" may stand, the likelier first: after the verb's own phrases, or after those of time too."""
    early = late = sentence.span(patient).stop
    is_own = True
    for node in (child for child in verb.children if child.i > patient.i and child.label != "punct"):
        is_part = node.label in ("obj", "compound:prt") or (node.label == "xcomp" and not node.is_verb)
        is_phrase = node.label in ("obl", "obl:unmarked", "advmod") and not node.has_clause
        is_phrase &= len(node.phrase) <= HEAVY // 2 and not (sentence.holds(node, ",") and not node.is_time)
        if not is_part and (
            not is_phrase or sentence.is_set_off(node) or sentence.may_refer(node.phrase, agent)
        ):
            break
        late = sentence.span(node).stop
        is_own &= not node.is_time and node.preposition not in classes.ALWAYS_ADJUNCT and node.low != "yet"
        early = late if is_part or is_own else early
    return [*dict.fromkeys([early, late])]


def _make_passive(draft: Draft, verb: Node, subject: Node) -> None:
    chain, place = verb.having(*AUXILIARIES), verb.i
    last = chain[-1].spelt_out if chain else ""
    adverbs = {node.i: node for node in verb.having("advmod")}
    while (adverb := adverbs.get(place - 1)) and (
        not chain or (adverb.low.endswith("ly") and adverb.low not in classes.EARLY_ADVERBS)
    ):
        place = adverb.phrase[0].i
    if not chain:
        draft.put(place, agreeing("was" if verb.tag == "VBD" else "is", subject))
    elif last in ("do", "does", "did"):
        draft.object_if(not (verb.negation or verb.is_inverted), 'the stress of "do" would be lost')
        _agree(draft, verb, "was" if last == "did" else "is", subject)
    else:
        is_ongoing = chain[-1].is_be
        draft.object_if(is_ongoing and len(chain) > 1, 'a passive with "been being" or "be being" is clumsy')
        _agree(draft, verb, chain[0].spelt_out, subject)
        draft.put(place, "being" if is_ongoing else "been" if last in ("have", "has", "had") else "be")
    for each in [verb, *verb.joined_verbs]:
        draft.respell(each, verb_form(each.text, each.tag, "VBN"))


def _agree(draft: Draft, verb: Node, auxiliary: str, subject: Node) -> None:
    """Make the first auxiliary this one, in the form that the new subject needs."""
    first, form = verb.having(*AUXILIARIES)[0], agreeing(auxiliary, subject)
    if first.low not in ("ca", "wo"):
        draft.respell(first, form)
    draft.object_if(form == "am" and draft.sentence.at(first.i + 1) == "n't", 'there is no "amn\'t"')


def _swap_cases(draft: Draft, subject: Node, other: Node) -> None:
    draft.respell(other, classes.OBJECT_CASE.get(other.low, other.text))
    draft.respell(subject, classes.SUBJECT_CASE.get(subject.low, subject.text))


def _object_to_passive(draft: Draft, verb: Node, agent: Node, patient: Node) -> None:
    lexicon, lemma, particle = draft.sentence.lexicon, verb.lemma, verb.child("compound:prt")
    is_excused = (
        lemma in classes.PASSIVE_WITH_THINGS and agent.tag != "PRP" and not patient.tag.startswith("NNP")
    )
    is_excused &= patient.lemma not in classes.PLACES | classes.GROUPS and patient.tag != "PRP"
    share = lexicon.share(lemma, "passive", "passive", "object")
    has_none = lemma in classes.NO_PASSIVE and not is_excused
    if particle:
        has_none = lemma in ("have", "get", "go", "come") or (lemma, particle.low) == ("make", "up")
    draft.object_if(
        has_none or (share == 0 and not particle and lexicon.verbs[lemma]["object"] > 60),
        f'"{lemma}" has no passive in this sense',
    )
    is_idiom = f"{lemma} {patient.lemma}" in classes.IDIOMS or (lemma in classes.LIGHT and patient.is_bare)
    draft.object_if(is_idiom and not particle, f'"{lemma} {patient.low}" is a fixed phrase')
    draft.object_if(
        patient.is_time and not particle and lemma not in classes.USES_TIME, "the object is a measure"
    )
    draft.object_if(patient.low == "it" and agent.low in ("this", "that"), "it has only pronouns to swap")
    draft.object_if(
        lemma == "call" and patient.phrase[0].low in ("this", "that") and not verb.child("xcomp"), UNSURE
    )
    is_anyone = agent.low == "you" and any(node.low in ("can", "ca") for node in verb.having("aux"))
    draft.object_if(is_anyone, '"you" may mean anyone')
    is_described = (
        any(n.i > patient.i for n in patient.having("amod")) or patient.phrase[-1].tag == "CD" != patient.tag
    )
    draft.object_if(is_described and not patient.phrase[-1].is_time, "the object has no plain end")
    draft.object_if(any(each.i == verb.i + 2 and each.holds({"but"}) for each in verb.joined_verbs), UNSURE)
    is_part = patient.low in ("most", "many", "several", "much") and patient.child("nmod")
    draft.object_if(patient.tag[0] not in "NPCD$" and not is_part, "the object is not a plain noun phrase")
    draft.object_if(
        patient.label == "iobj" and lemma not in classes.RECIPIENT_PASSIVE | classes.OBJECT_AND_INFINITIVE,
        "the verb's recipient cannot be its subject",
    )
    draft.object_if(verb.child("ccomp") and patient.label != "iobj", "the verb takes a clause")
    draft.object_if(
        patient.label == "iobj" and any(node.has_clause for node in verb.having("obj")),
        "the agent would seem to belong to another clause",
    )
    draft.object_if(
        any(
            (lexicon.share(lemma, n.preposition) or 0) > SELECTED
            for n in patient.having("nmod")
            if n.preposition != "of"
        ),
        "a phrase after the object may belong to the verb",
    )
    draft.object_if(
        agent.holds(classes.NEEDS_NEGATION), "the negation or a quantifier would cover something else"
    )
    draft.object_if(
        any(node.low.endswith("nt") for node in verb.having("aux")), "the verb's form is in doubt"
    )
    own = {classes.REFERENT.get(node.low) for node in patient.phrase}
    draft.object_if(classes.REFERENT.get(agent.low, "") in own, "the object belongs to the subject")


def _object_to_active(draft: Draft, verb: Node, agent: Node) -> None:
    lexicon, lemma = draft.sentence.lexicon, verb.lemma
    is_means = agent.lemma in classes.MEANS and (
        agent.is_bare or agent.child("nummod", "nmod") or lemma in ("know", "call")
    )
    is_place = agent.lemma in classes.SPOTS and lemma in classes.PLACING
    is_amount = agent.tag in ("CD", "$", "SYM") and not agent.child("nmod")
    is_amount |= agent.holds({"cent"}) and not agent.holds({"of"})  # by five per cent
    draft.object_if(
        agent.is_time or is_means or is_place or is_amount or agent.is_verb,
        '"by" gives a time, a place, a means or an amount here, so no agent is named',
    )
    shares = [lexicon.share(lemma, use) for use in ("object", "passive")]
    is_intransitive = None not in shares and sum(share or 0 for share in shares) < 0.1
    draft.object_if(is_intransitive or lemma in ("bear", "mean"), f'"{lemma}" takes no object in this sense')
    is_stranded = any(n.tag in ("IN", "TO") for n in verb.having("obl", "advmod", "case"))
    draft.object_if(is_stranded, "a preposition would be left without its object")
    draft.object_if(draft.sentence.is_set_off(agent) or agent.phrase[0].low != "by", "the agent is an aside")
    is_joined = any(n.low == "by" for n in agent.phrase[1:]) and agent.holds({"and"})
    draft.object_if(is_joined, "there are several agents")
    draft.object_if(
        any(draft.sentence.is_set_off(n) for n in agent.having("acl", "amod", "advmod") if n.i > agent.i),
        "an aside may speak of the subject, and not of the agent",
    )
    patient, following = verb.child("nsubj:pass"), [n for n in verb.having("obl", "advmod") if n.i > verb.i]
    draft.object_if(
        patient and patient.has_clause and any(n is not agent for n in following),
        "a phrase would seem to belong to another clause",
    )
    after = draft.sentence.nodes[agent.phrase[-1].i + 1 :][:1]
    draft.object_if(
        any(n.tag == "NNP" for n in after) or (agent.low == "that" and agent.child("nmod")), UNSURE
    )


def _object_to_swap(draft: Draft, verb: Node, subject: Node, other: Node) -> None:
    """What can go wrong, in either voice, when `other` takes the place of `subject`."""
    sentence, both = draft.sentence, (subject, other)
    is_asked = any(n.tag[0] == "W" or n.low == "whose" for x in both for n in x.phrase[:2] if not _is_link(x))
    draft.object_if(is_asked, "a wh-word cannot move")
    draft.object_if(sentence.is_interrupted(verb), ASIDE)
    draft.object_if(
        other.tag == "NNPS" and not other.child("det", "conj", "nummod"), "the name may be singular or plural"
    )
    draft.object_if(
        any(n.low.endswith(("self", "selves")) or n.low == "own" for n in verb.phrase)
        or (other.holds({"other"}) and other.holds({"each"})),
        "a reflexive cannot come before what it refers to",
    )
    draft.object_if(
        any(each.i != verb.i + 2 or each.child(*AUXILIARIES) for each in verb.joined_verbs), SHARED_SUBJECT
    )
    draft.object_if(
        any(n.label == "conj" and not n.subject and not n.is_verb for n in verb.children),
        "a joined phrase would lose its verb",
    )
    draft.object_if(
        any(
            n.i < verb.i
            or (n.tag != "VBN" and n.preposition not in ("as", "than"))
            or (n.tag == "VBN" and not n.preposition and n.low not in ("based", "compared"))
            for n in verb.having("advcl")
            if not n.subject
        ),
        DANGLES,
    )
    for complement in verb.having("xcomp"):
        verbs = classes.OBJECT_AND_INFINITIVE if complement.preposition == "to" else classes.OBJECT_AND_NAME
        draft.object_if(verb.lemma not in verbs, "the verb's complement does not allow the other voice")
    draft.object_if(verb.is_marked(classes.OF_THE_SUBJECT), "an adverb speaks of the subject")
    asides = [
        n for n in verb.having("obl") if n.preposition in ("as", "like", "unlike", "along") and n.i < verb.i
    ]
    draft.object_if(asides, "the opening phrase speaks of the subject")
    draft.object_if(other.tag != "PRP" and sentence.may_refer(other.phrase, subject), PRONOUN_SHIFTS)
    above = verb.head.having("nsubj") if verb.head and verb.label == "advcl" and verb.i < verb.head.i else []
    draft.object_if(sentence.may_refer(above, subject) and other.tag != "PRP", PRONOUN_SHIFTS)
    opening = [n for opener in sentence.openers(verb) for n in opener.phrase if n.tag == "PRP$"]
    draft.object_if(sentence.may_refer(opening, other), PRONOUN_SHIFTS)
    draft.object_if(
        other.tag == "NN" and any(a.i < b.i for a in other.having("nmod") for b in other.having("conj")),
        "the number of a joined phrase is in doubt",
    )
    counted = [bool(x.is_marked(classes.INDEFINITE) or x.child("nummod")) for x in both]
    sweeping = [x.is_marked(classes.UNIVERSAL | classes.NEGATIVE) for x in both]
    draft.object_if(
        (verb.is_marked(classes.NEGATIVE) and any(counted + sweeping))
        or all(sweeping)
        or verb.is_marked({"only"})
        or subject.phrase[0].low == "not"
        or (sweeping[0] and counted[1])
        or other.holds(classes.NEEDS_NEGATION)
        or (sweeping[0] and verb.holds(classes.NEEDS_NEGATION)),
        "the negation or a quantifier would cover something else",
    )
    draft.object_if(
        any(x.child("conj") and any(n.tag == "PRP" for n in [x, *x.having("conj")]) for x in both)
        or (
            any(cc.low in ("or", "nor") for n in other.having("conj") for cc in n.having("cc"))
            and agreeing(verb.finite.spelt_out if verb.finite else "", other) not in ("will", "can")
        ),
        "the case or number of a joined phrase is in doubt",
    )
    is_heavy = len(other.phrase) > HEAVY or (_is_link(subject) and other.has_clause)
    draft.object_if(is_heavy or other.holds({":", ";"}), "the new subject would be too long")
