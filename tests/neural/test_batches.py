from collections import namedtuple

import numpy as np

from wugsmith.neural.batches import make_buckets
from wugsmith.neural.seq2seq import _drop_words
from wugsmith.neural.vocabulary import END, PAD, START

Pair = namedtuple("Pair", "source target")


def test_every_example_is_whole_in_one_bucket_and_an_outlier_pads_nobody():
    rng = np.random.default_rng(0)
    lengths = [*rng.integers(1, 12, (500, 2)), (250, 250)]
    examples = [Pair(rng.integers(1, 9, a), rng.integers(1, 9, b)) for a, b in lengths]
    buckets = make_buckets(examples, price=5_000)
    assert [len(bucket.members) for bucket in buckets] == [500, 1]
    seen = []
    for members, batch in (pair for bucket in buckets for pair in bucket.batches(64)):
        seen += members.tolist()
        for member, row in zip(members, batch.target, strict=False):
            assert np.array_equal(np.trim_zeros(row), examples[member].target)
    assert sorted(seen) == list(range(501))


def test_words_are_dropped_whole_and_one_always_stays():
    source = np.tile(
        [s for word in range(20) for s in (START, 9 + word, END)] + [PAD] * 4, (200, 1)
    )
    kept, marks = _drop_words(source, source[..., None], 0.9, np.random.default_rng(0))
    assert kept.shape[1] < source.shape[1] / 2
    assert np.array_equal(kept, marks[..., 0] * (kept > 0))
    for row in kept:
        words = np.trim_zeros(row).reshape(-1, 3)
        assert len(words) and (words[:, 0] == START).all() and (words[:, 2] == END).all()
