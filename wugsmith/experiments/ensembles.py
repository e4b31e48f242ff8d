"""Ensembles of any fitted models of one task, and reranking of protoforms by their reflexes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from wugsmith.data.archive import Archive
from wugsmith.data.cognates import Reflexes, Word
from wugsmith.data.forms import Rows, as_table
from wugsmith.data.tags import parse_tags
from wugsmith.errors import InputError
from wugsmith.experiments.registry import MODELS
from wugsmith.stochastic.inflection.base import COLUMNS, Cell, Inflector, decomposed_rows
from wugsmith.stochastic.pooling import Pool, Ranking
from wugsmith.stochastic.proto.base import Reconstructor
from wugsmith.stochastic.proto.corpus import Corpus


def ensemble(models: Sequence[Any], dev: Rows | None = None, rerank: bool = True) -> Any:
    """Combine models, with weights fitted on `dev`. Without it they are averaged.

    With `rerank`, protoforms are also weighed by how well they explain the reflexes, which may
    help a single model too.
    """
    for model in models:
        if not isinstance(model, Inflector | Reconstructor):
            raise InputError(f"a {type(model).__name__} cannot be a member of an ensemble")
        model._check_fitted()
    if models and all(isinstance(model, Inflector) for model in models):
        return InflectionEnsemble(models).weigh(dev)
    if models and all(isinstance(model, Reconstructor) for model in models):
        return ProtoEnsemble(models, rerank).weigh(dev)
    raise InputError("an ensemble needs one model or more, all for the same task")


class _Ensemble:
    kind: ClassVar[str]
    pool: Pool

    def __init__(self, members: Sequence[Any], rerank: bool = False) -> None:
        raise NotImplementedError

    @property
    def weights(self) -> pd.Series:
        """The exponent of the members' average, of each member, and of the reflexes' likelihood."""
        names = ["average", *(member.kind for member in self._members()), "reflexes"]
        return pd.Series(self.pool.weights, names[: len(self.pool.weights)], name="weight")

    def weigh(self, dev: Any) -> Self:
        if dev is not None:
            self.pool = self.pool.fitted(*self._answers(dev))
        return self

    def rank(self, inputs: Sequence[Any], k: int) -> list[Ranking]:
        return self.pool.rank(inputs, k)

    def score(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> np.ndarray:
        return self.pool.score(inputs, outputs)

    def to_archive(self) -> Archive:
        parts = [member.to_archive() for member in self._members()]
        state = {
            "members": [{"class": part.kind, "state": part.state} for part in parts],
            "rerank": self.pool.judge is not None,
            "depth": self.pool.depth,
            "weights": self.pool.weights.tolist(),
        }
        arrays = {
            f"{i}/{name}": a for i, part in enumerate(parts) for name, a in part.arrays.items()
        }
        machines = {f"{i}/{n}": m for i, part in enumerate(parts) for n, m in part.machines.items()}
        return Archive(self.kind, state, arrays, machines)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        def own(files: dict[str, Any], member: int) -> dict[str, Any]:
            prefix = f"{member}/"
            return {n.removeprefix(prefix): f for n, f in files.items() if n.startswith(prefix)}

        state = archive.state
        members = [
            resolve_name(MODELS[part["class"]]).from_archive(
                Archive(
                    part["class"], part["state"], own(archive.arrays, i), own(archive.machines, i)
                )
            )
            for i, part in enumerate(state["members"])
        ]
        model = cls(members, state["rerank"])
        weights = np.array(state["weights"], float).reshape(model.pool.weights.shape)
        model.pool = replace(model.pool, depth=int(state["depth"]), weights=weights)
        return model

    def _members(self) -> Sequence[Any]:
        return self.pool.members

    def _answers(self, dev: Any) -> tuple[Sequence[Any], Sequence[Any]]:
        raise NotImplementedError


def _prior(members: int) -> list[float]:
    """Halfway between the arithmetic and the geometric mean."""
    return [0.5, *[0.5 / members] * members]


class InflectionEnsemble(_Ensemble, Inflector):
    kind = "inflect/ensemble"

    def __init__(self, members: Sequence[Inflector], rerank: bool = False) -> None:
        self._recall(members[0]._memory())
        self.pool = Pool(members, 5, np.array(_prior(len(members))))

    def guess_cells(self, forms, k):
        raise NotImplementedError

    def _answers(self, dev: Rows) -> tuple[list[Cell], list[str]]:
        rows = decomposed_rows(as_table(dev, COLUMNS))
        if not rows:
            raise InputError("there are no development rows")
        return [Cell(word, parse_tags(tags)) for word, tags, _ in rows], [row[2] for row in rows]


class ProtoEnsemble(_Ensemble, Reconstructor):
    kind = "proto/ensemble"

    def __init__(self, members: Sequence[Reconstructor], rerank: bool = True) -> None:
        if any(member.daughters != members[0].daughters for member in members):
            raise InputError("the models must be fitted on the same daughters, in the same order")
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
