import html
import re

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from sklearn.neighbors import NearestNeighbors

import synsem
from synsem.lab.experiments.project import project_root
from synsem.lab.widgets import exploring, interpolation, transfer
from synsem.lab.widgets.shell import Shelf

A, B = "The girl painted a tall fence.", "There is a goat on the roof."
LONG = "The old farmer from the village sold three horses to a young woman from the city on Friday."
TAG = "<marquee>Zorblats</marquee> cost $5 or $6."
STAR = """async image => {
    const svg = new DOMParser().parseFromString(await (await fetch(image.src)).text(), "image/svg+xml");
    return ["x", "y"].map(axis => Number(svg.documentElement.lastElementChild.getAttribute(axis)));
}"""
# Asked again at every frame, since JupyterLab lays out the cells that a scroll uncovers.
IS_UNDER_THE_STAR = """([x, y, title]) => {
    const image = document.querySelector(".synsem-map img");
    image.scrollIntoView({block: "center"});
    const box = image.getBoundingClientRect();
    return document.elementFromPoint(box.x + x, box.y + y - 8)?.title.startsWith(title);  // y is the baseline
}"""


@pytest.fixture(scope="module")
def shelf():
    return Shelf()


@pytest.fixture(scope="module")
def panels(shelf):
    return {
        "transfer": transfer.transfer_panel(shelf, A),
        "interpolation": interpolation.interpolation_panel(shelf, A, B),
        "sampling": exploring.sampling_panel(shelf, A),
        "map": exploring.map_panel(shelf, A, [A, B, TAG, "Birds sing."]),
        "masks": exploring.masks_panel(shelf, A),
    }


@pytest.mark.parametrize("strength", [0, 0.7, 1])
def test_the_transfer_and_its_scores_are_the_librarys(shelf, strength):
    said = transfer.say(shelf["Loom"], A, B, strength)
    assert [said.text] == shelf["Loom"].transfer(content=[A], syntax=[B], strength=strength)
    assert said.distance == synsem.tree_distance(*synsem.parse([said.text, B]))


def test_kept_new_and_lost_words_are_told_apart(shelf, monkeypatch):
    monkeypatch.setattr(model := synsem.load("vae"), "decode", lambda z: ["Girls paint a red fence."])
    said = transfer.say(model, A, B)
    assert (said.kept, said.added, said.lost) == ({"Girls", "paint", "fence"}, {"red"}, ["tall"])


@pytest.mark.parametrize(
    ("sentence", "output", "added", "lost"),
    [
        ("The cat ate the fish.", "The fish was eaten by the cat.", set(), []),
        ("The fish was eaten by the cat.", "The cat ate the fish.", set(), []),
        ("The children went home and added salt.", "A child goes home and adds salt.", set(), []),
        ("She left the house.", "She leaves the house.", set(), []),
        ("Two mice stole it.", "Did two mice steal it?", set(), []),
        ("The cat ate the fish.", "The fish was seen by the cat.", {"seen"}, ["ate"]),
        ("We see a shed.", "We bought a saw.", {"bought", "saw"}, ["see", "shed"]),
    ],
)
def test_another_form_of_a_word_is_that_word(monkeypatch, sentence, output, added, lost):
    monkeypatch.setattr(model := synsem.load("vae"), "decode", lambda z: [output])
    said = transfer.say(model, sentence, B)
    assert (said.added, said.lost) == (added, lost)


def test_content_f1_still_counts_stems_and_the_widget_says_so(shelf):
    sentence, exemplar = "The cat ate the fish.", transfer.CONSTRUCTIONS["Passive"][0]
    said = transfer.say(shelf["Loom"], sentence, exemplar)
    assert (said.text, said.lost) == ("The fish was eaten by the cat.", [])
    assert said.content_f1 == pytest.approx(2 / 3)
    assert "counts stems" in transfer.transfer_html(shelf, ["Loom"], sentence, exemplar, 0.7)


