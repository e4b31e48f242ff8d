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
from wugsmith.stochastic.analogy.lattice import KINDS, Costs, build
from wugsmith.stochastic.analogy.search import solve_all
from wugsmith.stochastic.analogy.vocabulary import Vocabulary
from wugsmith.stochastic.inflection.ragged import code_points, strings
from wugsmith.threads import thread_count

Question = tuple[str, str, str]  # Here and in `Solutions`, words are decomposed.
Solutions = dict[str, float]  # With their probabilities.

_BATCH = 200
_STRAY = re.compile("^[\u0300-\u036f]|[\u1100-\u11ff]")


def is_solvable(question: Question) -> bool:
    """At least half of A's letters must be in B or C. In go:went::see:? they are not."""
    a, b, c = question
    if set(b + c).issuperset(a):
        return True
    return 2 * (Counter(a) - Counter(b + c)).total() <= len(a)


def _is_spelt(word: str, question: Question) -> bool:
    """An accent needs a letter, and a jamo a syllable, unless the question has such a stray."""
    strays = (_STRAY.search(compose(own)) for own in (word, *question))
    return is_word(word) and (not next(strays) or any(strays))


def check_question(question: Question) -> None:
    if KINDS * math.prod(len(word) + 1 for word in question) > limits.MACHINE_STATES:
        raise InputError(
            f"the words of {quote(question[0])} and its partners are too long: their machine is "
            f"past the limit of {limits.MACHINE_STATES:,} states"
        )


class FormalSolver:
    relations = None

    def __init__(self, costs: Costs = Costs()) -> None:  # noqa: B008
        self.odds = Costs(*(math.exp(-cost) for cost in costs))

    def solve(
        self, questions: Sequence[Question], k: int, vocabulary: Vocabulary | None = None
    ) -> list[Solutions]:
        """At least the k likeliest solutions of each question, where it has so many."""
        if vocabulary:
            # Where the likeliest strings include enough words, the intersection has no better.
            lists = self.solve(questions, k + 4)
            known = [{w: p for w, p in own.items() if w in vocabulary.members} for own in lists]
            return [
                own if len(own) >= k else self._retrieve(question, k, vocabulary)
                for question, own in zip(questions, known, strict=True)
            ]
        words = code_points([word for question in questions for word in question])
        solvable = np.flatnonzero(list(map(is_solvable, questions)))
        batches = [solvable[start : start + _BATCH] for start in range(0, len(solvable), _BATCH)]
        found: list[Solutions] = [{} for _ in questions]
        with ThreadPoolExecutor(thread_count()) as pool:
            for owners, letters, probabilities in pool.map(
                lambda batch: solve_all(self.odds, words, batch, k + 1), batches
            ):
                for n, word, p in zip(
                    owners.tolist(), strings(letters), probabilities.tolist(), strict=True
                ):
                    if _is_spelt(word, questions[n]):
                        found[n][word] = min(p, 1)
        return found

    def machine(self, question: Question) -> pynini.Fst:
        letters = (code_points([word]).values for word in question)
        source, label, probability, target = build(self.odds, *letters)
        if not (is_solvable(question) and len(source)):
            return pynini.Fst("log")
        final = np.r_[np.full(target.max(), np.inf), 0]
        arcs = Arcs(source, label, label, -np.log(probability), target, final)
        return pynini.arcmap(arcs.machine(), map_type="to_log").connect()

    def _retrieve(self, question: Question, k: int, vocabulary: Vocabulary) -> Solutions:
        both = pynini.compose(self.machine(question), vocabulary.acceptor)
        paths = best_strings(both, k) if both.num_states() else []
        return {"".join(map(chr, labels)): math.exp(min(log, 0)) for labels, log in paths}
