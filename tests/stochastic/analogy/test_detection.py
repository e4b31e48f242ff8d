from itertools import permutations

import pytest

import wugsmith as ws

UNTRAINED = ws.AnalogySolver()


def chances(analogy, solver=UNTRAINED):
    return solver.check(ws.data.valid_forms(analogy.split())).probability


@pytest.mark.parametrize(
    "near_miss",
    [
        "walk walked jump jumps",
        "wish wished kiss kisses",
        "walk walked try tries",
        "stop stopped hop hopping",
        "walks walked jumps jumping",
        "walks walk jumps jumped",
        "tall taller small smallest",
        "happy unhappy kind kindness",
        "tie untie pack repack",
        "ev evler kitap kitapta",
        "talo talossa auto autolla",
        "habla hablas come comen",
        "стол столом дом домах",
    ],
)
def test_near_misses_are_refused(near_miss):
    assert chances(near_miss).max() < 0.5


@pytest.mark.parametrize(
    "analogy",
    [
        "cat cats box boxes",
        "walk walked try tried",
        "bake baking stop stopping",
        "ev evler kitap kitaplar",
        "ev evde kitap kitapta",
        "talo talossa kylä kylässä",
        "роль ролями стол столами",
    ],
)
def test_allomorphs_pass(analogy):
    assert chances(analogy).min() > 0.5


def test_regular_verbs_are_analogous_in_the_same_cell_only():
    stems, suffixes = ["walk", "jump", "play", "open", "climb"], ["s", "ed", "ing"]
    for stem, other in permutations(stems, 2):
        for suffix in suffixes:
            asked = [(stem, stem + suffix, other, other + ending) for ending in suffixes]
            passes = UNTRAINED.check(asked).probability > 0.5
            assert passes.tolist() == [ending == suffix for ending in suffixes]


@pytest.mark.parametrize("words", ["a b c d", "go went see dog", "apple river stone cloud"])
def test_unrelated_words_are_refused(words):
    assert chances(words).max() < 0.1
