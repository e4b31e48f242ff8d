"""Sizes past which input is refused. Each is listed in docs/limits.md."""

from numbers import Integral

from wugsmith.errors import InputError

WORD_LENGTH = 250
TAGS_LENGTH = 1_000
TAG_DEPTH = 8
TAG_FEATURES = 60
CANDIDATES = 1_000
CHILDREN = 10_000
COGNATE_SEGMENTS = 60
COGNATE_SET_SEGMENTS = 2_000
COGNATE_INVENTORY = 3_000
PROTO_INVENTORY = 1_000
SENTENCE_LENGTH = 3_000
NETWORK_WIDTH = 1_024
NETWORK_LAYERS = 12
LANGUAGES = 10_000
SWEEP_RUNS = 100_000
MACHINE_STATES = 1_000_000
PATTERN_STATES = 2_000
PART_ARCS = 500_000
GRAMMAR_ARCS = 5_000_000
WORD_LATTICE_ARCS = 10_000_000
LISTED_CANDIDATES = 50_000
CONTENDERS = 10_000
DERIVATION_CANDIDATES = 50_000
NOISY_CANDIDATES = 20_000
STOCHASTIC_OT_STEPS = 300_000
INSERTIONS = 5
NONCE_WORDS = 100_000
POWER_SPEAKERS = 2_000
POWER_EXPERIMENTS = 10_000
READINGS = 4_096
SERIAL_GROWTH = 60
SERIAL_STEPS = 1_000
DERIVATION_FORMS = 2_000
RANKING_STEPS = 1_000_000
RANKED_LANGUAGES = 10_000
WEIGHTED_LANGUAGES = 2_000
LEARNT_CONSTRAINTS = 500
LEARNER_SEGMENTS = 150
LEARNER_TOKENS = 5_000_000
LEARNER_CHANGES = 200
PHONOTACTIC_ARCS = 10_000_000
TABLE_BYTES = 500_000_000
MODEL_BYTES = 1_000_000_000


def check_candidates(k: int) -> None:
    if not (isinstance(k, Integral) and 1 <= k <= CANDIDATES):
        raise InputError(f"the number of candidates must be from 1 to {CANDIDATES:,}, not {k!r}")


def check_seed(seed: int) -> int:
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"the seed must be a whole number from 0 up, not {seed!r}")
    return int(seed)


def check_states(states: int) -> None:
    if states > MACHINE_STATES:
        raise InputError(f"the machine is past the limit of {MACHINE_STATES:,} states")
