"""Growing one decision tree, by the questions that tell most about the action."""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import inline, kernel, leaf
from wugsmith.stochastic.inflection.edit.hashing import chance, mix
from wugsmith.stochastic.inflection.ragged import Ragged

# A node asks whether an atom has a value. The answer "no" leads to the next node.
ATOM, VALUE, YES = range(3)
LEAF = -1  # As an atom; the value is then the action.
_LOOKED_AT = 60  # A split is chosen on about this many steps of each action, at most.
_XLOGX = np.arange(4096) * np.log(np.arange(4096).clip(1))


class Steps(NamedTuple):
    """Training steps, sorted by action, with the values of each atom numbered."""

    codes: np.ndarray  # (atom, step)
    actions: np.ndarray
    weights: np.ndarray  # How many steps each stands for.
    bonus: Ragged  # Added to the gain of each value of each atom.
    shares: np.ndarray  # How often each atom is considered.
    priors: np.ndarray  # Each atom's gain is multiplied by this.


@kernel
def grow_tree(steps: Steps, members: np.ndarray, seed: int) -> np.ndarray:
    """Split until each leaf has one action. `members` stays sorted within each node."""
    nodes, size = np.zeros((2 * len(members) + 1, 3), np.int32), 0
    values = np.diff(steps.bonus.starts).max()
    tallies, gains = np.zeros((4, values + 1), np.int64), np.zeros(values)
    sample, spare = np.zeros((4, len(members) + 1), np.int64), np.zeros_like(members)
    pending = [(0, len(members), -1)]
    while pending:
        low, high, parent = pending.pop()
        if parent >= 0:
            nodes[parent, YES] = size
        mine, salt = members[low:high], mix(seed, size)
        asked, value = LEAF, 0
        if steps.actions[mine[0]] != steps.actions[mine[-1]]:
            asked, value = _best_split(steps, mine, salt, sample, tallies, gains)
        if asked == LEAF:
            value = steps.actions[mine[int(chance(salt, -1) * len(mine))]]
        else:
            no = yes = 0
            for step in mine:
                mine[no] = spare[yes] = step
                found = steps.codes[asked, step] == value
                no, yes = no + (not found), yes + found
            for n in range(yes):
                mine[no + n] = spare[n]
            pending.append((low + no, high, size))
            pending.append((low, low + no, -1))
        nodes[size, ATOM], nodes[size, VALUE] = asked, value
        size += 1
    return nodes[:size].copy()


@inline
def _xlogx(count: int) -> float:
    return _XLOGX[count] if count < len(_XLOGX) else count * np.log(count)


@leaf
def _best_split(
    steps: Steps,
    members: np.ndarray,
    salt: int,
    sample: np.ndarray,
    tallies: np.ndarray,
    gains: np.ndarray,
) -> tuple[int, int]:
    """The question with the most information about the action, among some of the atoms."""
    chosen, heft, ends, totals = sample[0], sample[1], sample[2], sample[3]
    count = groups = first = total = 0
    while first < len(members):
        action, end = steps.actions[members[first]], first
        while end < len(members) and steps.actions[members[end]] == action:
            end += 1
        stride, totals[groups] = 1 + (end - first) // _LOOKED_AT, 0
        for n in range(first + int(chance(salt, first + 1000) * stride), end, stride):
            chosen[count], heft[count] = members[n], steps.weights[members[n]] * stride
            totals[groups] += heft[count]
            count += 1
        ends[groups], total, groups, first = count, total + totals[groups], groups + 1, end

    in_group, in_node, touched, met = tallies[0], tallies[1], tallies[2], tallies[3]
    top, best = 1e-6, (LEAF, 0)
    for attempt in range(2):  # If the atoms drawn tell nothing, the rest get their turn.
        for asked in range(len(steps.codes)):
            if (chance(salt, asked) < steps.shares[asked]) == attempt:
                continue
            codes, start, values, alike = steps.codes[asked], 0, 0, 1
            while alike < count and codes[chosen[alike]] == codes[chosen[0]]:
                alike += 1
            if alike == count:
                continue
            for group in range(groups):
                here = 0
                for n in range(start, ends[group]):
                    touched[here] = value = codes[chosen[n]]
                    here += in_group[value] == 0
                    in_group[value] += heft[n]
                for n in range(here):
                    met[values] = value = touched[n]
                    yes, in_group[value] = in_group[value], 0
                    gains[value] += (
                        _xlogx(yes) + _xlogx(totals[group] - yes) - _xlogx(totals[group])
                    )
                    values += in_node[value] == 0
                    in_node[value] += yes
                start = ends[group]
            for n in range(values):
                value = met[n]
                yes = in_node[value]
                gain = gains[value] - _xlogx(yes) - _xlogx(total - yes) + _xlogx(total)
                gains[value], in_node[value] = 0, 0
                if gain > 1e-6:
                    bonus = steps.bonus.values[steps.bonus.starts[asked] + value]
                    gain = gain * steps.priors[asked] + bonus * (1 + chance(salt + value, asked))
                    if gain > top:
                        top, best = gain, (asked, value)
        if best[0] != LEAF:
            break
    return best