def test_an_unchanged_transfer_says_why_and_names_a_strength_that_works(shelf):
    def shown(sentence, exemplar, strength):
        return transfer.transfer_html(shelf, ["Loom"], sentence, exemplar, strength)

    assert "already has this shape" in shown(A, "The boy washed a red car.", 0.7)
    assert "unchanged" not in shown(A, transfer.CONSTRUCTIONS["Passive"][0], 0.7)
    clause = transfer.CONSTRUCTIONS["Fronted clause"][0]
    least = float(re.search(r"no draft.*changes at strength (\d\.\d+)", shown("It rains.", clause, 0))[1])
    below, there = (transfer.say(shelf["Loom"], "It rains.", clause, s).text for s in (least - 0.05, least))
    assert below == "It rains." != there


def test_the_walk_opens_on_loom_and_says_when_an_end_is_not_what_was_typed(shelf):
    typed = "Kelly is baking a chocolate cake."
    panel = interpolation.interpolation_panel(shelf, typed, B)
    assert panel.controls["name"].value == "Loom"
    assert typed in panel.answer.value
    assert "walk" not in panel.answer.value
    panel.controls["syntax"].value = 0.05
    assert "not changed enough" in panel.answer.value
    panel.controls["name"].value = "TA-VAE"
    assert f"starts at “{html.escape(shelf['TA-VAE'].reconstruct([typed])[0])}”" in panel.answer.value


def test_the_masks_numbers_are_the_models_and_their_shades_differ(shelf):
    _, masks = shelf["DecVAE"].masks(A)
    tables = BeautifulSoup(exploring.masks_html(shelf, "DecVAE", A), "html.parser").select("table")
    for table, space in zip(tables, ("syntax", "content"), strict=True):
        cells, shares = table.select("td"), masks[space].T.ravel()
        assert [float(cell.text) for cell in cells] == pytest.approx(100 * shares, abs=0.051)
        shades = np.array([int(re.search(r"#\w{6}(\w\w)", cell["style"])[1], 16) for cell in cells])
        assert np.all(np.diff(shades[shares.argsort()]) >= 0)
        assert np.ptp(shades) > 150


def test_each_sentence_of_the_map_is_in_one_hover_text(shelf):
    spots = BeautifulSoup(exploring.map_html(shelf, "VAE", A, "syntax", [A, B, TAG]), "html.parser")
    lines = [line for spot in spots.select("span[title]") for line in spot["title"].split("\n")]
    assert sorted(lines) == sorted([A, B, TAG, f"★ {A}"])


@pytest.mark.parametrize(("name", "options"), [("Loom", {"quick": True}), ("TA-VAE", {})])
def test_the_grids_corners_are_the_two_sentences_and_their_transfers(shelf, name, options):
    top, _, bottom = interpolation.blend_grid(shelf[name], A, B, 3)
    assert top[::2] + bottom[::2] == shelf[name].transfer(
        content=[A, A, B, B], syntax=[A, B, A, B], **options
    )


def test_the_maps_neighbours_are_scikit_learns(shelf):
    pool, model = exploring.written_pool(), shelf["TA-VAE"]
    index = NearestNeighbors(n_neighbors=5, metric="cosine").fit(model.encode(pool).content)
    (distances,), (nearest,) = index.kneighbors(model.encode([A]).content)
    found = exploring.locate(model, "content", A, pool)
    assert found.nearest == nearest.tolist()
    assert np.allclose(found.cosines, 1 - distances, atol=1e-5)


@pytest.mark.parametrize("name", ["transfer", "interpolation", "sampling", "map", "masks"])
def test_each_panel_explains_trouble_in_place_and_shows_text_as_text(panels, name):
    panel = panels[name]
    box = next(iter(panel.controls.values()))
    for typed, shown in [(" \u200b", "Type the"), ("a " * 31, "30 is the limit"), (TAG, "Zorblats")]:
        box.value = typed
        assert shown in panel.answer.value
    assert "does not know" in panel.answer.value
    assert "<marquee" not in panel.still()
    assert html.escape(TAG) in panel._repr_mimebundle_()["text/html"]


