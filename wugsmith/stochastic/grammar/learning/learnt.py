"""The fit of a learnt grammar of alternations."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Self

import numpy as np
import pandas as pd

from wugsmith.data.features import unknown
from wugsmith.data.files.archive import Archive
from wugsmith.data.segments import segment
from wugsmith.errors import InputError
from wugsmith.model import Ranking
from wugsmith.stochastic.grammar.base import Grammar
from wugsmith.stochastic.grammar.fit import Fit
from wugsmith.stochastic.grammar.learning.outline import Outline


class LearntFit(Fit):
    """An ordinary fit, which also knows its grammar and can print it.

    If it was learnt without a chart, it takes new words with IPA segments that its data lacked.
    """

    kind = "grammar/learnt"
    _outline: Outline

    @classmethod
    def _of(cls, fit: Fit, outline: Outline) -> Self:
        learnt = cls.__new__(cls)
        vars(learnt).update(vars(fit), _outline=outline)
        return learnt

    @property
    def grammar(self) -> Grammar:
        """The `Parallel` or `Stratal` grammar without its weights, to fit in some other way."""
        return self._outline.build()

    def script(self) -> str:
        """Write the grammar out, for you to edit.

        Returns:
            Python that defines `inventory`, `gen`, `constraints`, `grammar`, `weights` and `fit`.
        """
        return self._outline.script(self.params.to_dict())

    def _covering(self, rows: pd.DataFrame) -> Fit:
        """An ordinary fit whose inventory has the segments of these rows."""
        known = self._outline.inventory["segments"]
        words = {word for column in ("input", "form") for word in rows.get(column, ())}
        found = {own for word in words if self._is_unreadable(word) for own in segment(word)}
        found = {own for piece in found for own in segment(piece)}
        new = sorted(own for own in found.difference(known) if not unknown(own))
        if not new or isinstance(known, Mapping):
            return self
        wider = self._outline.with_segments(new).build().with_weights(self.params)
        return wider._tempered(self._temperature)

    def _is_unreadable(self, word: object) -> bool:
        try:
            return isinstance(word, str) and self.chain.spelling.parse(word) is None
        except InputError:
            return True

    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]:
        return Fit._rank_rows(self._covering(inputs), inputs, k)

    def _score_rows(self, rows: pd.DataFrame) -> np.ndarray:
        return Fit._score_rows(self._covering(rows), rows)

    def _draw_rows(self, inputs: pd.DataFrame, rng: np.random.Generator) -> list[str]:
        return Fit._draw_rows(self._covering(inputs), inputs, rng)

    def to_archive(self) -> Archive:
        archive = super().to_archive()
        archive.state["outline"] = asdict(self._outline)
        return replace(archive, kind=self.kind)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        return cls._of(Fit.from_archive(archive), Outline(**archive.state["outline"]))
