"""Phonotactic models, against sums over listed strings."""

import math
import re
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pynini
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp

import wugsmith as ws
from wugsmith.stochastic.grammar import Inventory, Markedness
from wugsmith.stochastic.grammar.learning import learner

SEGMENTS = "tdaiu"
WORDS = {"ta": 9, "dada": 4, "tit": 3, "dudu": 2, "tadi": 1, "ad": 1, "tta": 1, "a": 2, "tia": 1}
# Each constraint, and an expression that matches once for each violation.
CONSTRAINTS = {
    "[-son +voi] #": "d$",
    "[αsyl] [αsyl]": "(?=[td][td]|[aiu][aiu])",
    "# V": "^[aiu]",
    "[αhi] [-αhi] on V": "(?=a[td]*[iu]|[iu][td]*a)",
    "C C C on C": "(?=[td][aiu]*[td][aiu]*[td])",
}


def strings(length):
    return list(map("".join, product(SEGMENTS, repeat=length)))


def violations(words):
    return np.array(
        [[len(re.findall(own, word)) for own in CONSTRAINTS.values()] for word in words]
    )


@pytest.fixture(scope="module")
def grammar():
    return ws.Phonotactics(CONSTRAINTS, sigma=3).fit(WORDS)


@pytest.fixture(scope="module", params=["grammar", 1, 2, 3])
def model(request, grammar):
    return grammar if request.param == "grammar" else ws.NgramPhonotactics(request.param).fit(WORDS)


def test_violations_are_those_of_regular_expressions(grammar):
    words = strings(1) + strings(2) + strings(5)
    assert (grammar.violations(words).to_numpy() == violations(words)).all()


def test_weights_are_those_of_a_fit_to_listed_strings(grammar):
    listed = {length: violations(strings(length)) for length in range(1, 5)}
    observed, counts = violations(WORDS), np.array(list(WORDS.values()))

    def loss(weights):
        totals = np.array([logsumexp(-listed[len(word)] @ weights) for word in WORDS])
        return counts @ (observed @ weights + totals) + weights @ weights / (2 * 3**2)

    best = minimize(loss, np.ones(5), bounds=[(0, None)] * 5, tol=1e-13)
    assert grammar.params.to_numpy() == pytest.approx(best.x, abs=2e-3)


def test_words_of_one_length_share_its_probability_by_their_penalties(grammar):
    logs, penalties = grammar.log_probabilities(strings(4)), violations(strings(4)) @ grammar.params
    assert logs - logsumexp(logs) == pytest.approx(-penalties - logsumexp(-penalties))
    assert math.exp(logsumexp(logs)) == pytest.approx(7 / 25, abs=0.01)


def test_the_top_of_the_list_is_that_of_all_strings(model):
    words = [word for length in range(1, 7) for word in strings(length)]
    chances = np.exp(model.log_probabilities(words))
    assert 0.7 < chances.sum() <= 1
    assert model._distribution.lengths.sum() == pytest.approx(1)
    listed = model.candidates(k=40)
    short = listed["probability"][listed["word"].str.len() < 7].tolist()
    assert len(short) > 30 and short == pytest.approx(sorted(chances)[::-1][: len(short)])


def test_samples_follow_the_probabilities(model):
    drawn = Counter(model.sample(n=20_000, seed=0))
    for word, probability in model.candidates(k=15).itertuples(index=False):
        assert drawn[word] / 20_000 == pytest.approx(
            probability, abs=4 * (probability / 2e4) ** 0.5
        )


def test_a_bigram_by_hand():
    model = ws.NgramPhonotactics(2).fit(["ta", "tat"])
    # Seven events of three kinds: t three times, a and the end twice.
    t, a, end = (3 + 1) / 10, (2 + 1) / 10, (2 + 1) / 10
    first = (2 + t) / (2 + t + a)
    expected = first * (2 + 2 * a) / (3 + 2) * (1 + 2 * end) / (2 + 2)
    assert math.exp(model.log_probability("ta")) == pytest.approx(expected)


def test_the_acceptor_weighs_a_word_by_its_penalty(grammar):
    machine = grammar.to_fst()
    word = pynini.accep("a t i d", token_type=machine.input_symbols(), arc_type="log")
    weight = pynini.shortestdistance(word @ machine, reverse=True)[0]
    assert float(weight) == pytest.approx((violations(["atid"]) @ grammar.params)[0], rel=1e-5)


