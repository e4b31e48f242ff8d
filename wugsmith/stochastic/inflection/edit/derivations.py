"""The actions that turn each training lemma into its form."""

import numpy as np

from wugsmith.kernels import kernel
from wugsmith.stochastic.inflection.alignment import Alignment
from wugsmith.stochastic.inflection.edit.alphabet import COPY, DELETE, NEXT_SLOT
from wugsmith.stochastic.inflection.ragged import Ragged, backwards, row

FORWARD, BACKWARD = DIRECTIONS = range(2)  # From the left, and from the right.


def derive(forms: Ragged, copied: Alignment, boundaries: list[Ragged]) -> list[Ragged]:
    """The derivations in each direction.

    `boundaries[direction]` holds the offsets in each form at which one slot gives way to the next.
    Both directions count them from the left.
    """
    from_left = boundaries[BACKWARD]
    lengths = np.repeat(np.diff(forms.starts), np.diff(from_left.starts))
    from_right = backwards(Ragged(lengths - from_left.values, from_left.starts))
    mirrored = Alignment(backwards(copied.lemmas), backwards(copied.forms))
    return [
        _derive(forms, copied, boundaries[FORWARD]),
        _derive(backwards(forms), mirrored, from_right),
    ]


@kernel
def _derive(forms: Ragged, copied: Alignment, boundaries: Ragged) -> Ragged:
    """Between two copies, deletions come first. The last copy is of the edge, and ends the word."""
    n_forms = len(forms.starts) - 1
    most_steps = len(copied.lemmas.values) + len(forms.values) + len(boundaries.values) + n_forms
    actions = np.empty(most_steps, np.int64)
    starts = np.zeros(n_forms + 1, np.int64)
    step = 0
    for number in range(n_forms):
        form, its_boundaries = row(forms, number), row(boundaries, number)
        copied_in_lemma, copied_in_form = row(copied.lemmas, number), row(copied.forms, number)
        n_read = n_written = slot = 0
        while n_read <= len(copied_in_lemma):
            if n_read < len(copied_in_lemma) and not copied_in_lemma[n_read]:
                actions[step] = DELETE
                n_read += 1
            elif slot < len(its_boundaries) and its_boundaries[slot] == n_written:
                actions[step] = NEXT_SLOT
                slot += 1
            elif n_written < len(form) and not copied_in_form[n_written]:
                actions[step] = form[n_written]
                n_written += 1
            else:
                actions[step] = COPY
                n_read += 1
                n_written += 1
            step += 1
        starts[number + 1] = step
    return Ragged(actions[:step], starts)
