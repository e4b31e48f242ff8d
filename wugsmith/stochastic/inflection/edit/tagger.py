"""A check on whole words: does this form look as if it expresses each feature?

A transducer that stops early pays nothing for the features that it left out. So one logistic
regression for each facet reads the letter n-grams that a form adds to its lemma.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import inline, kernel
from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.edit.context import Words
from wugsmith.stochastic.inflection.edit.hashing import chance, mix, seed_for
from wugsmith.stochastic.inflection.edit.letters import EDGE
from wugsmith.stochastic.inflection.edit.state import sound_of
from wugsmith.stochastic.inflection.ragged import Ragged, row

BUCKETS = 1 << 14
_LONGEST = 5
_EPOCHS, _MOST_TURNS, _RATE, _DROPOUT = 4, 20_000, np.float32(0.1), 0.3


class Pairs(NamedTuple):
    lemmas: Ragged
    forms: Ragged
    owners: np.ndarray  # Each form's lemma.
    tags: np.ndarray  # Each lemma's bundle.
    facets: np.ndarray  # (bundle, facet)
    kinds: np.ndarray  # Of each bundle: verbs have weights apart from other words.
    classes: np.ndarray


def pair(words: Words, owners: np.ndarray, forms: Ragged) -> Pairs:
    facets, verbs = words.bundles.facets, words.bundles.verbs
    return Pairs(words.lemmas, forms, owners, words.tags, facets, verbs, words.classes)


def fit_tagger(pairs: Pairs, seed: int) -> np.ndarray:
    """Weights of shape (bucket, facet)."""
    rows, rng = len(pairs.owners), np.random.default_rng(seed)
    order = np.concatenate([rng.permutation(rows) for _ in range(_EPOCHS)])[:_MOST_TURNS]
    weights = _learn(_grams(pairs), pairs.facets[pairs.tags[pairs.owners]], order)
    return np.where(np.abs(weights) < 0.02, 0, weights).astype(np.float16).astype(np.float32)


def log_expressed(weights: np.ndarray, pairs: Pairs) -> np.ndarray:
    """For each form, the log probability that it has all the facets of its bundle."""
    return _score(_grams(pairs), pairs.facets, pairs.tags[pairs.owners], weights)


@inline
def _mark(word: np.ndarray, kind: int, classes: np.ndarray, found: np.ndarray) -> int:
    """List the buckets of a word's n-grams, as they are spelt and with all vowels alike."""
    count = 0
    for start in range(-1, len(word)):
        exact, shape = seed_for(2 * kind), seed_for(2 * kind + 1)
        for place in range(start, min(start + _LONGEST, len(word) + 1)):
            letter = word[place] if 0 <= place < len(word) else EDGE
            sound = sound_of(classes, letter)
            exact = mix(exact, letter)
            found[count] = exact & (BUCKETS - 1)
            count += 1
            if sound != sounds.ACCENT:
                shape = mix(shape, 1 if sound == sounds.VOWEL else letter)
                found[count] = shape & (BUCKETS - 1)
                count += 1
    return count


@kernel
def _grams(pairs: Pairs) -> Ragged:
    longest = max(np.diff(pairs.lemmas.starts).max(), np.diff(pairs.forms.starts).max()) + 2
    found, stamps = np.zeros(longest * 2 * _LONGEST, np.int64), np.full(BUCKETS, -1)
    grams, starts = [0][:0], np.zeros(len(pairs.owners) + 1, np.int64)
    for form, owner in enumerate(pairs.owners):
        kind = pairs.kinds[pairs.tags[owner]]
        grams.append(kind)  # The intercept.
        for n in range(_mark(row(pairs.lemmas, owner), kind, pairs.classes, found)):
            stamps[found[n]] = form
        for n in range(_mark(row(pairs.forms, form), kind, pairs.classes, found)):
            if stamps[found[n]] != form:
                stamps[found[n]] = form
                grams.append(found[n])
        starts[form + 1] = len(grams)
    return Ragged(np.array(grams), starts)


@kernel
def _learn(grams: Ragged, facets: np.ndarray, order: np.ndarray) -> np.ndarray:
    """By AdaGrad with dropout."""
    size = facets.shape[1]
    weights, squares = np.zeros((BUCKETS, size), np.float32), np.ones((BUCKETS, size), np.float32)
    errors = np.zeros(size, np.float32)
    for turn, word in enumerate(order):
        errors[:] = 0
        for gram in row(grams, word):
            if chance(mix(turn, 1), gram) >= _DROPOUT:
                for facet in range(size):
                    errors[facet] += weights[gram, facet]
        for facet in range(size):
            errors[facet] = facets[word, facet] - 1 / (1 + np.exp(-errors[facet]))
        for gram in row(grams, word):
            if chance(mix(turn, 1), gram) >= _DROPOUT:
                for facet in range(size):
                    squares[gram, facet] += errors[facet] * errors[facet]
                    weights[gram, facet] += _RATE * errors[facet] / np.sqrt(squares[gram, facet])
    return weights * np.float32(1 - _DROPOUT)


@kernel
def _score(grams: Ragged, facets: np.ndarray, tags: np.ndarray, weights: np.ndarray) -> np.ndarray:
    logs = np.zeros(len(tags))
    for form, bundle in enumerate(tags):
        for facet in range(facets.shape[1]):
            if facets[bundle, facet]:
                logit = 0.0
                for gram in row(grams, form):
                    logit += weights[gram, facet]
                logs[form] -= np.logaddexp(0, -logit)
    return logs
