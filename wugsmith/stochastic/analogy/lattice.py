"""The solutions of A:B::C:? as a weighted acceptor, built from the three words alone.

A path cuts the words into *stretches* (Stroppa & Yvon 2005). In a stretch where A follows B, it
writes C; where A follows C, it writes B:

    A  cat        B  cat s        C  dog        D  dog s

So each stretch has a *followed* word and a *written* word. A *silent* stretch writes nothing, and
only removes an affix. Each cut has a cost, so the simplest analysis wins. For a further cost A may
differ from the word that it follows. That is cheaper in a silent stretch: so evler:ev::kitaplar:?
is solved across vowel harmony.

A *state* is a position in each of the three words, and the *kind* of the current stretch. A *move*
goes on by one letter in some of the words. The *weight* of a cut or a move is exp(-cost).
"""

from typing import Any, NamedTuple

import numpy as np

from wugsmith.kernels import inline, kernel
from wugsmith.stochastic.inflection.sounds import PLAIN_VOWELS

FOLLOWS_B, FOLLOWS_C, FOLLOWS_B_SILENTLY, FOLLOWS_C_SILENTLY = range(4)
N_KINDS = FOLLOWS_C_SILENTLY + 1
NO_LETTER = 0
_NEGLIGIBLE = 1e-7  # Arcs with less of the probability are left out.
_IS_VOWEL = np.array([chr(code) in PLAIN_VOWELS for code in range(ord(max(PLAIN_VOWELS)) + 1)])


class Costs(NamedTuple):
    """In nats. `benchmarks/analogy_weights.py` fits them, on languages of SIGMORPHON 2019.

    The kernels take the same fields as weights.
    """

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


class Lattice(NamedTuple):
    """Arcs in topological order. Those of a state sum to 1, but for what was left out."""

    source: np.ndarray
    label: np.ndarray  # A code point, or NO_LETTER.
    probability: np.ndarray
    target: np.ndarray  # State 0 is the start, and the highest is final.


class _Arc(NamedTuple):
    source: int
    label: int
    probability: float
    target: int


class _ByMove(NamedTuple):
    """One value for each move. A move is named for the words in which it goes on."""

    all_three: Any
    a_and_followed: Any
    written_only: Any
    a_only: Any
    followed_only: Any


_WRITES = _ByMove(
    all_three=True, a_and_followed=False, written_only=True, a_only=False, followed_only=False
)


class _Letters(NamedTuple):
    """The next letter of each word, or NO_LETTER at its end."""

    a: int
    b: int
    c: int


class _Strides(NamedTuple):
    """States are numbered so that going on by a letter in a word adds this to the number."""

    a: int
    b: int
    c: int


@inline
def _strides(b: np.ndarray, c: np.ndarray) -> _Strides:
    along_b = N_KINDS * (len(c) + 1)
    return _Strides(a=along_b * (len(b) + 1), b=along_b, c=N_KINDS)


@inline
def _letter_at(word: np.ndarray, position: int) -> int:
    return word[position] if position < len(word) else NO_LETTER


@inline
def _follows_c(kind: int) -> bool:
    return kind % 2 == FOLLOWS_C  # The kinds alternate.


@inline
def _is_silent(kind: int) -> bool:
    return kind >= FOLLOWS_B_SILENTLY


@inline
def _written_letter(letters: _Letters, kind: int) -> int:
    return letters.b if _follows_c(kind) else letters.c


@inline
def _jumps(strides: _Strides, kind: int) -> _ByMove:
    """What each move adds to the number of the state."""
    followed, written = (strides.c, strides.b) if _follows_c(kind) else (strides.b, strides.c)
    return _ByMove(
        all_three=strides.a + followed + written,
        a_and_followed=strides.a + followed,
        written_only=written,
        a_only=strides.a,
        followed_only=followed,
    )


@inline
def _move_weights(weights: Costs, letters: _Letters, kind: int) -> _ByMove:
    """The weight of each move. It is 0 where a word that the move needs has ended."""
    followed = letters.c if _follows_c(kind) else letters.b
    written = _written_letter(letters, kind)
    match = _match_weight(weights, letters.a, followed, _is_silent(kind))
    if _is_silent(kind):
        return _ByMove(
            all_three=0.0,
            a_and_followed=match,
            written_only=0.0,
            a_only=weights.silent_lost * (letters.a != NO_LETTER),
            followed_only=weights.silent_extra * (followed != NO_LETTER),
        )
    opposite = weights.same if letters.a == written else weights.swap
    return _ByMove(
        all_three=match * opposite * (written != NO_LETTER),
        a_and_followed=match * weights.gap,
        written_only=weights.gap * (written != NO_LETTER),
        a_only=weights.lost * (letters.a != NO_LETTER),
        followed_only=0.0,
    )


