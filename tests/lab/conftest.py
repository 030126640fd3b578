"""A real JupyterLab on loopback, and a Chromium to drive it."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time

import nbformat
import pytest

from synsem.lab.experiments.project import project_root

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """The server's folder, and the pattern of its notebooks' addresses."""
    if CHROMIUM is None:
        pytest.skip("no chromium on PATH")
    root = tmp_path_factory.mktemp("lab")
    shutil.copytree(project_root() / "params", root / "params")
    (root / "notebooks").mkdir()
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token = secrets.token_hex(16)
    options = [f"--port={port}", "--ip=127.0.0.1", "--no-browser", "--allow-root", "--LabApp.news_url=None"]
    options += ["--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"]
    options += ["--NotebookNotary.db_file=:memory:"]  # so that no notebook is trusted, as in a fresh clone
    private = {"JUPYTER_TOKEN": token, "JUPYTER_CONFIG_DIR": str(root / "config")}
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=root, env=os.environ | private
    )
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield root, f"http://127.0.0.1:{port}/lab/workspaces/{{0}}/tree/notebooks/{{0}}.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait(timeout=60)


@pytest.fixture
def lab_page(lab):
    """An empty tab, and Playwright's `expect`."""
    api = pytest.importorskip("playwright.sync_api")
    api.expect.set_options(timeout=60_000)
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": 1300, "height": 9000})  # so that no cell is virtual
        page.set_default_timeout(120_000)
        yield page, api.expect


@pytest.fixture
def in_jupyterlab(lab, lab_page):
    """Opens a notebook, or one cell of code, and runs it. Gives the page, and Playwright's `expect`."""
    (root, address), (page, _) = lab, lab_page

    def run(notebook):
        if isinstance(notebook, str):
            kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
            notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(notebook)], metadata=kernel)
        nbformat.write(notebook, root / "notebooks" / f"{(name := secrets.token_hex(4))}.ipynb")
        page.goto(address.format(name))
        page.get_by_text("| Idle").wait_for()
        page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
        return lab_page

    return run
