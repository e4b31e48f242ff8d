"""Beam search, for the likeliest forms and for the probability of a form."""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import inline, kernel, leaf
from wugsmith.stochastic.inflection.edit import forest, maxent
from wugsmith.stochastic.inflection.edit import state as atom
from wugsmith.stochastic.inflection.edit.context import (
    Context,
    Words,
    begin,
    context_for,
    gather,
    observe,
)
from wugsmith.stochastic.inflection.edit.hashing import mix, seed_for
from wugsmith.stochastic.inflection.edit.letters import COPY, DELETE, EDGE, NEXT
from wugsmith.stochastic.inflection.edit.weights import Weights
from wugsmith.stochastic.inflection.ragged import Ragged, row

_REMEMBERED = 1 << 11
# Summing over one form's derivations always uses this beam, so that a form has one probability
# however it was asked for.
_FORCED_WIDTH, _FORCED_MARGIN = 6, 5.0
_TINY = 1e-37


class Experts(NamedTuple):
    """An action's score is `maxent` times its weights, plus `trust[votes]`."""

    templates: Ragged
    weights: Weights
    forest: forest.Forest
    maxent: np.float32
    trust: np.ndarray


class Beam(NamedTuple):
    width: int
    margin: float  # Derivations this many nats behind the best are dropped.
    growth: int  # The most letters by which a form may be longer than its lemma.


class Searcher(NamedTuple):
    """One direction of the model, with the working memory for a batch of words."""

    experts: Experts
    words: Words
    context: Context
    features: maxent.Features
    walks: np.ndarray  # The node that each tree is at.
    votes: np.ndarray
    states: np.ndarray  # (this step or the next, derivation, atom)
    outputs: np.ndarray  # (this step or the next, derivation, letter)
    costs: np.ndarray  # (this step or the next, derivation)
    moves: np.ndarray  # (derivation, 2): parent and action
    seen: np.ndarray  # Hashes of states that have been scored,
    probabilities: np.ndarray  # and their results.


class Forms(NamedTuple):
    """The best complete derivations so far, as rows of letters."""

    letters: np.ndarray
    lengths: np.ndarray
    costs: np.ndarray


def searcher(experts: Experts, words: Words, beams: tuple[Beam, Beam]) -> Searcher:
    context, width = context_for(words), max(*(beam.width for beam in beams), _FORCED_WIDTH) + 1
    return Searcher(
        experts,
        words,
        context,
        maxent.features_for(experts.templates, words),
        np.zeros_like(experts.forest.roots),
        np.zeros(words.actions, np.int64),
        np.zeros((2, width, atom.STATE_SIZE), np.int64),
        np.zeros((2, width, len(context.views) + beams[0].growth), np.int64),
        np.zeros((2, width)),
        np.zeros((width, 2), np.int64),
        np.zeros(_REMEMBERED, np.int64),
        np.zeros((_REMEMBERED, words.actions), np.float32),
    )


@kernel
def decode(
    both: tuple[Searcher, Searcher], words: np.ndarray, beams: tuple[Beam, Beam], targets: Ragged
) -> tuple[np.ndarray, Ragged, np.ndarray, np.ndarray]:
    """The forms that either beam finds for each word, and its row of `targets` if there is one.

    Returns each form's word, the forms, which of them the first beam found, and their
    probabilities in the two directions.
    """
    size, longest = max(beams[0].width, beams[1].width), both[0].outputs.shape[2]
    found = Forms(np.zeros((size, longest), np.int64), np.zeros(size, np.int64), np.zeros(size))
    owners, letters, starts, listed, totals = [0][:0], [0][:0], [0], [True][:0], [0.0][:0]
    for word in words:
        for one in both:
            begin(one.words, word, one.context)
            siblings = gather(one.words, word, -1, one.context)
        forms, shortlist = [targets.values][:0], 0
        for beam in beams:
            for direction in range(2 if beam.width else 0):
                _search(both[direction], word, siblings, beam, targets.values, False, found)
                for place in range(beam.width):
                    if found.costs[place] < found.costs.min() + beam.margin:
                        form = found.letters[place, : found.lengths[place]]
                        _add(forms, form[:: 1 - 2 * direction].copy())
            shortlist = shortlist or len(forms)
        if len(targets.starts) > 1:
            _add(forms, row(targets, word))
        for number, form in enumerate(forms):
            owners.append(word)
            listed.append(number < shortlist)
            for letter in form:
                letters.append(letter)
            starts.append(len(letters))
            for direction in range(2):
                target = form[:: 1 - 2 * direction].copy()
                # The derivations that lead may all be dead ends, which takes a second try.
                for margin in (_FORCED_MARGIN, np.inf):
                    forced = Beam(_FORCED_WIDTH, margin, 0)
                    total = _search(both[direction], word, siblings, forced, target, True, found)
                    if total:
                        break
                totals.append(total)
    spelt = Ragged(np.array(letters), np.array(starts))
    return np.array(owners), spelt, np.array(listed), np.array(totals)


