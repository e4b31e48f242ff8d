"""Parallel and serial grammars, fitted by likelihood, and all that it takes to write one."""

from wugsmith.data.grammar.tableaux import Tableaux, read_priors, read_tableaux, read_targets
from wugsmith.fst.phonology.constraints import Constraint, Dep, Ident, Markedness, Max, TwoLevel
from wugsmith.fst.phonology.gen import Gen
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.operations import Change, Delete, Insert, Rule
from wugsmith.stochastic.grammar.architectures import (
    HarmonicSerialism,
    OrderedRules,
    Parallel,
    Stratal,
)
from wugsmith.stochastic.grammar.base import Grammar
from wugsmith.stochastic.grammar.fit import Fit
from wugsmith.stochastic.grammar.fitting.estimation import FitWarning
from wugsmith.stochastic.grammar.listed import ListedGrammar, fit_tableaux, predict_tableaux

__all__ = [
    "Change",
    "Constraint",
    "Delete",
    "Dep",
    "Fit",
    "FitWarning",
    "Gen",
    "Grammar",
    "HarmonicSerialism",
    "Ident",
    "Insert",
    "Inventory",
    "ListedGrammar",
    "Markedness",
    "Max",
    "OrderedRules",
    "Parallel",
    "Rule",
    "Stratal",
    "Tableaux",
    "TwoLevel",
    "fit_tableaux",
    "predict_tableaux",
    "read_priors",
    "read_tableaux",
    "read_targets",
]
