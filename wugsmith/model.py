"""What every model is: a distribution over output strings, given an input.

A probability is that of the string, summed over its derivations. It is not rescaled over a list,
so the probabilities of the top k sum to at most 1.

To add a model:

1. Subclass `Model`. Set `kind`, its name in model files, and `task`, which names its columns.
2. Write `fit`, which returns the model; `_rank_rows` and `_score_rows`, which are the
   distribution; and `to_archive` and `from_archive`, which are its file.
3. Give `kind` a line in `experiments/registry.py`.

The model can then predict, sample, be saved and pickled, and go through `evaluate`, `compare`,
`cross_validate` and `ensemble`. `tests/formats/make.py` saves a tiny one for the tests.
Models of inflection and of protoforms have bases of their own, which do more of the work.

To add a task, see `eval/tasks/base.py`. A task may have no input columns, as in phonotactics:
its model is then a single distribution, and each row of `inputs` is empty.

Keep whatever is worked out from a fit, or cannot be pickled, in a `functools.cached_property`.
A pickle leaves those out.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.files.archive import Archive
from wugsmith.data.files.table import StrPath
from wugsmith.errors import InputError, quote
from wugsmith.eval.tasks.base import Items, Task, row_kinds

if TYPE_CHECKING:
    from wugsmith.fst.display import Machine

# Outputs and their log probabilities, likeliest first.
Ranking = list[tuple[Any, float]]


class Model(ABC):
    """A distribution over output strings, given an input.

    Attributes:
        kind: The name of the class in model files.
        task: What the model is for. `task.inputs` are the columns that it is given, and
            `task.output` is the one that it predicts, which is mostly `form`.
    """

    kind: ClassVar[str]
    task: Task

    # What a subclass must say.

    @abstractmethod
    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]:
        """The k likeliest outputs of each row. There is at least one row."""

    @abstractmethod
    def _score_rows(self, rows: pd.DataFrame) -> np.ndarray:
        """The log probability of each row's output. There is at least one row."""

    @abstractmethod
    def to_archive(self) -> Archive:
        """Pack the model, as `save` does.

        Returns:
            What its file holds.
        """

    @classmethod
    @abstractmethod
    def from_archive(cls, archive: Archive) -> Self:
        """Unpack a model, as `wugsmith.load` does.

        Args:
            archive: What `to_archive` gave.

        Returns:
            The model.
        """

    # What a subclass may say.

    def _is_fitted(self) -> bool:
        return True

    def _inputs(self, items: Items, more: Sequence[str] = ()) -> pd.DataFrame:
        """The checked columns that the model reads, and then those in `more`."""
        return self.task.table(items, more)[[*self.task.inputs, *more]]

    def _row(self, words: Sequence[Any], columns: Mapping[str, Any]) -> pd.DataFrame:
        """What `candidates` and its like were given, as one row. `columns` may hold the output."""
        names = [name for name in self.task.inputs if name not in columns]
        if len(words) != len(names):
            raise InputError(f"give {', '.join(self.task.inputs) or 'no input'}; name any options")
        given = pd.DataFrame([{**dict(zip(names, words, strict=True)), **columns}])
        row = self._inputs(given, [self.task.output] if self.task.output in columns else [])
        for name in columns.keys() - set(row):
            raise InputError(f"{quote(name)} is not an option or a column of this model")
        return row

    def _outputs(self, rows: pd.DataFrame) -> list[str]:
        """The outputs that `_score_rows` scores, as `predict` would write them."""
        return rows[self.task.output].tolist()

    def _as_text(self, outputs: list[Any], inputs: pd.DataFrame) -> list[str]:
        """The outputs of `_rank_rows` as text, should it give them in some other shape."""
        return outputs

    def _draw_rows(self, inputs: pd.DataFrame, rng: np.random.Generator) -> list[str]:
        """A random output for each row: by default, one of the 1,000 likeliest."""
        outputs = np.empty(len(inputs), dtype=object)
        kinds = row_kinds(inputs)
        for rows in pd.Series(kinds).groupby(kinds).indices.values():
            listed = self._listed(inputs.iloc[rows[:1]], limits.CANDIDATES, rescale=True)
            if not listed["probability"].sum():
                raise InputError(f"row {inputs.index[rows[0]]}: the model has no output to draw")
            draws = rng.choice(len(listed), len(rows), p=listed["probability"])
            outputs[rows] = listed[self.task.output].to_numpy()[draws]
        return outputs.tolist()

    def _tempered(self, temperature: float) -> Self:
        """A copy whose weights are divided by a temperature other than 1."""
        raise InputError(f"{type(self).__name__} has no temperature")

    # What every model then offers.

    def predict(
        self, items: Items = None, k: int = 1, *, rescale: bool = False, temperature: float = 1.0
    ) -> pd.DataFrame:
        """List the likeliest outputs of each row.

        Args:
            items: A DataFrame with the columns `task.inputs`, such as `lemma` and `tags`, or
                tuples of them. A model without inputs needs none.
            k: The most outputs for each row, up to 1,000.
            rescale: Whether to make the probabilities in each list sum to 1.
            temperature: What a grammar's weights are divided by. Other models have none.

        Returns:
            The input's columns, then `rank` (from 1), the output and `probability`, under each
            row's own index label.

        Raises:
            InputError: The model is not fitted, a row is invalid, or `k` is out of range.
        """
        model = self._ready(temperature)
        return model._listed(model._inputs(items), k, rescale)

    def candidates(
        self,
        *words: Any,
        k: int = 10,
        rescale: bool = False,
        temperature: float = 1.0,
        **columns: Any,
    ) -> pd.DataFrame:
        """List the likeliest outputs of one input.

        Args:
            *words: A value for each of `task.inputs`, as in `candidates("sing", "V;PST")`.
                `k` may follow them.
            k: The most outputs, up to 1,000.
            rescale: Whether to make the probabilities sum to 1.
            temperature: As for `predict`.
            **columns: Any further columns of the input, such as a `gender` or a covariate.

        Returns:
            The output and its `probability`, likeliest first.

        Raises:
            InputError: As for `predict`.
        """
        words, [k] = self._parted(words, [k])
        model = self._ready(temperature)
        listed = model._listed(model._row(words, columns), k, rescale)
        return listed.iloc[:, list(listed).index("rank") + 1 :].reset_index(drop=True)

    def log_probabilities(self, items: Items, *, temperature: float = 1.0) -> np.ndarray:
        """Score a given output for each row.

        Args:
            items: As for `predict`, with the output as one more column.
            temperature: As for `predict`.

        Returns:
            The natural log of each output's probability; minus infinity if it cannot be made.

        Raises:
            InputError: The model is not fitted, or a row is invalid.
        """
        model = self._ready(temperature)
        rows = model._inputs(items, [self.task.output])
        return model._score_rows(rows) if len(rows) else np.zeros(0)

    def log_probability(self, *words: Any, temperature: float = 1.0, **columns: Any) -> float:
        """Score one output.

        Args:
            *words: The input and then the output: `log_probability("sing", "V;PST", "sang")`.
            temperature: As for `predict`.
            **columns: As for `candidates`.

        Returns:
            The natural log of its probability; minus infinity if the model cannot make it.

        Raises:
            InputError: As for `log_probabilities`.
        """
        name, model = self.task.output, self._ready(temperature)
        if name not in columns:
            if not words:
                raise InputError(f"give the {name} to score")
            words, columns = words[:-1], {**columns, name: words[-1]}
        return float(model._score_rows(model._row(words, columns))[0])

    def goodness(self, items: Items) -> np.ndarray:
        """Say how good each row's output would sound to a speaker.

        This is what `evaluate` correlates with ratings. Unless a model of ratings says
        otherwise, it is the log probability.

        Args:
            items: As for `log_probabilities`.

        Returns:
            A number for each row. Higher is better.

        Raises:
            InputError: As for `log_probabilities`.
        """
        return self.log_probabilities(items)

    def sample(self, *words: Any, n: int = 1, seed: int | None = None, **columns: Any) -> list[str]:
        """Draw random outputs of one input.

        Grammars and children draw from the whole distribution. Other models draw from their
        1,000 likeliest outputs.

        Args:
            *words: As for `candidates`. `n` and `seed` may follow them.
            n: The number of draws.
            seed: The same seed gives the same draws.
            **columns: As for `candidates`.

        Returns:
            The outputs, with repeats.

        Raises:
            InputError: `n` is not a whole number from 0 up, or as for `predict`.
        """
        words, [n, seed] = self._parted(words, [n, seed])
        if not isinstance(n, int | np.integer) or n < 0:
            raise InputError(f"cannot draw {n!r} forms")
        rows = self._ready()._row(words, columns).iloc[np.zeros(n, int)]
        return self._draw_rows(rows, np.random.default_rng(seed)) if n else []

    def simulate(self, items: Items, seed: int | np.random.Generator = 0) -> pd.DataFrame:
        """Draw one random output for each row, as `sample` does.

        Args:
            items: As for `predict`.
            seed: The same seed gives the same outputs.

        Returns:
            The input's columns, and the output.

        Raises:
            InputError: As for `predict`.
        """
        inputs = self._ready()._inputs(items)
        drawn = self._draw_rows(inputs, np.random.default_rng(seed)) if len(inputs) else []
        return inputs.assign(**{self.task.output: drawn})

    def acceptor(self, *words: Any, k: int = 100, **columns: Any) -> "Machine":
        """Build the likeliest outputs of one input into a Pynini machine.

        Args:
            *words: As for `candidates`.
            k: The most outputs, up to 1,000.
            **columns: As for `candidates`.

        Returns:
            A log acceptor, whose labels are Unicode code points.

        Raises:
            InputError: As for `predict`.
        """
        from wugsmith.fst.display import Machine
        from wugsmith.fst.lattice import weighted_strings

        listed = self.candidates(*words, k=k, **columns)
        pairs = zip(listed[self.task.output], listed["probability"], strict=True)
        strings = ((list(map(ord, output)), math.log(p)) for output, p in pairs if p > 0)
        return Machine.of(weighted_strings(strings))

    def save(self, path: StrPath) -> None:
        """Write the model to one file, which `wugsmith.load` opens.

        Args:
            path: The file. Only a model is replaced, and only once the new one is complete.

        Raises:
            InputError: The model is not fitted, or another kind of file is there.
            OSError: The file cannot be written.
        """
        self._check_fitted()
        self.to_archive().write(path)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not self._is_derived(name)}

    def _is_derived(self, name: str) -> bool:
        return isinstance(getattr(type(self), name, None), cached_property)

    def _forget_derived(self) -> None:
        """Drop whatever was cached from an earlier fit."""
        for name in list(filter(self._is_derived, vars(self))):
            delattr(self, name)

    def _check_fitted(self) -> None:
        if not self._is_fitted():
            raise InputError(f"this {type(self).__name__} has not been fitted; call fit first")

    def _ready(self, temperature: float = 1.0) -> Self:
        self._check_fitted()
        return self if temperature == 1 else self._tempered(temperature)

    def _parted(self, given: tuple[Any, ...], options: list[Any]) -> tuple[Any, list[Any]]:
        """The words of an input, and `options` with any values that follow the words in place."""
        count = len(self.task.inputs)
        values = list(given[count:])
        if len(values) > len(options):
            raise InputError("give options such as rescale and temperature by name")
        return given[:count], values + options[len(values) :]

    def _listed(self, inputs: pd.DataFrame, k: int, rescale: bool) -> pd.DataFrame:
        """The table of `predict`. A model that says more of each output adds columns to it."""
        limits.check_candidates(k)
        return self._tabulated(inputs, self._rank_rows(inputs, k) if len(inputs) else [], rescale)

    def _tabulated(
        self, inputs: pd.DataFrame, rankings: Sequence[Ranking], rescale: bool = False
    ) -> pd.DataFrame:
        """Each row of `inputs`, repeated for each entry of its ranking."""
        lengths = np.array([len(ranking) for ranking in rankings], int)
        outputs = [output for ranking in rankings for output, _ in ranking]
        columns = {
            "rank": [rank for length in lengths.tolist() for rank in range(1, length + 1)],
            self.task.output: self._as_text(outputs, inputs),
            "probability": [p for ranking in rankings for p in _probabilities(ranking, rescale)],
        }
        rows = inputs.drop(columns=list(columns), errors="ignore")
        return rows.iloc[np.repeat(np.arange(len(rows)), lengths)].assign(**columns)


def _probabilities(ranking: Ranking, rescale: bool) -> list[float]:
    logs = [log for _, log in ranking]
    if not rescale:
        return list(map(math.exp, logs))
    shares = [math.exp(log - logs[0]) if log < logs[0] else 1.0 for log in logs]
    total = sum(shares)
    return [share / total for share in shares]
