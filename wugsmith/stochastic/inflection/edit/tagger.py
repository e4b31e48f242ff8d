"""A check on whole words: does this form look as if it expresses each tag?

A transducer that stops early pays nothing for the tags that it left out. So one logistic
regression for each common tag reads the letter n-grams that a form adds to its lemma. N-grams are
hashed into a fixed number of *buckets*, and those in one bucket share their weights.
"""

import numpy as np

from wugsmith.hashing import mix, seed_for, uniform
from wugsmith.kernels import inline, kernel
from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.edit.alphabet import ANY_VOWEL, letter_at, sound_of
from wugsmith.stochastic.inflection.edit.encoding import Cells
from wugsmith.stochastic.inflection.ragged import Ragged, longest, row

BUCKETS = 1 << 14
_LONGEST_GRAM = 5
_EPOCHS, _MOST_VISITS = 4, 20_000
_RATE, _DROPOUT = np.float32(0.1), 0.3
_SMALLEST_WEIGHT = 0.02  # Smaller ones are set to 0, so that the file compresses well.


def fit_tagger(cells: Cells, forms: Ragged, seed: int) -> np.ndarray:
    """Weights of shape (bucket, tag), from one form for each cell."""
    rng = np.random.default_rng(seed)
    n_cells = len(cells.bundle_of)
    visits = np.concatenate([rng.permutation(n_cells) for _ in range(_EPOCHS)])[:_MOST_VISITS]
    grams = _added_grams(cells, np.arange(n_cells), forms)
    weights = _learn(grams, cells.bundles.has_tag[cells.bundle_of], visits)
    weights[np.abs(weights) < _SMALLEST_WEIGHT] = 0
    return weights.astype(np.float16).astype(np.float32)  # As they will be after saving.


def log_expressed(
    weights: np.ndarray, cells: Cells, cell_of: np.ndarray, forms: Ragged
) -> np.ndarray:
    """For each form, the log probability that it has all the tags of its cell."""
    has_tag = cells.bundles.has_tag[cells.bundle_of[cell_of]]
    return _score(_added_grams(cells, cell_of, forms), has_tag, weights)


def _added_grams(cells: Cells, cell_of: np.ndarray, forms: Ragged) -> Ragged:
    """For each form, the buckets of the n-grams that it has and its lemma lacks."""
    is_verb = cells.bundles.is_verb[cells.bundle_of[cell_of]]
    n_starts = max(longest(cells.lemmas), longest(forms)) + 1
    buckets = np.zeros(n_starts * _LONGEST_GRAM * 2, np.int64)  # As spelt, and as shapes.
    return _subtract_grams(cells.lemmas, cell_of, forms, is_verb, cells.sound_classes, buckets)


@kernel
def _subtract_grams(
    lemmas: Ragged,
    cell_of: np.ndarray,
    forms: Ragged,
    is_verb: np.ndarray,
    sound_classes: np.ndarray,
    buckets: np.ndarray,
) -> Ragged:
    last_seen_at = np.full(BUCKETS, -1)  # The last form that had each bucket, or whose lemma did.
    grams = []
    starts = np.zeros(len(cell_of) + 1, np.int64)
    for form in range(len(cell_of)):
        grams.append(is_verb[form])  # Buckets 0 and 1 also serve as intercepts.
        lemma = row(lemmas, cell_of[form])
        for n in range(_list_grams(lemma, is_verb[form], sound_classes, buckets)):
            last_seen_at[buckets[n]] = form
        for n in range(_list_grams(row(forms, form), is_verb[form], sound_classes, buckets)):
            if last_seen_at[buckets[n]] != form:
                last_seen_at[buckets[n]] = form
                grams.append(buckets[n])
        starts[form + 1] = len(grams)
    return Ragged(np.array(grams), starts)


@inline
def _list_grams(
    word: np.ndarray, is_verb: int, sound_classes: np.ndarray, buckets: np.ndarray
) -> int:
    """Fill `buckets` with a word's n-grams, as spelt and as shapes, and return how many.

    The edges count as letters. Verbs have other buckets than the rest of the words.
    """
    count = 0
    for first in range(-1, len(word)):
        spelt, shape = seed_for(2 * is_verb), seed_for(2 * is_verb + 1)
        for position in range(first, min(first + _LONGEST_GRAM, len(word) + 1)):
            letter = letter_at(word, position)
            sound = sound_of(sound_classes, letter)
            spelt = mix(spelt, letter)
            buckets[count] = spelt & (BUCKETS - 1)
            count += 1
            if sound != sounds.ACCENT:
                shape = mix(shape, ANY_VOWEL if sound == sounds.VOWEL else letter)
                buckets[count] = shape & (BUCKETS - 1)
                count += 1
    return count


@kernel
def _learn(grams: Ragged, has_tag: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """By AdaGrad with dropout. `has_tag` has the shape (form, tag)."""
    n_tags = has_tag.shape[1]
    weights = np.zeros((BUCKETS, n_tags), np.float32)
    squared_gradients = np.ones((BUCKETS, n_tags), np.float32)
    logits = np.zeros(n_tags, np.float32)
    errors = np.zeros(n_tags, np.float32)
    for visit, form in enumerate(visits):
        seed = mix(visit, 1)
        logits[:] = 0
        for gram in row(grams, form):
            if uniform(seed, gram) >= _DROPOUT:
                for tag in range(n_tags):
                    logits[tag] += weights[gram, tag]
        for tag in range(n_tags):
            errors[tag] = has_tag[form, tag] - 1 / (1 + np.exp(-logits[tag]))
        for gram in row(grams, form):
            if uniform(seed, gram) >= _DROPOUT:
                for tag in range(n_tags):
                    squared_gradients[gram, tag] += errors[tag] * errors[tag]
                    spread = np.sqrt(squared_gradients[gram, tag])
                    weights[gram, tag] += _RATE * errors[tag] / spread
    return weights * np.float32(1 - _DROPOUT)


@kernel
def _score(grams: Ragged, has_tag: np.ndarray, weights: np.ndarray) -> np.ndarray:
    logs = np.zeros(len(has_tag))
    for form in range(len(has_tag)):
        its_grams = row(grams, form)
        for tag in range(has_tag.shape[1]):
            if has_tag[form, tag]:
                logit = 0.0
                for gram in its_grams:
                    logit += weights[gram, tag]
                logs[form] -= np.logaddexp(0, -logit)  # The log of the logistic function.
    return logs