def test_stimuli_are_new_distinct_and_as_good_as_asked(grammar):
    found = grammar.stimuli(15, low=-14, high=-11, length=4)
    assert len(set(found["word"]) - set(WORDS)) == 15 and set(found["word"].str.len()) == {4}
    assert found["score"].between(-14, -11).all()
    assert found["score"].tolist() == pytest.approx(grammar.goodness(found["word"]))
    with pytest.warns(UserWarning, match="only 4 nonce words"):
        grammar.stimuli(9, length=1)


def test_reweighing_keeps_each_lists_total_and_favours_good_forms(grammar):
    lists = pd.DataFrame(
        {
            "rank": [1, 2, 1, 2],
            "form": ["add", "ata", "ta", "td"],
            "probability": [0.5, 0.3, 0.6, 0.4],
        },
        index=["x", "x", "y", "y"],
    )
    found = grammar.reweigh(lists)
    assert found["form"].tolist() == ["ata", "add", "ta", "td"]
    assert found["rank"].tolist() == [1, 2, 1, 2]
    assert found.groupby(level=0)["probability"].sum().tolist() == pytest.approx([0.8, 1])
    odds = math.exp(grammar.log_probability("ta") - grammar.log_probability("td")) * 0.6 / 0.4
    assert found["probability"].iloc[2] / found["probability"].iloc[3] == pytest.approx(odds)
    pd.testing.assert_frame_equal(grammar.reweigh(lists, strength=0), lists)


@pytest.fixture(scope="module")
def harmonic():
    """Simulated words of two or three open syllables, whose vowels agree in rounding."""
    rng = np.random.default_rng(0)
    return [
        "".join(rng.choice(list("ptkmns")) + rng.choice(list(vowels)) for _ in range(syllables))
        for vowels, syllables in product(["ie", "uo"], [2, 3] * 100)
    ]


def test_a_tier_is_found_where_no_trigram_would_do(harmonic):
    words = [word[:2] + "n" * (n % 3) + word[2:] for n, word in enumerate(harmonic)]
    model = ws.Phonotactics().fit(words)
    assert all(type(constraint) is Markedness for constraint in model.constraints)
    assert any(constraint.tier for constraint in model.constraints)
    assert model.log_probability("punnto") > model.log_probability("punnte") + 4


def test_nothing_is_learnt_from_noise():
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("ptkbdgmnaeiou"), rng.integers(3, 7))) for _ in range(1500)]
    assert len(ws.Phonotactics().fit(words).constraints) <= 1


def test_own_constraints_stay_and_are_added_to(harmonic):
    model = ws.Phonotactics([Markedness("m", name="Idle")], learn=2).fit(harmonic)
    assert list(model.params.index[:1]) == ["Idle"] and len(model.params) == 3
    again = ws.Phonotactics(model.params.index[1:], sigma=model.sigma).fit(harmonic)
    assert again.log_likelihood == pytest.approx(model.log_likelihood, abs=2)


def test_a_search_that_is_stopped_keeps_its_grammar(harmonic, monkeypatch):
    contrasts, real = [], learner.Contrast

    def interrupted(*arguments):
        if contrasts:
            raise KeyboardInterrupt
        contrasts.append(real(*arguments))
        return contrasts[0]

    monkeypatch.setattr(learner, "Contrast", interrupted)
    with pytest.warns(UserWarning, match="stopped"):
        model = ws.Phonotactics().fit(harmonic)
    assert model.log_probability("piti") > model.log_probability("ptii") + 2


def test_a_new_segment_has_no_probability_but_a_score(grammar):
    with pytest.warns(UserWarning, match="do not have 'e'"):
        assert grammar.log_probability("te") == -math.inf
        assert grammar.goodness(["te"])[0] == pytest.approx(
            grammar.log_probability("ti") - math.log(1 + sum(len(w) * n for w, n in WORDS.items()))
        )


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        (["ta", "ka"], {"features": Inventory("t a")}, "row 1: 'ka' has 'k'.*chart lacks"),
        (["P R", "S T"], {}, "no features for 'P', 'R', 'S', 'T'"),
        ([f"a {chr(0x4E00 + n)}" for n in range(151)], {}, "limit of 150"),
        (["a" * 251], {}, "limit of 250"),
        ([], {}, "no words"),
        (["ta"], {"learn": 501}, "from 0 to 500"),
        (["ta"], {"sigma": 0}, "above 0"),
        (["ta"], {"constraints": ["t", "*t"]}, "both named"),
    ],
)
def test_refusals(words, options, message):
    with pytest.raises(ws.InputError, match=message):
        ws.Phonotactics(**options).fit(words)
