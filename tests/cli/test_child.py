import json

import pytest

import wugsmith as ws
from wugsmith.data.children.files import read_lexicon

LEXICON, ITEMS = ws.data.sample("children_lexicon"), ws.data.sample("children_items")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("child") / "child.wug"
    ws.NoisyRetrieval().fit(read_lexicon(LEXICON)).save(path)
    return path


def test_fit_and_predict(run, write, tmp_path):
    model = tmp_path / "child.wug"
    fitted = run("child", "fit", LEXICON, "-o", model, "--rates", ITEMS, "--set", "noise=0.01")
    assert {row[0]: row[1] for row in fitted.rows}["noise"] == "0.01"
    header, *rows = run("child", "predict", model, write("susi\tall\nkala\tGEN\n")).rows
    assert header == ["lemma", "case", "rank", "form", "probability", "error_type"]
    assert len(rows) == 20
    assert rows[10][:4] + rows[10][5:] == ["kala", "GEN", "1", "kɑlɑn", "correct"]
    assert json.loads(run("child", "score", model, ITEMS, "--json").out)["sample"] == "in-sample"


def test_predict_never_reads_rates(run, write, model):
    lines = ITEMS.read_text(encoding="utf-8").splitlines()[:6]
    hidden = [lines[0], *(line.rpartition("\t")[0] + "\t-7" for line in lines[1:])]
    first, second = (
        run("child", "predict", model, write("\n".join(text)), "--route")
        for text in (lines, hidden)
    )
    assert first.rows[1][-1] == "recall"
    assert first.out == second.out


def test_crossval(run, tmp_path):
    command = ("child", "crossval", LEXICON, ITEMS, "--folds", 2)
    record = json.loads(run(*command, "--json", "--plot", tmp_path / "rates.svg").out)
    assert record["pearson_r"] > 0.5 and record["rmse"] < record["rmse_constant"]
    assert "<svg" in (tmp_path / "rates.svg").read_text(encoding="utf-8")
    assert run(*command, "--regression", "class").rows[-1][0] == "frequency:density"
    assert run(*command, "--by-item").rows[0][-1] == "density_by_class"


def test_errors_cohorts_and_curves(run, write, model, tmp_path):
    items, plot = write("susi\tALL\tsudelle\n"), tmp_path / "plot.svg"
    counts = write("Type,Count\nstem error,30\nother case,10\n", "counts.csv")
    rows = run("child", "errors", model, items, "--counts", counts, "--plot", plot).rows
    assert [row[:3] for row in rows[1:]] == [
        ["other_case", "10", "0.25"],
        ["stem_error", "30", "0.75"],
    ]
    assert len(run("child", "simulate", model, items, "--children", 3).rows) == 4
    assert run("child", "curve", model, items, "--share", 0.5, "--plot", plot).rows[1][0] == "0.5"


def test_a_note_is_given_once_for_a_whole_cohort(run, write, model):
    finished = run("child", "simulate", model, write("rɑlo\tGEN\n"))
    assert finished.err.count("no known form") == 1


def test_an_unknown_case_is_named_by_line(run, write, model):
    finished = run("child", "predict", model, write("susi\tALL\nsusi\tERG\n"))
    assert "file.tsv, line 2: the lexicon has no case 'ERG'" in finished.err


def test_bad_input_exits_with_its_line_and_writes_nothing(run, write, tmp_path):
    lexicon = write("ka\tGEN\tkan\t3\nmo\tGEN\tmon\t-3\n")
    finished = run("child", "fit", lexicon, "-o", tmp_path / "child.wug")
    assert finished.status == 2
    assert "file.tsv, line 2: a frequency cannot be" in finished.err
    assert not (tmp_path / "child.wug").exists()
    assert "overwritten" in run("child", "fit", lexicon, "-o", lexicon).err
