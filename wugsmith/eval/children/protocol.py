"""What the analyses need of a model of children, beyond what every model offers."""

from typing import Protocol, Self

import numpy as np
import pandas as pd

from wugsmith.data.children.nouns import Lexicon


class ChildModel(Protocol):
    """Its `predict` adds the column `error_type`."""

    parameters: dict[str, float]
    tuned_on: list[str]  # The lemmas, in IPA, whose rates it has seen.

    @property
    def lexicon(self) -> Lexicon: ...

    def predict(self, items: pd.DataFrame, k: int = 1) -> pd.DataFrame: ...

    def log_probabilities(self, items: pd.DataFrame) -> np.ndarray: ...

    def tuned(self, rates: pd.DataFrame, children: int) -> Self:
        """A copy tuned to these rates, which owes nothing to any earlier ones."""

    def with_lexicon(self, lexicon: pd.DataFrame) -> Self:
        """A copy with the same parameters and another lexicon."""

    def having(self, **fixed: float) -> Self:
        """A copy with these parameters set."""

    def simulate(self, items: pd.DataFrame, seed: np.random.Generator) -> pd.DataFrame:
        """One answer to each item."""
