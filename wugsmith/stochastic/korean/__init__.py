"""Korean stem-final consonants before suffixes, written with the public grammar interface."""

from wugsmith.data.korean.coding import features
from wugsmith.data.korean.files import (
    FEATURES,
    read_backgrounds,
    read_dictionary,
    read_items,
    read_responses,
)
from wugsmith.eval.tasks.korean import accuracies, score, score_by_frequency
from wugsmith.stochastic.korean.grammars import DEFAULT, GRAMMARS, grammar
from wugsmith.stochastic.korean.model import KoreanModel, compare

__all__ = [
    "DEFAULT",
    "FEATURES",
    "GRAMMARS",
    "KoreanModel",
    "accuracies",
    "compare",
    "features",
    "grammar",
    "read_backgrounds",
    "read_dictionary",
    "read_items",
    "read_responses",
    "score",
    "score_by_frequency",
]
