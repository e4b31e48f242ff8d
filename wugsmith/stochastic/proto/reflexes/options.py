"""The outcomes that are worth considering in each slot, and what speaks for each of them."""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import inner, kernel
from wugsmith.stochastic.proto.reflexes.precedents import (
    CUE_SLOPES,
    NO_SET,
    PRIOR_COUNT,
    SOURCES,
    Precedents,
    Sources,
    Tally,
    fill_tally,
    find_sources,
    new_tally,
    plain_chance,
)
from wugsmith.stochastic.proto.reflexes.slots import ANYWHERE, ENVIRONMENTS, Cues
from wugsmith.stochastic.proto.reflexes.symbols import GAP, Phonetics
from wugsmith.stochastic.proto.shapes import VOWEL

_MOST_OPTIONS = 8  # For one slot.
_LEAST_SHARE = 0.006  # An outcome whose estimate is less, beside the best one's, is no option.
_FLOOR = 1e-4  # Added to a probability before its log is taken.


class _OfPrecedents(NamedTuple):
    """The first seven are log probabilities of the outcome."""

    estimate: float
    best_source: float
    worst_source: float
    closest_source: float
    second_source: float
    unweighted_sources: float
    backoff: float
    reverse: float  # Log P(the sources' cues | outcome).
    with_outcome: float  # The log number of precedents that have the outcome.
    precedents: float
    frequency: float
    is_unattested: float


class _OfSlot(NamedTuple):
    """Those that are the same for all the options of a slot tell the network which to trust."""

    votes: float  # The weighted share of the sources that have this very segment.
    unweighted_votes: float
    is_as_closest: float
    is_as_any: float
    likeness: float
    is_gap: float
    is_vowel: float
    gaps: float
    sources: float
    closeness: float
    is_space: float
    is_first: float
    is_last: float


MEASURES = (
    *_OfPrecedents._fields,
    *_OfSlot._fields,
    *(f"pattern {way}" for way in range(len(CUE_SLOPES))),
    *(f"arithmetic mean, {name}" for name in ENVIRONMENTS),
    *(f"geometric mean, {name}" for name in ENVIRONMENTS),
)
_MEASURE_COUNT = len(MEASURES)
_SLOT_START = len(_OfPrecedents._fields)
_PATTERN_START = MEASURES.index("pattern 0")
_ARITHMETIC_START = MEASURES.index(f"arithmetic mean, {ENVIRONMENTS[0]}")
_GEOMETRIC_START = MEASURES.index(f"geometric mean, {ENVIRONMENTS[0]}")


class Options(NamedTuple):
    """Slot s has the options from `starts[s]` up to `starts[s + 1]`."""

    outcomes: np.ndarray  # (options,)
    measures: np.ndarray  # (options, MEASURES); all 0 for the only option of a slot
    starts: np.ndarray


@kernel
def find_options(
    known: Precedents, asked: Cues, sets: np.ndarray, leave_out: bool, phonetics: Phonetics
) -> Options:
    """The options of each slot of some `sets` of `asked`.

    With `leave_out`, `asked` is the training data, and no set is its own precedent.
    """
    slots = (asked.starts[sets + 1] - asked.starts[sets]).sum()
    outcomes = np.zeros(slots * _MOST_OPTIONS, np.int64)
    measures = np.empty((slots * _MOST_OPTIONS, _MEASURE_COUNT), np.float32)
    starts = np.zeros(slots + 1, np.int64)
    tally = new_tally(len(phonetics.classes), len(known.outcomes))
    frequency = np.zeros(len(phonetics.classes))
    for outcome in known.outcomes:
        frequency[outcome] += 1

    done = row = 0
    for number in sets:
        first, end = asked.starts[number], asked.starts[number + 1]
        own_set = number if leave_out else NO_SET
        sources = find_sources(known, asked.segments[first], own_set, frequency)
        closeness = known.closeness[sources.languages[0]]
        for slot in range(first, end):
            fill_tally(tally, known, asked, slot, sources, phonetics.likeness)
            likely = np.flatnonzero(tally.estimate >= _LEAST_SHARE * tally.estimate.max())
            likely = likely[np.argsort(-tally.estimate[likely], kind="mergesort")]
            for outcome in likely[:_MOST_OPTIONS]:
                outcomes[row], measures[row] = outcome, 0
                if len(likely) > 1:
                    of_slot = _of_slot(
                        outcome,
                        asked.segments[first:end],
                        slot - first,
                        sources,
                        closeness,
                        phonetics,
                    )
                    _measure(measures[row], outcome, sources, tally, of_slot)
                row += 1
            done += 1
            starts[done] = row
    return Options(outcomes=outcomes[:row].copy(), measures=measures[:row].copy(), starts=starts)


