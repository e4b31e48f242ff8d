"""A Korean grammar fitted to responses, or to corpora."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.files.archive import Archive
from wugsmith.data.korean.coding import check_features
from wugsmith.data.korean.files import FEATURES
from wugsmith.data.korean.notation import Notation, is_hangul, read_surface, spell
from wugsmith.errors import InputError, choose, in_row, quote
from wugsmith.eval import comparison
from wugsmith.eval.tasks.base import Items
from wugsmith.eval.tasks.korean import KOREAN
from wugsmith.model import Model, Ranking
from wugsmith.progress import progress
from wugsmith.stochastic.grammar import Fit
from wugsmith.stochastic.grammar.predictive import Predictive
from wugsmith.stochastic.korean import grammars
from wugsmith.stochastic.korean.average import Average
from wugsmith.stochastic.korean.fitting import fit_grammar
from wugsmith.stochastic.korean.grammars import DEFAULT, GRAMMARS
from wugsmith.stochastic.korean.observations import (
    Encoder,
    Item,
    items_of,
    labels,
    log_frequencies,
    preferences,
)
from wugsmith.stochastic.korean.words import frame

_STATISTICS = [
    "llf",
    "nobs",
    "df_model",
    "aic",
    "bic",
    "params",
    "converged",
    "summary",
    "shrinkage",
]


class KoreanModel(Model):
    """How Korean speakers say a stem with a suffix: `KoreanModel().fit(responses)`.

    The regular processes of the standard language apply to the whole word. A fitted grammar
    decides those that vary where the two meet. Predictions are for a new speaker, and allow for
    the uncertainty of the weights. `llf`, `bic`, `params`, `summary()` and their like are those
    of the fitted grammar.

    Args:
        grammar: One of `GRAMMARS`, any other order of the rules, or `average`.
        speaker_effects: Whether each process's rate varies by speaker, given three or more.
        stem_effects: Whether the deletion of /l/ varies by stem.

    Attributes:
        fits: The fitted grammars of the juncture, by name.
    """

    kind = "korean/model"
    task = KOREAN
    _temperature = 1.0

    def __init__(
        self, grammar: str = DEFAULT, speaker_effects: bool = True, stem_effects: bool = True
    ) -> None:
        self.grammar = grammar
        self.speaker_effects, self.stem_effects = speaker_effects, stem_effects
        self.fits: dict[str, Fit] = {}
        self._log_frequency: dict[str, float] = {}
        self._preference: dict[str, float] = {}
        self._is_predictive = True

    def fit(
        self,
        responses: Items,
        dictionary: pd.DataFrame | None = None,
        backgrounds: pd.DataFrame | None = None,
    ) -> Self:
        """Fit the grammar.

        Args:
            responses: As `read_responses` gives them, or rows of `stem`, `suffix` and `form`.
                Rows without a speaker are a corpus, in which each word type counts once.
            dictionary: From `read_dictionary`. A stem's frequency then scales deletion.
            backgrounds: From `read_backgrounds`. A speaker's preference for Korean then scales
                tensification and nasalisation.

        Returns:
            This model.

        Raises:
            InputError: If there is no such grammar, or a row is invalid.
        """
        responses = self.task.gold(responses)
        names = grammars.AVERAGED if self.grammar == "average" else [self.grammar]
        # Until they are fitted, the grammars serve to list each juncture's forms.
        unfitted = [grammars.grammar(name).with_weights({}) for name in names]
        log_frequency = {} if dictionary is None else log_frequencies(dictionary, responses)
        preference = {} if backgrounds is None else preferences(backgrounds, responses)
        table = Encoder(unfitted, log_frequency, preference).observations(responses)
        is_corpus = (table["speaker"] == "").to_numpy()
        word_type = pd.factorize(pd.Series(items_of(responses)))[0]
        tokens = table["count"].groupby([word_type, is_corpus]).transform("sum")
        table["count"] /= np.where(is_corpus & (tokens > 0), tokens, 1)
        random_by = ["speaker"] * self.speaker_effects + ["stem"] * self.stem_effects
        slopes_on = ["log frequency"] * bool(log_frequency) + ["preference"] * bool(preference)
        self.fits = {
            name: fit_grammar(grammars.grammar(name), table, random_by, slopes_on) for name in names
        }
        self._log_frequency, self._preference = log_frequency, preference
        self._is_predictive = True
        self._forget_derived()
        return self

    @property
    def result(self) -> Fit | Average:
        """The fitted grammar, or the two of `average` as one."""
        self._check_fitted()
        return _as_one(self.fits)

    def __getattr__(self, name: str) -> Any:
        if name in _STATISTICS and vars(self).get("fits"):
            return getattr(self.result, name)
        raise AttributeError(name)

    def outcomes(self, items: Items, notation: Notation = "romanisation") -> pd.DataFrame:
        """List every combination of features for each distinct word, likeliest first.

        Args:
            items: Rows with `stem` and `suffix`, romanised or in Hangul, and perhaps a `class`
                and a `word` to name them by. `read_items` romanises IPA.
            notation: Of the surface forms. Those of a stem in Hangul are always in IPA.

        Returns:
            `word`, `surface`, the five features and `probability`; and after `word` its `class`,
            if the items have one. `surface` is NA where the outcome is only a lapse.

        Raises:
            InputError: If the model is not fitted, or a row is invalid.
        """
        choose(dict.fromkeys(["romanisation", "ipa"]), notation, "notation")
        given = self._ready()._inputs(items).reset_index(drop=True)
        spelt = given["stem"] + given["suffix"]
        named = given.assign(word=given["word"].fillna(spelt) if "word" in given else spelt)
        named = named.filter(["word", "class", "stem", "suffix"]).drop_duplicates()
        names = named.drop(columns=["stem", "suffix"])
        for word in named["word"][names.duplicated().to_numpy()]:
            raise InputError(f"the word {quote(word)} is divided into stem and suffix in two ways")
        table = self._outcomes(items_of(named), notation)
        return names.reset_index(drop=True).join(table).reset_index(drop=True)

    def predict(
        self,
        items: Items = None,
        k: int | None = None,
        *,
        rescale: bool = False,
        temperature: float = 1.0,
        notation: Notation = "romanisation",
    ) -> pd.DataFrame:
        """List the likeliest pronunciations of each row, or every outcome of each word.

        Args:
            items: As for `outcomes`.
            k: The most forms for each row. Without it, the table is that of `outcomes`.
            rescale: Whether to make the probabilities in each list of k sum to 1.
            temperature: What the grammar's weights are divided by.
            notation: As for `outcomes`.

        Returns:
            With `k`: the items' columns, then `rank`, `form` and `probability`.

        Raises:
            InputError: If the model is not fitted, a row is invalid, or `k` is out of range.
        """
        if k is None:
            return self._ready(temperature).outcomes(items, notation)
        choose(dict.fromkeys(["romanisation", "ipa"]), notation, "notation")
        listed = super().predict(items, k, rescale=rescale, temperature=temperature)
        if notation == "ipa":
            listed["form"] = [spell(read_surface(form), "ipa") for form in listed["form"]]
        return listed

    def joint_log_likelihood(self, responses: Items, by: str = "speaker") -> pd.Series:
        """Score all of each speaker's responses together, as a new speaker's.

        Args:
            responses: As for `fit`. Rows without a speaker count one by one.
            by: The column that names the speakers, or other groups.

        Returns:
            A natural log for each group, under its name as text.

        Raises:
            InputError: If the model is not fitted, or a row is invalid.
        """
        responses = self._ready().task.gold(responses)
        table = self._encoder.observations(responses).assign(**{by: labels(responses, by)})
        named, unnamed = table[table[by] != ""], table[table[by] == ""]
        totals = [self._predictor.joint_log_likelihood(named, by)] if len(named) else []
        if len(unnamed):
            alone = self._predictor.log_probabilities(unnamed.drop(columns=by))
            totals.append(pd.Series({"": alone @ unnamed["count"].to_numpy()}))
        return pd.concat(totals)

    def is_nested_in(self, other: "KoreanModel") -> bool:
        """Whether this is `other` with some of its parameters set to 0.

        Args:
            other: Another fitted model.

        Returns:
            True only if both have the same single grammar.

        Raises:
            InputError: If either is not fitted.
        """
        own, others = self.result, other.result
        return isinstance(own, Fit) and isinstance(others, Fit) and own.is_nested_in(others)

    def __repr__(self) -> str:
        fitted = f"\n{self.result!r}" if self.fits else ""
        return f"KoreanModel({self.grammar!r}){fitted}"

    def _repr_html_(self) -> str | None:
        return self.result._repr_html_() if self.fits else None

    def to_archive(self) -> Archive:
        state = {
            "settings": [self.grammar, self.speaker_effects, self.stem_effects],
            "log_frequency": self._log_frequency,
            "preference": self._preference,
            "fits": list(self.fits),
            "is_predictive": self._is_predictive,
        }
        archive = Archive(self.kind, state)
        for name, fit in self.fits.items():
            archive.add(name, fit.to_archive())
        return archive

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        model = cls(*archive.state["settings"])
        model.fits = {name: Fit.from_archive(archive.part(name)) for name in archive.state["fits"]}
        model._log_frequency = archive.state["log_frequency"]
        model._preference = archive.state["preference"]
        # Models of format 1 took their weights as certain, and keep their probabilities.
        model._is_predictive = archive.state.get("is_predictive", False)
        return model

    def _is_fitted(self) -> bool:
        return bool(self.fits)

    def _tempered(self, temperature: float) -> Self:
        tempered = copy(self)
        tempered._temperature = temperature
        return tempered

    def _inputs(self, items: Items, more: Sequence[str] = ()) -> pd.DataFrame:
        """A response may be given by its features, in place of its form."""
        columns = ["word", "stem", "suffix", "class"]
        if more and isinstance(items, pd.DataFrame) and items.columns.isin(FEATURES).any():
            check_features(items)
            return self.task.table(items).filter([*columns, *FEATURES])
        return self.task.table(items, more).filter([*columns, *more])

    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]:
        words = items_of(inputs)
        distinct = list(dict.fromkeys(words))
        table = self._outcomes(distinct, "romanisation").dropna(subset="surface")
        rankings: dict[Item, Ranking] = {word: [] for word in distinct}
        logs = np.log(table["probability"]).tolist()
        for number, form, log in zip(table.index, table["surface"], logs, strict=True):
            rankings[distinct[number]].append((form, log))
        return [rankings[word][:k] for word in words]

    def _score_rows(self, rows: pd.DataFrame) -> np.ndarray:
        if "form" not in rows:
            table = self._encoder.observations(rows).drop(columns="speaker")
            return self._predictor.log_probabilities(table, temperature=self._temperature)
        logs, rankings = [], self._rank_rows(rows, limits.CANDIDATES)
        for ranking, form in zip(rankings, rows["form"].astype(str), strict=True):
            known = {read_surface(listed): log for listed, log in ranking}
            try:
                logs.append(known.get(read_surface(form), -np.inf))
            except InputError:  # It is not Korean.
                logs.append(-np.inf)
        return np.array(logs)

    def _outputs(self, rows: pd.DataFrame) -> list[str]:
        """Where features stand for a form, that form; `∅` if they are only a lapse."""
        if "form" in rows:
            return super()._outputs(rows)
        forms, options = [], self._encoder.observations(rows)["form"]
        for label, item, own in zip(rows.index, items_of(rows), options, strict=True):
            if len(own) > 1:
                raise in_row(label, "a feature is missing, so the response is not one form")
            notation: Notation = "ipa" if is_hangul(item.stem) else "romanisation"
            forms.append(spell(frame(*item).around(own[0]), notation) if own else "∅")
        return forms

    @cached_property
    def _predictor(self) -> Fit | Average:
        if not self._is_predictive:
            return self.result
        return _as_one({name: Predictive.of(fit) for name, fit in self.fits.items()})

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.fits.values(), self._log_frequency, self._preference)

    def _outcomes(self, words: list[Item], notation: Notation) -> pd.DataFrame:
        """`surface`, the features and `probability`, under each word's place in the list."""
        rows, places = [], []
        for place, word in enumerate(words):
            own = "ipa" if is_hangul(word.stem) else notation
            for outcome, said in self._encoder.pronunciations(word).items():
                rows.append((*word, said and spell(said.segments, own), *outcome))
                places.append(place)
        table = pd.DataFrame(rows, places, ["stem", "suffix", "class", "surface", *FEATURES])
        table = table.astype(dict.fromkeys(FEATURES, "Int8"))
        table["probability"] = np.exp(self._score_rows(table)) if rows else 0.0
        order = np.lexsort((-table["probability"].round(12), places))
        return table.iloc[order].drop(columns=["stem", "suffix", "class"])


def compare(
    train: pd.DataFrame,
    test: pd.DataFrame,
    grammars: Iterable[str] = GRAMMARS,
    speaker_effects: bool = True,
    stem_effects: bool = True,
    seed: int = 0,
) -> pd.DataFrame:
    """Fit each grammar, and compare them on held-out responses.

    Args:
        train: Responses to fit to.
        test: Responses to score.
        grammars: Their names.
        speaker_effects: As for `KoreanModel`.
        stem_effects: As for `KoreanModel`.
        seed: The same seed gives the same intervals.

    Returns:
        The table of `wugsmith.eval.compare`.

    Raises:
        InputError: If there is no such grammar, or a row is invalid.
    """
    fits = {
        name: KoreanModel(name, speaker_effects, stem_effects).fit(train)
        for name in progress(grammars, "grammar")
    }
    return comparison.compare(fits, test, seed=seed)


def _as_one(fits: dict[str, Fit]) -> Fit | Average:
    return Average(fits) if len(fits) > 1 else next(iter(fits.values()))
