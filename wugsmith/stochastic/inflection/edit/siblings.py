"""Hints from the lemma's other forms.

Each known form votes for the action that it took at the same place. The model learns how far
to trust a vote from the features in which that form differs from the one being built.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import inline, leaf
from wugsmith.stochastic.inflection.edit.hashing import mix, seed_for
from wugsmith.stochastic.inflection.edit.letters import FIRST_LETTER
from wugsmith.stochastic.inflection.edit.state import INSERTED, OUT, POSITION
from wugsmith.stochastic.inflection.ragged import Ragged, row

MOST = 6
MOST_DIFFERENCES = 6
_MOST_COMPARED = 200
# Columns of the table of siblings.
ROW, DISTANCE, DIFFERENCE, DIFFERENCES = range(4)


class Known(NamedTuple):
    """The training rows."""

    paradigms: Ragged  # The rows of each lemma.
    tags: np.ndarray  # The bundle of each row.
    derivations: Ragged  # Its actions, without NEXT.


class Siblings(NamedTuple):
    table: np.ndarray  # (MOST, DIFFERENCES + MOST_DIFFERENCES), nearest first
    steps: np.ndarray  # (MOST, position): where each one's actions at a position start


def room_for_siblings(longest: int) -> Siblings:
    table = np.zeros((MOST + 1, DIFFERENCES + MOST_DIFFERENCES), np.int64)
    return Siblings(table, np.zeros((MOST, longest + 2), np.int64))


@inline
def _compare(mine: np.ndarray, theirs: np.ndarray, found: np.ndarray) -> None:
    """List the features that only one of two sorted bundles has; mine are negated."""
    i = j = distance = difference = 0
    while i < len(mine) or j < len(theirs):
        if i < len(mine) and j < len(theirs) and mine[i] == theirs[j]:
            i, j = i + 1, j + 1
            continue
        if j == len(theirs) or (i < len(mine) and mine[i] < theirs[j]):
            feature, i = -mine[i], i + 1
        else:
            feature, j = theirs[j], j + 1
        if distance < MOST_DIFFERENCES:
            found[DIFFERENCES + distance] = feature
        distance, difference = distance + 1, difference + feature
    found[DISTANCE], found[DIFFERENCE] = distance, difference


@leaf
def choose(
    known: Known, paradigm: int, skip: int, bundle: int, features: Ragged, siblings: Siblings
) -> int:
    """Keep those rows of the paradigm whose tags are nearest, and return how many."""
    rows, derivations = row(known.paradigms, paradigm), known.derivations
    table, count = siblings.table, 0
    for other in rows[:: 1 + len(rows) // _MOST_COMPARED]:
        if other == skip:
            continue
        table[count, ROW] = other
        _compare(row(features, bundle), row(features, known.tags[other]), table[count])
        place = count
        while place and table[place, DISTANCE] < table[place - 1, DISTANCE]:
            for column in range(table.shape[1]):
                table[place, column], table[place - 1, column] = (
                    table[place - 1, column],
                    table[place, column],
                )
            place -= 1
        count = min(count + 1, MOST)
    for sibling in range(count):
        other, position = table[sibling, ROW], 0
        siblings.steps[sibling, 0] = derivations.starts[other]
        for step in range(derivations.starts[other], derivations.starts[other + 1]):
            if derivations.values[step] < FIRST_LETTER:
                position += 1
                siblings.steps[sibling, position] = step + 1
    return count


@inline
def hint(
    siblings: Siblings, sibling: int, actions: np.ndarray, state: np.ndarray
) -> tuple[int, int, int]:
    """The sibling's next action, how well its insertions here match ours, and all its edits here.

    Where the two have parted ways, it is picked up again after the letters that we wrote last,
    or else at the same offset.
    """
    first, end = (
        siblings.steps[sibling, state[POSITION]],
        siblings.steps[sibling, state[POSITION] + 1],
    )
    edits = seed_for(-1)
    for step in range(first, end):
        edits = mix(edits, actions[step] + 1)
    inserted = state[INSERTED]
    if inserted == 0:
        return actions[first], 5, edits
    best, best_match = actions[first + inserted] if first + inserted < end else -1, 0
    for step in range(first + 1, end):
        match = 0
        while (
            match < min(inserted, step - first, 7)
            and actions[step - 1 - match] == state[OUT + match]
        ):
            match += 1
        if step - first == inserted and match == min(inserted, 7):
            return actions[step], 4, edits
        if match > best_match:
            best, best_match = actions[step], match
    return best, min(best_match, 3), edits
