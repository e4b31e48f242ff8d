"""The inventory that a learner works with: from a chart, or from the words themselves."""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from typing import Any, TypeAlias

from wugsmith import limits
from wugsmith.data.features import unknown
from wugsmith.data.files.notes import listed, note
from wugsmith.data.files.table import StrPath
from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.stochastic.grammar.learning.classes import MARK, written

# An inventory, or a chart's file. With None, the segments are IPA.
Features: TypeAlias = Inventory | StrPath | None


def arguments_for(segments: Iterable[str]) -> dict[str, Any]:
    """Those of an `Inventory` in IPA. A mark such as `.` is a segment with the feature `mark`."""
    segments = sorted(set(segments))
    strange = [segment for segment in segments if unknown(segment)]
    letters = [own for own in strange if any(map(str.isalpha, unknown(own).replace("ʼ", "")))]
    if letters:
        raise InputError(
            f"there are no features for {listed(letters)}; write the words in IPA, or give a "
            "feature chart"
        )
    marks = [own for own in segments if unknown(own) == own or own in ("ˈ", "ˌ")]
    if modified := [segment for segment in strange if segment not in marks]:
        note(f"{listed(modified)}: an unknown mark counts as the feature [+other]")
    own = {f"+{MARK}": marks, "+other": modified}
    features = {value: " ".join(map(written, members)) for value, members in own.items() if members}
    return {"segments": segments, **({"features": features} if features else {})}


def check_distinct(inventory: Inventory) -> None:
    """Refuse a chart that gives two segments the same values."""
    rows = inventory.features
    twins = [pair for pair in combinations(inventory.segments, 2) if rows[pair[0]] == rows[pair[1]]]
    if twins:
        named = "; ".join(f"{quote(one)} and {quote(other)}" for one, other in twins[:6])
        raise InputError(f"the chart cannot tell apart {named}; add a feature on which they differ")


def check_size(segments: Collection[str], words: Sequence[Sequence[str]]) -> None:
    """Refuse a search that would take too long."""
    if len(segments) > limits.LEARNER_SEGMENTS:
        raise InputError(
            f"there are {len(segments):,} different segments, past the limit of "
            f"{limits.LEARNER_SEGMENTS}; if these are whole words or syllables, split them"
        )
    if (tokens := sum(map(len, words))) > limits.LEARNER_TOKENS:
        raise InputError(
            f"the distinct words have {tokens:,} segments in all, past the limit of "
            f"{limits.LEARNER_TOKENS:,}; take a sample"
        )


def given(features: Features, encoding: str = "utf-8") -> Inventory | None:
    """The user's own inventory, if there is one."""
    if features is None or isinstance(features, Inventory):
        return features
    inventory = Inventory.from_chart(features, encoding)
    check_distinct(inventory)
    return inventory
