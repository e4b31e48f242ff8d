"""Sets of competing strings, and exact sums over them by the forward-backward algorithm.

A *row* is a sequence of sites, and a *path* takes one option at each. An option writes a segment
or nothing. A *contest* is all the paths from some site of a row to its end. For alternations each
input has a row, with one contest. Phonotactics has one row, whose every site offers every
segment, and a contest for each length; so all lengths share one pass.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import inline, inner, kernel
from wugsmith.stochastic.grammar.learning.strings import Strings, starts

SILENT = -1
_TINY = 1e-300


class Sites(NamedTuple):
    """Rows of sites, and their contests."""

    writes: np.ndarray  # For each option, a segment or SILENT.
    low: np.ndarray  # A site has the options from `low` up to `high`.
    high: np.ndarray
    first_site: np.ndarray  # (rows + 1,)
    first_contest: np.ndarray  # (rows + 1,)
    length: np.ndarray  # For each contest, how many of its row's last sites it takes.

    @classmethod
    def of_all_strings(cls, segments: int, longest: int) -> "Sites":
        """Contest `n` is all the strings of length `n`."""
        return cls(
            writes=np.arange(segments, dtype=np.int32),
            low=np.zeros(longest, dtype=np.int64),
            high=np.full(longest, segments, dtype=np.int64),
            first_site=starts([longest]),
            first_contest=starts([longest + 1]),
            length=np.arange(longest + 1, dtype=np.int64),
        )

    @property
    def has_inputs(self) -> bool:
        """Whether each contest has a row of its own."""
        return len(self.first_site) > len(self.length)

    def written(self, paths: Strings) -> Strings:
        """The segments that paths write."""
        segments = self.writes[paths.items]
        return Strings(segments, paths.first).keeping(segments != SILENT)


class Factors(NamedTuple):
    """An automaton, with exp(-penalty) for each of its arcs and for each option."""

    following: np.ndarray  # (states, segments)
    arcs: np.ndarray  # (states, segments + 1)
    options: np.ndarray


@inline
def _step(sites: Sites, factors: Factors, state: int, option: int) -> tuple[int, float]:
    """Where an option leads, and its factor."""
    segment = sites.writes[option]
    if segment == SILENT:
        return state, factors.options[option]
    return factors.following[state, segment], factors.options[option] * factors.arcs[state, segment]


@inner
def _backward(
    sites: Sites, factors: Factors, row: int, ahead: np.ndarray, scale: np.ndarray
) -> None:
    """Fill `ahead[n, state]` with the sum over the row's last `n` sites, over `scale[: n + 1]`."""
    end = sites.first_site[row + 1]
    for n in range(end - sites.first_site[row] + 1):
        largest = _TINY
        for state in range(len(factors.following)):
            total = 0.0 if n else factors.arcs[state, -1]
            if n:
                for option in range(sites.low[end - n], sites.high[end - n]):
                    following, factor = _step(sites, factors, state, option)
                    total += factor * ahead[n - 1, following]
            ahead[n, state] = total
            largest = max(largest, total)
        scale[n] = largest
        for state in range(len(factors.following)):
            ahead[n, state] /= largest


@kernel
def _tables(sites: Sites, factors: Factors) -> tuple[np.ndarray, np.ndarray]:
    longest = (sites.first_site[1:] - sites.first_site[:-1]).max()
    return np.empty((longest + 1, len(factors.following))), np.empty(longest + 1)


@kernel
def sums(
    sites: Sites, factors: Factors, responses: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each contest's log normaliser, and the expected uses of each arc and of each option.

    `responses` says how often each contest is held. Where all are 0, half of the work is saved.
    """
    ahead, scale = _tables(sites, factors)
    normalisers = np.zeros(len(sites.length))
    arc_uses, option_uses = np.zeros_like(factors.arcs), np.zeros_like(factors.options)
    behind, onward = np.zeros(len(factors.following)), np.zeros(len(factors.following))
    entering = np.zeros(len(scale))
    for row in range(len(sites.first_site) - 1):
        _backward(sites, factors, row, ahead, scale)
        entering[:] = behind[:] = 0
        for contest in range(sites.first_contest[row], sites.first_contest[row + 1]):
            n = sites.length[contest]
            total = max(ahead[n, 0], _TINY)
            normalisers[contest] = np.log(total) + np.log(scale[: n + 1]).sum()
            entering[n] += responses[contest] / total
        end = sites.first_site[row + 1]
        for n in range(end - sites.first_site[row], 0, -1):
            behind[0] += entering[n]
            onward[:] = 0
            for state in range(len(behind)):
                if behind[state] == 0:
                    continue
                mass = behind[state] / scale[n]
                for option in range(sites.low[end - n], sites.high[end - n]):
                    following, factor = _step(sites, factors, state, option)
                    onward[following] += mass * factor
                    uses = mass * factor * ahead[n - 1, following]
                    option_uses[option] += uses
                    if sites.writes[option] != SILENT:
                        arc_uses[state, sites.writes[option]] += uses
            behind, onward = onward, behind
        behind[0] += entering[0]
        for state in range(len(behind)):
            arc_uses[state, -1] += behind[state] * ahead[0, state]
    return normalisers, arc_uses, option_uses


def draw(sites: Sites, factors: Factors, draws: np.ndarray, rng: np.random.Generator) -> Strings:
    """So many random paths of each contest, in the order of the contests."""
    first = starts(np.repeat(sites.length, draws))
    return Strings(_draw(sites, factors, draws, rng.random(first[-1])), first)


@kernel
def _draw(sites: Sites, factors: Factors, draws: np.ndarray, chances: np.ndarray) -> np.ndarray:
    ahead, scale = _tables(sites, factors)
    taken, place = np.empty(len(chances), dtype=np.int32), 0
    for row in range(len(sites.first_site) - 1):
        _backward(sites, factors, row, ahead, scale)
        end = sites.first_site[row + 1]
        for contest in range(sites.first_contest[row], sites.first_contest[row + 1]):
            for _ in range(draws[contest]):
                state = 0
                for n in range(sites.length[contest], 0, -1):
                    left, following = chances[place] * ahead[n, state] * scale[n], state
                    for option in range(sites.low[end - n], sites.high[end - n]):
                        following, factor = _step(sites, factors, state, option)
                        taken[place] = option
                        left -= factor * ahead[n - 1, following]
                        if left < 0:
                            break
                    state, place = following, place + 1
    return taken
