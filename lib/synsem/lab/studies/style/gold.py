"""The constructions that EWT's manual annotation confirms, read from its columns and not by our detectors."""

from typing import NamedTuple

from synsem.data import Sentence

FRONTED_CLAUSE = "front-clause"
_NO_OPENERS = ("so", "please", "not", "just", "never", "always", "yet")


class _Word(NamedTuple):
    place: int
    form: str
    features: str
    head: int
    relation: str
    notes: str


def confirmed(sentence: Sentence) -> dict[str, bool]:
    """Questions and existentials have labels of their own there, and moods and tenses are features."""
    rows = (row for line in sentence.tree.split("\n") if (row := line.split("\t"))[0].isdecimal())
    words = [_Word(int(r[0]), r[1].lower(), r[5], int(r[6]), r[7], r[9]) for r in rows]

    def under(head: int, *relations: str) -> list[_Word]:
        return [w for w in words if w.head == head and w.relation.partition(":")[0] in relations]

    [root] = under(0, "root")
    verbs = [root, *under(root.place, "aux", "cop")]
    subjects = under(root.place, "nsubj", "csubj", "expl")
    is_clause = bool(subjects) or any("VerbForm=Fin" in verb.features for verb in verbs)
    start = min(word.place for word in verbs + subjects)
    openers = [
        w
        for w in under(root.place, "obl", "advcl", "advmod")
        if is_clause and w.place < start and w.form not in _NO_OPENERS
        if w.relation == "advcl"
        or not any("PronType=Int" in x.features for x in [w, *under(w.place, "det", "advmod")])
    ]
    relations = {word.relation for word in words}
    # Its labels for interrogatives miss about half of the questions, so a question mark counts too.
    asks = any("-Direct" in w.notes or (w.relation == "punct" and "?" in w.form) for w in words)
    is_order = any("Mood=Imp" in verb.features for verb in verbs)
    objects = [w for w in words if w.relation == "obj"]
    return {
        "passive": any(relation.endswith(":pass") for relation in relations),
        "active": any(
            s.relation in ("nsubj", "csubj") for w in objects for s in under(w.head, "nsubj", "csubj")
        ),
        "front": bool(openers),
        "back": any(
            w.place > root.place and w.relation != "obl:agent" for w in under(root.place, "obl", "advcl")
        ),
        "question": asks,
        "statement": bool(subjects) and not (asks or is_order),
        "double-object": any(under(w.head, "iobj") for w in objects),
        "particle": "compound:prt" in relations,
        "existential": any("ThereExpl" in word.notes for word in words),
        "relative": any(relation.endswith(":relcl") for relation in relations),
        "subordinate": any(
            relation in ("advcl", "ccomp") or relation.startswith("csubj") for relation in relations
        ),
        "joined": any(w.relation == "conj" and under(w.place, "nsubj", "csubj", "expl") for w in words),
        "imperative": is_order,
        "fragment": not is_clause,
        FRONTED_CLAUSE: any(word.relation == "advcl" for word in openers),
    }
