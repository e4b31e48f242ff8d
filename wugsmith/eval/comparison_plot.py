"""The plot of a comparison."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from wugsmith.data.files.table import StrPath
from wugsmith.data.files.writing import replacing
from wugsmith.errors import InputError

FORMATS = ("png", "pdf", "svg")


class Plot(Figure):
    """A figure that shows in a notebook without pyplot."""

    def _repr_png_(self) -> bytes:
        self.savefig(buffer := io.BytesIO(), format="png")
        return buffer.getvalue()


def plot_format(path: StrPath) -> str:
    if (extension := Path(path).suffix.lower().removeprefix(".")) not in FORMATS:
        raise InputError(f"{path}: a plot's name must end in .{' or .'.join(FORMATS)}")
    return extension


def plot_comparison(table: pd.DataFrame, path: StrPath | None = None) -> Figure:
    """Plot how far each model is from the best.

    Args:
        table: From `compare` or `cross_validate`.
        path: A `.png`, `.pdf` or `.svg` file to save it in.

    Returns:
        The figure.

    Raises:
        InputError: The path has another ending.
    """
    figure = Plot(figsize=(6.5, 1.1 + 0.3 * len(table)), dpi=150, layout="constrained")
    axes, places = figure.subplots(), np.arange(len(table))
    is_held_out = "difference" in table
    behind = table["difference" if is_held_out else "delta_bic"].to_numpy()
    if is_held_out:
        axes.hlines(places, table["low"], table["high"], color="C0")
    axes.plot(behind, places, "o", color="C0")
    for place in places[np.isinf(behind)]:
        axes.annotate(" cannot produce every response", (0, place), va="center")
    axes.axvline(0, color="grey", linewidth=0.8)
    axes.set_yticks(places, table.iloc[:, 0].astype(str), parse_math=False)
    axes.set_ylim(len(table) - 0.5, -0.5)
    held_out = "Held-out loss above the best (nats per response, 95% interval)"
    if not (metric := table.attrs.get("metric", "nll")).startswith("nll"):
        held_out = f"Held-out {metric} less the best model's (95% interval)"
    axes.set_xlabel(held_out if is_held_out else "BIC above the best")
    axes.spines[["top", "right"]].set_visible(False)
    return saved(figure, path)


def saved(figure: Figure, path: StrPath | None) -> Figure:
    """The figure, after writing it to `path` if there is one."""
    if path is not None:
        extension = plot_format(path)
        with replacing(path) as stream:
            figure.savefig(stream, format=extension)
    return figure
