"""The attributes that depend only on the lemma and on the position in it."""

import numpy as np

from wugsmith.hashing import mix
from wugsmith.kernels import Record, Records, inline, inner
from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.edit.alphabet import EDGE, broad_class, letter_at, sound_of
from wugsmith.stochastic.inflection.edit.attributes import Environment

AT_START, INSIDE, NEAR_END, AT_END = range(4)  # The zones.
_NEAR = 3  # Letters from the end.
_AROUND = 2  # How many letters to each side `skeleton_around` takes in.
_DOUBLES_AHEAD = 3  # How many pairs of letters ahead `doubles` takes in.
# Higher counts are not told apart from these.
_MOST_FROM_START, _MOST_TO_END, _MOST_VOWELS = 6, 8, 4


@inner
def describe(
    lemma: np.ndarray, harmony: Record, sound_classes: np.ndarray, environments: Records
) -> None:
    """Fill `environments[position]` for each letter of the lemma, and for the edge after it."""
    skeleton = melody = n_vowels = 0
    last_vowel = vowel_before = EDGE
    for letter in lemma:
        sound = sound_of(sound_classes, letter)
        is_vowel = sound == sounds.VOWEL
        skeleton = mix(skeleton, 1 + broad_class(sound))
        melody = mix(melody, 1 + letter * is_vowel)
        if is_vowel:
            n_vowels += 1
            vowel_before, last_vowel = last_vowel, letter

    # From the end backwards, so that what lies ahead has been counted.
    n_vowels_ahead = n_words_ahead = skeleton_ahead = 0
    for position in range(len(lemma), -1, -1):
        here = environments[position]
        sound = sound_of(sound_classes, letter_at(lemma, position))
        n_vowels_ahead += sound == sounds.VOWEL
        n_words_ahead += sound == sounds.EDGE
        skeleton_ahead = mix(skeleton_ahead, 1 + broad_class(sound))

        _note_letters(here, lemma, position)
        _note_sounds(here, lemma, position, sound_classes)
        here.from_start = min(position, _MOST_FROM_START)
        here.to_end = min(len(lemma) - position, _MOST_TO_END)
        here.zone = _zone(position, len(lemma))
        here.n_vowels_behind = min(n_vowels - n_vowels_ahead, _MOST_VOWELS)
        here.n_vowels_ahead = min(n_vowels_ahead, _MOST_VOWELS)
        here.n_words_ahead = n_words_ahead
        here.skeleton_ahead = skeleton_ahead

        here.skeleton = skeleton
        here.melody = melody
        here.last_two_vowels = mix(mix(0, vowel_before), last_vowel)
        here.length = len(lemma)
        here.n_syllables = min(n_vowels, _MOST_VOWELS)
        here.back = harmony.back
        here.round = harmony.round
        here.back_past_neutral = harmony.back_past_neutral


@inline
def _zone(position: int, length: int) -> int:
    if position == length:
        return AT_END
    if position == 0:
        return AT_START
    return NEAR_END if length - position <= _NEAR else INSIDE


@inline
def _note_letters(here: Environment, lemma: np.ndarray, position: int) -> None:
    for n in range(len(here.ahead)):
        here.ahead[n] = letter_at(lemma, position + n)
    for n in range(len(here.behind)):
        here.behind[n] = letter_at(lemma, position - 1 - n)
    here.doubles = here.behind[0] == here.ahead[0]
    for n in range(_DOUBLES_AHEAD):
        here.doubles = 2 * here.doubles + (here.ahead[n] == here.ahead[n + 1])
    _note_strings(here.string_ahead, mix(1, here.ahead[0]), lemma, position + 1, 1)
    _note_strings(here.beginning, 0, lemma, 0, 1)
    _note_strings(here.ending, 0, lemma, len(lemma) - 1, -1)


@inline
def _note_strings(series: np.ndarray, key: int, lemma: np.ndarray, first: int, step: int) -> None:
    """Fill a series with the keys of ever longer strings, read from `first` in steps of 1 or -1."""
    for n in range(len(series)):
        key = mix(key, letter_at(lemma, first + n * step))
        series[n] = key


@inline
def _note_sounds(
    here: Environment, lemma: np.ndarray, position: int, sound_classes: np.ndarray
) -> None:
    pattern = 0
    for place in range(position - _AROUND, position + _AROUND + 1):
        sound = sound_of(sound_classes, letter_at(lemma, place))
        pattern = pattern * sounds.N_CLASSES + broad_class(sound)
    here.skeleton_around = pattern

    here.sound_behind = sound_of(sound_classes, here.behind[0])
    for n in range(len(here.sound_ahead)):
        here.sound_ahead[n] = sound_of(sound_classes, here.ahead[n])

    place = position
    for n in range(len(here.vowel_ahead)):
        while place < len(lemma) and sound_of(sound_classes, lemma[place]) != sounds.VOWEL:
            place += 1
        here.vowel_ahead[n] = letter_at(lemma, place)
        place += 1
