import re
from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from wugsmith.data.gapping.markup import from_brackets
from wugsmith.fst.gapping import LABELS, trellis
from wugsmith.neural.gapping.decoder import Potentials
from wugsmith.neural.gapping.words import Words

# The grammar once more, with a letter for each label, in the order of LABELS.
LETTERS = "oVABRGHvabrh"
ORDERS = re.compile("o*((VAB|AVB|ABV)(RH)+|(VA|AV)G+)")


def is_gapping(labels):
    text = "".join(LETTERS[label] for label in labels)
    begins = re.sub(
        r"(?<=[^o])o+", "", re.sub(r"(V)v*|(A)a*|(B)b*|([RG])r*|(H)h*", r"\1\2\3\4\5", text)
    )
    return bool(ORDERS.fullmatch(begins))


@pytest.fixture(scope="module")
def labellings():
    return np.array([own for own in product(range(len(LABELS)), repeat=5) if is_gapping(own)])


def test_the_trellis_accepts_the_orders(labellings):
    assert all(map(trellis().accepts, labellings))
    others = np.random.default_rng(0).integers(len(LABELS), size=(2000, 4))
    assert list(map(trellis().accepts, others)) == list(map(is_gapping, others))


@pytest.mark.parametrize("spread", [0, 2])
def test_sums_and_best_paths_by_brute_force(labellings, spread):
    words = np.random.default_rng(0).normal(0, spread, (3, 7, len(LABELS))).astype(np.float32)
    present = np.tile(np.arange(7) < 5, (3, 1))
    potentials = Potentials(words, present, np.zeros(trellis().steps.shape), np.full(3, 0.5))
    weights = words[:, np.arange(5), labellings].sum(-1)
    expected = np.column_stack([words[:, :5, 0].sum(1), logsumexp(weights, 1) + 0.5])
    assert np.asarray(potentials.totals()) == pytest.approx(expected, abs=1e-4)
    best = np.asarray(potentials.best_gapping())[:, :5]
    assert all(map(is_gapping, best))
    assert np.take_along_axis(words[:, :5], best[..., None], 2).sum((1, 2)) == pytest.approx(
        weights.max(1)
    )


@pytest.mark.parametrize(
    "marked",
    [
        "😀 cR1[Зоя cR1] cV[пье\u0308т cV] cR2[«чай» cR2],R1[я R1]-V[] R2[сок R2], R1[ты R1] V[] R2[квас R2]!",  # noqa: E501
        "It cV[rose cV] cR1[by 3% cR1], and then V[] R1[by 4% R1]",
    ],
)
def test_spans_survive_labels(marked):
    text, spans = from_brackets(marked)
    words = Words.of(text)
    assert trellis().accepts(words.labels(spans))
    assert sorted(words.spans(words.labels(spans))) == spans
