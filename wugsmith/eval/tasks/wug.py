"""How well the judgements of a wug test's forms follow people's, by type of form.

A `score` is set against people's `rating`, and a `probability` against their `production`.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from wugsmith.data.files.table import StrPath
from wugsmith.errors import InputError, quote
from wugsmith.eval.tasks import ratings
from wugsmith.eval.tasks.inflection import INFLECTION

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from wugsmith.model import Model

_PREDICTORS = {"rating": "score", "production": "probability"}
_ALL = "all"


class _Part(NamedTuple):
    response: str
    name: str
    rows: pd.DataFrame


def judge(model: "Model", items: pd.DataFrame) -> pd.DataFrame:
    """Have any inflector judge the forms of a wug test.

    Args:
        model: A fitted model.
        items: With `lemma`, `tags` and `form`, and any other columns.

    Returns:
        The table, with the model's `goodness` as `score`, and its `probability`.

    Raises:
        InputError: The model is not fitted, or a row is invalid.
    """
    probabilities = np.exp(model.log_probabilities(items))
    return items.assign(score=model.goodness(items), probability=probabilities)


def correlate_judgements(
    judged: pd.DataFrame, by: str | None = None, seed: int = 0
) -> pd.DataFrame:
    """Correlate a model's judgements with people's.

    Args:
        judged: With `lemma`, and `score` beside `rating`, or `probability` beside `production`,
            or both pairs. Rows without a response are left out of its correlations.
        by: The column that divides the forms. By default `type`, if there is one.
        seed: The same seed gives the same intervals.

    Returns:
        A row for each `response` and `type`, of which the first is `all`: the number of forms
        `n`, `pearson_r` and `spearman_r`, and their 95% intervals from resampling lemmas.

    Raises:
        InputError: There are no responses, one is not a number, or there is no column `by`.
    """
    rows = []
    for response, name, part in _parts(judged, by):
        scores = ratings.score(
            INFLECTION, part.assign(score=part[_PREDICTORS[response]], rating=part[response])
        )
        row = {"response": response, by or "type": name, "n": len(part)}
        for metric in ("pearson", "spearman"):
            around = scores.interval(f"{metric}_r", seed)
            ends = {f"{metric}_low": around.low, f"{metric}_high": around.high}
            row |= {f"{metric}_r": around.estimate, **ends}
        rows.append(row)
    return pd.DataFrame(rows)


def plot_judgements(
    judged: pd.DataFrame, path: StrPath | None = None, by: str | None = None
) -> "Figure":
    """Plot people's responses against the model's, with a colour for each type of form.

    Args:
        judged: As for `correlate_judgements`.
        path: A .png, .pdf or .svg file to write.
        by: As for `correlate_judgements`.

    Returns:
        The figure. Its legend gives Pearson's r with its interval.

    Raises:
        InputError: As for `correlate_judgements`, or the file's name has another ending.
    """
    from wugsmith.eval.comparison_plot import Plot, saved  # Matplotlib is slow to import.

    table = correlate_judgements(judged, by)
    responses = list(dict.fromkeys(table.response))
    figure = Plot(figsize=(4.6 * len(responses), 4.6), dpi=150, layout="constrained")
    panels = dict(zip(responses, figure.subplots(1, len(responses), squeeze=False)[0], strict=True))
    is_divided = len(table) > len(responses)
    for (response, name, part), row in zip(_parts(judged, by), table.itertuples(), strict=True):
        axes, predictor = panels[response], _PREDICTORS[response]
        label = f"{name}: r = {row.pearson_r:.2f} [{row.pearson_low:.2f}, {row.pearson_high:.2f}]"
        if is_divided and not axes.get_title():
            axes.set_title(label, fontsize="medium")
            continue
        axes.scatter(part[predictor], part[response], s=16, label=label.replace("$", r"\$"))
        axes.set(xlabel=f"The model's {predictor}", ylabel=f"People's {response}")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.15))
    return saved(figure, path)


def _parts(judged: pd.DataFrame, by: str | None) -> Iterator[_Part]:
    if by is not None and by not in judged:
        raise InputError(f"the table needs a column named {quote(by)}")
    by = by or ("type" if "type" in judged else None)
    responses = [name for name in _PREDICTORS if name in judged and judged[name].notna().any()]
    if not responses:
        raise InputError("there is nothing to correlate with: give a column rating or production")
    for response in responses:
        if _PREDICTORS[response] not in judged:
            raise InputError(f"a {response} needs the model's {_PREDICTORS[response]} beside it")
        answered = judged[judged[response].notna()]
        yield _Part(response, _ALL, answered)
        for name, part in answered.groupby(by, sort=False) if by else ():
            yield _Part(response, str(name), part)
