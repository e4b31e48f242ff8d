"""The likeliest strings of a lattice, each summed over its paths.

OpenFst would determinise the whole lattice first. This is a beam search over *prefixes*, the
beginnings of strings. A prefix's *mass* in a state is the probability of the paths that write the
prefix and end there. Its mass in the final state is its probability as a whole string.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import inner, kernel
from wugsmith.stochastic.analogy.lattice import NO_LETTER, Costs, Lattice, build
from wugsmith.stochastic.inflection.ragged import Ragged, row

_SPARE_WIDTH = 4  # The beam is this much wider than the list.


class Solved(NamedTuple):
    """Solutions, question after question."""

    questions: np.ndarray  # The number of the question that each answers.
    words: Ragged
    probabilities: np.ndarray


@kernel
def solve_all(
    weights: Costs, a_words: Ragged, b_words: Ragged, c_words: Ragged, asked: np.ndarray, k: int
) -> Solved:
    """The k likeliest solutions of each question whose number is in `asked`."""
    # `[x][:0]` is an empty list whose type numba can tell.
    questions, letters, starts, probabilities = [0][:0], [0][:0], [0], [0.0][:0]
    for n in asked:
        lattice = build(weights, row(a_words, n), row(b_words, n), row(c_words, n))
        for probability, string in _likeliest(lattice, k):
            questions.append(n)
            letters.extend(string)
            starts.append(len(letters))
            probabilities.append(probability)
    words = Ragged(np.array(letters), np.array(starts))
    return Solved(np.array(questions), words, np.array(probabilities))


@kernel
def score_all(
    weights: Costs, a_words: Ragged, b_words: Ragged, c_words: Ragged, d_words: Ragged
) -> np.ndarray:
    """The probability of each D, as the solution of its question."""
    probabilities = np.zeros(len(d_words.starts) - 1)
    for n in range(len(probabilities)):
        lattice = build(weights, row(a_words, n), row(b_words, n), row(c_words, n))
        if not len(lattice.source):
            continue
        word = row(d_words, n)
        masses = np.zeros((lattice.target.max() + 1, len(word) + 1))  # (state, letters written)
        masses[0, 0] = 1
        for arc in range(len(lattice.source)):
            label = lattice.label[arc]
            for written in range(len(word) + 1):
                mass = masses[lattice.source[arc], written] * lattice.probability[arc]
                if label == NO_LETTER:
                    masses[lattice.target[arc], written] += mass
                elif written < len(word) and word[written] == label:
                    masses[lattice.target[arc], written + 1] += mass
        probabilities[n] = masses[-1, -1]
    return probabilities


@kernel
def _likeliest(lattice: Lattice, k: int) -> list[tuple[float, list[int]]]:
    """The k likeliest strings that are not empty, each after its probability, in no order."""
    finished = [(0.0, [0])][:0]
    if not len(lattice.source):
        return finished
    final = lattice.target.max()
    first_arcs = np.searchsorted(lattice.source, np.arange(final + 2))  # Of each state.
    alphabet = np.unique(lattice.label)
    letter_of_arc = np.searchsorted(alphabet, lattice.label)

    prefixes = [[0][:0]]
    masses = np.zeros((1, final + 1))  # (prefix, state)
    masses[0, 0] = 1
    best = np.zeros(k)  # The k highest probabilities of the finished strings.
    while len(prefixes):
        with_letter = np.zeros((len(prefixes), len(alphabet)))
        for n, prefix in enumerate(prefixes):
            _look_ahead(lattice, first_arcs, letter_of_arc, masses[n], with_letter[n])
            if len(prefix) and masses[n, final] > best.min():
                finished.append((masses[n, final], prefix))
                best[best.argmin()] = masses[n, final]

        # No string is likelier than its prefix, so the others cannot get on the list.
        chances = with_letter.ravel()
        hopeful = np.flatnonzero(chances > best.min())
        chosen = hopeful[np.argsort(-chances[hopeful])[: k + _SPARE_WIDTH]]
        longer = [[0]][:0]
        their_masses = np.zeros((len(chosen), final + 1))
        for n, choice in enumerate(chosen):
            parent = choice // len(alphabet)
            letter = alphabet[choice % len(alphabet)]
            longer.append(prefixes[parent] + [letter])
            _write(lattice, first_arcs, letter, masses[parent], their_masses[n])
        prefixes, masses = longer, their_masses
    return [(probability, string) for probability, string in finished if probability >= best.min()]


@inner
def _look_ahead(
    lattice: Lattice,
    first_arcs: np.ndarray,
    letter_of_arc: np.ndarray,
    mass: np.ndarray,
    with_letter: np.ndarray,
) -> None:
    """Let a prefix's mass flow along the arcs that write nothing, and weigh each next letter."""
    for state in range(len(mass)):
        if mass[state]:
            for arc in range(first_arcs[state], first_arcs[state + 1]):
                flow = mass[state] * lattice.probability[arc]
                if lattice.label[arc] == NO_LETTER:
                    mass[lattice.target[arc]] += flow
                else:
                    with_letter[letter_of_arc[arc]] += flow


@inner
def _write(
    lattice: Lattice, first_arcs: np.ndarray, letter: int, mass: np.ndarray, new_mass: np.ndarray
) -> None:
    """Fill in the mass of a prefix with one more letter."""
    for state in range(len(mass)):
        if mass[state]:
            for arc in range(first_arcs[state], first_arcs[state + 1]):
                if lattice.label[arc] == letter:
                    new_mass[lattice.target[arc]] += mass[state] * lattice.probability[arc]
