"""Small numbers for the values of each attribute, so that the trees can count them in arrays."""

from typing import NamedTuple

import numpy as np

from wugsmith.hashing import EMPTY, KEY, VALUE, find, mix, new_table, seed_for
from wugsmith.kernels import inline
from wugsmith.stochastic.inflection.ragged import Ragged

_SMALL = 48  # A value below this is its own number, which saves looking it up.
_NO_ROOM = _SMALL  # The number of all the values that did not fit. They are not counted.
_MOST_NUMBERS = 1 << 14  # Of one attribute.
_MOST_KEYS = 1 << 17  # Of all attributes together.


class Numbering(NamedTuple):
    table: np.ndarray  # A hash table, from an attribute and its value to the number.
    n_keys: np.ndarray  # Only one number.
    n_numbers: np.ndarray  # Of each attribute.
    values: np.ndarray  # (number, attribute). Half of a key tells it apart too.
    counts: np.ndarray  # (number, attribute)


def new_numbering(n_attributes: int, n_steps: int) -> Numbering:
    shape = min(_NO_ROOM + 1 + n_steps, _MOST_NUMBERS), n_attributes
    values = np.zeros(shape, np.int32)
    values[:_SMALL] = np.arange(_SMALL)[:, None]
    return Numbering(
        table=new_table(2 * min(n_attributes * n_steps, _MOST_KEYS) - 1),
        n_keys=np.zeros(1, np.int64),
        n_numbers=np.full(n_attributes, _NO_ROOM + 1),
        values=values,
        counts=np.zeros(shape, np.int32),
    )


@inline
def number_of(numbering: Numbering, attribute: int, value: int) -> int:
    """Count the value, and return its number."""
    number = value
    if not 0 <= value < _SMALL:
        table, key = numbering.table, mix(seed_for(attribute), value)
        place = find(table, key)
        if table[place, KEY] == EMPTY:
            number = numbering.n_numbers[attribute]
            if number == len(numbering.values) or 2 * numbering.n_keys[0] == len(table):
                return _NO_ROOM
            table[place, KEY], table[place, VALUE] = key, number
            numbering.values[number, attribute] = value
            numbering.n_numbers[attribute] += 1
            numbering.n_keys[0] += 1
        number = table[place, VALUE]
    numbering.counts[number, attribute] += 1
    return number


def listed(numbering: Numbering) -> tuple[Ragged, Ragged]:
    """For each attribute, the value that each number stands for; and how often that was seen."""
    sizes = numbering.n_numbers
    starts = np.append(0, np.cumsum(sizes))
    attributes = np.repeat(np.arange(len(sizes)), sizes)
    numbers = np.arange(starts[-1]) - starts[attributes]
    values, counts = numbering.values[numbers, attributes], numbering.counts[numbers, attributes]
    return Ragged(values, starts), Ragged(counts, starts)
