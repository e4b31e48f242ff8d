"""The curvature of a loss with random effects, which has the shape of an arrow.

The parameters interact with every group's variables, but groups hardly interact with each other.
Knowing that lets one step move a weight and, the other way, the effects of all well-known groups.
Without it a fit creeps along that valley for thousands of steps.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wugsmith.stochastic.grammar.fitting.effects import Contexts, Effects, Groups, lower


class Shaft(NamedTuple):
    """One grouping's part: where its variables are, and each group's two blocks."""

    places: slice
    own: np.ndarray  # (groups, variables, variables)
    cross: np.ndarray  # (groups, variables, parameters)

    def of(self, vectors: np.ndarray) -> np.ndarray:
        """Its rows of some columns, by group."""
        return vectors[self.places].reshape(*self.own.shape[:2], -1)


@dataclass(frozen=True)
class Arrow:
    """A `Curvature` for the optimiser. `dense` is the parameters' own block."""

    dense: np.ndarray
    shafts: list[Shaft]
    _inverses: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = field(default_factory=list)

    def plus(self, diagonal: np.ndarray) -> "Arrow":
        """With more on its diagonal."""
        shafts = [
            shaft._replace(own=shaft.own + shaft.of(diagonal) * np.eye(shaft.own.shape[1]))
            for shaft in self.shafts
        ]
        return Arrow(self.dense + np.diag(diagonal[: len(self.dense)]), shafts)

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """Its product with a vector, or with columns."""
        columns, size = vectors.reshape(len(vectors), -1), len(self.dense)
        parts = [self.dense @ columns[:size]]
        for shaft in self.shafts:
            cross = shaft.cross.reshape(-1, size)
            parts[0] += cross.T @ columns[shaft.places]
            own = (shaft.own @ shaft.of(columns)).reshape(len(cross), -1)
            parts.append(own + cross @ columns[:size])
        return np.concatenate(parts).reshape(vectors.shape)

    def solve(self, is_free: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """The inverse of `times` among the free variables, by eliminating the groups first.

        A group's variables must be all free or all held, and stay so.
        """
        columns, size = vectors.reshape(len(vectors), -1), len(self.dense)
        if not self._inverses:
            for shaft in self.shafts:
                inverse = np.linalg.inv(shaft.own) * shaft.of(is_free)[:, :1]
                response = (inverse @ shaft.cross).reshape(-1, size)
                self._inverses.append(
                    (inverse, response, shaft.cross.reshape(-1, size).T @ response)
                )
        reduced, pull, alone = self.dense, columns[:size], []
        for shaft, (inverse, response, absorbed) in zip(self.shafts, self._inverses, strict=True):
            reduced, pull = reduced - absorbed, pull - response.T @ columns[shaft.places]
            alone.append((inverse @ shaft.of(columns)).reshape(len(response), -1))
        [free], parameters = np.nonzero(is_free[:size]), np.zeros_like(pull)
        parameters[free] = np.linalg.solve(reduced[np.ix_(free, free)], pull[free])
        each = zip(alone, self._inverses, strict=True)
        groups = [own - response @ parameters for own, (_, response, _) in each]
        return np.concatenate([parameters, *groups]).reshape(vectors.shape)


def add_grouping(
    dense: np.ndarray,
    effects: Effects,
    column: str,
    scale: np.ndarray,
    groups: Groups,
    with_weights: np.ndarray,
    is_coupled: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """The Gauss-Newton blocks of one grouping. Those of its scale are added to `dense`.

    A group's effect is `scale @ (mean + spread @ noise)`. So each variable moves the effect along
    some direction, either always or in proportion to one coordinate of the noise.

    Args:
        dense: The parameters' block.
        effects: The layout of the parameters.
        column: The grouping.
        scale: Its scale.
        groups: Its groups' means and spreads.
        with_weights: Each group's information, between its terms and then its terms and all the
            fixed effects: (groups, terms, terms + fixed).
        is_coupled: Whether to keep its interaction with the fixed effects. Keeping that of two
            groupings, and not theirs with each other, could make the curvature negative.

    Returns:
        Each group's own block, and its block with the parameters.
    """
    n, d = groups.mean.shape
    about_terms, with_fixed = with_weights[:, :, :d], with_weights[:, :, d:] * is_coupled
    (term, coordinate), entries = effects.scale_entries[column], effects.scale_slices[column]
    row, noise = lower(d)
    fixed = slice(len(effects.fixed))

    moments = groups.mean[:, :, None] * groups.mean[:, None] + groups.spread @ groups.spread.mT
    pairs = about_terms[:, term][:, :, term] * moments[:, coordinate][:, :, coordinate]
    dense[entries, entries] = pairs.sum(axis=0)
    dense[entries, fixed] = (with_fixed[:, term] * groups.mean[:, coordinate, None]).sum(axis=0)
    dense[fixed, entries] = dense[entries, fixed].T

    with_terms = scale.T @ about_terms
    about_z = with_terms @ scale + np.eye(d)
    own = np.zeros((n, d + len(row), d + len(row)))
    own[:, :d, :d] = about_z
    own[:, d:, d:] = about_z[:, row][:, :, row] * (noise[:, None] == noise)
    on_diagonal = d + np.flatnonzero(row == noise)
    own[:, on_diagonal, on_diagonal] += np.diagonal(groups.spread, axis1=1, axis2=2) ** -2.0

    cross = np.zeros((n, d + len(row), len(dense)))
    cross[:, :d, fixed] = scale.T @ with_fixed
    cross[:, :d, entries] = with_terms[:, :, term] * groups.mean[:, None, coordinate]
    cross[:, d:, entries] = (
        with_terms[:, row][:, :, term] * groups.spread.mT[:, noise][:, :, coordinate]
    )
    return own, cross


def by_group(
    effects: Effects,
    column: str,
    by_context: np.ndarray,
    contexts: Contexts,
    to_groups: sparse.csc_array,
) -> np.ndarray:
    """From each context's information about its weights to `add_grouping`'s `with_weights`."""
    loadings = effects.loadings[column]
    with_weights = loadings.T @ by_context
    with_slopes = effects.through_slopes(with_weights, contexts)
    joined = np.concatenate([with_weights @ loadings, with_weights, with_slopes], axis=2)
    return (to_groups @ joined.reshape(len(joined), -1)).reshape(-1, *joined.shape[1:])
