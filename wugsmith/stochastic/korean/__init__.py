"""Korean stem-final consonants before suffixes, written with the public grammar interface."""

from wugsmith.data.korean.files import (
    FEATURES,
    read_backgrounds,
    read_dictionary,
    read_items,
    read_responses,
)
from wugsmith.stochastic.korean.coding import features
from wugsmith.stochastic.korean.grammars import DEFAULT, GRAMMARS, grammar
from wugsmith.stochastic.korean.model import KoreanModel
from wugsmith.stochastic.korean.scoring import accuracies, compare, score, score_by_frequency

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
