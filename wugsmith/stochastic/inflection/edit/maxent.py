"""The MaxEnt expert: from the features of a step to the probabilities of the actions."""

import numpy as np

from wugsmith.hashing import VALUE, find, home
from wugsmith.intrinsics import prefetch
from wugsmith.kernels import Records, inline, inner
from wugsmith.stochastic.inflection.edit.alphabet import COPY, DELETE, NEXT_SLOT
from wugsmith.stochastic.inflection.edit.attributes import State
from wugsmith.stochastic.inflection.edit.siblings import NO_ACTION
from wugsmith.stochastic.inflection.edit.state import may_copy, may_delete, may_leave_slot
from wugsmith.stochastic.inflection.edit.weights import ACTION, WEIGHT, Weights, span


@inner
def add_weights(weights: Weights, features: Records, scores: np.ndarray) -> None:
    """Add the features' weights to each action's score, and note each feature's block."""
    table, entries = weights.table, weights.entries
    # Waiting for memory takes most of the time, so each pass asks early for what the next needs.
    for n in range(len(features)):
        prefetch(table, home(table, features[n].key))
    for n in range(len(features)):
        feature = features[n]
        feature.block = table[find(table, feature.key), VALUE]
        first, _ = span(feature.block)
        prefetch(entries, first)
    for n in range(len(features)):
        feature = features[n]
        first, end = span(feature.block)
        if feature.hinted == NO_ACTION:
            for entry in range(first, end):
                scores[np.uint32(entries[entry, ACTION])] += entries[entry, WEIGHT]
        elif first < end:
            scores[feature.hinted] += entries[first, WEIGHT]


@inner
def rule_out(scores: np.ndarray, state: State, reading: int, first_unseen: int) -> None:
    """Give the impossible actions a score of minus infinity."""
    if not may_copy(state, reading):
        scores[COPY] = -np.inf
    # A letter that training did not have is always kept.
    if not may_delete(state, reading) or reading >= first_unseen:
        scores[DELETE] = -np.inf
    if not may_leave_slot(state, reading):
        scores[NEXT_SLOT] = -np.inf


@inline
def leader(scores: np.ndarray) -> tuple[int, float]:
    """The action with the highest score, and its lead over the next."""
    best, second_highest = COPY, np.float32(-np.inf)
    for action in range(COPY + 1, len(scores)):
        second_highest = max(second_highest, min(scores[action], scores[best]))
        if scores[action] > scores[best]:
            best = action
    return best, scores[best] - second_highest


@inner
def normalise(scores: np.ndarray) -> None:
    """Turn scores into probabilities, in place: a softmax."""
    highest = scores[COPY]
    for score in scores:
        highest = max(highest, score)
    total = np.float32(0)
    for action in range(len(scores)):
        scores[action] = np.exp(scores[action] - highest)
        total += scores[action]
    for action in range(len(scores)):
        scores[action] /= total
