"""Solving with no training."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pynini

from wugsmith import limits
from wugsmith.data.inflection.spelling import compose, is_word
from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.lattice import best_strings
from wugsmith.stochastic.analogy.lattice import N_KINDS, Costs, build
from wugsmith.stochastic.analogy.search import Solved, score_all, solve_all
from wugsmith.stochastic.analogy.vocabulary import Vocabulary
from wugsmith.stochastic.inflection.ragged import code_points, strings
from wugsmith.threads import thread_count

Question = tuple[str, str, str]  # Here and in `Solutions`, words are decomposed.
Solutions = dict[str, float]  # With their probabilities.

_BATCH = 200  # Questions that a thread takes at a time.
_SPARE = 1  # Solutions beyond the k asked for, in case one is not well spelt.
_SPARE_FOR_VOCABULARY = 4
# An accent at the start of a word, or a Korean jamo outside a syllable.
_STRAY = re.compile("^[\u0300-\u036f]|[\u1100-\u11ff]")


def is_solvable(question: Question) -> bool:
    """At least half of A's letters must be in B or C. In go:went::see:? they are not."""
    a, b, c = question
    if set(b + c).issuperset(a):
        return True
    return 2 * (Counter(a) - Counter(b + c)).total() <= len(a)


def _is_spelt(word: str, question: Question) -> bool:
    """An accent needs a letter, and a jamo a syllable, unless the question has such a stray."""
    return is_word(word) and (not _has_stray(word) or any(map(_has_stray, question)))


def _has_stray(word: str) -> bool:
    return bool(_STRAY.search(compose(word)))


def check_question(question: Question) -> None:
    if N_KINDS * math.prod(len(word) + 1 for word in question) > limits.MACHINE_STATES:
        raise InputError(
            f"the words of {quote(question[0])} and its partners are too long: their machine is "
            f"past the limit of {limits.MACHINE_STATES:,} states"
        )


class FormalSolver:
    relations = None

    def __init__(self, costs: Costs = Costs()) -> None:  # noqa: B008
        self.weights = Costs(*(math.exp(-cost) for cost in costs))

    def solve(
        self, questions: Sequence[Question], k: int, vocabulary: Vocabulary | None = None
    ) -> list[Solutions]:
        """At least the k likeliest solutions of each question, where it has so many."""
        if vocabulary:
            # Where the likeliest strings include enough words, the intersection has no better.
            lists = self.solve(questions, k + _SPARE_FOR_VOCABULARY)
            known = [{w: p for w, p in own.items() if w in vocabulary.members} for own in lists]
            return [
                own if len(own) >= k else self._retrieve(question, k, vocabulary)
                for question, own in zip(questions, known, strict=True)
            ]
        a_words, b_words, c_words = (code_points([q[n] for q in questions]) for n in range(3))

        def solve_batch(batch: np.ndarray) -> Solved:
            return solve_all(self.weights, a_words, b_words, c_words, batch, k + _SPARE)

        solvable = np.flatnonzero(list(map(is_solvable, questions)))
        batches = [solvable[start : start + _BATCH] for start in range(0, len(solvable), _BATCH)]
        found: list[Solutions] = [{} for _ in questions]
        with ThreadPoolExecutor(thread_count()) as pool:
            for solved in pool.map(solve_batch, batches):
                numbers, probabilities = solved.questions.tolist(), solved.probabilities.tolist()
                for n, word, p in zip(numbers, strings(solved.words), probabilities, strict=True):
                    if _is_spelt(word, questions[n]):
                        found[n][word] = min(p, 1)
        return found

    def score(self, questions: Sequence[Question], words: Sequence[str]) -> np.ndarray:
        """The probability of one solution for each question."""
        if not questions:
            return np.zeros(0)
        a_words, b_words, c_words = (code_points([q[n] for q in questions]) for n in range(3))
        found = score_all(self.weights, a_words, b_words, c_words, code_points(list(words)))
        pairs = zip(questions, words, strict=True)
        return found.clip(max=1) * [is_solvable(q) and _is_spelt(word, q) for q, word in pairs]

    def machine(self, question: Question) -> pynini.Fst:
        """All the solutions, as a log acceptor of code points."""
        letters = (code_points([word]).values for word in question)
        source, label, probability, target = build(self.weights, *letters)
        if not (is_solvable(question) and len(source)):
            return pynini.Fst("log")
        final_costs = np.full(target.max() + 1, np.inf)
        final_costs[-1] = 0
        arcs = Arcs(source, label, label, -np.log(probability), target, final_costs)
        return pynini.arcmap(arcs.machine(), map_type="to_log").connect()

    def _retrieve(self, question: Question, k: int, vocabulary: Vocabulary) -> Solutions:
        both = pynini.compose(self.machine(question), vocabulary.acceptor)
        paths = best_strings(both, k) if both.num_states() else []
        return {"".join(map(chr, labels)): math.exp(min(log, 0)) for labels, log in paths}
