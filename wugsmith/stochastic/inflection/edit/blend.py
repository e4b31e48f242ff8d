"""How much each source of evidence counts."""

from typing import NamedTuple, Self

import numpy as np

from wugsmith.stochastic.inflection.edit.evidence import WordEvidence


class Blend(NamedTuple):
    # In the score of an action:
    maxent: float
    forest: float  # For the log of its share of the votes,
    vote_smoothing: float  # to which this is added, so that no votes is not impossible.
    words: WordEvidence  # In the score of a form,
    words_of_new_bundle: WordEvidence  # and of one whose bundle training did not have.

    def sharpened(self, factor: float) -> Self:
        """The same order of each shortlist, with probabilities further apart if `factor` > 1."""
        words, of_new_bundle = (
            WordEvidence._make(factor * weight for weight in weights)
            for weights in (self.words, self.words_of_new_bundle)
        )
        return self._replace(words=words, words_of_new_bundle=of_new_bundle)


# Each weight is given for these numbers of rows. Between them, it changes with their log.
SIZES = (100, 1000, 10_000)
_LARGEST_WITH_NEW_BUNDLES = 1000  # The larger sets that the weights were fitted on have hardly any.
# With few rows the trees know best. With many, MaxEnt catches up.
_MAXENT, _FOREST, _VOTE_SMOOTHING = (0.33, 0.37, 0.65), (1.3, 1.3, 1.15), 0.01
# `benchmarks/edit_weights.py` fits these. Its largest sets share no lemmas with their development
# rows, so `like_siblings` keeps its middle value.
_WORDS = WordEvidence(
    either=(-0.05, 0.05, -0.17),
    both=(0.5, 0.48, 0.53),
    tagger=(0.27, 0.23, 0.05),
    pattern_share=(0.29, -0.27, 0.51),
    length=(0.1, 0.09, 0.06),
    usual_growth=(0.1, 0.09, 0.13),
    is_lemma=(0.1, 0.39, -0.05),
    usual_insertions=(-0.18, -0.16, -0.16),
    new_insertions=(0.07, 0.28, -0.07),
    new_runs=(-1.17, -0.29, -0.09),
    new_pattern=(-0.01, 0.16, 0.3),
    new_last_letter=(-0.04, 0.25, 0.08),
    new_change=(0.99, 0.6, -0.08),
    letters=(0.01, 0.07, 0.05),
    skeleton=(0.14, 0.09, 0.11),
    added_trigrams=(0.07, 0.04, -0.03),
    unattested_bigrams=(-0.59, -0.93, -0.7),
    unattested_trigrams=(-0.21, -0.28, -0.18),
    like_siblings=(0.12, 0.15, 0.15),
    like_relatives=(0.08, 0.1, 0.16),
)


def blend_for(n_rows: int) -> Blend:
    def between(weights: tuple[float, ...], size: int = n_rows) -> float:
        return float(np.interp(np.log(size), np.log(SIZES), weights))

    return Blend(
        maxent=between(_MAXENT),
        forest=between(_FOREST),
        vote_smoothing=_VOTE_SMOOTHING,
        words=WordEvidence._make(map(between, _WORDS)),
        words_of_new_bundle=WordEvidence._make(
            between(weights, min(n_rows, _LARGEST_WITH_NEW_BUNDLES)) for weights in _WORDS
        ),
    )
