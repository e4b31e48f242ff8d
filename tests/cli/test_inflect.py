import json
import os
import subprocess
import sys
import zipfile

import pytest

import wugsmith as ws


@pytest.fixture
def files(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("data", "split", ws.data.sample("spanish_verbs"), "--out", ".").status == 0
    return tmp_path


@pytest.mark.parametrize("model", ["edit", "affix"])
def test_fit_predict_score_analyze(run, files, write, model):
    assert (
        run("inflect", "fit", "train.tsv", "-o", "m", "--model", model, "--dev", "dev.tsv").status
        == 0
    )
    plain, listed = (run("inflect", "predict", "m", "test.tsv", *k) for k in ([], ["-k", 10]))
    test = ws.data.read_unimorph("test.tsv")
    assert [row[:2] for row in plain.rows] == test[["lemma", "tags"]].to_numpy().tolist()
    assert listed.rows[0] == ["lemma", "tags", "rank", "form", "probability"]
    accuracy = (test.form == [row[2] for row in plain.rows]).mean()
    assert accuracy > 0.7
    for finished in (plain, listed):
        scored = run("inflect", "score", "test.tsv", write(finished.out), "--json")
        assert json.loads(scored.out)["accuracy"] == pytest.approx(accuracy)
    analyses = run("inflect", "analyze", "m", write("hablaste\n"), "-k", 1).rows
    assert analyses[0] == ["form", "rank", "lemma", "tags", "probability"]
    assert analyses[1][:4] == ["hablaste", "1", "hablar", "V;IND;PST;PFV;2;SG"]
    assert run("inflect", "rules", "m").status == (0 if model == "affix" else 2)


def test_a_submission_has_the_training_files_order(run, write, tmp_path):
    run("inflect", "fit", write("cat\tcats\tN;PL\ndog\tdogs\tN;PL\n"), "-o", tmp_path / "m")
    predicted = run("inflect", "predict", tmp_path / "m", write("rat\tN;PL\nrat\tN;PL\n"))
    assert predicted.out == "rat\trats\tN;PL\n" * 2


def test_reinflection_files_are_taken_as_they_are(run, files, write):
    rows = "V;IND;PRS;1;SG\thablo\tV;IND;PRS;2;SG\thablas\n"
    rows += "V;IND;PRS;1;SG\tcomo\tV;IND;PRS;3;PL\tcomen\n"
    pairs = write(rows, "pairs.tsv")
    assert run("inflect", "fit", pairs, ws.data.sample("spanish_verbs"), "-o", "m").status == 0
    assert run("inflect", "predict", "m", pairs).out == rows
    assert json.loads(run("inflect", "score", pairs, pairs, "--json").out)["accuracy"] == 1


def test_missing_predictions_are_reported(run, files, write):
    first = write(files.joinpath("test.tsv").read_text(encoding="utf-8").splitlines()[1])
    scored = run("inflect", "score", "test.tsv", first, "--json", "--against", "test.tsv")
    assert "89 gold cells have no prediction" in scored.err
    assert json.loads(scored.out)["lead"] == pytest.approx(-89 / 90)


def test_an_existing_model_survives_a_failed_or_interrupted_fit(run, files, write, monkeypatch):
    model = write("precious", "m")
    assert run("inflect", "fit", write("a\tb\n"), "-o", model).status == 2
    assert run("inflect", "fit", "train.tsv", "-o", "train.tsv").status == 2

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    assert run("inflect", "fit", "train.tsv", "-o", model, "--model", "affix").status != 0
    assert model.read_text() == "precious"
    assert not list(files.glob(".*.part"))


def test_damaged_and_foreign_models(run, files, write):
    run("inflect", "fit", "train.tsv", "-o", "m", "--model", "affix")
    with zipfile.ZipFile("foreign", "w") as archive:
        archive.writestr("model.json", "[]")
    for path in (write(files.joinpath("m").read_bytes()[:-100]), "foreign", "train.tsv", "absent"):
        finished = run("inflect", "predict", path, "test.tsv")
        assert (finished.status, finished.err.count("\n")) == (2, 1)
        assert str(path) in finished.err


def test_split_overwrites_nothing(run, files):
    assert "exists" in run("data", "split", "train.tsv", "--out", ".").err


def test_help_imports_no_heavy_library():
    script = "import sys, wugsmith.cli; print({'numpy', 'pandas', 'jax'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_demo(run, tmp_path):
    finished = run("demo", "--out", tmp_path)
    assert finished.status == 0
    assert "fronto" in finished.out
    assert {"spanish.wug", "grammars.tsv", "child_top10.tsv"} <= {
        p.name for p in tmp_path.iterdir()
    }
