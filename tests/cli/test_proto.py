import json
import subprocess
import sys

import pytest

import wugsmith as ws


@pytest.fixture
def files(family, tmp_path, run, monkeypatch):
    monkeypatch.chdir(tmp_path)
    raw = family.map(lambda cell: cell.replace(" ", "")).rename(columns={"form": "Old"})
    ws.data.write_tsv(raw[:200], "train.tsv")
    ws.data.write_tsv(raw[200:], "test.tsv")
    ws.data.write_tsv(raw[200:].drop(columns=["Old", "East"]), "input.tsv")
    finished = run("proto", "fit", "train.tsv", "-o", "m.wug")
    assert finished.status == 0 and "Old from North, South, East" in finished.err


def test_predict_and_score(files, run, write, family):
    found = run("proto", "predict", "m.wug", "test.tsv", "-k", 3)
    assert found.rows[0] == ["id", "rank", "protoform", "probability"]
    assert found.rows[1][:3] == ["200", "1", family.form[200]] and len(found.rows) == 181
    summary = json.loads(run("proto", "score", "test.tsv", write(found.out), "--json").out)
    assert summary["n"] == 60 and summary["accuracy"] >= 0.95


def test_correspondences_and_missing_reflexes(files, run, family):
    rows = run("proto", "correspondences", "m.wug", "--language", "East").rows
    assert ["East", "p", "anywhere", "f"] in [row[:4] for row in rows]
    rows = run("proto", "reflexes", "m.wug", "input.tsv").rows
    assert rows[1][:5] == ["200", family.form[200], "East", "1", family.East[200]]


def test_reranked_model_is_saved_whole(files, run, tmp_path):
    weights = run("proto", "ensemble", "m.wug", "--dev", "test.tsv", "-o", "e.wug")
    assert weights.rows[-1][0] == "reflexes"
    (tmp_path / "m.wug").unlink()
    assert len(run("proto", "predict", "e.wug", "input.tsv").rows) == 61


def test_bad_input(files, run, write):
    for arguments, message in [
        (["fit", "train.tsv", "-o", "train.tsv"], "overwritten"),
        (["fit", "train.tsv", "-o", "x", "--model", "svm"], "choose from"),
        (["fit", "train.tsv", "-o", "x", "--epochs", 3], "needs --model gru"),
        (["fit", "train.tsv", "-o", "x", "--ancestor", "Latin"], "there is no 'Latin'"),
        (["predict", "m.wug", write("id\tWest\n1\tpa\n")], "none of the daughters"),
    ]:
        finished = run("proto", *arguments)
        assert finished.status == 2 and message in finished.err


def test_without_jax_the_default_works_and_neural_models_say_what_to_install(files):
    script = (
        "import sys; sys.modules['equinox'] = None\n"
        "from wugsmith.cli import app, main\n"
        "app('proto predict m.wug input.tsv'.split(), standalone_mode=False)\n"
        "assert 'jax' not in sys.modules\n"
        "main('proto fit train.tsv -o x --model gru'.split())"
    )
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert finished.returncode == 2 and finished.stdout.count(b"\n") == 61
    assert b"pip install '.[neural]'" in finished.stderr
