"""Contenders against listing every candidate and trying every ranking."""

from itertools import permutations

import numpy as np
import pytest

from wugsmith import limits
from wugsmith.errors import InputError
from wugsmith.stochastic.grammar import (
    Change,
    Delete,
    Dep,
    Gen,
    Ident,
    Insert,
    Inventory,
    Markedness,
    Max,
    Parallel,
)
from wugsmith.stochastic.grammar.engine.contenders import Contenders, with_contenders

GEN = Gen(Inventory("t d a i"), Delete(), Insert("i"), Change("voi"))
CONSTRAINTS = [Markedness("C C"), Markedness("[-son +voi] #"), Max(), Dep(), Ident("voi")]
WORDS = ["atd", "dd", "tadd", "a", "atd"]


def candidates(stage, tableau):
    violations = tableau.baseline + stage.differences.table[tableau.rows]
    return sorted(zip(tableau.outputs, map(tuple, violations), strict=True))


@pytest.mark.parametrize("ranked", [False, True])
def test_contenders_are_the_candidates_that_can_win(ranked):
    chain = Parallel(GEN, CONSTRAINTS).chain
    [whole], [stage] = chain.stages, with_contenders(chain, ranked=ranked).stages
    forms = [chain.spelling.parse(word) for word in WORDS]
    for full, found in zip(whole.tableaux(forms), stage.tableaux(forms), strict=True):
        listed = candidates(whole, full)
        vectors = np.array(sorted({vector for _, vector in listed}))
        if ranked:
            orders = permutations(range(len(CONSTRAINTS)))
            best = {tuple(vectors[np.lexsort(vectors.T[list(order)])[0]]) for order in orders}
        else:
            best = {tuple(own) for own in vectors if (vectors <= own).all(axis=1).sum() == 1}
        assert candidates(stage, found) == [own for own in listed if own[1] in best]


def test_too_many_ties_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "CONTENDERS", 20)
    chain = Parallel(GEN, [Max()]).chain
    with pytest.raises(InputError, match=r"tadad.* past the limit of 20"):
        Contenders(chain.stages[0]).tableaux([chain.spelling.parse("tadad")])
