"""Models of which words are possible: a MaxEnt grammar, and an n-gram baseline."""

from wugsmith.stochastic.phonotactics.maxent import Phonotactics
from wugsmith.stochastic.phonotactics.ngram import NgramPhonotactics

__all__ = ["NgramPhonotactics", "Phonotactics"]
