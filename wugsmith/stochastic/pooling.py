"""Several distributions over strings as one.

The members' best candidates make a pool. Together they keep the probability that the members give
them on average, and share it out by a weighted product of experts. Any other string has the
members' average. So the result is a distribution, and no list is rescaled.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from scipy.special import log_softmax, logsumexp

from wugsmith.errors import InputError
from wugsmith.stochastic.choice import fit_choice

_FLOOR = np.log(1e-6)  # No member has a veto.
_PENALTY = 3.0

Ranking = list[tuple[Any, float]]


class Member(Protocol):
    def rank(self, inputs: Sequence[Any], k: int, /) -> list[Ranking]: ...

    def score(self, inputs: Sequence[Any], outputs: Sequence[Any], /) -> np.ndarray: ...


@dataclass(frozen=True)
class Pool:
    """`weights` has one for the average, one for each member, and one for a `judge`, if any.

    The judge gives a further score to each of an input's candidates.
    """

    members: Sequence[Member]
    depth: int  # How many candidates each member brings.
    weights: np.ndarray
    judge: Callable[[Any, list[Any]], np.ndarray] | None = None

    def fitted(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> "Pool":
        """With the weights that make `outputs` likeliest. `self.weights` are the prior's mean."""
        if not inputs:
            raise InputError("there are no development rows")
        features, wanted = [], []
        for (pool, table), right in zip(self._pools(inputs), outputs, strict=True):
            if right in pool:
                features.append(np.logaddexp(table, self._floors()))
                wanted.append(np.arange(len(pool)) == pool.index(right))
        if not features:
            raise InputError("no model has a right answer for the development data in its lists")
        return replace(self, weights=fit_choice(features, wanted, self.weights, _PENALTY))

    def rank(self, inputs: Sequence[Any], k: int) -> list[Ranking]:
        found = self._distributions(inputs)
        if k > self.depth:
            for own, (more, table) in zip(found, self._candidates(inputs, k), strict=True):
                own |= dict(zip(more, table[:, 0].tolist(), strict=True)) | own
        return [sorted(own.items(), key=lambda entry: (-entry[1], entry[0]))[:k] for own in found]

    def score(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> np.ndarray:
        distinct = list(dict.fromkeys(inputs))
        found = dict(zip(distinct, self._distributions(distinct), strict=True))
        pairs = list(zip(inputs, outputs, strict=True))
        scores = np.array([found[input_].get(output, np.nan) for input_, output in pairs])
        if outside := np.flatnonzero(np.isnan(scores)).tolist():
            rest = [inputs[i] for i in outside], [outputs[i] for i in outside]
            scores[outside] = _average(np.array([member.score(*rest) for member in self.members]))
        return scores

    def _floors(self) -> list[float]:
        return [_FLOOR] * (1 + len(self.members)) + [-np.inf] * bool(self.judge)

    def _distributions(self, inputs: Sequence[Any]) -> list[dict[Any, float]]:
        found = []
        for pool, table in self._pools(inputs):
            shares = log_softmax(np.logaddexp(table, self._floors()) @ self.weights)
            logs = shares + np.logaddexp.reduce(table[:, 0])
            found.append(dict(zip(pool, logs.tolist(), strict=True)))
        return found

    def _pools(self, inputs: Sequence[Any]) -> list[tuple[list[Any], np.ndarray]]:
        pools = self._candidates(inputs, self.depth)
        if self.judge is None:
            return pools
        return [
            (pool, np.column_stack([table, self.judge(input_, pool)]))
            for input_, (pool, table) in zip(inputs, pools, strict=True)
        ]

    def _candidates(self, inputs: Sequence[Any], k: int) -> list[tuple[list[Any], np.ndarray]]:
        """The members' top k, each with its average log probability and that from every member."""
        known = [list(map(dict, member.rank(inputs, k))) for member in self.members]
        pools = [sorted(set().union(*lists)) for lists in zip(*known, strict=True)]
        pairs = [(row, output) for row, pool in enumerate(pools) for output in pool]
        for member, lists in zip(self.members, known, strict=True):
            if lacking := [(row, output) for row, output in pairs if output not in lists[row]]:
                scores = member.score([inputs[row] for row, _ in lacking], [o for _, o in lacking])
                for (row, output), score in zip(lacking, scores, strict=True):
                    lists[row][output] = score
        logs = np.array([[lists[row][output] for row, output in pairs] for lists in known])
        tables = np.split(
            np.vstack([_average(logs), logs]).T, np.cumsum(list(map(len, pools)))[:-1]
        )
        return list(zip(pools, tables, strict=True))


def _average(logs: np.ndarray) -> np.ndarray:
    return logsumexp(logs, 0) - np.log(len(logs))
