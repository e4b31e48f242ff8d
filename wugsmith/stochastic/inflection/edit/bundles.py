"""Bundles as the kernels see them: their tags, and the conditions that they meet."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from wugsmith.data.inflection.tags import Bundle
from wugsmith.hashing import key_of
from wugsmith.stochastic.inflection.cells import word_class
from wugsmith.stochastic.inflection.ragged import Ragged, offsets, pack

# The levels of conditions. The first three have one condition each: none at all, the part of
# speech, and the whole bundle. Then there is one for each tag, and one for each pair of tags.
ALWAYS, PART_OF_SPEECH, BUNDLE, TAG, TAG_PAIR = range(5)

# These two bound the time for very rich bundles.
_MOST_PAIRS = 45  # All the pairs of ten tags.
_MOST_COMMON_TAGS = 200
_AGREEMENT = re.compile(r"(?P<role>\D*[A-Z])(?P<person>\d)(?P<number>\D+)")


class Bundles(NamedTuple):
    conditions: Ragged  # The keys of each bundle's conditions, level after level.
    level_starts: np.ndarray  # (bundle, level): where among them each level starts
    tags: Ragged  # The keys of its tags as they were written, sorted.
    has_tag: np.ndarray  # (bundle, common tag): 0 or 1
    is_verb: np.ndarray


@lru_cache(maxsize=100_000)
def tags_of(bundle: Bundle) -> list[str]:
    """Its tags, with the parts of `IN+ABL`, and the person and number in `PSS2S`."""
    found = list(bundle.features)
    for tag in bundle.features:
        for part in tag.split("+"):
            found.append(part)
            if agreement := _AGREEMENT.fullmatch(part):
                role, person, number = agreement.groups()
                found += [role, f"{role}/{person}", f"{role}/{number}"]
    return list(dict.fromkeys(found))


def find_common_tags(bundles: Iterable[Bundle]) -> list[str]:
    """The tags that the trees and the tagger know: those that most bundles have."""
    counts = Counter(tag for bundle in dict.fromkeys(bundles) for tag in tags_of(bundle))
    return [tag for tag, _ in counts.most_common(_MOST_COMMON_TAGS)]


def encode_bundles(bundles: Sequence[Bundle], common_tags: Sequence[str]) -> Bundles:
    column_of = {tag: column for column, tag in enumerate(common_tags)}
    has_tag = np.zeros((len(bundles), len(common_tags)), np.int8)
    for number, bundle in enumerate(bundles):
        has_tag[number, [column_of[tag] for tag in tags_of(bundle) if tag in column_of]] = 1
    by_level = list(map(_conditions_by_level, bundles))
    return Bundles(
        conditions=pack([list(chain.from_iterable(levels)) for levels in by_level]),
        level_starts=np.array(list(map(offsets, by_level))),
        tags=pack([sorted(map(key_of, bundle.features)) for bundle in bundles]),
        has_tag=has_tag,
        is_verb=np.array([word_class(bundle) == "V" for bundle in bundles], np.int64),
    )


@lru_cache(maxsize=100_000)
def _conditions_by_level(bundle: Bundle) -> list[list[int]]:
    single = [tag for tag in tags_of(bundle) if tag != bundle.part_of_speech]
    bracketed = [f"group {group}" for group in bundle.groups]
    # In `NOM(3,SG)`, NOM is the parent of NOM/3 and NOM/SG. Only the innermost tags are paired.
    parents = {tag.rpartition("/")[0] for tag in bundle.features}
    innermost = [t for t in bundle.features if t not in parents and t != bundle.part_of_speech]
    pairs = [f"{one} & {other}" for one, other in combinations(innermost, 2)]
    names = {
        ALWAYS: [""],
        PART_OF_SPEECH: [f"of {bundle.part_of_speech}"],
        BUNDLE: [f"all {bundle.key}"],
        TAG: single + bracketed,
        TAG_PAIR: pairs[:_MOST_PAIRS],
    }
    return [list(map(key_of, names[level])) for level in sorted(names)]
