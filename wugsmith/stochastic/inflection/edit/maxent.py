"""The MaxEnt expert: from the atoms of a step to features, and from those to action scores."""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import inline, leaf
from wugsmith.stochastic.inflection.edit import siblings as sib
from wugsmith.stochastic.inflection.edit import state as atom
from wugsmith.stochastic.inflection.edit import weights as store
from wugsmith.stochastic.inflection.edit.bundles import WHOLE_BUNDLE
from wugsmith.stochastic.inflection.edit.context import Context, Words
from wugsmith.stochastic.inflection.edit.hashing import mix, seed_for
from wugsmith.stochastic.inflection.edit.letters import COPY, FIRST_LETTER, NEXT
from wugsmith.stochastic.inflection.edit.weights import ACTION, PLACE, WEIGHT, Weights
from wugsmith.stochastic.inflection.ragged import Ragged, row

ANY = -1  # The target of an ordinary feature, which has a weight for each of several actions.
_MORPH, _ZONE, _SHAPE, _IN = map(atom.ATOMS.index, ["morph", "zone", "shape", "in0"])
# Letters that a step may repeat: gemination, vowel copy, reduplication and metathesis.
_ECHOES = tuple(
    map(
        atom.ATOMS.index, ["out1", "out2", "vowel1", "deleted1", "deleted2", "in0", "in1", "ahead1"]
    )
)


class Features(NamedTuple):
    """The templates, and working memory for one step."""

    templates: Ragged
    keys: np.ndarray
    targets: np.ndarray  # ANY, or the one action that a vote's single weight goes to
    places: np.ndarray
    scores: np.ndarray


def features_for(templates: Ragged, words: Words) -> Features:
    levels = templates.values[templates.starts[:-1]]
    most = words.bundles.reach.max(axis=0)[levels].sum() + 40 * (sib.MOST + 1)
    keys, targets, places = np.zeros((3, most), np.int64)
    return Features(templates, keys, targets, places, np.zeros(words.actions, np.float32))


@inline
def _note(features: Features, count: int, key: int, target: int) -> int:
    features.keys[count], features.targets[count] = key | 1, target
    return count + 1


@leaf
def list_features(
    words: Words, word: int, whole: bool, siblings: int, context: Context, features: Features
) -> int:
    """Fill `features.keys` and `features.targets`, and return how many there are."""
    atoms, bundle = context.atoms, words.tags[word]
    tags, reach = row(words.bundles.contexts, bundle), words.bundles.reach[bundle]
    members, starts = features.templates
    keys, targets, count = features.keys, features.targets, 0
    for template in range(len(starts) - 1):
        key = seed_for(template)
        for member in range(starts[template] + 1, starts[template + 1]):
            key = mix(key, atoms[members[member]])
        for tag in range(reach[members[starts[template]]]):
            keys[count], targets[count] = mix(key, tags[tag]) | 1, ANY
            count += whole | (tag != WHOLE_BUNDLE)

    zone, morph = atoms[_ZONE], atoms[_MORPH]
    for echo in _ECHOES:
        letter = atoms[echo]
        if FIRST_LETTER <= letter < len(features.scores):
            kind = mix(1000 + echo, zone << 20)
            for tag in range(1, 2 + whole):
                key = mix(kind, tags[tag])
                count = _note(features, count, mix(key, morph), letter)
                shaped = mix(mix(key, atoms[_SHAPE] << 20), atoms[atom.INSERTED])
                count = _note(features, count, shaped, letter)

    for sibling in range(siblings):
        about = context.siblings.table[sibling]
        action, match, edits = sib.hint(
            context.siblings, sibling, words.known.derivations.values, atoms
        )
        if sibling < 3:
            place = mix(mix(edits, morph), zone)
            count = _note(features, count, mix(place, tags[1]), ANY)
            count = _note(features, count, mix(place, about[sib.DIFFERENCE]), ANY)
            if whole:
                count = _note(features, count, mix(place, tags[WHOLE_BUNDLE]), ANY)
        if not 0 <= action < len(features.scores):
            continue
        if action == COPY and not atom.may_copy(atoms, atoms[_IN]):
            action = NEXT
        kind = mix(2000, ((match * 4 + zone) * 4 + min(action, FIRST_LETTER)) << 20)
        exact = mix(kind, action * 5000 + atoms[atom.OUT] + 1)
        for key in (
            mix(kind, min(about[sib.DISTANCE], 7) * 16 + sibling),
            mix(kind, tags[1]),
            mix(kind + 2, atoms[atom.SLOT]),
            mix(kind, about[sib.DIFFERENCE]),
            mix(exact, about[sib.DIFFERENCE]),
            exact,
        ):
            count = _note(features, count, key, action)
        for n in range(min(about[sib.DISTANCE], sib.MOST_DIFFERENCES)):
            count = _note(features, count, mix(kind + 1, about[sib.DIFFERENCES + n]), action)
            count = _note(features, count, mix(exact + 1, about[sib.DIFFERENCES + n]), action)
    return count


@leaf
def add_weights(weights: Weights, count: int, features: Features) -> None:
    """Set `features.scores` to each action's summed weights."""
    slots, entries = weights.slots, weights.entries
    keys, targets, places, scores = (
        features.keys,
        features.targets,
        features.places,
        features.scores,
    )
    for feature in range(count):
        store.prefetch(slots, store.home(slots, keys[feature]))
    for feature in range(count):
        places[feature] = slots[store.find(slots, keys[feature]), PLACE]
        store.prefetch(entries, store.span(places[feature])[0])
    scores[:] = 0
    for feature in range(count):
        first, end = store.span(places[feature])
        if targets[feature] == ANY:
            for entry in range(first, end):
                scores[np.uint32(entries[entry, ACTION])] += entries[entry, WEIGHT]
        elif first < end:
            scores[targets[feature]] += entries[first, WEIGHT]


@leaf
def normalise(scores: np.ndarray, atoms: np.ndarray, classes: np.ndarray) -> None:
    """Turn scores into the probabilities of the actions that are possible."""
    # A letter that training did not have is kept.
    atom.forbid(atoms, atoms[_IN], atoms[_IN] < len(classes), scores)
    top, total = scores[COPY], np.float32(0)
    for score in scores:
        top = max(top, score)
    for action in range(len(scores)):
        scores[action] = np.exp(scores[action] - top)
        total += scores[action]
    for action in range(len(scores)):
        scores[action] /= total
