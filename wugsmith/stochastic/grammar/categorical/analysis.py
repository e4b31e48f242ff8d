"""A ranking or weights for categorical data."""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.files.notes import listed
from wugsmith.data.grammar.observations import Observations, check_counts_named
from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.base import Grammar
from wugsmith.stochastic.grammar.categorical.conflicts import Conflict, smallest_conflict
from wugsmith.stochastic.grammar.categorical.rankings import Condition, Rankings
from wugsmith.stochastic.grammar.categorical.regions import Region
from wugsmith.stochastic.grammar.categorical.rivals import search_for
from wugsmith.stochastic.grammar.categorical.search import Datum, OutOfStepsError, Search
from wugsmith.stochastic.grammar.categorical.solution import Solution
from wugsmith.stochastic.grammar.categorical.sources import Given, GrammarSource
from wugsmith.stochastic.grammar.categorical.theory import Theory, full_name
from wugsmith.stochastic.grammar.engine.stages import Listed
from wugsmith.stochastic.grammar.fitting.effects import check_names
from wugsmith.stochastic.grammar.fitting.tables import as_table, counts

# The families of McCarthy & Prince (1995), as in `Max-IO`, `IdentVoice` and `word: Dep(V)`.
_FAITHFULNESS = re.compile(
    r"(.*: )?(?i:(IO|OO|BR)[-_ ]?)?"
    r"(?i:max|dep|id(ent(ity)?)?|faith(fulness)?|linearity|contig(uity)?|anchor|uniformity|integrity)"
    r"(?![a-z])"
)


def rank(
    grammar: GrammarSource,
    observations: Observations | None = None,
    *,
    theory: str = "ot",
    serial: bool = False,
    bias: bool | Sequence[str] = False,
    steps: int = limits.RANKING_STEPS,
) -> "Analysis":
    """Find a ranking, or weights, under which every observed form wins.

    Hidden structure and intermediate forms are searched for too. The search is complete: if it
    finds nothing, there is nothing.

    Args:
        grammar: A `Parallel`, `Stratal` or `HarmonicSerialism` grammar; or tableaux, as a file, a
            DataFrame or what `read_tableaux` gives.
        observations: Rows of input, form and perhaps count. Every form with a count above 0 must
            win. By default, the frequencies in the tableaux.
        theory: `ot` for a ranking, or `hg` for the weights of Harmonic Grammar.
        serial: Whether the tableaux are steps of Harmonic Serialism.
        bias: The faithfulness constraints, to be ranked as low as the data allow. With True, they
            are those named Max, Dep, Ident, Faith and so on.
        steps: The most steps of the search.

    Returns:
        The analysis. If it is not `consistent`, it has a smallest `conflict`.

    Raises:
        InputError: If the observations or options are faulty, GEN cannot produce a form, or the
            search is past its limit.
    """
    given = Given.of(grammar, serial)
    with given.named_in_errors():
        if observations is None:
            if given.tableaux is None or serial:
                raise InputError("give the observed forms, as rows of input and form")
            observations = given.tableaux.observations()
        if bias and theory == "hg":
            raise InputError("a bias for markedness is for rankings, not for weights")
        table = as_table(observations, "form")
        check_counts_named(table, ())
        table = table.assign(count=counts(table))[["input", "form", "count"]]
        if not table["count"].any():
            raise InputError("there is no winner: every count is 0 or missing")
        low = _faithfulness(given.grammar.names, bias)
        ranked = Theory(given.grammar.chain, theory, low)
        return Analysis(given.grammar, ranked, table[table["count"] > 0], steps, low)


def _faithfulness(names: list[str], bias: bool | Sequence[str]) -> list[int]:
    if bias is True:
        bias = [name for name in names if _FAITHFULNESS.match(name)]
        if not bias:
            raise InputError("no constraint is named like Max or Ident; name those of faithfulness")
    chosen = [bias] if isinstance(bias, str) else list(bias or ())
    # A stratal grammar has each constraint once for each stratum.
    plain = [name.partition(": ")[2] for name in names]
    check_names([name for name in chosen if name not in plain], names)
    return [place for place, name in enumerate(names) if name in chosen or plain[place] in chosen]


