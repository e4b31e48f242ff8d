"""Hashes that, unlike Python's, are the same in every process. Saved models depend on them."""

from functools import lru_cache
from hashlib import blake2b

from wugsmith.kernels import inline


@inline
def mix(seed: int, value: int) -> int:
    """The two can be swapped, so chains that get mixed together must start from unlike seeds."""
    mixed = (seed + value) * 0x2545F4914F6CDD1D
    return mixed ^ (mixed >> 29)


@inline
def seed_for(number: int) -> int:
    """A start for a chain, which no chain of letters leads to."""
    return mix(number << 32, 0x9E3779B9)


@inline
def chance(salt: int, key: int) -> float:
    """A number from 0 up to 1 that looks random."""
    return ((mix(salt, key) >> 12) & 0xFFFF) / 0x10000


@lru_cache(maxsize=100_000)
def name_hash(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), "little", signed=True)
