"""The actions that turn each training lemma into its form."""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import kernel
from wugsmith.stochastic.inflection.alignment import Alignment
from wugsmith.stochastic.inflection.edit.alphabet import COPY, DELETE, NEXT_SLOT
from wugsmith.stochastic.inflection.ragged import Ragged, backwards, row

FORWARD, BACKWARD = DIRECTIONS = range(2)  # From the left, and from the right.


class Cuts(NamedTuple):
    """How some forms divide into slots."""

    boundaries: Ragged  # The offsets in each form at which one slot gives way to the next.
    n_prefixes: np.ndarray  # How many slots of each form come before the stem's.

    def mirrored(self, forms: Ragged) -> "Cuts":
        n_boundaries = np.diff(self.boundaries.starts)
        from_right = np.repeat(np.diff(forms.starts), n_boundaries) - self.boundaries.values
        boundaries = backwards(Ragged(from_right, self.boundaries.starts))
        return Cuts(boundaries, n_boundaries - self.n_prefixes)


def no_cuts(n_forms: int) -> Cuts:
    """Each form is all in the stem's slot."""
    no_boundaries = Ragged(np.zeros(0, np.int64), np.zeros(n_forms + 1, np.int64))
    return Cuts(no_boundaries, np.zeros(n_forms, np.int64))


def derive(forms: Ragged, copied: Alignment, cuts: Cuts, direction: int) -> Ragged:
    """The derivations in one direction. The arguments are as read from the left."""
    if direction == FORWARD:
        return _derive(forms, copied, cuts)
    mirrored = Alignment(backwards(copied.lemmas), backwards(copied.forms))
    return _derive(backwards(forms), mirrored, cuts.mirrored(forms))


@kernel
def _derive(forms: Ragged, copied: Alignment, cuts: Cuts) -> Ragged:
    """Deletions come as early as `state.may_delete` allows. The last copy is of the edge."""
    boundaries = cuts.boundaries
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
            is_deleted = n_read < len(copied_in_lemma) and not copied_in_lemma[n_read]
            if is_deleted and slot >= cuts.n_prefixes[number]:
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