@inner
def _measure(row: np.ndarray, outcome: int, sources: Sources, tally: Tally, slot: _OfSlot) -> None:
    """Write one option's MEASURES."""
    for at, value in enumerate(_of_precedents(outcome, sources, tally)):
        row[at] = value
    for at, value in enumerate(slot):
        row[_SLOT_START + at] = value
    for way, chances in enumerate(tally.patterns):
        row[_PATTERN_START + way] = _log(chances[outcome]) - _log(tally.estimate[outcome])

    # The means are over the sources, of P(outcome | cue, one environment).
    arithmetic, geometric = row[_ARITHMETIC_START:_GEOMETRIC_START], row[_GEOMETRIC_START:]
    for rank, weight in enumerate(sources.weights[:SOURCES]):
        plain = plain_chance(tally, rank, outcome)
        for environment in range(len(arithmetic)):
            count = tally.counts[rank, outcome, environment] + PRIOR_COUNT * plain
            chance = count / (tally.totals[rank, environment] + PRIOR_COUNT)
            arithmetic[environment] += weight * chance
            geometric[environment] += weight * _log(chance)
    for environment in range(len(arithmetic)):
        arithmetic[environment] = _log(arithmetic[environment])
    # As gains over the plain correspondence, they are far less correlated.
    for environment in range(len(arithmetic)):
        if environment != ANYWHERE:
            arithmetic[environment] -= arithmetic[ANYWHERE]
            geometric[environment] -= geometric[ANYWHERE]


@inner
def _of_precedents(outcome: int, sources: Sources, tally: Tally) -> _OfPrecedents:
    weights, frequency = sources.weights[:SOURCES], sources.frequency[outcome]
    best, worst = 0.0, 1.0
    unweighted = reverse = backoff = with_outcome = precedents = 0.0
    for rank, weight in enumerate(weights):
        plain, count = plain_chance(tally, rank, outcome), tally.counts[rank, outcome, ANYWHERE]
        best, worst = max(best, plain), min(worst, plain)
        unweighted += _log(plain) / len(weights)
        reverse += weight * _log((count + tally.backoff[rank, outcome]) / (frequency + 2))
        backoff += weight * tally.backoff[rank, outcome]
        with_outcome += weight * count
        precedents += weight * tally.totals[rank, ANYWHERE]
    return _OfPrecedents(
        estimate=_log(tally.estimate[outcome]),
        best_source=_log(best),
        worst_source=_log(worst),
        closest_source=_log(plain_chance(tally, 0, outcome)),
        second_source=_log(plain_chance(tally, min(1, len(weights) - 1), outcome)),
        unweighted_sources=unweighted,
        backoff=_log(backoff),
        reverse=reverse,
        with_outcome=np.log1p(with_outcome),
        precedents=np.log1p(precedents),
        frequency=np.log1p(frequency),
        is_unattested=1.0 * (frequency == 0),
    )


@inner
def _of_slot(
    outcome: int,
    slots: np.ndarray,
    place: int,
    sources: Sources,
    closeness: float,
    phonetics: Phonetics,
) -> _OfSlot:
    """`slots` are the segments in all the slots of the set, and `place` says which one this is."""
    segments, total = slots[place], sources.weights.sum()
    votes = voters = likeness = gaps = 0.0
    for rank, language in enumerate(sources.languages):
        weight, segment = sources.weights[rank] / total, segments[language]
        votes += weight * (segment == outcome)
        voters += segment == outcome
        likeness += weight * phonetics.likeness[segment, outcome]
        gaps += weight * (segment == GAP)
    return _OfSlot(
        votes=votes,
        unweighted_votes=voters / len(sources.languages),
        is_as_closest=1.0 * (segments[sources.languages[0]] == outcome),
        is_as_any=1.0 * (voters > 0),
        likeness=likeness,
        is_gap=1.0 * (outcome == GAP),
        is_vowel=1.0 * (phonetics.classes[outcome] == VOWEL),
        gaps=gaps,
        sources=np.log(len(sources.languages)),
        closeness=np.log(closeness),
        is_space=1.0 * (place % 2 == 0),
        is_first=1.0 * (place < 2),
        is_last=1.0 * (place >= len(slots) - 2),
    )


@inner
def _log(chance: float) -> float:
    """In single precision, which is faster."""
    return np.float64(np.log(np.float32(chance + _FLOOR)))