@inline
def _match_weight(weights: Costs, in_a: int, followed: int, is_silent: bool) -> float:
    """For pairing a letter of A with one of the word that it follows."""
    if in_a == NO_LETTER or followed == NO_LETTER:
        return 0.0
    if in_a == followed:
        return weights.silent_like if is_silent else 1.0
    unlike = weights.silent_unlike if is_silent else weights.unlike
    both_vowels = max(in_a, followed) < len(_IS_VOWEL) and _IS_VOWEL[in_a] and _IS_VOWEL[followed]
    return unlike * weights.vowels if both_vowels else unlike


@inline
def _cut_weight(weights: Costs, old: int, new: int) -> float:
    """Between two kinds. After a cut A follows the other word, and no two silent stretches meet."""
    if old == new:
        return 1.0
    if _follows_c(old) == _follows_c(new) or (_is_silent(old) and _is_silent(new)):
        return 0.0
    return weights.silence if _is_silent(new) else weights.cut


@inline
def _start_weight(weights: Costs, kind: int) -> float:
    """The first stretch needs no cut, but a silent one still costs what silence adds to a cut."""
    return weights.silence / weights.cut if _is_silent(kind) else 1.0


@kernel
def _weights_to_end(weights: Costs, a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """For each state, the summed weight of the paths from it to the end of all three words."""
    strides = _strides(b, c)
    n_states = strides.a * (len(a) + 1)
    # A move past the end of a word has the weight 0, but it must find something to multiply.
    to_end = np.zeros(n_states + strides.a + strides.b + strides.c)
    final = n_states - N_KINDS
    to_end[final:n_states] = 1
    by_kind = np.zeros(N_KINDS)  # The same sum, if the next move is in a stretch of each kind.
    for i in range(len(a), -1, -1):
        for j in range(len(b), -1, -1):
            for k in range(len(c), -1, -1):
                first = i * strides.a + j * strides.b + k * strides.c  # The state of kind 0.
                if first == final:
                    continue
                letters = _Letters(_letter_at(a, i), _letter_at(b, j), _letter_at(c, k))
                for kind in range(N_KINDS):
                    moves, jumps = _move_weights(weights, letters, kind), _jumps(strides, kind)
                    total = 0.0
                    for move in range(len(moves)):
                        # An unsigned index spares numba a check for negative ones.
                        total += moves[move] * to_end[np.uint64(first + kind + jumps[move])]
                    by_kind[kind] = total
                for old in range(N_KINDS):
                    total = 0.0
                    for new in range(N_KINDS):
                        total += _cut_weight(weights, old, new) * by_kind[new]
                    to_end[first + old] = total
    to_end[0] = 0  # The start is in no stretch yet.
    for kind in range(N_KINDS):
        to_end[0] += _start_weight(weights, kind) * by_kind[kind]
    return to_end


@kernel
def build(weights: Costs, a: np.ndarray, b: np.ndarray, c: np.ndarray) -> Lattice:
    """The lattice of three words, given as code points."""
    strides = _strides(b, c)
    to_end = _weights_to_end(weights, a, b, c)
    final = strides.a * (len(a) + 1) - N_KINDS  # It stands for the final states of all kinds.
    chance_of_visit = np.zeros(final + 1)
    chance_of_visit[0] = to_end[0] > 0
    arcs = []
    for state in range(final):
        if not chance_of_visit[state]:
            continue
        letters = _Letters(
            a=_letter_at(a, state // strides.a),
            b=_letter_at(b, state % strides.a // strides.b),
            c=_letter_at(c, state % strides.b // strides.c),
        )
        old = state % N_KINDS
        for kind in range(N_KINDS):
            entering = _cut_weight(weights, old, kind) if state else _start_weight(weights, kind)
            if not entering:
                continue
            moves, jumps = _move_weights(weights, letters, kind), _jumps(strides, kind)
            for move in range(len(moves)):
                target = state - old + kind + jumps[move]
                probability = entering * moves[move] * to_end[target] / to_end[state]
                if chance_of_visit[state] * probability >= _NEGLIGIBLE:
                    target = min(target, final)
                    chance_of_visit[target] += chance_of_visit[state] * probability
                    label = _written_letter(letters, kind) if _WRITES[move] else NO_LETTER
                    arcs.append(_Arc(state, label, probability, target))

    # The states that are visited get new numbers, without gaps.
    chance_of_visit[final] = 1
    new_number = np.cumsum(chance_of_visit > 0) - 1
    lattice = Lattice(
        source=np.empty(len(arcs), np.int64),
        label=np.empty(len(arcs), np.int64),
        probability=np.empty(len(arcs)),
        target=np.empty(len(arcs), np.int64),
    )
    for n, arc in enumerate(arcs):
        lattice.source[n] = new_number[arc.source]
        lattice.label[n] = arc.label
        lattice.probability[n] = arc.probability
        lattice.target[n] = new_number[arc.target]
    return lattice
