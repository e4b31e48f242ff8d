"""Comparing fitted grammars by likelihood."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from wugsmith.data.grammar.observations import Observations, named
from wugsmith.errors import InputError, quote
from wugsmith.progress import progress

DRAWS = 4000
# Log-likelihoods within this many nats of their maximum change a p-value by little.
_NEGLIGIBLE = 0.1


class Fitted(Protocol):
    """What a comparison asks of a fit."""

    llf: float
    nobs: float
    df_model: int
    aic: float
    bic: float
    shrinkage: float | None

    def is_nested_in(self, other: Any, /) -> bool: ...

    def log_probabilities(self, items: pd.DataFrame, /) -> np.ndarray:
        """Of each row alone."""

    def joint_log_likelihood(self, items: pd.DataFrame, by: str, /) -> pd.Series:
        """Of each group's rows together, indexed by the group's name as text."""


@dataclass(frozen=True)
class LikelihoodRatio:
    statistic: float
    df: int
    p_value: float


def compare(
    fits: Mapping[str, Fitted],
    held_out: Observations | None = None,
    *,
    by: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """One row for each grammar, best first: by held-out likelihood if there is any, else by BIC.

    Held-out losses are in nats per response. `nll_marginal` takes each response alone, and
    `nll_joint` takes each speaker's together. `difference` is the joint loss less the best
    grammar's, and `low` and `high` are its 95% interval from resampling the groups in column
    `by`: speakers where there are any, and else inputs.
    """
    _check_named(fits, "llf", "fits")
    _check_same_data(fits)
    table = pd.DataFrame(
        [(name, fit.df_model, fit.llf, fit.aic, fit.bic) for name, fit in fits.items()],
        columns=["grammar", "parameters", "log_likelihood", "aic", "bic"],
    )
    table["delta_bic"] = table["bic"] - table["bic"].min()
    if held_out is None:
        return table.sort_values("bic", kind="stable", ignore_index=True)
    held_out = named(held_out)
    by = _grouping(held_out, by)
    losses = {name: _losses(fit, held_out, by) for name, fit in fits.items()}
    return _ranked(table, losses, seed)


def cross_validate(
    grammars: Mapping[str, Any],
    observations: Observations,
    *,
    by: str | None = None,
    folds: int = 5,
    seed: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """As `compare`, with every speaker or item held out once. `options` go to each `fit`."""
    _check_named(grammars, "fit", "grammars")
    observations = named(observations)
    by = _grouping(observations, by)
    groups, levels = pd.factorize(observations[by].astype(str), sort=True)
    if min(folds, len(levels)) < 2:
        raise InputError(f"cross-validation needs at least 2 folds and 2 values of {quote(by)}")
    fold = (np.random.default_rng(seed).permutation(len(levels)) % folds)[groups]
    losses = {
        name: pd.concat(
            _losses(grammar.fit(observations[fold != i], **options), observations[fold == i], by)
            for i in np.unique(fold)
        )
        for name, grammar in progress(grammars.items(), "grammar")
    }
    return _ranked(pd.DataFrame({"grammar": list(grammars)}), losses, seed)


def likelihood_ratio_test(first: Fitted, second: Fitted) -> LikelihoodRatio:
    """Test a grammar against one with more weights. It is conservative for weights bounded at 0.

    Args:
        first: A fit.
        second: A fit to the same data, whose weights include the first's or are among them.

    Returns:
        The statistic, its degrees of freedom and the p-value.

    Raises:
        InputError: If the grammars are not nested, or if a fit is not at the maximum of its
            likelihood: because of its prior, or because the larger one fits worse.
    """
    smaller, larger = sorted([first, second], key=lambda fit: fit.df_model)
    _check_same_data({"the first": first, "the second": second})
    if type(smaller) is not type(larger) or not smaller.is_nested_in(larger):
        raise InputError(
            "the likelihood-ratio test needs nested grammars: one architecture and GEN, and one's "
            "weights among the other's; compare these by BIC or held-out likelihood"
        )
    for name, fit in {"smaller": smaller, "larger": larger}.items():
        if fit.shrinkage is None or fit.shrinkage > _NEGLIGIBLE:
            raise InputError(
                f"the likelihood-ratio test needs maximum likelihoods, but the {name} fit's prior "
                "holds it away from that; fit both without `sigma`, or compare held-out likelihoods"
            )
    if larger.llf < smaller.llf - _NEGLIGIBLE:
        raise InputError(
            f"the larger grammar fits worse ({larger.llf:.2f} against {smaller.llf:.2f}), so it is "
            "not at its optimum or does not contain the smaller; check that constraints of one "
            "name are the same, and try more `restarts`"
        )
    statistic, df = max(2 * (larger.llf - smaller.llf), 0), larger.df_model - smaller.df_model
    return LikelihoodRatio(statistic, df, float(chdtrc(df, statistic)))


def _check_named(rivals: object, ability: str, what: str) -> None:
    given = rivals.values() if isinstance(rivals, Mapping) else ()
    if any(hasattr(rival, "submission") for rival in given):
        raise InputError("this compares grammars; for inflection, use `evaluate(...).against`")
    if not given or not all(hasattr(rival, ability) for rival in given):
        raise InputError(f"there are no {what} to compare; give a dictionary of {what} by name")


def _check_same_data(fits: Mapping[str, Fitted]) -> None:
    sizes = pd.Series({name: fit.nobs for name, fit in fits.items()}).dropna()
    if len(sizes) and not np.isclose(sizes.min(), sizes.max()):
        raise InputError(
            f"likelihoods compare only on the same data, but {sizes.idxmin()} has "
            f"{sizes.min():g} observations and {sizes.idxmax()} has {sizes.max():g}"
        )


def _grouping(table: pd.DataFrame, by: str | None) -> str:
    options = [by] if by else ["speaker", "input", "word"]
    for column in options:
        if column in table and (by or (table[column] != "").any()):
            return column
    raise InputError(f"the observations need a column named {quote(options[0])}")


def _losses(fit: Fitted, items: pd.DataFrame, by: str) -> pd.DataFrame:
    """Each group's number of responses, and its marginal and joint loss."""
    given = items["count"] if "count" in items else pd.Series(1.0, items.index)
    counts = pd.to_numeric(given, errors="coerce").to_numpy(float)
    for row in np.flatnonzero(~(np.isfinite(counts) & (counts >= 0))):
        cell = quote(given.iloc[row])
        raise InputError(f"row {items.index[row]}: count is {cell}; expected 0 or more")
    items, counts = items[counts > 0], counts[counts > 0]
    if not len(items):
        return pd.DataFrame(columns=["n", "marginal", "joint"], dtype=float)
    logs = fit.log_probabilities(items)
    if "form" in items and len(lost := items[np.isinf(logs)]):
        word, form = map(quote, lost[["input", "form"]].iloc[0])
        warnings.warn(
            f"a grammar's loss is infinite: it cannot make {form} of {word}", stacklevel=4
        )
    rows = pd.DataFrame({"n": counts, "marginal": -counts * logs})
    groups = rows.groupby(items[by].astype(str).to_numpy()).sum()
    return groups.assign(joint=-fit.joint_log_likelihood(items, by))


def _ranked(table: pd.DataFrame, losses: Mapping[str, pd.DataFrame], seed: int) -> pd.DataFrame:
    sizes = next(iter(losses.values()))["n"].to_numpy()
    if not sizes.sum():
        raise InputError("there are no held-out responses")
    joint = np.array([of["joint"] for of in losses.values()])
    table["nll_marginal"] = [of["marginal"].sum() / sizes.sum() for of in losses.values()]
    table["nll_joint"] = joint.sum(axis=1) / sizes.sum()
    rng = np.random.default_rng(seed)
    # A grammar that cannot produce a response has an infinite loss, and so has no interval.
    with np.errstate(invalid="ignore"):
        excess = joint - joint[table["nll_joint"].argmin()]
        picks = (rng.integers(len(sizes), size=len(sizes)) for _ in range(DRAWS))
        draws = [excess[:, pick].sum(axis=1) / sizes[pick].sum() for pick in picks]
        table["difference"] = excess.sum(axis=1) / sizes.sum()
        ends = np.quantile(draws, [0.025, 0.975], axis=0)
    table["low"], table["high"] = ends if len(sizes) > 1 else ends * np.nan
    return table.sort_values("nll_joint", kind="stable", ignore_index=True)
