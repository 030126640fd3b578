"""What a newcomer sees in a fresh clone, where no notebook is trusted and no kernel has run."""

import re
import shutil

import nbformat
import pytest

from synsem.lab.experiments.project import project_root
from synsem.lab.publishing.reading import NO_STILL, WIDGET, notebook_page
from synsem.lab.widgets.shell import CAPTION

STORED = sorted((project_root() / "notebooks").glob("[0-9]*.ipynb"))
TREES = re.compile(r"^(\w+\.)?draw_trees\(", re.MULTILINE)
WIDGETS = re.compile(r"^(missing or )?[\w.]+(_widget|_panel|Form)\(", re.MULTILINE)
OPEN = """async path => {
    await window.jupyterapp.restored;
    await window.jupyterapp.commands.execute("application:close-all");
    const kernelPreference = {shouldStart: false, canStart: false};
    const panel = await window.jupyterapp.commands.execute("docmanager:open", {path, kernelPreference});
    await panel.context.ready;
    await panel.revealed;
}"""
SHOW_CELL = """async index => {
    const notebook = window.jupyterapp.shell.currentWidget.content, cell = notebook.widgets[index];
    await notebook.scrollToItem(index);
    cell.node.dataset.number = index;
    return cell.model.trusted;
}"""

HOVER_TEXT = """image => {
    image.scrollIntoView({block: "center"});
    const star = image.parentNode.lastElementChild, spot = star.getBoundingClientRect();
    const map = image.getBoundingClientRect(), x = spot.x + spot.width / 2, y = spot.y + spot.height / 2;
    return x < map.right && y < map.bottom ? document.elementFromPoint(x, y).title : "off the map";
}"""


def cells_with(pattern, path):
    cells = enumerate(nbformat.read(path, 4).cells)
    return [i for i, cell in cells if cell.cell_type == "code" and pattern.search(cell.source)]


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_no_stored_output_needs_trust_or_a_kernel(path):
    notebook = nbformat.read(path, 4)
    for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
        data = output.get("data", {})
        assert not {WIDGET, "image/svg+xml", "application/javascript"} & {*data}
        assert not re.search(
            "<(svg|script|style(?! scoped)|iframe)", data.get("text/html", "")
        )  # pandas's only aligns
    page = notebook_page(notebook, path.stem)
    assert NO_STILL not in page
    assert page.count(CAPTION) == len(cells_with(WIDGETS, path))


def test_untrusted_in_jupyterlab_trees_and_widgets_are_pictures(lab, lab_page):
    (root, address), (page, expect) = lab, lab_page
    page.set_viewport_size({"width": 1300, "height": 900})
    page.goto(re.sub(r"/tree/.*\?", "?", address.format("stored")))
    page.wait_for_function("window.jupyterapp")
    seen = set()
    for path in STORED:
        trees, widgets = cells_with(TREES, path), cells_with(WIDGETS, path)
        if not trees + widgets:
            continue
        shutil.copy(path, root / "notebooks")
        page.evaluate(OPEN, f"notebooks/{path.name}")
        for index in trees + widgets:
            assert page.evaluate(SHOW_CELL, index) is False
            output = page.locator(f'[data-number="{index}"] .jp-OutputArea-output')
            expect(
                output.locator("img").first if index in trees else output.get_by_text(CAPTION)
            ).to_be_visible()
            assert not re.search(r"ROOTS|VBox\(|model not found", output.inner_text())
            for image in output.locator("img").all():
                assert image.evaluate("i => i.decode().then(() => Math.abs(i.width - i.naturalWidth))") <= 1
            for image in output.get_by_alt_text("A map of").all():
                assert image.evaluate(HOVER_TEXT).startswith("★")
        seen.add(path.name[:2])
    assert seen >= {"00", "01", "02", "04", "08", "09", "10", "16"}
