"""Reinflection: from one inflected form to another, with or without the first one's tags.

Given rows with lemmas, it goes through the lemma: P(form | source) sums P(lemma | source)
P(form | lemma, tags) over lemmas. The pairs of forms are lemmatised too, and so teach inflection.
Given no lemmas at all, it learns to edit the source directly.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, Self

import numpy as np
import pandas as pd

from wugsmith.data.files.archive import Archive
from wugsmith.data.inflection.forms import Rows, as_table, word_column
from wugsmith.data.inflection.spelling import Spelling, compose
from wugsmith.data.inflection.tags import Bundle, parse_tags
from wugsmith.errors import InputError
from wugsmith.limits import check_seed
from wugsmith.stochastic.inflection.base import (
    COLUMNS,
    Cell,
    FormModel,
    Ranking,
    Row,
    decomposed_rows,
    letters_of,
    ranked,
)
from wugsmith.stochastic.inflection.edit.model import EditTransducer
from wugsmith.stochastic.inflection.lemmas import Lemmatiser

_SURE = 0.9  # A pair teaches inflection only if its lemma is this likely.
_NEGLIGIBLE = 0.02  # Less likely lemmas are not inflected.

Route = list[tuple[Cell, float]]  # Cells to inflect, with their log probabilities.


class Reinflector(FormModel):
    """Its rows have `source`, `tags` and `form`, and `source_tags` where those are known."""

    kind = "inflect/reinflect"

    def __init__(self, inflector: Any = EditTransducer, seed: int = 0) -> None:
        self._inflector_class, self.seed = inflector, check_seed(seed)

    def fit(
        self,
        train: pd.DataFrame | Sequence[pd.DataFrame],
        dev: pd.DataFrame | None = None,
        transfer: Rows | None = None,
    ) -> Self:
        """`train` may be several tables: some with a column `source`, and some with `lemma`."""
        tables = [train] if isinstance(train, pd.DataFrame) else list(train)
        if not tables or not all(isinstance(table, pd.DataFrame) for table in tables):
            raise InputError("expected a DataFrame, or a list of them")
        if any("source" in table and "lemma" in table for table in tables):
            raise InputError("a table has both `lemma` and `source`; keep the one to start from")
        tables = [as_table(table, _columns(table, ["form"])) for table in tables if len(table)]
        if not tables:
            raise InputError("there are no rows to learn from")
        pairs = [table for table in tables if "source" in table]
        rows = [row for table in tables if "source" not in table for row in decomposed_rows(table)]
        self.spelling = Spelling.of(form for table in tables for form in table.form.tolist())
        order = (pairs or tables)[0].rename(columns={"source": "lemma"})
        self.columns = [column for column in order if column in COLUMNS]
        self.lemmatiser = None
        if rows:
            tagged = any("source_tags" in table for table in pairs)
            self.lemmatiser = Lemmatiser.fit(rows, tagged, self.seed)
            rows += [row for table in pairs for row in self._lemmatised(table)]
            self.lemmatiser = Lemmatiser.fit(rows, tagged, self.seed) if pairs else self.lemmatiser
        else:
            rows = [row for table in pairs for row in _direct_rows(table)]
        held_out = None
        if dev is not None and len(dev):
            dev = as_table(dev, _columns(dev, ["form"]))
            starts = [route[0][0] for route in self._routes(dev)]
            held_out = [
                (compose(c.word), c.bundle.key, f) for c, f in zip(starts, dev.form, strict=True)
            ]
        spelt = [(compose(word), tags, compose(form)) for word, tags, form in dict.fromkeys(rows)]
        self.inflector = self._inflector_class(seed=self.seed).fit(spelt, held_out, transfer)
        return self

    def log_probabilities(self, items: Rows) -> np.ndarray:
        table = self._inputs(items, ["form"])
        if not len(table):
            return np.zeros(0)
        return self._mix(self._routes(table), [[form] for form in letters_of(table.form)])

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
        return model

    def _inputs(self, items: Rows, more: Sequence[str] = ()) -> pd.DataFrame:
        self._check_fitted()
        named = isinstance(items, pd.DataFrame)
        columns = _columns(items, more) if named else ["source", "tags", *more]
        return as_table(items, columns)[columns]

    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]:
        routes = self._routes(inputs)
        cells = list(dict.fromkeys(cell for route in routes for cell, _ in route))
        lists = dict(zip(cells, self.inflector.rank(cells, k), strict=True))
        rankings = [[(f, log + prior) for f, log in lists[cell]] for (cell, prior), *_ in routes]
        # Where lemmas compete, a form may come from several, whether or not each lists it.
        open_ = [n for n, route in enumerate(routes) if len(route) > 1]
        forms = [
            list(dict.fromkeys(f for cell, _ in routes[n] for f, _ in lists[cell])) for n in open_
        ]
        logs = iter(self._mix([routes[n] for n in open_], forms).tolist() if open_ else [])
        for n, of_row in zip(open_, forms, strict=True):
            rankings[n] = ranked({form: next(logs) for form in of_row}, k)
        return rankings

    def _mix(self, routes: list[Route], forms: list[list[str]]) -> np.ndarray:
        """The log probability of each form of each row, summed over the row's routes."""
        asked = [
            (route, form) for route, of_row in zip(routes, forms, strict=True) for form in of_row
        ]
        cells, targets, priors = zip(
            *((c, form, p) for route, form in asked for c, p in route), strict=True
        )
        starts = np.cumsum([0, *(len(route) for route, _ in asked[:-1])])
        return np.logaddexp.reduceat(self.inflector.score(cells, targets) + priors, starts)

    def _routes(self, table: pd.DataFrame) -> list[Route]:
        sources, bundles = _sources(table)
        if not self.lemmatiser:
            tags = map(_joint_tags, _source_tags(table), table.tags.tolist())
            return [[(Cell(w, parse_tags(t)), 0.0)] for w, t in zip(sources, tags, strict=True)]
        routes = []
        for tags, lemmas in zip(
            table.tags.tolist(), self.lemmatiser.guess(sources, bundles), strict=True
        ):
            top = max(lemmas.values())
            kept = {lemma: p for lemma, p in lemmas.items() if p >= _NEGLIGIBLE * top}
            total, bundle = sum(kept.values()), parse_tags(tags)
            routes.append([(Cell(lemma, bundle), math.log(p / total)) for lemma, p in kept.items()])
        return routes

    def _lemmatised(self, pairs: pd.DataFrame) -> Iterator[Row]:
        """Both forms of a pair have one lemma, so both have a say in it."""
        assert self.lemmatiser
        (sources, bundles), forms, tags = (
            _sources(pairs),
            letters_of(pairs.form),
            pairs.tags.tolist(),
        )
        firsts = self.lemmatiser.guess(sources, bundles)
        seconds = self.lemmatiser.guess(forms, list(map(parse_tags, tags)))
        for n, source_tags in enumerate(_source_tags(pairs)):
            joint = {
                lemma: (firsts[n].get(lemma, 0) + 0.01) * (seconds[n].get(lemma, 0) + 0.01)
                for lemma in firsts[n] | seconds[n]
            }
            lemma = max(joint, key=joint.__getitem__)
            if joint[lemma] >= _SURE * sum(joint.values()):
                yield lemma, tags[n], forms[n]
                if source_tags:
                    yield lemma, source_tags, sources[n]


def _columns(table: Any, more: Sequence[str]) -> list[str]:
    return [*["source_tags"] * ("source_tags" in table), word_column(table), "tags", *more]


def _source_tags(table: pd.DataFrame) -> list[str | None]:
    return table.source_tags.tolist() if "source_tags" in table else [None] * len(table)


def _sources(table: pd.DataFrame) -> tuple[list[str], list[Bundle | None]]:
    bundles = [parse_tags(tags) if tags else None for tags in _source_tags(table)]
    return letters_of(table[word_column(table)].tolist()), bundles


def _joint_tags(source_tags: str | None, tags: str) -> str:
    if not source_tags:
        return tags
    return f"{parse_tags(tags).key};from({parse_tags(source_tags).key})"


def _direct_rows(pairs: pd.DataFrame) -> Iterator[Row]:
    """A pair with both tags can also be read backwards."""
    sources, forms = letters_of(pairs.source.tolist()), letters_of(pairs.form.tolist())
    for source, before, form, after in zip(
        sources, _source_tags(pairs), forms, pairs.tags, strict=True
    ):
        yield source, _joint_tags(before, after), form
        if before:
            yield form, _joint_tags(after, before), source
