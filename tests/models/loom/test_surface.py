"""What is no plain word comes through the shipped Loom as it was typed."""

import pickle

import pytest

import synsem

PASSIVE = "The window was broken by a stone."
FRONTED = "(S PP , NP VP .)"
MOVED = {
    "The nurse gave a .5 mg dose.": "A .5 mg dose was given by the nurse.",
    "The sensor recorded -18 degrees.": "-18 degrees were recorded by the sensor.",
    "ana_b+news@example.org sent the file.": "The file was sent by ana_b+news@example.org.",
    "The author(s) signed the form.": "The form was signed by the author(s).",
    "@bob_k fixed the bug.": "The bug was fixed by @bob_k.",
    "- The dog chased the cat.[3]\n": "- The cat was chased by the dog.[3]\n",
    "The dog chased the cat :)!": "The cat was chased by the dog :)!",
    "The dog chased the cat 😀.": "The cat was chased by the dog 😀.",
    "the dog chased the cat.": "the cat was chased by the dog.",
    "THE DOG CHASED THE CAT.": "THE CAT WAS CHASED BY THE DOG.",
    "“The dog chased the cat.\n\nThe cook washed the plate.”": (
        "“The cat was chased by the dog.\n\nThe plate was washed by the cook.”"
    ),
}
FRONTINGS = {
    "Sales fell by 12% in March.": "In March, sales fell by 12%.",
    "Unemployment fell by 12% in March.": "In March, unemployment fell by 12%.",
    "Bill paid $5 in March.": "In March, Bill paid $5.",
    "Otters (two) ate the fish on Monday.": "On Monday, otters (two) ate the fish.",
    "The lab stored the samples at -80 °C.": "At -80 °C, the lab stored the samples.",
    "The team uses C++ and C# on .NET.": "On .NET, the team uses C++ and C#.",
    "The script set x = 1 in the loop.": "In the loop, the script set x = 1.",
    "The clerk opened Ann’s “red box” on Jan. 3.": "On Jan. 3, the clerk opened Ann’s “red box”.",
    "The team visited www.example.org/a?b=1&c=2 on Monday.": (
        "On Monday, the team visited www.example.org/a?b=1&c=2."
    ),
}


@pytest.fixture(scope="module")
def model():
    return synsem.load("loom")


def test_a_text_in_its_own_shape_is_unchanged(model):
    texts = [*MOVED, *FRONTINGS, "Set x = 1", "4–9 kg", " cafe\u0301  \\ ", "The dog barked. " * 30]
    assert model.reconstruct(texts) == model.decode(pickle.loads(pickle.dumps(model.encode(texts)))) == texts


def test_words_that_were_edited_no_longer_stand_for_their_text(model):
    z = model.encode(["The dog chased the cat."])
    z.words[0][1], z.words[0][4] = "cat", "dog"
    assert model.decode(z) == ["The cat chased the dog."]


def test_literals_and_frames_survive_a_passive(model):
    assert model.transfer(content=MOVED.keys(), syntax=[PASSIVE] * len(MOVED)) == [*MOVED.values()]


def test_fronting_keeps_literals_and_moves_the_capital(model):
    assert model.transfer(content=FRONTINGS.keys(), template=FRONTED) == [*FRONTINGS.values()]


@pytest.mark.parametrize("options", [{"strength": 1}, {"keep_words": False}, {"temperature": 2}])
def test_no_option_loses_a_literal(model, options):
    content = "On Monday the patients lost 4–9 kg at -18 °C, said @bob_k."
    (output,) = model.transfer(content=[content], syntax=["Dogs bark."], **options)
    assert [output.count(literal) for literal in ("4–9 kg", "-18 °C", "@bob_k")] == [1, 1, 1]


def test_literals_that_look_alike_keep_their_roles(model):
    outputs = model.transfer(content=["@ann blocked @bob."], template="(S NP (VP VBD (VP VBN PP)) .)")
    assert outputs == ["@bob was blocked by @ann."]


def test_sentences_take_the_exemplars_sentences_in_turn(model):
    (output,) = model.transfer(
        content=["The dog chased the cat. The cook washed the plate."],
        syntax=[f"{PASSIVE} The boy kicked the ball."],
    )
    assert output == "The cat was chased by the dog. The cook washed the plate."


def test_every_paraphrase_keeps_the_sign(model):
    texts = [text for text, _ in model.paraphrase("The sensor recorded -18 degrees.", 8)]
    assert "-18 degrees were recorded by the sensor." in texts
    assert all("-18" in text.rstrip(".").replace(",", "").split() for text in texts)


def test_a_paraphrase_goes_sentence_by_sentence(model):
    found = model.paraphrase("The dog barked.  The cat ran away.", 3)
    assert len({text for text, _ in found} - {"The dog barked.  The cat ran away."}) == 3
    for text, _ in found:
        first, second = text.lower().split("  ")
        assert ("dog" in first, "away" in first, "cat" in second, "away" in second) == (
            True,
            False,
            True,
            True,
        )


def test_a_verb_with_a_wrong_tag_gets_no_second_ending(model):
    found = model.paraphrase("How do I cancel the Pro plan before it renews?", 10)
    words = {
        word for text, _ in found for word in text.rstrip("?.").replace(",", "").split() if "renew" in word
    }
    assert "renews" in words
    assert words <= {"renew", "renews", "renewed", "renewing"}
