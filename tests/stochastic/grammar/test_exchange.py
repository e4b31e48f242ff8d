"""What is written for other tools reads back the same."""

import numpy as np
import pandas as pd
import pytest

from wugsmith.errors import InputError
from wugsmith.stochastic import grammar as g

TABLE = pd.DataFrame(
    [("ʃa", 'ʃa"', 3, 1, 0), ("ʃa", "! a", 1.5, 0, 2), ("ta", "ta", 0, 0, 0), ("ta", "a", 1, 0, 1)],
    columns=["input", "output", "frequency", '*"ʃ"', "Max 1"],
)
GEN = g.Gen(g.Inventory("t d a"), g.Change("voi"), g.Delete("C"))
CONSTRAINTS = [g.Markedness("[-son +voi] #"), g.Ident("voi"), g.Max()]


@pytest.mark.filterwarnings("ignore:.*reading the frequencies")
@pytest.mark.parametrize("hidden", [None, ["(x)", "(y)", "(z)", "(w)"]])
def test_praat_files_read_back(hidden, tmp_path):
    tableaux = g.read_tableaux(TABLE.assign(hidden=hidden) if hidden else TABLE)
    tableaux.write_praat(tmp_path / "a.OTGrammar")
    tableaux.write_pair_distribution(tmp_path / "a.PairDistribution")
    assert g.read_tableaux(tmp_path / "a.OTGrammar").to_frame().equals(tableaux.to_frame())


def test_othelp_files_read_back(tmp_path):
    tableaux = g.read_tableaux(TABLE)
    tableaux.write_othelp(tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_text("utf-8").endswith("[end of tableaux]\n")
    assert g.read_tableaux(tmp_path / "a.txt").to_frame().equals(tableaux.to_frame())


@pytest.mark.parametrize("theory", ["maxent", "noisy-hg", "stochastic-ot"])
def test_a_generated_grammar_keeps_its_probabilities_in_praats_file(theory, tmp_path):
    fit = g.Parallel(GEN, CONSTRAINTS).with_weights([3, 1, 2], theory)
    g.write_praat(fit, tmp_path / "a.OTGrammar", ["ad", "atd"])
    pairs = [(word, form) for word in ("ad", "atd") for form in fit.forms(word)]
    found = g.read_praat(tmp_path / "a.OTGrammar").log_probabilities(pairs)
    assert np.exp(found) == pytest.approx(np.exp(fit.log_probabilities(pairs)), abs=0.002)


def test_what_praat_cannot_hold_is_refused(tmp_path):
    path = tmp_path / "a.OTGrammar"
    with pytest.raises(InputError, match="whole violations, and 'B' has others"):
        g.read_tableaux(TABLE.assign(B=0.5), columns={"constraint": "B"}).write_praat(path)
    with pytest.raises(InputError, match="only a parallel grammar"):
        g.write_praat(g.HarmonicSerialism(GEN, CONSTRAINTS).with_weights({}), path, ["ad"])
    assert not path.exists()
    path.write_text(g.read_tableaux(TABLE).to_praat(strategy="PositiveHG"), "utf-8")
    with pytest.raises(InputError, match="not 'PositiveHG'"):
        g.read_praat(path)
