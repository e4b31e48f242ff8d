"""The k points that lie furthest apart, by the drop-and-add search of Porumbel et al. (2011).

It starts from the greedy choice. Each step drops a member and adds the best point that was not
dropped lately, so it can walk out of a local optimum.
"""

from typing import Literal

import numpy as np

Goal = Literal["maxsum", "maxmin"]

_WORK = 120_000  # Steps, times the size of the sample.
_TABU = 8


def furthest(
    distances: np.ndarray, k: int, fixed: list[int], goal: Goal, rng: np.random.Generator
) -> list[int]:
    """k points to add to the fixed ones, for the largest summed or smallest distance."""
    combine = np.add if goal == "maxsum" else np.minimum
    others = distances + np.diag(np.full(len(distances), 0 if goal == "maxsum" else np.inf))

    def merits(members: list[int]) -> np.ndarray:
        """Of each point, given the others of the sample."""
        return combine.reduce(others[members]) if members else distances.sum(axis=0)

    chosen: list[int] = []
    while len(chosen) < k:
        gains = merits(fixed + chosen)
        gains[fixed + chosen] = -np.inf
        chosen.append(int(gains.argmax()))

    if k == 1:
        return chosen
    best, top, dropped = chosen, -np.inf, [0][:0]
    tabu = min(_TABU, len(distances) - len(fixed) - k)
    for _ in range(min(_WORK // (k + len(fixed)), 20 * len(distances))):
        members = fixed + chosen
        own = combine.reduce(others[np.ix_(members, members)])
        # A distance within the fixed points is not the search's to improve.
        if (value := own.sum() if goal == "maxsum" else own[len(fixed) :].min()) > top:
            best, top = list(chosen), value
        if not tabu:
            break
        worst = int(own[len(fixed) : -1].argmin())
        dropped.append(chosen.pop(worst if rng.random() < 0.5 else 0))
        gains = merits(fixed + chosen)
        gains[fixed + chosen + dropped[-int(rng.integers(1, tabu + 1)) :]] = -np.inf
        chosen.append(int(gains.argmax()))
    return best
