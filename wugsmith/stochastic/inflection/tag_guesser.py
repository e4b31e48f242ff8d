"""A quick guess at the tags of a form, from how it differs from its lemma.

It is naive Bayes over the n-grams that the form gains and loses, and serves for shortlists.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from wugsmith.data.inflection.tags import parse_tags
from wugsmith.stochastic.inflection.cells import Row
from wugsmith.stochastic.inflection.grams import gram_matrix, gram_numbers

Pair = tuple[str, str]

_SIZES = (1, 2)
_PSEUDO_ROWS = 2.0  # How far a bundle's changes are smoothed towards those of all bundles.


class TagGuesser:
    def __init__(self, rows: Sequence[Row]) -> None:
        lemmas, tags, forms = zip(*rows, strict=True)
        self.bundles = list(dict.fromkeys(map(parse_tags, tags)))
        numbers = {bundle: number for number, bundle in enumerate(self.bundles)}
        own = np.array([numbers[parse_tags(written)] for written in tags])
        self.sizes = sizes = np.bincount(own)
        self._grams = gram_numbers([*dict.fromkeys(lemmas), *forms], _SIZES)
        # Shapes: `members` is (row, bundle); `counts` is (change, bundle); `usual` is (change,).
        members = sparse.csr_array((np.ones(len(own)), (np.arange(len(own)), own)))
        counts = sparse.coo_array(self._changes(list(zip(lemmas, forms, strict=True))).T @ members)
        usual = _PSEUDO_ROWS * (counts.sum(axis=1) + 0.5) / (len(own) + 1)
        totals = sizes + _PSEUDO_ROWS
        absent = np.log1p(-(counts.data + usual[counts.row]) / totals[counts.col])
        # What a bundle's own counts add to the log odds is sparse, and the rest factors out.
        counts.data = np.log1p(counts.data / usual[counts.row]) - absent
        self._odds, self._usual, self._totals = counts.tocsr(), np.log(usual), np.log(totals)
        self._unchanged = np.bincount(counts.col, absent, len(sizes)) + np.log(sizes)

    def guess(self, pairs: Sequence[Pair]) -> np.ndarray:
        """A rough log probability of each bundle with the change from each lemma to its form."""
        changes = self._changes(pairs)
        common = (changes @ self._usual)[:, None] - changes.sum(axis=1)[:, None] * self._totals
        return (changes @ self._odds).toarray() + common + self._unchanged

    def _changes(self, pairs: Sequence[Pair]) -> sparse.csr_array:
        """Shape (pair, change): a column for each n-gram gained, and then for each one lost."""
        words, places = np.unique(np.array(pairs, object), return_inverse=True)
        lemmas, forms = places.reshape(-1, 2).T
        grams = gram_matrix(words, self._grams, _SIZES)
        change = grams[forms] - grams[lemmas]
        return sparse.hstack([change > 0, change < 0], format="csr", dtype=float)
