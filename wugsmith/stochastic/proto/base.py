"""What the models of reconstruction share: everything but the distribution itself."""

import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.cognates.sets import Reflexes, Word, daughters_of, segmented, variants
from wugsmith.data.files.archive import Archive
from wugsmith.data.files.table import StrPath
from wugsmith.data.inflection.spelling import Spelling
from wugsmith.errors import InputError, quote

Ranking = list[tuple[Word, float]]  # Protoforms and log probabilities, likeliest first.


class Reconstructor(ABC):
    """A distribution over protoforms, given reflexes. It keeps its training sets."""

    kind: ClassVar[str]
    ancestor: str | None
    daughters: list[str]
    spelling: Spelling
    sets: list[Reflexes]
    protoforms: list[Word]

    @abstractmethod
    def rank(self, sets: Sequence[Reflexes], k: int) -> list[Ranking]:
        """The k likeliest protoforms of each set."""

    @abstractmethod
    def score(self, sets: Sequence[Reflexes], protoforms: Sequence[Word]) -> np.ndarray:
        """The log probability of one protoform for each set."""

    @abstractmethod
    def to_archive(self) -> Archive: ...

    def predict(self, items: pd.DataFrame, k: int = 1, rescale: bool = False) -> pd.DataFrame:
        """The k likeliest protoforms of each row, under its index label.

        Columns: the input's id and daughters, then `rank`, `form` and `probability`. A row with
        no reflex gets one empty form. With `rescale`, each list sums to 1.
        """
        limits.check_candidates(k)
        table = segmented(items).drop(columns="form", errors="ignore")
        sets = self.reflexes(table)
        found = iter(self.rank(attested, k) if (attested := list(filter(None, sets))) else [])
        found = map(_rescaled, found) if rescale else found
        rankings = [next(found) if reflexes else [((), -math.inf)] for reflexes in sets]
        return table.iloc[np.repeat(np.arange(len(table)), list(map(len, rankings)) or 0)].assign(
            rank=[rank for ranking in rankings for rank in range(1, len(ranking) + 1)],
            form=[self.spelling.write(" ".join(w)) for ranking in rankings for w, _ in ranking],
            probability=[math.exp(score) for ranking in rankings for _, score in ranking],
        )

    def candidates(
        self, reflexes: Mapping[str, str], k: int = 10, rescale: bool = False
    ) -> pd.DataFrame:
        """The k likeliest protoforms of one set, given as a form for each daughter."""
        table = self.predict(pd.DataFrame([reflexes]), k, rescale)
        return table[["form", "probability"]].reset_index(drop=True)

    def log_probabilities(self, items: pd.DataFrame) -> np.ndarray:
        """The natural log of the probability of each row's `form`."""
        sets, protoforms = self._pairs(segmented(items))
        if not all(sets) or not all(protoforms):
            raise InputError("each row needs a protoform and at least one reflex")
        return self.score(sets, protoforms) if sets else np.zeros(0)

    def save(self, path: StrPath) -> None:
        self.to_archive().write(path)

    def reflexes(self, table: pd.DataFrame) -> list[Reflexes]:
        """The rows of a segmented table, with the daughters in the order of training."""
        self._check_fitted()
        if unknown := [name for name in daughters_of(table) if name not in self.daughters]:
            raise InputError(f"{quote(unknown[0])} is none of {', '.join(self.daughters)}")
        columns = {name: table[name].tolist() for name in self.daughters if name in table}
        sets = [
            tuple((name, word) for name, cells in columns.items() for word in variants(cells[row]))
            for row in range(len(table))
        ]
        for label, reflexes in zip(table.index, sets, strict=True):
            if (size := sum(len(word) for _, word in reflexes)) > limits.COGNATE_SET_SEGMENTS:
                place = f"{table.attrs['file']}, line" if "file" in table.attrs else "row"
                raise InputError(
                    f"{place} {label}: the set has {size:,} segments, "
                    f"past the limit of {limits.COGNATE_SET_SEGMENTS:,}"
                )
        return sets

    def examples(self, items: pd.DataFrame) -> tuple[list[Reflexes], list[Word]]:
        """The rows that can be learned from. Of several protoforms, the first counts."""
        pairs = list(filter(all, zip(*self._pairs(segmented(items)), strict=True)))
        if not pairs:
            raise InputError("no cognate set has both a protoform and a reflex")
        if left := len(items) - len(pairs):
            message = (
                f"{left:,} of {len(items):,} sets lack a protoform or a reflex, and are unused"
            )
            warnings.warn(message, stacklevel=3)
        return [reflexes for reflexes, _ in pairs], [word for _, word in pairs]

    def _pairs(self, table: pd.DataFrame) -> tuple[list[Reflexes], list[Word]]:
        if "form" not in table:
            raise InputError("the table has no column of protoforms, named 'form'")
        return self.reflexes(table), [(*variants(cell), ())[0] for cell in table.form.tolist()]

    def _check_fitted(self) -> None:
        if not hasattr(self, "daughters"):
            raise InputError(f"this {type(self).__name__} has not been fitted; call fit first")

    def _remember(self, train: pd.DataFrame) -> None:
        table = segmented(train)
        self.ancestor, self.daughters = train.attrs.get("ancestor"), daughters_of(table)
        self.sets, self.protoforms = self.examples(table)
        self.spelling = Spelling.of(table.form.tolist())
        if (size := len(set().union(*self.protoforms))) > limits.PROTO_INVENTORY:
            raise InputError(
                f"the protoforms have {size:,} distinct segments, past the limit of "
                f"{limits.PROTO_INVENTORY:,}; is the ancestor's column the right one?"
            )

    def _memory(self) -> dict[str, Any]:
        self._check_fitted()
        names = "ancestor", "daughters", "sets", "protoforms"
        return {name: getattr(self, name) for name in names} | {"spelling": asdict(self.spelling)}

    def _recall(self, state: dict[str, Any]) -> Self:
        self.ancestor, self.daughters = state["ancestor"], state["daughters"]
        self.sets = [tuple((name, tuple(word)) for name, word in each) for each in state["sets"]]
        self.protoforms = list(map(tuple, state["protoforms"]))
        self.spelling = Spelling(**state["spelling"])
        return self


def _rescaled(ranking: Ranking) -> Ranking:
    total = np.logaddexp.reduce([score for _, score in ranking])
    return [(word, score - total) for word, score in ranking]
