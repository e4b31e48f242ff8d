"""The noisy retrieval model, as users meet it."""

import copy
import warnings
from collections.abc import Iterable
from typing import Self

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.children.files import CHILDREN, LEXICON, check_children, checked
from wugsmith.data.children.nouns import Cell, Lexicon
from wugsmith.data.files.archive import Archive
from wugsmith.data.files.table import StrPath
from wugsmith.errors import InputError, quote
from wugsmith.eval.children.error_types import label
from wugsmith.fst.display import Machine
from wugsmith.fst.lattice import outputs
from wugsmith.stochastic.child.inflectors import Inflectors, inflector_class
from wugsmith.stochastic.child.parameters import EASE, PRIORS, defaults, ease_of, valid
from wugsmith.stochastic.child.routes import CHANNEL, SOURCES, Routes

_SAVED = ("inflector", "fixed", "parameters", "intervals", "dispersion", "tuned_on")


class NoisyRetrieval:
    """A child recalls the form, recalls another form of the noun, or builds one by analogy.

    Keywords such as `forgetting=0.7` set parameters, which tuning then leaves alone.
    `inflector` is the kind of inflection model behind analogy: `"edit"`, or the quicker `"affix"`.
    """

    kind = "child/retrieval"
    _fitted: Routes

    def __init__(self, inflector: str = "edit", **fixed: float) -> None:
        inflector_class(inflector)
        self.inflector, self.fixed = inflector, valid(fixed)
        self._warned: set[str] = set()
        self._reset()

    def fit(
        self, lexicon: pd.DataFrame, rates: pd.DataFrame | None = None, children: int = CHILDREN
    ) -> Self:
        """Learn a lexicon and, given items with children's rates, tune the parameters to them."""
        model = self.hearing(lexicon)
        model._reset()
        vars(self).update(vars(model if rates is None else model.tuned(rates, children)))
        return self

    def hearing(self, lexicon: pd.DataFrame) -> Self:
        """A copy with the same parameters, that knows this lexicon and no other."""
        model, nouns = copy.copy(self), Lexicon(lexicon)
        model._fitted = Routes(nouns, Inflectors.fit(nouns, self.inflector))
        model._warned = set()
        return model

    def tuned(self, rates: pd.DataFrame, children: int = CHILDREN) -> Self:
        """A copy tuned to these rates alone, each of which comes from so many children."""
        from wugsmith.stochastic.child.tuning import tune

        check_children(children)
        rates = self._sayable(rates)
        observed, cells = checked(rates, ["rate"]).rate.to_numpy(), self.lexicon.cells(rates)
        if not cells:
            raise InputError("tuning needs at least one item whose form the model can offer")
        priors = {name: prior for name, prior in PRIORS.items() if name not in self.fixed}
        priors |= {ease_of(case): EASE for case in sorted({cell.case for cell in cells})}
        accuracy = self._routes.scorer(cells, self.lexicon.right_forms(rates))
        lemmas = [cell.noun.ipa for cell in cells]
        tuning = tune(
            lambda free: accuracy({**free, **self.fixed}), observed, lemmas, children, priors
        )
        model = copy.copy(self)
        model.parameters = defaults() | tuning.parameters | self.fixed
        model.intervals, model.dispersion = tuning.intervals, tuning.dispersion
        model.tuned_on = sorted(set(lemmas))
        return model

    def having(self, **fixed: float) -> Self:
        """A copy with these parameters set, such as `having(interference=0)`."""
        model = copy.copy(self)
        model.fixed = self.fixed | valid(fixed)
        model.parameters, model.intervals = self.parameters | model.fixed, {}
        return model

    @property
    def lexicon(self) -> Lexicon:
        return self._routes.lexicon

    @property
    def params(self) -> pd.Series:
        return pd.Series(self.parameters)

    def summary(self) -> pd.DataFrame:
        """Each parameter, with a 95% interval if it was tuned."""
        bounds = pd.DataFrame(self.intervals, index=["low", "high"], dtype=float).T
        return self.params.to_frame("value").join(bounds).reset_index(names="parameter")

    def predict(self, items: pd.DataFrame, k: int = 10) -> pd.DataFrame:
        """The k likeliest forms of each item, in IPA, under its index label.

        Columns: `lemma case rank form probability error_type route`. An item's own form, if it
        has one, serves only to label the errors.
        """
        limits.check_candidates(k)
        routes = self._routes
        races = routes.races(self.lexicon.cells(items))
        rows = []
        for place, forms in enumerate(routes.likeliest(races, self.parameters, k)):
            sources = routes.sources(races[place], forms, self.parameters)
            totals, origins = sources.sum(axis=0), sources.argmax(axis=0)
            for rank, n in enumerate(np.argsort(-totals, kind="stable"), 1):
                rows.append((place, rank, forms[n], min(totals[n], 1.0), SOURCES[origins[n]]))
        return self._labelled(items, rows, ["rank", "form", "probability"])

    def candidates(self, lemma: str, case: str, k: int = 10, rescale: bool = False) -> pd.DataFrame:
        """The k likeliest forms of one cell. A lemma that the lexicon lacks is read as IPA."""
        table = self.predict(_item(lemma, case), k).iloc[:, 3:].reset_index(drop=True)
        if rescale:
            table["probability"] /= table.probability.sum()
        return table

    def sample(self, items: pd.DataFrame, seed: int | np.random.Generator = 0) -> pd.DataFrame:
        """One answer to each item, from the whole distribution: `form error_type route`."""
        routes, rng = self._routes, np.random.default_rng(seed)
        races = routes.races(self.lexicon.cells(items))
        rows = [(n, *routes.draw(race, self.parameters, rng)) for n, race in enumerate(races)]
        return self._labelled(items, rows, ["form"])

    def log_probabilities(self, items: pd.DataFrame) -> np.ndarray:
        """The natural log of the probability of each row's `form_ipa`, or else of its `form`."""
        cells, forms = self.lexicon.cells(items), self.lexicon.right_forms(items)
        if not cells:
            return np.zeros(0)
        with np.errstate(divide="ignore"):
            return np.minimum(np.log(self._routes.scorer(cells, forms)(self.parameters)), 0)

    def machine(self, lemma: str, case: str) -> Machine:
        """The whole distribution of one cell: a log acceptor over segments, with its symbols."""
        routes = self._routes
        [race] = routes.races(self.lexicon.cells(_item(lemma, case)))
        alphabet = routes.alphabet([race])
        channel = routes.channel.machine(alphabet, self.parameters["noise"])
        acceptor = outputs(routes.union(race, self.parameters, alphabet) @ channel)
        symbols = alphabet.symbol_table()
        return Machine.of(acceptor.set_input_symbols(symbols).set_output_symbols(symbols))

    def save(self, path: StrPath) -> None:
        state = {name: getattr(self, name) for name in _SAVED}
        state["lexicon"] = {column: self.lexicon.table[column].tolist() for column in LEXICON}
        self._routes.inflectors.pack(archive := Archive(self.kind, state))
        archive.write(path)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        model = cls()
        vars(model).update({name: archive.state[name] for name in _SAVED})
        valid({name: model.parameters[name] for name in PRIORS})
        lexicon = Lexicon(pd.DataFrame(archive.state["lexicon"]))
        model._fitted = Routes(lexicon, Inflectors.unpack(archive, model.inflector))
        return model

    @property
    def _routes(self) -> Routes:
        if not hasattr(self, "_fitted"):
            raise InputError("this NoisyRetrieval has not been fitted; call fit first")
        return self._fitted

    def _reset(self) -> None:
        self.parameters = defaults() | self.fixed
        self.intervals: dict[str, tuple[float, float]] = {}
        self.dispersion: float | None = None
        self.tuned_on: list[str] = []  # Lemmas, so that a score can say when it is in-sample.

    def _sayable(self, rates: pd.DataFrame) -> pd.DataFrame:
        """The items whose form some route offers. Any other would pass for a slip, or for noise."""
        checked(rates, ["rate"])
        forms = self.lexicon.right_forms(rates)
        races = self._routes.races(self.lexicon.cells(rates))
        offered = np.array([f in race.forms for f, race in zip(forms, races, strict=True)], bool)
        for form in np.array(forms, object)[~offered]:
            self._warn(
                f"no route offers {quote(form)}, so tuning leaves it out; "
                "correct it, or add it to the lexicon"
            )
        return rates[offered]

    def _labelled(
        self, items: pd.DataFrame, rows: Iterable[tuple], columns: list[str]
    ) -> pd.DataFrame:
        """A table of answers, from rows of an item's place, then `columns`, then the route."""
        table = pd.DataFrame(rows, columns=["place", *columns, "route"])
        cells = self.lexicon.cells(items)
        self._warn_of_spelling(items, cells)
        right, places = self._right(items, cells), table.pop("place").astype(int)
        labels = [
            label(self.lexicon, cells[place], right[place], form, slipped=route == CHANNEL)
            for place, form, route in zip(places, table.form, table.route, strict=True)
        ]
        table.insert(len(columns), "error_type", labels)
        spelling = self.lexicon.spelling.following(items.get("lemma_ipa", items.lemma).tolist())
        table["form"] = list(map(spelling.write, table.form))
        return items[["lemma", "case"]].iloc[places].assign(**table.to_dict("list"))

    def _right(self, items: pd.DataFrame, cells: list[Cell]) -> list[str]:
        """The right form of each item: its own, else the lexicon's, else the best guess."""
        if "form_ipa" in items or ("form" in items and "lemma_ipa" not in items):
            return self.lexicon.right_forms(items)
        known = [self.lexicon.forms(cell) for cell in cells]
        if guessed := sum(not forms for forms in known):
            self._warn(f"{guessed} item(s) have no known form; the best guess counts as correct")
        return [
            max(forms, key=forms.__getitem__) if forms else race.best_guess()
            for forms, race in zip(known, self._routes.races(cells), strict=True)
        ]

    def _warn_of_spelling(self, items: pd.DataFrame, cells: list[Cell]) -> None:
        for cell in [] if "lemma_ipa" in items else cells:
            if strange := set(self.lexicon.segments(cell.noun.ipa)) - self.lexicon.inventory:
                self._warn(
                    f"{quote(cell.noun.name)} is new and is read as IPA, but no noun has "
                    f"{quote(min(strange))}; if it is spelled, add a column lemma_ipa"
                )
                return

    def _warn(self, message: str) -> None:
        """Once for a lexicon, not once for each fold or simulated child."""
        if message not in self._warned:
            self._warned.add(message)
            warnings.warn(message, stacklevel=4)


def _item(lemma: str, case: str) -> pd.DataFrame:
    return pd.DataFrame({"lemma": [lemma], "case": [case]})
