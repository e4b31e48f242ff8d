"""The likeliest strings of a lattice, each summed over its paths.

OpenFst would determinise the whole lattice first. This follows only the likeliest prefixes.
"""

import numpy as np

from wugsmith.kernels import kernel
from wugsmith.stochastic.analogy.lattice import Costs, Lattice, build
from wugsmith.stochastic.inflection.ragged import Ragged, row

_SPARE = 4  # The beam is this much wider than the list.


@kernel
def solve_all(
    odds: Costs, words: Ragged, questions: np.ndarray, k: int
) -> tuple[np.ndarray, Ragged, np.ndarray]:
    """For each solution, the question that it answers, its letters and its probability."""
    owners, letters, starts, probabilities = [0][:0], [0][:0], [0], [0.0][:0]
    for n in questions:
        a, b, c = row(words, 3 * n), row(words, 3 * n + 1), row(words, 3 * n + 2)
        for probability, string in _likeliest(build(odds, a, b, c), k):
            owners.append(n)
            letters.extend(string)
            starts.append(len(letters))
            probabilities.append(probability)
    return np.array(owners), Ragged(np.array(letters), np.array(starts)), np.array(probabilities)


@kernel
def _likeliest(lattice: Lattice, k: int) -> list[tuple[float, list[int]]]:
    source, label, probability, target = lattice
    ended = [(0.0, [0])][:0]
    if not len(source):
        return ended
    states, letters = target.max() + 1, np.unique(label)
    column, first = np.searchsorted(letters, label), np.searchsorted(source, np.arange(states + 1))
    # Each prefix has its probability of being in each state.
    prefixes, masses, best = [[0][:0]], np.zeros((1, states)), np.zeros(k)
    masses[0, 0] = 1
    while len(prefixes):
        following = np.zeros((len(prefixes), len(letters)))
        for n, mass in enumerate(masses):
            for state in range(states):
                for arc in range(first[state], first[state + 1] if mass[state] else 0):
                    if label[arc]:
                        following[n, column[arc]] += mass[state] * probability[arc]
                    else:
                        mass[target[arc]] += mass[state] * probability[arc]
            if len(prefixes[n]) and mass[-1] > best.min():
                ended.append((mass[-1], prefixes[n]))
                best[best.argmin()] = mass[-1]
        flat = following.ravel()
        open_ = np.flatnonzero(flat > best.min())
        chosen = open_[np.argsort(-flat[open_])[: k + _SPARE]]
        longer, moved = [[0]][:0], np.zeros((len(chosen), states))
        for n, choice in enumerate(chosen):
            parent, letter = choice // len(letters), letters[choice % len(letters)]
            longer.append(prefixes[parent] + [letter])
            mass = masses[parent]
            for state in range(states):
                for arc in range(first[state], first[state + 1] if mass[state] else 0):
                    if label[arc] == letter:
                        moved[n, target[arc]] += mass[state] * probability[arc]
        prefixes, masses = longer, moved
    return [string for string in ended if string[0] >= best.min()]
