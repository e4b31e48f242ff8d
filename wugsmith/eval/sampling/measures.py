"""How varied a set of languages is."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wugsmith.data import catalogue
from wugsmith.data.typology.features import Typology
from wugsmith.data.typology.sources import Source, load_typology, wals_sample
from wugsmith.errors import InputError

Names = Iterable[str] | str


def diversity(
    languages: Names, source: Source = "grambank", reference: Names | None = None
) -> dict[str, Any]:
    """Measure how diverse a sample of languages is.

    Args:
        languages: Their names or codes, or the name of a data set.
        source: The database of features: a name such as `grambank` or `wals`, or data of your own.
        reference: The languages whose shares of feature values `feature_jaccard` compares with. By
            default, the source's frame.

    Returns:
        Distances, coverage of feature values, and the areas and families that are missing, largest
        first.

    Raises:
        InputError: There are no languages, or one is unknown.
    """
    typology = load_typology(source)
    if not (codes := typology.find(languages_of(languages))):
        raise InputError("there are no languages")
    others = typology.frame if reference is None else typology.find(languages_of(reference))
    own, theirs, every = (_shares(typology, of) for of in (codes, others, typology.values.index))
    rows, world = typology.describe(codes), typology.languages

    def missing(column: str) -> list[str]:
        sizes = (
            world[column].value_counts().sort_index().sort_values(ascending=False, kind="stable")
        )
        return sizes.index.difference(["", *rows[column]], sort=False).tolist()

    bits = -(own * np.log2(own)).groupby(level=0).sum()
    return {
        "n": len(codes),
        "described": len(typology.described(codes)),
        **spread(typology, codes),
        "feature_coverage": len(own) / len(every) if len(own) else np.nan,
        "feature_entropy": float(bits.mean()) + 0,
        "feature_jaccard": _minmax(own, theirs) if len(own) else np.nan,
        "families": rows.family.nunique(),
        "missing_areas": missing("macroarea"),
        "missing_families": missing("family"),
    }


def spread(typology: Typology, codes: Sequence[str]) -> dict[str, float]:
    """The mean pairwise distance, and the smallest."""
    described = typology.described(codes)
    if typology.frame:
        warn_left_out(typology, sorted(set(codes) - set(described)), "no features")
    pairs = pd.Series(dtype=float)
    if len(described) > 1:
        pairs = pd.Series(typology.distances(described)[np.triu_indices(len(described), 1)])
    return {"mpd": float(pairs.mean()), "smallest_distance": float(pairs.min())}


def minmax_jaccard(
    values: ArrayLike, reference: ArrayLike | None = None, width: float = 1
) -> float:
    """The overlap of two histograms (Samardžić et al. 2024); by default, with TeDDi's word lengths.

    >>> minmax_jaccard([4.2, 5.9], [4.5, 4.7, 5.1, 8.0])
    0.6

    Args:
        values: A number for each language of a sample.
        reference: The same for the languages to compare with.
        width: Of the histograms' bins.

    Returns:
        From 0, for no overlap, to 1.

    Raises:
        InputError: One side has no numbers, or the width is not above 0.
    """
    if reference is None:
        reference = catalogue.load("word_lengths", "world", "teddi").word_length
    sides = [pd.Series(np.asarray(side, float)).dropna() for side in (values, reference)]
    if not (width > 0 and all(map(len, sides))):
        raise InputError("a histogram needs some numbers, and bins of a width above 0")
    return _minmax(*((side // width).value_counts(normalize=True) for side in sides))


def languages_of(names: Names) -> list[str]:
    """Names as they are, but for that of a data set or a WALS sample, its languages."""
    found, sets = [], set(catalogue.datasets().name)
    for name in [names] if isinstance(names, str) else names:
        if name in ("wals100", "wals200"):
            found += wals_sample(int(name.removeprefix("wals")))
        elif name in sets:
            found += map((entry := catalogue.dataset(name)).language_of, entry.files)
        else:
            found.append(name)
    return found


def warn_left_out(typology: Typology, codes: Sequence[str], cause: str) -> None:
    if codes:
        names = ", ".join(typology.describe(codes[:12]).name) + ", …" * (len(codes) > 12)
        warnings.warn(
            f"left out of distances, with {cause} in {typology.name}: {names}", stacklevel=4
        )


def _shares(typology: Typology, codes: Iterable[str]) -> pd.Series:
    """Of each value of each categorical feature, among the languages that have the feature."""
    values = typology.values.select_dtypes(exclude=float).reindex(list(codes))
    counts = values.melt(var_name="feature").value_counts()
    return counts / counts.groupby(level=0).transform("sum")


def _minmax(first: pd.Series, second: pd.Series) -> float:
    both = pd.concat([first, second], axis=1).fillna(0)
    return float(both.min(axis=1).sum() / both.max(axis=1).sum())
