"""Following the derivations of one grammar, whose winners may tie."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from wugsmith import limits
from wugsmith.stochastic.grammar.engine.chain import Chain, Node, by_stage
from wugsmith.stochastic.grammar.engine.winners import Categorical


@dataclass
class Derivation:
    """The steps from one input. It branches where winners tie.

    Attributes:
        start: The input.
        steps: From each node, the nodes that its winners lead to; none if the grammar leaves the
            winner open.
        waiting: The nodes that have been reached, and whose step is still to come.
        is_runaway: Whether it was cut off for growing or branching past the limits.
    """

    start: Node
    steps: dict[Node, list[Node]] = field(default_factory=dict)
    waiting: list[Node] = field(default_factory=list)
    is_runaway: bool = False

    @classmethod
    def of(cls, chain: Chain, form: str) -> "Derivation":
        """The input alone."""
        start = Node(chain.start, form)
        return cls(start, {start: []}, [start])

    def copy(self) -> "Derivation":
        """One that can go on in another way."""
        return Derivation(self.start, self.steps.copy(), self.waiting.copy())

    def take(self, chain: Chain, node: Node, outputs: Sequence[str]) -> None:
        """Add the step at a node that was waiting."""
        self.steps[node] = [chain.after(node, output) for output in outputs]
        for reached in self.steps[node]:
            if reached.ahead and reached not in self.steps:
                self.steps[reached] = []
                self.waiting.append(reached)
                self.is_runaway |= has_outgrown(chain, self.start, reached)
        self.is_runaway |= len(self.steps) > limits.DERIVATION_FORMS
        if self.is_runaway:
            self.waiting.clear()

    def ends(self) -> set[str]:
        """The final forms, in full."""
        return {node.form for own in self.steps.values() for node in own if not node.ahead}

    def converges(self) -> bool:
        """Whether an end can be reached from every node."""
        if self.is_runaway:
            return False
        unsure = set(self.steps)
        while unsure:
            before = len(unsure)
            for node in reversed(self.steps):
                if not unsure.issuperset(self.steps[node]):
                    unsure.discard(node)
            if len(unsure) == before:
                return False
        return True


def has_outgrown(chain: Chain, start: Node, reached: Node) -> bool:
    """Whether a serial derivation has grown so much that it will hardly stop."""
    return chain.serial and len(reached.form) > len(start.form) + limits.SERIAL_GROWTH


class Follower:
    """Derives inputs under one ranking or one vector of weights.

    A step counts only if its winners have the same violations, and win however the constraints
    within a stratum are ordered.
    """

    def __init__(self, chain: Chain, rule: Categorical, values: np.ndarray) -> None:
        self._chain, self._rule = rule.narrowed(chain, values), rule
        self._criteria = [rule.criteria(values[columns]) for columns in chain.columns]

    def derive(self, forms: Sequence[str]) -> list[Derivation]:
        """The inputs advance together, so that each stage finds many winners at once."""
        derivations = [Derivation.of(self._chain, form) for form in forms]
        while waiting := [node for own in derivations for node in own.waiting]:
            winners = self._winners(waiting)
            for derivation in derivations:
                nodes, derivation.waiting = derivation.waiting, []
                for node in nodes:
                    derivation.take(self._chain, node, winners[node])
        return derivations

    def _winners(self, nodes: Sequence[Node]) -> dict[Node, list[str]]:
        winners = {}
        for number, own in by_stage(nodes).items():
            for node, tableau in zip(own, self._chain.tableaux(own), strict=True):
                violations = self._chain.stages[number].differences.table[tableau.rows]
                best = self._rule.best(violations, self._criteria[number])
                is_settled = len(best) == 1 or np.allclose(violations[best], violations[best[:1]])
                winners[node] = [tableau.outputs[place] for place in best if is_settled]
        return winners