@kernel
def _add(forms: list[np.ndarray], form: np.ndarray) -> None:
    for other in forms:
        same = len(other) == len(form)
        for n in range(len(form) if same else 0):
            same &= other[n] == form[n]
        if same:
            return
    forms.append(form)


@leaf
def score_state(
    one: Searcher, word: int, siblings: int, state: np.ndarray, out: np.ndarray
) -> None:
    experts, words, scores = one.experts, one.words, one.features.scores
    observe(state, one.context)
    count = maxent.list_features(words, word, True, siblings, one.context, one.features)
    maxent.add_weights(experts.weights, count, one.features)
    forest.vote(experts.forest, one.context.atoms, one.walks, one.votes)
    for action, votes in enumerate(one.votes):
        out[action] = experts.maxent * scores[action] + experts.trust[votes]
    maxent.normalise(out, one.context.atoms, words.classes)


@leaf
def _search(
    one: Searcher,
    word: int,
    siblings: int,
    beam: Beam,
    target: np.ndarray,
    forced: bool,
    found: Forms,
) -> float:
    """The summed probability of the derivations in the beam. If `forced`, they write `target`."""
    states, outputs, costs, moves = one.states, one.outputs, one.costs, one.moves
    views, seen, remembered, classes = (
        one.context.views,
        one.seen,
        one.probabilities,
        one.words.classes,
    )
    queue = row(one.words.slots, one.words.tags[word])
    limit = len(target) if forced else len(row(one.words.lemmas, word)) + beam.growth
    atom.start(states[0, 0], queue)
    costs[0, 0] = 0.0
    if not forced:
        found.costs[:] = np.inf
    now, alive, best, total = 0, 1, np.inf, 0.0
    cutoff = np.inf  # Costs only grow, so once the list is full, none past its last can enter it.
    while alive:
        then, chosen = 1 - now, 0
        for parent in range(alive):
            state = states[now, parent]
            written, reading = state[atom.WRITTEN], views[state[atom.POSITION], atom.IN]
            wanted = target[written] if forced and written < limit else EDGE
            key = mix(seed_for(word), state[atom.PATH])
            place = key & (_REMEMBERED - 1)
            if seen[place] != key:  # Candidates share most of their states.
                score_state(one, word, siblings, state, remembered[place])
                seen[place] = key
            least = max(_TINY, np.exp(costs[now, parent] - best - beam.margin))
            if not forced:
                least = max(least, np.exp(-beam.margin - 3))
            for action in range(remembered.shape[1]):
                letter, probability = (
                    reading if action == COPY else action,
                    remembered[place, action],
                )
                writes = action != DELETE and action != NEXT
                if probability < least or (
                    writes and letter != wanted and (forced or written == limit)
                ):
                    continue
                cost = costs[now, parent] - np.log(probability)
                if letter == EDGE:
                    best, total = min(best, cost), total + np.exp(-cost)
                    if not forced:
                        cutoff = _keep(found, beam.width, outputs[now, parent], written, cost)
                elif chosen < beam.width or cost < costs[then, chosen - 1]:
                    rank = chosen
                    while rank and costs[then, rank - 1] > cost:
                        costs[then, rank] = costs[then, rank - 1]
                        moves[rank, 0], moves[rank, 1] = moves[rank - 1, 0], moves[rank - 1, 1]
                        rank -= 1
                    costs[then, rank], moves[rank, 0], moves[rank, 1] = cost, parent, action
                    chosen = min(chosen + 1, beam.width)
        bound = min(min(best, costs[then, 0]) + beam.margin, cutoff)
        alive = 0
        while alive < chosen and costs[then, alive] <= bound:
            parent, action, state = moves[alive, 0], moves[alive, 1], states[then, alive]
            for n in range(atom.STATE_SIZE):
                state[n] = states[now, parent, n]
            written = state[atom.WRITTEN]
            atom.advance(state, action, views[state[atom.POSITION], atom.IN], queue, classes)
            if not forced:
                for n in range(written):
                    outputs[then, alive, n] = outputs[now, parent, n]
                outputs[then, alive, written] = state[atom.OUT]
            alive += 1
        now = then
    return total


@inline
def _keep(found: Forms, size: int, letters: np.ndarray, length: int, cost: float) -> float:
    """Put a form in the place of the worst, if it is better, and give the worst cost left."""
    worst = 0
    for place in range(size):
        if found.costs[place] > found.costs[worst]:
            worst = place
    if cost < found.costs[worst]:
        found.costs[worst], found.lengths[worst] = cost, length
        for n in range(length):
            found.letters[worst, n] = letters[n]
    highest = 0.0
    for place in range(size):
        highest = max(highest, found.costs[place])
    return highest
