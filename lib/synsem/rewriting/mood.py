"""Questions and statements."""

from collections.abc import Iterator

from synsem.rewriting import word_classes as classes
from synsem.rewriting.drafts import ASIDE, COMMA, Draft
from synsem.rewriting.lexicon import verb_form
from synsem.rewriting.syntax import AUXILIARIES, FINITE, UNSURE, Node, RefusalError, Sentence

_SEVERAL = "it has several main clauses"


def is_question(sentence: Sentence) -> bool:
    """Whether it ends in a question mark, or opens with an auxiliary before its subject."""
    root = sentence.root
    return "?" in sentence.at(len(sentence.nodes) - 1) or (
        root.is_inverted and root.finite is sentence.nodes[0]
    )


def question(sentence: Sentence, head: Node) -> Iterator[Draft]:
    """The kiln cooled overnight. -> Did the kiln cool overnight?"""
    subject, finite = head.subject, head.finite
    if is_question(sentence):
        raise RefusalError("it is a question already")
    if not (subject and finite) or head.is_inverted:
        raise RefusalError("it is an order or a fragment, with no subject and verb to turn round")
    draft = Draft(sentence, subject)
    for clause in [head, *head.joined_clauses]:
        is_joined = clause.label == "conj" and [cc.low for cc in clause.having("cc")] == ["and"]
        is_joined &= not sentence.openers(clause) and not any(
            n.i < clause.i for n in head.having("advcl") if n.i > head.i
        )
        draft.object_if(clause is not head and not is_joined, _SEVERAL)
        _invert(draft, clause)
    _object_to_several(draft)
    _end_with(draft, "?")
    yield draft


def _invert(draft: Draft, head: Node) -> None:
    """Put the clause's auxiliary, or a form of "do", before its subject."""
    sentence, subject, finite = draft.sentence, head.subject, head.finite
    if not (subject and finite) or head.is_inverted:
        raise RefusalError(_SEVERAL)
    sentence.check(head)
    start = sentence.span(subject).start
    opening = [node.phrase[-1].i + 1 for node in sentence.openers(head) if node.low not in ("then", "now")]
    draft.put(start, [COMMA] * (start in opening))  # else it would read as a statement turned round
    needs_do = finite is head and not head.is_be and head.tag != "MD"
    if needs_do:
        draft.put(start, {"VBD": "did", "VBZ": "does"}.get(head.tag, "do"))
        for verb in [head, *head.joined_verbs]:
            draft.respell(verb, verb_form(verb.text, verb.tag, "VB"))
    else:
        draft.put(start, draft.cut(_with_negation(sentence, finite)))
        draft.spell_out(finite)
    draft.object_if(
        any(
            (verb.child(*AUXILIARIES) and verb.finite)
            or (verb.tag != head.tag if needs_do else verb.tag in FINITE)
            or verb.is_be
            for verb in head.joined_verbs
        ),
        "a second verb has a tense of its own",
    )
    draft.object_if(head is not sentence.root and head.joined_clauses, _SEVERAL)
    draft.object_if(head.is_marked(classes.HEDGES - {"just"}), "an adverb in it suits only a statement")
    draft.object_if(
        finite.low in ("may", "ought", "ai") or sentence.at(finite.i + 1) == "better",
        f'a question with "{finite.low}" would say something else',
    )
    draft.object_if(subject.label.startswith("csubj") and subject.tag != "VBG", "the subject is a clause")
    draft.object_if(
        any(n.i < subject.i for n in head.having("ccomp", "obj", "discourse", "xcomp")),
        "the words before the subject do not suit a question",
    )
    draft.object_if(
        any(n.tag.startswith("W") for n in sentence.nodes[:1]) and not sentence.openers(head),
        "it opens with a wh-word",
    )


def statement(sentence: Sentence, head: Node) -> Iterator[Draft]:
    """Has the glue dried? -> The glue has dried."""
    subject, finite = head.subject, head.finite
    if not is_question(sentence) and not (
        finite and head.is_inverted and sentence.openers(head) and finite is not head
    ):
        raise RefusalError("it is not a question")
    opening = [node for opener in sentence.openers(head) for node in opener.phrase]
    before = [node for node in sentence.nodes[: (finite or head).i + 1] if node not in opening]
    if any(node.tag.startswith("W") for node in before):
        raise RefusalError("a wh-question leaves out what a statement would have to say")
    if not (subject and finite and head.is_inverted):
        raise RefusalError("it has no auxiliary before its subject to turn round")
    draft = Draft(sentence, subject)
    draft.object_if(sentence.holds(subject, "—", "–", "--"), ASIDE)
    draft.object_if(
        finite.i + 1 + (sentence.at(finite.i + 1) in ("n't", "not")) < sentence.span(subject).start, UNSURE
    )
    moved = draft.cut(_with_negation(sentence, finite))
    if finite.low in ("do", "does", "did") and not head.negation:
        wanted = {"do": "VBP", "does": "VBZ", "did": "VBD"}[finite.low]
        for verb in [head, *head.joined_verbs]:
            draft.respell(verb, verb_form(verb.text, "VB", wanted))
            draft.object_if(verb.tag not in ("VB", "VBP") or verb.low == "lie", "the verb's form is in doubt")
    else:
        draft.put(sentence.span(subject).stop, moved)
        draft.object_if(subject.low == "i" and finite.low == "are", 'there is no "amn\'t"')
    _object_to_several(draft)
    draft.object_if(head.joined_clauses, _SEVERAL)
    draft.object_if(not is_question(sentence), "it is not a question")
    is_dropped = sentence.nodes[-1].low in (".", "!") and subject.tag != "PRP"  # Would 100% recommend.
    draft.object_if(is_dropped, "it is not a question")
    choices = [node for node in head.phrase if node.low == "or" and node.i > head.i]
    draft.object_if(choices, 'a question with "or" offers a choice')
    draft.object_if(
        head.holds({"please"}) or (head.holds(classes.NEEDS_NEGATION | {"mind"}) and not head.is_negative),
        'a word in it, such as "any" or "please", suits only a question',
    )
    _end_with(draft, ".")
    yield draft


def _with_negation(sentence: Sentence, auxiliary: Node) -> range:
    return range(auxiliary.i, auxiliary.i + 1 + (sentence.at(auxiliary.i + 1) == "n't"))


def _object_to_several(draft: Draft) -> None:
    draft.object_if(any(node.low in (";", "?") for node in draft.sentence.nodes[:-1]), _SEVERAL)


def _end_with(draft: Draft, mark: str) -> None:
    sentence = draft.sentence
    last = sentence.nodes[-1]
    if not last.low.strip(".!?"):
        draft.respell(last, mark)
        draft.object_if(sentence.depths[last.i], "the sentence ends within quotes, brackets or markup")
    elif last.label == "punct" and (last.low in ",:;-" or sentence.at(last.i - 1) in ".!?"):
        draft.object_if(True, "the sentence does not end in a full stop or a question mark of its own")
    elif mark == "?":
        draft.put(last.i + 1, mark)
