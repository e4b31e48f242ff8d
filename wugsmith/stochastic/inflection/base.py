"""What the models of inflection share: everything but the distribution itself."""

import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.files.archive import Archive
from wugsmith.data.files.table import StrPath
from wugsmith.data.inflection.forms import Rows, as_table, check_cell, frequencies_of, word_column
from wugsmith.data.inflection.lemma_features import (
    feature_columns,
    split_features,
    tags_with_features,
)
from wugsmith.data.inflection.spelling import Spelling, compose, decompose
from wugsmith.data.inflection.tags import Bundle, escape_dots, parse_tags, unescape_dots
from wugsmith.errors import InputError, quote
from wugsmith.fst.display import Machine
from wugsmith.fst.lattice import weighted_strings
from wugsmith.stochastic.inflection.cells import (
    COLUMNS,
    Cell,
    Ranking,
    Row,
    decomposed_rows,
    letters_of,
    word_class,
)
from wugsmith.stochastic.inflection.lexicon import Lexicon
from wugsmith.stochastic.inflection.mixture import Mixture, rank_mixtures, score_mixtures
from wugsmith.stochastic.inflection.segments import KnownSegments
from wugsmith.stochastic.inflection.variants import Variant, Variants

_LONGER = 4  # How many times as long a list is made again, when it has lost forms.
_FEATURES_SHOWN = 5  # In a warning.


def _probabilities(ranking: Ranking, rescale: bool) -> list[float]:
    logs = [score for _, score in ranking]
    if not rescale:
        return list(map(math.exp, logs))
    shares = [math.exp(score - logs[0]) if score < logs[0] else 1.0 for score in logs]
    return (np.array(shares) / sum(shares)).tolist()


