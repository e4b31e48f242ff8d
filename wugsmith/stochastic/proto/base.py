"""What the models of cognate sets share: everything but the distribution itself."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.cognates.sets import Reflexes, Word, daughters_of, segmented, variants
from wugsmith.data.files.notes import note
from wugsmith.data.inflection.spelling import Spelling
from wugsmith.errors import InputError, quote
from wugsmith.eval.tasks.base import Items
from wugsmith.eval.tasks.protoforms import PROTOFORMS
from wugsmith.model import Model

Ranking = list[tuple[Word, float]]  # Words and their log probabilities, likeliest first.
Input = TypeVar("Input")


class CognateModel(Model, Generic[Input]):
    """A distribution over one word of a cognate set, given the others.

    A subclass says what its `inputs` are, and how to `rank` and to `score` words. Its tables have
    a row for each set and a column for each language, as from `read_cognates`. `candidates` takes
    one row as a dictionary. A row with no reflex is given one empty form.
    """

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

    def reflexes(self, table: pd.DataFrame) -> list[Reflexes]:
        """List the words of each row.

        Args:
            table: Cognate sets whose words are segmented.

        Returns:
            For each row, its languages and their words, in the order of training.

        Raises:
            InputError: The model does not know one of the languages, or a set is past the limit.
        """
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

    def _is_fitted(self) -> bool:
        return hasattr(self, "daughters")

    def _inputs(self, items: Items, more: Sequence[str] = ()) -> pd.DataFrame:
        table = self.task.table(items)
        return table if more else table.drop(columns="form", errors="ignore")

    def _row(self, words: Sequence[Any], columns: Mapping[str, Any]) -> pd.DataFrame:
        columns = dict(columns)
        words = [*words, columns.pop("reflexes")] if "reflexes" in columns else words
        if len(words) > 1 or not all(isinstance(word, Mapping | pd.Series) for word in words):
            raise InputError("give one cognate set, as a dictionary of forms by language")
        row = pd.DataFrame([{**(words[0] if words else {}), **columns}])
        return self._inputs(row, ["form"] if "form" in columns else [])

    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]:
        given = self.inputs(inputs)
        found = iter(self.rank(attested, k) if (attested := list(filter(None, given))) else [])
        return [next(found) if own else [((), -math.inf)] for own in given]

    def _score_rows(self, rows: pd.DataFrame) -> np.ndarray:
        words, sets = _first_forms(rows), list(filter(None, self.inputs(rows)))
        if len(sets) < len(rows) or not all(words):
            raise InputError("each row needs a form to score and at least one reflex")
        return self.score(sets, words)

    def _as_text(self, outputs: list[Word], inputs: pd.DataFrame) -> list[str]:
        return [self.spelling.write(" ".join(word)) for word in outputs]

    def _check_language(self, name: str) -> None:
        if name not in self.daughters:
            raise InputError(f"{quote(name)} is none of {', '.join(self.daughters)}")


class Reconstructor(CognateModel[Reflexes]):
    """A distribution over protoforms, given reflexes. It keeps its training sets."""

    task = PROTOFORMS
    sets: list[Reflexes]
    protoforms: list[Word]

    def inputs(self, table: pd.DataFrame) -> list[Reflexes | None]:
        """Turn a table into what `rank` and `score` take.

        Args:
            table: Cognate sets whose words are segmented.

        Returns:
            The reflexes in each row, or None where it has none.

        Raises:
            InputError: The model does not know one of the languages, or a set is past the limit.
        """
        return [reflexes or None for reflexes in self.reflexes(table)]

    def examples(self, items: pd.DataFrame) -> tuple[list[Reflexes], list[Word]]:
        """Pick out the rows that can be learned from.

        Args:
            items: Cognate sets, with the protoform under `form`. Of several, the first counts.

        Returns:
            Their reflexes, and their protoforms.

        Raises:
            InputError: No set has both a protoform and a reflex.
        """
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
        self._forget_derived()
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
