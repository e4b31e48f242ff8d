import numpy as np
import pynini
import pytest

from wugsmith.fst.arrays import Arcs, composes_past


@pytest.mark.parametrize("seed", range(10))
def test_the_size_of_a_composition_is_openfst_s(seed):
    rng = np.random.default_rng(seed)
    first, second = (
        Arcs.acceptor(*rng.integers([0, 1, 0], [8, 4, 8], (25, 3)).T, [True] * 8) for _ in "ab"
    )
    size = len(Arcs.of(pynini.compose(first.machine(), second.machine(), connect=False)).source)
    assert composes_past(first, second, size - 1)
    assert not composes_past(first, second, size)