class FormModel(ABC):
    """A distribution over forms, given a word to start from and the tags wanted."""

    kind: ClassVar[str]
    spelling: Spelling
    columns: list[str]  # Those of the training table, in its order.

    @abstractmethod
    def _inputs(self, items: Rows, more: Sequence[str] = ()) -> pd.DataFrame:
        """The checked input columns, and then those in `more`."""

    @abstractmethod
    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]: ...

    @abstractmethod
    def log_probabilities(self, items: Rows) -> np.ndarray:
        """The natural log of the probability of each row's `form`."""

    @abstractmethod
    def to_archive(self) -> Archive: ...

    def predict(self, items: Rows, k: int = 1, rescale: bool = False) -> pd.DataFrame:
        """List the likeliest forms of each row.

        Args:
            items: A DataFrame with `lemma` (to reinflect, `source`) and `tags`, or tuples of the
                two. A DataFrame may also have features of the lemma, such as `gender`.
            k: The most forms for each row, up to 1,000.
            rescale: Whether to make the probabilities in each list sum to 1.

        Returns:
            The input's columns, then `rank`, `form` and `probability`, under each row's own
            index label.

        Raises:
            InputError: The model is not fitted, a row is invalid, no tag is known, or `k` is out
                of range.
        """
        limits.check_candidates(k)
        inputs = self._inputs(items)
        words = inputs[word_column(inputs)].tolist()
        rankings = self._rank_rows(inputs, k) if words else []
        spelling = self.spelling.following(words)
        table = inputs.iloc[np.repeat(np.arange(len(inputs)), list(map(len, rankings)) or 0)]
        return table.assign(
            rank=[rank for ranking in rankings for rank in range(1, len(ranking) + 1)],
            form=[spelling.write(compose(form)) for ranking in rankings for form, _ in ranking],
            probability=[p for ranking in rankings for p in _probabilities(ranking, rescale)],
        )

    def submission(self, items: Rows) -> pd.DataFrame:
        """Predict in the format of the SIGMORPHON shared tasks.

        Args:
            items: As for `predict`.

        Returns:
            Each row with its likeliest form, in the training table's order of columns.

        Raises:
            InputError: As for `predict`.
        """
        table = self.predict(items)
        if "source_tags" in table:
            return table[["source_tags", "source", "tags", "form"]]
        return table[[word_column(table) if c == "lemma" else c for c in self.columns]]

    def candidates(self, word: str, tags: str, k: int = 10, rescale: bool = False) -> pd.DataFrame:
        """List the likeliest forms of one cell.

        Args:
            word: The lemma or, to reinflect, the source.
            tags: The cell, as in `N;PL`. Features of the lemma may follow: `N;PL;gender=f`.
            k: The most forms, up to 1,000.
            rescale: Whether to make the probabilities sum to 1.

        Returns:
            The columns `form` and `probability`.

        Raises:
            InputError: As for `predict`.
        """
        table = self.predict([(word, tags)], k, rescale)
        return table[["form", "probability"]].reset_index(drop=True)

    def log_probability(self, word: str, tags: str, form: str) -> float:
        """Score one form.

        Args:
            word: The lemma or, to reinflect, the source.
            tags: The cell, as for `candidates`.
            form: The form to score.

        Returns:
            The natural log of its probability; minus infinity if the model cannot make it.

        Raises:
            InputError: As for `predict`.
        """
        return float(self.log_probabilities([(word, tags, form)])[0])

    def sample(self, word: str, tags: str, n: int = 1, seed: int | None = None) -> list[str]:
        """Draw forms from the 1,000 likeliest, in proportion to their probability.

        Args:
            word: The lemma or, to reinflect, the source.
            tags: The cell, as for `candidates`.
            n: The number of draws.
            seed: The same seed gives the same draws.

        Returns:
            The forms, with repeats.

        Raises:
            InputError: `n` is not a whole number from 0 up, or as for `predict`.
        """
        if not (isinstance(n, Integral) and n >= 0):
            raise InputError(f"cannot draw {n!r} forms")
        table = self.candidates(word, tags, limits.CANDIDATES, rescale=True)
        draws = np.random.default_rng(seed).choice(len(table), n, p=table.probability)
        return table.form.iloc[draws].tolist()

    def acceptor(self, word: str, tags: str, k: int = 100) -> Machine:
        """Build the likeliest forms of one cell into a machine.

        Args:
            word: The lemma or, to reinflect, the source.
            tags: The cell, as for `candidates`.
            k: The most forms, up to 1,000.

        Returns:
            A log acceptor, whose labels are Unicode code points.

        Raises:
            InputError: As for `predict`.
        """
        table = self.candidates(word, tags, k)
        tree = weighted_strings(
            (list(map(ord, form)), math.log(probability))
            for form, probability in zip(table.form, table.probability, strict=True)
            if probability > 0
        )
        return Machine.of(tree)

    def save(self, path: StrPath) -> None:
        """Write the model to one file, which `wugsmith.load` opens. It holds the training rows.

        Args:
            path: The file, which is replaced only once the new one is complete.

        Raises:
            InputError: The model is not fitted.
            OSError: The file cannot be written.
        """
        self.to_archive().write(path)

    def _check_fitted(self) -> None:
        if not hasattr(self, "spelling"):
            raise InputError(f"this {type(self).__name__} has not been fitted; call fit first")


