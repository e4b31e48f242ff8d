"""The features of the MaxEnt model: conjunctions of atoms, crossed with parts of the tags."""

from wugsmith.stochastic.inflection.edit.state import ATOMS
from wugsmith.stochastic.inflection.ragged import Ragged, pack

# How far into the tags a template reaches. Each level includes those before it.
WHOLE, SINGLE, PAIR = range(3)

# Crossed with nothing, the part of speech and the whole bundle; then with each single feature
# and bracketed group; then with each pair of features.
_BY_LEVEL = {
    PAIR: [
        "morph zone",
    ],
    SINGLE: [
        "morph in0",
        "morph in0 in1",
        "morph in0 in1 in2",
        "morph in0 back1",
        "morph to_end in0",
        "morph zone last2",
        "morph zone vowel1",
        "zone action out1 out2",
        "in0 action out1 out2 out3 out4",
        "morph_shape sound",
        "morph zone history",
    ],
    WHOLE: [
        "morph in0 in1 in2 in3",
        "morph in0 in1 in2 in3 in4 in5",
        "morph in0 in1 back1",
        "morph in0 in1 in2 back1 back2",
        "morph in0 back1 back2",
        "morph in0 back1 back2 back3",
        "morph from_start in0",
        "morph to_end last3",
        "morph to_end last4",
        "morph to_end last5",
        "morph from_start first2",
        "morph from_start first3",
        "morph position skeleton",
        "morph position melody",
        "morph shape zone",
        "morph shape_ahead",
        "morph in0 vowels_ahead words_ahead",
        "morph zone last_vowels",
        "morph in0 previous gap",
        "run zone",
        "morph zone harmony back",
        "morph zone back round",
        "morph_shape last_morph",
        "tail1 vowel1",
        "zone action out1",
        "action in0 out1 out2 out3",
        "action zone out1 out2 out3 out4 out5 out6",
    ],
}
Templates = list[tuple[int, str]]
TEMPLATES: Templates = [(level, atoms) for level, its in _BY_LEVEL.items() for atoms in its]


def compile_templates(templates: Templates) -> Ragged:
    """Each row holds a template's level, then its atoms."""
    levels = (WHOLE, SINGLE, PAIR)
    return pack(
        [[levels.index(level), *map(ATOMS.index, atoms.split())] for level, atoms in templates]
    )
