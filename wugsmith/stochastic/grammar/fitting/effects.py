"""How weights vary between observations: by covariates, and at random by speaker or item.

Random effects are normal, and added to the weights, as in a mixed logistic regression.
Each group's effect is `scale @ z`, where z is standard normal.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.fitting.tables import distinct_columns, numbers

# A weight, or several that move together.
Term = str | Sequence[str]
# For each column of the observations, the terms that it moves. A dictionary gives them names.
Terms = Mapping[str, str | Iterable[Term] | Mapping[str, Term]]


@dataclass(frozen=True)
class Groups:
    """What is known of each group's z: a normal distribution."""

    levels: list[str]
    mean: np.ndarray  # (groups, terms)
    spread: np.ndarray  # (groups, terms, terms), lower triangular

    @classmethod
    def unseen(cls, levels: list[str], terms: int) -> "Groups":
        return cls(
            levels, np.zeros((len(levels), terms)), np.tile(np.eye(terms), (len(levels), 1, 1))
        )

    def draws(self, noise: np.ndarray) -> np.ndarray:
        """From (terms, draws) or (groups, terms, draws) to (groups, terms, draws)."""
        return self.mean[:, :, None] + self.spread @ noise


@dataclass(frozen=True)
class Contexts:
    """The distinct combinations of covariates and groups among some rows."""

    of_row: np.ndarray
    covariates: np.ndarray  # (slopes, contexts)
    groups: dict[str, np.ndarray]  # column -> each context's group


class _Slope(NamedTuple):
    column: str
    level: str | None
    label: str

    def __str__(self) -> str:
        cause = self.column if self.level is None else f"{self.column} = {self.level}"
        return f"{cause} × {self.label}"


def _levels(cells: pd.Series) -> list[str]:
    """A column of pandas' categories, or one without any number, is a category.

    One with some numbers is a faulty column of numbers, and is refused as that.
    """
    if isinstance(cells.dtype, pd.CategoricalDtype):
        levels = list(map(str, cells.cat.remove_unused_categories().cat.categories))
    elif pd.to_numeric(cells.replace(",", ".", regex=True), errors="coerce").isna().all():
        levels = sorted(set(cells.astype(str)))
    else:
        return []
    if len(levels) < 2:
        raise InputError(f"the covariate {quote(cells.name)} has only one value")
    return levels


