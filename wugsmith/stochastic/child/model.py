"""The noisy retrieval model, as users meet it."""

import copy
import warnings
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.children.files import CHILDREN, LEXICON, check_children, checked
from wugsmith.data.children.nouns import Cell, Lexicon
from wugsmith.data.files.archive import Archive
from wugsmith.errors import InputError, quote
from wugsmith.eval.children.error_types import label
from wugsmith.eval.tasks.base import Items
from wugsmith.eval.tasks.children import CHILD
from wugsmith.fst.display import Machine
from wugsmith.fst.lattice import outputs
from wugsmith.model import Model, Ranking
from wugsmith.stochastic.child.inflectors import Inflectors, inflector_class
from wugsmith.stochastic.child.parameters import EASE, PRIORS, defaults, ease_of, valid
from wugsmith.stochastic.child.routes import CHANNEL, SOURCES, Routes

_SAVED = ("inflector", "fixed", "parameters", "intervals", "dispersion", "tuned_on")
_READ = ("lemma", "case", "lemma_ipa", "form", "form_ipa")  # Of an item's columns.


class _Answer(NamedTuple):
    form: str
    log_probability: float
    route: str  # The one that gives it most of its probability.


class NoisyRetrieval(Model):
    """A child recalls the form, recalls another form of the noun, or builds one by analogy.

    Items have a `lemma` and a `case`. A lemma that the lexicon lacks is read as IPA, unless there
    is a column `lemma_ipa`. Forms are predicted in IPA. What is scored is an item's `form_ipa`, or
    else its `form`, or else the lexicon's.

    Args:
        inflector: The kind of inflection model behind analogy: `"edit"`, or the quicker `"affix"`
            or `"wug"`.
        **fixed: Parameters such as `forgetting=0.7`, which tuning then leaves alone.

    Raises:
        InputError: There is no such inflector or parameter, or a value is out of range.
    """

    kind = "child/retrieval"
    task = CHILD
    _fitted: Routes

    def __init__(self, inflector: str = "edit", **fixed: float) -> None:
        inflector_class(inflector)
        self.inflector, self.fixed = inflector, valid(fixed)
        self._warned: set[str] = set()
        self._reset()

    def fit(
        self, lexicon: pd.DataFrame, rates: pd.DataFrame | None = None, children: int = CHILDREN
    ) -> Self:
        """Learn a lexicon and, given items with children's rates, tune the parameters to them.

        Args:
            lexicon: The forms that a child hears, with their frequencies, as from `read_lexicon`.
            rates: As for `tuned`. Without any, the parameters are the shipped defaults.
            children: How many children each rate comes from.

        Returns:
            This model.

        Raises:
            InputError: The lexicon is empty, or a row is invalid.
        """
        model = self.with_lexicon(lexicon)
        model._reset()
        vars(self).update(vars(model if rates is None else model.tuned(rates, children)))
        return self

    def with_lexicon(self, lexicon: pd.DataFrame) -> Self:
        """Make a copy with the same parameters, that knows this lexicon and no other.

        Args:
            lexicon: As for `fit`.

        Returns:
            The copy.

        Raises:
            InputError: The lexicon is empty, or a row is invalid.
        """
        model, nouns = copy.copy(self), Lexicon(lexicon)
        model._fitted = Routes(nouns, Inflectors.fit(nouns, self.inflector))
        model._warned = set()
        return model

    def tuned(self, rates: pd.DataFrame, children: int = CHILDREN) -> Self:
        """Make a copy that is tuned to these rates alone.

        Args:
            rates: Items with the share of children who gave the right form, as from `read_rates`.
            children: How many children each rate comes from.

        Returns:
            The copy.

        Raises:
            InputError: The model is not fitted, a row is invalid, or it can offer no item's form.
        """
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
        """Make a copy with some parameters set.

        Args:
            **fixed: Their values, as in `having(interference=0)`.

        Returns:
            The copy.

        Raises:
            InputError: There is no such parameter, or a value is out of range.
        """
        model = copy.copy(self)
        model.fixed = self.fixed | valid(fixed)
        model.parameters, model.intervals = self.parameters | model.fixed, {}
        return model

    @property
    def lexicon(self) -> Lexicon:
        """The nouns that the child has heard."""
        return self._routes.lexicon

    @property
    def params(self) -> pd.Series:
        """The value of each parameter."""
        return pd.Series(self.parameters)

    def summary(self) -> pd.DataFrame:
        """List the parameters.

        Returns:
            Each `parameter` and its `value`, with a 95% interval if it was tuned.
        """
        bounds = pd.DataFrame(self.intervals, index=["low", "high"], dtype=float).T
        return self.params.to_frame("value").join(bounds).reset_index(names="parameter")

    def predict(
        self, items: Items = None, k: int = 10, *, rescale: bool = False, temperature: float = 1.0
    ) -> pd.DataFrame:
        """List the likeliest forms of each item, in IPA. As errors are the point, it lists ten.

        Args:
            items: A DataFrame with `lemma` and `case`, or tuples of the two. An item's own form,
                if it has one, serves only to label the errors.
            k: The most forms for each item, up to 1,000.
            rescale: Whether to make the probabilities in each list sum to 1.
            temperature: Must be 1, as only grammars have one.

        Returns:
            `lemma case rank form probability error_type route`, under each item's index label.

        Raises:
            InputError: The model is not fitted, an item is invalid, or `k` is out of range.
        """
        return super().predict(items, k, rescale=rescale, temperature=temperature)

    def simulate(self, items: Items, seed: int | np.random.Generator = 0) -> pd.DataFrame:
        """Draw one answer to each item, from the whole distribution.

        Args:
            items: As for `predict`.
            seed: The same seed gives the same answers.

        Returns:
            `lemma case form error_type route`, under each item's index label.

        Raises:
            InputError: As for `predict`.
        """
        routes, rng, table = self._routes, np.random.default_rng(seed), self._inputs(items)
        races = routes.races(self.lexicon.cells(table))
        drawn = [routes.draw(race, self.parameters, rng) for race in races]
        forms = self._as_text([form for form, _ in drawn], table)
        answers = table[["lemma", "case"]].assign(form=forms)
        return self._labelled(answers, table, range(len(table)), drawn)

    def machine(self, lemma: str, case: str) -> Machine:
        """Build the whole distribution of one cell into a Pynini machine.

        Args:
            lemma: The noun.
            case: Its case.

        Returns:
            A log acceptor over segments, with its symbols.

        Raises:
            InputError: The model is not fitted, or the lexicon has no such case.
        """
        routes = self._routes
        [race] = routes.races(self.lexicon.cells(self._inputs([(lemma, case)])))
        alphabet = routes.alphabet([race])
        channel = routes.channel.machine(alphabet, self.parameters["noise"])
        acceptor = outputs(routes.union(race, self.parameters, alphabet) @ channel)
        symbols = alphabet.symbol_table()
        return Machine.of(acceptor.set_input_symbols(symbols).set_output_symbols(symbols))

    def to_archive(self) -> Archive:
        state = {name: getattr(self, name) for name in _SAVED}
        state["lexicon"] = {column: self.lexicon.table[column].tolist() for column in LEXICON}
        self._routes.inflectors.pack(archive := Archive(self.kind, state))
        return archive

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """Unpack a model, as `wugsmith.load` does.

        Args:
            archive: What its file holds.

        Returns:
            The model.
        """
        model = cls()
        vars(model).update({name: archive.state[name] for name in _SAVED})
        valid({name: model.parameters[name] for name in PRIORS})
        lexicon = Lexicon(pd.DataFrame(archive.state["lexicon"]))
        model._fitted = Routes(lexicon, Inflectors.unpack(archive, model.inflector))
        return model

    @property
    def _routes(self) -> Routes:
        self._check_fitted()
        return self._fitted

    def _is_fitted(self) -> bool:
        return hasattr(self, "_fitted")

    def _inputs(self, items: Items, more: Sequence[str] = ()) -> pd.DataFrame:
        """The forms stay in any case, as they say which answers are errors."""
        table = self.task.table(items, () if isinstance(items, pd.DataFrame) else more)
        if "rank" in table or "route" in table:  # These forms are predictions, and so in IPA.
            table = table.rename(columns={} if "form_ipa" in table else {"form": "form_ipa"})
        return table[[name for name in _READ if name in table]]

    def _outputs(self, rows: pd.DataFrame) -> list[str]:
        return self.lexicon.right_forms(rows)

    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]:
        return [
            [(answer.form, answer.log_probability) for answer in answers]
            for answers in self._likeliest(inputs, k)
        ]

    def _score_rows(self, rows: pd.DataFrame) -> np.ndarray:
        score = self._routes.scorer(self.lexicon.cells(rows), self._outputs(rows))
        with np.errstate(divide="ignore"):
            return np.minimum(np.log(score(self.parameters)), 0)

    def _draw_rows(self, inputs: pd.DataFrame, rng: np.random.Generator) -> list[str]:
        return self.simulate(inputs, rng)["form"].tolist()

    def _as_text(self, outputs: list[str], inputs: pd.DataFrame) -> list[str]:
        spelling = self.lexicon.spelling.following(inputs.get("lemma_ipa", inputs.lemma).tolist())
        return list(map(spelling.write, outputs))

    def _listed(self, inputs: pd.DataFrame, k: int, rescale: bool) -> pd.DataFrame:
        limits.check_candidates(k)
        lists = self._likeliest(inputs, k)
        rankings = [[(one.form, one.log_probability) for one in answers] for answers in lists]
        table = self._tabulated(inputs, rankings, rescale)
        table = table[["lemma", "case", "rank", "form", "probability"]]
        places = [place for place, answers in enumerate(lists) for _ in answers]
        said = [(answer.form, answer.route) for answers in lists for answer in answers]
        return self._labelled(table, inputs, places, said)

    def _likeliest(self, items: pd.DataFrame, k: int) -> list[list[_Answer]]:
        routes, lists = self._routes, []
        races = routes.races(self.lexicon.cells(items))
        for race, forms in zip(races, routes.likeliest(races, self.parameters, k), strict=True):
            sources = routes.sources(race, forms, self.parameters)
            with np.errstate(divide="ignore"):
                logs = np.log(sources.sum(axis=0))
            main_routes = [SOURCES[n] for n in sources.argmax(axis=0)]
            order = np.argsort(-logs, kind="stable")
            lists.append([_Answer(forms[n], min(logs[n], 0.0), main_routes[n]) for n in order])
        return lists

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
        self,
        table: pd.DataFrame,
        items: pd.DataFrame,
        places: Sequence[int],
        said: Sequence[tuple[str, str]],
    ) -> pd.DataFrame:
        """Add `error_type` and `route`. Each row has its item's place, a form and a route."""
        cells = self.lexicon.cells(items)
        self._warn_of_spelling(items, cells)
        right = self._right(items, cells)
        labels = [
            label(self.lexicon, cells[place], right[place], form, slipped=route == CHANNEL)
            for place, (form, route) in zip(places, said, strict=True)
        ]
        return table.assign(error_type=labels, route=[route for _, route in said])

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
