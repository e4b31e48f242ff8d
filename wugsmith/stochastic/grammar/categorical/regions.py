"""What rankings and weights have in common."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from wugsmith.stochastic.grammar.categorical.contests import Contest


class Region(ABC):
    """The grammars under which some contests have given winners. It is never empty.

    Attributes:
        is_ranked: Whether the grammars are rankings, and not weights.
        effort: About how long it takes to narrow it, in the steps that a search counts.
    """

    is_ranked: bool
    effort: int

    @abstractmethod
    def given(self, contest: Contest, winner: int) -> Self | None:
        """The part in which one vector wins a contest, or None if it wins nowhere."""

    @abstractmethod
    def known_to_give(self, contest: Contest, winner: int) -> Self:
        """As `given`, without the check, for a vector that is known to win somewhere."""

    @abstractmethod
    def split(self, contest: Contest) -> dict[int, Self]:
        """For each vector that can win a contest, the part in which it does."""

    @abstractmethod
    def example(self) -> np.ndarray:
        """A value for each constraint: its weight, or the height of its stratum from 1 up."""
