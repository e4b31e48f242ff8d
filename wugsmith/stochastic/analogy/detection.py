"""The probability that four words are an analogy: a logistic model over a few symmetric cues.

A word is a vector of n-grams. In an analogy, B - A points the way that D - C does, and C - A
the way that D - B does. A model of inflection adds how likely both pairs are to fill one cell.
"""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse

from wugsmith.data.analogies.permutations import is_trivial
from wugsmith.stochastic.analogy.relations import Relations
from wugsmith.stochastic.inflection.grams import gram_matrix, gram_numbers

Quadruple = tuple[str, str, str, str]

_GUESSES = 2  # Of each pair's relation, and of both pairs' together.
_CERTAIN, _PLAIN = 40.0, 6.0  # Logits. Where the letters make it plain, the model is not asked.
_SURE = 12.0  # Nats. Stronger evidence counts as this.


def logits(quadruples: Sequence[Quadruple], relations: Relations | None) -> np.ndarray:
    found = letter_cues(quadruples) @ _weights()["letters"]
    if relations and len(open_ := np.flatnonzero(np.abs(found) < _PLAIN)):
        cues = model_cues([quadruples[n] for n in open_.tolist()], relations, found[open_])
        found[open_] = cues @ _weights()["model"]
    return np.where(list(map(is_trivial, quadruples)), _CERTAIN, found)


def letter_cues(quadruples: Sequence[Quadruple]) -> np.ndarray:
    """They are the same for all eight forms of an analogy."""
    words, places = np.unique(np.array(quadruples, object), return_inverse=True)
    cues = []
    for size in (1, 2, 3):
        grams = gram_matrix(words, gram_numbers(words, [size]), [size])
        a, b, c, d = (grams[column] for column in places.reshape(-1, 4).T)
        cues.append([_compare(a, b, c, d), _compare(a, c, b, d)])
    sides = np.concatenate(cues, axis=1)
    # The pairs that differ least are taken to be words and their forms, and go first. The third
    # of each four cues measures that, and the others break ties.
    lead = sides[0] - sides[1]
    swapped = lead[2::4].sum(axis=0) + 1e-6 * lead.sum(axis=0) > 0
    return _products(np.where(swapped, sides[::-1], sides).reshape(-1, len(quadruples)))


def _compare(*words: sparse.csr_array) -> list[np.ndarray]:
    """How alike the changes from A to B and from C to D are, and how large."""
    a, b, c, d = words
    first, second = b - a, d - c
    sizes = np.array([(change * change).sum(axis=1) for change in (first, second)])
    cosine = (first * second).sum(axis=1) / np.sqrt(sizes.prod(axis=0) + 0.5)
    shares = sizes / np.array([(x * x + y * y).sum(axis=1) for x, y in ((a, b), (c, d))])
    return [cosine, shares.min(axis=0), shares.max(axis=0), 1.0 * (sizes.min(axis=0) == 0)]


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
            together - np.logaddexp(known, strays).sum(),
            *np.sort(known - strays),
            (first + second).max() / 3,
            _SURE * any(word == other for word, other in side),
        )
    found = np.array([of_letters, *zip(*map(evidence.get, sides), strict=True)])
    return _products(found.clip(-_SURE, _SURE) / _SURE)


def _products(cues: np.ndarray) -> np.ndarray:
    """A column for 1, for each cue, and for the product of each two."""
    linear = [np.ones(cues.shape[1]), *cues]
    return np.column_stack([x * y for x, y in combinations_with_replacement(linear, 2)])


@cache
def _weights() -> dict[str, list[float]]:
    """`benchmarks/analogy_weights.py` fits them, on languages of SIGMORPHON 2019."""
    return json.loads(files(__package__).joinpath("detection.json").read_text(encoding="utf-8"))
