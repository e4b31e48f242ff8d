"""Beam search in one direction: for the likeliest forms of a cell, or for a form's probability.

A *hypothesis* is a derivation that is not finished, and its *cost* is minus the log of its
probability. An *extension* is a hypothesis with one more action. At each step the search keeps the
cheapest extensions: as many as the beam's *width*, none that is more than the beam's *margin*
dearer than the best, and none that is dearer than its *ceiling*.

A *free* search writes what it likes, and so finds forms. A *forced* search may write only one form,
its *target*, and so sums the probabilities of that form's derivations.
"""

import math
from typing import NamedTuple

import numpy as np

from wugsmith.hashing import mix, seed_for
from wugsmith.kernels import Records, inline, leaf
from wugsmith.stochastic.inflection.edit.alphabet import COPY, DELETE, EDGE, NEXT_SLOT, letter_at
from wugsmith.stochastic.inflection.edit.attributes import STATE
from wugsmith.stochastic.inflection.edit.cache import Cache, look_up, new_cache
from wugsmith.stochastic.inflection.edit.experts import Judge, judge_state, turn_to
from wugsmith.stochastic.inflection.edit.state import advance, start
from wugsmith.stochastic.inflection.edit.workspace import letter_to_read
from wugsmith.stochastic.inflection.ragged import Ragged, longest, pack, row


class Beam(NamedTuple):
    width: int
    margin: float  # In nats,
    ceiling: float = math.inf  # as is this.


_ACTION_MARGIN = 3.0  # A free search takes no action that costs this much more than the margin.
_TINY = 1e-37  # About the smallest float32 with full precision. Less counts as impossible.
_EXTENSION = np.dtype([("parent", np.int64), ("action", np.int64), ("cost", np.float64)])


class Searcher(NamedTuple):
    """One direction of the model.

    The searches of a cell meet many of the same states, so it caches its judgements. Each thread
    needs its own.
    """

    judge: Judge
    most_growth: int  # The most letters by which a form may be longer than its lemma.
    cache: Cache  # The probabilities of the actions in each state.


class Found(NamedTuple):
    """Whole derivations, cell after cell. Two of them may spell the same form."""

    cells: np.ndarray
    forms: Ragged
    costs: np.ndarray


class _Hypotheses(NamedTuple):
    states: Records
    outputs: np.ndarray  # (hypothesis, letter); only a free search fills it
    costs: np.ndarray


class _Scratch(NamedTuple):
    """Working memory."""

    current: _Hypotheses
    following: _Hypotheses
    extensions: Records  # Cheapest first.


class _Results(NamedTuple):
    """For each search, its cheapest whole derivations in no order. A free place costs infinity."""

    outputs: np.ndarray  # (search, derivation, letter)
    lengths: np.ndarray  # (search, derivation)
    costs: np.ndarray
    totals: np.ndarray  # For each search, the summed probability of all that it finished.


def new_searcher(judge: Judge, most_growth: int) -> Searcher:
    return Searcher(judge, most_growth, new_cache(judge.cells.n_actions))


def find_forms(searcher: Searcher, cells: np.ndarray, beam: Beam) -> Found:
    """A free search for each of these cells."""
    most_letters = longest(searcher.judge.cells.lemmas) + searcher.most_growth
    results = _run(searcher, cells, beam, pack([]), most_letters + 1)
    is_kept = results.costs < results.costs.min(axis=1, keepdims=True) + beam.margin
    lengths = results.lengths[is_kept]
    is_letter = np.arange(most_letters + 1) < lengths[:, None]
    return Found(
        cells=np.repeat(cells, is_kept.sum(axis=1)),
        forms=Ragged(results.outputs[is_kept][is_letter], np.append(0, np.cumsum(lengths))),
        costs=results.costs[is_kept],
    )


def sum_derivations(
    searcher: Searcher, cells: np.ndarray, targets: Ragged, beam: Beam
) -> np.ndarray:
    """The probability of one target for each of these cells, by forced searches."""
    return _run(searcher, cells, beam, targets, 0).totals


def _run(
    searcher: Searcher, cells: np.ndarray, beam: Beam, targets: Ragged, output_size: int
) -> _Results:
    def hypotheses() -> _Hypotheses:
        outputs = np.zeros((beam.width, output_size), np.int64)
        return _Hypotheses(np.zeros(beam.width, STATE), outputs, np.zeros(beam.width))

    extensions = np.zeros(beam.width + 1, _EXTENSION)  # One more, for the one that drops out.
    scratch = _Scratch(hypotheses(), hypotheses(), extensions)
    shape = len(cells), beam.width
    results = _Results(
        outputs=np.zeros((*shape, output_size), np.int64),
        lengths=np.zeros(shape, np.int64),
        costs=np.full(shape, np.inf),
        totals=np.zeros(len(cells)),
    )
    _search(searcher, cells, beam, targets, scratch, results)
    return results


