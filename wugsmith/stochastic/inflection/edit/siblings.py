"""Hints from siblings, the other forms of a lemma that training had.

Each sibling hints at the action that it took at the same place. The model learns how far to trust
a hint from the tags in which that form differs from the one being built.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.hashing import mix, seed_for
from wugsmith.kernels import Record, Records, inline, inner
from wugsmith.stochastic.inflection.edit.alphabet import COPY, DELETE
from wugsmith.stochastic.inflection.edit.attributes import State
from wugsmith.stochastic.inflection.edit.state import STEM_SLOT
from wugsmith.stochastic.inflection.ragged import Ragged, row

MOST_SIBLINGS = 6
MOST_DIFFERING_TAGS = 6  # That are listed one by one.
_MOST_COMPARED = 200  # A larger paradigm is sampled, to bound the time.
NO_PARADIGM = NO_ROW = NO_ACTION = -1

# How well a sibling's insertions at a position agree with ours. Below these two, it is the number
# of our last letters that the sibling has too.
_ALL_AGREE, _NONE_YET = 4, 5

_SIBLING = np.dtype(
    [
        ("row", np.int64),  # In the training data.
        ("distance", np.int64),  # How many tags only one of the two bundles has.
        ("all_differing", np.int64),  # One key for all those tags.
        ("differing", np.int64, (MOST_DIFFERING_TAGS,)),  # The key of each; ours are negated.
    ]
)


class KnownForms(NamedTuple):
    """The training rows that may be siblings of some cells."""

    paradigm_of: np.ndarray  # For each cell, the number of its paradigm or NO_PARADIGM.
    paradigms: Ragged  # The training rows of each lemma.
    bundle_of: np.ndarray  # For each training row.
    derivations: Ragged  # For each training row, without NEXT_SLOT.


class Siblings(NamedTuple):
    """Working memory for the siblings of one cell."""

    nearest: Records  # Records, nearest first. The last is room for a newcomer.
    starts: np.ndarray  # (sibling, position): where its actions at that position start


def new_siblings(longest_lemma: int) -> Siblings:
    n_positions = longest_lemma + 1
    return Siblings(
        nearest=np.zeros(MOST_SIBLINGS + 1, _SIBLING),
        starts=np.zeros((MOST_SIBLINGS, n_positions + 1), np.int64),
    )


@inner
def choose_siblings(
    known: KnownForms, cell: int, bundle: int, tags: Ragged, left_out: int, siblings: Siblings
) -> int:
    """Keep the rows of the cell's paradigm whose bundles are nearest, and return how many.

    `tags` are those of each bundle. In training, the row `left_out` is the answer itself.
    """
    if known.paradigm_of[cell] == NO_PARADIGM:
        return 0
    rows = row(known.paradigms, known.paradigm_of[cell])
    nearest = siblings.nearest
    spare = len(nearest) - 1
    count = 0
    for other in rows[:: 1 + len(rows) // _MOST_COMPARED]:
        if other == left_out:
            continue
        newcomer = nearest[spare]
        newcomer.row = other
        _compare(row(tags, bundle), row(tags, known.bundle_of[other]), newcomer)
        rank = count
        while rank and newcomer.distance < nearest[rank - 1].distance:
            if rank < spare:
                nearest[rank] = nearest[rank - 1]
            rank -= 1
        if rank < spare:
            nearest[rank] = newcomer
        count = min(count + 1, spare)
    for rank in range(count):
        _find_positions(known.derivations, nearest[rank].row, siblings.starts[rank])
    return count


@inline
def _compare(ours: np.ndarray, theirs: np.ndarray, sibling: Record) -> None:
    """Note the tags that only one of two sorted bundles has."""
    sibling.distance = sibling.all_differing = 0
    i = j = 0
    while i < len(ours) or j < len(theirs):
        if i < len(ours) and j < len(theirs) and ours[i] == theirs[j]:
            i += 1
            j += 1
            continue
        if j == len(theirs) or (i < len(ours) and ours[i] < theirs[j]):
            tag = -ours[i]
            i += 1
        else:
            tag = theirs[j]
            j += 1
        if sibling.distance < len(sibling.differing):
            sibling.differing[sibling.distance] = tag
        sibling.distance += 1
        sibling.all_differing += tag


@inline
def _find_positions(derivations: Ragged, number: int, starts: np.ndarray) -> None:
    """Note where a derivation's actions at each position of the lemma start."""
    position = 0
    starts[0] = derivations.starts[number]
    for step in range(derivations.starts[number], derivations.starts[number + 1]):
        action = derivations.values[step]
        if action in (COPY, DELETE):
            position += 1
            starts[position] = step + 1


@inline
def steps_at(derivations: Ragged, starts: np.ndarray, state: State) -> tuple[int, int]:
    """The first of a sibling's steps at our position, and the one after the last."""
    position = state.position
    # Having no slots, it deletes before it writes a prefix, and we after.
    while state.slot != STEM_SLOT and derivations.values[starts[position]] == DELETE:
        position += 1
    return starts[position], starts[position + 1]


@inline
def edits_key(actions: np.ndarray) -> int:
    """One key for all that a sibling does at a position."""
    key = seed_for(-1)
    for action in actions:
        key = mix(key, action + 1)
    return key


@inline
def next_action(actions: np.ndarray, state: State) -> tuple[int, int]:
    """A sibling's next action, and how well its insertions so far agree with ours.

    `actions` are its actions at our position. Where the two have parted ways, it is picked up
    again after the letters that we wrote last, or else after as many letters as we inserted.
    """
    n_inserted = state.n_inserted
    if n_inserted == 0:
        return actions[0], _NONE_YET
    comparable = min(n_inserted, len(state.output))
    best_action = actions[n_inserted] if n_inserted < len(actions) else NO_ACTION
    most_shared = 0
    for step in range(1, len(actions)):
        shared = 0
        while shared < min(comparable, step) and actions[step - 1 - shared] == state.output[shared]:
            shared += 1
        if step == n_inserted and shared == comparable:
            return actions[step], _ALL_AGREE
        if shared > most_shared:
            best_action, most_shared = actions[step], shared
    return best_action, min(most_shared, _ALL_AGREE - 1)
