"""The fit of a learnt grammar of alternations."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, replace
from functools import cache
from typing import Any, Self
from unicodedata import normalize

import numpy as np
import pandas as pd

from wugsmith.data.features import unknown
from wugsmith.data.files.archive import Archive
from wugsmith.data.grammar.observations import Observations
from wugsmith.data.segments import segment
from wugsmith.errors import InputError
from wugsmith.model import Ranking
from wugsmith.stochastic.grammar.base import Grammar
from wugsmith.stochastic.grammar.fit import Fit
from wugsmith.stochastic.grammar.fitting.tables import as_table, counts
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

    def covering(self, words: Iterable[str]) -> Fit:
        """Extend the grammar to the segments of new words, as for their `tableau`.

        `predict`, `log_probabilities` and `sample` do this themselves.

        Args:
            words: Inputs or forms, in IPA.

        Returns:
            A fit with the same weights, whose natural classes take in the new segments. It is
            this one if nothing is new, or if the features came from a chart.
        """
        known = self._outline.inventory["segments"]
        pieces = {piece for word in words if self._is_unreadable(word) for piece in word.split()}
        found = {own for piece in pieces for own in segment(normalize("NFC", piece))}
        new = sorted(own for own in found.difference(known) if not unknown(own))
        if not new or isinstance(known, Mapping):
            return self
        wider = self._outline.with_segments(new).build().with_weights(self.params)
        return wider._ready(self._temperature)

    def joint_log_likelihood(self, items: Observations, by: str = "speaker") -> pd.Series:
        # It has no random effects, so a group's rows are independent.
        table = as_table(items, "form", by)
        logs = np.where(counts(table) > 0, self.log_probabilities(table), 0) * counts(table)
        return pd.Series(logs).groupby(table[by].astype(str).to_numpy()).sum()

    def _is_unreadable(self, word: object) -> bool:
        try:
            return isinstance(word, str) and self.chain.spelling.parse(word) is None
        except InputError:
            return True

    def _by_inventory(self, rows: pd.DataFrame, work: Callable[[Fit, pd.DataFrame], Any]) -> list:
        """Rows with new segments go to a wider grammar, so they change nothing for the others."""
        words = rows[[column for column in ("input", "form") if column in rows]]
        is_new = words.map(cache(self._is_unreadable)).any(axis=1).to_numpy()
        results: dict[int, Any] = {}
        for fit, is_own in ((self, ~is_new), (self.covering(words[is_new].stack()), is_new)):
            if is_own.any():
                results.update(zip(np.flatnonzero(is_own), work(fit, rows[is_own]), strict=True))
        return [results[row] for row in range(len(rows))]

    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]:
        return self._by_inventory(inputs, lambda fit, rows: Fit._rank_rows(fit, rows, k))

    def _score_rows(self, rows: pd.DataFrame) -> np.ndarray:
        return np.array(self._by_inventory(rows, Fit._score_rows))

    def _draw_rows(self, inputs: pd.DataFrame, rng: np.random.Generator) -> list[str]:
        return self._by_inventory(inputs, lambda fit, rows: Fit._draw_rows(fit, rows, rng))

    def to_archive(self) -> Archive:
        archive = super().to_archive()
        archive.state["outline"] = asdict(self._outline)
        return replace(archive, kind=self.kind)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        return cls._of(Fit.from_archive(archive), Outline(**archive.state["outline"]))
