"""The likeliest surface forms of inputs under one vector of weights, by a beam search."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from wugsmith import limits
from wugsmith.stochastic.grammar.engine.chain import Chain, Node, by_stage
from wugsmith.stochastic.grammar.engine.stages import Generated
from wugsmith.stochastic.grammar.engine.walks import check_each_converges, listed_options

# In a search for the k likeliest forms: how many nodes go on at each step, and how many of the
# candidates of a certain node are followed. Both are at least so many times k.
_BEAM, _BEAM_PER_FORM = 60, 3
_CANDIDATES, _CANDIDATES_PER_FORM = 1_000, 10
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 8, 50_000
# Shares of the probability that leave no room for another word among the k; and for any at all.
_NEARLY_ALL, _ALL = 1 - 1e-6, 1 - 1e-13
_WIDENING = 8  # A search that finds too few words is made again with so many times the candidates.
_HOPELESS = 10  # A derivation that is so many times less likely than a word will not overtake it.
_FORMS_AT_ONCE = 320  # The inputs that are searched together have this many listed forms in all.

Masses = Any  # A Counter of probabilities, which type checkers take for whole numbers.


def _likeliest(
    chain: Chain, nodes: list[Node], most: np.ndarray, weights: np.ndarray
) -> list[Counter[str]]:
    """The probabilities of each node's outputs, from its `most` likeliest candidates or more."""
    stage, own = chain.stages[nodes[0].ahead[0]], weights[chain.columns[nodes[0].ahead[0]]]
    if not (chain.has_lattices and isinstance(stage, Generated)):
        return listed_options(chain, nodes, weights)
    forms = [node.form for node in nodes]

    def search(part: slice) -> list[Counter[str]]:
        lattice = stage.lattice(forms[part])
        _, [share] = lattice.shares(stage.harmonies(own))
        paths, found = lattice.paths(share, most[part]), [Counter[str]() for _ in lattice.roots]
        each = zip(
            paths.owner.tolist(),
            paths.spell(lattice.symbol),
            np.exp(-paths.cost).tolist(),
            strict=True,
        )
        for owner, output, chance in each:
            found[owner][output] += chance
        return found

    return [options for batch in stage.in_batches(forms, search) for options in batch]


def likely_words(
    chain: Chain, forms: Sequence[str], weights: np.ndarray, k: int
) -> list[Counter[str]]:
    """For each input, words that are likely, each with a lower bound on its probability.

    A beam follows the likeliest derivations. It is widened if they give too few words, as when
    each word has very many structures.
    """
    found: dict[str, Counter[str]] = {}
    distinct = list(dict.fromkeys(forms))
    # The first goes alone, so that weights under which nothing converges are soon refused.
    starts = [0, *range(1, len(distinct), max(1, _FORMS_AT_ONCE // k)), len(distinct)]
    for start, stop in pairwise(starts):
        waiting = distinct[start:stop]
        if chain.serial:
            check_each_converges(chain, waiting, weights)
        candidates = max(_CANDIDATES, _CANDIDATES_PER_FORM * k)
        while waiting:
            found.update(zip(waiting, _search(chain, waiting, weights, k, candidates), strict=True))
            if not chain.has_lattices or candidates >= _MOST_CANDIDATES:
                break
            waiting = [form for form in waiting if not _are_enough(found[form], k)]
            candidates *= _WIDENING
    return [found[form] for form in forms]


def _are_enough(words: Counter[str], k: int) -> bool:
    total = words.total()
    return len(words) >= 2 * k or (total > _NEARLY_ALL and len(words) >= k) or total > _ALL


def _search(
    chain: Chain, forms: Sequence[str], weights: np.ndarray, k: int, candidates: int
) -> list[Counter[str]]:
    """The beams of all the inputs take each step together, as lattices are quicker in bulk."""
    active = beams = [_Beam(chain, form, k) for form in forms]
    for _ in range(limits.SERIAL_STEPS + len(chain.stages)):
        steps: dict[int, list[_Step]] = defaultdict(list)
        for beam in active:
            for step in beam.set_out(candidates):
                steps[step.node.ahead[0]].append(step)
        for of_stage in steps.values():
            nodes, most = [s.node for s in of_stage], np.array([s.most for s in of_stage])
            all_options = _likeliest(chain, nodes, most, weights)
            for step, options in zip(of_stage, all_options, strict=True):
                step.beam.follow(step, options)
        if not (active := [beam for beam in active if not beam.is_over()]):
            break
    return [beam.words() for beam in beams]


class _Step(NamedTuple):
    beam: "_Beam"
    node: Node
    mass: float  # The probability of reaching the node.
    most: float  # How many of its candidates to follow.


class _Beam:
    """The likeliest derivations of one input that are under way, and where others have ended."""

    def __init__(self, chain: Chain, form: str, k: int) -> None:
        self._chain, self._k = chain, k
        self._walking: Masses = Counter({Node(chain.start, form): 1.0})
        self._ends: Masses = Counter()
        self._expanded: set[Node] = set()

    def set_out(self, candidates: int) -> Iterator[_Step]:
        width = max(_BEAM, _BEAM_PER_FORM * self._k) * len(self._chain.orders)
        going = dict(self._walking.most_common(width))
        self._walking = Counter()
        self._expanded.update(going)
        for nodes in by_stage(list(going)).values():
            highest = max(going[node] for node in nodes) or 1
            for node in nodes:
                most = max(candidates * math.sqrt(going[node] / highest), _FEWEST_CANDIDATES)
                yield _Step(self, node, going[node], most)

    def follow(self, step: _Step, options: Counter[str]) -> None:
        chain = self._chain
        for output, chance in options.items():
            reached = chain.after(step.node, output)
            if not reached.ahead:
                self._ends[chain.spelling.surface(output)] += step.mass * chance
            elif chance or chain.rule.sums_lattices:
                self._walking[reached] += step.mass * chance

    def is_over(self) -> bool:
        walking, ends, wanted = self._walking, self._ends, 2 * self._k
        if not walking or not self._chain.serial:
            return not walking
        # A serial search is over once nothing under way could join the likeliest.
        bar = ends.most_common(wanted)[-1][1] / _HOPELESS if len(ends) >= wanted else 0
        # Where the forms are few, it ends up going round in cycles and finding no new ones.
        if not bar and self._expanded.issuperset(walking):
            bar = min(filter(None, ends.values()), default=0) / _HOPELESS
        return max(walking.values()) <= bar

    def words(self) -> Counter[str]:
        words = Counter[str]()
        for surface, mass in self._ends.items():
            words[self._chain.spelling.pronounce(surface)] += mass
        return words
