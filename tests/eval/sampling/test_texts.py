from unicodedata import normalize

import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.eval import sampling


def test_measures():
    text = "Él, él; l’eau — कि 42"
    table = sampling.describe({"nfc": text, "nfd": normalize("NFD", text)}).set_index("language")
    for name in table.index:
        assert table.loc[name, ["words", "word_length", "ttr", "entropy"]].tolist() == [
            4,
            2.5,
            0.75,
            1.5,
        ]


def test_samples_are_contiguous_and_of_one_size():
    texts = {"long": " ".join("a" * n for n in range(1, 60)), "short": "b c d"}
    means = {sampling.describe(texts, seed=seed).word_length[0] for seed in range(6)}
    assert len(means) > 1
    assert all(mean % 1 == 0 for mean in means)  # The mean of three lengths in a row.
    with pytest.raises(ws.InputError, match="'short' has 3 words"):
        sampling.describe(texts, size=4)


def test_scripts_without_spaces():
    texts = {
        "raw": "今天我们去学校看朋友。",
        "cut": "今天 我们 去 学校 看 朋友",
        "thai": "วันนี้เราไปโรงเรียน",
    }
    with pytest.warns(UserWarning, match="does not mark words in raw, thai"):
        table = sampling.describe(texts)
    assert table.word_length.isna().tolist() == [True, False, True]


def test_files_of_one_name_stay_apart(run, write, tmp_path):
    (tmp_path / "law").mkdir()
    rows = run("sample", "describe", write("aa bb", "x.txt"), write("c d e", "law/x.txt")).rows
    assert [row[1] for row in rows[1:]] == ["2", "3"]


def test_by_genre(run, write):
    write("aa bb", "one.txt")
    table = pd.DataFrame({"Language": "eng", "Genre": ["news", "law"], "file": "one.txt"})
    rows = run("sample", "describe", write(table.to_csv(index=False)), "--by", "genre").rows
    assert [row[:3] for row in rows[1:]] == [["eng", "news", "2"], ["eng", "law", "2"]]
