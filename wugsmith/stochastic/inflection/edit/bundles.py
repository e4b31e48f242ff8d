"""Tag bundles as the kernels see them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from wugsmith.data.inflection.tags import Bundle
from wugsmith.stochastic.inflection.base import word_class
from wugsmith.stochastic.inflection.edit.hashing import name_hash
from wugsmith.stochastic.inflection.ragged import Ragged, pack

WHOLE_BUNDLE = 2  # Its place among the contexts, after nothing and the part of speech.
_MOST_PAIRS = 45
_MOST_FACETS = 200
_AGREEMENT = re.compile(r"(\D*[A-Z])(\d)(\D+)")


class Bundles(NamedTuple):
    contexts: Ragged  # The hashes that templates are crossed with.
    reach: np.ndarray  # (bundle, level): how many contexts a template of that level takes
    features: Ragged  # hashes, sorted
    facets: np.ndarray  # (bundle, facet): 1 where it has the facet
    verbs: np.ndarray  # 1 for a verb's bundle


@lru_cache(maxsize=100_000)
def facets(bundle: Bundle) -> list[str]:
    """Its features, with the parts of `IN+ABL`, and the person and number in `PSS2S`."""
    found = list(bundle.features)
    for feature in bundle.features:
        for part in feature.split("+"):
            found.append(part)
            if parts := _AGREEMENT.fullmatch(part):
                found += [parts[1], f"{parts[1]}/{parts[2]}", f"{parts[1]}/{parts[3]}"]
    return list(dict.fromkeys(found))


def common_facets(bundles: Iterable[Bundle]) -> list[str]:
    counts = Counter(facet for bundle in dict.fromkeys(bundles) for facet in facets(bundle))
    return [facet for facet, _ in counts.most_common(_MOST_FACETS)]


def encode_bundles(bundles: Sequence[Bundle], known_facets: Sequence[str]) -> Bundles:
    columns = {facet: column for column, facet in enumerate(known_facets)}
    present = np.zeros((len(bundles), len(columns)), np.int8)
    for number, bundle in enumerate(bundles):
        present[number, [columns[facet] for facet in facets(bundle) if facet in columns]] = 1
    contexts, reach = zip(*map(_contexts, bundles), strict=True)
    features = [sorted(map(name_hash, bundle.features)) for bundle in bundles]
    verbs = np.array([word_class(bundle) == "V" for bundle in bundles], np.int64)
    return Bundles(pack(contexts), np.array(reach, np.int64), pack(features), present, verbs)


@lru_cache(maxsize=100_000)
def _contexts(bundle: Bundle) -> tuple[list[int], list[int]]:
    whole = ["", f"of {bundle.part_of_speech}", f"all {bundle.key}"]
    single = [facet for facet in facets(bundle) if facet != bundle.part_of_speech]
    single += [f"group {group}" for group in bundle.groups]
    parents = {feature.rpartition("/")[0] for feature in bundle.features}
    leaves = [f for f in bundle.features if f not in parents and f != bundle.part_of_speech]
    pairs = [f"{one} & {other}" for one, other in combinations(leaves, 2)][:_MOST_PAIRS]
    names = whole + single + pairs
    return list(map(name_hash, names)), [len(whole), len(whole) + len(single), len(names)]
