"""The shipped rewriter, against rewrites that were written without it."""

import os
import re
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, settings, strategies as st

import synsem
from synsem.lab.corpora.prose import written_cases
from synsem.rewriting.constructions import CONSTRUCTIONS
from synsem.rewriting.rewriter import Rewriter
from synsem.storage import dump_document

pytestmark = pytest.mark.usefixtures("rewriter")

RIGHT = [
    ("passive", "Owls have eaten the voles.", "The voles have been eaten by owls."),
    ("passive", "You must sign the form.", "The form must be signed by you."),
    ("passive", "The nurse gave a .5 mg dose.", "A .5 mg dose was given by the nurse."),
    ("active", "The lock will be changed by a porter.", "A porter will change the lock."),
    ("active", "She wasn't seen by the guards.", "The guards didn't see her."),
    ("front", "We swim when the tide is in.", "When the tide is in, we swim."),
    ("front", "Sales fell by 12% in March.", "In March, sales fell by 12%."),
    ("back", "At dawn, the herons left.", "The herons left at dawn."),
    ("question", "The kiln cooled overnight.", "Did the kiln cool overnight?"),
    ("statement", "Has the glue dried?", "The glue has dried."),
    ("cleft", "A loose wire started the fire.", "It was a loose wire that started the fire."),
    ("dative", "Uma showed the guard her pass.", "Uma showed her pass to the guard."),
    ("dative", "Uma sent a parcel to her aunt.", "Uma sent her aunt a parcel."),
    ("particle", "He rolled up the map.", "He rolled the map up."),
    ("particle", "He rolled the map up.", "He rolled up the map."),
    ("existential", "A moth was circling the lamp.", "There was a moth circling the lamp."),
    ("extraposed", "Parking here is illegal.", "It is illegal to park here."),
]
REFUSED = [
    ("passive", "The baby slept.", "no object"),
    ("active", "Rents were raised by five per cent.", "amount"),
    ("active", "Costs were cut by 10 per cent.", "amount"),
    ("active", "Not all of the fences were painted by the scouts.", "negation"),
    ("passive", "The coat cost ninety pounds.", "no passive"),
    ("passive", "The cook cut himself.", "reflexive"),
    ("passive", "The gate was locked by a porter.", "already"),
    ("active", "The gate was locked.", "no agent"),
    ("active", "The work must be finished by Friday.", "no agent"),
    ("question", "Close the door.", "order"),
    ("statement", "Who closed the door?", "wh-question"),
    ("dative", "She donated the books to the school.", "both ways"),
    ("particle", "He rolled it up.", "pronoun"),
    ("existential", "The moth was circling the lamp.", "definite"),
    ("passive", "Der Hund hat den Briefträger gebissen.", "English"),
    ("question", "El perro mordió al cartero ayer.", "English"),
    ("passive", f"The dog chased {'the cat and ' * 30}the hen.", "60 words"),
]


@pytest.mark.parametrize(("to", "source", "expected"), RIGHT)
def test_each_construction(to, source, expected):
    done = synsem.rewrite(source, to=to)
    assert (done.text, done.source, done.changed, done.reason) == (expected, source, True, None)
    assert 0.5 < done.confidence < 1


@pytest.mark.parametrize(("to", "source", "reason"), REFUSED)
def test_a_refusal_leaves_the_text_and_gives_its_reason(to, source, reason):
    done = synsem.rewrite(source, to=to)
    assert (done.text, done.changed, done.confidence) == (source, False, None)
    assert reason in done.reason


def test_most_dev_cases_get_their_reference_and_few_impossible_ones_change():
    counts = Counter()
    for name in CONSTRUCTIONS:
        cases = [case for case in written_cases("dev")[::2] if case.to == name]
        for case, done in zip(cases, synsem.rewrite([case.source for case in cases], to=name), strict=True):
            counts[case.fits, done.text in (case.references or [case.source])] += 1
    assert counts[True, True] > 4 * counts[True, False]
    assert counts[False, True] > 15 * counts[False, False]


@pytest.mark.parametrize(
    ("source", "like", "expected", "unmet"),
    [
        (
            "A storm damaged the roof.",
            "Is the door painted by hand every year?",
            "Was the roof damaged by a storm?",
            [],
        ),
        ("In May, the roof was mended by Ana.", "Cats like milk.", "Ana mended the roof in May.", []),
        ("It was Ana who mended the roof.", "Cats like milk.", "Ana mended the roof.", []),
        (
            "The baby slept after lunch.",
            "At noon, the bell was rung.",
            "After lunch, the baby slept.",
            ["passive"],
        ),
        ("Ana mended the roof.", "Cats like milk.", "Ana mended the roof.", []),
    ],
)
def test_an_exemplar_adds_and_undoes_constructions_and_keeps_the_tense(source, like, expected, unmet):
    done = synsem.rewrite(source, like=like)
    assert (done.text, [*done.unmet]) == (expected, unmet)
    assert (done.reason is None) == done.changed


def test_several_constructions_apply_in_order_and_their_doubts_add_up():
    one, both = (synsem.rewrite("Ana mended the roof.", to=to) for to in ("passive", ["passive", "question"]))
    assert (both.text, both.applied) == ("Was the roof mended by Ana?", ("passive", "question"))
    assert both.confidence < one.confidence


def test_paraphrases_differ_keep_the_mood_and_end_with_the_cleft():
    found = synsem.paraphrase("The mayor opened the library on Friday.", 9)
    assert [done.text for done in found] == [
        "On Friday, the mayor opened the library.",
        "The library was opened by the mayor on Friday.",
        "On Friday, the library was opened by the mayor.",
        "It was the mayor who opened the library on Friday.",
    ]
    [two, none] = synsem.paraphrase([found[0].source, "Thanks!"], 2)
    assert ([*map(str, two)], none) == ([*map(str, found[:2])], [])


