"""The derivations of an input, as a graph: all of them where that is cheap."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wugsmith.stochastic.grammar.engine.chain import Chain, Node, by_stage
from wugsmith.stochastic.grammar.engine.choice import Jump
from wugsmith.stochastic.grammar.engine.stages import Tableau

OUTSIDE = -1  # In place of the node that a candidate leads to: it is not in the graph.


class ListedStep(NamedTuple):
    """A choice at one node, and the node that each candidate leads to."""

    stage: int
    source: int
    tableau: Tableau
    targets: Sequence[int] | np.ndarray


class SummedStep(NamedTuple):
    """A step between two nodes, whose probability comes from lattices."""

    stage: int
    source: int
    target: int
    jump: Jump


@dataclass
class Reach:
    """Derivations from one input, which is node 0.

    Attributes:
        ends: For each surface form, the nodes at which derivations of it are over.
        missed: For each surface form, the estimated share of its probability that lies outside
            the graph. It is empty if the graph is whole.
        corrections: For some of those, the log of a factor that makes up for that share.
    """

    numbers: dict[Node, int]
    size: int = 1
    listed: list[ListedStep] = field(default_factory=list)
    summed: list[SummedStep] = field(default_factory=list)
    ends: dict[str, list[int]] = field(default_factory=dict)
    missed: dict[str, float] = field(default_factory=dict)
    corrections: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, chain: Chain, form: str) -> "Reach":
        """The input alone."""
        return cls({Node(chain.start, form): 0})

    @cached_property
    def shape(self) -> Hashable:
        """Equal for inputs whose derivations are alike in all but their spelling."""
        if self.summed or self.missed:
            return id(self)
        steps = self.listed
        return tuple((s.stage, s.source, tuple(s.targets), s.tableau.rows.tobytes()) for s in steps)

    def number(self, chain: Chain, node: Node) -> int:
        """A node's number, which is new if the node is."""
        if node not in self.numbers:
            if not node.ahead:
                surface = chain.spelling.surface(node.form)
                self.ends.setdefault(surface, []).append(self.size)
            self.numbers[node] = self.size
            self.size += 1
        return self.numbers[node]


@dataclass(frozen=True)
class Focus:
    """What a working set is grown for.

    Attributes:
        weights: Shape (vectors, weights). It must serve under each of these.
        tolerance: The share of a form's probability that it may miss.
        effort: From 0 to 1: how much of the most work allowed for one form may be spent.
    """

    weights: np.ndarray
    tolerance: float = 1e-4
    effort: float = 1.0


def single_choices(chain: Chain, forms: Sequence[str]) -> list[Reach]:
    """What `whole_reaches` finds for plain tableaux, without its search."""
    reaches, surface = [], chain.spelling.surface
    for form, tableau in zip(forms, chain.stages[0].tableaux(forms), strict=True):
        numbers, targets = {Node(chain.start, form): 0}, []
        ends: dict[str, list[int]] = {}
        for output in tableau.outputs:
            size = len(numbers)
            targets.append(numbers.setdefault(Node((), output), size))
            if targets[-1] == size:
                ends.setdefault(surface(output), []).append(size)
        reaches.append(
            Reach(numbers, len(numbers), [ListedStep(0, 0, tableau, tuple(targets))], ends=ends)
        )
    return reaches


def whole_reaches(chain: Chain, forms: Sequence[str], most: Sequence[float]) -> list[Reach | None]:
    """Every derivation of each form; or None if they have more candidates in all than its `most`.

    The inputs advance together, so that each stage lists many tableaux at once.
    """
    reaches: list[Reach | None] = [Reach.of(chain, form) for form in forms]
    waiting = {place: [Node(chain.start, form)] for place, form in enumerate(forms)}
    left = list(most)
    while waiting:
        if any(left[place] < np.inf for place in waiting):
            sizes = _sizes(chain, [node for nodes in waiting.values() for node in nodes])
            for place, nodes in list(waiting.items()):
                # A stage that can do nothing costs nothing.
                left[place] -= sum(sizes[node] for node in nodes if sizes[node] > 1)
                if left[place] < 0:
                    reaches[place] = None
                    del waiting[place]
        tableaux: dict[Node, Tableau] = {}
        for nodes in by_stage([node for own in waiting.values() for node in own]).values():
            tableaux.update(zip(nodes, chain.tableaux(nodes), strict=True))
        for place, nodes in list(waiting.items()):
            reach = reaches[place]
            assert reach
            waiting[place] = [new for node in nodes for new in _add(chain, reach, node, tableaux)]
            if not waiting[place]:
                del waiting[place]
    return reaches


def _sizes(chain: Chain, nodes: Sequence[Node]) -> dict[Node, float]:
    sizes: dict[Node, float] = {}
    for stage, own in by_stage(nodes).items():
        forms = ["" if chain.chooses_order(node) else node.form for node in own]
        sizes.update(zip(own, chain.stages[stage].sizes(forms).tolist(), strict=True))
    return sizes


def _add(chain: Chain, reach: Reach, node: Node, tableaux: dict[Node, Tableau]) -> list[Node]:
    """Add the choice at a node. Returns the new nodes that have choices of their own."""
    following = [chain.after(node, output) for output in tableaux[node].outputs]
    new = [
        other for other in dict.fromkeys(following) if other.ahead and other not in reach.numbers
    ]
    source = reach.numbers[node]
    # Where there is no choice, the next node is this one under another name.
    if len(following) == 1 and new:
        reach.numbers[new[0]] = source
    else:
        targets = tuple(reach.number(chain, other) for other in following)
        reach.listed.append(ListedStep(node.ahead[0], source, tableaux[node], targets))
    return new
