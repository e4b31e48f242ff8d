import numpy as np
import pynini
import pytest

import wugsmith as ws
from wugsmith import limits
from wugsmith.fst.arrays import Arcs, composes_past
from wugsmith.stochastic.grammar import Delete, Gen, Inventory, Markedness, Max


@pytest.mark.parametrize("seed", range(10))
def test_the_size_of_a_composition_is_openfst_s(seed):
    rng = np.random.default_rng(seed)
    first, second = (
        Arcs.acceptor(*rng.integers([0, 1, 0], [8, 4, 8], (25, 3)).T, [True] * 8) for _ in "ab"
    )
    size = len(Arcs.of(pynini.compose(first.machine(), second.machine(), connect=False)).source)
    assert composes_past(first, second, size - 1)
    assert not composes_past(first, second, size)


@pytest.mark.parametrize("constraint", [Max(), Markedness("C C")], ids=str)
def test_the_limit_on_arcs_holds_with_and_without_a_context(constraint, monkeypatch):
    monkeypatch.setattr(limits, "GRAMMAR_ARCS", 3)
    with pytest.raises(ws.InputError, match="past the limit of 3 arcs"):
        ws.Parallel(Gen(Inventory("p t a"), Delete("C")), [constraint])
