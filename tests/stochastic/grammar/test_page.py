"""Tableaux, derivations, diagrams and plots."""

import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from wugsmith.errors import InputError
from wugsmith.stochastic.grammar import (
    Change,
    Delete,
    Dep,
    Gen,
    HarmonicSerialism,
    Ident,
    Insert,
    Inventory,
    ListedGrammar,
    Markedness,
    Max,
    OrderedRules,
    Parallel,
    Stratal,
    misfits,
    plot_fit,
    rank,
    read_tableaux,
    show_derivation,
    show_tableau,
)
from wugsmith.stochastic.grammar.page.hasse import Hasse

INVENTORY = Inventory("t d a i")
GEN = Gen(INVENTORY, Delete(), Insert("i"), Change("voi"))
CONSTRAINTS = [Markedness("C #", name="NoCoda"), Max(), Dep(), Ident("voi")]
NAMES = ["*C_#", "100% <b>&{$x$}", r"\bye~^'--"]


def tableaux(rows, names):
    return read_tableaux(pd.DataFrame(rows, columns=["input", "output", "frequency", *names]))


def texts(sheet):
    return [[cell.text for cell in row] for row in sheet.header() + sheet.rows]


@pytest.fixture
def awkward():
    rows = [
        ("ʃɪŋ#", "[t͡ʃʰɪ̃ː]", 1, 0, 1, 2),
        ("ʃɪŋ#", "*ʔə_ɣ", 0, 2, 0, 0),
        ("ʃɪŋ#", "θ%", 0, 0, 3, 7),
    ]
    return rank(tableaux(rows, NAMES)).show()


def test_a_ranked_tableau(awkward):
    [sheet] = awkward.sheets
    assert texts(sheet) == [
        ["", "/ʃɪŋ#/", *NAMES],
        ["☞", "[t͡ʃʰɪ̃ː]", "", "*", "**"],
        ["†", "θ%", "", "**!*", "7"],
        ["", "*ʔə_ɣ", "*!*", "", ""],
    ]
    assert [column.line for column in sheet.columns[2:]] == ["double", "solid", "dashed"]
    shaded = [[cell.is_shaded for cell in row[2:]] for row in sheet.rows]
    assert shaded == [[False, False, False], [False, False, True], [False, True, True]]


def test_names_stay_text_in_html(awkward):
    page = ElementTree.fromstring(f"<div>{awkward.to_html()}</div>")
    assert ["".join(cell.itertext()) for cell in page.iter("th")][2:] == NAMES
    assert page.find(".//b") is None


def test_names_stay_text_in_latex(awkward):
    assert r"{*C\_\#} & {100\% \textless{}b\textgreater{}\&\{\$x\$\}}" in awkward.to_latex()


@pytest.mark.skipif(not shutil.which("xelatex"), reason="needs XeLaTeX")
def test_latex_compiles(awkward, tmp_path):
    awkward.save(tmp_path / "page.tex")
    command = ["xelatex", "-no-pdf", "-halt-on-error", "-interaction=nonstopmode", "page.tex"]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout
    assert "Missing character" not in finished.stdout


def test_a_weighted_tableau_sets_observed_beside_predicted():
    listed = tableaux([("tat", "ta", 30, 0, 1), ("tat", "tat", 10, 1, 0)], ["NoCoda", "Max"])
    model = ListedGrammar(listed).with_weights([1, 3])
    assert texts(show_tableau(model, "tat", observed=listed).sheets[0]) == [
        ["", "/tat/", "Max", "NoCoda", "H", "predicted", "observed"],
        ["", "", "3", "1", "", "", ""],
        ["☞", "tat", "", "1", "−1", "0.881", "0.250"],
        ["", "ta", "1", "", "−3", "0.119", "0.750"],
    ]


@pytest.mark.parametrize("theory", ["maxent", "ot", "hg", "stochastic-ot"])
def test_a_generated_tableau_shows_the_candidates_asked_for(theory):
    model = Parallel(GEN, CONSTRAINTS).with_weights([9, 1, 8, 7], theory)
    [sheet] = show_tableau(model, "tat", candidates=["tat", "da"]).sheets
    assert [row[:2] for row in texts(sheet)[-3:]] in (
        [["☞", "ta"], ["†", "da"], ["", "tat"]],
        [["☞", "ta"], ["", "tat"], ["†", "da"]],
    )
    with pytest.raises(InputError, match="'aaa' is not among the candidates of 'tat'"):
        show_tableau(model, "tat", candidates=["aaa"])


def test_derivations():
    constraints = [Markedness("[-son +voi]"), Ident("voi")]
    gen = Gen(INVENTORY, Change("voi"))
    page = HarmonicSerialism(gen, constraints).rank([("dad", "tat")]).show_derivation("dad")
    assert [sheet.title for sheet in page.sheets] == ["Step 1", "Step 2", "Step 3: convergence"]
    assert page.notes[0].startswith("/dad/ → ") and " → tat, with probability 0.5" in page.notes[0]
    stratal = Stratal(gen, constraints).with_weights([0, 5, 5, 0])
    page = show_derivation(stratal, "ad")
    assert [(s.title, s.rows[0][1].text) for s in page.sheets] == [("word", "ad"), ("phrase", "at")]
    rules = OrderedRules(INVENTORY, ["t -> d / V _ V"]).with_weights([2])
    assert show_derivation(rules, "ata").notes[0].endswith("with probability 0.881")
    with pytest.raises(InputError, match="does not derive 'a'"):
        show_derivation(stratal, "ad", "a")


def test_the_worst_fitted_input_comes_first(tmp_path):
    rows = [("a", "x", 5, 0), ("a", "y", 5, 1), ("$b^", "x", 10, 0), ("$b^", "y$", 0, 1)]
    listed = tableaux(rows, ["C"])
    model = ListedGrammar(listed).with_weights([0])
    table = misfits(model, listed)
    assert table[["input", "form", "observed"]].to_numpy().tolist()[:2] == [
        ["$b^", "x", 1.0],
        ["$b^", "y$", 0.0],
    ]
    assert table["predicted"].tolist() == pytest.approx([0.5] * 4)
    assert table["deviance"].tolist() == pytest.approx([20 * np.log(2)] * 2 + [0, 0])
    figure = plot_fit(model, listed, tmp_path / "fit.svg")
    assert figure.axes[1].texts[0].get_text().splitlines()[1:] == ["1. /$b^/ → x  (G² 13.9)"]


def test_a_hasse_diagram_leaves_out_what_follows(tmp_path):
    diagram = Hasse(["A", "B", "<$C^$>", "D"], [("A", "B"), ("A", "<$C^$>"), ("B", "<$C^$>")])
    assert diagram.edges == [("A", "B"), ("B", "<$C^$>")]
    labels = diagram.plot(tmp_path / "hasse.svg").axes[0].texts
    heights = [label.get_position()[1] for label in labels]
    assert heights == sorted(set(heights), reverse=True)
    assert 'label="<$C^$>"' in diagram.to_dot()
