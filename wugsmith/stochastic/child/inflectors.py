"""Inflection models that have not seen the noun that they are asked about."""

import zlib
from collections.abc import Sequence
from typing import Any, Self

from wugsmith.data.archive import Archive
from wugsmith.data.nouns import Cell, Lexicon, plain
from wugsmith.errors import InputError, quote
from wugsmith.stochastic import inflection

FOLDS = 4
GUESSES = 10
KINDS = {"affix": "AffixTransducer", "edit": "EditTransducer"}


def _fold(lemma: str, folds: int) -> int:
    """A noun's fold depends on its sound alone, so a new noun is treated as a known one is."""
    return zlib.crc32(lemma.encode()) % folds


def inflector_class(kind: str) -> Any:
    if kind not in KINDS:
        raise InputError(f"{quote(kind)} is not an inflector; choose from {', '.join(KINDS)}")
    return getattr(inflection, KINDS[kind])


class Inflectors:
    """One model for each fold of the nouns, trained on the others. None where there are none."""

    def __init__(self, models: list[Any]) -> None:
        self.models = models

    @classmethod
    def fit(cls, lexicon: Lexicon, kind: str) -> Self:
        rows = sorted(
            (_fold(noun.ipa, FOLDS), (noun.ipa, case, form))
            for noun, paradigm in lexicon.paradigms.items()
            for case, forms in paradigm.items()
            for form in forms
        )
        trains = ([row for fold, row in rows if fold != held_out] for held_out in range(FOLDS))
        return cls([inflector_class(kind)().fit(train) if train else None for train in trains])

    def guess(self, cells: Sequence[Cell]) -> list[dict[str, float]]:
        """The likeliest forms of each cell, with their probabilities."""
        guesses: list[dict[str, float]] = [{} for _ in cells]
        folds = [_fold(cell.noun.ipa, len(self.models)) for cell in cells]
        for fold, model in enumerate(self.models):
            places = [place for place, its in enumerate(folds) if its == fold]
            if model and places:
                table = model.predict([(cells[n].noun.ipa, cells[n].case) for n in places], GUESSES)
                for row, form, p in zip(table.index, table.form, table.probability, strict=True):
                    guesses[places[row]][plain(form)] = p
        return guesses

    def pack(self, outer: Archive) -> None:
        """Add the models to the archive of the model that holds them."""
        archives = [model and model.to_archive() for model in self.models]
        outer.state["inflectors"] = [a and {"class": a.kind, "state": a.state} for a in archives]
        for fold, archive in enumerate(archives):
            if archive:
                outer.arrays.update({f"{fold}/{n}": a for n, a in archive.arrays.items()})
                outer.machines.update({f"{fold}/{n}": m for n, m in archive.machines.items()})

    @classmethod
    def unpack(cls, outer: Archive, kind: str) -> Self:
        def own(members: dict[str, Any], fold: int) -> dict[str, Any]:
            return {n.partition("/")[2]: m for n, m in members.items() if n.startswith(f"{fold}/")}

        def rebuild(fold: int, entry: dict[str, Any]) -> Any:
            members = own(outer.arrays, fold), own(outer.machines, fold)
            archive = Archive(entry["class"], entry["state"], *members)
            return inflector_class(kind).from_archive(archive)

        return cls(
            [entry and rebuild(n, entry) for n, entry in enumerate(outer.state["inflectors"])]
        )
