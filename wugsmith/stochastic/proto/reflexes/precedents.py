"""The precedents of a slot: the slots of the training sets in which a source had the same cue.

They are counted for each source and environment. They are also weighed by how far the whole slot
agrees, which finds correspondence patterns that run through many languages.

The numbers in this file were chosen on sets held out from the training files of SIGTYP 2022.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import inner, kernel
from wugsmith.stochastic.proto.reflexes.slots import ANYWHERE, ENVIRONMENTS, Cues
from wugsmith.stochastic.proto.reflexes.symbols import ABSENT, GAP

SOURCES = 8  # The most sources whose precedents are looked up. The others only vote.
PRIOR_COUNT = 1.5  # What a backoff counts for, in precedents.
NO_SET = -1

# The ways of weighing a precedent, from lenient to strict. Its log weight rises by so much with
# the share of the cues that agree, and with the share of the environments.
CUE_SLOPES = (4.0, 10.0, 4.0, 10.0)
_ENVIRONMENT_SLOPES = (2.0, 2.0, 8.0, 12.0)
# With these shares agreeing, a precedent weighs 1.
_USUAL_CUES, _USUAL_ENVIRONMENTS = 0.5, 0.15
_UNSHARED = 0.1  # Added to the weight of the sources that a precedent shares, which may be tiny.
_SPARSE_LOSS = 0.2  # The agreement that a precedent loses by sharing hardly any source.

# Without precedents, a segment is lost, or replaced by a similar one that the target has, or kept.
_LOST, _REPLACED = 0.05, 0.55
_NOTHING_SIMILAR = 0.1  # Lets the share of replacements fall where the target has nothing similar.

_ENVIRONMENT_COUNT = len(ENVIRONMENTS)


class Precedents(NamedTuple):
    """The slots of the training sets in which the target has a word."""

    slots: Cues
    outcomes: np.ndarray  # (slots,)
    sets: np.ndarray  # (slots,): the set that each slot is in
    order: np.ndarray  # (languages, slots): the slots, sorted by that language's cue
    sorted_cues: np.ndarray  # (languages, slots)
    closeness: np.ndarray  # (languages,): the weight of each as a source


class Sources(NamedTuple):
    """What is the same for all the slots of one set."""

    languages: np.ndarray  # Those with a word in the set, closest first.
    weights: np.ndarray  # (languages,): the first SOURCES sum to 1
    own_set: int  # The training set to leave out, or NO_SET.
    shared: np.ndarray  # (training sets,): the weight of the sources that are in that set too
    frequency: np.ndarray  # (symbols,): how often the target has each outcome in other sets


class Tally(NamedTuple):
    """What the precedents of one slot say. Sources are numbered by their rank."""

    counts: np.ndarray  # (SOURCES, symbols, ENVIRONMENTS)
    totals: np.ndarray  # (SOURCES, ENVIRONMENTS)
    backoff: np.ndarray  # (SOURCES, symbols): P(outcome | cue), by phonetic likeness alone
    patterns: np.ndarray  # (CUE_SLOPES, symbols): P(outcome), by the weighed precedents
    estimate: np.ndarray  # (symbols,): a rough P(outcome), from all of the above
    # For each precedent, the weight of the sources with the same cue, and the same environments.
    same_cue: np.ndarray
    same_environment: np.ndarray
    met: np.ndarray  # The precedents that were met, each once.


@kernel
def new_tally(symbols: int, precedents: int) -> Tally:
    return Tally(
        counts=np.zeros((SOURCES, symbols, _ENVIRONMENT_COUNT), np.int32),
        totals=np.zeros((SOURCES, _ENVIRONMENT_COUNT), np.int32),
        backoff=np.zeros((SOURCES, symbols)),
        patterns=np.zeros((len(CUE_SLOPES), symbols)),
        estimate=np.zeros(symbols),
        same_cue=np.zeros(precedents),
        same_environment=np.zeros(precedents),
        met=np.zeros(precedents, np.int64),
    )


@kernel
def find_sources(
    known: Precedents, segments: np.ndarray, own_set: int, frequency: np.ndarray
) -> Sources:
    """`segments` are those of any slot of the set, and `frequency` counts all the outcomes."""
    present = np.flatnonzero(segments != ABSENT)
    languages = present[np.argsort(-known.closeness[present], kind="mergesort")]
    weights = known.closeness[languages] / known.closeness[languages[:SOURCES]].sum()
    starts = known.slots.starts
    shared = np.zeros(len(starts) - 1)
    for rank, language in enumerate(languages[:SOURCES]):
        for number in range(len(shared)):
            if known.slots.segments[starts[number], language] != ABSENT:
                shared[number] += weights[rank]
    elsewhere = frequency.copy()
    if own_set != NO_SET:
        for outcome in known.outcomes[starts[own_set] : starts[own_set + 1]]:
            elsewhere[outcome] -= 1
    return Sources(
        languages=languages, weights=weights, own_set=own_set, shared=shared, frequency=elsewhere
    )


@inner
def fill_tally(
    tally: Tally, known: Precedents, asked: Cues, slot: int, sources: Sources, likeness: np.ndarray
) -> None:
    met = _count(tally, known, asked, slot, sources)
    _weigh(tally, known, met, sources)
    for rank, language in enumerate(sources.languages[:SOURCES]):
        _back_off(tally.backoff[rank], asked.segments[slot, language], sources.frequency, likeness)

    estimate = tally.estimate
    estimate[:] = 0
    for rank, weight in enumerate(sources.weights[:SOURCES]):
        for outcome in range(len(estimate)):
            estimate[outcome] += weight * plain_chance(tally, rank, outcome)
    for chances in tally.patterns:
        total = chances.sum() + 1
        for outcome in range(len(estimate)):
            chances[outcome] = (chances[outcome] + estimate[outcome]) / total
    for outcome in range(len(estimate)):
        summed = estimate[outcome] + tally.patterns[:, outcome].sum()
        estimate[outcome] = summed / (1 + len(tally.patterns))


@inner
def plain_chance(tally: Tally, rank: int, outcome: int) -> float:
    """P(outcome | one source's cue), in any environment."""
    count = tally.counts[rank, outcome, ANYWHERE] + PRIOR_COUNT * tally.backoff[rank, outcome]
    return count / (tally.totals[rank, ANYWHERE] + PRIOR_COUNT)


@inner
def _count(tally: Tally, known: Precedents, asked: Cues, slot: int, sources: Sources) -> int:
    """Fill in the counts and agreements, and return the number of precedents met."""
    counts, totals, met = tally.counts, tally.totals, 0
    counts[: len(sources.languages)] = 0
    totals[:] = 0
    for rank, language in enumerate(sources.languages[:SOURCES]):
        cue, weight = asked.cues[language, slot], sources.weights[rank]
        here, there = asked.environments[language, slot], known.slots.environments[language]
        first = np.searchsorted(known.sorted_cues[language], cue)
        end = np.searchsorted(known.sorted_cues[language], cue + 1)
        for precedent in known.order[language, first:end]:
            if known.sets[precedent] == sources.own_set:
                continue
            outcome, agreeing = known.outcomes[precedent], 0
            for environment in range(_ENVIRONMENT_COUNT):
                agrees = here[environment] == there[precedent, environment]
                counts[rank, outcome, environment] += agrees
                totals[rank, environment] += agrees
                agreeing += agrees
            if tally.same_cue[precedent] == 0:
                tally.met[met] = precedent
                met += 1
            tally.same_cue[precedent] += weight
            tally.same_environment[precedent] += weight * agreeing / _ENVIRONMENT_COUNT
    return met


@inner
def _weigh(tally: Tally, known: Precedents, met: int, sources: Sources) -> None:
    """Sum the precedents' weights into the patterns, and clear the agreements for the next slot."""
    tally.patterns[:] = 0
    for precedent in tally.met[:met]:
        # A source that the precedent lacks neither agrees nor disagrees.
        shared = sources.shared[known.sets[precedent]]
        cues = (tally.same_cue[precedent] + _USUAL_CUES * _UNSHARED) / (shared + _UNSHARED)
        cues *= 1 - _SPARSE_LOSS * (1 - shared)
        environments = tally.same_environment[precedent] / (shared + _UNSHARED / 2)
        tally.same_cue[precedent] = tally.same_environment[precedent] = 0
        for way in range(len(CUE_SLOPES)):
            log_weight = CUE_SLOPES[way] * (cues - _USUAL_CUES)
            log_weight += _ENVIRONMENT_SLOPES[way] * (environments - _USUAL_ENVIRONMENTS)
            tally.patterns[way, known.outcomes[precedent]] += np.exp(np.float32(log_weight))


@inner
def _back_off(
    chances: np.ndarray, segment: int, frequency: np.ndarray, likeness: np.ndarray
) -> None:
    if segment == GAP:
        chances[:] = 0
        chances[GAP] = 1
        return
    for outcome in range(len(chances)):
        chances[outcome] = likeness[segment, outcome] ** 2 * np.sqrt(frequency[outcome])
    scale = _REPLACED / (chances.sum() + _NOTHING_SIMILAR)
    for outcome in range(len(chances)):
        chances[outcome] *= scale
    chances[GAP] = _LOST
    chances[segment] += 1 - chances.sum()
