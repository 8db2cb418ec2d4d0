"""Detection error trade-off curves, drawn on normal-deviate axes."""

from collections.abc import Mapping
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from newsloom.evaluation.cost import EvaluationError, Floats
from newsloom.evaluation.links import LinkScore

FORMATS = ("png", "svg", "pdf")
# In per cent. A rate beyond the axes is drawn on their edge.
_TICKS = (0.01, 0.1, 0.5, 1, 2, 5, 10, 20, 40, 60, 80, 95)
_STYLE: dict[Any, object] = {
    # A system's name is text, whatever signs it has.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "newsloom",
}


def deviates(rates: ArrayLike) -> Floats:
    """Where rates lie on the axes. Normally distributed scores give a straight line."""
    on_axes = np.clip(np.asarray(rates, float), _TICKS[0] / 100, _TICKS[-1] / 100)
    return np.asarray(np.vectorize(NormalDist().inv_cdf)(on_axes))


def plot_det(systems: Mapping[str, LinkScore], path: Path | str, title: str = "") -> None:
    """Draw a curve for each system, to a PNG, SVG or PDF file."""
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in FORMATS:
        raise EvaluationError(f"{path}: name the picture .png, .svg or .pdf")
    with rc_context(_STYLE):
        undated = {"Date": None} if format == "svg" else None
        try:
            det_figure(systems, title).savefig(path, format=format, dpi=150, metadata=undated)
        except OSError as error:
            raise EvaluationError(f"{path}: {error.strerror}") from error


def det_figure(systems: Mapping[str, LinkScore], title: str = "") -> Figure:
    figure = Figure(figsize=(6.4, 6.4), layout="constrained")
    axes = figure.subplots()
    ticks, labels = deviates(np.array(_TICKS) / 100), [f"{tick:g}" for tick in _TICKS]
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.set(xlim=ticks[[0, -1]], ylim=ticks[[0, -1]], aspect="equal", title=title)
    axes.set(xlabel="False alarm probability (%)", ylabel="Miss probability (%)")
    axes.grid(color="0.9")
    legend = []
    for name, score in systems.items():
        (line,) = axes.plot(deviates(score.curve.false_alarm), deviates(score.curve.miss))
        legend.append((line, f"{name} (minimum {score.minimum.cost:.3f})"))
        for point, marker in ((score.minimum, "o"), (score.actual, "x")):
            place = deviates([point.false_alarm, point.miss])
            axes.plot(*place, marker, color=line.get_color(), clip_on=False)
    for marker, meaning in (("o", "minimum cost"), ("x", "actual decisions")):
        legend.append((Line2D([], [], marker=marker, linestyle="", color="0.3"), meaning))
    axes.legend(*zip(*legend, strict=True), loc="upper right")
    return figure
