"""The constructions by name: which a sentence has, and the drafts that would give it another."""

from collections.abc import Callable, Iterator

from synsem.rewriting import backing, focus, fronting, mood, objects, voice
from synsem.rewriting.drafts import Draft
from synsem.rewriting.syntax import Node, RefusalError, Sentence

Rule = Callable[[Sentence, Node], Iterator[Draft]]

RULES: dict[str, Rule] = {
    "passive": voice.passive,
    "active": voice.active,
    "front": fronting.front,
    "back": backing.back,
    "question": mood.question,
    "statement": mood.statement,
    "cleft": focus.cleft,
    "dative": objects.dative,
    "particle": objects.particle,
    "existential": focus.existential,
    "extraposed": focus.extraposed,
    "uncleft": focus.uncleft,
    "unexistential": focus.unexistential,
    "unextraposed": focus.unextraposed,
}
CONSTRUCTIONS = tuple(name for name in RULES if not name.startswith("un"))
IN_ANY_CLAUSE = ("passive", "active", "front", "dative", "particle", "existential", "extraposed")
# What a shape may have, and the rule that takes it away. Outer layers come first.
UNDONE_BY = {
    "question": "statement",
    "cleft": "uncleft",
    "front": "back",
    "extraposed": "unextraposed",
    "existential": "unexistential",
    "passive": "active",
}
TWO_WAYS = ("dative", "particle")


def shape_of(sentence: Sentence) -> dict[str, bool]:
    """Whether the main clause has each construction.

    "dative" says whether the recipient comes first, and "particle" whether the object does. A clause with
    no recipient, or no particle, lacks that key.
    """
    root, is_cleft = sentence.root, bool(focus.cleft_parts(sentence))
    dummy = root.subject.low if root.subject and root.subject.label == "expl" else ""
    shape = {
        "question": mood.is_question(sentence),
        "cleft": is_cleft,
        "front": bool(sentence.openers(root)),
        "extraposed": dummy == "it" and bool(root.child("csubj", "csubj:pass")) and not is_cleft,
        "existential": dummy == "there",
        "passive": bool(root.child("aux:pass")),
    }
    if (recipient := objects.recipient_of(sentence, root)) and root.lemma in objects.DATIVE_VERBS:
        shape["dative"] = recipient.label == "iobj"
    if (particle := objects.particle_of(root)) and (thing := root.child("obj")):
        shape["particle"] = thing.i < particle.i
    return shape


def drafts_for(sentence: Sentence, name: str, *, heed: bool = True) -> list[Draft]:
    """The drafts to which nothing objects, the main clause's first. With none, it raises the reason.

    With `heed` off, objections are ignored: that is a baseline, to measure what they are worth.
    """
    if name in UNDONE_BY and shape_of(sentence)[name]:
        raise RefusalError(_ALREADY[name])
    drafts, objections, refusals = [], [], []
    for head in sentence.clauses() if name in IN_ANY_CLAUSE else [sentence.root]:
        try:
            sentence.check(head)
            for draft in RULES[name](sentence, head):
                if heed and draft.objections:
                    objections += draft.objections
                else:
                    draft.text()
                    drafts.append(draft)
        except RefusalError as refusal:
            refusals.append(str(refusal))
    if not drafts:
        raise RefusalError([*objections, *refusals][0])
    return drafts


_ALREADY = {
    "question": "it is a question already",
    "cleft": "it is a cleft already",
    "front": "a phrase opens the sentence already",
    "extraposed": 'it has "it" in the place of a clause already',
    "existential": 'it has "there is" already',
    "passive": "it is passive already",
}
