"""How far a pattern can be trusted, given how many words could follow it and how many do."""

import numpy as np

# In standard errors: how far below a pattern's reliability its confidence lies. This is about the
# 75% limit of Albright & Hayes.
_CAUTION = 0.7
_DISCOUNT = 1.0  # The word that suggests a pattern is no evidence for it.
_FLOOR = 1e-3  # The least confidence, so that every attested pattern stays possible.


def confidence(hits: np.ndarray | int, scope: np.ndarray | int) -> np.ndarray:
    """The lower confidence limit of Mikheev (1997), which trusts 50 in 50 more than 2 in 2."""
    reliability = (hits + 0.5 - _DISCOUNT) / (scope + 1)
    error = np.sqrt(np.maximum(reliability * (1 - reliability), 0) / np.maximum(scope, 1))
    return np.maximum(reliability - _CAUTION * error, _FLOOR)
