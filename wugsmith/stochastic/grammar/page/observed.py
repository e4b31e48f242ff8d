"""Observed shares beside predicted ones: as a table, and as a plot."""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from wugsmith.data.files.table import StrPath
from wugsmith.data.grammar.observations import Observations, check_counts_named
from wugsmith.data.grammar.tableaux import Tableaux
from wugsmith.errors import InputError
from wugsmith.stochastic.grammar.fit import Fit
from wugsmith.stochastic.grammar.fitting.tables import as_table, counts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Observed: TypeAlias = Observations | Tableaux

# Beside the observed forms of an input, so many of the likeliest are set against their share of 0.
_LIKELIEST = 3
_SMALLEST_DOT, _LARGEST_DOT = 12, 90  # In square points.
_LONGEST_LABEL = 40


def observed_table(observed: Observed) -> pd.DataFrame:
    """Rows with `input`, `form` and `count`."""
    if isinstance(observed, Tableaux):
        return observed.observations()
    table = as_table(observed, "form")
    return table.assign(count=counts(table))


def misfits(model: Fit, observed: Observed) -> pd.DataFrame:
    """Set each form's observed share beside its predicted one, with the worst-fitted inputs first.

    Args:
        model: A grammar with weights or a ranking.
        observed: Observations as for `fit`, or tableaux with frequencies.

    Returns:
        `input`, `form`, `count`, `observed` and `predicted`, for the observed forms and the three
        likeliest. `deviance` is the input's G²: twice the log-likelihood that the grammar loses
        against the observed shares. With covariates or speakers, `predicted` is a mean over the
        input's responses.

    Raises:
        InputError: If the observations are faulty, or every count is 0.
    """
    model = getattr(model, "model", model)
    if not isinstance(observed, Tableaux):
        check_counts_named(as_table(observed, "form"), model.effects.covariates)
    table = as_table(observed_table(observed), *model.effects.covariates)
    table = table[table["count"] > 0]
    if not len(table):
        raise InputError("there is nothing to compare: every count is 0 or missing")
    given = [own for own in (*model.effects.covariates, *model.effects.random) if own in table]
    keys = list(dict.fromkeys(["input", *given]))
    items = table.groupby(keys, sort=False, as_index=False)["count"].sum()
    likeliest = model.predict(items.drop_duplicates("input")[keys], _LIKELIEST)
    forms = pd.concat([table, likeliest[likeliest["probability"] > 0].assign(count=0.0)])
    forms = _merged(model, forms)

    rows = items.merge(forms[["input", "form"]], on="input")
    expected = rows["count"] * np.exp(model.log_probabilities(rows.drop(columns="count")))
    totals = expected.groupby([rows["input"], rows["form"]], sort=False).sum().rename("expected")
    found = forms.join(totals, on=["input", "form"])
    responses = found.groupby("input")["count"].transform("sum")
    found["observed"] = found["count"] / responses
    found["predicted"] = found["expected"] / responses
    lost = rel_entr(found["count"], found.pop("expected"))
    found["deviance"] = (2 * lost.groupby(found["input"]).transform("sum")).clip(lower=0)
    found["place"], found["gap"] = pd.factorize(found["input"])[0], _gap(found)
    found = found.sort_values(["deviance", "place", "gap"], ascending=[False, True, False])
    return found.drop(columns=["place", "gap"]).reset_index(drop=True)


def plot_fit(
    model: Fit, observed: Observed, path: StrPath | None = None, *, worst: int = 5
) -> "Figure":
    """Plot the observed share of each form against the predicted one.

    Args:
        model: A grammar with weights or a ranking.
        observed: Observations as for `fit`, or tableaux with frequencies.
        path: A file to write, whose name ends in `.png`, `.pdf` or `.svg`.
        worst: How many of the worst-fitted inputs to name, in the order of `misfits`.

    Returns:
        A matplotlib figure. A dot's area grows with its input's number of responses.

    Raises:
        InputError: As `misfits` does, or if the file has another ending.
    """
    from wugsmith.eval.comparison_plot import Plot, saved

    table = misfits(model, observed)
    responses = table.groupby("input")["count"].transform("sum")
    sizes = (_LARGEST_DOT * responses / responses.max()).clip(lower=_SMALLEST_DOT)
    figure = Plot(figsize=(7, 4.2), dpi=150, layout="constrained")
    axes, key = figure.subplots(1, 2, width_ratios=[3, 2])
    axes.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
    axes.scatter(table["predicted"], table["observed"], sizes, "C0", alpha=0.45, linewidths=0)
    axes.set(xlabel="Predicted share", ylabel="Observed share", aspect="equal")
    axes.spines[["top", "right"]].set_visible(False)

    # Each input is marked at the form that is furthest out, and named beside the plot.
    marked = table[table["deviance"].round(6) > 0].drop_duplicates("input").head(max(worst, 0))
    axes.scatter(marked["predicted"], marked["observed"], sizes[marked.index], "C3", linewidths=0)
    lines, numbers = ["Worst-fitted inputs"] * bool(len(marked)), dict[tuple, list[str]]()
    for number, row in enumerate(marked.itertuples(), 1):
        spot = round(row.predicted, 2), round(row.observed, 2)
        numbers.setdefault(spot, []).append(str(number))
        label = f"/{row.input}/ → {row.form}"
        label = label if len(label) <= _LONGEST_LABEL else label[:_LONGEST_LABEL] + "…"
        lines.append(f"{number}. {label}  (G² {row.deviance:,.1f})")
    for spot, own in numbers.items():
        axes.annotate(",".join(own), spot, (5, 4), textcoords="offset points", color="C3")
    key.text(0, 1, "\n".join(lines), va="top", size=9, linespacing=1.6, parse_math=False)
    key.set_axis_off()
    return saved(figure, path)


def _merged(model: Fit, forms: pd.DataFrame) -> pd.DataFrame:
    """Each input's forms once, however they are spelled, with their summed counts."""
    readings = model.chain.spelling.readings
    keys = {
        own: own if isinstance(own, tuple) else tuple(readings(str(own)))
        for own in set(forms["form"])
    }
    kinds = pd.factorize(forms["form"].map(keys.__getitem__))[0]
    groups = forms.groupby([forms["input"].to_numpy(), kinds], sort=False)
    return groups.agg({"input": "first", "form": "first", "count": "sum"}).reset_index(drop=True)


def _gap(table: pd.DataFrame) -> pd.Series:
    """Of two forms that are equally far out, the one that was seen too often comes first."""
    difference = table["observed"] - table["predicted"]
    return difference.abs() + 1e-6 * difference