class Analysis(Solution):
    """What `rank` found.

    Attributes:
        consistent: Whether some ranking, or some weights, make every observed form win.
    """

    def __init__(
        self, grammar: Grammar, theory: Theory, table: pd.DataFrame, steps: int, low: list[int]
    ) -> None:
        """Search for a ranking or weights, as `rank` does.

        Args:
            grammar: The candidates and constraints.
            theory: How they choose a winner.
            table: The observed `form` of each `input`.
            steps: The limit of the search.
            low: The numbers of the constraints to keep as low as possible.
        """
        super().__init__(grammar, theory)
        self._table, self._steps, self._low = table, steps, low
        self._labels: dict[Datum, tuple[str, str]] = {}
        spelling = grammar.chain.spelling
        for word, form in dict.fromkeys(zip(table["input"], table["form"], strict=True)):
            forms = form if isinstance(form, tuple) else [form]
            response = frozenset(own for heard in forms for own in spelling.readings(str(heard)))
            self._labels[Datum(spelling.parse(str(word)), frozenset([response]))] = word, form
        # Short words have few structures, and so are the safest to learn from.
        self._data = sorted(self._labels, key=lambda datum: len(datum.form))
        self._conflict = Conflict([], True)
        with self._searching() as search:
            self._found = search.solve(self._data)
            if not self._found:
                self._conflict = smallest_conflict(search, self._data)
        self.consistent = bool(self._found)
        if self._found:
            self._avoid_ties(search)
            if isinstance(grammar.chain.stages[0], Listed):
                self._found = search.completed(self._found, self._data)
        else:
            self._check_possible()

    @contextmanager
    def _searching(self) -> Iterator[Search]:
        try:
            yield search_for(self._theory, self._steps)
        except OutOfStepsError:
            raise InputError(
                f"the search is past the limit of {self._steps:,} steps; begin with shorter words, "
                "narrow GEN, or allow more steps"
            ) from None

    def _exact_data(self) -> list[Datum]:
        responses: dict[str, frozenset[frozenset[str]]] = {}
        for datum in self._data:
            responses[datum.form] = datum.responses | responses.get(datum.form, frozenset())
        return [Datum(form, own, is_exact=True) for form, own in responses.items()]

    def _avoid_ties(self, search: Search) -> None:
        """Prefer a grammar under which no other form wins as well."""
        exact = self._exact_data()
        with suppress(OutOfStepsError):
            is_tied = any(search.errors(self._region().example(), exact))
            if not is_tied:
                self._data = exact
            elif search.settles and (found := search.solve(exact)):
                self._found, self._data = found, exact
        if not self._data[0].is_exact:
            words = {datum.form: word for datum, (word, _) in self._labels.items()}
            values = self._region().example()
            derivations = self._theory.derive(values)(list(words))
            for word, derivation in zip(words.values(), derivations, strict=True):
                if derivation.is_runaway:
                    raise self._theory.divergence(word, values)

    def _check_possible(self) -> None:
        """A form that is no candidate at all is a fault in the data or in GEN."""
        if len(self._conflict.data) == 1:
            model = self.grammar.with_weights(self.grammar.chain.faithful_weights().tolist())
            if np.isneginf(model.log_probabilities(self.conflict)[0]):
                word, form = self._labels[self._conflict.data[0]]
                raise InputError(f"{quote(form)} is not among the candidates of {quote(word)}")

    def _region(self) -> Region:
        if not self._found:
            raise InputError(self.notes[0])
        return self._found

    def _whole_region(self) -> Region:
        return Search(self._theory, self._steps).completed(self._region(), self._data)

    def _always_met(self, conditions: list[Condition]) -> list[Condition]:
        with self._searching() as search:
            forced, unsure = search.forced(self._data)
            assert isinstance(forced, Rankings)
            for condition in list(conditions):
                reverse = Condition(frozenset([condition.below]), min(condition.above))
                within = condition in conditions and forced.meeting([reverse])
                if within and (other := search.solve(unsure, within)):
                    heights = other.example()
                    conditions = [c for c in conditions if heights[min(c.above)] > heights[c.below]]
        return conditions

    def _words(self) -> list[str]:
        return list(self._table["input"].unique())

    def _observed(self) -> pd.DataFrame:
        return self._table

    @property
    def conflict(self) -> pd.DataFrame:
        """`input` and `form` of a smallest set of observed forms that cannot all win."""
        rows = [label for datum, label in self._labels.items() if datum in self._conflict.data]
        return pd.DataFrame(rows, columns=["input", "form"])

    @cached_property
    def winners(self) -> pd.DataFrame:
        """`input`, `form` and `structure` of each winner, and whether it was `observed`."""
        chain, rows = self.grammar.chain, []
        words = {datum.form: word for datum, (word, _) in self._labels.items()}
        surfaces = {datum.form: datum.surfaces for datum in self._exact_data()}
        derivations = self._theory.derive(self._values)(list(words))
        for form, derivation in zip(words, derivations, strict=True):
            for end in sorted(derivation.ends()):
                is_observed = chain.spelling.surface(end) in surfaces[form]
                heard = chain.spelling.pronounce(end)
                rows.append((words[form], heard, full_name(chain, end), is_observed))
        return pd.DataFrame(rows, columns=["input", "form", "structure", "observed"])

    @property
    def notes(self) -> list[str]:
        """What a reader should know, in sentences."""
        if not self.consistent:
            return self._notes_on_conflict()
        notes = []
        if self._low:
            low = [self.grammar.names[place] for place in self._low]
            notes.append(f"Ranked low, as faithfulness: {listed(low)}.")
        if not self._data[0].is_exact:
            tied = self.winners[~self.winners["observed"]]
            notes.append(
                "Other forms win too, because no constraint tells them from a winner: "
                + (listed(tied["input"] + " → " + tied["form"]) or "some derivations branch")
                + "."
            )
        return notes

    def _notes_on_conflict(self) -> list[str]:
        conflict = self.conflict
        pairs = ", ".join(f"/{word}/ → {form}" for word, form in conflict.to_numpy())
        none = "No ranking makes" if self._theory.every.is_ranked else "No weights make"
        notes = [f"{none} {'these win together' if len(conflict) > 1 else 'this win'}: {pairs}."]
        if not self._conflict.is_smallest:
            notes.append("The search for a smaller conflict stopped at its limit.")
        if conflict["input"].duplicated().any():
            notes.append("One input has several winners. For variation, fit probabilities.")
        return notes

    def _lines(self) -> list[str]:
        return [self.ranking, *self.notes] if self.consistent else self.notes

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        return "".join(f"<p>{html.escape(line)}</p>" for line in self._lines())
