import math
import shutil

import pynini
import pytest

from wugsmith.fst import Machine
from wugsmith.fst.lattice import weighted_strings

TREE = weighted_strings([(list(map(ord, '<ʃ"\\')), math.log(0.75)), ([ord("a")], math.log(0.25))])


def test_it_is_the_same_machine():
    machine = Machine.of(TREE)
    assert pynini.equal(machine, TREE)
    assert sorted(machine.arc_table().input) == sorted('<ʃ"\\a')


@pytest.mark.parametrize("dot", [None, shutil.which("dot")], ids=["table", "picture if possible"])
def test_letters_show_as_text(dot, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: dot)
    page = Machine.of(TREE)._repr_html_()
    assert all(f">{text}<" in page for text in ("&lt;", "ʃ", "\\"))
    assert ("<svg" in page) == bool(dot)
