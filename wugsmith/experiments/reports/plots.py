"""The plot of a comparison: a row for each language, and a mark for each system."""

import base64
import io
import warnings
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from wugsmith.experiments.reports.comparison import Comparison


def plot_scores(comparison: Comparison) -> Figure:
    scores = comparison.scores
    scores = scores.loc[scores.mean(axis=1).sort_values().index]
    height = 1 + 0.22 * len(scores) + 0.1 * scores.shape[1]
    figure = Figure(figsize=(7.5, height), layout="constrained")
    axes, places = figure.subplots(), np.arange(len(scores))
    marks = [
        axes.plot(column, places, mark, alpha=0.8)[0]
        for (_, column), mark in zip(scores.items(), cycle("osD^v<>"))
    ]
    axes.set(yticks=places, yticklabels=scores.index, ylim=(-0.6, len(scores) - 0.4))
    axes.set_xlabel(comparison.metric)
    axes.grid(axis="y", color="0.9")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(marks, list(scores), loc="outside upper center", ncols=3, frameon=False)
    return figure


def embedded_plot(comparison: Comparison) -> str:
    """As a data URL. Its labels stay text, so the browser's fonts draw any script."""
    style: Any = {"svg.fonttype": "none", "svg.hashsalt": "wugsmith", "text.parse_math": False}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        plot_scores(comparison).savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
