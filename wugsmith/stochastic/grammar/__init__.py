"""Parallel and serial grammars, fitted by likelihood, and all that it takes to write one."""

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
from wugsmith.fst.phonology.operations import Change, Coalesce, Delete, Insert, Metathesis, Rule
from wugsmith.fst.phonology.prosody import Feet, Stress, Syllabify
from wugsmith.fst.phonology.syllables import NoCoda, NoComplex, Onset, Sonority, SyllableContact
from wugsmith.stochastic.grammar.architectures import (
    HarmonicSerialism,
    OrderedRules,
    Parallel,
    Stratal,
)
from wugsmith.stochastic.grammar.base import Grammar
from wugsmith.stochastic.grammar.categorical.analysis import Analysis, rank
from wugsmith.stochastic.grammar.categorical.bounding import harmonic_bounds
from wugsmith.stochastic.grammar.categorical.typology import (
    Language,
    Typology,
    compare_typologies,
    typology,
)
from wugsmith.stochastic.grammar.design.items import disagreements
from wugsmith.stochastic.grammar.design.nonce import nonce_words
from wugsmith.stochastic.grammar.design.plot import plot_power
from wugsmith.stochastic.grammar.design.power import power
from wugsmith.stochastic.grammar.exchange import list_tableaux, read_praat, write_praat
from wugsmith.stochastic.grammar.fit import Fit
from wugsmith.stochastic.grammar.fitting.estimation import FitWarning
from wugsmith.stochastic.grammar.learning.alternations import learn
from wugsmith.stochastic.grammar.learning.learnt import LearntFit
from wugsmith.stochastic.grammar.listed import ListedGrammar, fit_tableaux, predict_tableaux
from wugsmith.stochastic.grammar.page.observed import misfits, plot_fit
from wugsmith.stochastic.grammar.page.tableaux import show_derivation, show_tableau

__all__ = [
    "Align",
    "Allomorphs",
    "Analysis",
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
    "Fit",
    "FitWarning",
    "FootBinarity",
    "Gen",
    "Grammar",
    "HarmonicSerialism",
    "Iamb",
    "Ident",
    "Insert",
    "Inventory",
    "Language",
    "Lapse",
    "LearntFit",
    "Linearity",
    "ListedGrammar",
    "Markedness",
    "Max",
    "Metathesis",
    "NoCoda",
    "NoComplex",
    "NonFinality",
    "Onset",
    "OrderedRules",
    "OutputOutput",
    "Parallel",
    "Parse",
    "Prefer",
    "Rule",
    "Sonority",
    "Stratal",
    "Stress",
    "StressToWeight",
    "Syllabify",
    "SyllableContact",
    "Tableaux",
    "Trochee",
    "TwoLevel",
    "Typology",
    "Uniformity",
    "WeightToStress",
    "compare_typologies",
    "disagreements",
    "fit_tableaux",
    "harmonic_bounds",
    "learn",
    "list_tableaux",
    "misfits",
    "nonce_words",
    "plot_fit",
    "plot_power",
    "power",
    "predict_tableaux",
    "rank",
    "read_praat",
    "read_priors",
    "read_tableaux",
    "read_targets",
    "show_derivation",
    "show_tableau",
    "typology",
    "write_praat",
]
