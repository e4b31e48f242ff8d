"""Inflection models that have not seen the noun that they are asked about."""

import warnings
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

from wugsmith.data.children.nouns import Cell, Lexicon, plain
from wugsmith.data.files.archive import Archive
from wugsmith.data.files.notes import Note
from wugsmith.errors import InputError, quote
from wugsmith.stochastic import inflection

FOLDS = 4
GUESSES = 10
KINDS = {"affix": "AffixTransducer", "edit": "EditTransducer", "wug": "WugModel"}
_FORMS = 600  # Of each case. More cost time, and add little to what the neighbours know.


def _fold(lemma: str) -> int:
    """A noun's fold depends on its sound alone, so a new noun is treated as a known one is."""
    return zlib.crc32(lemma.encode()) % FOLDS


def inflector_class(kind: str) -> Any:
    if kind not in KINDS:
        raise InputError(f"{quote(kind)} is not an inflector; choose from {', '.join(KINDS)}")
    return getattr(inflection, KINDS[kind])


class Inflectors:
    """One model for each fold of the nouns, trained on the others, where there are any."""

    def __init__(self, models: dict[int, Any]) -> None:
        self._models = models

    @classmethod
    def fit(cls, lexicon: Lexicon, kind: str) -> Self:
        trains = {fold: _commonest(lexicon, fold) for fold in range(FOLDS)}
        return cls({n: inflector_class(kind)().fit(rows) for n, rows in trains.items() if rows})

    def guess(self, cells: Sequence[Cell]) -> list[dict[str, float]]:
        """The likeliest forms of each cell, with their probabilities."""
        guesses: list[dict[str, float]] = [{} for _ in cells]
        folds = [_fold(cell.noun.ipa) for cell in cells]
        for fold, model in self._models.items():
            cases = set(model.bundles().values())  # A rare case may be all in this fold.
            if places := [
                n for n, its in enumerate(folds) if its == fold and cells[n].case in cases
            ]:
                asked = [(cells[n].noun.ipa, cells[n].case) for n in places]
                # A sound that is new to one fold's model need not be new to the lexicon.
                with warnings.catch_warnings(action="ignore", category=Note):
                    table = model.predict(asked, GUESSES)
                for row, form, p in zip(table.index, table.form, table.probability, strict=True):
                    guesses[places[row]][plain(form)] = p
        return guesses

    def pack(self, outer: Archive) -> None:
        """Add the models to the archive of the model that holds them."""
        outer.state["folds"] = list(self._models)
        for fold, model in self._models.items():
            outer.add(f"fold{fold}", model.to_archive())

    @classmethod
    def unpack(cls, outer: Archive, kind: str) -> Self:
        build = inflector_class(kind).from_archive
        return cls({n: build(outer.part(f"fold{n}")) for n in outer.state["folds"]})


def _commonest(lexicon: Lexicon, held_out: int) -> list[tuple[str, str, str]]:
    """Lemma, case and form of each case's most frequent forms, outside one fold."""
    ranked = sorted(
        (-frequency, zlib.crc32(form.encode()), (noun.ipa, case, form))
        for noun, paradigm in lexicon.paradigms.items()
        if _fold(noun.ipa) != held_out
        for case, forms in paradigm.items()
        for form, frequency in forms.items()
    )
    taken: Counter[str] = Counter()
    rows = []
    for *_, (lemma, case, form) in ranked:
        taken[case] += 1
        if taken[case] <= _FORMS:
            rows.append((lemma, case, form))
    return sorted(rows)
