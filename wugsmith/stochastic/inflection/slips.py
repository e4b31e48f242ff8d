"""Forms that no rule makes. They are taken as slips away from the forms that rules do make.

>>> near, far = (log_slip(form, {"wugs": 1.0}, 26) for form in ("wugz", "blick"))
>>> 0 > near > far
True
"""

import math
from collections.abc import Mapping

import numpy as np
from rapidfuzz.distance import Levenshtein

_ANOTHER_EDIT = 0.5  # The probability that a slip goes on after each of its edits.


def log_slip(form: str, intended: Mapping[str, float], n_symbols: int) -> float:
    """The log probability of `form` among all slips, given the shares of the intended forms.

    An edit picks a place, and there inserts, replaces or deletes a symbol. Only one sequence of
    edits is counted for each form, so these probabilities sum to less than 1.
    """
    logs = []
    for source, share in intended.items():
        edits = max(Levenshtein.distance(source, form), 1)
        choices = (len(source) + 1) * 2 * n_symbols
        log_length = math.log(1 - _ANOTHER_EDIT) + (edits - 1) * math.log(_ANOTHER_EDIT)
        logs.append(math.log(share) + log_length - edits * math.log(choices))
    return float(np.logaddexp.reduce(logs))
