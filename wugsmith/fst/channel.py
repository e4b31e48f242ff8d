"""A noisy channel: a word is said as meant, or with one slip.

A slip drops a segment, or puts a similar one in its place: the fewer features differ, the
likelier it is.

>>> max(Channel(["p", "b", "s", "a"]).slips("p").items(), key=lambda slip: slip[1])[0]
'b'
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pynini

from wugsmith.data.features import feature_matrix
from wugsmith.fst.alphabet import EPSILON, Alphabet

SUBSTITUTES = 4  # A segment slips to one of so many that are nearest to it.
DELETION = 0.25  # The share of slips that drop the segment.
_BOUNDARIES = (" ", "-", ".")


def feature_distances(first: Iterable[str], second: Iterable[str]) -> np.ndarray:
    """The number of features in which segments differ. Shape (first, second)."""
    return np.abs(feature_matrix(first)[:, None] - feature_matrix(second)[None]).sum(axis=2) / 2


class Channel:
    """Weights are relative: saying a word as meant weighs 1, and its slips `noise` per segment."""

    def __init__(self, inventory: Iterable[str]) -> None:
        self.inventory = sorted(set(inventory).difference(_BOUNDARIES))
        self._slips: dict[str, dict[str, float]] = {mark: {} for mark in _BOUNDARIES}

    def slips(self, segment: str) -> dict[str, float]:
        """What may be said for a segment, with `""` for nothing. The shares sum to 1."""
        if segment not in self._slips:
            others = [other for other in self.inventory if other != segment]
            distances = feature_distances([segment], others)[0]
            nearest = np.argsort(distances, kind="stable")[:SUBSTITUTES]
            shares = (1 - DELETION) * (weights := np.exp(-distances[nearest])) / weights.sum()
            found = {others[n]: share for n, share in zip(nearest, shares.tolist(), strict=True)}
            self._slips[segment] = found | {"": DELETION if found else 1.0}
        return self._slips[segment]

    def exposure(self, meant: Sequence[str]) -> float:
        """The summed shares of a word's slips. The only segment of a word is never dropped."""
        if len(meant) == 1:
            return sum(share for said, share in self.slips(meant[0]).items() if said)
        return sum(segment not in _BOUNDARIES for segment in meant)

    def share(self, meant: tuple[str, ...], said: tuple[str, ...]) -> float:
        """The summed shares of the slips that turn one word into the other."""
        dropped = len(meant) - len(said)
        if dropped not in (0, 1) or not said:
            return 0.0
        return sum(
            self.slips(segment).get("" if dropped else said[n], 0.0)
            for n, segment in enumerate(meant)
            if meant[:n] == said[:n] and meant[n + 1 :] == said[n + 1 - dropped :]
        )

    def slip(self, meant: tuple[str, ...], rng: np.random.Generator) -> tuple[str, ...]:
        """Draw one of a word's slips, in proportion to their shares."""
        options = [
            (word, share)
            for n, segment in enumerate(meant)
            for said, share in self.slips(segment).items()
            if (word := tuple(filter(None, (*meant[:n], said, *meant[n + 1 :]))))
        ]
        shares = np.array([share for _, share in options])
        return options[rng.choice(len(options), p=shares / shares.sum())][0]

    def machine(self, alphabet: Alphabet, noise: float) -> pynini.Fst:
        """A log transducer for words over `alphabet`, which must include the inventory."""
        machine = pynini.Fst("log")
        one = pynini.Weight.one("log")
        # Nothing said yet, and no slip; no slip; a slip; a slip, but nothing said yet.
        start, faithful, slipped, silent = (machine.add_state() for _ in range(4))
        machine.set_start(start).set_final(faithful).set_final(slipped)
        for segment in alphabet.symbols:
            label = alphabet.label(segment)
            for source in (start, faithful, slipped, silent):
                target = faithful if source in (start, faithful) else slipped
                machine.add_arc(source, pynini.Arc(label, label, one, target))
            for said, share in self.slips(segment).items() if noise else ():
                output = alphabet.label(said) if said else EPSILON
                cost = pynini.Weight("log", -np.log(noise * share))
                machine.add_arc(start, pynini.Arc(label, output, cost, slipped if said else silent))
                machine.add_arc(faithful, pynini.Arc(label, output, cost, slipped))
        return machine.arcsort("ilabel")
