"""Retrieval where the likely solutions are not in the vocabulary."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from wugsmith.stochastic.analogy import detection
from wugsmith.stochastic.analogy.formal import Question, Solutions
from wugsmith.stochastic.analogy.relations import Relations
from wugsmith.stochastic.analogy.vocabulary import Vocabulary

_DOUBT = 0.02  # The share of the probability for a solver that is wrong about the form.
_NEIGHBOURS = 6  # Of B, and of C.
_LOWEST_LOGIT = -2  # Of being an analogy, for a neighbour to be offered: about one chance in eight.


def with_neighbours(
    questions: Sequence[Question],
    found: list[Solutions],
    vocabulary: Vocabulary,
    relations: Relations | None,
) -> list[Solutions]:
    """Add the words near B or C that complete an analogy, where the solver found little."""
    unsolved = {n: questions[n] for n, own in enumerate(found) if sum(own.values()) < _DOUBT}
    b_and_c = sorted({word for _, b, c in unsolved.values() for word in (b, c)})
    near = vocabulary.neighbours(b_and_c, _NEIGHBOURS)
    asked = {n: sorted({*near[b], *near[c], *found[n]}) for n, (_, b, c) in unsolved.items()}
    quadruples = [(*questions[n], word) for n, words in asked.items() for word in words]
    logits = iter(detection.logits(quadruples, relations).tolist() if quadruples else [])
    for n, words in asked.items():
        own = np.array([next(logits) for _ in words])
        a, b, c = questions[n]
        # What B or C has and A lacks should be in D, the more surely the rarer it is.
        lost = [sum(map(vocabulary.surprisal, set(b + c) - set(a + word))) for word in words]
        for word, logit, share in zip(words, own, softmax(own - lost).tolist(), strict=True):
            if logit > _LOWEST_LOGIT:
                found[n][word] = found[n].get(word, 0) + _DOUBT * share
    return found
