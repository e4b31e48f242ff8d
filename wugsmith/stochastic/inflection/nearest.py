"""The bundles to fall back on, where training lacked one or its rules do not apply."""

from collections.abc import Sequence

import numpy as np

from wugsmith.data.inflection.tags import Bundle

_OTHER_CLASS = 100  # Another part of speech is further away than any number of features.


class NearestBundles:
    def __init__(self, bundles: Sequence[Bundle]) -> None:
        self._bundles = list(bundles)
        self._classes = np.array([bundle.part_of_speech for bundle in bundles])
        features = sorted({feature for bundle in bundles for feature in bundle.features})
        self._rows = {feature: row for row, feature in enumerate(features)}
        self._has = np.zeros((len(features), len(bundles)), np.int16)
        for column, bundle in enumerate(bundles):
            self._has[[self._rows[feature] for feature in bundle.features], column] = 1
        self._sizes = self._has.sum(axis=0)

    def to(self, bundle: Bundle, n: int) -> dict[Bundle, int]:
        """The n nearest, each with how many more features it differs in than the first."""
        rows = [self._rows[feature] for feature in bundle.features if feature in self._rows]
        # The number of features in which two bundles differ, less a constant.
        distances = self._sizes - 2 * self._has[rows].sum(axis=0)
        distances = distances + _OTHER_CLASS * (self._classes != bundle.part_of_speech)
        nearest = np.argsort(distances, kind="stable")[:n].tolist()
        return {self._bundles[at]: int(distances[at] - distances.min()) for at in nearest}
