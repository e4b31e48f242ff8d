"""Reinflection: from one inflected form to another, with or without the first one's tags.

Given rows with lemmas, it goes through the lemma: P(form | source) sums P(lemma | source)
P(form | lemma, tags) over lemmas. The pairs of forms are lemmatised too, and so teach inflection.
Given no lemmas at all, it learns to edit the source directly.
"""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from wugsmith.data.files.archive import Archive
from wugsmith.data.inflection.forms import Rows, as_table, word_column
from wugsmith.data.inflection.lemma_features import feature_columns
from wugsmith.data.inflection.spelling import Spelling, compose
from wugsmith.data.inflection.tags import Bundle, escape_dots, parse_tags
from wugsmith.errors import InputError
from wugsmith.eval.tasks.inflection import REINFLECTION
from wugsmith.limits import check_seed
from wugsmith.stochastic.inflection.base import FormModel
from wugsmith.stochastic.inflection.cells import (
    COLUMNS,
    Cell,
    Ranking,
    Row,
    decomposed_rows,
    letters_of,
)
from wugsmith.stochastic.inflection.edit.model import EditTransducer
from wugsmith.stochastic.inflection.lemmas import UNTAGGED, Lemmatiser
from wugsmith.stochastic.inflection.mixture import (
    Mixture,
    mixture_of,
    rank_mixtures,
    score_mixtures,
)
from wugsmith.stochastic.inflection.unplaced import Unplaced

_SURE = 0.9  # A pair teaches inflection only if its lemma is this likely.
_DOUBT = 0.01  # Added to a lemma's probability, so that neither form of a pair can veto it.


class _Pair(NamedTuple):
    source_tags: str | None
    source: str
    tags: str
    form: str


class Reinflector(FormModel):
    """Its rows have `source`, `tags` and `form`, and `source_tags` where those are known."""

    kind = "inflect/reinflect"
    task = REINFLECTION

    def __init__(self, inflector: Any = EditTransducer, seed: int = 0) -> None:
        """Make a model that has yet to be fitted.

        Args:
            inflector: The class of the model that inflects the lemma.
            seed: The same seed and the same rows give the same model.

        Raises:
            InputError: The seed is not a whole number from 0 up.
        """
        self._inflector_class, self.seed = inflector, check_seed(seed)

    def fit(
        self,
        train: pd.DataFrame | Sequence[pd.DataFrame],
        dev: pd.DataFrame | None = None,
        transfer: Rows | None = None,
    ) -> Self:
        """Learn from pairs of forms, from rows with lemmas, or from both.

        Args:
            train: One table or several. Each has `tags`, `form`, and either `lemma` or `source`.
            dev: Held-out rows, which the inflector may choose its settings by.
            transfer: Rows of a related language, with lemmas.

        Returns:
            This model.

        Raises:
            InputError: There are no rows, a row is invalid, or a table has both `lemma` and
                `source`.
        """
        tables = _checked_tables(train)
        pairs = [table for table in tables if "source" in table]
        rows = [row for table in tables if "source" not in table for row in decomposed_rows(table)]
        self.spelling = Spelling.of(form for table in tables for form in table.form.tolist())
        order = (pairs or tables)[0].rename(columns={"source": "lemma"})
        self.columns = [column for column in order if column in COLUMNS]

        self.lemmatiser: Lemmatiser | None = None
        if rows:
            tagged = any("source_tags" in table for table in pairs)
            rows += _lemmatised(pairs, rows, tagged, self.seed)
            self.lemmatiser = Lemmatiser.fit(EditTransducer(self.seed), rows, tagged)
            rows = [row for row in rows if row[1] != UNTAGGED.key]
        else:
            rows = [row for table in pairs for row in _direct_rows(table)]

        held_out = None
        if dev is not None and len(dev):
            dev = as_table(dev, _columns(dev, ["form"]))
            likeliest = [next(iter(mixture)) for mixture in self._mixtures(dev)]
            held_out = [
                (compose(cell.word), cell.bundle.key, form)
                for cell, form in zip(likeliest, dev.form, strict=True)
            ]
        spelt = [(compose(word), tags, compose(form)) for word, tags, form in dict.fromkeys(rows)]
        self.inflector = self._inflector_class(seed=self.seed).fit(spelt, held_out, transfer)
        self._unplaced = Unplaced(self.inflector, self.lemmatiser)
        return self

    def to_archive(self) -> Archive:
        self._check_fitted()
        state = {"columns": self.columns, "spelling": asdict(self.spelling), "seed": self.seed}
        archive = Archive(self.kind, state)
        archive.add("inflector", self.inflector.to_archive())
        if self.lemmatiser:
            archive.add("lemmatiser", self.lemmatiser.model.to_archive())
        return archive

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """Unpack a model, as `wugsmith.load` does.

        Args:
            archive: What its file holds.

        Returns:
            The model.
        """
        inflector = archive.build("inflector")
        model = cls(type(inflector), archive.state["seed"])
        model.columns, model.spelling = (
            archive.state["columns"],
            Spelling(**archive.state["spelling"]),
        )
        model.inflector = inflector
        model.lemmatiser = (
            Lemmatiser(archive.build("lemmatiser")) if "lemmatiser" in archive.state else None
        )
        model._unplaced = Unplaced(inflector, model.lemmatiser)
        return model

    def _inputs(self, items: Any, more: Sequence[str] = ()) -> pd.DataFrame:
        self._check_fitted()
        named = isinstance(items, pd.DataFrame)
        columns = _columns(items, more) if named else ["source", "tags", *more]
        table = as_table(items, columns)[columns]
        words = (letters_of(table[column].tolist()) for column in (word_column(table), *more))
        self.inflector._transcription.check(*words)
        return table

    def _as_learnt(self, inputs: pd.DataFrame) -> pd.DataFrame:
        columns = [column for column in ("source_tags", "tags") if column in inputs]
        return inputs.assign(**{c: inputs[c].map(self.inflector._as_learnt) for c in columns})

    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]:
        mixtures = self._mixtures(self._as_learnt(inputs))
        return rank_mixtures(mixtures, k, self._unplaced.rank, self._unplaced.score)

    def _score_rows(self, rows: pd.DataFrame) -> np.ndarray:
        mixtures = self._mixtures(self._as_learnt(rows))
        return score_mixtures(mixtures, letters_of(rows.form), self._unplaced.score)

    def _mixtures(self, table: pd.DataFrame) -> list[Mixture]:
        """For each row, the cells to inflect: one for each lemma that its source may have."""
        sources = letters_of(table[word_column(table)].tolist())
        if not self.lemmatiser:
            joint = map(_joint_tags, _source_tags(table), table.tags.tolist())
            return [{cell: 0.0} for cell in map(Cell, sources, map(parse_tags, joint))]
        guesses = self.lemmatiser.guess(sources, _bundles(_source_tags(table)))
        return [
            mixture_of({Cell(lemma, parse_tags(tags)): chance for lemma, chance in lemmas.items()})
            for tags, lemmas in zip(table.tags.tolist(), guesses, strict=True)
        ]


