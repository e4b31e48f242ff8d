"""Phonotactics: one distribution over words, with no input.

Held-out words are scored by likelihood, and words with a `rating` by correlation.
"""

from collections.abc import Mapping, Sequence

import pandas as pd

from wugsmith.eval.tasks.base import Items, Task


class PhonotacticTask(Task):
    """Words may also come as a mapping from each to its count."""

    def table(self, items: Items, more: Sequence[str] = ()) -> pd.DataFrame:
        if isinstance(items, Mapping) and more:
            items = pd.DataFrame({"word": list(items), "count": list(items.values())})
        elif isinstance(items, pd.Series):
            items = items.to_frame("word")
        return super().table(items, more)


PHONOTACTICS = PhonotacticTask("phonotactics", inputs=(), output="word", compared_k=0)
