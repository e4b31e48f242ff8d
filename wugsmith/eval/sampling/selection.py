"""Samples of languages."""

import warnings
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.typology.features import Typology
from wugsmith.data.typology.sources import Source, load_typology
from wugsmith.errors import InputError, choose, quote
from wugsmith.eval.sampling.measures import Names, languages_of, spread, warn_left_out
from wugsmith.eval.sampling.search import Goal, furthest

METHODS = ("maxsum", "maxmin", "random", "stratified", "wals100", "wals200")
Strata: TypeAlias = str | Mapping[str, float] | pd.Series


def select(
    k: int | None = None,
    method: str = "maxsum",
    source: Source | None = None,
    among: Names | None = None,
    have: Names = (),
    by: Strata = "family",
    bins: int = 5,
    seed: int = 0,
) -> pd.DataFrame:
    """Choose a sample of languages.

    Args:
        k: How many to choose, after those that you `have`.
        method: Such as `maxsum`, `maxmin`, `stratified` or `random`.
        source: The database of features: a name such as `grambank` or `wals`, or data of your own.
        among: The languages to choose from, or the name of a data set.
        have: The languages that are in the sample already, or the name of a data set.
        by: What a stratified sample takes turns among: a column such as `family`, or a value for
            each language.
        bins: How many strata to make, if those values are numbers.
        seed: The same seed gives the same result.

    Returns:
        A row for each language. `attrs` holds `mpd` and `smallest_distance`.

    Raises:
        InputError: A method or a language is unknown, or `k` is out of range.
    """
    choose(dict.fromkeys(METHODS), method, "method")
    is_wals, rng = method.startswith("wals"), np.random.default_rng(limits.check_seed(seed))
    typology = load_typology(("wals" if is_wals else "grambank") if source is None else source)
    held = typology.find(languages_of(have))
    pool = typology.pool if among is None else typology.find(languages_of(among))
    if is_wals:
        listed = languages_of(method)
        allowed = set(listed if among is None else pool)
        pool = [code for code in listed if code in allowed]
    elif method == "stratified":
        strata = _strata(typology, by, bins, pool + held)
        if among is None and not isinstance(by, str):
            pool = strata.index.tolist()
        if lacking := set(pool).difference(strata.index):
            warnings.warn(
                f"{len(lacking):,} languages have no stratum, and are left out", stacklevel=2
            )
        pool = [code for code in pool if code not in lacking]
    elif method != "random":
        if not typology.frame:
            raise InputError(f"{typology.name} has no features; sample at random, or by strata")
        frame = set(typology.frame)
        if among is not None:
            warn_left_out(typology, [c for c in pool if c not in frame], "too few features")
        pool = [code for code in pool if code in frame]
    pool = [code for code in pool if code not in held]
    k = len(pool) if k is None and is_wals else k
    if not isinstance(k, int | np.integer) or not 1 <= k <= len(pool):
        raise InputError(f"k must be from 1 to {len(pool):,}, the size of the pool, not {k}")

    if method in ("maxsum", "maxmin"):
        chosen = _diverse(typology, pool, held, k, method, rng)  # type: ignore[arg-type]
    else:
        order = pd.Index(pool)[rng.permutation(len(pool))]
        if method == "stratified":
            order = _in_turn(strata[order], strata.reindex(held), rng)
        chosen = order[:k].tolist()
    table = typology.describe(held + sorted(chosen)).reset_index()
    table = table.assign(added=~table.glottocode.isin(held)) if held else table
    table.attrs = spread(typology, held + chosen)
    return table


def _diverse(
    typology: Typology,
    pool: list[str],
    held: list[str],
    k: int,
    goal: Goal,
    rng: np.random.Generator,
) -> list[str]:
    fixed = typology.described(held)
    # Languages with nothing in common are not known to differ.
    distances = np.nan_to_num(typology.distances(pool + fixed))
    places = list(range(len(pool), len(distances)))
    return [pool[place] for place in furthest(distances, k, places, goal, rng)]


def _strata(typology: Typology, by: Strata, bins: int, codes: list[str]) -> pd.Series:
    """The stratum of each of these languages that has one, or of each that has a number."""
    if isinstance(by, str):
        if by not in ("family", "genus", "macroarea"):
            raise InputError(f"stratify by family, genus, macroarea or numbers, not {quote(by)}")
        strata = typology.describe(list(dict.fromkeys(codes)))[by]
        return strata[strata != ""]
    numbers = pd.Series(by, dtype=float).dropna()
    if numbers.empty or bins < 1:
        raise InputError("strata of a measure need some numbers, and at least one bin")
    numbers = numbers.groupby([typology.find([name])[0] for name in numbers.index]).mean()
    return pd.cut(numbers, bins, labels=False)


def _in_turn(strata: pd.Series, taken: pd.Series, rng: np.random.Generator) -> pd.Index:
    """No stratum gets a second language before each has one. Their order is random, not by size."""
    turns = strata.groupby(strata).cumcount() + strata.map(taken.value_counts()).fillna(0)
    codes, levels = pd.factorize(strata)
    return strata.index[np.lexsort((rng.permutation(len(levels))[codes], turns))]
