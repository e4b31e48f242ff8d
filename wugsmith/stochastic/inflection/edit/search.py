"""Beam search: for the likeliest forms of a cell, and for the probability of a given form.

A *hypothesis* is a derivation that is not finished, and its *cost* is minus the log of its
probability. An *extension* is a hypothesis with one more action. At each step the search keeps the
cheapest extensions: as many as the beam's *width*, and none that is more than the beam's *margin*
dearer than the best.

A *free* search writes what it likes, and so finds forms. A *forced* search may write only one form,
its *target*, and so sums the probabilities of that form's derivations.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.hashing import mix, seed_for
from wugsmith.kernels import Records, inline, kernel, leaf
from wugsmith.stochastic.inflection.edit.alphabet import COPY, DELETE, EDGE, NEXT_SLOT
from wugsmith.stochastic.inflection.edit.attributes import STATE
from wugsmith.stochastic.inflection.edit.derivations import BACKWARD
from wugsmith.stochastic.inflection.edit.experts import Judge, judge_state, turn_to
from wugsmith.stochastic.inflection.edit.state import advance, start
from wugsmith.stochastic.inflection.edit.workspace import letter_to_read
from wugsmith.stochastic.inflection.ragged import Ragged, longest, row


class Beam(NamedTuple):
    width: int  # 0 for a beam that is not to be used.
    margin: float  # In nats.


# A forced search always has this beam, so that a form has one probability however it was asked for.
_FORCED_WIDTH, _FORCED_MARGIN = 6, 5.0
_ACTION_MARGIN = 3.0  # A free search takes no action that costs this much more than the margin.
_TINY = 1e-37  # About the smallest float32 with full precision. Less counts as impossible.
_CACHED_STATES = 1 << 11  # A power of two, and enough for the searches of one cell.
_EXTENSION = np.dtype([("parent", np.int64), ("action", np.int64), ("cost", np.float64)])


class _Hypotheses(NamedTuple):
    states: Records
    outputs: np.ndarray  # (hypothesis, letter); only a free search fills it
    costs: np.ndarray


class _Finished(NamedTuple):
    """The cheapest whole derivations of a free search, in no order. A free place costs infinity."""

    outputs: np.ndarray  # (derivation, letter)
    lengths: np.ndarray
    costs: np.ndarray


class Searcher(NamedTuple):
    """One direction of the model, with working memory. Each thread needs its own."""

    judge: Judge
    most_growth: int  # The most letters by which a form may be longer than its lemma.
    current: _Hypotheses
    following: _Hypotheses
    extensions: Records  # Cheapest first.
    finished: _Finished
    # The searches of a cell meet many of the same states, so the judgements are cached.
    cached_keys: np.ndarray
    cached_probabilities: np.ndarray  # (place in the cache, action)


class Found(NamedTuple):
    """Forms that the search has found, cell after cell."""

    cells: np.ndarray  # The cell of each.
    forms: Ragged
    is_shortlisted: np.ndarray  # The first beam found it.
    probabilities: np.ndarray  # (form, direction)


def new_searcher(judge: Judge, most_growth: int, beams: tuple[Beam, ...]) -> Searcher:
    width = max(_FORCED_WIDTH, *(beam.width for beam in beams))
    output_shape = width, longest(judge.cells.lemmas) + most_growth + 1

    def hypotheses() -> _Hypotheses:
        outputs = np.zeros(output_shape, np.int64)
        return _Hypotheses(np.zeros(width, STATE), outputs, np.zeros(width))

    return Searcher(
        judge=judge,
        most_growth=most_growth,
        current=hypotheses(),
        following=hypotheses(),
        extensions=np.zeros(width + 1, _EXTENSION),  # One more, for the one that drops out.
        finished=_Finished(
            outputs=np.zeros(output_shape, np.int64),
            lengths=np.zeros(width, np.int64),
            costs=np.zeros(width),
        ),
        cached_keys=np.zeros(_CACHED_STATES, np.int64),
        cached_probabilities=np.zeros((_CACHED_STATES, judge.cells.n_actions), np.float32),
    )


@kernel
def find_forms(
    searchers: tuple[Searcher, Searcher],
    cells: np.ndarray,
    beams: tuple[Beam, ...],
    targets: Ragged,
) -> Found:
    """The forms that any beam finds in either direction, with their probabilities in both.

    `targets` is empty, or has for each cell one form that is listed whether found or not.
    """
    no_target = targets.values[:0]
    # `[x][:0]` is an empty list whose type numba can tell.
    cell_of, letters, starts = [0][:0], [0][:0], [0]
    is_shortlisted, probabilities = [True][:0], [0.0][:0]
    for cell in cells:
        for searcher in searchers:
            turn_to(searcher.judge, cell)

        forms = [no_target][:0]
        n_shortlisted = 0
        for beam in beams:
            if not beam.width:
                continue
            for direction, searcher in enumerate(searchers):
                _search(searcher, cell, beam, no_target, np.bool_(False))
                finished = searcher.finished
                dearest = finished.costs.min() + beam.margin
                for n in range(beam.width):
                    if finished.costs[n] < dearest:
                        output = finished.outputs[n, : finished.lengths[n]]
                        _add_if_new(forms, _as_read(output, direction))
            n_shortlisted = n_shortlisted or len(forms)
        if len(targets.starts) > 1:
            _add_if_new(forms, row(targets, cell))

        for number, form in enumerate(forms):
            cell_of.append(cell)
            is_shortlisted.append(number < n_shortlisted)
            for letter in form:
                letters.append(letter)
            starts.append(len(letters))
            for direction, searcher in enumerate(searchers):
                target = _as_read(form, direction)
                # The hypotheses that lead may all be dead ends, which takes a second try.
                for margin in (_FORCED_MARGIN, np.inf):
                    total = _search(
                        searcher, cell, Beam(_FORCED_WIDTH, margin), target, np.bool_(True)
                    )
                    if total:
                        break
                probabilities.append(total)
    return Found(
        cells=np.array(cell_of),
        forms=Ragged(np.array(letters), np.array(starts)),
        is_shortlisted=np.array(is_shortlisted),
        probabilities=np.array(probabilities).reshape(-1, len(searchers)),
    )


@kernel
def _as_read(word: np.ndarray, direction: int) -> np.ndarray:
    """A copy of the word, reversed for the backward direction."""
    step = -1 if direction == BACKWARD else 1
    return word[::step].copy()


@kernel
def _add_if_new(forms: list[np.ndarray], form: np.ndarray) -> None:
    for other in forms:
        if len(other) == len(form):
            n_same = 0
            while n_same < len(form) and other[n_same] == form[n_same]:
                n_same += 1
            if n_same == len(form):
                return
    forms.append(form)


@leaf
def _search(searcher: Searcher, cell: int, beam: Beam, target: np.ndarray, forced: bool) -> float:
    """The summed probability of the derivations that the beam finishes.

    A free search ignores `target`, and leaves its forms in `searcher.finished`. Callers pass
    `forced` as an `np.bool_`: for a plain True and False, numba would compile this twice.
    """
    judge, extensions, finished = searcher.judge, searcher.extensions, searcher.finished
    cells, environments = judge.cells, judge.workspace.environments
    current, following = searcher.current, searcher.following
    slots = row(cells.slots, cells.bundle_of[cell])
    if forced:
        most_letters = len(target)
        least_likely_action = _TINY
    else:
        most_letters = len(row(cells.lemmas, cell)) + searcher.most_growth
        least_likely_action = max(_TINY, np.exp(-beam.margin - _ACTION_MARGIN))
        finished.costs[:] = np.inf

    start(current.states, slots)
    current.costs[0] = 0.0
    n_hypotheses = 1
    total = 0.0
    cheapest_finished = np.inf
    dearest_finished = np.inf  # Costs only grow, so no dearer hypothesis can enter a full list.
    while n_hypotheses:
        n_extensions = 0
        for parent in range(n_hypotheses):
            state = current.states[parent]
            reading = letter_to_read(state, environments)

            key = mix(seed_for(cell), state.derivation)
            place = key & (_CACHED_STATES - 1)
            probabilities = searcher.cached_probabilities[place]
            if searcher.cached_keys[place] != key:
                judge_state(judge, cell, state, probabilities)
                searcher.cached_keys[place] = key

            # With only one letter allowed, all other writing is ruled out. EDGE ends the form.
            is_full = state.n_written == most_letters
            is_restricted = forced or is_full
            allowed = target[state.n_written] if forced and not is_full else EDGE
            within_margin = np.exp(current.costs[parent] - cheapest_finished - beam.margin)
            least_likely = max(least_likely_action, within_margin)

            for action in range(len(probabilities)):
                if probabilities[action] < least_likely:
                    continue
                letter = reading if action == COPY else action
                writes = action != DELETE and action != NEXT_SLOT
                if writes and is_restricted and letter != allowed:
                    continue
                cost = current.costs[parent] - np.log(probabilities[action])
                if writes and letter == EDGE:
                    total += np.exp(-cost)
                    cheapest_finished = min(cheapest_finished, cost)
                    if not forced:
                        output = current.outputs[parent, : state.n_written]
                        dearest_finished = _finish(finished, beam.width, output, cost)
                elif n_extensions < beam.width or cost < extensions[n_extensions - 1].cost:
                    _insert_in_order(extensions, n_extensions, parent, action, cost)
                    n_extensions = min(n_extensions + 1, beam.width)

        cheapest = min(cheapest_finished, extensions[0].cost)
        dearest = min(cheapest + beam.margin, dearest_finished)
        n_hypotheses = n_extensions
        while n_hypotheses and extensions[n_hypotheses - 1].cost > dearest:
            n_hypotheses -= 1
        for child in range(n_hypotheses):
            extension = extensions[child]
            following.costs[child] = extension.cost
            following.states[child] = current.states[extension.parent]
            state = following.states[child]
            n_before = state.n_written
            reading = letter_to_read(state, environments)
            advance(state, extension.action, reading, slots, cells.sound_classes)
            if not forced:
                for n in range(n_before):
                    following.outputs[child, n] = current.outputs[extension.parent, n]
                following.outputs[child, n_before] = state.output[0]  # Unused if none was written.
        current, following = following, current
    return total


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
def _finish(finished: _Finished, width: int, output: np.ndarray, cost: float) -> float:
    """Put an output in the place of the dearest, if it is cheaper. Return the highest cost left."""
    dearest = 0
    for place in range(width):
        if finished.costs[place] > finished.costs[dearest]:
            dearest = place
    if cost < finished.costs[dearest]:
        finished.costs[dearest] = cost
        finished.lengths[dearest] = len(output)
        for n in range(len(output)):
            finished.outputs[dearest, n] = output[n]
    highest = 0.0
    for place in range(width):
        highest = max(highest, finished.costs[place])
    return highest
