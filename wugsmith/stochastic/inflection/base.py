"""What the models of inflection share: everything but the distribution itself."""

import math
import warnings
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.inflection.forms import Rows, as_table, check_cell, frequencies_of, word_column
from wugsmith.data.inflection.lemma_features import (
    feature_columns,
    split_features,
    tags_with_features,
)
from wugsmith.data.inflection.spelling import Spelling, compose, decompose
from wugsmith.data.inflection.tags import Bundle, escape_dots, parse_tags, unescape_dots
from wugsmith.errors import InputError, quote
from wugsmith.eval.tasks.inflection import INFLECTION
from wugsmith.model import Model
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
from wugsmith.stochastic.inflection.unfamiliar import Transcription
from wugsmith.stochastic.inflection.variants import Variant, Variants

_LONGER = 4  # How many times as long a list is made again, when it has lost forms.
_FEATURES_SHOWN = 5  # In a warning.


class FormModel(Model):
    """A distribution over forms, given a word to start from and the tags wanted."""

    spelling: Spelling
    columns: list[str]  # Those of the training table, in its order.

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

    def _is_fitted(self) -> bool:
        return hasattr(self, "spelling")

    def _as_text(self, outputs: list[str], inputs: pd.DataFrame) -> list[str]:
        spelling = self.spelling.following(inputs[word_column(inputs)].tolist())
        return [spelling.write(compose(form)) for form in outputs]


class Inflector(FormModel):
    """A model that starts from the lemma.

    A subclass learns from `rows`, and says how to `rank` and `score` the forms of a cell. This
    class adds the features of lemmas to the tags, and weighs the forms of a cell by frequency.

    Attributes:
        rows: The rows that it learnt from: lemma, tags and form.
        lemma_features: The columns, such as `gender`, that it learnt from beside the tags.
    """

    task = INFLECTION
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
        """Rank the forms of inputs that are already checked. `predict` takes tables.

        Args:
            cells: Lemmas in decomposed letters, each with its bundle of tags.
            k: The most forms for each.

        Returns:
            For each input, its forms with their log probabilities, likeliest first.
        """

    @abstractmethod
    def score(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        """Score forms of inputs that are already checked. `log_probabilities` takes tables.

        Args:
            cells: Lemmas in decomposed letters, each with its bundle of tags.
            forms: One form for each.

        Returns:
            The natural log of the probability of each.
        """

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

    def _rough_scores(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        """A quick guess at `score`. It may be minus infinity for an unlikely form."""
        return self.score(cells, forms)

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

    def _inputs(self, items: Any, more: Sequence[str] = ()) -> pd.DataFrame:
        self._check_fitted()
        table = as_table(items, ["lemma", "tags", *more])
        given = [name for name in self.lemma_features if name in table]
        table = table[["lemma", "tags", *given, *more]]
        self._check_tags(list(dict.fromkeys(table.tags.tolist())))
        self._transcription.check(*(letters_of(table[c].tolist()) for c in ("lemma", *more)))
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

    def _score_rows(self, rows: pd.DataFrame) -> np.ndarray:
        return score_mixtures(self._mixtures(rows), letters_of(rows.form), self._score_cells)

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
    def _transcription(self) -> Transcription:
        return Transcription([*self.rows, *self._variants.rows])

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
