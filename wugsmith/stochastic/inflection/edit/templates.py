"""The features of the MaxEnt expert.

A template names a few attributes, and the levels of conditions to cross them with. For `N;PL;ABL`,
`Template("morph ahead[0]", last=TAG)` gives five features at each step: this morph before this
letter in any bundle, in a noun, in `N;PL;ABL`, with `PL`, and with `ABL`.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.hashing import key_of
from wugsmith.kernels import Records
from wugsmith.stochastic.inflection.edit.attributes import columns
from wugsmith.stochastic.inflection.edit.bundles import (
    ALWAYS,
    BUNDLE,
    PART_OF_SPEECH,
    TAG,
    TAG_PAIR,
)
from wugsmith.stochastic.inflection.ragged import offsets


class Template(NamedTuple):
    attributes: str
    first: int = ALWAYS  # The first and the last level of conditions; see `bundles.py`.
    last: int = BUNDLE


# Each of these features has its own weight for each action. The local ones see only the morph, the
# lemma and the bundle, so that derivations which differ elsewhere can share their sum.
LOCAL = [
    Template("morph zone", last=TAG_PAIR),
    # What a single tag does, wherever it occurs.
    Template("morph ahead[0]", last=TAG),
    Template("morph ahead[:2]", last=TAG),
    Template("morph zone ending[1]", last=TAG),
    # The letters around the position.
    Template("morph ahead[:3]"),
    Template("morph ahead[0] behind[0]"),
    Template("morph ahead[:4]", first=PART_OF_SPEECH),
    Template("morph ahead[:2] behind[0]", first=PART_OF_SPEECH),
    Template("morph ahead[0] behind[:2]", first=PART_OF_SPEECH),
    Template("morph zone sound_ahead[0]", first=PART_OF_SPEECH),
    Template("morph ahead[:6]", first=PART_OF_SPEECH, last=PART_OF_SPEECH),
    Template("morph ahead[:3] behind[:2]", first=PART_OF_SPEECH, last=PART_OF_SPEECH),
    Template("morph ahead[0] behind[:3]", first=PART_OF_SPEECH, last=PART_OF_SPEECH),
    # The ends of the lemma, which show its inflection class.
    Template("morph to_end ahead[0]"),
    Template("morph from_start ahead[0]", first=PART_OF_SPEECH),
    Template("morph to_end ending[2]", first=PART_OF_SPEECH),
    Template("morph to_end ending[3]", first=PART_OF_SPEECH),
    Template("morph to_end ending[4]", first=PART_OF_SPEECH, last=PART_OF_SPEECH),
    Template("morph from_start beginning[1]", first=PART_OF_SPEECH),
    Template("morph from_start beginning[2]", first=PART_OF_SPEECH),
    # Its consonants and vowels, for root-and-pattern morphology and for infixes.
    Template("morph position skeleton", first=PART_OF_SPEECH),
    Template("morph position melody", first=PART_OF_SPEECH),
    Template("morph skeleton_around zone", first=PART_OF_SPEECH),
    Template("morph skeleton_ahead", first=PART_OF_SPEECH),
    Template("morph ahead[0] n_vowels_ahead n_words_ahead", first=PART_OF_SPEECH),
    # What bundles with similar suffixes do.
    Template("morph ahead[0] usual_suffix_letter", last=PART_OF_SPEECH),
    Template("morph ahead[:2] to_end usual_suffix_letter", last=ALWAYS),
    Template("morph ahead[0] behind[0] usual_suffix", last=ALWAYS),
    Template("morph to_end ending[1] usual_suffix", last=PART_OF_SPEECH),
    Template("morph ahead[0] n_vowels_ahead usual_suffix_skeleton", last=ALWAYS),
    # Vowel harmony.
    Template("morph zone last_two_vowels", first=PART_OF_SPEECH),
    Template("morph zone back_past_neutral back", first=PART_OF_SPEECH),
    Template("morph zone back round", first=PART_OF_SPEECH),
]
# These also see what has been done so far.
HISTORY = [
    Template("morph zone output_vowel[0]", last=TAG),
    Template("zone last_action output[:2]", last=TAG),
    Template("morph_shape last_sound", last=TAG),
    Template("ahead[0] last_action output[:4]"),
    Template("morph zone earlier_runs"),
    Template("morph ahead[0] last_run n_copied"),
    Template("run zone"),
    Template("morph_shape last_morph_shape"),
    Template("inserted_shape[0] output_vowel[0]", last=PART_OF_SPEECH),
    Template("zone last_action output[0]", last=PART_OF_SPEECH),
    Template("last_action ahead[0] output[:3]", last=PART_OF_SPEECH),
    Template("last_action zone output[:6]", last=PART_OF_SPEECH),
    # Where a stem meets an affix.
    Template("morph ahead[0] output[0]", last=PART_OF_SPEECH),
    Template("morph ahead[:2] output[0]", last=PART_OF_SPEECH),
    Template("morph ahead[:3] output[0]", last=PART_OF_SPEECH),
    Template("morph ahead[0] behind[0] output[:2]", last=PART_OF_SPEECH),
    Template("morph ahead[0] last_sound sound_behind", last=PART_OF_SPEECH),
    Template("morph doubles wrote_double copy_would_double", last=PART_OF_SPEECH),
    # What an affix does further inside the stem, as in umlaut, gradation and shifts of stress.
    Template("morph ahead[0] inserted[0] n_copied", last=PART_OF_SPEECH),
    Template("morph ahead[0] inserted_skeleton[0] n_vowels_copied", last=PART_OF_SPEECH),
    Template("morph ahead[0] n_vowels_inserted n_vowels_copied", last=PART_OF_SPEECH),
    Template("morph doubles inserted_skeleton[1] n_copied", last=PART_OF_SPEECH),
]
# So have these, which are listed for each of the nearest siblings.
SIBLING_EDITS = [
    Template("sibling_edits morph zone", first=PART_OF_SPEECH),
    Template("sibling_edits morph zone differing_tags", last=ALWAYS),
]

# The rest are hints. Each has one weight, which goes to whatever action is hinted at.
# The letters that an echo may repeat: for gemination, vowel copy, metathesis and reduplication.
ECHOED = "output[:2] output_vowel[0] deleted[:2] ahead[:2] vowel_ahead[0]"
ECHO = [
    Template("echoed zone morph", first=PART_OF_SPEECH),
    Template("echoed zone skeleton_around n_inserted", first=PART_OF_SPEECH),
]
_ROUGHLY = "sibling_match zone sibling_action_type"
_EXACTLY = "sibling_match zone sibling_action output[0]"
SIBLING_ACTION = [
    Template(f"{_ROUGHLY} sibling_distance sibling_rank", last=ALWAYS),
    Template(_ROUGHLY, first=PART_OF_SPEECH, last=PART_OF_SPEECH),
    Template(f"{_ROUGHLY} slot", last=ALWAYS),
    Template(f"{_ROUGHLY} differing_tags", last=ALWAYS),
    Template(f"{_EXACTLY} differing_tags", last=ALWAYS),
    Template(_EXACTLY, last=ALWAYS),
]
# Listed for each tag in which a sibling's bundle differs from ours.
DIFFERING_TAG = [
    Template(f"{_ROUGHLY} differing_tag", last=ALWAYS),
    Template(f"{_EXACTLY} differing_tag", last=ALWAYS),
]

# The lists above, and the numbers by which kernels ask for them.
GROUPS = [LOCAL, HISTORY, SIBLING_EDITS, ECHO, SIBLING_ACTION, DIFFERING_TAG]
LOCAL_GROUP = GROUPS.index(LOCAL)
HISTORY_GROUP = GROUPS.index(HISTORY)
SIBLING_EDITS_GROUP = GROUPS.index(SIBLING_EDITS)
ECHO_GROUP = GROUPS.index(ECHO)
SIBLING_ACTION_GROUP = GROUPS.index(SIBLING_ACTION)
DIFFERING_TAG_GROUP = GROUPS.index(DIFFERING_TAG)


class TemplateTable(NamedTuple):
    """All the templates, as kernels read them."""

    templates: Records  # A record for each, group after group.
    group_starts: np.ndarray
    echoed: np.ndarray  # The columns of `ECHOED`.


def tabulate_templates() -> TemplateTable:
    templates = [template for group in GROUPS for template in group]
    all_columns = [columns(template.attributes) for template in templates]
    fields = [(name, np.int64) for name in ("seed", "first_level", "last_level", "n_columns")]
    widest = max(map(len, all_columns))
    table = np.zeros(len(templates), [*fields, ("columns", np.uint64, (widest,))])
    for record, template, its_columns in zip(table, templates, all_columns, strict=True):
        record["seed"] = key_of(template.attributes)
        record["first_level"] = template.first
        record["last_level"] = template.last
        record["n_columns"] = len(its_columns)
        record["columns"][: len(its_columns)] = its_columns
    return TemplateTable(table, offsets(GROUPS), np.array(columns(ECHOED)))
