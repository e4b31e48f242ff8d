import pickle
import random
from itertools import combinations, combinations_with_replacement, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wugsmith as ws


def rows(seed, size=30):
    rng = random.Random(seed)
    tags = ["N;PL", "PL;N", "V;PST", "V;PRS", f"ADJ;{seed}"]
    return [(f"a{seed}{n}", rng.choice(tags), f"b{seed}{n}") for n in range(size)]


def paired(pairs):
    same = ((x, y) for x, y in pairs if ws.data.parse_tags(x[1]) == ws.data.parse_tags(y[1]))
    return [(x[0], x[2], y[0], y[2]) for x, y in same]


@pytest.mark.parametrize("seed", range(4))
def test_items_are_those_of_a_double_loop(seed):
    own, other = rows(seed), rows(seed + 10, 9)
    for data, expected in [
        (ws.data.Analogies(own), paired(combinations_with_replacement(own, 2))),
        (ws.data.Analogies(own, trivial=False), paired(combinations(own, 2))),
        (ws.data.Analogies(own, other), paired(product(own, other))),
    ]:
        assert list(data) == expected == [data[n] for n in range(len(data))]
        assert (data[-1], data[2:9:3]) == (expected[-1], expected[2:9:3])
        assert data.vocabulary_in_analogies == sorted({word for a in expected for word in a})
        drawn = data.sample(10**6)[list("abcd")].itertuples(index=False, name=None)
        assert sorted(drawn) == sorted(expected)
        with pytest.raises(IndexError):
            data[len(data)]


def test_features_of_two_languages():
    data = ws.data.Analogies([("a", "N;PL", "as"), ("b", "V", "b")], [("c", "PL;N", "ci")])
    assert (data.features, data.features_in_analogies) == (["N;PL", "V"], ["N;PL"])


def test_batches_decode_to_the_words():
    data = pickle.loads(pickle.dumps(ws.data.Analogies(rows(0), encoder="characters")))
    found = [tuple(map(data.encoder.decode, a)) for b in data.batches(7, seed=1) for a in b]
    assert found != list(ws.data.Analogies(rows(0)))
    assert sorted(found) == sorted(ws.data.Analogies(rows(0)))
    assert ws.data.Analogies(rows(0), encoder=len)[0] == (3, 3, 3, 3)


@pytest.mark.parametrize(
    ("central", "valid", "invalid"), [("holds", 8, 24), ("undefined", 4, 8), ("forbidden", 4, 16)]
)
def test_forms(central, valid, invalid):
    good, bad = ws.data.valid_forms("ABCD", central), ws.data.invalid_forms("ABCD", central)
    assert (len(set(good)), len(bad)) == (valid, invalid)
    assert all(set(ws.data.valid_forms(form, central)) == set(good) for form in good)
    assert (tuple("ACBD") in good, tuple("ACBD") in bad) == (
        central == "holds",
        central == "forbidden",
    )
    for words in ("ABAB", "AACD"):
        assert not set(ws.data.invalid_forms(words, central)) & set(
            ws.data.valid_forms(words, central)
        )
    first, second = ws.data.balanced_forms("ABCD", 8, central, seed=0)
    assert (len(first), len(second), set(first)) == (8, 8, set(good))
    arrays = [np.array([1, 2]), np.array([3])] * 2
    assert len(ws.data.invalid_forms(arrays, central)) == len(
        ws.data.invalid_forms("ABAB", central)
    )


def test_no_pair_is_on_two_sides():
    table = pd.DataFrame(rows(0), columns=["lemma", "tags", "form"])
    table = pd.concat([table, table.assign(lemma=table.form, form=table.lemma, tags="X")])
    parts = ws.data.split_by_pair(table, 0.2, 0.2)
    pairs = [set(map(frozenset, zip(p.lemma, p.form, strict=True))) for p in parts]
    assert list(map(len, pairs)) == [18, 6, 6]
    assert len(set().union(*pairs)) == 30


@pytest.mark.parametrize(
    "content",
    [
        "nan\tnans\tdog",
        "\nA,B,C\r\nnan, nans ,dog",
        "nan\tnans\tdog\t?",
        "nan:nans :: dog:?",
        "Word A,Word B,Word C\nnan,nans,dog",
    ],
)
def test_questions(write, content):
    assert ws.data.read_analogies(write(content), 3).to_numpy().tolist() == [["nan", "nans", "dog"]]


@pytest.mark.parametrize("content", ["x\ty\tz\nx\ty", "x\ty\tz\nx\t\tz"])
def test_bad_questions(write, content):
    with pytest.raises(ws.InputError, match="line 2"):
        ws.data.read_analogies(write(content), 3)


def test_a_question_is_no_header(write):
    assert len(ws.data.read_analogies(write("x\ty\tz\na\tb\tc\np\tq\tr"), 3)) == 3


def test_published_counts(real_data):
    sizes = [len(ws.data.load_analogies("sigmorphon2016", own)) for own in ("german", "georgian")]
    assert sizes == [994_740, 3_553_763]


def test_sets_by_name(real_data):
    load = ws.data.load_analogies
    train, test = (
        load("sigmorphon2016", "japanese", s, encoder="characters") for s in ("train", "test")
    )
    assert train.encoder.symbols == test.encoder.symbols
    assert train.rows.merge(test.rows, on=["lemma", "form"]).empty
    assert len(load("sigmorphon2019", "votic", "train-low").rows) == 100
    assert len(load("sigmorphon2019", "estonian", "train-high", other="finnish")) > 0


def test_analogies_between_spaces_and_in_sections(run):
    finished = run("analogy", "check", Path(__file__).parent / "files" / "analogies_spaces.txt")
    assert [row[:4] for row in finished.rows[1:]] == [
        ["wug", "wugs", "tor", "tors"],
        ["gutch", "gutches", "niz", "nizzes"],
    ]