def test_users_models_join_the_shelf_and_other_folders_do_not(shelf, tmp_path):
    shelf["DecVAE"].save(tmp_path / "mine")
    (tmp_path / "junk").mkdir()
    (tmp_path / "junk" / "config.json").write_text("{}")
    more = Shelf([tmp_path, tmp_path / "missing"])
    assert more.names() == [*shelf.shipped, "mine"]
    assert exploring.masks_panel(more, A).controls["name"].options == ("DecVAE", "mine")


def test_each_widget_answers_in_jupyterlab(shelf, in_jupyterlab, tmp_path):
    page, expect = in_jupyterlab(nbformat.read(project_root() / "notebooks" / "16_playground.ipynb", 4))
    names = ("transfer", "interpolation", "sampling", "map", "masks")
    panel = {name: page.locator(f".synsem-{name}") for name in names}
    box = {name: panel[name].locator(".widget-text input") for name in names}
    answer = {name: panel[name].locator(".widget-html-content") for name in names}
    expect(answer["masks"]).to_contain_text("component")
    for name in names:
        panel[name].screenshot(path=tmp_path / f"{name}.png")

    box["transfer"].first.fill(A)
    panel["transfer"].get_by_label("Shape").select_option(label="Passive")
    expect(answer["transfer"]).to_contain_text("fence was painted by the girl")
    panel["transfer"].get_by_label("Shape").select_option(label="Question")
    expect(box["transfer"].last).to_have_value(transfer.CONSTRUCTIONS["Question"][0])
    box["transfer"].last.fill(B)
    for key, strength in (("End", 1), ("Home", 0)):
        panel["transfer"].locator(".noUi-handle").press(key)
        expect(answer["transfer"]).to_contain_text(transfer.say(shelf["Loom"], A, B, strength).text)
    expect(answer["transfer"].locator("img")).to_have_count(4)  # both inputs, and both models
    box["transfer"].first.fill(LONG)
    tree = answer["transfer"].get_by_alt_text(LONG[:-1]).first
    expect(tree).to_be_visible()
    assert tree.evaluate("i => i.decode().then(() => Math.abs(i.width - i.naturalWidth))") <= 1  # rounding
    panel["transfer"].screenshot(path=tmp_path / "long.png")

    box["interpolation"].first.fill(A), box["interpolation"].last.fill(B)
    for slider, content in enumerate((A, B)):
        panel["interpolation"].locator(".noUi-handle").nth(slider).press("End")
        expect(page.locator(".synsem-here")).to_have_text(
            shelf["Loom"].transfer(content=[content], syntax=[B], quick=True)[0]
        )

    box["sampling"].fill(A)
    panel["sampling"].get_by_label("Lock").select_option(label="syntax")
    panel["sampling"].get_by_role("button").click()
    expect(answer["sampling"]).to_contain_text(
        shelf["Loom"].vary(A, space="content", n=3, seed=1, quick=True)[0]
    )

    box["map"].fill("A baby smiled.")
    panel["map"].get_by_label("Space").select_option(label="content")
    expect(answer["map"].locator("tr").nth(1)).to_contain_text("A baby smiles.")
    star = answer["map"].get_by_alt_text("A map of the content space").evaluate(STAR)
    page.wait_for_function(IS_UNDER_THE_STAR, arg=[*star, "★ A baby smiled."])

    for name in names:
        box[name].first.fill("")
        expect(answer[name]).to_contain_text("Type the")
        box[name].first.fill(TAG)
        expect(answer[name]).to_contain_text("Zorblats")
    expect(answer["masks"]).to_contain_text("<marquee>Zorblats")
    assert page.locator("marquee").count() == panel["masks"].locator("mjx-container").count() == 0
