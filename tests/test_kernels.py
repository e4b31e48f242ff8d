"""What wugsmith needs of numba and LLVM beyond their public interfaces; and the shared hashing."""

import numba
import numpy as np
import pytest

from wugsmith import hashing
from wugsmith.intrinsics import lowest_bit, prefetch
from wugsmith.kernels import leaf
from wugsmith.stochastic.inflection.ragged import pack, row


def test_numba_still_has_the_private_option_that_leaves_use():
    def allocate(size):
        return len(np.zeros(size))

    advice = "numba's `_nrt` option has changed: drop it from `kernels.leaf`, at some cost in speed"
    try:
        assert leaf(lambda numbers: numbers[0])(np.arange(3, 5)) == 3
    except (KeyError, NameError, TypeError) as error:
        pytest.fail(f"{advice} ({error})")
    try:
        leaf(allocate)(3)
    except (numba.NumbaError, RuntimeError):
        return  # The option is in force: a leaf cannot allocate.
    pytest.fail(advice)


def test_rows_leak_no_references():
    """A leaf that was handed a row by a kernel that counts references would never let go of it."""

    def first_letters(rows):
        total = 0
        for n in range(len(rows.starts) - 1):
            total += row(rows, n)[0]
        return total

    compiled = numba.njit(first_letters, _nrt=False)
    assert compiled(pack([[1, 2], [3]])) == 4
    [code] = compiled.inspect_llvm().values()
    assert "call void @NRT_incref" not in code


def test_the_lowest_bit():
    lowest = numba.njit(lambda bits: lowest_bit(bits))
    assert [lowest(np.uint64(bits)) for bits in (1, 0b101000, 2**63, 0)] == [0, 3, 63, 64]


def test_llvm_still_has_the_prefetch_instruction():
    @numba.njit
    def read(table):
        prefetch(table, 1)
        prefetch(table, 10**9)
        return table[1, 0]

    advice = "llvmlite or numba has changed: mend `intrinsics.prefetch`, or make it do nothing"
    try:
        assert read(np.arange(4).reshape(2, 2)) == 2
    except Exception as error:
        pytest.fail(f"{advice} ({error})")
    [code] = read.inspect_llvm().values()
    assert "@llvm.prefetch" in code, advice


@pytest.mark.parametrize(("key", "number"), [(0, 0), (11, 5), (-(2**62), -7), (2**63 - 1, 99)])
def test_the_hash_that_saved_models_depend_on(key, number):
    product = (key ^ (number + 0x3C6EF372)) * 0x2545F4914F6CDD1D % 2**64
    assert hashing.mix(key, number) % 2**64 == product ^ (product >> 29)


def test_the_table_agrees_with_a_dictionary():
    rng = np.random.default_rng(0)
    keys = rng.integers(-(2**62), 2**62, 120)
    table, counts = hashing.new_table(len(keys)), {}
    for key in rng.choice(keys, 500).tolist():
        place = hashing.find(table, key)
        table[place, hashing.KEY] = key
        table[place, hashing.VALUE] += 1
        counts[key] = counts.get(key, 0) + 1
    for key in keys.tolist():
        assert table[hashing.find(table, key), hashing.VALUE] == counts.get(key, 0)


def test_draws_are_uniform():
    draws = [hashing.uniform(hashing.seed_for(s), n) for s in range(50) for n in range(200)]
    assert np.histogram(draws, 10, (0, 1))[0] == pytest.approx([1000] * 10, rel=0.1)
