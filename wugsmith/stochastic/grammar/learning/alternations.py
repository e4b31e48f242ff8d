"""Learning a grammar from underlying and surface forms.

>>> rows = [(f"{c}{v}d", f"{c}{v}t", 5) for c in "dtn" for v in "ai"]
>>> rows += [(f"{c}{v}da", f"{c}{v}da", 5) for c in "dtn" for v in "ai"]
>>> learn(rows).candidates("nud", k=1)["form"].tolist()
['nut']
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import pandas as pd

from wugsmith.data.grammar.observations import Observations, check_counts_named
from wugsmith.errors import InputError, in_row, quote
from wugsmith.fst.phonology.constraints import Constraint
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.marks import WORD_EDGE
from wugsmith.fst.phonology.pairs import NULL
from wugsmith.stochastic.grammar.fitting.tables import as_table, counts
from wugsmith.stochastic.grammar.learning import inventories
from wugsmith.stochastic.grammar.learning.alignment import Aligner, Pair
from wugsmith.stochastic.grammar.learning.automaton import Counters
from wugsmith.stochastic.grammar.learning.candidates import Alignment, evidence_of
from wugsmith.stochastic.grammar.learning.classes import Classes, written
from wugsmith.stochastic.grammar.learning.induction import Learnt, induce
from wugsmith.stochastic.grammar.learning.learner import Settings
from wugsmith.stochastic.grammar.learning.learnt import LearntFit
from wugsmith.stochastic.grammar.learning.outline import Outline, call_of
from wugsmith.stochastic.grammar.learning.processes import Process, propose
from wugsmith.stochastic.grammar.learning.spelling import Form, Splitter

_STRATA = ("word", "phrase")
# Marks that part morphemes and syllables. Those that no form has are hidden structure.
_BOUNDARIES = ("+", "-", "=", ".", WORD_EDGE)


def learn(
    observations: Observations,
    *,
    features: inventories.Features = None,
    stratal: bool = False,
    most: int = 30,
    tiers: bool = True,
    sigma: float | None = None,
    seed: int = 0,
) -> LearntFit:
    """Propose GEN, faithfulness and markedness for some alternations, and fit them.

    Capitals that occur only in inputs are underspecified segments. Ctrl-C ends the search with
    the grammar so far.

    Args:
        observations: Rows of input, form and perhaps count; or a DataFrame with those columns.
        features: An `Inventory`, or the file of a chart. Without one, forms must be in IPA.
        stratal: Whether to learn two strata, and which process applies in which.
        most: The most markedness constraints in a stratum.
        tiers: Whether to look for tiers.
        sigma: The standard deviation of the prior on weights. By default it is chosen by
            held-out likelihood.
        seed: The same seed gives the same grammar.

    Returns:
        The fit of a `Parallel` or `Stratal` grammar. Its `script()` prints the grammar.

    Raises:
        InputError: If a row is faulty, nothing alternates, the chart lacks a segment or cannot
            tell two apart, or the data are past a limit.
    """
    settings = Settings(most, tiers, sigma, seed)
    table = as_table(observations, "form")
    check_counts_named(table, ())
    table = table[counts(table) > 0]
    if not len(table):
        raise InputError("there is nothing to learn from: every count is 0 or missing")
    arguments, alignments = _aligned(table, inventories.given(features))
    inventory = Inventory(**arguments)
    classes = Classes(inventory)
    pairs = {pair for alignment in alignments for pair in alignment}
    processes = propose(inventory, classes, pairs, max(map(_longest_insertion, alignments)))
    if not processes and not inventory.underspecified:
        raise InputError("every form is the same as its input, so there is no alternation to learn")

    learner = _Strata(Counters(inventory), classes, settings, processes, alignments)
    strata = learner.best_two() if stratal else [learner.one(processes, alignments)]
    faithfulness = list(dict.fromkeys(own for process in processes for own in process.faithfulness))
    constraints: dict[str, list[Constraint]] = {
        name: [*learnt.grammar.likelihood.markedness, *faithfulness]
        for name, learnt in zip(_STRATA if stratal else [""], strata, strict=True)
    }
    if not any(constraints.values()):
        raise InputError("no constraint was found that tells the forms of a capital apart")
    outline = Outline(
        inventory=arguments,
        operations=[call_of(process.operation) for process in processes],
        strata={name: list(map(call_of, own)) for name, own in constraints.items()},
    )
    sigma = max(learnt.grammar.sigma for learnt in strata)
    return LearntFit._of(outline.build().fit(table, sigma=sigma, seed=seed), outline)


def _aligned(
    table: pd.DataFrame, chart: Inventory | None
) -> tuple[dict[str, Any], Counter[Alignment]]:
    """The arguments of the inventory, and each distinct alignment with its count."""
    known = chart.segments if chart else ()
    for row in table.index[[isinstance(form, tuple) for form in table["form"]]]:
        raise in_row(row, "the learner needs one form in each row")
    words = [*table["input"].astype(str), *table["form"].astype(str)]
    in_forms = set("".join(words[len(table) :]))
    hidden = [mark for mark in _BOUNDARIES if mark not in in_forms and mark not in known]
    capitals = {own for own in set("".join(words)) - in_forms if own.isupper()}.difference(known)
    splitter = Splitter.of(words, known and [*known, *hidden, *capitals])
    inputs = [_without(form, hidden) for form in splitter.split_all(table["input"])]
    forms = splitter.split_all(table["form"])
    for row, form in zip(table.index, forms, strict=True):
        if WORD_EDGE in form:
            raise in_row(
                row, f"{quote(WORD_EDGE)} may part the words of an input, but not of a form"
            )
    surface = {own for form in forms for own in form}
    segments = surface.union(*inputs)
    inventories.check_size(segments, inputs)
    underspecified = sorted(own for own in segments - surface if own in capitals)
    if chart:
        arguments: dict[str, Any] = {"segments": chart.features}
        if chart.underspecified:
            arguments["underspecified"] = {
                s: " ".join(to) for s, to in chart.underspecified.items()
            }
    else:
        arguments = inventories.arguments_for(segments.difference(underspecified))
    marks = [mark for mark in hidden if mark in "".join(words) and mark not in (".", WORD_EDGE)]
    if marks or "+" not in hidden:
        arguments["hidden"] = " ".join(marks)

    aligner = Aligner(Inventory(**arguments).features)
    totals: Counter[tuple[Form, Form]] = Counter()
    for underlying, form, count in zip(inputs, forms, counts(table).tolist(), strict=True):
        totals[underlying, form] += count
    alignments = Counter({tuple(aligner.align(*pair)): n for pair, n in sorted(totals.items())})
    return _with_capitals(arguments, underspecified, alignments), alignments


def _without(form: Form, hidden: Sequence[str]) -> Form:
    return tuple(symbol for symbol in form if symbol not in hidden)


def _with_capitals(
    arguments: dict[str, Any], capitals: Sequence[str], alignments: Mapping[Alignment, float]
) -> dict[str, Any]:
    """Each capital may become whatever it was seen to."""
    pairs = {pair for alignment in alignments for pair in alignment if pair.surface}
    results = {own: sorted(b for a, b in pairs if a == own) for own in capitals}
    for capital in (own for own in capitals if not results[own]):
        raise InputError(f"the capital {quote(capital)} is never pronounced, so it has no features")
    listed = {capital: " ".join(map(written, found)) for capital, found in results.items()}
    listed |= arguments.get("underspecified", {})
    return arguments | {"underspecified": listed} if listed else arguments


def _longest_insertion(alignment: Alignment) -> int:
    runs = groupby(alignment, key=lambda pair: pair.underlying)
    return max((len(list(run)) for underlying, run in runs if not underlying), default=1)


class _Strata(NamedTuple):
    """Learns the markedness of strata, given which processes apply in each."""

    counters: Counters
    classes: Classes
    settings: Settings
    processes: list[Process]
    alignments: Mapping[Alignment, float]

    def one(self, processes: list[Process], alignments: Mapping[Alignment, float]) -> Learnt:
        evidence = evidence_of(self.counters, processes, alignments)
        return induce(evidence, self.classes, [], self.settings)

    def two(self, late: list[Process]) -> list[Learnt]:
        """The intermediate form has every change but those of the `late` processes."""
        put_off = {pair for process in late for pair in process.changes}
        first: dict[Alignment, float] = defaultdict(float)
        second: dict[Alignment, float] = defaultdict(float)
        for alignment, count in self.alignments.items():
            between = [pair.underlying if pair in put_off else pair.surface for pair in alignment]
            steps = list(zip(alignment, between, strict=True))
            first[_changes(Pair(pair.underlying, own) for pair, own in steps)] += count
            second[_changes(Pair(own, pair.surface) for pair, own in steps)] += count
        early = [process for process in self.processes if process not in late]
        return [self.one(early, first), self.one(late, second)]

    def best_two(self) -> list[Learnt]:
        """Put off one process after another, while that shortens the description of the data."""
        late: list[Process] = []
        best = self.two(late)
        while not any(learnt.was_stopped for learnt in best):
            move = None
            for process in (own for own in self.processes if own not in late):
                strata = self.two([*late, process])
                if any(learnt.was_stopped for learnt in strata):
                    return best
                if _length(strata) < _length(best):
                    move, best = process, strata
            if move is None:
                break
            late.append(move)
        return best


def _changes(pairs: Iterable[Pair]) -> Alignment:
    return tuple(pair for pair in pairs if pair != (NULL, NULL))


def _length(strata: list[Learnt]) -> float:
    """In nats: of the constraints, and of the data given them."""
    return sum(
        learnt.cost - learnt.grammar.likelihood.evidence.counts @ learnt.grammar.log_probabilities
        for learnt in strata
    )
