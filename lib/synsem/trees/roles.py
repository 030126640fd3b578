"""Who did what to whom, read off a tree: the same for a clause in the active and in the passive."""

from enum import IntEnum

from synsem.trees.brackets import CLAUSES
from synsem.trees.nltk_tree import Tree

_BE = frozenset({"be", "am", "is", "are", "was", "were", "been", "being", "'re", "'m", "get", "gets", "got"})


class Role(IntEnum):
    """A word's part in its clause. Stored models number the roles in this order."""

    NONE = 0
    AGENT = 1  # the subject of an active verb, or the object of a passive one's "by"
    PATIENT = 2  # the object of an active verb, or the subject of a passive one
    VERB = 3


def is_tagged_word(node: Tree) -> bool:
    """Whether this node is a tag over a word."""
    return len(node) == 1 and isinstance(node[0], str)


def roles(tree: Tree) -> list[Role]:
    """Each word's role. Of a noun phrase, only the head phrase has one: not what is attached to it."""
    found: dict[int, Role] = {}  # by the identity of a tag's node
    words: list[Tree] = []

    def walk(node: Tree, antecedent: Tree | None) -> None:
        """`antecedent` is the noun phrase that a relative clause at this node would be about."""
        if is_tagged_word(node):
            words.append(node)
            return
        if node.label() in CLAUSES or node.label() == "NP":
            for part, role in _arguments(node, antecedent):
                found.update({id(word): role for word in _head_words(part)})
        is_relative = node.label() == "SBAR" and len(node) > 1 and _opens_relative(node[0])
        before = antecedent if is_relative else None
        for child in node:
            if not isinstance(child, str):
                walk(child, before if is_relative or child.label() == "SBAR" else None)
                before = child if child.label() == "NP" else before

    walk(tree, None)
    return [found.get(id(word), Role.NONE) for word in words]


def verb_chain(clause: Tree) -> tuple[list[Tree], Tree]:
    """A clause's verbs, outermost first, and the verb phrase of the last."""
    verbs, phrase = [], clause
    while True:
        verbs += [child for child in phrase if child.label().startswith(("VB", "MD"))][:1]
        if (inner := child_of(phrase, "VP")) is None:
            return verbs, phrase
        phrase = inner


def is_passive(verbs: list[Tree]) -> bool:
    """Whether a chain of verbs ends in a participle, alone or after "be" or "get"."""
    if len(verbs) == 1:
        return verbs[0].label() == "VBN"
    return verbs[-2][0].lower() in _BE and verbs[-1].label() in ("VBN", "VBD")


def child_of(node: Tree, label: str) -> Tree | None:
    """The first child with this label."""
    return next((child for child in node if not isinstance(child, str) and child.label() == label), None)


def doer_of(verb_phrase: Tree) -> Tree | None:
    """The "by" phrase of a passive verb."""
    phrases = (child for child in verb_phrase if child.label() == "PP" and child_of(child, "NP") is not None)
    return next((phrase for phrase in phrases if phrase.leaves()[0].lower() == "by"), None)


def _arguments(clause: Tree, antecedent: Tree | None) -> list[tuple[Tree, Role]]:
    if child_of(clause, "VP") is None:
        return []
    verbs, phrase = verb_chain(clause)
    if not verbs or verbs[-1][0].lower() in _BE - {"get", "gets", "got"}:
        return []
    subject, gap = child_of(clause, "NP"), antecedent
    if subject is None:
        subject, gap = antecedent, None
    if is_passive(verbs) and not (len(verbs) == 1 and child_of(phrase, "NP") and clause.label() == "S"):
        agent, patient = None if (by := doer_of(phrase)) is None else child_of(by, "NP"), subject
    else:
        agent, patient = subject, child_of(phrase, "NP") or gap
    parts = ((agent, Role.AGENT), (patient, Role.PATIENT), (verbs[-1], Role.VERB))
    return [(part, role) for part, role in parts if part is not None]


def _opens_relative(node: Tree) -> bool:
    return node.label() == "WHNP" or (is_tagged_word(node) and node[0].lower() == "that")


def _head_words(phrase: Tree) -> list[Tree]:
    if is_tagged_word(phrase):
        return [phrase]
    heads = [child for child in phrase if child.label() in ("NP", "ADJP", "QP") or is_tagged_word(child)]
    return [word for head in heads for word in _head_words(head)]
