"""Features of a lemma, such as gender: a column in a table, and one more tag to a model.

>>> split_features("N;PL;gender=F", ["gender"])
('N;PL', ('gender=f',))
"""

import re
from collections.abc import Sequence
from unicodedata import normalize

import pandas as pd

# A table's columns of these names are features of the lemma. So is any that starts with `OWN`.
NAMES = (
    "gender",
    "animacy",
    "inflection_class",
    "noun_class",
    "transitivity",
    "part_of_speech",
)
OWN = "lemma:"

Features = tuple[str, ...]  # In alphabetical order, each as `gender=f`.

_TAG_SYNTAX = re.compile(r"[;,|(){}\s]+")


def feature_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table if name in NAMES or str(name).startswith(OWN)]


def tags_with_features(table: pd.DataFrame, names: Sequence[str] | None = None) -> list[str]:
    """Each row's tags, followed by the features that it has under `names`, or by all."""
    tags = table.tags.tolist()
    for name in feature_columns(table):
        if names is None or name in names:
            values = table[name].astype(object).where(table[name].notna(), "").tolist()
            added = {v: f";{_feature(name, v)}" if str(v).strip() else "" for v in set(values)}
            tags = [text + added[value] for text, value in zip(tags, values, strict=True)]
    return tags


def split_features(tags: str, names: Sequence[str]) -> tuple[str, Features]:
    """The tags of the cell alone, and the features of the lemma that were among them."""
    plain, features = [], set()
    for piece in tags.split(";"):
        name, _, value = piece.strip().partition("=")
        if value and name in names:
            features.add(_feature(name, value))
        else:
            plain.append(piece)
    return ";".join(plain), tuple(sorted(features))


def _feature(name: str, value: object) -> str:
    # With a missing value in its column, pandas turns class 3 into 3.0.
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return f"{name}={_TAG_SYNTAX.sub('_', normalize('NFC', text).strip().casefold())}"
