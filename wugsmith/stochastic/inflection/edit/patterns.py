"""Whole-word patterns: what the training lemmas of one bundle do, and which of that fits a lemma.

A *pattern* keeps one stretch of the lemma, and replaces what stands before and after it: `spring`,
`sprang` replaces a last `ing` by `ang`. It *fits* any lemma that has what it replaces.

The transducer decides letter by letter, and one sure step can hide a whole pattern from it. So each
pattern that fits is proposed, with its share among the lemmas that end most like this one.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

_LONGEST_ENDING = 5
_BACKING_OFF = 1.0  # The rows that a shorter ending counts for, per pattern seen (Witten-Bell).
# This much is shared out whatever the ending. So a regular pattern holds its own on an island of
# irregular words, and even a rare one outranks a slip. The seed has no part in it.
_ANY_ENDING = 0.15


class Pattern(NamedTuple):
    old_start: str
    new_start: str
    old_end: str
    new_end: str

    def fits(self, lemma: str) -> bool:
        keeps_a_letter = len(self.old_start) + len(self.old_end) < len(lemma)
        return keeps_a_letter and lemma.startswith(self.old_start) and lemma.endswith(self.old_end)

    def apply(self, lemma: str) -> str:
        kept = lemma[len(self.old_start) : len(lemma) - len(self.old_end)]
        return self.new_start + kept + self.new_end


class Aligned(NamedTuple):
    """A lemma and its form. Each mask has a 1 for a letter that is copied, and else a 0."""

    lemma: str
    form: str
    lemma_mask: str
    form_mask: str

    def mirrored(self) -> "Aligned":
        lemma, form, lemma_mask, form_mask = self
        return Aligned(lemma[::-1], form[::-1], lemma_mask[::-1], form_mask[::-1])

    def prefixes(self) -> tuple[str, str]:
        """What each word has before the first copy."""
        return self.lemma[: self.lemma_mask.find("1")], self.form[: self.form_mask.find("1")]

    def pattern(self) -> Pattern:
        """It keeps the first stretch of copies, if there is one."""
        i, j = self.lemma_mask.find("1"), self.form_mask.find("1")
        if i < 0:
            return Pattern("", "", self.lemma, self.form)
        n_kept = min(f"{self.lemma_mask}0".find("0", i) - i, f"{self.form_mask}0".find("0", j) - j)
        return Pattern(
            old_start=self.lemma[:i],
            new_start=self.form[:j],
            old_end=self.lemma[i + n_kept :],
            new_end=self.form[j + n_kept :],
        )


class Patterns:
    """Those of one bundle. If its prefixes vary more than its suffixes, words are mirrored."""

    def __init__(self, rows: Sequence[Aligned]) -> None:
        mirrored = [row.mirrored() for row in rows]
        self._step = 1  # Of a slice that reads a word.
        if len({row.prefixes() for row in rows}) > len({row.prefixes() for row in mirrored}):
            self._step, rows = -1, mirrored
        # For each pattern, how many of its lemmas have each ending.
        self._endings: dict[Pattern, Counter[str]] = {}
        endings: dict[Pattern, list[str]] = defaultdict(list)
        for row in rows:
            endings[row.pattern()] += _endings_of(row.lemma)
        self._replacing = defaultdict(list)
        for pattern, its_endings in endings.items():
            self._endings[pattern] = Counter(its_endings)
            self._replacing[pattern.old_end].append(pattern)

    def shares(self, lemma: str, heard: str) -> dict[str, float]:
        """The forms that fitting patterns give. Endings are compared with the lemma as `heard`."""
        lemma, heard = lemma[:: self._step], heard[:: self._step]
        fitting = [
            pattern
            for start in range(1, len(lemma) + 1)
            for pattern in self._replacing.get(lemma[start:], ())
            if pattern.fits(lemma)
        ]
        if not fitting:
            return {}
        shares = [1 / len(fitting)] * len(fitting)
        tallies = [self._endings[pattern] for pattern in fitting]
        for ending in _endings_of(heard) if len(fitting) > 1 else ():
            counts = [tally.get(ending, 0) for tally in tallies]
            if not any(counts):
                break
            backing_off = _BACKING_OFF * (len(counts) - counts.count(0))
            total = sum(counts) + backing_off
            shares = [(n + backing_off * s) / total for n, s in zip(counts, shares, strict=True)]
        forms: dict[str, float] = defaultdict(float)
        weights = [math.sqrt(tally[""]) for tally in tallies]
        per_weight = _ANY_ENDING / sum(weights)
        for pattern, share, weight in zip(fitting, shares, weights, strict=True):
            form = pattern.apply(lemma)[:: self._step]
            forms[form] += (1 - _ANY_ENDING) * share + per_weight * weight
        return forms


def _endings_of(lemma: str) -> list[str]:
    """From the empty one up."""
    return [lemma[len(lemma) - size :] for size in range(min(len(lemma), _LONGEST_ENDING) + 1)]
