"""From Korean words and responses to the inputs and forms that a grammar of the juncture sees."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wugsmith.data.korean.coding import Outcome, analyse, classes
from wugsmith.data.korean.files import FEATURES
from wugsmith.data.korean.notation import Segments, spell
from wugsmith.errors import InputError
from wugsmith.eval.tasks.base import counts_of
from wugsmith.stochastic.grammar import Fit
from wugsmith.stochastic.korean.words import frame

# A feature that a response leaves out.
_UNKNOWN = -1


class Item(NamedTuple):
    """A word, as a table gives it."""

    stem: str
    suffix: str
    word_class: str


class Pronunciation(NamedTuple):
    """The grammar's form of a juncture, and the whole word around it."""

    form: str
    segments: Segments


class Encoder:
    """It knows the grammars' forms, and the covariates of stems and speakers."""

    def __init__(
        self,
        fits: Iterable[Fit],
        log_frequency: Mapping[str, float],
        preference: Mapping[str, float],
    ) -> None:
        self._fits, self._log_frequency, self._preference = list(fits), log_frequency, preference
        self._forms: dict[str, list[str]] = {}

    def pronunciations(self, item: Item) -> dict[Outcome, Pronunciation | None]:
        """The one pronunciation that has each outcome, if the grammar has any."""
        word, cut = analyse(item.stem, item.suffix), frame(*item)
        if cut.input not in self._forms:
            self._forms[cut.input] = [form for fit in self._fits for form in fit.forms(cut.input)]
        found: dict[Outcome, Pronunciation | None] = dict.fromkeys(word.juncture.outcomes())
        for form in self._forms[cut.input]:
            segments = cut.around(form)
            found[word.outcome(segments)] = Pronunciation(form, segments)
        return found

    def observations(self, responses: pd.DataFrame) -> pd.DataFrame:
        """A row for each response, which is any of the forms that have its features."""
        pronunciations, known = cache(self.pronunciations), self._log_frequency

        @cache
        def encode(item: Item, *given: float) -> dict[str, Any]:
            word, options = analyse(item.stem, item.suffix), pronunciations(item)
            fitting = [said for outcome, said in options.items() if _agree(outcome, given)]
            simplifies = word.juncture.is_cluster and bool(word.juncture.onset)
            stem = spell(word.stem)
            return {
                "input": frame(*item).input,
                "form": tuple(said.form for said in fitting if said),
                "chance": len(fitting) / len(options),
                "stem": stem if simplifies else "",
                "log frequency": known.get(stem, known.get("", 0.0)) if simplifies else 0.0,
            }

        values = responses[list(FEATURES)].astype(float).fillna(_UNKNOWN).to_numpy().T.tolist()
        table = pd.DataFrame(list(map(encode, items_of(responses), *values)))
        table = table.assign(count=counts_of(responses), speaker=labels(responses, "speaker"))
        return table.assign(preference=table["speaker"].map(self._preference).fillna(0.0))


def _agree(outcome: Outcome, given: Iterable[float]) -> bool:
    pairs = zip(outcome, given, strict=True)
    return all(own is None or value in (_UNKNOWN, own) for own, value in pairs)


def items_of(table: pd.DataFrame) -> list[Item]:
    """The word of each row."""
    stems, suffixes = (map(str, table[column].tolist()) for column in ("stem", "suffix"))
    return list(map(Item, stems, suffixes, classes(table)))


def labels(table: pd.DataFrame, column: str) -> np.ndarray:
    """A column as text, which is empty where the cell or the whole column is missing."""
    cells = table[column].astype(object) if column in table else pd.Series("", table.index)
    return cells.where(cells.notna(), "").astype(str).to_numpy()


def log_frequencies(dictionary: pd.DataFrame, responses: pd.DataFrame) -> dict[str, float]:
    """Centred on the responses' stems. Under "" is that of a stem which the dictionary lacks."""
    logs = np.log1p(dictionary.set_index("stem")["frequency"])
    stems = {spell(analyse(item.stem, item.suffix).stem) for item in set(items_of(responses))}
    centre = np.nan_to_num(logs[logs.index.isin(stems)].mean())
    return {"": -centre, **(logs - centre)}


def preferences(backgrounds: pd.DataFrame, responses: pd.DataFrame) -> dict[str, float]:
    """Each speaker's preference for Korean, centred on those who gave the responses."""
    known = backgrounds["preference"].set_axis(labels(backgrounds, "speaker")).dropna()
    if not (is_present := known.index.isin(labels(responses, "speaker"))).any():
        raise InputError("the backgrounds name none of the responses' speakers")
    return dict(known - known[is_present].mean())
