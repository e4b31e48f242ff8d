"""Invented files of the kinds that people bring to a grammar, each with its right result."""

import json
from pathlib import Path

import pytest

import wugsmith as ws
from wugsmith.stochastic.grammar import read_tableaux

FILES = Path(__file__).parent / "files"
CODAS = [["pat", "pa", 3, 0, 1], ["pat", "pat", 1, 1, 0]]
ONE_WINNER = [["tat", "ta", 1, 0, 1], ["tat", "tat", 0, 1, 0]]


@pytest.fixture
def fit(run):
    def fit(name, *options):
        finished = run("grammar", "fit", FILES / name, *options, "--json")
        assert finished.status == 0, finished.err
        return json.loads(finished.out) | {"err": finished.err}

    return fit


@pytest.mark.filterwarnings("ignore::wugsmith.data.files.notes.Note")
@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("codas.txt", CODAS),
        ("othelp_footer.txt", CODAS),
        ("hidden_sheet.xlsx", CODAS),
        ("obs_prob.tsv", [["pat", "pa", 0.75, 0, 1], ["pat", "pat", 0.25, 1, 0]]),
        ("praat.OTGrammar", [["pat", "pa", 0, 0, 1], ["pat", "pat", 0, 1, 0]]),
        ("r_missing.csv", ONE_WINNER),
        ("other_headings.csv", ONE_WINNER),
        ("stars.txt", ONE_WINNER),
        (
            "hidden_nested.csv",
            [
                ["tata", "táta", "(táta)", 1, 0, 1],
                ["tata", "táta", "(tá)ta", 1, 0, 0],
                ["tata", "tatá", "(tatá)", 0, 1, 0],
            ],
        ),
    ],
)
def test_tableaux(name, rows):
    assert read_tableaux(FILES / name).to_frame().to_numpy().tolist() == rows


def test_predictions_are_no_constraints(fit):
    found = fit("refit_predictions.csv")
    assert list(found["weights"]) == ["NoCoda", "Max"]
    assert found["log_likelihood"] == pytest.approx(-78.29, abs=0.005)
    assert "not using the columns 'Predicted', 'Observed', 'Error'" in found["err"]


def test_homophones_are_kept_apart(fit, write):
    assert fit("homophones.txt")["log_likelihood"] == pytest.approx(-6.502, abs=0.0005)
    every_row = (FILES / "homophones.txt").read_text().replace("\n\ttat", "\ntat\ttat")
    assert read_tableaux(write(every_row)).inputs == ["tat"] * 4


def test_priors_may_use_abbreviations(fit):
    short = fit("codas.txt", "--priors", FILES / "prior_abbreviations.txt")
    assert short["weights"] == pytest.approx(fit("codas.txt", "--sigma", 10)["weights"], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("thousands.csv", "line 2: 1.200 is ambiguous"),
        ("error_cell.xlsx", "cell D3: it shows the error #DIV/0!"),
        ("uncached_formula.xlsx", "cell C2: its formula has never been computed"),
        ("praat.OTGrammar", "name their file with --frequencies"),
    ],
)
def test_refusals(run, name, cause):
    finished = run("grammar", "fit", FILES / name)
    assert finished.status == 2
    assert cause in finished.err


def test_counts_under_another_heading():
    with pytest.raises(ws.InputError, match="'responses' may hold the count"):
        ws.data.read_observations(FILES / "obs_responses.csv")
    rows = ws.data.read_observations(FILES / "obs_responses.csv", columns={"count": "responses"})
    assert rows["count"].sum() == 355


def test_a_blank_is_no_response():
    with pytest.warns(UserWarning, match=r"set aside: 16, .* write ∅"):
        rows = ws.data.read_observations(FILES / "obs_noanswer.csv")
    assert (rows["count"].sum(), rows.attrs["set_aside"]) == (355, 16)


def test_a_total_is_no_response():
    with pytest.raises(ws.InputError, match=r"line 12: .* total"):
        ws.data.read_observations(FILES / "obs_total.csv")


def test_a_quoted_tab():
    assert ws.data.read_observations(FILES / "quoted_tab.csv")["count"].tolist() == [8, 2]


def test_a_prior_may_put_a_weight_past_100(fit):
    weights = fit("codas.txt", "--priors", FILES / "prior_mu_above_cap.txt")["weights"]
    assert weights["NoCoda"] == pytest.approx(500, abs=5)
