"""Which surface segment stands for which underlying one."""

from functools import cache
from typing import NamedTuple

from wugsmith.fst.phonology.features import Values, standard
from wugsmith.fst.phonology.pairs import NULL
from wugsmith.stochastic.grammar.learning.spelling import Form

# Costs, where an insertion or a deletion has 1. Two changes cost more than one of each, unless
# they are small; a vowel for a consonant, other than a glide, costs more than the two together.
_CHANGE, _PER_FEATURE, _VOWEL_FOR_CONSONANT = 0.6, 0.08, 2.1
_UNDERSPECIFIED = 0.7


class Pair(NamedTuple):
    """An underlying segment and its surface form. Either may be null."""

    underlying: str
    surface: str


class Aligner:
    """Aligns by features. A segment without a row in `rows` may stand for any other."""

    def __init__(self, rows: dict[str, Values]) -> None:
        self._rows = {
            segment: {standard(name): value for name, value in row.items()}
            for segment, row in rows.items()
        }
        self._cost = cache(self._cost_of)

    def _cost_of(self, underlying: str, surface: str) -> float:
        if underlying == surface:
            return 0
        if underlying not in self._rows:
            return _UNDERSPECIFIED
        one, other = self._rows[underlying], self._rows[surface]
        if one.get("syl") != other.get("syl") and 1 in (one.get("cons"), other.get("cons")):
            return _VOWEL_FOR_CONSONANT
        return _CHANGE + _PER_FEATURE * len(one.items() - other.items())

    def align(self, underlying: Form, surface: Form) -> list[Pair]:
        """The cheapest alignment. Where several tie, insertions and deletions come late."""
        if underlying == surface:
            return [Pair(segment, segment) for segment in surface]
        # `ahead[i][j]` is the cost of what is left of the two forms from there on.
        rows, columns = len(underlying), len(surface)
        ahead = [
            [float(rows - i + columns - j) for j in range(columns + 1)] for i in range(rows + 1)
        ]
        for i in reversed(range(rows)):
            for j in reversed(range(columns)):
                paired = self._cost(underlying[i], surface[j]) + ahead[i + 1][j + 1]
                ahead[i][j] = min(paired, 1 + ahead[i + 1][j], 1 + ahead[i][j + 1])
        pairs, i, j = [], 0, 0
        while i < rows or j < columns:
            best = ahead[i][j] + 1e-9
            can_pair = i < rows and j < columns
            if can_pair and self._cost(underlying[i], surface[j]) + ahead[i + 1][j + 1] < best:
                pair = Pair(underlying[i], surface[j])
            elif i < rows and 1 + ahead[i + 1][j] < best:
                pair = Pair(underlying[i], NULL)
            else:
                pair = Pair(NULL, surface[j])
            pairs.append(pair)
            i, j = i + bool(pair.underlying), j + bool(pair.surface)
        return pairs
