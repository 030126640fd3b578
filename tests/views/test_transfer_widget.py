import os
import secrets
import shutil
import socket
import subprocess
import sys
import time

import pytest

import synsem
from synsem.jobs.project import project_root
from synsem.views.examples import ENGLISH_PAIRS
from synsem.views.transfer_widget import STEPS, transfer_view

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def model():
    return synsem.load("ta-vae")


def test_the_slider_runs_from_the_reconstruction_to_the_transfer(model):
    content, exemplar = ENGLISH_PAIRS[0]
    start, end = (transfer_view(model, content, exemplar, "syntax", step) for step in (0, STEPS - 1))
    assert [start.between] == model.reconstruct([content])
    assert [end.between] == [end.transfer] == model.transfer(content=[content], syntax=[exemplar])
    assert not end.notice


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        (" ", "Type the content sentence"),
        ("a " * 2000, "the limit is"),
        ("A zorblat sleeps.", "know: zorblat"),
    ],
    ids=["empty", "long", "unknown"],
)
def test_trouble_is_explained_in_place(model, content, notice):
    assert notice in transfer_view(model, content, "A dog runs.", "syntax", 0).notice


@pytest.fixture
def tour_url(tmp_path):
    """A real JupyterLab on loopback, serving a copy of the tour."""
    shutil.copytree(project_root() / "params", tmp_path / "params")
    (tmp_path / "notebooks").mkdir()
    shutil.copy(project_root() / "notebooks" / "00_tour.ipynb", tmp_path / "notebooks")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token = secrets.token_hex(16)
    options = [f"--port={port}", "--ip=127.0.0.1", "--no-browser", "--allow-root", "--LabApp.news_url=None"]
    options += ["--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"]
    private = {"JUPYTER_TOKEN": token, "JUPYTER_CONFIG_DIR": str(tmp_path / "config")}
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path, env=os.environ | private
    )
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/lab/tree/notebooks/00_tour.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait(timeout=60)


@pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")
def test_typing_and_sliding_in_jupyterlab(model, tour_url, tmp_path):
    browser_api = pytest.importorskip("playwright.sync_api")
    content, exemplar = ENGLISH_PAIRS[1]
    [transfer] = model.transfer(content=[content], syntax=[exemplar])
    with browser_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": 1300, "height": 9000})  # so that no cell is virtual
        page.set_default_timeout(120_000)
        page.goto(tour_url)
        page.get_by_text("| Idle").wait_for()
        page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
        boxes, answers = page.locator(".widget-text input"), page.locator(".widget-html-content")

        def shows(position, text):
            browser_api.expect(answers.nth(position)).to_contain_text(text, timeout=60_000)

        boxes.nth(0).fill(content)
        boxes.nth(1).fill(exemplar)
        shows(0, transfer)
        shows(1, model.reconstruct([content])[0])
        page.get_by_role("button", name="both").click()
        page.locator(".noUi-handle").press("End")
        shows(1, model.reconstruct([exemplar])[0])
        page.locator(".widget-vbox").screenshot(path=tmp_path / "widget.png")
        boxes.nth(0).fill("<marquee> A dog </marquee>")
        shows(2, "<")
        assert page.locator("marquee").count() == 0
