"""What there is to say about the rankings or weights that give one language."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from wugsmith.data.files.table import StrPath
from wugsmith.data.grammar.observations import Observations
from wugsmith.errors import InputError
from wugsmith.stochastic.grammar.base import Grammar
from wugsmith.stochastic.grammar.categorical.rankings import Condition, Rankings
from wugsmith.stochastic.grammar.categorical.regions import Region
from wugsmith.stochastic.grammar.categorical.theory import Theory
from wugsmith.stochastic.grammar.fit import Fit
from wugsmith.stochastic.grammar.page.hasse import Hasse
from wugsmith.stochastic.grammar.page.sheets import Page
from wugsmith.stochastic.grammar.page.tableaux import show_derivation, show_tableau


class Solution(ABC):
    """A ranking or weights, as `rank` and `typology` find them.

    Attributes:
        grammar: The grammar that is ranked or weighted.
        theory: `ot` or `hg`.
    """

    def __init__(self, grammar: Grammar, theory: Theory) -> None:
        self.grammar, self.theory, self._theory = grammar, theory.rule.name, theory

    @abstractmethod
    def _region(self) -> Region:
        """One whose example is this solution."""

    def _whole_region(self) -> Region:
        """All grammars with the same derivations."""
        return self._region()

    @abstractmethod
    def _always_met(self, conditions: list[Condition]) -> list[Condition]:
        """Those that hold whatever the derivations are."""

    @abstractmethod
    def _words(self) -> list[str]:
        """The inputs."""

    def _observed(self) -> pd.DataFrame | None:
        return None

    @cached_property
    def _values(self) -> np.ndarray:
        return self._region().example()

    @property
    def strata(self) -> list[list[str]]:
        """The constraints from the top down. Any order within a stratum gives the same forms."""
        return self._theory.strata(self._values)

    @property
    def weights(self) -> pd.Series:
        """The weights; or for a ranking, the height of each constraint's stratum, from 1 up."""
        return pd.Series(self._values, self.grammar.names, name="weight")

    @property
    def ranking(self) -> str:
        """The ranking or the weights in one line, as in `Dep, NoCoda ≫ Max`."""
        return self._theory.describe(self._values)

    @cached_property
    def model(self) -> Fit:
        """The grammar under this ranking or these weights, which predicts like any model."""
        return self.grammar.with_weights(self.weights, self.theory)

    def predict(self, items: Observations, k: int = 10) -> pd.DataFrame:
        """The winners for some inputs.

        Args:
            items: The inputs.
            k: The most winners to list for each.

        Returns:
            `input`, `rank`, `form` and `probability`. An input has several forms if they tie, or if
            the order within a stratum matters to it.

        Raises:
            InputError: If an input cannot be read, or its serial derivation does not converge.
        """
        found = self.model.predict(items, k)
        return found[found["probability"] > 0]

    def save(self, path: StrPath) -> None:
        """Write `model` to a file, which `wugsmith.load` opens.

        Args:
            path: Where to write.

        Raises:
            InputError: If there is no ranking, or another kind of file is there.
        """
        self.model.save(path)

    def necessary(self) -> list[tuple[str, str]]:
        """The pairs of constraints that every ranking for this language orders in the same way.

        Returns:
            Each such pair, with the higher constraint first.

        Raises:
            InputError: If there is no ranking, or the search is past its limit.
        """
        names = self.grammar.names
        return [(names[min(above)], names[below]) for above, below in self._necessary]

    def conditions(self) -> list[tuple[list[str], str]]:
        """All that these derivations demand of a ranking, with nothing said twice.

        Where forms have hidden structure or intermediate steps, other derivations may demand
        something else; `necessary` holds for them all.

        Returns:
            For each condition, some constraints, and one that at least one of them must dominate.

        Raises:
            InputError: If there is no ranking.
        """
        names = self.grammar.names
        found = sorted((sorted(above), below) for above, below in self._rankings.conditions())
        return [([names[own] for own in above], names[below]) for above, below in found]

    def hasse(self) -> Hasse:
        """The Hasse diagram of the necessary rankings.

        Returns:
            A diagram that shows in a notebook, and saves as a picture.

        Raises:
            InputError: As `necessary` does.
        """
        return Hasse(self.grammar.names, self.necessary())

    def show(self, k: int = 8) -> Page:
        """The ranking or weights, and the tableau or derivation of every input.

        Args:
            k: How many of the best candidates to show in each tableau.

        Returns:
            A page that shows in a notebook, and gives HTML and LaTeX.

        Raises:
            InputError: If there is no ranking.
        """
        chain = self.grammar.chain
        show = self.show_derivation if chain.serial or chain.stages[1:] else self.show_tableau
        pages = [show(word, k=k) for word in self._words()]
        notes = dict.fromkeys([self.ranking, *(note for page in pages for note in page.notes)])
        return Page([sheet for page in pages for sheet in page.sheets], list(notes))

    def show_tableau(self, word: str, **options: Any) -> Page:
        """A tableau for the page.

        Args:
            word: The input.
            **options: Those of `wugsmith.grammar.show_tableau`.

        Returns:
            A page that shows in a notebook, and gives HTML and LaTeX.

        Raises:
            InputError: If there is no ranking, or a word cannot be read.
        """
        return show_tableau(self.model, word, **{"observed": self._observed(), **options})

    def show_derivation(self, word: str, form: str | None = None, **options: Any) -> Page:
        """A tableau for each step of a derivation.

        Args:
            word: The input.
            form: The surface form; by default the winner.
            **options: Those of `wugsmith.grammar.show_derivation`.

        Returns:
            A page that shows in a notebook, and gives HTML and LaTeX.

        Raises:
            InputError: If there is no ranking, or the derivation does not converge.
        """
        return show_derivation(self.model, word, form, **options)

    @cached_property
    def _rankings(self) -> Rankings:
        if not self._theory.every.is_ranked:
            raise InputError("weights have no necessary rankings; use theory='ot'")
        region = self._whole_region()
        assert isinstance(region, Rankings)
        return region

    @cached_property
    def _necessary(self) -> list[Condition]:
        pairs: Iterable[tuple[int, int]] = permutations(range(len(self.grammar.names)), 2)
        conditions = (Condition(frozenset([above]), below) for above, below in pairs)
        return self._always_met(list(filter(self._rankings.entails, conditions)))
