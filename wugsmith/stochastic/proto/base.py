"""What the models of cognate sets share: everything but the distribution itself."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.cognates.sets import Reflexes, Word, daughters_of, segmented, variants
from wugsmith.data.files.archive import Archive
from wugsmith.data.files.notes import note
from wugsmith.data.files.table import StrPath
from wugsmith.data.inflection.spelling import Spelling
from wugsmith.errors import InputError, quote

Ranking = list[tuple[Word, float]]  # Words and their log probabilities, likeliest first.
Input = TypeVar("Input")


class CognateModel(ABC, Generic[Input]):
    """A distribution over one word of a cognate set, given the others.

    A subclass says what its `inputs` are, and how to `rank` and to `score` words.
    """

    kind: ClassVar[str]
    ancestor: str | None
    daughters: list[str]
    spelling: Spelling

    @abstractmethod
    def inputs(self, table: pd.DataFrame) -> Sequence[Input | None]:
        """What each row of a segmented table gives the model, or None if it gives no word."""

    @abstractmethod
    def rank(self, sets: Sequence[Input], k: int) -> list[Ranking]:
        """The k likeliest words for each input, with their log probabilities."""

    @abstractmethod
    def score(self, sets: Sequence[Input], words: Sequence[Word], /) -> np.ndarray:
        """The log probability of one word for each input."""

    @abstractmethod
    def to_archive(self) -> Archive:
        """The model's contents, as `save` writes them."""

    def predict(self, items: pd.DataFrame, k: int = 1, rescale: bool = False) -> pd.DataFrame:
        """List the likeliest forms for each cognate set.

        Args:
            items: A row for each set and a column for each language, as from `read_cognates`.
            k: The most forms to list for one set.
            rescale: Whether each list is made to sum to 1.

        Returns:
            Under each row's index label: its columns, then `rank`, `form` and `probability`.
            A row with no reflex gets one empty form.

        Raises:
            InputError: If the model does not know one of the languages, or `k` is out of range.
        """
        table = segmented(items).drop(columns="form", errors="ignore")
        return self._listed(table, self.inputs(table), k, rescale)

    def candidates(
        self, reflexes: Mapping[str, str], k: int = 10, rescale: bool = False
    ) -> pd.DataFrame:
        """List the likeliest forms for one cognate set.

        Args:
            reflexes: One row of what `predict` takes: a form under the name of each language.
            k: The most forms to list.
            rescale: Whether the list is made to sum to 1.

        Returns:
            The columns `form` and `probability`, likeliest first.

        Raises:
            InputError: If the model does not know one of the languages, or `k` is out of range.
        """
        table = self.predict(pd.DataFrame([reflexes]), k, rescale)
        return table[["form", "probability"]].reset_index(drop=True)

    def log_probabilities(self, items: pd.DataFrame) -> np.ndarray:
        """Score given forms.

        Args:
            items: As for `predict`, with the form to be scored under `form`.

        Returns:
            The natural log of the probability of each row's `form`.

        Raises:
            InputError: If a row lacks its form, or has no reflex.
        """
        table = segmented(items)
        words, sets = _first_forms(table), list(filter(None, self.inputs(table)))
        if len(sets) < len(table) or not all(words):
            raise InputError("each row needs a form to score and at least one reflex")
        return self.score(sets, words) if sets else np.zeros(0)

    def save(self, path: StrPath) -> None:
        """Write the model to one file, which `wugsmith.load` opens.

        Args:
            path: The file. Nothing but a model is replaced.

        Raises:
            InputError: If the model has not been fitted, or another kind of file is there.
        """
        self.to_archive().write(path)

    def reflexes(self, table: pd.DataFrame) -> list[Reflexes]:
        """The rows of a segmented table, with the daughters in the order of training."""
        self._check_fitted()
        for name in daughters_of(table):
            self._check_language(name)
        columns = {name: table[name].tolist() for name in self.daughters if name in table}
        sets = [
            tuple((name, word) for name, cells in columns.items() for word in variants(cells[row]))
            for row in range(len(table))
        ]
        for row, reflexes in enumerate(sets):
            if (size := sum(len(word) for _, word in reflexes)) > limits.COGNATE_SET_SEGMENTS:
                raise InputError(
                    f"{_place(table, row)}: the set has {size:,} segments, "
                    f"past the limit of {limits.COGNATE_SET_SEGMENTS:,}"
                )
        return sets

    def _listed(
        self, rows: pd.DataFrame, inputs: Sequence[Input | None], k: int, rescale: bool = False
    ) -> pd.DataFrame:
        """Each of the `rows`, repeated for each of the likeliest words of its input."""
        limits.check_candidates(k)
        found = iter(self.rank(attested, k) if (attested := list(filter(None, inputs))) else [])
        found = map(_rescaled, found) if rescale else found
        rankings = [next(found) if given else [((), -math.inf)] for given in inputs]
        return rows.iloc[np.repeat(np.arange(len(rows)), list(map(len, rankings)) or 0)].assign(
            rank=[rank for ranking in rankings for rank in range(1, len(ranking) + 1)],
            form=[self.spelling.write(" ".join(w)) for ranking in rankings for w, _ in ranking],
            probability=[math.exp(score) for ranking in rankings for _, score in ranking],
        )

    def _check_fitted(self) -> None:
        if not hasattr(self, "daughters"):
            raise InputError(f"this {type(self).__name__} has not been fitted; call fit first")

    def _check_language(self, name: str) -> None:
        if name not in self.daughters:
            raise InputError(f"{quote(name)} is none of {', '.join(self.daughters)}")


class Reconstructor(CognateModel[Reflexes]):
    """A distribution over protoforms, given reflexes. It keeps its training sets."""

    sets: list[Reflexes]
    protoforms: list[Word]

    def inputs(self, table: pd.DataFrame) -> list[Reflexes | None]:
        """The reflexes in each row of a segmented table, or None if it has none."""
        return [reflexes or None for reflexes in self.reflexes(table)]

    def examples(self, items: pd.DataFrame) -> tuple[list[Reflexes], list[Word]]:
        """The rows that can be learned from. Of several protoforms, the first counts."""
        table = segmented(items)
        protoforms = _first_forms(table)
        pairs = list(filter(all, zip(self.reflexes(table), protoforms, strict=True)))
        if not pairs:
            raise InputError("no cognate set has both a protoform and a reflex")
        if left := len(items) - len(pairs):
            note(f"{left:,} of {len(items):,} sets lack a protoform or a reflex, and are unused")
        return [reflexes for reflexes, _ in pairs], [word for _, word in pairs]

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


def _first_forms(table: pd.DataFrame) -> list[Word]:
    if "form" not in table:
        raise InputError(
            "the table has no column of protoforms, named 'form'; name the ancestor when reading "
            "it, or head its column Proto-X. Missing reflexes need none: see ReflexPredictor"
        )
    return [next(iter(variants(cell)), ()) for cell in table.form.tolist()]


def _place(table: pd.DataFrame, row: int) -> str:
    if "file" not in table.attrs:
        return f"row {table.index[row]}"
    if table.index.name == "line" or "id" not in table:
        return f"{table.attrs['file']}, {table.index.name or 'row'} {table.index[row]}"
    return f"{table.attrs['file']}, set {table.id.iloc[row]}"
