"""Several distributions over strings as one.

The members' best candidates make a pool. Together they keep the probability that the members give
them on average, and share it out by a weighted product of experts. Any other string has the
members' average. So the result is a distribution, and no list is rescaled.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.special import log_softmax, logsumexp

from wugsmith.errors import InputError
from wugsmith.model import Ranking
from wugsmith.stochastic.choice import fit_choice

_FLOOR = np.log(1e-6)  # No member has a veto.
_PENALTY = 3.0  # On the squared distance of the weights from the prior's mean.
# With fewer answers than this, fitted weights must beat known ones by so many standard errors.
# On held-out training sets of Hou and WikiHan, weights from 80 development sets never beat even
# the prior that they started from.
_MANY_ANSWERS, _STANDARD_ERRORS = 300, 2
_LEAST_SHARPNESS = 0.1  # Above 0, so that the known ranking stays.


class Answers(NamedTuple):
    """Development data: an input and a right output for each row, and perhaps its count."""

    inputs: Sequence[Any]
    outputs: Sequence[Any]
    counts: Sequence[float] | None = None


def _itself(output: Any) -> Any:
    return output


class Member(Protocol):
    def rank(self, inputs: Sequence[Any], k: int, /) -> list[Ranking]: ...

    def score(self, inputs: Sequence[Any], outputs: Sequence[Any], /) -> np.ndarray: ...


@dataclass(frozen=True)
class Pool:
    """`weights` has one for the average, one for each member, and one for a `judge`, if any.

    The judge gives a further score to each of an input's candidates. Two outputs with the same
    `key` are one output, written in two ways.
    """

    members: Sequence[Member]
    depth: int  # How many candidates each member brings.
    weights: np.ndarray
    judge: Callable[[Any, list[Any]], np.ndarray] | None = None
    key: Callable[[Any], Any] = _itself

    def fitted(self, answers: Answers, known: np.ndarray | None = None) -> "Pool":
        """With the weights that make the answers likeliest. `self.weights` are the prior's mean.

        Each input counts once, however many answers it has. If some weights are `known` to be
        good, a few answers only say how sure to be of their ranking, unless they clearly refute it.
        """
        if not answers.inputs:
            raise InputError("there are no development rows")
        said: dict[Any, Counter[Any]] = defaultdict(Counter)
        counts = answers.counts or [1] * len(answers.inputs)
        for input_, output, count in zip(answers.inputs, answers.outputs, counts, strict=True):
            said[input_][self.key(output)] += count  # type: ignore[assignment]
        features, wanted = [], []
        for (pool, table), own in zip(self._pools(list(said)), said.values(), strict=True):
            shares = np.array([own[self.key(output)] for output in pool], float)
            if shares.any():
                features.append(np.logaddexp(table, self._floors()))
                wanted.append(shares / shares.sum())
        if not features:
            raise InputError("no model has a right answer for the development data in its lists")
        weights = fit_choice(features, wanted, self.weights, _PENALTY)
        if known is not None and len(features) < _MANY_ANSWERS:
            gains = _hits(features, wanted, weights) - _hits(features, wanted, known)
            if gains.sum() <= _STANDARD_ERRORS * np.linalg.norm(gains):
                scores = [(own @ known)[:, None] for own in features]
                [sharpness] = fit_choice(scores, wanted, np.ones(1), _PENALTY)
                weights = known * max(sharpness, _LEAST_SHARPNESS)
        return replace(self, weights=weights)

    def rank(self, inputs: Sequence[Any], k: int) -> list[Ranking]:
        found = self._distributions(inputs)
        if k > self.depth:
            for own, (more, table) in zip(found, self._candidates(inputs, k), strict=True):
                own |= dict(zip(more, table[:, 0].tolist(), strict=True)) | own
        return [sorted(own.items(), key=lambda entry: (-entry[1], entry[0]))[:k] for own in found]

    def score(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> np.ndarray:
        distinct = list(dict.fromkeys(inputs))
        found = {
            input_: {self.key(output): log for output, log in own.items()}
            for input_, own in zip(distinct, self._distributions(distinct), strict=True)
        }
        pairs = zip(inputs, map(self.key, outputs), strict=True)
        scores = np.array([found[input_].get(key, np.nan) for input_, key in pairs])
        if outside := np.flatnonzero(np.isnan(scores)).tolist():
            rest = [inputs[i] for i in outside], [outputs[i] for i in outside]
            scores[outside] = _average(np.array([member.score(*rest) for member in self.members]))
        return scores

    def _floors(self) -> list[float]:
        return [_FLOOR] * (1 + len(self.members)) + [-np.inf] * bool(self.judge)

    def _distributions(self, inputs: Sequence[Any]) -> list[dict[Any, float]]:
        found: list[dict[Any, float]] = []
        for pool, table in self._pools(inputs):
            if not pool:  # No member has an answer.
                found.append({})
                continue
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


def _hits(features: list[np.ndarray], wanted: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """For each input, the share of its answers that are the first candidate under some weights."""
    pairs = zip(features, wanted, strict=True)
    return np.array([shares[np.argmax(own @ weights)] for own, shares in pairs])


def _average(logs: np.ndarray) -> np.ndarray:
    return logsumexp(logs, 0) - np.log(len(logs))
