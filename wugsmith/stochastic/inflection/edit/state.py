"""What the transducer can see when it chooses an action: a row of named atoms."""

import numpy as np

from wugsmith.kernels import inline, leaf
from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.edit.hashing import mix
from wugsmith.stochastic.inflection.edit.letters import COPY, DELETE, EDGE, NEXT


def _series(name: str, first: int, last: int) -> list[str]:
    return [f"{name}{n}" for n in range(first, last + 1)]


# These depend on the actions taken so far.
DERIVATION = [
    "position",
    "written",  # the length of the output
    "turn",  # how many slots have been left behind
    "path",  # all the actions
    "action",  # the last one
    "run",  # the edits since the last copy
    "inserted",  # how many of them are insertions
    "previous",  # the run before this one
    "history",  # all earlier runs
    "gap",  # letters copied since the previous run, up to 4
    "slot",
    "next_slot",
    "morph",  # the slot, and the edits in it since the last copy
    "morph_shape",  # the same, with all vowels alike
    "filled",  # how many letters the slot holds, up to 3
    "last_morph",  # the shape of the last morph that was not empty
    "last_slot",  # and its slot
    "run_shape",
    "sound",  # the class of the last letter written
    "sounds",  # and of the last two
    *_series("tail", 1, 5),  # the shape of the last n letters inserted
    *_series("out", 1, 7),  # the last letters written
    *_series("vowel", 1, 3),  # the last vowels written, with their accents
    *_series("deleted", 1, 2),  # the last letters deleted
]
# These depend only on the lemma and the position in it.
LEMMA = [
    *_series("in", 0, 6),  # the letter to be read, and those after it
    *_series("back", 1, 4),  # the letters already read
    *_series("next", 2, 4),  # the next n letters
    *_series("first", 1, 5),  # the lemma's first n letters
    *_series("last", 1, 6),  # its last n letters
    *_series("ahead", 1, 2),  # the next vowels
    "from_start",
    "to_end",
    "zone",  # at the start, inside, near the end or at the end
    "vowels_behind",
    "vowels_ahead",
    "in_sound",
    "shape",  # consonants and vowels around the position
    "shape_ahead",  # consonants and vowels up to the end
    "skeleton",  # consonants and vowels of the whole lemma
    "melody",  # its vowels, with a blank for each consonant
    "last_vowels",
    "words_ahead",
    "length",
    "syllables",
]
TRAITS = ["back", "round", "harmony"]  # Of the lemma's last vowels, whichever way it is read.
ATOMS = DERIVATION + LEMMA + TRAITS

POSITION, WRITTEN, TURN, PATH, ACTION, RUN, INSERTED, PREVIOUS, HISTORY, GAP = range(10)
SLOT, NEXT_SLOT, MORPH, MORPH_SHAPE, FILLED, LAST_MORPH, LAST_SLOT, RUN_SHAPE = range(10, 18)
SOUND, SOUNDS, TAIL, OUT, VOWEL, DELETED = map(
    DERIVATION.index, ["sound", "sounds", "tail1", "out1", "vowel1", "deleted1"]
)
IN, BACK, COMING, FIRST, LAST, AHEAD = map(
    LEMMA.index, ["in0", "back1", "next2", "first1", "last1", "ahead1"]
)
FROM_START, TO_END, ZONE, VOWELS_BEHIND, VOWELS_AHEAD, IN_SOUND, SHAPE = range(AHEAD + 2, AHEAD + 9)
SHAPE_AHEAD, SKELETON, MELODY, LAST_VOWELS, WORDS_AHEAD, LENGTH, SYLLABLES = range(
    SHAPE + 1, len(LEMMA)
)
STATE_SIZE, VIEW_SIZE = len(DERIVATION), len(LEMMA)
FIRST_TRAIT, FIRST_FACET = STATE_SIZE + VIEW_SIZE, len(ATOMS)
STEM = 0  # The slot in which letters are copied.


@inline
def sound_of(classes: np.ndarray, letter: int) -> int:
    return classes[letter] if letter < len(classes) else sounds.OTHER


@inline
def _letter_at(lemma: np.ndarray, position: int) -> int:
    return lemma[position] if 0 <= position < len(lemma) else EDGE


@inline
def _kind(sound: int) -> int:
    return min(sound, sounds.VOICELESS)  # All consonants alike.


