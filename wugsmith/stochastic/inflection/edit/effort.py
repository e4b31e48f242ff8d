"""How much work a fit does."""

from typing import NamedTuple

import numpy as np


class Effort(NamedTuple):
    slot_visits: int  # The most visits to bundles while their affixes are cut; see `slots.py`.
    epochs: int  # Of the MaxEnt expert.
    trees: int


QUICK = Effort(slot_visits=3000, epochs=2, trees=8)
# With few rows, more work pays and costs little. Between these sizes, it changes with their log.
_N_ROWS = (1000, 10_000)
_WITH_FEW = Effort(slot_visits=36_000, epochs=4, trees=60)
_WITH_MANY = Effort(slot_visits=9000, epochs=3, trees=18)


def effort_for(n_rows: int) -> Effort:
    bounds = zip(_WITH_FEW, _WITH_MANY, strict=True)
    return Effort._make(round(np.interp(np.log(n_rows), np.log(_N_ROWS), own)) for own in bounds)
