"""The orders in which the elements of gapping may stand, as an acceptor of word labels.

A label names the element that a word begins, or with `…` the one that it continues. The gap
stands before the last remnant of its clause, so `V R2` is one label.

    Ann   likes   green   tea    and   Bo   coffee
    cR1   cV      cR2     cR2…   O     R1   V R2
"""

from functools import cache, reduce
from typing import Any, NamedTuple

import numpy as np
import pynini

from wugsmith.fst.alphabet import Alphabet
from wugsmith.fst.arrays import Arcs

OUTSIDE = "O"
BEGINS = ("cV", "cR1", "cR2", "R1", "V R1", "V R2")
LABELS = (OUTSIDE, *BEGINS, "cV…", "cR1…", "cR2…", "R1…", "R2…")
ALPHABET = Alphabet(LABELS)


@cache
def label_orders() -> pynini.Fst:
    """No gapping, or a full clause and then any number of gapped ones."""
    outside = ALPHABET.acceptor([OUTSIDE], "standard").closure()

    def clause(*begins: str) -> pynini.Fst:
        elements = (
            ALPHABET.acceptor([label], "standard")
            + ALPHABET.acceptor([f"{label.split()[-1]}…"], "standard").closure()
            + outside
            for label in begins
        )
        return reduce(pynini.concat, elements)

    two = clause("cV", "cR1", "cR2") | clause("cR1", "cV", "cR2") | clause("cR1", "cR2", "cV")
    one = clause("cV", "cR1") | clause("cR1", "cV")
    gapping = two + clause("R1", "V R2").plus | one + clause("V R1").plus
    return (outside + gapping.ques).optimize()


class Trellis(NamedTuple):
    """The acceptor with one label for each state. State 0 is that of no gapping, and the start."""

    labels: np.ndarray  # (states,) positions in LABELS
    steps: np.ndarray  # (states, states) whether the second may follow the first
    gapped: np.ndarray  # (states,) whether a sentence with gapping may end here

    def accepts(self, labels: np.ndarray) -> bool:
        """Whether this is a labelling of a sentence with gapping."""
        reached = np.arange(len(self.labels)) == 0
        for label in labels:
            reached = self.steps[reached].any(0) & (self.labels == label)
        return bool(self.gapped[reached].any())


@cache
def trellis() -> Trellis:
    arcs = Arcs.of(label_orders())
    labels = [LABELS.index(ALPHABET.symbol(label)) for label in arcs.upper.tolist()]
    moves = dict(
        zip(zip(arcs.source.tolist(), labels, strict=True), arcs.target.tolist(), strict=True)
    )
    # Saved weights follow this order, so it must not depend on how OpenFst numbers states.
    states: list[tuple[Any, int]] = [(arcs.start, 0)]
    for state, _ in states:
        following = ((moves.get((state, label)), label) for label in range(len(LABELS)))
        states += [pair for pair in following if pair[0] is not None and pair not in states]
    steps = [[moves.get((old, label)) == new for new, label in states] for old, _ in states]
    gapped = [state != arcs.start and np.isfinite(arcs.final[state]) for state, _ in states]
    return Trellis(np.array([label for _, label in states]), np.array(steps), np.array(gapped))
