"""The actions that turn each training lemma into its form."""

import numpy as np

from wugsmith.kernels import kernel
from wugsmith.stochastic.inflection.alignment import Alignment
from wugsmith.stochastic.inflection.edit.letters import COPY, DELETE, NEXT
from wugsmith.stochastic.inflection.ragged import Ragged, backwards, row


def derive_both(forms: Ragged, copied: Alignment, cuts: list[Ragged]) -> list[Ragged]:
    """From the left and from the right. Each has its own cuts, both counted from the left."""
    lengths = np.repeat(np.diff(forms.starts), np.diff(cuts[1].starts))
    from_right = backwards(Ragged(lengths - cuts[1].values, cuts[1].starts))
    mirrored = Alignment(backwards(copied.lemmas), backwards(copied.forms))
    return [_derive(forms, copied, cuts[0]), _derive(backwards(forms), mirrored, from_right)]


@kernel
def _derive(forms: Ragged, copied: Alignment, cuts: Ragged) -> Ragged:
    """Between two copies, deletions come first. The last copy ends the word.

    `cuts` are the offsets in each form at which the next slot starts.
    """
    words = len(forms.starts) - 1
    size = len(copied.lemmas.values) + len(forms.values) + len(cuts.values) + words
    actions, starts = np.empty(size, np.int64), np.zeros(words + 1, np.int64)
    step = 0
    for word in range(words):
        form, cut = row(forms, word), row(cuts, word)
        in_lemma, in_form = row(copied.lemmas, word), row(copied.forms, word)
        i = j = slot = 0
        while i <= len(in_lemma):
            if i < len(in_lemma) and not in_lemma[i]:
                actions[step], i = DELETE, i + 1
            elif slot < len(cut) and cut[slot] == j:
                actions[step], slot = NEXT, slot + 1
            elif j < len(form) and not in_form[j]:
                actions[step], j = form[j], j + 1
            else:
                actions[step], i, j = COPY, i + 1, j + 1
            step += 1
        starts[word + 1] = step
    return Ragged(actions[:step], starts)
