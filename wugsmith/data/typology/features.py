"""Languages as rows of structural features, and the distances between them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.typology.directory import COLUMNS, directory, glottocode
from wugsmith.errors import InputError


@dataclass(frozen=True, eq=False)
class Typology:
    """Both tables are indexed by Glottocode, or by a language's own id if it has none."""

    name: str
    languages: pd.DataFrame  # name, iso, family, genus, macroarea
    values: pd.DataFrame  # A column for each feature: text for categories, floats for a scale.
    frame: list[str]  # The languages that are described well enough to compare.
    pool: list[str]  # Those that a random sample is drawn from.

    def find(self, names: Iterable[str]) -> list[str]:
        """The distinct languages with these names. A dialect may stand in for its language."""
        found = []
        for name in [names] if isinstance(names, str) else names:
            code = self._own.get(name) or glottocode(name)
            if code not in self.languages.index:
                code = self._by_parent.get(directory().parent[code], code)
            found.append(code)
        return list(dict.fromkeys(found))

    def describe(self, codes: Sequence[str]) -> pd.DataFrame:
        """`languages` for these codes, also those that only Glottolog has."""
        others = directory().loc[pd.Index(codes).difference(self.languages.index), COLUMNS]
        return pd.concat([self.languages, others]).loc[list(codes)].rename_axis("glottocode")

    def described(self, codes: Iterable[str]) -> list[str]:
        """Those that have any features."""
        return [code for code in codes if self.coverage.get(code, 0) > 0]

    @cached_property
    def coverage(self) -> pd.Series:
        return self.values.notna().mean(axis=1).fillna(0)

    def distances(self, codes: Sequence[str]) -> np.ndarray:
        """Euclidean over the features that both have; the frame's largest is 1 (Ploeger et al.).

        It is NaN where two languages have no feature in common.
        """
        own = self._in_frame if list(codes) == self.frame else self._distances(codes)
        return own / (np.nanmax(self._in_frame, initial=0) or 1)

    @cached_property
    def _in_frame(self) -> np.ndarray:
        return self._distances(self.frame)

    def _distances(self, codes: Sequence[str]) -> np.ndarray:
        if len(codes) > limits.LANGUAGES:
            raise InputError(f"{len(codes):,} languages are past the limit of {limits.LANGUAGES:,}")
        rows = self.values.index.get_indexer(list(codes))
        known = self.values.notna().to_numpy(float)[rows]
        points = np.hstack(self._points)[rows]
        squares = (
            np.column_stack([(block**2).sum(axis=1) for block in self._points])[rows] @ known.T
        )
        with np.errstate(invalid="ignore", divide="ignore"):
            summed = np.maximum(squares + squares.T - 2 * points @ points.T, 0).round(9)
            return np.sqrt(summed / (known @ known.T))

    @cached_property
    def _points(self) -> list[np.ndarray]:
        """Each feature's values as points: different categories, or a scale's ends, are 1 apart."""
        blocks = []
        for _, column in self.values.items():
            if column.dtype == float:
                scaled = (column - column.min()) / (column.max() - column.min() or 1)
                blocks.append(scaled.fillna(0).to_numpy()[:, None])
            else:
                codes, levels = pd.factorize(column)
                blocks.append((codes[:, None] == np.arange(len(levels))) * 0.5**0.5)
        return blocks

    @cached_property
    def _own(self) -> dict[str, str]:
        codes = self.languages.index.tolist()
        strangers = self.languages.name[~self.languages.index.isin(directory().index)]
        return dict(zip([*strangers, *codes], [*strangers.index, *codes], strict=True))

    @cached_property
    def _by_parent(self) -> dict[str, str]:
        codes = self.coverage.sort_values(kind="stable").index.intersection(directory().index)
        return dict(zip(directory().parent[codes], codes, strict=True))
