import json
import subprocess
import sys

import pytest

import wugsmith as ws


@pytest.fixture
def files(family, tmp_path, run, monkeypatch):
    monkeypatch.chdir(tmp_path)
    raw = family.map(lambda cell: cell.replace(" ", "")).rename(columns={"form": "Proto-Old"})
    ws.data.write_tsv(raw[:200], "train.tsv")
    ws.data.write_tsv(raw[200:], "test.tsv")
    ws.data.write_tsv(raw[200:].drop(columns=["Proto-Old", "East"]), "input.tsv")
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
        (["fit", "train.tsv", "-o", "train.tsv"], "overwrit"),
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


@pytest.fixture
def daughters(family):
    return family.drop(columns="form")


def test_no_ancestor_is_assumed(daughters, run, tmp_path):
    ws.data.write_tsv(daughters, path := tmp_path / "sets.tsv")
    finished = run("proto", "fit", path, "-o", tmp_path / "m.wug")
    assert finished.status == 2 and "--ancestor" in finished.err and "proto fill" in finished.err


@pytest.mark.parametrize("separator", [" ", ".", ""])
def test_fill_gives_the_table_back_as_it_was_typed(daughters, run, tmp_path, separator):
    whole = daughters.map(lambda cell: cell.replace(" ", separator)).assign(Notes="as is")
    whole.loc[3, "North"] = "-"
    asked = whole.copy()
    asked.loc[[201, 202], "East"] = "?"
    ws.data.write_tsv(asked, path := tmp_path / "sets.tsv")
    assert run("proto", "fill", path).rows == [list(whole), *whole.to_numpy().tolist()]
    everything = run("proto", "fill", path, "--all").rows
    assert all(cell not in ("", "-", "?") for row in everything for cell in row)


def test_fill_learns_nothing_from_the_second_table(daughters, run, write, tmp_path):
    ws.data.write_tsv(daughters, train := tmp_path / "train.tsv")
    rows = "id\teast\tSouth\na\t?\tp a m a\nb\t?\t\n" + "c\tx x x\tp a m a\n" * 50
    finished = run("proto", "fill", train, write(rows), "--save", tmp_path / "m.wug")
    assert finished.rows[:3] == [["id", "east", "South"], ["a", "f a m", "p a m a"], ["b", "?", ""]]
    assert "1 question mark" in finished.err
    listed = run("proto", "fill", train, write(rows), "-k", 3).rows
    assert listed[0] == ["id", "language", "rank", "form", "probability"]
    assert listed[1][:4] == ["a", "East", "1", "f a m"]
    assert listed[1] in run("proto", "reflexes", tmp_path / "m.wug", write(rows)).rows
    assert run("proto", "predict", tmp_path / "m.wug", train).status == 2
    assert "'West' cannot" in run("proto", "fill", train, write("West\tSouth\n?\tpa\n")).err


def test_fill_keeps_a_word_list_long(daughters, run, tmp_path):
    words = daughters.melt("id", var_name="DOCULECT", value_name="TOKENS")
    words = words.rename(columns={"id": "COGIDS"})
    words.loc[len(words)] = ["300 301", "South", "p a m a + s a m i"]
    words.loc[len(words)] = ["300 301", "East", "?"]
    ws.data.write_tsv(words, path := tmp_path / "words.tsv")
    rows = run("proto", "fill", path).rows
    assert rows[-1] == ["300 301", "East", "f a m + s a m"] and len(rows) == len(words) + 1
