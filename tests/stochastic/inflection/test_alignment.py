import itertools

import numpy as np
import pytest

from wugsmith.stochastic.inflection.alignment import align


def copies(lemmas, forms):
    copied = align(lemmas, forms, ["V"] * len(lemmas), "aeiou")
    return [
        [np.flatnonzero(m).tolist() for m in np.split(w.values, w.starts[1:-1])] for w in copied
    ]


def merit(lemma, form, pairs):
    if not pairs:
        return -0.6
    gaps = sum((i + 1, j + 1) != after for (i, j), after in itertools.pairwise(pairs))
    edges = (pairs[0] != (0, 0)) + (pairs[-1] != (len(lemma) - 1, len(form) - 1))
    return sum(1 if lemma[i] == "a" else 2 for i, _ in pairs) - 1.7 * gaps - 0.3 * edges


def test_alignments_are_the_best_by_brute_force():
    rng = np.random.default_rng(0)
    for _ in range(100):
        lemma, form = ("".join(rng.choice(list("abc"), rng.integers(1, 6))) for _ in range(2))
        best = max(
            merit(lemma, form, list(zip(left, right, strict=True)))
            for size in range(6)
            for left in itertools.combinations(range(len(lemma)), size)
            for right in itertools.combinations(range(len(form)), size)
            if all(lemma[i] == form[j] for i, j in zip(left, right, strict=True))
        )
        [left], [right] = copies([lemma], [form])
        assert [lemma[i] for i in left] == [form[j] for j in right]
        assert merit(lemma, form, list(zip(left, right, strict=True))) == pytest.approx(
            best, abs=0.09
        )


def test_a_citation_ending_is_not_copied_by_chance():
    stems = ["gel", "ver", "bil", "sev"]
    in_lemmas, _ = copies(
        [f"{s}mek" for s in [*stems, "iç"]], [*(f"{s}di" for s in stems), "içmez"]
    )
    assert in_lemmas[-1] == [0, 1]
