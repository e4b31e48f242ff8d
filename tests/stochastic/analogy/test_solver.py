import json
import math
import random
from unicodedata import normalize

import pytest

import wugsmith as ws
from wugsmith.fst.lattice import best_strings, log_total

UNTRAINED = ws.AnalogySolver()


@pytest.fixture(scope="module")
def spanish():
    verbs = ws.data.read_unimorph(ws.data.sample("spanish_verbs"))
    train, _, test = ws.data.split_by_lemma(verbs, 0, 0.2)
    return ws.EditTransducer().fit(train), ws.data.Analogies(test, trivial=False)


@pytest.fixture(scope="module")
def informed(spanish):
    return ws.AnalogySolver(spanish[0])


@pytest.mark.parametrize(
    "analogy",
    [
        "cat cats dog dogs",
        "cats cat dogs dog",
        "happy unhappy kind unkind",
        "sing sang ring rang",
        "foot feet goose geese",
        "machen gemacht lachen gelacht",
        "evler ev kitaplar kitap",
        "a[b a[b\\ #c #c\\",
        "먹다 먹었다 읽다 읽었다",
        "ox ox deer deer",
    ],
)
def test_untrained(analogy):
    a, b, c, d = analogy.split()
    assert UNTRAINED.predict([(a, b, c), (a, c, b)]).d.tolist() == [d, d]
    assert UNTRAINED.check([(a, b, c, d), (c, d, a, b), (a, c, b, d)]).probability.min() > 0.5


def test_the_search_agrees_with_openfst():
    rng = random.Random(0)
    for _ in range(40):
        a, c, affix = ("".join(rng.choices("abcd", k=rng.randint(1, 3))) for _ in range(3))
        found = UNTRAINED.candidates(a, a + affix, c, k=3)
        machine = UNTRAINED.machine(a, a + affix, c)
        assert log_total(machine) == pytest.approx(0, abs=1e-3)
        expected = [math.exp(log) for labels, log in best_strings(machine, 4) if labels][:3]
        assert found.probability.tolist() == pytest.approx(expected, abs=1e-4)


def test_no_solution_and_limits(informed):
    assert UNTRAINED.candidates("go", "went", "see").empty
    assert informed.candidates("去", "went", "see").empty
    assert UNTRAINED.predict([]).empty
    assert UNTRAINED.candidates("a" * 55, "a" * 56, "a" * 55, k=1).d[0] == "a" * 56
    with pytest.raises(ws.InputError, match="past the limit"):
        UNTRAINED.candidates(*["a" * 200] * 3)


def test_answers_follow_the_question_s_normalisation():
    words = [normalize("NFD", word) for word in ("té", "tés", "café", "cafés")]
    assert UNTRAINED.candidates(*words[:3]).d[0] == words[3]


def test_retrieval():
    solver = ws.AnalogySolver(vocabulary=["boxes", "dog", "dogs", "tree"])
    assert solver.predict([("cat", "cats", "dog"), ("cat", "cats", "box")]).d.tolist() == [
        "dogs",
        "boxes",
    ]
    assert solver.candidates("cat", "cats", "zzz").empty


def test_a_model_knows_the_classes(informed, spanish):
    analogies = spanish[1].sample(60)
    solved = [ws.eval.analogy.solving(own, analogies).summary() for own in (informed, UNTRAINED)]
    assert solved[0]["accuracy"] > max(0.75, solved[1]["accuracy"] + 0.1)
    retrieved = ws.eval.analogy.solving(informed.retrieving(spanish[1].vocabulary), analogies)
    assert retrieved.summary()["accuracy"] > solved[0]["accuracy"]
    lists = informed.predict(analogies, k=10).groupby(level=0).probability.sum()
    assert lists.max() <= 1 + 1e-6
    # A relation that the model has never seen is still solved.
    assert informed.candidates("happy", "unhappy", "kind").d[0] == "unkind"


def test_probabilities_do_not_depend_on_k(informed):
    for question in (("hablo", "hablar", "fruento"), ("hablar", "hablo", "frontar")):
        first, longer = (informed.candidates(*question, k=k).probability[0] for k in (1, 10))
        assert first == pytest.approx(longer, abs=0.02)


def test_hangul_comes_in_syllables():
    found = "".join(UNTRAINED.candidates("가다", "갔다", "자다").d)
    assert all("가" <= letter <= "힣" for letter in found)


def test_detection(informed, spanish):
    for solver in (informed, UNTRAINED):
        summary = ws.eval.analogy.detection(solver, spanish[1].sample(60)).summary()
        both = summary["valid_accuracy"], summary["invalid_accuracy"]
        assert min(both) > 0.85
        assert summary["accuracy"] == pytest.approx(sum(both) / 2)
        wrong = [("cat", "cats", "dog", "tree"), ("cats", "cat", "dog", "dogs")]
        assert solver.check(wrong).probability.max() < 0.5


def test_trivial_analogies_are_scored_apart():
    analogies = [("go", "went", "go", "went"), ("go", "went", "see", "saw")]
    summary = ws.eval.analogy.solving(UNTRAINED, analogies).summary()
    assert [summary[name] for name in ("accuracy", "accuracy_nontrivial", "trivial_share")] == [
        0.5,
        0,
        0.5,
    ]


def test_commands(run, write):
    table = write("cat\tN;PL\tcats\ndog\tN;PL\tdogs\ngo\tV;PST\twent\n", "rows.tsv")
    built = run("analogy", "build", table)
    assert built.rows[:3:2] == [[*"abcd", "tags"], ["cat", "cats", "dog", "dogs", "N;PL"]]
    assert json.loads(run("analogy", "build", table, "--json").out)["analogies"] == 4
    assert all(float(row[4]) > 0.9 for row in run("analogy", "check", write(built.out)).rows[1:])
    solved = run(
        "analogy", "solve", write("cat\tcats\tdog\ngo\twent\tsee\n"), "--vocabulary", table
    )
    assert [row[:5] for row in solved.rows] == [
        [*"abc", "rank", "d"],
        ["cat", "cats", "dog", "1", "dogs"],
    ]
    assert "line 2" in solved.err


def test_a_model_refuses_a_form_of_another_cell(informed):
    asked = [("habla", "hablas", "canta", form) for form in ("cantas", "cantan")]
    assert (informed.check(asked).probability > 0.5).tolist() == [True, False]
