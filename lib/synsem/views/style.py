"""One look for every figure: syntax is always blue, and content always orange."""

from collections.abc import Sequence
from typing import Any

import seaborn as sns
from matplotlib import pyplot as plt
from matplotlib.figure import Figure

from synsem.models.registry import MODELS

COLOURS = {"syntax": "#0072b2", "content": "#e08600"}
GREY = "#6b6b6b"
SYSTEM_COLOURS = ("#009e73", "#a23b8f", "#c8352b", "#333333", "#8c6d31", "#56b4e9")  # never a space's colour


def model_colour(model: str) -> str:
    """A registered model's colour, in every figure; grey for a baseline."""
    colours = [*(SYSTEM_COLOURS[i] for i in (4, 1, 2, 0, 5, 3, 4)), "#5b2fd1"]  # in the registry's order
    colours += ["#e377c2", "#7a9a01", "#00696b"]  # for models to come
    return colours[[*MODELS].index(model) % len(colours)] if model in MODELS else GREY


def panels(
    columns: int = 1, *, width: float = 3.6, height: float = 2.9, **options: Any
) -> tuple[Figure, Sequence[Any]]:
    """A row of axes. The figure shows once, as the value of a cell."""
    sns.set_theme(context="paper", style="whitegrid", palette=SYSTEM_COLOURS, font_scale=1.1)
    figure, axes = plt.subplots(
        1, columns, figsize=(width * columns, height), dpi=90, layout="constrained", squeeze=False, **options
    )
    plt.close(figure)
    return figure, axes[0]
