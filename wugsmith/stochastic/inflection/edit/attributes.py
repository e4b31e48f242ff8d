"""The attributes of a step: all that the experts can see when they choose an action.

An attribute is a whole number: a count, a letter, or the key (hash) of a sequence. The attributes
form four numpy records, so kernels read and set them by name, as in `state.slot`. One with a size
above 1 is a series, nearest or shortest first: `state.output[0]` is the last letter written.

The experts see the four records side by side as one row of numbers, followed by a 0 or 1 for
each common tag. `columns` finds attributes in that row.

The *shape* of a sequence of letters is that sequence without accents and with all vowels alike,
so that Turkish `lar` and `ler` have one shape.
"""

import re
from typing import TypeAlias

import numpy as np

from wugsmith.kernels import Record

# For annotations. Each is one record of the dtype of the same name.
State: TypeAlias = Record
Environment: TypeAlias = Record


def _record(sizes: dict[str, int]) -> np.dtype:
    return np.dtype([(name, np.int64, () if n == 1 else (n,)) for name, n in sizes.items()])


# What the actions so far have done. `state.py` fills it.
STATE = _record(
    {
        "position": 1,  # how many letters of the lemma have been read
        "n_written": 1,  # the length of the output
        "n_slots_passed": 1,
        "derivation": 1,  # all the actions
        "last_action": 1,
        "run": 1,  # the edits since the last copy, or 0
        "n_inserted": 1,  # how many of them are insertions
        "last_run": 1,  # the run before this one
        "earlier_runs": 1,  # all the runs before this one
        "n_copied": 1,  # letters copied since the last run
        "n_vowels_copied": 1,  # the vowels among them
        "n_vowels_inserted": 1,  # in all runs
        "slot": 1,
        "next_slot": 1,
        "morph": 1,  # the slot, and the edits in it since the last copy
        "morph_shape": 1,
        "morph_length": 1,  # how many letters it has
        "last_morph_shape": 1,  # of the last morph that was not empty
        "last_filled_slot": 1,  # the slot of that morph
        "last_sound": 1,  # the class of the last letter written
        "last_two_sounds": 1,  # the broad classes of the last two
        "inserted_shape": 5,  # of the last 1, 2, ... letters inserted in this run
        "inserted_skeleton": 3,  # the broad classes of the last 1, 2, ... inserted in any run
        "inserted": 2,  # the last letters inserted in any run, without accents
        "wrote_double": 1,  # whether the last two letters written are the same
        "copy_would_double": 1,  # whether the next letter is the last written; see `load_state`
        "output": 6,  # the last letters written
        "output_vowel": 2,  # the last vowels written, each with its accents
        "deleted": 2,  # the last letters deleted
    }
)

# The lemma, as seen from one position in it. `environment.py` fills it.
ENVIRONMENT = _record(
    {
        "ahead": 6,  # the letter to be read, and those after it
        "behind": 3,  # the letters already read
        "string_ahead": 3,  # the next 2, 3, ... letters together
        "beginning": 3,  # the lemma's first 1, 2, ... letters together
        "ending": 5,  # its last 1, 2, ... letters together
        "vowel_ahead": 2,  # the next vowels
        "from_start": 1,  # in letters
        "to_end": 1,
        "zone": 1,  # at the start, inside, near the end or at the end
        "n_vowels_behind": 1,
        "n_vowels_ahead": 1,
        "sound_ahead": 3,  # the classes of the letter to be read, and of those after it
        "sound_behind": 1,
        "doubles": 1,  # which neighbouring letters around the position are the same
        "skeleton_around": 1,  # the pattern of consonants and vowels around the position
        "skeleton_ahead": 1,  # the same from here to the end
        "skeleton": 1,  # the same for the whole lemma
        "melody": 1,  # the lemma's vowels, with a blank for each consonant
        "last_two_vowels": 1,
        "n_words_ahead": 1,  # for lemmas with spaces
        "length": 1,
        "n_syllables": 1,
        # These three are `sounds.Harmony`, and are the same in both directions.
        "back": 1,
        "round": 1,
        "back_past_neutral": 1,
    }
)

# The bundle as a whole. `encoding.py` fills it, and `habits.py` explains all but the first.
WHOLE_BUNDLE = _record(
    {
        "bundle": 1,  # all its tags together
        "usual_prefix": 1,
        "usual_suffix": 1,
        "usual_suffix_letter": 1,
        "usual_suffix_sound": 1,
        "usual_suffix_skeleton": 1,
        "usual_is_lemma": 1,
    }
)

# One echo or sibling. `features.py` fills it for each in turn, and the trees do not see it.
HINT = _record(
    {
        "echoed": 1,  # the attribute whose letter the echo repeats
        "sibling_rank": 1,  # 0 for the sibling whose bundle is nearest
        "sibling_distance": 1,  # how many tags only one of the two bundles has
        "differing_tags": 1,  # all those tags
        "differing_tag": 1,  # each of them in turn
        "sibling_edits": 1,  # all that the sibling does at this position
        "sibling_match": 1,  # how well its insertions here agree with ours so far
        "sibling_action": 1,  # its next action
        "sibling_action_type": 1,  # the same, with all insertions alike
    }
)


def _names(record: np.dtype) -> list[str]:
    names = []
    for name in record.names or ():
        shape = record[name].shape
        names += [f"{name}[{n}]" for n in range(shape[0])] if shape else [name]
    return names


NAMES = _names(STATE) + _names(ENVIRONMENT) + _names(WHOLE_BUNDLE) + _names(HINT)
# The column at which each part of the row starts, after the state.
ENVIRONMENT_START = len(_names(STATE))
BUNDLE_START = ENVIRONMENT_START + len(_names(ENVIRONMENT))
HINT_START = BUNDLE_START + len(_names(WHOLE_BUNDLE))
TAGS_START = len(NAMES)


def columns(names: str) -> list[int]:
    """Where attributes lie in the row. `ahead[:2]` is short for `ahead[0] ahead[1]`.

    >>> [NAMES[column] for column in columns("zone ahead[:2] output[4:]")]
    ['zone', 'ahead[0]', 'ahead[1]', 'output[4]', 'output[5]']
    """
    found: list[int] = []
    for name in names.split():
        members = [name]
        if part := re.fullmatch(r"(\w+)\[(\d*):(\d*)\]", name):
            series, first, end = part.groups()
            size = sum(other.startswith(f"{series}[") for other in NAMES)
            members = [f"{series}[{n}]" for n in range(int(first or 0), int(end or size))]
        if not members or not set(members) <= set(NAMES):
            raise KeyError(f"{name} is not among the attributes in {__name__}")
        found += map(NAMES.index, members)
    return found
