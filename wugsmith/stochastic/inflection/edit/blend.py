"""How much each source of evidence counts."""

from typing import NamedTuple, Self

import numpy as np


class Blend(NamedTuple):
    # In the score of an action:
    maxent: float
    forest: float  # For the log of its share of the votes,
    vote_smoothing: float  # to which this is added, so that no votes is not impossible.
    # In the score of a form on the shortlist:
    agreement: float  # For its log probability, as both directions judge it.
    tagger: float
    length: float  # For each letter: a model that pays for every step favours short forms.

    def sharpened(self, factor: float) -> Self:
        """The same order of each shortlist, with probabilities further apart if `factor` > 1."""
        return self._replace(
            agreement=factor * self.agreement,
            tagger=factor * self.tagger,
            length=factor * self.length,
        )


# With few rows the trees know best. With many, MaxEnt catches up.
_FEW_ROWS, _MANY_ROWS = 700, 10_000
_WITH_FEW = Blend(
    maxent=0.33, forest=1.1, vote_smoothing=0.003, agreement=0.75, tagger=0.4, length=0.1
)
_WITH_MANY = _WITH_FEW._replace(maxent=0.65, forest=0.95, agreement=0.63, tagger=0.2)


def blend_for(n_rows: int) -> Blend:
    """Between few rows and many, each weight changes with the log of their number."""
    sizes = np.log([_FEW_ROWS, _MANY_ROWS])
    ends = zip(_WITH_FEW, _WITH_MANY, strict=True)
    return Blend._make(float(np.interp(np.log(n_rows), sizes, pair)) for pair in ends)
