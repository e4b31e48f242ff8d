"""Sizes past which input is refused. Each is listed in docs/limits.md."""

from wugsmith.errors import InputError

WORD_LENGTH = 250
TAG_DEPTH = 8
TAG_FEATURES = 60
CANDIDATES = 1_000
MACHINE_STATES = 1_000_000
TABLE_BYTES = 500_000_000
MODEL_BYTES = 1_000_000_000


def check_candidates(k: int) -> None:
    if not 1 <= k <= CANDIDATES:
        raise InputError(f"the number of candidates must be from 1 to {CANDIDATES:,}, not {k:,}")