@leaf
def look_at(lemma: np.ndarray, classes: np.ndarray, views: np.ndarray) -> None:
    """Fill `views[position]` with the lemma's atoms, for each position up to its end."""
    size = len(lemma)
    skeleton = melody = last_vowels = total = 0
    for letter in lemma:
        sound = sound_of(classes, letter)
        vowel = sound == sounds.VOWEL
        skeleton, melody = mix(skeleton, 1 + _kind(sound)), mix(melody, 1 + letter * vowel)
        if vowel:
            total, last_vowels = total + 1, (last_vowels << 15 | letter) & ((1 << 30) - 1)
    ahead1 = ahead2 = vowels_ahead = shape_ahead = words_ahead = 0
    for position in range(size, -1, -1):
        view, letter = views[position], _letter_at(lemma, position)
        sound = sound_of(classes, letter)
        if sound == sounds.VOWEL:
            ahead1, ahead2, vowels_ahead = letter, ahead1, vowels_ahead + 1
        shape_ahead = mix(shape_ahead, 1 + _kind(sound))
        words_ahead += sound == sounds.EDGE
        for n in range(7):
            view[IN + n] = _letter_at(lemma, position + n)
        for n in range(4):
            view[BACK + n] = _letter_at(lemma, position - 1 - n)
        coming, first, last, shape = mix(1, letter), 0, 0, 0
        for n in range(3):
            view[COMING + n] = coming = mix(coming, view[IN + 1 + n])
        for n in range(5):
            view[FIRST + n] = first = mix(first, _letter_at(lemma, n))
        for n in range(6):
            view[LAST + n] = last = mix(last, _letter_at(lemma, size - 1 - n))
        for n in range(position - 2, position + 3):
            shape = 4 * shape + _kind(sound_of(classes, _letter_at(lemma, n)))
        view[AHEAD], view[AHEAD + 1] = ahead1, ahead2
        view[FROM_START], view[TO_END] = min(position, 6), min(size - position, 8)
        view[ZONE] = 3 if position == size else 0 if position == 0 else 1 + (size - position < 4)
        view[VOWELS_BEHIND], view[VOWELS_AHEAD] = min(total - vowels_ahead, 4), min(vowels_ahead, 4)
        view[IN_SOUND], view[SHAPE], view[SHAPE_AHEAD] = sound, shape, shape_ahead
        view[SKELETON], view[MELODY], view[LAST_VOWELS] = skeleton, melody, last_vowels
        view[WORDS_AHEAD], view[LENGTH], view[SYLLABLES] = words_ahead, size, min(total, 4)


@inline
def _push(state: np.ndarray, first: int, size: int, letter: int) -> None:
    for n in range(size - 1, 0, -1):
        state[first + n] = state[first + n - 1]
    state[first] = letter


@inline
def _enter_slot(state: np.ndarray, slots: np.ndarray) -> None:
    turn = state[TURN]
    state[SLOT] = state[MORPH] = state[MORPH_SHAPE] = slots[turn]
    state[NEXT_SLOT], state[FILLED] = slots[turn + 1] if turn + 1 < len(slots) else -1, 0


@leaf
def start(state: np.ndarray, slots: np.ndarray) -> None:
    state[:] = 0
    _enter_slot(state, slots)


@inline
def may_copy(state: np.ndarray, reading: int) -> bool:
    """Letters are copied in the stem's slot, and the word ends in the last."""
    return state[NEXT_SLOT] == -1 if reading == EDGE else state[SLOT] == STEM


@inline
def forbid(state: np.ndarray, reading: int, deletable: bool, scores: np.ndarray) -> None:
    """Rule out the actions that no derivation takes here."""
    if not may_copy(state, reading):
        scores[COPY] = -np.inf
    if reading == EDGE or state[ACTION] > DELETE or not deletable:
        scores[DELETE] = -np.inf
    if state[NEXT_SLOT] == -1 or (state[SLOT] == STEM and reading != EDGE):
        scores[NEXT] = -np.inf


@leaf
def advance(
    state: np.ndarray, action: int, reading: int, slots: np.ndarray, classes: np.ndarray
) -> None:
    """Take an action, with the letter `reading` under the head."""
    state[ACTION], state[PATH] = action, mix(state[PATH], action + 1)
    if action == NEXT:
        if state[FILLED]:
            state[LAST_MORPH], state[LAST_SLOT] = state[MORPH_SHAPE], state[SLOT]
        state[TURN] += 1
        _enter_slot(state, slots)
        return
    if action == DELETE:
        state[POSITION] += 1
        for edits in (RUN, MORPH, MORPH_SHAPE):
            state[edits] = mix(state[edits], -reading)
        _push(state, DELETED, 2, reading)
        return
    letter = reading if action == COPY else action
    sound = sound_of(classes, letter)
    if action == COPY:
        if state[RUN]:
            state[PREVIOUS], state[GAP] = state[RUN], 0
            state[HISTORY] = mix(state[HISTORY], state[RUN])
        state[POSITION] += 1
        state[GAP] = min(state[GAP] + 1, 4)
        for edits in (RUN, RUN_SHAPE, INSERTED, MORPH, MORPH_SHAPE, FILLED, LAST_MORPH, LAST_SLOT):
            state[edits] = 0
        state[TAIL : TAIL + 5] = 0
    else:
        state[INSERTED], state[FILLED] = state[INSERTED] + 1, min(state[FILLED] + 1, 3)
        state[RUN], state[MORPH] = mix(state[RUN], action), mix(state[MORPH], action)
        if sound != sounds.ACCENT:
            shape = 1 if sound == sounds.VOWEL else action
            state[RUN_SHAPE] = mix(state[RUN_SHAPE], shape)
            state[MORPH_SHAPE] = mix(state[MORPH_SHAPE], shape)
            for n in range(4, 0, -1):
                state[TAIL + n] = mix(state[TAIL + n - 1], shape)
            state[TAIL] = mix(0, shape)
    state[WRITTEN] += 1
    _push(state, OUT, 7, letter)
    if sound == sounds.VOWEL:
        _push(state, VOWEL, 3, letter)
    if sound != sounds.ACCENT:
        state[SOUND], state[SOUNDS] = sound, 8 * _kind(state[SOUND]) + _kind(sound)
    elif state[SOUND] == sounds.VOWEL:
        state[VOWEL] = mix(state[VOWEL], letter)
