"""Phonological grammars: from an underlying form to what speakers said.

Tables are those of `fit`. They are scored by likelihood, with speakers as the groups.
"""

from collections.abc import Sequence

import pandas as pd

from wugsmith.data.grammar.observations import named
from wugsmith.eval.tasks.base import Items, Task


class GrammarTask(Task):
    """Observations may be tuples of input, form and count, and have any usual headings."""

    def table(self, items: Items, more: Sequence[str] = ()) -> pd.DataFrame:
        return super().table(None if items is None else named(items), more)

    def comparable(self, output: str) -> str:
        """Segments may be written with spaces between them, or without."""
        return super().comparable(output.replace(" ", ""))


GRAMMAR = GrammarTask(
    "grammar", inputs=("input",), grouping=("speaker", "input"), rival="grammar", compared_k=0
)