def test_a_document_changes_only_in_its_rewritten_sentences():
    page = "# Ana wrote this.\r\n\r\n- {}  It rained.\r\n\r\n> {}\r\n\r\n```\r\nAna wrote this.\r\n```\r\n"
    source = page.format("Ana mended [the roof](a_b.md).", "A storm has damaged\r\n> the **old** mill.")
    done = synsem.rewrite(source, to="passive")
    expected = page.format(
        "[The roof](a_b.md) was mended by Ana.", "The **old** mill has\r\n> been damaged by a storm."
    )
    assert done.text == expected
    assert [source[each.start : each.end] for each in done.sentences] == [
        each.source for each in done.sentences
    ]
    assert [each.changed for each in done.sentences] == [True, False, True]
    assert done.confidence == min(done.sentences[0].confidence, done.sentences[2].confidence)


def test_a_result_does_not_depend_on_its_batch_and_a_higher_bar_refuses_it():
    sources = [source for to, source, _ in RIGHT]
    alone, among = synsem.rewrite(sources[0], to="passive"), synsem.rewrite(sources, to="passive")[0]
    assert (alone.text, alone.confidence) == (among.text, pytest.approx(among.confidence, abs=1e-3))
    assert "confidence" in synsem.rewrite(sources[0], to="passive", min_confidence=1).reason


VERBATIM = st.one_of(
    st.from_regex(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})?(\.[0-9]{1,2})?(%| kg| °C)", fullmatch=True),
    st.from_regex(r"[a-z]{2,5}[_+][a-z]{2}@example\.org", fullmatch=True),
    st.from_regex(r"https://example\.org/[A-Za-z]{3}\?a=[0-9]&b=[a-z]", fullmatch=True),
    st.from_regex(r"`[a-z]{2}\.[A-Z]\([a-z] = [0-9]\)`", fullmatch=True),
    st.sampled_from(["iPhone", "McAdam", "Tromsø", "O'Neill", "C++", ".NET", "Zoë", "eBay", "NASA"]),
)
FRAMES = [
    ("passive", "The clerk replaced {} with {}."),
    ("active", "The entry for {} was overwritten by {}."),
    ("front", "The log showed {} after we entered {}."),
    ("question", "The log shows {} beside {}."),
    ("cleft", "The clerk changed {} to {}."),
]


@settings(max_examples=15)
@given(VERBATIM, VERBATIM)
def test_numbers_addresses_code_and_names_come_through_unchanged(first, second):
    done = [synsem.rewrite(frame.format(first, second), to=to, min_confidence=0) for to, frame in FRAMES]
    assert sum(each.changed for each in done) >= 3
    for each in done:
        for kept in (first, second):
            whole = re.compile(rf"(?<!\S){re.escape(kept)}(?=[.,?]?(\s|$))")
            assert len(whole.findall(each.text)) == len(whole.findall(each.source)) > 0


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("A dog barked.", {"to": "pasive"}, "passive, active, front"),
        ("A dog barked.", {}, "passive, active, front"),
        ("A dog barked.", {"to": "passive", "like": "It rained."}, "either"),
        ("A dog barked.", {"like": "It rained. We left."}, "one sentence"),
        ("A dog barked.", {"to": "passive", "min_confidence": 80}, "from 0 to 1"),
        (["A dog barked.", float("nan")], {"to": "passive"}, "text 2 is nan"),
    ],
)
def test_bad_arguments(texts, options, message):
    with pytest.raises(synsem.InputError, match=message):
        synsem.rewrite(texts, **options)


def test_with_no_network_the_error_says_what_to_do_and_the_report_what_is_left_out(tmp_path):
    program = """
import sys, synsem
assert not {"torch", "transformers"} & {*sys.modules}
from synsem.lab.publishing.book import rewriting_section
print(rewriting_section())
synsem.rewrite("A dog barked.", to="question")
"""
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "SYNSEM_BASE_MODEL": ""}
    result = subprocess.run([sys.executable, "-c", program], env=offline, capture_output=True, text=True)
    assert "left out" in result.stdout
    assert re.search("MissingModelError: .*network.*SYNSEM_BASE_MODEL", result.stderr.splitlines()[-1])


def test_a_folder_stands_in_for_the_hub(tmp_path):
    from huggingface_hub import try_to_load_from_cache

    from synsem.parsing.dependencies import ParserConfig

    config = ParserConfig()
    with pytest.raises(synsem.InputError, match=re.escape(str(tmp_path))):
        synsem.rewrite("A dog barked.", to="question", base_model=tmp_path)
    if not (cached := try_to_load_from_cache(config.base, "config.json", revision=config.base_revision)):
        pytest.skip("the base model is not in the hub's cache")
    folder = os.path.dirname(cached)  # noqa: PTH120
    assert synsem.rewrite("A dog barked.", to="question", base_model=folder).text == "Did a dog bark?"


@pytest.mark.parametrize(
    ("damage", "cause"), [({"weights": ["x"]}, "weights.0 cannot be 'x'"), ({"verbs": []}, "verbs cannot be")]
)
def test_a_damaged_rewriter_is_named(tmp_path, damage, cause):
    fields = {"weights": [1.0], "words": [], "names": [], "places": [], "verbs": {}}
    (tmp_path / "rewriter.json").write_text(dump_document("rewriter", 1, fields | damage))
    with pytest.raises(synsem.InputError, match=f"rewriter.json is not a whole synsem rewriter: {cause}"):
        Rewriter.load(tmp_path)
