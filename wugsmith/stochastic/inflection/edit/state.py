"""The state of a derivation: how each action changes it, and which actions it allows."""

import numpy as np

from wugsmith.hashing import mix
from wugsmith.kernels import Records, inline, inner
from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.edit.alphabet import (
    ANY_VOWEL,
    COPY,
    DELETE,
    EDGE,
    NEXT_SLOT,
    broad_class,
    sound_of,
)
from wugsmith.stochastic.inflection.edit.attributes import STATE, State

STEM_SLOT = 0  # The slot in which letters are copied. Any other slot is the key of its name.
NO_SLOT = -1  # What follows the last slot.
_MOST_COPIED, _LONGEST_MORPH, _MOST_VOWELS = 4, 3, 3  # Higher counts are not told apart from these.
_BLANK = np.zeros(1, STATE)


@inline
def start(states: Records, slots: np.ndarray) -> None:
    """Make the first of `states` the state before any action. `slots` are those of the bundle."""
    states[0] = _BLANK[0]
    _enter_slot(states[0], slots)


@inner
def advance(
    state: State, action: int, reading: int, slots: np.ndarray, sound_classes: np.ndarray
) -> None:
    """Take an action. `reading` is the lemma's letter at the state's position."""
    state.last_action = action
    state.derivation = mix(state.derivation, action + 1)
    if action == NEXT_SLOT:
        if state.morph_length:
            state.last_morph_shape = state.morph_shape
            state.last_filled_slot = state.slot
        state.n_slots_passed += 1
        _enter_slot(state, slots)
    elif action == DELETE:
        _delete(state, reading)
    elif action == COPY:
        sound = sound_of(sound_classes, reading)
        _end_run(state)
        state.position += 1
        state.n_copied = min(state.n_copied + 1, _MOST_COPIED)
        state.n_vowels_copied = _with_vowel(state.n_vowels_copied, sound)
        _write(state, reading, sound)
    else:
        sound = sound_of(sound_classes, action)
        _insert(state, action, sound)
        _write(state, action, sound)


@inline
def may_copy(state: State, reading: int) -> bool:
    """Letters are copied in the stem's slot, and the word ends in the last slot."""
    if reading == EDGE:
        return state.next_slot == NO_SLOT
    return state.slot == STEM_SLOT


@inline
def may_delete(state: State, reading: int) -> bool:
    """Letters are deleted in the stem's slot, and before any is inserted there.

    So each alignment has only one derivation. And from the right, a suffix is written first, and
    can condition a deletion, as the vowel of a Turkish suffix does that of a final k.
    """
    return reading != EDGE and state.slot == STEM_SLOT and state.morph_length == 0


@inline
def may_leave_slot(state: State, reading: int) -> bool:
    """The stem's slot is left only once the whole lemma has been read."""
    return state.next_slot != NO_SLOT and (state.slot != STEM_SLOT or reading == EDGE)


@inline
def _enter_slot(state: State, slots: np.ndarray) -> None:
    number = state.n_slots_passed
    state.slot = state.morph = state.morph_shape = slots[number]
    state.next_slot = slots[number + 1] if number + 1 < len(slots) else NO_SLOT
    state.morph_length = 0


@inline
def _delete(state: State, letter: int) -> None:
    deletion = -letter  # As an edit, it must differ from the insertion of that letter.
    state.position += 1
    state.run = mix(state.run, deletion)
    state.morph = mix(state.morph, deletion)
    state.morph_shape = mix(state.morph_shape, deletion)
    _push(state.deleted, letter)


@inline
def _insert(state: State, letter: int, sound: int) -> None:
    state.n_inserted += 1
    state.morph_length = min(state.morph_length + 1, _LONGEST_MORPH)
    state.run = mix(state.run, letter)
    state.morph = mix(state.morph, letter)
    if sound != sounds.ACCENT:
        shape = ANY_VOWEL if sound == sounds.VOWEL else letter
        state.morph_shape = mix(state.morph_shape, shape)
        state.n_vowels_inserted = _with_vowel(state.n_vowels_inserted, sound)
        _push(state.inserted, letter)
        _extend(state.inserted_shape, shape)
        _extend(state.inserted_skeleton, broad_class(sound))


@inline
def _end_run(state: State) -> None:
    """A copy ends the run of edits, if there is one, and the morph."""
    if state.run:
        state.last_run = state.run
        state.earlier_runs = mix(state.earlier_runs, state.run)
        state.n_copied = state.n_vowels_copied = 0
    state.run = state.n_inserted = 0
    state.morph = state.morph_shape = state.morph_length = 0
    state.last_morph_shape = state.last_filled_slot = 0
    for n in range(len(state.inserted_shape)):
        state.inserted_shape[n] = 0


@inline
def _write(state: State, letter: int, sound: int) -> None:
    """Add a copied or inserted letter to the output."""
    state.n_written += 1
    state.wrote_double = letter == state.output[0]
    _push(state.output, letter)
    if sound == sounds.VOWEL:
        _push(state.output_vowel, letter)
    if sound != sounds.ACCENT:
        before = broad_class(state.last_sound)
        state.last_two_sounds = before * sounds.N_CLASSES + broad_class(sound)
        state.last_sound = sound
    elif state.last_sound == sounds.VOWEL:
        state.output_vowel[0] = mix(state.output_vowel[0], letter)


@inline
def _with_vowel(count: int, sound: int) -> int:
    return min(count + (sound == sounds.VOWEL), _MOST_VOWELS)


@inline
def _extend(series: np.ndarray, letter: int) -> None:
    """Add a letter to a series that has the keys of the last 1, 2, 3, ... letters."""
    for n in range(len(series) - 1, 0, -1):
        series[n] = mix(series[n - 1], letter)
    series[0] = mix(0, letter)


@inline
def _push(series: np.ndarray, letter: int) -> None:
    """Put a letter first, and move the others back. The last one drops out."""
    for n in range(len(series) - 1, 0, -1):
        series[n] = series[n - 1]
    series[0] = letter
