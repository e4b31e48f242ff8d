"""`Arcs` reads and writes OpenFst's binary format, which a new Pynini might change."""

import numpy as np
import pynini
import pytest

from wugsmith.fst.arrays import Arcs

CHANGED = "OpenFst's binary layout has changed: see wugsmith/fst/arrays.py"


def listed(machine):
    arcs = [
        (state, arc.ilabel, arc.olabel, float(arc.weight), arc.nextstate)
        for state in machine.states()
        for arc in machine.arcs(state)
    ]
    return arcs, [float(machine.final(state)) for state in machine.states()], machine.start()


@pytest.mark.parametrize("seed", range(5))
def test_arrays_agree_with_pynini_s_own_account(seed):
    rng, machine = np.random.default_rng(seed), pynini.Fst()
    machine.add_states(6)
    for source, upper, lower, weight, target in rng.integers(6, size=(20, 5)).tolist():
        machine.add_arc(source, pynini.Arc(upper, lower, weight / 2, target))
    machine.set_start(2).set_final(4, 1.5).arcsort()
    arcs = Arcs.of(machine)
    columns = (arcs.source, arcs.upper, arcs.lower, arcs.weight, arcs.target)
    ours = list(zip(*columns, strict=True)), arcs.final.tolist(), arcs.start
    assert ours == listed(machine), CHANGED
    assert listed(arcs.machine()) == listed(machine), CHANGED
