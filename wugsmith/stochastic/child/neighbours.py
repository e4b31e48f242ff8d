"""Neighbours: the forms that other nouns' changes give a word, and how near those nouns are."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from wugsmith.data.children.nouns import LEMMA, Affixation, Lexicon, Word
from wugsmith.fst.channel import feature_distances

# Words are compared segment by segment from the edge that inflects, each place counting less.
_N_PLACES, _DECAY = 8, 0.6
_PLACES = _DECAY ** np.arange(_N_PLACES)
_MOST_FEATURES = 6  # Segments that differ in this many features are as unlike as can be.
_LONGEST_LOOSE_END = 5  # Longer ends mostly come from rows that pair unrelated words.
_STEP = 0.1  # Distances are rounded to this, so that neighbours can be counted by distance.
_SHORTEST_REACH = 0.005  # With less, even the nearest neighbours' influence could round to 0.
DISTANCES = np.arange(round(_PLACES.sum() / _STEP) + 1) * _STEP


def influence(reach: float) -> np.ndarray:
    """How much a neighbour counts at each of the `DISTANCES`."""
    return np.exp(-DISTANCES / max(reach, _SHORTEST_REACH))


class _LooseAffixation(NamedTuple):
    """A change that holds whatever the letters are that it keeps.

    >>> _LooseAffixation.of(Affixation.between("mɑ;k", "mɑku")).apply("pil;ʋ")
    'pilʋu'
    """

    old_end: str
    pattern: re.Pattern[str]
    new_end: str  # With {} for each stretch that is kept.

    @classmethod
    def of(cls, change: Affixation) -> "_LooseAffixation | None":
        if (
            change.old_start
            or change.new_start
            or not 1 < len(change.old_end) <= _LONGEST_LOOSE_END
        ):
            return None
        pattern = new_end = ""
        for step in Indel.opcodes(change.old_end, change.new_end):
            old = change.old_end[step.src_start : step.src_end]
            new = change.new_end[step.dest_start : step.dest_end]
            pattern += f"({'.' * len(old)})" if old == new else re.escape(old)
            new_end += "{}" if old == new else new.replace("{", "{{").replace("}", "}}")
        compiled = re.compile(pattern)
        return cls(change.old_end, compiled, new_end) if compiled.groups else None

    def apply(self, word: str) -> str | None:
        """The form of a word that the strict change does not fit."""
        stem, end = word[: -len(self.old_end)], word[-len(self.old_end) :]
        match = stem and end != self.old_end and self.pattern.fullmatch(end)
        return stem + self.new_end.format(*match.groups()) if match else None


class _Donors(NamedTuple):
    """The words that show how to get from one case to another."""

    lemmas: np.ndarray  # The number of each word's lemma.
    edges: np.ndarray  # Its segments from the edge inwards. Shape (words, _PLACES).
    by_end: dict[str, list[tuple[Affixation, slice]]]  # By the end they replace, with their words.
    loose: list[tuple[_LooseAffixation, slice]]

    def suggestions(self, word: str) -> Iterator[tuple[str | None, slice]]:
        for cut in range(len(word) + 1):
            yield from ((c.apply(word), words) for c, words in self.by_end.get(word[cut:], ()))
        yield from ((change.apply(word), words) for change, words in self.loose)


class Neighbours:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._segments = sorted(lexicon.inventory)
        self._codes = {segment: code for code, segment in enumerate([*self._segments, ""])}
        self._lemmas = {noun.ipa: number for number, noun in enumerate(lexicon.paradigms)}
        # Forms that keep the lemma's last letter more often than its first are made by prefixes.
        ends_kept = sum(
            (noun.ipa[-1] == form[-1]) - (noun.ipa[0] == form[0])
            for noun, paradigm in lexicon.paradigms.items()
            for forms in paradigm.values()
            for form in forms
        )
        self._inwards = 1 if ends_kept > 0 else -1
        self._donors: dict[tuple[str, str], _Donors] = {}
        self._unlikeness = {"": np.append(np.ones(len(self._segments)), 0)}

    def support(self, word: Word, case: str, source: str = LEMMA) -> dict[str, np.ndarray]:
        """For each form, how many nouns suggest it from each of the `DISTANCES`.

        `word` is in the case `source`. Its own noun, and any that sounds the same, does not count.
        """
        donors = self._donors_of(case, source)
        unlike = np.array([self._unlike(segment) for segment in self._edge(word.ipa)])
        distances = unlike[np.arange(len(_PLACES)), donors.edges] @ _PLACES
        steps = np.rint(distances / _STEP).astype(int)
        is_other = donors.lemmas != self._lemmas.get(word.noun.ipa, -1)
        found: dict[str, np.ndarray] = {}
        for form, words in donors.suggestions(word.ipa):
            if form and len(near := steps[words][is_other[words]]):
                found[form] = found.get(form, 0) + np.bincount(near, minlength=len(DISTANCES))
        return found

    def _edge(self, word: str) -> tuple[str, ...]:
        """The word's segments from the edge that inflects, padded or cut to the same length."""
        inwards = self._lexicon.segments(word)[:: self._inwards]
        return (inwards + ("",) * len(_PLACES))[: len(_PLACES)]

    def _unlike(self, segment: str) -> np.ndarray:
        """How unlike this segment is to each of the lexicon's, and to none: from 0 to 1."""
        if segment not in self._unlikeness:
            [n_features] = feature_distances([segment], self._segments)
            features = np.minimum(n_features / _MOST_FEATURES, 1)
            differs = np.array([other != segment for other in self._segments])
            self._unlikeness[segment] = np.append((features + differs) / 2, 1)
        return self._unlikeness[segment]

    def _donors_of(self, case: str, source: str) -> _Donors:
        if (case, source) not in self._donors:
            words: list[Word] = []
            by_end, loose = defaultdict(list), []
            for change, its in self._lexicon.changes(case, source).items():
                places = slice(len(words), len(words) + len(its))
                by_end[change.old_end].append((change, places))
                if source == LEMMA and (loosened := _LooseAffixation.of(change)):
                    loose.append((loosened, places))
                words += its
            edges = [[self._codes[s] for s in self._edge(word.ipa)] for word in words]
            self._donors[case, source] = _Donors(
                np.array([self._lemmas[word.noun.ipa] for word in words]),
                np.array(edges, dtype=int).reshape(-1, len(_PLACES)),
                by_end,
                loose,
            )
        return self._donors[case, source]
