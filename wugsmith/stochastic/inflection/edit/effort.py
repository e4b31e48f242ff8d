"""How much work a fit does."""

import math
from typing import NamedTuple

import numpy as np


class Effort(NamedTuple):
    slot_visits: int  # The most visits to bundles while their affixes are cut; see `slots.py`.
    epochs: int  # Of the MaxEnt expert.
    trees: int
    most_rows: float = math.inf  # A `QuickEditTransducer` learns from a sample of so many.


# About a second's worth, which is enough to propose words that a full model will then weigh.
LEAST = Effort(slot_visits=3000, epochs=2, trees=8, most_rows=3000)
MIDDLING = Effort(slot_visits=12_000, epochs=4, trees=32)
# With few rows, more work pays and costs little. Between these sizes, it changes with their log.
_WITH_FEW = Effort(slot_visits=36_000, epochs=4, trees=60)
_WITH_MANY = Effort(slot_visits=9000, epochs=3, trees=18)
_N_ROWS = (1000, 10_000)


def effort_for(n_rows: int) -> Effort:
    def between(with_few: int, with_many: int) -> int:
        return round(np.interp(np.log(n_rows), np.log(_N_ROWS), (with_few, with_many)))

    return Effort(
        slot_visits=between(_WITH_FEW.slot_visits, _WITH_MANY.slot_visits),
        epochs=between(_WITH_FEW.epochs, _WITH_MANY.epochs),
        trees=between(_WITH_FEW.trees, _WITH_MANY.trees),
    )
