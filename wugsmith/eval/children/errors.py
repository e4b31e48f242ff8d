"""What a model's errors are like, and how they compare with children's."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from wugsmith.data.children.files import checked
from wugsmith.data.children.nouns import Cell, Lexicon, plain
from wugsmith.errors import InputError, quote
from wugsmith.eval.children.error_types import CORRECT, ERROR_TYPES, STEM_ERROR, WRONG_CLASS
from wugsmith.eval.children.protocol import ChildModel

_LISTED = 100
_DIRECTIONS = ["over_regularised", "over_irregularised", "to_more_frequent", "to_less_frequent"]
_OTHER_NAMES = {
    "nominative": "bare_nominative",
    "another_case": "other_case",
    "stem": "stem_error",
    "phonological_slip": "slip",
}


def expected_errors(model: ChildModel, items: pd.DataFrame) -> pd.DataFrame:
    """Give each item the probability of each type of error, and of each direction.

    An error of class or stem is `over_regularised` if more nouns make its change than make the
    right one, and `over_irregularised` if fewer. Another form of the noun goes `to_more_frequent`
    or `to_less_frequent`. `rivals_more_frequent` and `rivals_less_frequent` are what these two
    would be if the child picked among the noun's forms blindly.

    Args:
        model: A fitted `NoisyRetrieval`.
        items: As from `read_rates`. Rates are not needed.

    Returns:
        A row for each item. `unlisted` is the probability past the 100 likeliest forms, which has
        no type.

    Raises:
        InputError: An item is invalid, or has no known form.
    """
    lexicon = model.lexicon
    cells, right = lexicon.cells(items), lexicon.right_forms(items)
    lists = model.predict(items.reset_index(drop=True), _LISTED)
    columns = [*ERROR_TYPES, *_DIRECTIONS, "rivals_more_frequent", "rivals_less_frequent"]
    rows = [dict.fromkeys(columns, 0.0) for _ in cells]
    errors = lists.loc[lists.error_type != CORRECT, ["form", "probability", "error_type"]]
    for n, form, probability, label in errors.itertuples():
        rows[n][label] += probability
        for column, share in _directions(lexicon, cells[n], right[n], plain(form), label).items():
            rows[n][column] += share * probability
    listed = lists.probability.groupby(level=0).sum().to_numpy()
    return pd.DataFrame(rows, items.index, columns).assign(unlisted=np.maximum(1 - listed, 0))


def error_profile(errors: pd.DataFrame) -> pd.Series:
    """Sum up a model's errors over all items.

    Args:
        errors: From `expected_errors`.

    Returns:
        The `error_rate`, and then each column as a share of the errors that have a type.
    """
    typed = errors[list(ERROR_TYPES)].to_numpy().sum()
    rate = pd.Series({"error_rate": (typed + errors.unlisted.sum()) / len(errors)})
    return pd.concat([rate, errors.sum() / (typed or np.nan)])


def compare_error_types(
    profile: pd.Series, counts: Mapping[str, float] | pd.Series
) -> pd.DataFrame:
    """Set children's counts of each type of error beside the model's shares.

    Args:
        profile: From `error_profile`.
        counts: By type. One that is left out was not coded, so both sides are shares of the types
            given.

    Returns:
        A row for each type, with Wilson 95% intervals. `attrs` holds the total variation
        `distance`, and a G-test: `g` and `p_value`.

    Raises:
        InputError: A type is unknown, or there are under two types or no errors.
    """
    from scipy.stats import power_divergence
    from statsmodels.stats.proportion import proportion_confint

    given = pd.Series(counts).rename_axis("type").reset_index(name="count")
    given = checked(given, ["type", "count"])
    seen = given["count"].groupby(given.type.map(_type)).sum()
    seen = seen[[name for name in ERROR_TYPES if name in seen]]
    if len(seen) < 2 or not (total := seen.sum()):
        raise InputError("a comparison needs two types of error or more, and at least one error")
    shares = profile[seen.index] / profile[seen.index].sum()
    low, high = proportion_confint(seen, total, method="wilson")
    columns = {"count": seen, "children": seen / total, "low": low, "high": high, "model": shares}
    table = pd.DataFrame(columns).rename_axis("error_type").reset_index()
    g, p = power_divergence(seen, np.maximum(total * shares, 1e-12), lambda_="log-likelihood")
    distance = (table.children - table.model).abs().sum() / 2
    table.attrs = {"distance": float(distance), "g": float(g), "p_value": float(p)}
    return table


def _type(name: str) -> str:
    key = re.sub(r"[\s-]+", "_", name.strip().casefold())
    if (key := _OTHER_NAMES.get(key, key)) not in (CORRECT, *ERROR_TYPES):
        raise InputError(f"{quote(name)} is not a type of error; use {', '.join(ERROR_TYPES)}")
    return key


def _directions(
    lexicon: Lexicon, cell: Cell, right: str, said: str, label: str
) -> dict[str, float]:
    if label in (WRONG_CLASS, STEM_ERROR):
        gain = lexicon.type_frequency(cell, said) - lexicon.type_frequency(cell, right)
        return {"over_regularised": gain > 0, "over_irregularised": gain < 0}
    if said not in (rivals := lexicon.other_forms(cell)):
        return {}
    own = lexicon.forms(cell).get(right, 0)
    return {
        "to_more_frequent": rivals[said] > own,
        "to_less_frequent": rivals[said] < own,
        "rivals_more_frequent": sum(n > own for n in rivals.values()) / len(rivals),
        "rivals_less_frequent": sum(n < own for n in rivals.values()) / len(rivals),
    }
