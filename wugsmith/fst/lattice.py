"""Lattices: acyclic machines over the log semiring, read as distributions over strings."""

import math
from collections.abc import Iterable, Sequence

import pynini

from wugsmith import limits

# OpenFst's default of 1/1024 merges weights that differ in the third decimal.
_DELTA = 1e-7


def log_total(lattice: pynini.Fst) -> float:
    """The log of the summed weight of all paths."""
    if lattice.start() == pynini.NO_STATE_ID:
        return -math.inf
    distances = pynini.shortestdistance(lattice, delta=_DELTA, reverse=True)
    return -float(distances[lattice.start()]) if lattice.start() < len(distances) else -math.inf


def outputs(lattice: pynini.Fst) -> pynini.Fst:
    """An acceptor with one path for each output string, weighted by the sum of its derivations."""
    acceptor = pynini.project(lattice, "output").rmepsilon(delta=_DELTA)
    return pynini.determinize(acceptor, delta=_DELTA)


def best_strings(lattice: pynini.Fst, k: int) -> list[tuple[tuple[int, ...], float]]:
    """Find the heaviest output strings, each summed over its paths.

    Args:
        lattice: A machine in the log semiring.
        k: The most strings to find.

    Returns:
        The labels and the log weight of each string, best first.
    """
    # The best path is not the best string until derivations are summed.
    tropical = pynini.arcmap(outputs(lattice), map_type="to_std")
    paths = pynini.shortestpath(tropical, nshortest=k).paths()
    found = []
    while not paths.done():
        found.append((tuple(filter(None, paths.olabels())), -float(paths.weight())))
        paths.next()
    return sorted(found, key=lambda string: (-string[1], string[0]))


def weighted_strings(strings: Iterable[tuple[Sequence[int], float]]) -> pynini.Fst:
    """The prefix tree that gives each sequence of labels its log weight."""
    tree = pynini.Fst("log")
    one = pynini.Weight.one("log")
    tree.set_start(tree.add_state())
    children: dict[tuple[int, int], int] = {}
    for labels, log_weight in strings:
        state = tree.start()
        for label in labels:
            if (state, label) not in children:
                children[state, label] = tree.add_state()
                tree.add_arc(state, pynini.Arc(label, label, one, children[state, label]))
            state = children[state, label]
        limits.check_states(tree.num_states())
        tree.set_final(state, pynini.plus(tree.final(state), pynini.Weight("log", -log_weight)))
    return tree.arcsort("ilabel")