def _checked_tables(train: pd.DataFrame | Sequence[pd.DataFrame]) -> list[pd.DataFrame]:
    tables = [train] if isinstance(train, pd.DataFrame) else list(train)
    if not tables or not all(isinstance(table, pd.DataFrame) for table in tables):
        raise InputError("expected a DataFrame, or a list of them")
    if any("source" in table and "lemma" in table for table in tables):
        raise InputError("a table has both `lemma` and `source`; keep the one to start from")
    checked = []
    for table in filter(len, tables):
        unused = [c for c in table if c == "frequency" or c in feature_columns(table)]
        if unused:
            warnings.warn(f"reinflection does not use {', '.join(unused)}", stacklevel=3)
        checked.append(as_table(table, _columns(table, ["form"])).drop(columns=unused))
    if not checked:
        raise InputError("there are no rows to learn from")
    return checked


def _lemmatised(tables: list[pd.DataFrame], rows: list[Row], tagged: bool, seed: int) -> list[Row]:
    """A row for each form of each pair whose lemma is clear. A source may be `UNTAGGED`."""
    pairs = [pair for table in tables for pair in _pairs(table)]
    lemmas_of = defaultdict(set)
    for lemma, _, form in rows:
        lemmas_of[form].add(lemma)
    lemma_of: dict[_Pair, str] = {}
    for pair in pairs:
        first, second = lemmas_of[pair.source], lemmas_of[pair.form]
        if len(possible := first & second if first and second else first | second) == 1:
            [lemma_of[pair]] = possible
    if unclear := [pair for pair in pairs if not lemmas_of[pair.source] | lemmas_of[pair.form]]:
        lemma_of |= _guess_lemmas(unclear, Lemmatiser.fit(EditTransducer(seed), rows, tagged))
    found = []
    for pair, lemma in lemma_of.items():
        found.append((lemma, pair.tags, pair.form))
        if pair.source_tags or lemma not in lemmas_of[pair.source]:
            found.append((lemma, pair.source_tags or UNTAGGED.key, pair.source))
    known = set(rows)
    return [row for row in dict.fromkeys(found) if row not in known]


def _guess_lemmas(pairs: list[_Pair], lemmatiser: Lemmatiser) -> dict[_Pair, str]:
    """Both forms of a pair have one lemma, so both have a say in it."""
    source_tags, sources, tags, forms = zip(*pairs, strict=True)
    by_source = lemmatiser.guess(sources, _bundles(source_tags))
    by_form = lemmatiser.guess(forms, _bundles(tags))
    lemma_of = {}
    for pair, first, second in zip(pairs, by_source, by_form, strict=True):
        joint = {
            lemma: (first.get(lemma, 0) + _DOUBT) * (second.get(lemma, 0) + _DOUBT)
            for lemma in first | second
        }
        lemma = max(joint, key=joint.__getitem__)
        if joint[lemma] >= _SURE * sum(joint.values()):
            lemma_of[pair] = lemma
    return lemma_of


def _pairs(table: pd.DataFrame) -> list[_Pair]:
    sources, forms = letters_of(table.source.tolist()), letters_of(table.form.tolist())
    return list(map(_Pair, _source_tags(table), sources, table.tags.tolist(), forms))


def _columns(table: Any, more: Sequence[str]) -> list[str]:
    return [*["source_tags"] * ("source_tags" in table), word_column(table), "tags", *more]


def _source_tags(table: pd.DataFrame) -> list[str | None]:
    return table.source_tags.tolist() if "source_tags" in table else [None] * len(table)


def _bundles(texts: Sequence[str | None]) -> list[Bundle | None]:
    return [parse_tags(tags) if tags else None for tags in texts]


def _joint_tags(source_tags: str | None, tags: str) -> str:
    if not source_tags:
        return tags
    wanted, given = (escape_dots(parse_tags(text).key) for text in (tags, source_tags))
    return f"{wanted};from({given})"


def _direct_rows(pairs: pd.DataFrame) -> Iterator[Row]:
    """A pair with both tags can also be read backwards."""
    for before, source, after, form in _pairs(pairs):
        yield source, _joint_tags(before, after), form
        if before:
            yield form, _joint_tags(after, before), source
