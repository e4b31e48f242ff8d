import inspect
import json

import pandas as pd
import pytest

from wugsmith.cli import korean as commands
from wugsmith.data.catalogue import fetch
from wugsmith.stochastic import korean

HEADER = "speaker,stem,suffix,OptionChosen,Tensification,L_deletion,C_deletion\n"
ROWS = "a,tolp,ta,3,1,0,1\n" * 5 + "b,tolp,ta,1,0,0,0\nb,cak,ta,2,1,NA,NA\nb,cak,ta,9,NA,NA,NA\n"


def test_fit_predict_score_compare(run, write, tmp_path):
    path, model, plot = write(HEADER + ROWS), tmp_path / "model.wug", tmp_path / "plot.png"
    assert "set aside: 1" in run("korean", "fit", path, "-o", model).err
    items = write("word\nmʌlp-ko\n", "items.tsv")
    header, first, *_ = run("korean", "predict", model, items, "--notation", "ipa").rows
    assert header == ["word", "surface", *korean.FEATURES, "probability"]
    assert first[:-1] == ["mʌlp-ko", "mʌlk*o", "1", "NA", "0", "1", "NA"]
    score = json.loads(run("korean", "score", model, path, "--json").out)
    assert (score["n"], score["set_aside"]) == (7, 1)
    names = ["--grammar", korean.DEFAULT, "--grammar", "parallel"]
    rows = json.loads(run("korean", "compare", path, path, *names, "--plot", plot, "--json").out)
    losses = {row["grammar"]: row["nll_marginal"] for row in rows["rows"]}
    assert losses[korean.DEFAULT] == pytest.approx(score["nll_marginal"])
    assert losses["parallel"] > losses[korean.DEFAULT] and plot.exists()


def test_hangul_comes_back_as_ipa_and_a_column_gives_the_class(run, write, tmp_path):
    run("korean", "fit", write(HEADER + ROWS), "-o", model := tmp_path / "model.wug")
    words = "word,stem,suffix,POS\nhill,산,도,Noun\nwear,신,고,\nhelp,돕,아,irregular\nr,sin,la,n\n"
    header, *rows = run("korean", "predict", model, write(words, "words.csv")).rows
    best = pd.DataFrame(rows, columns=header).drop_duplicates("word")
    assert best["surface"].tolist() == ["santo", "sink*o", "towa", "silla"]
    failed = run("korean", "predict", model, write(words + "x,산,도,adverb\n", "bad.csv"))
    assert failed.status == 2 and "line 6: the class is 'adverb'" in failed.err


def test_the_default_is_the_librarys():
    assert inspect.signature(commands.fit).parameters["grammar"].default == korean.DEFAULT


def test_mistakes(run, write, tmp_path):
    path, dictionary = write(HEADER + ROWS), write("morphology,frequency\ntolp,3\n", "words.csv")
    for arguments, cause in [
        ([path, "--grammar", "rules-TT"], "is not a grammar"),
        ([dictionary], "there are no responses"),
        ([path, dictionary, dictionary], "only one file"),
    ]:
        finished = run("korean", "fit", *arguments, "-o", tmp_path / "model.wug")
        assert finished.status == 2 and cause in finished.err


def test_columns_that_give_the_answer_away_are_not_read(run, real_data, tmp_path):
    def scrambled(split):
        table = pd.read_csv(fetch("korean", "kor", split), dtype=str, keep_default_na=False)
        for column in table.columns.intersection(["OptionChosen", "Production_R", "knowledge"]):
            table[column] = table[column].sample(frac=1, random_state=0).to_numpy()
        table.assign(UR="NA").drop(columns="JunctureType").to_csv(path := tmp_path / f"{split}.csv")
        return path

    def predictions(find):
        assert run("korean", "fit", find("dev"), "-o", tmp_path / "model.wug").status == 0
        return run("korean", "predict", tmp_path / "model.wug", find("test_items")).rows

    expected = predictions(lambda split: fetch("korean", "kor", split))
    assert len({row[0] for row in expected[1:]}) == 180
    assert predictions(scrambled) == expected
