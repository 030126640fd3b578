import numpy as np
import pytest

from synsem.lab.evaluation.neighbours import REFERENCES, nearest_sentences
from synsem.lab.evaluation.similarity import DRAWS
from synsem.lab.studies.decvae import rows as li_rows, tables as li_tables
from synsem.lab.studies.decvae.findings import decvae_verdict, plot_by_length, plot_masks, scores_by_length
from synsem.lab.studies.decvae.tables import sentence_table
from synsem.lab.views.drawings import gradient_bias
from synsem.lab.views.runs import named_systems
from synsem.models.decvae import DecVAE
from synsem.training.records import Record

WOBBLE = np.random.default_rng(0).normal(size=DRAWS)


def record(row, content, syntax=10.0, seed=0, corpus="paraphrase-mix"):
    made = Record(f"{row.name}{seed}", "run", row.model, corpus, "0" * 8, dict(row.changes), {"seed": seed})
    made.rows = [row.name]
    values = {"content_benchmark": content, "syntax_benchmark": syntax}
    made.scores = {"similarity/test": values, "neighbours/test": {}}
    made.items = {
        "similarity/test": {name: (value + WOBBLE).tolist() for name, value in values.items()},
        "neighbours/test": {"tokens": [2, 4], "syntax": [[1, 2, 2], [1, 8, 1]], "content": [[0, 2, 0]] * 2},
    }
    return made


def seeds(row, *contents, **options):
    return [record(row, content, seed=seed, **options) for seed, content in enumerate(contents)]


def test_seeds_are_one_row_beside_the_published_figure_at_its_recipe_on_real_data_alone():
    stated = li_rows.AS_STATED[1]
    [row] = li_tables.similarity_table(seeds(stated, 70, 71, 72)).frame.iterrows()
    assert row[0] == "DecVAE, the paper's recipe (3 seeds)"
    assert row[1]["ours", "content", "STS-B"] == "71.0 ± 1.0"
    assert row[1][li_tables.PUBLISHED, "syntax", "STS-B"] == "8.1"
    for unlike in (seeds(stated, 70, corpus="synthetic"), seeds(li_rows.DECVAE, 70)):
        assert "published" not in li_tables.similarity_table(unlike).html()


@pytest.mark.parametrize(
    ("ours", "syntax", "expected"),
    [
        ((75, 75.1, 74.9), 10, "DecVAE is ahead of VGVAE on some measures"),
        ((65, 65.1, 64.9), 10, "behind on some measures and ahead on none"),
        ((75, 75.1, 74.9), -30, "does not simply beat"),
        ((66, 71, 76), 10, "every difference is within noise"),
    ],
)
def test_the_verdict_follows_the_records_and_the_seeds_noise(ours, syntax, expected):
    records = seeds(li_rows.DECVAE, *ours, syntax=syntax) + seeds(li_rows.VGVAE, 70, 70.1, 69.9)
    assert expected in decvae_verdict(records)


def test_a_part_earns_what_is_lost_without_it():
    records = seeds(li_rows.DECVAE, 70, 70.1, 69.9) + seeds(li_rows.VGVAE, 70)
    assert "too few seeds for a verdict" in decvae_verdict(records)
    for row, mean in zip(li_rows.ABLATIONS, (70, 66, 73), strict=True):
        records += seeds(row, mean, mean + 0.1, mean - 0.1)
    verdict = decvae_verdict(records)
    assert "Total correlation: nothing beyond noise" in verdict
    assert "Attention: helps meaning in the content vector (+4.0)" in verdict
    assert "The convolution: harms meaning in the content vector (-3.0)" in verdict


def test_curves_pool_counts_within_each_length():
    assert scores_by_length(record(li_rows.DECVAE, 70), "syntax", "f1") == ([2, 4], [100, 25])
    assert scores_by_length(record(li_rows.DECVAE, 70), "syntax", "tags") == ([2, 4], [100, 25])


@pytest.mark.parametrize(("wanted", "lengths"), [("paranmt", [3, 5]), ("paraphrase-mix", [2, 4])])
def test_curves_of_two_corpora_are_never_mixed(wanted, lengths):
    records = []
    for corpus, tokens in ("paraphrase-mix", [2, 4]), ("paranmt", [3, 5]):
        run, reference = record(li_rows.DECVAE, 70, corpus=corpus), record(li_rows.DECVAE, 0, corpus=corpus)
        reference.kind, reference.model = "baseline", next(iter(REFERENCES))
        run.items["neighbours/test"]["tokens"] = tokens
        reference.items["neighbours/test"] = {"tokens": tokens, "reference": [[1, 2, 2]] * 2}
        records += [run, reference]
    figure = plot_by_length(named_systems(records, [li_rows.DECVAE]), records, wanted)
    assert [line.get_xdata().tolist() for line in figure.axes[0].lines] == [lengths] * 3


def test_a_query_finds_its_nearest_and_never_itself(tiny_model):
    model = tiny_model(DecVAE, attention=False).eval()
    pool = ["a volunteer", "The man sold it.", "it sold the man.", "the shop"]
    assert nearest_sentences(model, ["the man sold it."], pool)["content"] == [["it sold the man."]]


def test_users_text_stays_text(tiny_model):
    model = tiny_model(DecVAE).eval()
    assert "<b>" not in sentence_table(model, ["<b>bold</b>"], ["<b>x</b>"]).html()
    plot_masks(model, r"It costs $5 or $\frac.").draw_without_rendering()


@pytest.mark.parametrize(("size", "worst"), [(3, -0.35), (50, -0.03)])
def test_the_concentrations_gradient_is_too_small_by_what_the_docs_say(size, worst):
    assert worst < gradient_bias(size, size) < 0