class Inflector(FormModel):
    """A model that starts from the lemma.

    A subclass learns from `rows`, and says how to `rank` and `score` the forms of a cell. This
    class adds the features of lemmas to the tags, and weighs the forms of a cell by frequency.

    Attributes:
        rows: The rows that it learnt from: lemma, tags and form.
        lemma_features: The columns, such as `gender`, that it learnt from beside the tags.
    """

    rows: list[Row]
    lemma_features: list[str]
    _variants: Variants
    _whole_dots: bool  # Models saved by 0.1.0 learnt `nom.sg` as one feature, and still take it so.

    def __init__(self, seed: int = 0) -> None:
        """Make a model that has yet to be fitted.

        Args:
            seed: The same seed and the same rows give the same model.

        Raises:
            InputError: The seed is not a whole number from 0 up.
        """
        self.seed = limits.check_seed(seed)

    @abstractmethod
    def rank(self, cells: Sequence[Cell], k: int) -> list[Ranking]:
        """The k likeliest forms of each cell."""

    @abstractmethod
    def score(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        """The log probability of one form for each cell."""

    def log_probabilities(self, items: Rows) -> np.ndarray:
        """Score a given form for each row.

        Args:
            items: A DataFrame with `lemma`, `tags` and `form`, or tuples of the three. A
                DataFrame may also have features of the lemma, such as `gender`.

        Returns:
            The natural log of each form's probability; minus infinity if it cannot be made.

        Raises:
            InputError: The model is not fitted, a row is invalid, or no tag is known.
        """
        table = self._inputs(items, ["form"])
        return score_mixtures(self._mixtures(table), letters_of(table.form), self._score_cells)

    def paradigm(self, lemma: str, tags: Iterable[str] | None = None, k: int = 1) -> pd.DataFrame:
        """Inflect one lemma for many cells.

        Args:
            lemma: Any lemma, new or known.
            tags: A list of bundles, or a part of speech such as `"V"` for all of its bundles in
                training. By default, the lemma's own part of speech if training had the lemma,
                and else every bundle.
            k: The number of forms for each cell.

        Returns:
            The columns `lemma`, `tags`, `rank`, `form` and `probability`.

        Raises:
            InputError: The model is not fitted, or training had no such part of speech.
        """
        self._check_fitted()
        check_cell(lemma, "lemma")
        if tags is None:
            word = decompose(lemma.strip())
            tags = self._cells_like([own for other, own, _ in self.rows if other == word])
        elif isinstance(tags, str):
            tags = self._cells_like([tags])
        return self.predict([(lemma, text) for text in tags], k).reset_index(drop=True)

    def bundles(self) -> dict[Bundle, str]:
        """List the tag bundles of the training data.

        Returns:
            Each bundle, with the first way it was written there. Features of the lemma are
            part of it, as in `N;PL;gender=f`.
        """
        written: dict[Bundle, str] = {}
        for tags in dict.fromkeys(tags for _, tags, _ in self.rows):
            written.setdefault(parse_tags(tags), unescape_dots(tags))
        return dict(sorted(written.items(), key=lambda entry: entry[0].key))

    def __repr__(self) -> str:
        if not hasattr(self, "rows"):
            return f"<{type(self).__name__}, not fitted>"
        return f"<{type(self).__name__}: {len(self.rows):,} rows, {len(self.bundles()):,} bundles>"

    def _cells_like(self, examples: list[str]) -> list[str]:
        """The trained cells of the same parts of speech as some tags; with none given, all."""
        wanted = {parse_tags(self._as_learnt(tags)) for tags in examples}
        cells = [
            self._cell_name(text)
            for bundle, text in self.bundles().items()
            if not wanted or any(_same_class(bundle, other) for other in wanted)
        ]
        if not cells:
            raise InputError(f"training had no tags with the part of speech of {examples[0]!r}")
        return list(dict.fromkeys(cells))

    def _cell_name(self, tags: str) -> str:
        """Tags without the features of the lemma."""
        plain, _ = split_features(tags, self.lemma_features)
        return plain

    def _as_learnt(self, tags: str) -> str:
        return escape_dots(tags) if self._whole_dots else tags

    def _inputs(self, items: Rows, more: Sequence[str] = ()) -> pd.DataFrame:
        self._check_fitted()
        table = as_table(items, ["lemma", "tags", *more])
        given = [name for name in self.lemma_features if name in table]
        table = table[["lemma", "tags", *given, *more]]
        self._check_tags(list(dict.fromkeys(table.tags.tolist())))
        for tags in dict.fromkeys(tags_with_features(table) if given else ()):
            _, features = split_features(tags, given)
            if unknown := set(features) - self._features:
                cause = f"training had no lemma with {quote(min(unknown))}"
                warnings.warn(f"{cause}, so its forms are guesses", stacklevel=3)
        return table

    def _check_tags(self, asked: list[str]) -> None:
        """With no feature that it knows, a model has nothing to go on."""
        features = {tags: parse_tags(self._as_learnt(tags)).features for tags in asked}
        strange = [tags for tags in asked if self._features.isdisjoint(features[tags])]
        if strange:
            cause = f"training had no feature of the tags {quote(strange[0])}"
            if len(strange) == len(asked):
                example = self._cell_name(unescape_dots(self.rows[0][1]))
                raise InputError(f"{cause}; it had tags such as {quote(example)}")
            warnings.warn(f"{cause}, so their forms are guesses", stacklevel=4)
        elif unknown := set().union(*features.values()) - self._features:
            listed = ", ".join(map(quote, sorted(unknown)[:_FEATURES_SHOWN]))
            warnings.warn(
                f"features that training never had change nothing: {listed}", stacklevel=4
            )

    def _mixtures(self, inputs: pd.DataFrame) -> list[Mixture]:
        """The cells that each row may mean: just one, unless a feature of its lemma is unknown."""
        lemmas = letters_of(inputs.lemma.tolist())
        tags = map(self._as_learnt, tags_with_features(inputs, self.lemma_features))
        if self.lemma_features:
            return list(map(self._lexicon.cells, lemmas, tags))
        return [{cell: 0.0} for cell in map(Cell, lemmas, map(parse_tags, tags))]

    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]:
        return rank_mixtures(self._mixtures(inputs), k, self._rank_cells, self._score_cells)

    def _rank_cells(self, cells: Sequence[Cell], k: int) -> list[Ranking]:
        """`rank`, with frequencies and without forms that make up a segment."""
        rankings: dict[Cell, Ranking] = {}
        waiting = list(cells)
        for size in (k, min(_LONGER * (k + 1), limits.CANDIDATES)):
            lists = self._variants.rank(waiting, size, self.rank, self.score) if waiting else []
            shortened = []
            for cell, ranking in zip(waiting, lists, strict=True):
                kept = [(f, log) for f, log in ranking if self._segments.allow(cell.word, f)]
                rankings[cell] = kept[:k]
                if len(kept) < len(ranking):
                    shortened.append(cell)
            waiting = shortened
        return [rankings[cell] or [(cell.word, -math.inf)] for cell in cells]

    def _score_cells(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        """`score`, corrected as `_rank_cells` corrects `rank`."""
        allowed = list(map(self._segments.allow, [cell.word for cell in cells], forms))
        return np.where(allowed, self._variants.score(cells, forms, self.score), -np.inf)

    @cached_property
    def _segments(self) -> KnownSegments:
        rows = [*self.rows, *self._variants.rows]
        return KnownSegments([word for lemma, _, form in rows for word in (lemma, form)])

    @cached_property
    def _features(self) -> set[str]:
        return {feature for bundle in self.bundles() for feature in bundle.features}

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.rows, self.lemma_features)

    def _remember(self, train: Rows) -> None:
        """Take in the training rows. A subclass's `fit` calls this first."""
        table = as_table(train, COLUMNS)
        if not len(table):
            raise InputError("there are no rows to learn from")
        self._forget_derived()
        self.rows = decomposed_rows(table)
        self._variants = Variants()
        if "frequency" in table:
            self._variants = Variants.among(self.rows, frequencies_of(table))
            self.rows = self._variants.thin_out(self.rows)
        self.lemma_features = feature_columns(table)
        self._whole_dots = False
        self.columns = [column for column in table if column in COLUMNS]
        self.spelling = Spelling.of(table.form.tolist() + table.lemma.tolist())

    def _forget_derived(self) -> None:
        """Drop whatever was cached from an earlier fit."""
        for name in list(vars(self)):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)

    def _memory(self) -> dict[str, Any]:
        """What a model file keeps of this class. `_recall` reads it back."""
        self._check_fitted()
        return {
            "rows": self.rows,
            "columns": self.columns,
            "spelling": asdict(self.spelling),
            "lemma_features": self.lemma_features,
            "variants": self._variants.listed,
            "whole_dots": self._whole_dots,
        }

    def _recall(self, state: dict[str, Any]) -> Self:
        # Files of 0.1.0 have only the rows, the columns and the spelling.
        self._whole_dots = state.get("whole_dots", True)
        self.rows = [(lemma, self._as_learnt(tags), form) for lemma, tags, form in state["rows"]]
        self.columns = state["columns"]
        self.spelling = Spelling(**state["spelling"])
        self.lemma_features = state.get("lemma_features", [])
        self._variants = Variants([Variant(*variant) for variant in state.get("variants", [])])
        return self


def _same_class(bundle: Bundle, wanted: Bundle) -> bool:
    """A part of speech in the user's own style is just a feature."""
    if wanted.part_of_speech or len(wanted.features) > 1:
        return word_class(bundle) == word_class(wanted)
    return wanted.features[0] in bundle.features
