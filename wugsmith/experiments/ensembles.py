"""Ensembles of any fitted models of one task, and reranking of protoforms by their reflexes."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from wugsmith.data.cognates.sets import Reflexes, Word
from wugsmith.data.files.archive import Archive
from wugsmith.data.inflection.forms import as_table
from wugsmith.errors import InputError
from wugsmith.eval.tasks.base import Items, counts_of
from wugsmith.model import Model, Ranking
from wugsmith.stochastic.inflection.analysis import LemmatisingInflector
from wugsmith.stochastic.inflection.base import FormModel, Inflector
from wugsmith.stochastic.inflection.cells import COLUMNS, cells_of, letters_of
from wugsmith.stochastic.inflection.edit.model import QuickEditTransducer
from wugsmith.stochastic.pooling import Answers, Pool
from wugsmith.stochastic.proto.base import Reconstructor
from wugsmith.stochastic.proto.corpus import Corpus
from wugsmith.stochastic.proto.model import SoundCorrespondences

# How many candidates each member brings to the pool. Protoforms are less certain than inflections.
_DEPTH, _PROTOFORM_DEPTH = 5, 10
# Networks trail sound correspondences on small tables, and flatter themselves on the development
# sets that stopped their training. So the prior gives the correspondences most of the weight. These
# were chosen on held-out training sets of Hou and WikiHan.
_OF_AVERAGE, _OF_CORRESPONDENCES = 0.1, 0.7


def ensemble(models: Sequence[Model], dev: Items = None, rerank: bool = True) -> Any:
    """Combine fitted models of one task into one model.

    Args:
        models: One model or more.
        dev: Held-out rows with their right outputs, on which the models' weights are fitted.
            Without `dev` the models are averaged, and `SoundCorrespondences`, if it is among them,
            counts most. With under 300 rows that model decides alone, unless fitted weights are
            clearly more accurate on them.
        rerank: Whether protoforms are also weighed by how well they explain the reflexes, which
            may help a single model too.

    Returns:
        A model of the same task. Its `weights` say how much each member counts.

    Raises:
        InputError: The models are not of one task, or not fitted, or none of them lists a right
            answer for `dev`.
    """
    models = list(models)
    are_models = all(isinstance(model, Model) for model in models)
    if not are_models or len({model.task.name for model in models}) != 1:
        raise InputError("an ensemble needs a list of fitted models of one task")
    for model in models:
        model._check_fitted()
    # These keep what their members can do beyond predicting, such as `paradigm` or `submission`.
    special: dict[type, type[_Ensemble]] = {
        Inflector: InflectionEnsemble,
        FormModel: ReinflectionEnsemble,
        Reconstructor: ProtoEnsemble,
    }
    fitting = (own for base, own in special.items() if all(isinstance(m, base) for m in models))
    combined = next(fitting, Ensemble)(models, rerank)
    if dev is not None:
        combined.pool = combined.pool.fitted(combined._answers(dev), combined._known_weights)
    return combined


class _Ensemble(Model):
    members: Sequence[Any]
    pool: Pool
    _known_weights: np.ndarray | None = None  # What a little development data cannot overrule.

    @abstractmethod
    def __init__(self, members: Sequence[Any], rerank: bool) -> None: ...

    @property
    def weights(self) -> pd.Series:
        """The exponent of the members' average, of each member, and of the reflexes' likelihood."""
        names = ["average", *(member.kind for member in self.members), "reflexes"]
        return pd.Series(
            self.pool.weights, names[: len(self.pool.weights)], name="weight"
        ).rename_axis("term")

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
    def _answers(self, dev: Any) -> Answers:
        """The inputs of a table, and its right outputs."""


def _prior(members: int) -> list[float]:
    """Halfway between the arithmetic and the geometric mean."""
    return [0.5, *[0.5 / members] * members]


_Row = tuple[tuple[str, Any], ...]  # An input: each column, with its value.


def _rows(table: pd.DataFrame) -> list[_Row]:
    return [tuple(zip(table, row, strict=True)) for row in table.to_numpy(object).tolist()]


class _ByRow(NamedTuple):
    """Any model as a member of a pool."""

    model: Model

    def rank(self, rows: Sequence[_Row], k: int) -> list[Ranking]:
        inputs = pd.DataFrame(list(map(dict, rows)))
        rankings = self.model._rank_rows(inputs, k)
        outputs = [output for ranking in rankings for output, _ in ranking]
        texts = iter(self.model._as_text(outputs, inputs))
        return [[(next(texts), log) for _, log in ranking] for ranking in rankings]

    def score(self, rows: Sequence[_Row], outputs: Sequence[str]) -> np.ndarray:
        inputs = pd.DataFrame(list(map(dict, rows)))
        return self.model.log_probabilities(self.model.task.with_outputs(inputs, outputs))


class Ensemble(_Ensemble):
    """Several models of any one task as one. `wugsmith.ensemble` makes it."""

    kind = "any/ensemble"

    def __init__(self, members: Sequence[Model], rerank: bool = False) -> None:
        self.members, self.task = members, members[0].task
        weights = np.array(_prior(len(members)))
        self.pool = Pool(list(map(_ByRow, members)), _DEPTH, weights, key=self.task.comparable)

    def _inputs(self, items: Items, more: Sequence[str] = ()) -> pd.DataFrame:
        """Every column that some member reads."""
        first, *others = (member._inputs(items, more) for member in self.members)
        return first.assign(**{c: own[c].array for own in others for c in own if c not in first})

    def _row(self, words: Sequence[Any], columns: Mapping[str, Any]) -> pd.DataFrame:
        return self.members[0]._row(words, columns)

    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]:
        return self.rank(_rows(inputs), k)

    def _score_rows(self, rows: pd.DataFrame) -> np.ndarray:
        return self.score(_rows(self._inputs(rows)), self.members[0]._outputs(rows))

    def _answers(self, dev: Items) -> Answers:
        gold = self.task.gold(dev)
        outputs = self.members[0]._outputs(self._inputs(gold, [self.task.output]))
        return Answers(_rows(self._inputs(gold)), outputs, counts_of(gold).tolist())


class ReinflectionEnsemble(Ensemble, FormModel):
    kind = "inflect/reinflect-ensemble"

    def __init__(self, members: Sequence[FormModel], rerank: bool = False) -> None:
        super().__init__(members)
        self.spelling, self.columns = members[0].spelling, members[0].columns

    def _answers(self, dev: Items) -> Answers:
        table = self._inputs(dev, ["form"])
        return Answers(_rows(self._inputs(table)), table.form.tolist())


class InflectionEnsemble(_Ensemble, LemmatisingInflector):
    kind = "inflect/ensemble"

    def __init__(self, members: Sequence[Inflector], rerank: bool = False) -> None:
        self.members = members
        self._recall(members[0]._memory())
        self.pool = Pool(members, _DEPTH, np.array(_prior(len(members))))

    def _new_shortlister(self) -> QuickEditTransducer:
        return QuickEditTransducer()

    def _answers(self, dev: Any) -> Answers:
        table = as_table(dev, COLUMNS)
        return Answers(cells_of(table), letters_of(table.form))


class ProtoEnsemble(_Ensemble, Reconstructor):
    kind = "proto/ensemble"

    def __init__(self, members: Sequence[Reconstructor], rerank: bool = True) -> None:
        if any(member.daughters != members[0].daughters for member in members):
            raise InputError("the models must be fitted on the same daughters, in the same order")
        self.members = members
        self._recall(members[0]._memory())
        is_known = np.array([isinstance(member, SoundCorrespondences) for member in members])
        if is_known.any():
            self._known_weights = np.array([0, *is_known / is_known.sum()] + [0] * rerank)
        prior = _prior(len(members))
        if is_known.any() and not is_known.all():
            of_others = (1 - _OF_AVERAGE - _OF_CORRESPONDENCES) / (~is_known).sum()
            prior = [
                _OF_AVERAGE,
                *np.where(is_known, _OF_CORRESPONDENCES / is_known.sum(), of_others),
            ]
        weights = np.array(prior + [0.0] * rerank)
        self.pool = Pool(members, _PROTOFORM_DEPTH, weights, self._explain if rerank else None)

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus(self.daughters, self.sets, self.protoforms)

    def _explain(self, reflexes: Reflexes, protoforms: list[Word]) -> np.ndarray:
        return self._corpus.explain(reflexes, protoforms) / len(reflexes) ** 0.5

    def _answers(self, dev: pd.DataFrame) -> Answers:
        return Answers(*self.examples(dev))
