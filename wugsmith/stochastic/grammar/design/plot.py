"""The plot of a power analysis."""

from typing import TYPE_CHECKING

import pandas as pd

from wugsmith.data.files.table import StrPath
from wugsmith.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CUSTOMARY_POWER = 0.8


def plot_power(table: pd.DataFrame, path: StrPath | None = None) -> "Figure":
    """Plot power against speakers: a panel for each truth, and a line for each number of items.

    Args:
        table: What `power` returned.
        path: A file to write, whose name ends in .png, .pdf or .svg.

    Returns:
        The figure.

    Raises:
        InputError: If the table is of another kind, or the name has another ending.
    """
    from wugsmith.eval.comparison_plot import Plot, saved

    if not len(table) or not {"truth", "speakers", "items", "power", "low", "high"} <= set(table):
        raise InputError("give the table that `power` returns")
    truths = table.groupby("truth", sort=False)
    figure = Plot(figsize=(1.2 + 3 * truths.ngroups, 3.2), dpi=150, layout="constrained")
    [panels] = figure.subplots(1, truths.ngroups, sharey=True, squeeze=False)
    for axes, (truth, rows) in zip(panels, truths, strict=True):
        for items, own in rows.groupby("items"):
            [line] = axes.plot(own["speakers"], own["power"], "o-", markersize=4, label=items)
            axes.vlines(own["speakers"], own["low"], own["high"], color=line.get_color())
        axes.axhline(_CUSTOMARY_POWER, color="grey", linewidth=0.8, linestyle="--")
        axes.set_title(f"If {truth} is true", parse_math=False)
        axes.set(xlabel="Speakers", xticks=rows["speakers"].unique(), ylim=(-0.02, 1.02))
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Power (95% interval)")
    labelled = panels[0].get_legend_handles_labels()
    figure.legend(*labelled, title="Items", frameon=False, loc="outside right center")
    return saved(figure, path)
