"""Fitting one direction's MaxEnt weights, by AdaGrad with feature dropout and averaging.

Training *visits* the rows in random order, and follows each one's derivation. The *error* of a step
is the probability that the model gives to the wrong actions. Where it is large enough, the weights
move along the gradient of the log likelihood.

AdaGrad divides each change by the root of the weight's SQUARED_GRADIENTS so far. LATE_CHANGES sums
the changes, each multiplied by how late it came. Taking that off at the end leaves an average of
the weight over the visits, which is steadier than its last value.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.hashing import mix, uniform
from wugsmith.kernels import Records, inline, inner, leaf
from wugsmith.progress import progress
from wugsmith.stochastic.inflection.edit import weights as store
from wugsmith.stochastic.inflection.edit.attributes import STATE, Environment, State
from wugsmith.stochastic.inflection.edit.encoding import Cells
from wugsmith.stochastic.inflection.edit.features import (
    View,
    list_local_features,
    list_other_features,
    new_features,
)
from wugsmith.stochastic.inflection.edit.maxent import add_weights, normalise, rule_out
from wugsmith.stochastic.inflection.edit.siblings import (
    NO_ACTION,
    Siblings,
    choose_siblings,
    new_siblings,
)
from wugsmith.stochastic.inflection.edit.state import advance, start
from wugsmith.stochastic.inflection.edit.templates import TemplateTable, tabulate_templates
from wugsmith.stochastic.inflection.edit.weights import (
    ACTION,
    LATE_CHANGES,
    SQUARED_GRADIENTS,
    WEIGHT,
    Room,
    Weights,
)
from wugsmith.stochastic.inflection.edit.workspace import (
    Workspace,
    letter_to_read,
    load_cell,
    load_state,
    new_workspace,
)
from wugsmith.stochastic.inflection.ragged import Ragged, longest, row

_RATE = 0.12
_HINT_RATE = 0.3  # Hints are few, and must be able to outweigh many features.
_FIRST_SQUARES = np.float32(0.1)  # Keeps AdaGrad's first changes small.
_DROPOUT = 0.45  # The share of the templates that each step must do without.

# New lemmas have no siblings, and new bundles no weights, so training often hides these.
_WITH_SIBLINGS = 0.3  # The share of visits that may see siblings.
_WITHOUT_BUNDLE = 0.3  # The share that may not use the whole bundle as a condition.

EASY = 0.04  # A step with a smaller error than this teaches nothing,
_RECHECKED = 0.1  # and is looked at again in only this share of its visits.
_ERROR_KEPT = 0.3  # A step's recorded error falls to no less than this share of what it was.
_UNSEEN = 1.0  # The recorded error of a step that has not been visited.
_ROUTINE = 0.015  # A new step counts as easy if others of its kind have lately had a smaller error.
_SHARE_OF_LATEST = 0.25  # What the latest step counts for in that running mean.
_N_KINDS = 1 << 16
_NEW_WEIGHT = 0.3  # A feature gets a new weight only for a gradient larger than this.
_NEGLIGIBLE = 3e-3  # A smaller gradient changes no weight.

# These bound the size of the file.
_WEIGHTS_PER_ROW, _WEIGHTS_ALWAYS_ALLOWED = 250, 2_500_000

_VISITS_PER_CALL = 10_000  # Between returns to Python, where progress shows and Ctrl-C works.
_SIBLINGS_DRAW, _BUNDLE_DRAW, _RECHECK_DRAW = 1, 2, 3  # Tell apart the draws from one seed.


class Trained(NamedTuple):
    weights: Weights
    errors: np.ndarray  # Of each step of each derivation, near the end of training.


class _Course(NamedTuple):
    """What is to be learnt."""

    templates: TemplateTable
    cells: Cells
    derivations: Ragged
    visits: np.ndarray  # The cell of each.
    errors: np.ndarray
    seed: int


class _Scratch(NamedTuple):
    """Working memory."""

    states: Records  # Only one.
    workspace: Workspace
    siblings: Siblings
    features: Records
    scores: np.ndarray  # Of each action.
    errors_of_kinds: np.ndarray  # A running mean for each kind of step.


def train(cells: Cells, derivations: Ragged, n_own: int, n_epochs: int, seed: int) -> Trained:
    """Cells after the first `n_own` are borrowed or invented: only the early epochs have them."""
    rng = np.random.default_rng(seed)
    sizes = [len(cells.bundle_of) if epoch < n_epochs / 2 else n_own for epoch in range(n_epochs)]
    course = _Course(
        templates=tabulate_templates(),
        cells=cells,
        derivations=derivations,
        visits=np.concatenate([rng.permutation(size) for size in sizes]),
        errors=np.full(len(derivations.values), _UNSEEN, np.float32),
        seed=int(rng.integers(1 << 60)),
    )
    arrays = _prune(_run(course), n_own)
    return Trained(store.from_arrays(arrays, cells.n_actions), course.errors)


def _run(course: _Course) -> Weights:
    cells = course.cells
    scratch = _Scratch(
        states=np.zeros(1, STATE),
        workspace=new_workspace(cells),
        siblings=new_siblings(longest(cells.lemmas)),
        features=new_features(course.templates, cells),
        scores=np.zeros(cells.n_actions, np.float32),
        errors_of_kinds=np.ones(_N_KINDS, np.float32),
    )
    # Ample for one visit: each feature of each step may gain two entries, in blocks that take up
    # to four times their length, and one step's features may all move blocks of every action.
    n_steps, n_features = longest(course.derivations), len(scratch.features)
    room = Room(
        features=n_steps * n_features,
        entries=4 * (2 * n_steps + cells.n_actions) * n_features,
    )
    weights, done = store.no_weights(), 0
    with progress(total=len(course.visits), unit="row") as bar:
        while done < len(course.visits):
            weights = store.with_room(weights, room)
            reached = _visit(course, done, weights, room, scratch)
            bar.update(reached - done)
            done = reached
    entries = store.used_entries(weights)
    averaged = entries[:, WEIGHT] - entries[:, LATE_CHANGES]
    entries[:, WEIGHT] = averaged * (1 - _DROPOUT)  # From now on, no feature is dropped.
    return weights


def _prune(weights: Weights, n_rows: int) -> dict[str, np.ndarray]:
    arrays = store.to_arrays(weights)
    allowed = max(_WEIGHTS_PER_ROW * n_rows, _WEIGHTS_ALWAYS_ALLOWED)
    if len(arrays["weights"]) > allowed:
        smallest = np.sort(np.abs(arrays["weights"]))[-allowed]
        arrays = store.to_arrays(weights, smallest + 1)
    return arrays


@leaf
def _visit(course: _Course, first: int, weights: Weights, room: Room, scratch: _Scratch) -> int:
    """Make visits from the `first` on, while the weights have room. Return the next one."""
    cells, derivations, errors = course.cells, course.derivations, course.errors
    workspace, siblings, scores = scratch.workspace, scratch.siblings, scratch.scores
    table, listed, state = course.templates, scratch.features, scratch.states[0]
    for visit in range(first, len(course.visits)):
        if visit == first + _VISITS_PER_CALL or not store.has_room(weights, room):
            return visit
        cell = course.visits[visit]
        bundle = cells.bundle_of[cell]
        seed = mix(course.seed, visit)
        lateness = (visit / len(course.visits)) ** 2

        load_cell(cells, cell, workspace)
        n_siblings = 0
        if uniform(seed, _SIBLINGS_DRAW) < _WITH_SIBLINGS:
            tags = cells.bundles.tags
            n_siblings = choose_siblings(cells.known, cell, bundle, tags, cell, siblings)
        sees_bundle = uniform(seed, _BUNDLE_DRAW) >= _WITHOUT_BUNDLE

        slots = row(cells.slots, bundle)
        start(scratch.states, slots)
        for step in range(derivations.starts[cell], derivations.starts[cell + 1]):
            action = derivations.values[step]
            reading = letter_to_read(state, workspace.environments)
            seed = mix(seed, step)
            kind = _kind_of(state, workspace.environments[state.position], action)
            if errors[step] == _UNSEEN and scratch.errors_of_kinds[kind] < _ROUTINE:
                errors[step] = 0
            if errors[step] > EASY or uniform(seed, _RECHECK_DRAW) < _RECHECKED:
                load_state(state, workspace)
                view = View(bundle, n_siblings, sees_bundle, _DROPOUT, seed)
                count = list_local_features(table, cells.bundles, view, workspace, listed)
                count += list_other_features(
                    table, cells, view, siblings, workspace, listed[count:]
                )
                features = listed[:count]
                scores[:] = 0
                add_weights(weights, features, scores)
                rule_out(scores, state, reading, len(cells.sound_classes))
                normalise(scores)
                error = 1 - scores[action]
                scratch.errors_of_kinds[kind] += _SHARE_OF_LATEST * (
                    error - scratch.errors_of_kinds[kind]
                )
                remembered = _ERROR_KEPT * errors[step] if errors[step] < _UNSEEN else 0.0
                errors[step] = max(error, remembered)
                if error > EASY:
                    update(weights, features, scores, action, lateness)
            advance(state, action, reading, slots, cells.sound_classes)
    return len(course.visits)


@inline
def _kind_of(state: State, here: Environment, action: int) -> int:
    """Steps are of one kind if they do the same thing, to the same letter, in the same place."""
    place = mix(mix(mix(state.morph, state.last_action), here.from_start), here.to_end)
    return mix(mix(place, here.ahead[0]), action) % _N_KINDS


@inner
def update(
    weights: Weights, features: Records, probabilities: np.ndarray, right: int, lateness: float
) -> None:
    """Make the action `right` likelier. This overwrites `probabilities`.

    To stay sparse, a feature gets new weights only for that action and the likeliest wrong one.
    """
    entries = weights.entries
    gradient = probabilities
    wrong = 0
    for action in range(len(gradient)):
        gradient[action] = (action == right) - probabilities[action]
        if gradient[action] < gradient[wrong]:
            wrong = action

    for n in range(len(features)):
        key, hinted = features[n].key, features[n].hinted
        first, end = store.span(features[n].block)
        if hinted != NO_ACTION:
            if first < end or abs(gradient[hinted]) > _NEW_WEIGHT:
                entry = first if first < end else store.add_entry(weights, key, 0)
                _move(entries, entry, gradient[hinted], _HINT_RATE, lateness)
            continue
        has_right = has_wrong = False
        for entry in range(first, end):
            its_action = np.uint32(entries[entry, ACTION])
            has_right |= its_action == right
            has_wrong |= its_action == wrong
            if abs(gradient[its_action]) > _NEGLIGIBLE:
                _move(entries, entry, gradient[its_action], _RATE, lateness)
        for action, has_weight in ((right, has_right), (wrong, has_wrong)):
            if abs(gradient[action]) > _NEW_WEIGHT and not has_weight:
                entry = store.add_entry(weights, key, action)
                _move(entries, entry, gradient[action], _RATE, lateness)


@inline
def _move(entries: np.ndarray, entry: int, gradient: float, rate: float, lateness: float) -> None:
    """One step of AdaGrad for one weight."""
    entries[entry, SQUARED_GRADIENTS] += gradient * gradient
    spread = np.sqrt(entries[entry, SQUARED_GRADIENTS] + _FIRST_SQUARES)
    change = np.float32(rate) * gradient / spread
    entries[entry, WEIGHT] += change
    entries[entry, LATE_CHANGES] += change * np.float32(lateness)
