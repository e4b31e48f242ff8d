"""What grammars are written and read with, from the packages that define it."""

from wugsmith.data.grammar.tableaux import Tableaux, read_priors, read_tableaux, read_targets
from wugsmith.fst.phonology.bases import BaseReduplicant, OutputOutput
from wugsmith.fst.phonology.constraints import Constraint, Dep, Ident, Markedness, Max, TwoLevel
from wugsmith.fst.phonology.correspondence import Anchor, Contiguity, Linearity, Prefer, Uniformity
from wugsmith.fst.phonology.custom import Candidate, Custom
from wugsmith.fst.phonology.gen import Allomorphs, Gen
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.metrics import (
    Align,
    Clash,
    FootBinarity,
    Iamb,
    Lapse,
    NonFinality,
    Parse,
    StressToWeight,
    Trochee,
    WeightToStress,
)
from wugsmith.fst.phonology.operations import Change, Coalesce, Delete, Insert, Metathesis
from wugsmith.fst.phonology.prosody import Feet, Stress, Syllabify
from wugsmith.fst.phonology.rewrite import Rule
from wugsmith.fst.phonology.syllables import NoCoda, NoComplex, Onset, Sonority, SyllableContact

__all__ = [
    "Align",
    "Allomorphs",
    "Anchor",
    "BaseReduplicant",
    "Candidate",
    "Change",
    "Clash",
    "Coalesce",
    "Constraint",
    "Contiguity",
    "Custom",
    "Delete",
    "Dep",
    "Feet",
    "FootBinarity",
    "Gen",
    "Iamb",
    "Ident",
    "Insert",
    "Inventory",
    "Lapse",
    "Linearity",
    "Markedness",
    "Max",
    "Metathesis",
    "NoCoda",
    "NoComplex",
    "NonFinality",
    "Onset",
    "OutputOutput",
    "Parse",
    "Prefer",
    "Rule",
    "Sonority",
    "Stress",
    "StressToWeight",
    "Syllabify",
    "SyllableContact",
    "Tableaux",
    "Trochee",
    "TwoLevel",
    "Uniformity",
    "WeightToStress",
    "read_priors",
    "read_tableaux",
    "read_targets",
]
