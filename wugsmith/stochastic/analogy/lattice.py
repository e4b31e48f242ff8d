"""The solutions of A:B::C:? as a weighted acceptor, built from the three words alone.

A path cuts the words into stretches (Stroppa & Yvon 2005). In a stretch where A follows B, it
writes C; where A follows C, it writes B:

    A  cat        B  cat s        C  dog        D  dog s

Each cut has a cost, so the simplest analysis wins. For a further cost A may differ from the word
that it follows. That is cheaper in a silent stretch, which only removes an affix: so
evler:ev::kitaplar:? is solved across vowel harmony.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import inline, kernel
from wugsmith.stochastic.inflection.sounds import PLAIN_VOWELS

# A stretch follows B or C, and writes or is silent. Bit 0 is the first, and bit 1 the second.
KINDS = 4
_NEGLIGIBLE = 1e-7  # Arcs with less of the probability are left out.
_IS_VOWEL = np.array([chr(code) in PLAIN_VOWELS for code in range(0x500)])
# How far each move goes in A, in the word that A follows, and in the written word.
_MOVES = ((1, 1, 1), (1, 1, 0), (0, 0, 1), (1, 0, 0), (0, 1, 0))


class Costs(NamedTuple):
    """In nats. `benchmarks/analogy_weights.py` fits them, on languages of SIGMORPHON 2019."""

    cut: float = 3.5
    silence: float = 4.1  # A cut before a silent stretch.
    same: float = 0.8  # The three words have one letter.
    swap: float = 2.1  # The written letter stands opposite another in A.
    gap: float = 1.7  # A has a letter opposite none of the written word, or the reverse.
    unlike: float = 9.1  # A differs from the word that it follows.
    vowels: float = -0.1  # More, if both letters are vowels.
    lost: float = 10.9  # A has a letter that this word lacks.
    silent_like: float = 1.7
    silent_unlike: float = 6.8
    silent_lost: float = 7.1
    silent_extra: float = 4.6  # The followed word has a letter that A lacks.


@inline
def _weights(
    odds: Costs, a: np.ndarray, followed: np.ndarray, i: int, j: int, written: int, silent: int
) -> tuple[float, float, float, float, float]:
    """Of each of the moves, or 0 where a word has ended. `written` is a letter, or 0."""
    match = 0.0
    if i < len(a) and j < len(followed):
        mine, its = a[i], followed[j]
        if mine == its:
            match = odds.silent_like if silent else 1.0
        else:
            match = odds.silent_unlike if silent else odds.unlike
            if max(mine, its) < len(_IS_VOWEL) and _IS_VOWEL[mine] and _IS_VOWEL[its]:
                match *= odds.vowels
    if silent:
        return (
            0.0,
            match,
            0.0,
            odds.silent_lost * (i < len(a)),
            odds.silent_extra * (j < len(followed)),
        )
    step = match * (odds.same if a[i] == written else odds.swap) if match and written else 0.0
    return step, match * odds.gap, odds.gap * (written > 0), odds.lost * (i < len(a)), 0.0


@inline
def _entering(odds: Costs, old: int, new: int) -> float:
    """After a cut A follows the other word, and no two silent stretches meet."""
    if old == new:
        return 1.0
    if old % 2 == new % 2 or min(old, new) > 1:
        return 0.0
    return odds.silence if new > 1 else odds.cut


class Lattice(NamedTuple):
    """Arcs in topological order. Those of a state sum to 1, but for what was left out."""

    source: np.ndarray
    label: np.ndarray  # A code point, or 0.
    probability: np.ndarray
    target: np.ndarray  # State 0 is the start, and the highest is final.


@inline
def _moves(
    odds: Costs, a: np.ndarray, b: np.ndarray, c: np.ndarray, i: int, j: int, k: int, kind: int
) -> tuple[tuple[float, float, float, float, float], int, int, int]:
    """The weights, the letter to write, and how far states lie apart along the two words."""
    along_b = KINDS * (len(c) + 1)
    if kind % 2:
        letter = b[j] if j < len(b) else 0
        return _weights(odds, a, c, i, k, letter, kind > 1), letter, KINDS, along_b
    letter = c[k] if k < len(c) else 0
    return _weights(odds, a, b, i, j, letter, kind > 1), letter, along_b, KINDS


@kernel
def _to_the_end(odds: Costs, a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """The summed weight of the paths from each state. There is room for moves past the end."""
    along_a = KINDS * (len(c) + 1) * (len(b) + 1)
    at = along_a * (len(a) + 1) - KINDS
    behind, onward = np.zeros(at + 3 * along_a + KINDS), np.zeros(KINDS)
    behind[at : at + KINDS] = 1
    for i in range(len(a), -1, -1):
        for j in range(len(b), -1, -1):
            for k in range(len(c) - (i == len(a) and j == len(b)), -1, -1):
                at -= KINDS
                for kind in range(KINDS):
                    weights, _, followed, written = _moves(odds, a, b, c, i, j, k, kind)
                    total = 0.0
                    for move in range(len(_MOVES)):
                        di, dj, dk = _MOVES[move]
                        there = at + kind + di * along_a + dj * followed + dk * written
                        total += weights[move] * behind[np.uint64(there)]
                    onward[kind] = total
                for old in range(KINDS):
                    total = 0.0
                    for new in range(KINDS):
                        total += _entering(odds, old, new) * onward[new]
                    behind[at + old] = total
    behind[0] = onward[0] + onward[1] + odds.silence / odds.cut * (onward[2] + onward[3])
    return behind


@kernel
def build(odds: Costs, a: np.ndarray, b: np.ndarray, c: np.ndarray) -> Lattice:
    """`odds` holds exp(-cost). A state is a place in each word, and a kind of stretch."""
    along_b = KINDS * (len(c) + 1)
    along_a = along_b * (len(b) + 1)
    end, behind = along_a * (len(a) + 1) - KINDS, _to_the_end(odds, a, b, c)
    reached, arcs = np.zeros(end + 1), [(0, 0, 0.0, 0)][:0]
    reached[0] = behind[0] > 0
    for at in range(end):
        if not reached[at]:
            continue
        i, j, k, old = at // along_a, at % along_a // along_b, at % along_b // KINDS, at % KINDS
        for kind in range(KINDS):
            share = _entering(odds, old, kind) if at else odds.silence / odds.cut if kind > 1 else 1
            if not share:
                continue
            weights, letter, followed, written = _moves(odds, a, b, c, i, j, k, kind)
            for move in range(len(_MOVES)):
                di, dj, dk = _MOVES[move]
                there = at - old + kind + di * along_a + dj * followed + dk * written
                probability = share * weights[move] * behind[there] / behind[at]
                if reached[at] * probability >= _NEGLIGIBLE:
                    reached[min(there, end)] += reached[at] * probability
                    arcs.append((at, letter * dk, probability, min(there, end)))

    reached[end] = 1
    numbers = np.cumsum(reached > 0) - 1
    source, label, target = np.empty((3, len(arcs)), np.int64)
    probabilities = np.empty(len(arcs))
    for n, (at, letter, probability, there) in enumerate(arcs):
        source[n], label[n], target[n] = numbers[at], letter, numbers[there]
        probabilities[n] = probability
    return Lattice(source, label, probabilities, target)
