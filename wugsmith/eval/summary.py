"""What the scores of every task share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import pandas as pd


class Summarised(ABC):
    @abstractmethod
    def summary(self) -> Mapping[str, Any]: ...

    def __repr__(self) -> str:
        return pd.Series(self.summary()).to_string(float_format="{:.4f}".format)
