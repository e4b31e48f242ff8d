"""Ensembles of any fitted models of one task, and reranking of protoforms by their reflexes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from wugsmith.data.cognates.sets import Reflexes, Word
from wugsmith.data.files.archive import Archive
from wugsmith.data.inflection.forms import Rows, as_table
from wugsmith.data.inflection.spelling import compose
from wugsmith.errors import InputError
from wugsmith.eval.tasks.inflection import REINFLECTION
from wugsmith.stochastic.inflection.analysis import LemmatisingInflector
from wugsmith.stochastic.inflection.base import FormModel, Inflector
from wugsmith.stochastic.inflection.cells import COLUMNS, Cell, cells_of, letters_of
from wugsmith.stochastic.inflection.edit.model import EditTransducer
from wugsmith.stochastic.pooling import Pool, Ranking
from wugsmith.stochastic.proto.base import Reconstructor
from wugsmith.stochastic.proto.corpus import Corpus


def ensemble(models: Sequence[Any], dev: Rows | None = None, rerank: bool = True) -> Any:
    """Combine models, with weights fitted on `dev`. Without it they are averaged.

    With `rerank`, protoforms are also weighed by how well they explain the reflexes, which may
    help a single model too.
    """
    kinds: dict[type, type[_Ensemble]] = {
        Inflector: InflectionEnsemble,
        FormModel: ReinflectionEnsemble,
        Reconstructor: ProtoEnsemble,
    }
    tasks = {next((kind for kind in kinds if isinstance(model, kind)), None) for model in models}
    if len(tasks) != 1 or not (task := tasks.pop()):
        raise InputError(
            "an ensemble needs models of one task: inflection, reinflection or protoforms"
        )
    for model in models:
        model._check_fitted()
    return kinds[task](models, rerank).weigh(dev)


class _Ensemble(ABC):
    kind: ClassVar[str]
    members: Sequence[Any]
    pool: Pool

    @abstractmethod
    def __init__(self, members: Sequence[Any], rerank: bool) -> None: ...

    @property
    def weights(self) -> pd.Series:
        """The exponent of the members' average, of each member, and of the reflexes' likelihood."""
        names = ["average", *(member.kind for member in self.members), "reflexes"]
        return pd.Series(
            self.pool.weights, names[: len(self.pool.weights)], name="weight"
        ).rename_axis("term")

    def weigh(self, dev: Any) -> Self:
        if dev is not None:
            self.pool = self.pool.fitted(*self._answers(dev))
        return self

    def rank(self, inputs: Sequence[Any], k: int) -> list[Ranking]:
        return self.pool.rank(inputs, k)

    def score(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> np.ndarray:
        return self.pool.score(inputs, outputs)

    def to_archive(self) -> Archive:
        pool = self.pool
        state = {"members": len(self.members), "depth": pool.depth, "rerank": bool(pool.judge)}
        archive = Archive(self.kind, state | {"weights": pool.weights.tolist()})
        for number, member in enumerate(self.members):
            archive.add(f"member{number}", member.to_archive())
        return archive

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        state = archive.state
        members = [archive.build(f"member{number}") for number in range(state["members"])]
        model = cls(members, state["rerank"])
        weights = np.array(state["weights"], float).reshape(model.pool.weights.shape)
        model.pool = replace(model.pool, depth=int(state["depth"]), weights=weights)
        return model

    @abstractmethod
    def _answers(self, dev: Any) -> tuple[Sequence[Any], Sequence[Any]]:
        """The inputs of a table, and its right outputs."""


def _prior(members: int) -> list[float]:
    """Halfway between the arithmetic and the geometric mean."""
    return [0.5, *[0.5 / members] * members]


class InflectionEnsemble(_Ensemble, LemmatisingInflector):
    kind = "inflect/ensemble"

    def __init__(self, members: Sequence[Inflector], rerank: bool = False) -> None:
        self.members = members
        self._recall(members[0]._memory())
        self.pool = Pool(members, 5, np.array(_prior(len(members))))

    def _new_shortlister(self) -> EditTransducer:
        return EditTransducer()

    def _answers(self, dev: Rows) -> tuple[list[Cell], list[str]]:
        table = as_table(dev, COLUMNS)
        return cells_of(table), letters_of(table.form)


_Row = tuple[tuple[str, str], ...]  # A reinflector's input: each column, with its value.


def _rows(table: pd.DataFrame) -> list[_Row]:
    return [tuple(row.items()) for row in table.to_dict("records")]


class _ByRow(NamedTuple):
    """A reinflector as a member of a pool."""

    model: FormModel

    def rank(self, rows: Sequence[_Row], k: int) -> list[Ranking]:
        return self.model._rank_rows(pd.DataFrame(map(dict, rows)), k)

    def score(self, rows: Sequence[_Row], forms: Sequence[str]) -> np.ndarray:
        table = pd.DataFrame(map(dict, rows))
        return self.model.log_probabilities(table.assign(form=list(map(compose, forms))))


class ReinflectionEnsemble(_Ensemble, FormModel):
    kind = "inflect/reinflect-ensemble"
    task = REINFLECTION

    def __init__(self, members: Sequence[FormModel], rerank: bool = False) -> None:
        self.members, self.spelling, self.columns = members, members[0].spelling, members[0].columns
        self.pool = Pool(list(map(_ByRow, members)), 5, np.array(_prior(len(members))))

    def _score_rows(self, rows: pd.DataFrame) -> np.ndarray:
        return self.score(*self._answers(rows))

    def _inputs(self, items: Any, more: Sequence[str] = ()) -> pd.DataFrame:
        return self.members[0]._inputs(items, more)

    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]:
        return self.rank(_rows(inputs), k)

    def _answers(self, dev: Rows) -> tuple[list[_Row], list[str]]:
        table = self._inputs(dev, ["form"])
        return _rows(table.drop(columns="form")), letters_of(table.form)


class ProtoEnsemble(_Ensemble, Reconstructor):
    kind = "proto/ensemble"

    def __init__(self, members: Sequence[Reconstructor], rerank: bool = True) -> None:
        if any(member.daughters != members[0].daughters for member in members):
            raise InputError("the models must be fitted on the same daughters, in the same order")
        self.members = members
        self._recall(members[0]._memory())
        weights = np.array(_prior(len(members)) + [0.0] * rerank)
        self.pool = Pool(members, 10, weights, self._explain if rerank else None)

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus(self.daughters, self.sets, self.protoforms)

    def _explain(self, reflexes: Reflexes, protoforms: list[Word]) -> np.ndarray:
        return self._corpus.explain(reflexes, protoforms) / len(reflexes) ** 0.5

    def _answers(self, dev: pd.DataFrame) -> tuple[list[Reflexes], list[Word]]:
        return self.examples(dev)
