"""A Korean grammar fitted to responses, or to corpora."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from wugsmith.data.files.archive import Archive
from wugsmith.data.files.table import StrPath
from wugsmith.data.korean.files import FEATURES
from wugsmith.data.korean.notation import Notation, Segments, spell
from wugsmith.errors import InputError, quote
from wugsmith.eval.tasks.base import Task
from wugsmith.stochastic.grammar import Fit, Grammar
from wugsmith.stochastic.korean import grammars
from wugsmith.stochastic.korean.average import Average
from wugsmith.stochastic.korean.coding import Juncture, Outcome, analyse, answered, check_words
from wugsmith.stochastic.korean.grammars import DEFAULT, KOREAN

SIGMA = 2.0
# With fewer speakers or stems than this, their variance cannot be estimated.
MIN_GROUPS = 3
# Corpora vary less than a wug test does, so they are held closer to the standard language. These
# two values were chosen on the test's training and development speakers.
CORPUS_SIGMA = 0.5
CORPUS_LAPSE = 0.005
# Per unit of log frequency. It is tight because nonce stems lie far outside the data.
FREQUENCY_SIGMA = 0.03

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


class _Responses(Task):
    def gold(self, items: Any) -> pd.DataFrame:
        return self.table(items)


class KoreanModel:
    """`KoreanModel("stratal").fit(responses)`. `fits` holds the fitted grammars by name.

    Speakers get random effects on each process's rate, where the data name three or more, and
    cluster stems get them on deletion.
    """

    task = _Responses(
        "korean", ("stem", "suffix"), grouping=("speaker", "word"), rival="grammar", compared_k=0
    )

    def __init__(
        self, grammar: str = DEFAULT, speaker_effects: bool = True, stem_effects: bool = True
    ) -> None:
        self.grammar = grammar
        self.speaker_effects, self.stem_effects = speaker_effects, stem_effects
        self.fits: dict[str, Fit] = {}
        self._log_frequency: dict[str, float] = {}
        self._preference: dict[str, float] = {}
        self._candidates = cache(self._find_candidates)

    @property
    def result(self) -> Fit | Average:
        self._check_fitted()
        return Average(self.fits) if len(self.fits) > 1 else self.fits[self.grammar]

    def __getattr__(self, name: str) -> Any:
        if name in _STATISTICS:
            return getattr(self.result, name)
        raise AttributeError(name)

    def fit(
        self,
        responses: pd.DataFrame,
        dictionary: pd.DataFrame | None = None,
        backgrounds: pd.DataFrame | None = None,
    ) -> "KoreanModel":
        """Fit to the rows of `read_responses`. A corpus names no speakers, and counts by word type.

        With a dictionary, a stem's frequency scales deletion. With backgrounds, a speaker's
        preference for Korean scales tensification and nasalisation.
        """
        responses = answered(responses)
        self._log_frequency, self._preference = {}, {}
        if dictionary is not None:
            logs = np.log1p(dictionary.set_index("stem")["frequency"])
            centre = np.nan_to_num(logs[logs.index.isin(responses["stem"])].mean())
            self._log_frequency = {"": -centre, **(logs - centre)}
        if backgrounds is not None:
            known = backgrounds.set_index("speaker")["preference"].dropna()
            if not (is_present := known.index.isin(responses.get("speaker", []))).any():
                raise InputError("the backgrounds name none of the responses' speakers")
            self._preference = dict(known - known[is_present].mean())
        names = grammars.AVERAGED if self.grammar == "average" else [self.grammar]
        # Until they are fitted, the grammars serve to list each juncture's forms.
        self.fits = {name: grammars.grammar(name).with_weights({}) for name in names}
        table = self._observations(responses)
        is_corpus = (table["speaker"] == "").to_numpy()
        words = [responses["stem"].to_numpy(), responses["suffix"].to_numpy(), is_corpus]
        tokens = table["count"].groupby(words).transform("sum")
        table["count"] /= np.where(is_corpus & (tokens > 0), tokens, 1)
        self.fits = {name: self._fit(grammars.grammar(name), table) for name in names}
        return self

    def _fit(self, grammar: Grammar, table: pd.DataFrame) -> Fit:
        processes, speakers = grammars.processes(grammar.names), set(table["speaker"]) - {""}
        deletion = {name: processes[name] for name in ("l-deletion", "C-deletion")}
        means = grammars.prior_means(grammar.names)
        sigma = {n: CORPUS_SIGMA if mean and not speakers else SIGMA for n, mean in means.items()}
        covariates, random = {}, {}
        if self._log_frequency:
            covariates["log frequency"] = deletion
            sigma |= {f"log frequency × {name}": FREQUENCY_SIGMA for name in deletion}
        if self._preference:
            covariates["preference"] = {n: of for n, of in processes.items() if n not in deletion}
        if self.speaker_effects and len(speakers) >= MIN_GROUPS:
            random["speaker"] = processes
        if self.stem_effects and len(set(table["stem"]) - {""}) >= MIN_GROUPS:
            random["stem"] = deletion
        return grammar.fit(
            table,
            mu=means,
            sigma=sigma,
            covariates=covariates,
            random=random,
            correlated=False,
            lapse=True if speakers else CORPUS_LAPSE,
            restarts=1,
        )

    def log_probabilities(self, responses: pd.DataFrame) -> np.ndarray:
        """Of each response alone, as a new speaker's."""
        return self.result.log_probabilities(self._observations(responses).drop(columns="speaker"))

    def joint_log_likelihood(self, responses: pd.DataFrame, by: str = "speaker") -> pd.Series:
        """Of all of each speaker's responses together. Rows with no speaker count one by one."""
        table = self._observations(responses).assign(**{by: _column(responses, by, "")})
        named, unnamed = table[table[by] != ""], table[table[by] == ""]
        totals = [self.result.joint_log_likelihood(named, by)] if len(named) else []
        if len(unnamed):
            alone = self.result.log_probabilities(unnamed.drop(columns=by))
            totals.append(pd.Series({"": alone @ unnamed["count"].to_numpy()}))
        return pd.concat(totals)

    def predict(self, items: pd.DataFrame, notation: Notation = "romanisation") -> pd.DataFrame:
        """Every outcome of each distinct word, likeliest first, for a new speaker.

        Stems and suffixes are romanised or in Hangul; `read_items` romanises IPA. `surface` is
        the likeliest form with those features, in `notation`. It is NA where the grammar has
        none, and the outcome is then only a lapse.
        """
        check_words(items)
        words = items.assign(word=_column(items, "word", items["stem"] + items["suffix"]))
        words = words[["word", "stem", "suffix"]].drop_duplicates()
        for word in words["word"][words["word"].duplicated()]:
            raise InputError(f"the word {quote(word)} is divided into stem and suffix in two ways")
        best = cache(self._likeliest)
        rows = []
        for word, stem, suffix in words.itertuples(index=False):
            parts = analyse(stem, suffix)
            for outcome, middle in best(parts.juncture).items():
                form = (
                    None if middle is None else spell(parts.before + middle + parts.after, notation)
                )
                rows.append((word, stem, suffix, form, *outcome))
        table = pd.DataFrame(rows, columns=["word", "stem", "suffix", "surface", *FEATURES])
        table = table.astype(dict.fromkeys(FEATURES, "Int8"))
        table["probability"] = np.exp(self.log_probabilities(table))
        order = np.lexsort((-table["probability"].round(12), pd.factorize(table["word"])[0]))
        return table.iloc[order].drop(columns=["stem", "suffix"]).reset_index(drop=True)

    def _likeliest(self, juncture: Juncture) -> dict[Outcome, Segments | None]:
        word, forms = self._candidates(juncture)
        listed = pd.concat(
            fit.predict(
                pd.DataFrame([{"input": word} | dict.fromkeys(fit.effects.covariates, 0)]), 1000
            )
            for fit in self.fits.values()
        )
        best: dict[Outcome, Segments | None] = dict.fromkeys(forms)
        for form in listed.groupby("form")["probability"].sum().sort_values(kind="stable").index:
            middle = KOREAN.parse(form)[1:-1]
            best[juncture.outcome(middle)] = middle
        return best

    def _find_candidates(self, juncture: Juncture) -> tuple[str, dict[Outcome, tuple[str, ...]]]:
        """The grammar's input for a juncture, and its surface forms by outcome."""
        self._check_fitted()
        underlying = KOREAN.spell(("a", *juncture.coda, "+", *juncture.onset, "a"))
        [settled] = map(KOREAN.parse, grammars.categorical().forms(underlying))
        cut = len(settled) - 1 - len(juncture.onset)
        word = KOREAN.spell((*settled[:cut], "+", *settled[cut:]))
        forms: dict[Outcome, tuple[str, ...]] = dict.fromkeys(juncture.outcomes(), ())
        for form in dict.fromkeys(form for fit in self.fits.values() for form in fit.forms(word)):
            forms[juncture.outcome(KOREAN.parse(form)[1:-1])] += (form,)
        return word, forms

    def _observations(self, responses: pd.DataFrame) -> pd.DataFrame:
        """A response is any of the surface forms that have its features."""

        @cache
        def encode(stem: str, suffix: str, *given: float) -> tuple[Any, ...]:
            juncture = analyse(stem, suffix).juncture
            word, forms = self._candidates(juncture)
            fitting = [
                outcome
                for outcome in forms
                if all(a is None or b in (-1, a) for a, b in zip(outcome, given, strict=True))
            ]
            options = sum((forms[outcome] for outcome in fitting), ())
            known = self._log_frequency
            simplifies = juncture.is_cluster and bool(juncture.onset)
            frequency = known.get(stem, known.get("", 0.0)) if simplifies else 0.0
            return word, options, len(fitting) / len(forms), stem * simplifies, frequency

        check_words(responses, *FEATURES)
        values = responses[list(FEATURES)].astype(float).fillna(-1).to_numpy().T.tolist()
        rows = list(map(encode, responses["stem"].tolist(), responses["suffix"].tolist(), *values))
        table = pd.DataFrame(rows, columns=["input", "form", "chance", "stem", "log frequency"])
        table["count"] = _column(responses, "count", 1.0).astype(float)
        table["speaker"] = _column(responses, "speaker", "")
        return table.assign(preference=table["speaker"].map(self._preference).fillna(0.0))

    def is_nested_in(self, other: "KoreanModel") -> bool:
        own, others = self.result, other.result
        return isinstance(own, Fit) and isinstance(others, Fit) and own.is_nested_in(others)

    def __repr__(self) -> str:
        fitted = f"\n{self.result!r}" if self.fits else ""
        return f"KoreanModel({self.grammar!r}){fitted}"

    def _repr_html_(self) -> str | None:
        return self.result._repr_html_() if self.fits else None

    def save(self, path: StrPath) -> None:
        self._check_fitted()
        state = {
            "settings": [self.grammar, self.speaker_effects, self.stem_effects],
            "log_frequency": self._log_frequency,
            "preference": self._preference,
            "fits": list(self.fits),
        }
        archive = Archive("korean/model", state)
        for name, fit in self.fits.items():
            archive.add(name, fit.to_archive())
        archive.write(path)

    @classmethod
    def from_archive(cls, archive: Archive) -> "KoreanModel":
        model = cls(*archive.state["settings"])
        model.fits = {name: Fit.from_archive(archive.part(name)) for name in archive.state["fits"]}
        model._log_frequency = archive.state["log_frequency"]
        model._preference = archive.state["preference"]
        return model

    def _check_fitted(self) -> None:
        if not self.fits:
            raise InputError("fit the model first")


def _column(table: pd.DataFrame, name: str, default: Any) -> np.ndarray:
    return table.assign(**{name: table.get(name, default)})[name].fillna(default).to_numpy()
