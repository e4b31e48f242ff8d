"""Fitting one direction's MaxEnt weights, by AdaGrad with feature dropout and averaging."""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import inline, leaf
from wugsmith.progress import progress
from wugsmith.stochastic.inflection.edit import maxent
from wugsmith.stochastic.inflection.edit import state as atom
from wugsmith.stochastic.inflection.edit import weights as store
from wugsmith.stochastic.inflection.edit.context import (
    Context,
    Words,
    begin,
    context_for,
    gather,
    observe,
)
from wugsmith.stochastic.inflection.edit.hashing import chance, mix
from wugsmith.stochastic.inflection.edit.maxent import ANY, Features
from wugsmith.stochastic.inflection.edit.weights import ACTION, LAG, SQUARES, WEIGHT, Weights
from wugsmith.stochastic.inflection.ragged import Ragged, row


class Schedule(NamedTuple):
    epochs: tuple[int, int] = (4, 7)  # For plenty of rows, and for few.
    turns: int = 40_000  # Enough to leave off early.
    rate: float = 0.12
    vote_rate: float = 0.3  # Votes are few, and must be able to outweigh many features.
    dropout: float = 0.6
    with_siblings: float = 0.3  # The share of turns that may look at the lemma's other forms.
    without_whole: float = 0.3  # The share that must do without the whole bundle.
    easy: float = 0.02  # A step with a smaller error than this teaches nothing,
    revisit: float = 0.1  # and is looked at again only this often.
    create: float = 0.2  # A new weight needs a larger error than this.
    smallest: float = 0.01  # Smaller weights are dropped at the end,
    most: int = 250  # and all but this many for each row, which bounds the size of the file.


SCHEDULE = Schedule()
_STRETCH = 10_000  # Turns between returns to Python, where progress shows.
_FLOOR = np.float32(0.1)  # AdaGrad's first sum of squares.


class Lesson(NamedTuple):
    words: Words
    derivations: Ragged
    order: np.ndarray  # The words, in the order in which they are shown.
    errors: np.ndarray  # How hard each step has lately been.
    seed: int


def train(
    templates: Ragged, words: Words, derivations: Ragged, own: int, seed: int
) -> tuple[Weights, np.ndarray]:
    """The weights, and how hard each step was. Only the first `own` words are shown to the end."""
    rng, epochs = np.random.default_rng(seed), np.clip(SCHEDULE.turns // own, *SCHEDULE.epochs)
    sizes = [len(words.tags) if 2 * epoch < epochs else own for epoch in range(epochs)]
    order = np.concatenate([rng.permutation(size) for size in sizes])
    errors = np.ones(len(derivations.values), np.float32)
    lesson = Lesson(words, derivations, order, errors, int(rng.integers(1 << 60)))
    context, features = context_for(words), maxent.features_for(templates, words)
    state = np.zeros(atom.STATE_SIZE, np.int64)
    steps, most = int(np.diff(derivations.starts).max()), len(features.keys)
    room = (steps * most, (8 * steps + 4 * words.actions) * most)
    weights, done = store.empty(), 0
    with progress(total=len(order), unit="row") as bar:
        while done < len(order):
            weights, start = store.grown(weights, *room), done
            done = _learn(lesson, SCHEDULE, weights, start, room, state, context, features)
            bar.update(done - start)
    entries = weights.entries[: weights.used[store.ENTRIES]]
    entries[:, WEIGHT] = (entries[:, WEIGHT] - entries[:, LAG]) * (1 - SCHEDULE.dropout)
    arrays = store.to_arrays(weights, SCHEDULE.smallest)
    if len(arrays["weights"]) > (room_for := SCHEDULE.most * max(own, 10_000)):
        arrays = store.to_arrays(weights, np.sort(np.abs(arrays["weights"]))[-room_for])
    del weights, entries  # Their memory is needed for the smaller table.
    return store.from_arrays(arrays, words.actions), errors


@leaf
def _learn(
    lesson: Lesson,
    schedule: Schedule,
    weights: Weights,
    start: int,
    room: tuple[int, int],
    state: np.ndarray,
    context: Context,
    features: Features,
) -> int:
    """Learn from `order[start:]` for as long as the weights have room, and say how far."""
    words, derivations, order, errors, seed = lesson
    for turn in range(start, len(order)):
        if turn == start + _STRETCH or not store.has_room(weights, *room):
            return turn
        word, salt, siblings = order[turn], mix(seed, turn), 0
        begin(words, word, context)
        if chance(salt, 1) < schedule.with_siblings:
            siblings = gather(words, word, word, context)
        whole, queue = chance(salt, 2) >= schedule.without_whole, row(words.slots, words.tags[word])
        atom.start(state, queue)
        for step in range(derivations.starts[word], derivations.starts[word + 1]):
            action, salt = derivations.values[step], mix(salt, step)
            if errors[step] > schedule.easy or chance(salt, 3) < schedule.revisit:
                observe(state, context)
                count = maxent.list_features(words, word, whole, siblings, context, features)
                count = _drop_out(features, count, schedule.dropout, salt)
                maxent.add_weights(weights, count, features)
                maxent.normalise(features.scores, context.atoms, words.classes)
                error = 1 - features.scores[action]
                errors[step] = max(error, 0.3 * errors[step] * (errors[step] < 1))
                if error > schedule.easy:
                    _update(weights, schedule, count, action, (turn / len(order)) ** 2, features)
            reading = context.views[state[atom.POSITION], atom.IN]
            atom.advance(state, action, reading, queue, words.classes)
    return len(order)


@inline
def _drop_out(features: Features, count: int, dropout: float, salt: int) -> int:
    keys, targets, kept = features.keys, features.targets, 0
    for feature in range(count):
        keys[kept], targets[kept] = keys[feature], targets[feature]
        kept += chance(salt, keys[kept]) >= dropout
    return kept


@inline
def _step(entries: np.ndarray, entry: int, gradient: float, rate: float, time: float) -> None:
    """Late changes count less in the end, which averages the weights over the turns."""
    entries[entry, SQUARES] += gradient * gradient
    spread = np.sqrt(entries[entry, SQUARES] + _FLOOR)
    change = np.float32(rate) * gradient / spread
    entries[entry, WEIGHT] += change
    entries[entry, LAG] += change * np.float32(time)


@leaf
def _update(
    weights: Weights, schedule: Schedule, count: int, right: int, time: float, features: Features
) -> None:
    """A feature gets weights only for the right action and the likeliest wrong one."""
    entries, gradient, wrong = weights.entries, features.scores, 0
    for action in range(len(gradient)):
        gradient[action] = (action == right) - gradient[action]
        if gradient[action] < gradient[wrong]:
            wrong = action
    for feature in range(count):
        key, target = features.keys[feature], features.targets[feature]
        first, end = store.span(features.places[feature])
        if target != ANY:
            if first < end or abs(gradient[target]) > schedule.create:
                entry = first if first < end else store.add_entry(weights, key, 0)
                _step(entries, entry, gradient[target], schedule.vote_rate, time)
            continue
        has_right = has_wrong = False
        for entry in range(first, end):
            its = np.uint32(entries[entry, ACTION])
            has_right, has_wrong = has_right | (its == right), has_wrong | (its == wrong)
            if abs(gradient[its]) > 1e-3:
                _step(entries, entry, gradient[its], schedule.rate, time)
        for new, has in ((right, has_right), (wrong, has_wrong)):
            if abs(gradient[new]) > schedule.create and not has:
                _step(
                    entries, store.add_entry(weights, key, new), gradient[new], schedule.rate, time
                )
