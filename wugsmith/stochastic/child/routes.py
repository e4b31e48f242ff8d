"""The routes and the channel over one lexicon: a distribution, given parameters."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pynini
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from wugsmith.data.children.nouns import Cell, Lexicon
from wugsmith.fst.alphabet import Alphabet
from wugsmith.fst.channel import Channel
from wugsmith.fst.lattice import best_strings, weighted_strings
from wugsmith.stochastic.child.analogy import Analogy
from wugsmith.stochastic.child.inflectors import Inflectors
from wugsmith.stochastic.child.parameters import Parameters
from wugsmith.stochastic.child.phonotactics import Phonotactics
from wugsmith.stochastic.child.race import ROUTES, Race

CHANNEL = "channel"
SOURCES = (*ROUTES, CHANNEL)


class Links(NamedTuple):
    """From the forms that a child may mean to some that it may say. Shape (meant, said)."""

    same: np.ndarray  # 1 where the two are one form.
    slip: np.ndarray  # The share of the slips of the one that give the other.


class Routes:
    def __init__(self, lexicon: Lexicon, inflectors: Inflectors) -> None:
        self.lexicon, self.inflectors = lexicon, inflectors
        self.channel = Channel(lexicon.inventory)
        self._races: dict[Cell, Race] = {}

    def races(self, cells: Sequence[Cell]) -> list[Race]:
        new = [cell for cell in dict.fromkeys(cells) if cell not in self._races]
        for cell, built in zip(new, self.analogy.build(new), strict=True):
            self._races[cell] = Race.of(cell, built, self.lexicon, self._sounds, self.channel)
        return [self._races[cell] for cell in cells]

    def scorer(
        self, cells: Sequence[Cell], forms: Sequence[str]
    ) -> Callable[[Parameters], np.ndarray]:
        """The probability of one form for each cell, as a function of the parameters."""
        races = self.races(cells)
        links = [self.links(race, [form]) for race, form in zip(races, forms, strict=True)]
        same = np.concatenate([link.same for link in links]).ravel()
        slip = np.concatenate([link.slip for link in links]).ravel()
        race = Race.join(races)

        def probabilities(p: Parameters) -> np.ndarray:
            meant = race.meant(p).sum(axis=0)
            return np.bincount(race.cell, meant * (same + p["noise"] * slip))

        return probabilities

    def sources(self, race: Race, forms: Sequence[str], p: Parameters) -> np.ndarray:
        """Each form's probability, split by where it comes from. Shape (SOURCES, forms)."""
        same, slip = self.links(race, forms)
        meant = race.meant(p)
        return np.vstack([meant @ same, p["noise"] * meant.sum(axis=0) @ slip])

    def draw(self, race: Race, p: Parameters, rng: np.random.Generator) -> tuple[str, str]:
        """One thing that a child says, and where it came from."""
        wins = race.run(p)
        route, n = divmod(rng.choice(wins.size, p=wins.ravel()), len(race.forms))
        odds_of_slip = p["noise"] * race.exposure[n]
        if rng.random() < 1 / (1 + odds_of_slip):
            return race.forms[n], ROUTES[route]
        said = self.channel.slip(self.lexicon.segments(race.forms[n]), rng)
        return self.lexicon.join(said), CHANNEL

    def alphabet(self, races: Sequence[Race]) -> Alphabet:
        said = {s for race in races for form in race.forms for s in self.lexicon.segments(form)}
        return Alphabet(sorted(said | self.lexicon.inventory))

    def union(self, race: Race, p: Parameters, alphabet: Alphabet) -> pynini.Fst:
        """The weighted union of one acceptor for each route: what goes into the channel."""
        words = [list(map(alphabet.label, self.lexicon.segments(form))) for form in race.forms]
        acceptors = (
            weighted_strings((word, math.log(w)) for word, w in zip(words, route, strict=True) if w)
            for route in race.meant(p)
        )
        return pynini.union(*acceptors)

    def likeliest(self, races: Sequence[Race], p: Parameters, k: int) -> list[list[str]]:
        alphabet = self.alphabet(races)
        channel = self.channel.machine(alphabet, p["noise"])
        lists = (best_strings(self.union(race, p, alphabet) @ channel, k) for race in races)
        return [
            [self.lexicon.join(tuple(map(alphabet.symbol, labels))) for labels, _ in strings]
            for strings in lists
        ]

    def links(self, race: Race, forms: Sequence[str]) -> Links:
        meant, said = (list(map(self.lexicon.segments, words)) for words in (race.forms, forms))
        edits = cdist(meant, said, scorer=Levenshtein.distance, score_cutoff=1)
        slips = np.zeros(edits.shape)
        for i, j in np.argwhere(edits == 1).tolist():
            slips[i, j] = self.channel.share(meant[i], said[j])
        return Links(same=1.0 * (edits == 0), slip=slips)

    @cached_property
    def analogy(self) -> Analogy:
        return Analogy(self.lexicon, self.inflectors)

    @cached_property
    def _sounds(self) -> Phonotactics:
        return Phonotactics(self.lexicon)
