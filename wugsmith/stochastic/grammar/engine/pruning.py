"""The compiled search of `contenders`."""

import numpy as np

from wugsmith.kernels import inner, kernel

# Sums of fractional violations that differ by less than this are equal.
_SAME = 1e-9
_DROPPED = -1


@kernel
def prune(
    first: np.ndarray,
    target: np.ndarray,
    row: np.ndarray,
    vectors: np.ndarray,
    ranked: bool,
    most: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Copy each node once for each undominated sum of the vectors on the paths from it.

    Returns:
        The first copy of each node, or nothing if one needs more than `most`; the first arc of
        each copy; and for each arc, its target and the arc that it copies.
    """
    nodes, width = len(first) - 1, vectors.shape[1]
    copies = np.ones(nodes + 1, dtype=np.int64)
    copies[0] = 0
    sums = np.zeros((nodes, width))
    new_first = [0, 0]
    new_target, origin = [0][:0], [0][:0]
    for node in range(1, nodes):
        # An offer is an arc, followed by one of the copies of its target.
        count = 0
        for arc in range(first[node], first[node + 1]):
            count += copies[target[arc] + 1] - copies[target[arc]]
        offers, sizes = np.empty((count, width)), np.zeros(count)
        arcs, onward = np.empty(count, dtype=np.int64), np.empty(count, dtype=np.int64)
        offer = 0
        for arc in range(first[node], first[node + 1]):
            for copy in range(copies[target[arc]], copies[target[arc] + 1]):
                for column in range(width):
                    offers[offer, column] = sums[copy, column] + vectors[row[arc], column]
                    sizes[offer] += offers[offer, column]
                arcs[offer], onward[offer] = arc, copy
                offer += 1

        kind, kept = np.empty(count, dtype=np.int64), np.empty(count, dtype=np.int64)
        kinds = _sift(offers, np.argsort(sizes), kind, kept, most)
        if kinds > most:
            return copies[:0], copies[:0], np.zeros(0, dtype=np.int32), copies[:0]
        if copies[node] + kinds > len(sums):
            sums = np.concatenate((sums, np.zeros((len(sums) + kinds, width))))
        copy, rivals = copies[node], np.empty(kinds, dtype=np.int64)
        for own in range(kinds):
            if ranked and not _can_win(offers, kept[:kinds], kept[own], rivals):
                continue
            for column in range(width):
                sums[copy, column] = offers[kept[own], column]
            for offer in range(count):
                if kind[offer] == own:
                    new_target.append(onward[offer])
                    origin.append(arcs[offer])
            new_first.append(len(origin))
            copy += 1
        copies[node + 1] = copy
    return copies, np.array(new_first), np.array(new_target, dtype=np.int32), np.array(origin)


@inner
def _sift(
    offers: np.ndarray, order: np.ndarray, kind: np.ndarray, kept: np.ndarray, most: int
) -> int:
    """Number the distinct undominated offers. In `order`, none dominates an earlier one."""
    kinds = 0
    for offer in order:
        kind[offer] = kinds
        for own in range(kinds):
            is_better, is_worse = False, False
            for column in range(offers.shape[1]):
                gap = offers[offer, column] - offers[kept[own], column]
                if gap < -_SAME:
                    is_better = True
                    break
                is_worse |= gap > _SAME
            if not is_better:
                kind[offer] = _DROPPED if is_worse else own
                break
        if kind[offer] == kinds:
            kept[kinds] = offer
            kinds += 1
            if kinds > most:
                break
    return kinds


@inner
def _can_win(offers: np.ndarray, kept: np.ndarray, own: int, rivals: np.ndarray) -> bool:
    """Constraint demotion: rank any constraint that prefers no rival, until no rival is left."""
    left = 0
    for other in kept:
        if other != own:
            rivals[left] = other
            left += 1
    while left:
        before = left
        for column in range(offers.shape[1]):
            prefers_rival = False
            for place in range(left):
                if offers[rivals[place], column] < offers[own, column] - _SAME:
                    prefers_rival = True
                    break
            if prefers_rival:
                continue
            tied = 0
            for place in range(left):
                if offers[rivals[place], column] <= offers[own, column] + _SAME:
                    rivals[tied] = rivals[place]
                    tied += 1
            left = tied
        if left == before:
            return False
    return True
