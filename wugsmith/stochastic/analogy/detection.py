"""The probability that four words are an analogy: a logistic model over a few symmetric cues.

A word is a vector of n-grams. In an analogy, B - A points the way that D - C does, and C - A
the way that D - B does. A model of inflection adds how likely both pairs are to fill one cell.
Without one, the words' stems and affixes are weighed instead.
"""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wugsmith.data.analogies.permutations import is_trivial
from wugsmith.stochastic.analogy import affixes
from wugsmith.stochastic.analogy.affixes import Quadruple
from wugsmith.stochastic.analogy.relations import Relations
from wugsmith.stochastic.inflection.grams import gram_matrix, gram_numbers

_GUESSES = 2  # Of each pair's relation, and of both pairs' together.
_CERTAIN, _PLAIN = 40.0, 6.0  # Logits. Where the letters make it plain, the model is not asked.
_SURE = 12.0  # Nats. Stronger evidence counts as this.
_NEAR_MISS = -2.0  # The highest logit of a near miss, where there is no model: one chance in eight.
_GRAM_SIZES = (1, 2, 3)
_TIE_BREAK = 1e-6
_GUESS_SCALE = 3  # Brings the quick guesses to about the range of the other cues.


class _Cues(NamedTuple):
    """About the changes from A to B and from C to D. Each has a value for each analogy."""

    cosine: np.ndarray
    smaller_change: np.ndarray  # Relative to the size of its two words.
    larger_change: np.ndarray
    one_is_empty: np.ndarray


def logits(quadruples: Sequence[Quadruple], relations: Relations | None) -> np.ndarray:
    found = letter_cues(quadruples) @ _weights()["letters"]
    is_near_miss = np.array(list(map(affixes.is_near_miss, quadruples)))
    if not relations:
        found = untrained_cues(quadruples, found) @ _weights()["untrained"]
        found[is_near_miss] = found[is_near_miss].clip(max=_NEAR_MISS)
    elif len(unsure := np.flatnonzero((np.abs(found) < _PLAIN) | is_near_miss)):
        cues = model_cues([quadruples[n] for n in unsure.tolist()], relations, found[unsure])
        found[unsure] = cues @ _weights()["model"]
    return np.where(list(map(is_trivial, quadruples)), _CERTAIN, found)


def letter_cues(quadruples: Sequence[Quadruple]) -> np.ndarray:
    """They are the same for all eight forms of an analogy."""
    words, places = np.unique(np.array(quadruples, object), return_inverse=True)
    a_with_b, a_with_c = [], []
    for size in _GRAM_SIZES:
        grams = gram_matrix(words, gram_numbers(words, [size]), [size])
        a, b, c, d = (grams[column] for column in places.reshape(-1, 4).T)
        a_with_b.append(_compare(a, b, c, d))
        a_with_c.append(_compare(a, c, b, d))
    pairings = np.array([a_with_b, a_with_c])  # (pairing, size, cue, analogy)
    # The pairs that differ least are taken to be words and their forms, and go first.
    excess = pairings[0] - pairings[1]
    in_change = excess[:, _Cues._fields.index("larger_change")].sum(axis=0)
    swapped = in_change + _TIE_BREAK * excess.sum(axis=(0, 1)) > 0
    return _products(np.where(swapped, pairings[::-1], pairings).reshape(-1, len(quadruples)))


def _compare(*words: sparse.csr_array) -> _Cues:
    """How alike the changes from A to B and from C to D are, and how large."""
    a, b, c, d = words
    first, second = b - a, d - c
    sizes = np.array([(change * change).sum(axis=1) for change in (first, second)])
    cosine = (first * second).sum(axis=1) / np.sqrt(sizes.prod(axis=0) + 0.5)  # Never 0.
    shares = sizes / np.array([(x * x + y * y).sum(axis=1) for x, y in ((a, b), (c, d))])
    return _Cues(
        cosine=cosine,
        smaller_change=shares.min(axis=0),
        larger_change=shares.max(axis=0),
        one_is_empty=1.0 * (sizes.min(axis=0) == 0),
    )


def untrained_cues(quadruples: Sequence[Quadruple], of_letters: np.ndarray) -> np.ndarray:
    """`of_letters` holds the logits from the letters alone."""
    scaled = of_letters.clip(-_SURE, _SURE) / _SURE
    return _products(np.vstack([scaled, affixes.affix_cues(quadruples)]))


def model_cues(
    quadruples: Sequence[Quadruple], relations: Relations, of_letters: np.ndarray
) -> np.ndarray:
    """`of_letters` holds the logits from the letters alone."""
    pairings = [[((a, b), (c, d)), ((a, c), (b, d))] for a, b, c, d in quadruples]
    pairs = list(dict.fromkeys(pair for both in pairings for side in both for pair in side))
    guesses = dict(zip(pairs, relations.guess(pairs), strict=True))
    sides = [max(both, key=lambda side: sum(guesses[p].max() for p in side)) for both in pairings]
    shortlists = {}
    for side in dict.fromkeys(sides):
        first, second = (guesses[pair] for pair in side)
        best = [np.argsort(-own)[:_GUESSES] for own in (first, second, first + second)]
        shortlists[side] = [relations.all[n] for n in np.unique(best).tolist()]
    asked = [(pair, one) for side, own in shortlists.items() for one in own for pair in side]
    logs, evidence = iter(relations.likelihoods(asked).tolist()), {}
    for side, own in shortlists.items():
        priors = np.array([relations.priors[relation.bundle] for relation in own])
        both = np.array([[next(logs), next(logs)] for _ in own]).T
        strays = np.array([relations.stray(pair) for pair in side])
        known = np.logaddexp.reduce(both + priors, axis=1)
        together = np.logaddexp.reduce(both.sum(axis=0) + priors)
        first, second = (guesses[pair] - guesses[pair].max() for pair in side)
        evidence[side] = (
            together - np.logaddexp(known, strays).sum(),  # One relation, against any two.
            *np.sort(known - strays),  # For each pair: a known relation, against an unknown one.
            (first + second).max() / _GUESS_SCALE,  # How far the quick guesses agree.
            _SURE * any(word == other for word, other in side),  # A pair does not change.
        )
    found = np.array([of_letters, *zip(*map(evidence.get, sides), strict=True)])
    return _products(found.clip(-_SURE, _SURE) / _SURE)


def _products(cues: np.ndarray) -> np.ndarray:
    """A column for 1, for each cue, and for the product of each two."""
    linear = [np.ones(cues.shape[1]), *cues]
    return np.column_stack([x * y for x, y in combinations_with_replacement(linear, 2)])


@cache
def _weights() -> dict[str, list[float]]:
    """`benchmarks/analogy_weights.py` fits them, on training files of SIGMORPHON's tasks."""
    return json.loads(files(__package__).joinpath("detection.json").read_text(encoding="utf-8"))