@leaf
def _search(
    searcher: Searcher,
    cell_of: np.ndarray,
    beam: Beam,
    targets: Ragged,
    scratch: _Scratch,
    results: _Results,
) -> None:
    """Fill `results`, with one search for each of `cell_of`. Without targets, they are free."""
    judge, extensions = searcher.judge, scratch.extensions
    cells, environments = judge.cells, judge.workspace.environments
    current, following = scratch.current, scratch.following
    forced = len(targets.starts) > 1
    least_likely_action = _TINY if forced else max(_TINY, np.exp(-beam.margin - _ACTION_MARGIN))

    for search, cell in enumerate(cell_of):
        if search == 0 or cell != cell_of[search - 1]:
            turn_to(judge, cell)
        lemma, slots = row(cells.lemmas, cell), row(cells.slots, cells.bundle_of[cell])
        target = row(targets, search) if forced else lemma
        most_letters = len(target) if forced else len(lemma) + searcher.most_growth

        start(current.states, slots)
        current.costs[0] = 0.0
        n_hypotheses = 1
        dearest = beam.ceiling  # Costs only grow, so no dearer hypothesis is of any use.
        while n_hypotheses:
            n_extensions = 0
            for parent in range(n_hypotheses):
                state = current.states[parent]
                cached, is_new = look_up(searcher.cache, mix(seed_for(cell), state.derivation))
                probabilities = searcher.cache.rows[cached]
                if is_new:
                    judge_state(judge, cell, state, current.costs[parent], probabilities)
                # With only one letter allowed, all other writing is ruled out. EDGE ends the form.
                is_full = state.n_written == most_letters
                is_restricted = forced or is_full
                allowed = target[state.n_written] if forced and not is_full else EDGE
                to_copy = letter_at(lemma, state.position)
                least_likely = max(least_likely_action, np.exp(current.costs[parent] - dearest))

                for action in range(len(probabilities)):
                    if probabilities[action] < least_likely:
                        continue
                    letter = to_copy if action == COPY else action
                    writes = action != DELETE and action != NEXT_SLOT
                    if writes and is_restricted and letter != allowed:
                        continue
                    cost = current.costs[parent] - np.log(probabilities[action])
                    if writes and letter == EDGE:
                        results.totals[search] += np.exp(-cost)
                        dearest = min(dearest, cost + beam.margin)
                        if not forced:
                            output = current.outputs[parent, : state.n_written]
                            dearest = min(dearest, _finish(results, search, output, cost))
                    elif n_extensions < beam.width or cost < extensions[n_extensions - 1].cost:
                        _insert_in_order(extensions, n_extensions, parent, action, cost)
                        n_extensions = min(n_extensions + 1, beam.width)

            dearest_kept = min(dearest, extensions[0].cost + beam.margin)
            n_hypotheses = n_extensions
            while n_hypotheses and extensions[n_hypotheses - 1].cost > dearest_kept:
                n_hypotheses -= 1
            for child in range(n_hypotheses):
                extension = extensions[child]
                following.costs[child] = extension.cost
                following.states[child] = current.states[extension.parent]
                state = following.states[child]
                if not forced:
                    for n in range(state.n_written):
                        following.outputs[child, n] = current.outputs[extension.parent, n]
                    is_copy = extension.action == COPY
                    letter = letter_at(lemma, state.position) if is_copy else extension.action
                    following.outputs[child, state.n_written] = letter  # Unused if none is written.
                reading = letter_to_read(state, environments)
                advance(state, extension.action, reading, slots, cells.sound_classes)
            current, following = following, current


@inline
def _insert_in_order(
    extensions: Records, count: int, parent: int, action: int, cost: float
) -> None:
    """Add an extension to the first `count`, which are sorted by cost."""
    rank = count
    while rank and extensions[rank - 1].cost > cost:
        extensions[rank] = extensions[rank - 1]
        rank -= 1
    extensions[rank].parent = parent
    extensions[rank].action = action
    extensions[rank].cost = cost


@inline
def _finish(results: _Results, search: int, output: np.ndarray, cost: float) -> float:
    """Put an output in the place of the dearest, if it is cheaper. Return the highest cost left."""
    costs = results.costs[search]
    dearest = 0
    for place in range(len(costs)):
        if costs[place] > costs[dearest]:
            dearest = place
    if cost < costs[dearest]:
        costs[dearest] = cost
        results.lengths[search, dearest] = len(output)
        for n in range(len(output)):
            results.outputs[search, dearest, n] = output[n]
    highest = 0.0
    for place in range(len(costs)):
        highest = max(highest, costs[place])
    return highest