class Effects:
    """The layout of the parameters: weights, slopes, each grouping's scale, the lapse's logit.

    `categories` gives the levels of the covariates that are no numbers. The first level has the
    weights themselves, and each other has a slope of its own.
    """

    def __init__(
        self,
        names: Sequence[str],
        covariates: Terms,
        random: Terms,
        lapse: bool | float,
        correlated: bool = True,
        categories: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        if not (lapse is True or 0 <= lapse < 1):
            raise InputError(f"lapse must be True, or a rate from 0 up to 1, not {lapse}")
        self.names, self.given_lapse, self.fits_lapse = list(names), lapse, lapse is True
        self.covariates, self.random = self._checked(covariates), self._checked(random)
        self.categories = {column: list(own) for column, own in (categories or {}).items()}
        self._slopes = [
            _Slope(column, level, label)
            for column, terms in self.covariates.items()
            for level in self.categories.get(column, [None, None])[1:]
            for label in terms
        ]
        self.fixed = [*names, *map(str, self._slopes)]
        self._sloped = self._loadings([self.covariates[s.column][s.label] for s in self._slopes])
        self.loadings = {by: self._loadings([*terms.values()]) for by, terms in self.random.items()}
        self.correlated, entries = correlated, lower if correlated else np.diag_indices
        self.scale_entries = {column: entries(len(terms)) for column, terms in self.random.items()}
        self.scale_slices, self.size = {}, len(self.fixed)
        for column, (rows, _) in self.scale_entries.items():
            start, self.size = self.size, self.size + len(rows)
            self.scale_slices[column] = slice(start, self.size)
        is_diagonal = [rows == columns for rows, columns in self.scale_entries.values()]
        self.deviations = len(self.fixed) + np.flatnonzero(np.concatenate([[], *is_diagonal]))
        self.size += self.fits_lapse

    def without_random(self) -> "Effects":
        """The same covariates and lapse."""
        return Effects(
            self.names, self.covariates, {}, self.given_lapse, categories=self.categories
        )

    def for_table(self, table: pd.DataFrame) -> "Effects":
        """The same, with the levels of the covariates that a table gives as categories."""
        categories = {column: _levels(table[column]) for column in self.covariates}
        found = {column: levels for column, levels in categories.items() if levels}
        settings = (self.covariates, self.random, self.given_lapse, self.correlated)
        return Effects(self.names, *settings, found)

    def _checked(self, terms: Terms) -> dict[str, dict[str, list[str]]]:
        if not isinstance(terms, Mapping):
            raise InputError("map each column to the weights that it moves: {'speaker': ['Max']}")
        checked = {}
        for column, given in terms.items():
            if not isinstance(given, Mapping):
                given = {" & ".join(_members(term)): term for term in _members(given)}
            checked[column] = {label: _members(term) for label, term in given.items()}
            if not checked[column]:
                raise InputError(f"name the weights that {quote(column)} moves")
            check_names((name for term in checked[column].values() for name in term), self.names)
        return checked

    def _loadings(self, terms: list[list[str]]) -> np.ndarray:
        rows = [[name in term for term in terms] for name in self.names]
        return np.array(rows, dtype=float).reshape(len(self.names), len(terms))

    def contexts(self, table: pd.DataFrame, groups: Mapping[str, np.ndarray]) -> Contexts:
        values = [self._values(table, slope) for slope in self._slopes]
        distinct, of_row = distinct_columns([np.zeros(len(table)), *values, *groups.values()])
        levels = distinct[1 + len(values) :].astype(int)
        return Contexts(
            of_row, distinct[1 : 1 + len(values)], dict(zip(groups, levels, strict=True))
        )

    def _values(self, table: pd.DataFrame, slope: _Slope) -> np.ndarray:
        if slope.level is None:
            return numbers(table, slope.column)
        cells, known = table[slope.column].astype(str), self.categories[slope.column]
        for row, cell in cells[~cells.isin(known)].items():
            raise InputError(
                f"row {row}: {slope.column} is {quote(cell)}, "
                f"but the fit knows only {', '.join(known)}"
            )
        return (cells == slope.level).to_numpy(float)

    def scale(self, theta: np.ndarray, column: str) -> np.ndarray:
        matrix = np.zeros((len(self.random[column]),) * 2)
        matrix[self.scale_entries[column]] = theta[self.scale_slices[column]]
        return matrix

    def lapse(self, theta: np.ndarray) -> float:
        return float(expit(theta[self.size - 1]) if self.fits_lapse else self.given_lapse)

    def weights(
        self, theta: np.ndarray, contexts: Contexts, z: Mapping[str, np.ndarray]
    ) -> np.ndarray:
        """Shape (constraints, contexts, draws), given draws (groups, terms, draws) of each z."""
        base, slopes = np.split(theta[: len(self.fixed)], [len(self.names)])
        weights = (base[:, None] + (self._sloped * slopes) @ contexts.covariates)[:, :, None]
        for column, draws in z.items():
            shifts = self.loadings[column] @ self.scale(theta, column) @ draws
            weights = weights + shifts[contexts.groups[column]].swapaxes(0, 1)
        return weights

    def fixed_gradient(self, to_weights: np.ndarray, contexts: Contexts) -> np.ndarray:
        by_context = to_weights.sum(axis=2)
        to_slopes = ((self._sloped.T @ by_context) * contexts.covariates).sum(axis=1)
        return np.concatenate([by_context.sum(axis=1), to_slopes])

    def fixed_information(self, by_context: np.ndarray, contexts: Contexts) -> np.ndarray:
        """From each context's information about its weights to that about weights and slopes."""
        if not self._slopes:
            return by_context.sum(axis=0)
        own = np.broadcast_to(np.eye(len(self.names)), by_context.shape)
        jacobian = np.concatenate([own, self._sloped * contexts.covariates.T[:, None]], axis=2)
        return np.tensordot(jacobian, by_context @ jacobian, axes=([0, 1], [0, 1]))

    def through_slopes(self, by_weight: np.ndarray, contexts: Contexts) -> np.ndarray:
        """From derivatives (contexts, any, weights) to those for the slopes."""
        return by_weight @ self._sloped * contexts.covariates.T[:, None]

    def units(self, of_weights: np.ndarray, contexts: Contexts) -> np.ndarray:
        """For each parameter, about how much harmony changes when it does by 1."""
        sizes = np.sqrt((contexts.covariates**2).mean(axis=1))
        of_slopes = (self._sloped.T * of_weights).max(axis=1) * np.where(sizes > 0, sizes, 1)
        return np.concatenate([of_weights, of_slopes, np.ones(self.size - len(self.fixed))])


def check_names(given: Iterable[str], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"{quote(name)} is not a weight; choose from {', '.join(known)}")


def _members(given: Iterable[Any]) -> list[Any]:
    return [given] if isinstance(given, str) else list(given)


@cache
def lower(size: int) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = np.tril_indices(size)
    return rows, columns


def triangular(entries: np.ndarray, size: int) -> np.ndarray:
    matrices = np.zeros((*entries.shape[:-1], size, size))
    matrices[..., *lower(size)] = entries
    return matrices


@cache
def normal_points(dimensions: int, n: int) -> np.ndarray:
    """Evenly spread points (dimensions, n) whose mean and covariance are exactly standard."""
    from scipy.stats import qmc

    half = ndtri(qmc.Sobol(dimensions, rng=0).random(n // 2)).T
    points = np.hstack([half, -half])
    values, vectors = np.linalg.eigh(points @ points.T / n)
    return (vectors / np.sqrt(values)) @ vectors.T @ points


def spanning(weights: np.ndarray) -> np.ndarray:
    """A few vectors that stand for a cloud of weights (constraints, ...): its middle first.

    The others lie two standard deviations out, both ways along its widest axes.
    """
    most_axes, least_deviation = 3, 0.25
    cloud = weights.reshape(len(weights), int(np.prod(weights.shape[1:]))).T
    middle = cloud.mean(axis=0)
    variances, axes = np.linalg.eigh((cloud - middle).T @ (cloud - middle) / len(cloud))
    is_wide = variances > least_deviation**2
    reaches = (2 * axes[:, is_wide] * np.sqrt(variances[is_wide])).T[-most_axes:]
    return np.vstack([middle, middle + reaches, middle - reaches])
