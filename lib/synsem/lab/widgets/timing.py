"""How long each widget takes from a change of its controls to its new HTML."""

import time
from collections import defaultdict

import numpy as np
import torch

from synsem.lab.corpora.benchmarks import challenge
from synsem.lab.experiments.runner import keep
from synsem.lab.experiments.settings import Settings
from synsem.lab.widgets.exploring import map_panel, masks_panel, sampling_panel
from synsem.lab.widgets.interpolation import interpolation_panel
from synsem.lab.widgets.shell import Panel, Shelf
from synsem.lab.widgets.transfer import transfer_panel
from synsem.training.devices import hardware
from synsem.training.records import Record


def time_answers() -> dict[str, dict[str, float]]:
    """By action, milliseconds over our everyday sentences: the median, and the 90th percentile."""
    shelf, (first, *rows) = Shelf(), challenge("everyday")
    opening, other = first["sentence"], first["exemplar"]
    transfer, sampling = transfer_panel(shelf, opening), sampling_panel(shelf, opening)
    transfer.controls["exemplar"].value = other
    walks = {name: interpolation_panel(shelf, opening, other, name) for name in shelf.shipped[:2]}
    typed: dict[str, tuple[Panel, str]] = {"Transfer, Loom and TA-VAE": (transfer, "content")}
    typed |= {f"Interpolation, {name}": (panel, "a") for name, panel in walks.items()}
    typed |= {"Sampling, Loom": (sampling, "sentence"), "Map, Loom": (map_panel(shelf, opening), "sentence")}
    typed |= {"Masks": (masks_panel(shelf, opening), "sentence")}
    times = defaultdict(list)
    for i, row in enumerate(rows):
        for name, (panel, box) in typed.items():
            slider = next((key for key in ("strength", "syntax") if key in panel.controls), None)
            changes: dict[str, tuple[str, object]] = {"type": (box, row["sentence"])}
            changes |= {"slide": (slider, 0.3 + 0.05 * (i % 2))} if slider else {}
            for action, (key, value) in changes.items():
                start = time.perf_counter()
                panel.controls[key].value = value
                times[f"{name}: {action}"].append(1000 * (time.perf_counter() - start))
            if slider == "syntax":
                panel.controls[slider].value = 0
    return {
        name: {"median": round(float(np.median(ms))), "slow": round(float(np.percentile(ms, 90)))}
        for name, ms in times.items()
    }


def benchmark_playground(settings: Settings) -> Record:
    """Time the widgets' answers, with torch's own number of threads."""
    record = Record("speed_playground", "benchmark", "playground", "", "")
    record.hardware, record.scores["playground"] = hardware(torch.device("cpu")), time_answers()
    keep(settings, record)
    return record
