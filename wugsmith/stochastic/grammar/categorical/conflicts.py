"""A smallest set of data that no grammar derives together."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import scipy

from wugsmith.stochastic.grammar.categorical.regions import Region
from wugsmith.stochastic.grammar.categorical.search import Datum, OutOfStepsError, Search

# So many sets are tried in search of a smaller conflict.
_ROUNDS = 200


class Conflict(NamedTuple):
    """Data that conflict, and whether it was shown that no fewer do."""

    data: list[Datum]
    is_smallest: bool


def smallest_conflict(search: Search, data: Sequence[Datum]) -> Conflict:
    """The conflict among data for which a search has just failed.

    Every grammar gets some datum of a conflict wrong. So a conflict has a member in each grammar's
    errors, and the smallest set that does is a lower bound. Either that set conflicts, or a grammar
    for it has errors that raise the bound (Ignatiev et al. 2015).
    """
    found = list(search.tried)
    with suppress(OutOfStepsError):
        for datum in found[::-1]:
            others = [own for own in found if own != datum]
            if datum in found and not search.solve(others):
                found = list(search.tried)
        for datum in data if len(found) > 1 else ():
            if not search.solve([datum]):
                return Conflict([datum], True)
        # Most often one datum is the odd one out, and one other shows it.
        for odd in found if len(found) > 2 else ():
            if other := _partner(search, odd, data):
                return Conflict([odd, other], True)
        errors: list[list[bool]] = []
        suspects: list[Datum] = []
        for _ in range(_ROUNDS):
            if max(len(suspects), 2) >= len(found):
                return Conflict(found, True)
            region = search.solve(suspects)
            if not region:
                return Conflict(suspects, True)
            wrong = _fewest_errors(search, region, data, suspects)
            errors.append([datum in wrong for datum in data])
            suspects = [data[place] for place in _hitting_set(np.array(errors))]
    return Conflict(found, False)


def _partner(search: Search, odd: Datum, data: Sequence[Datum]) -> Datum | None:
    """A datum that conflicts with one that is derivable. A grammar for the one gets it wrong."""
    region = search.solve([odd])
    assert region
    errors = search.errors(region.example(), data)
    return next((other for other in errors if not search.solve([odd, other])), None)


def _fewest_errors(
    search: Search, region: Region, data: Sequence[Datum], right: Sequence[Datum]
) -> set[Datum]:
    """The errors of a grammar that gets some data right, and then as many more as come easily."""
    right, tried = list(right), set(right)
    while datum := next(search.errors(region.example(), [d for d in data if d not in tried]), None):
        tried.add(datum)
        if narrower := search.solve([datum, *right], region):
            region, right = narrower, [*right, datum]
    return set(search.errors(region.example(), [d for d in data if d not in right]))


def _hitting_set(sets: np.ndarray) -> np.ndarray:
    """The fewest columns that have a member of each row."""
    used = np.flatnonzero(sets.any(axis=0))
    ones = np.ones(len(used))
    each_is_hit = scipy.optimize.LinearConstraint(sets[:, used], lb=1)
    found = scipy.optimize.milp(ones, constraints=each_is_hit, integrality=ones)
    return used[found.x > 0.5]
