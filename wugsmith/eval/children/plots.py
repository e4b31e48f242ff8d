"""Plots of a model against children. Each returns its figure, and saves it if given a path."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wugsmith.data.files.table import StrPath
from wugsmith.eval.children.error_types import ERROR_TYPES
from wugsmith.eval.comparison_plot import Plot, saved


def plot_rates(scored: pd.DataFrame, path: StrPath | None = None, title: str = "") -> Figure:
    """Plot each item's rate against the model's probability.

    Args:
        scored: From `evaluate` or `cross_validate`.
        path: A `.png`, `.pdf` or `.svg` file to save it in.
        title: Text above the plot.

    Returns:
        The figure.

    Raises:
        InputError: The path has another ending.
    """
    figure, axes = _blank(4.2, 4.2, title)
    for case, items in scored.groupby("case"):
        axes.scatter(items.probability, items.rate, s=16, alpha=0.7, linewidths=0, label=case)
    least = min(scored.probability.min(), scored.rate.min())
    axes.plot([least, 1], [least, 1], color="grey", linewidth=0.8, zorder=0)
    axes.set(xlabel="Model: probability of the right form", ylabel="Children: share right")
    if scored["case"].nunique() <= 10:  # Past that, the colours repeat.
        for text in axes.legend(frameon=False, fontsize="small").get_texts():
            text.set_parse_math(False)
    return saved(figure, path)


def plot_error_types(
    shares: pd.Series | pd.DataFrame, path: StrPath | None = None, title: str = ""
) -> Figure:
    """Plot the share of each type of error.

    Args:
        shares: An `error_profile`, several side by side, or a table from `compare_error_types`.
        path: A `.png`, `.pdf` or `.svg` file to save it in.
        title: Text above the plot.

    Returns:
        The figure.

    Raises:
        InputError: The path has another ending.
    """
    table = shares.to_frame("model") if isinstance(shares, pd.Series) else shares
    if "error_type" in table:
        table = table.set_index("error_type")[["children", "model"]]
    table = table.loc[[name for name in ERROR_TYPES if name in table.index]]
    figure, axes = _blank(6, 3, title)
    places, height = np.arange(len(table)), 0.8 / table.shape[1]
    for n, (name, values) in enumerate(table.items()):
        axes.barh(places - 0.4 + height * (n + 0.5), values, height, label=name)
    axes.set_yticks(places, [name.replace("_", " ") for name in table.index])
    axes.set(xlabel="Share of the errors", ylim=(len(table) - 0.5, -0.5))
    axes.legend(frameon=False)
    return saved(figure, path)


def plot_learning_curve(
    curve: pd.DataFrame, path: StrPath | None = None, title: str = ""
) -> Figure:
    """Plot accuracy and errors as the input grows.

    Args:
        curve: From `learning_curve`.
        path: A `.png`, `.pdf` or `.svg` file to save it in.
        title: Text above the plot.

    Returns:
        The figure.

    Raises:
        InputError: The path has another ending.
    """
    figure, axes = _blank(6, 3.4, title)
    axes.plot(curve.tokens, curve.accuracy, "o-", color="black", label="correct")
    for name in ERROR_TYPES:
        axes.plot(curve.tokens, curve[name], ".-", label=name.replace("_", " "))
    axes.set_xscale("symlog", linthresh=1)
    axes.set(xlabel="Noun tokens heard", ylabel="Share of the answers", ylim=(0, 1))
    figure.legend(frameon=False, loc="outside right center")
    return saved(figure, path)


def _blank(width: float, height: float, title: str) -> tuple[Figure, Axes]:
    figure = Plot(figsize=(width, height), dpi=110, layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(title, parse_math=False)
    return figure, axes
