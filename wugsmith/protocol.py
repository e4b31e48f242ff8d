"""What every model offers: a distribution over output strings, given an input.

A probability is that of the string, summed over its derivations. It is not rescaled over a
list, so the probabilities of the top k sum to at most 1.
"""

from os import PathLike
from typing import Protocol

import numpy as np
import pandas as pd


class Model(Protocol):
    """The batch interface, which is all that the evaluation layer uses."""

    def predict(self, items: pd.DataFrame, k: int = 1) -> pd.DataFrame:
        """Each item's k likeliest outputs, under the item's index label.

        Columns: the input's, then `rank` (from 1), `form` and `probability`.
        """

    def log_probabilities(self, items: pd.DataFrame) -> np.ndarray:
        """The natural log of the probability of each row's `form`."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file, which `wugsmith.load` opens."""
