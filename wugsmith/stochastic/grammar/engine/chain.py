"""Every architecture is a Markov chain of choices, from an input to a surface form."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wugsmith.stochastic.grammar.engine.choice import ChoiceRule, MaxEnt
from wugsmith.stochastic.grammar.engine.spelling import Spelling
from wugsmith.stochastic.grammar.engine.stages import Listed, Stage, Tableau


class Node(NamedTuple):
    """A point in a derivation: the stages still ahead, and the form so far."""

    ahead: tuple[int, ...]
    form: str


class Chain:
    """Stages, the orders in which a form may pass through them, and the rule of choice.

    A `serial` chain repeats its stage until the faithful candidate wins. Several orders are
    chosen among by a first step of their own, which is the last of `stages`.
    """

    def __init__(
        self,
        spelling: Spelling,
        stages: Sequence[Stage],
        orders: Mapping[str, Sequence[int]],
        serial: bool = False,
        rule: ChoiceRule | None = None,
    ) -> None:
        self.spelling, self.stages, self.serial = spelling, list(stages), serial
        self.rule = rule or MaxEnt()
        self.orders = {name: tuple(order) for name, order in orders.items()}
        self.start = next(iter(self.orders.values()))
        if len(orders) > 1:
            self.start = (len(stages),)
            odds = [f"order: {name}" for name in list(orders)[1:]]
            rewards = -np.eye(len(orders))[:, 1:]
            self.stages.append(Listed(odds, [""] * len(orders), list(orders), rewards, "order"))
        self.names = list(dict.fromkeys(name for stage in self.stages for name in stage.names))
        # For each stage, the places of its weights among all.
        self.columns = [[self.names.index(name) for name in s.names] for s in self.stages]

    def under(self, rule: ChoiceRule) -> "Chain":
        """The same architecture with another rule of choice."""
        if rule is self.rule:
            return self
        return Chain(self.spelling, self.own_stages, self.orders, self.serial, rule)

    @property
    def own_stages(self) -> list[Stage]:
        """The stages that it was given."""
        return self.stages[:-1] if len(self.orders) > 1 else self.stages

    @property
    def has_lattices(self) -> bool:
        """Whether candidates can be summed over without listing them."""
        return self.rule.sums_lattices and all(stage.has_lattice for stage in self.own_stages)

    def chooses_order(self, node: Node) -> bool:
        """Whether the next step is the choice among orders."""
        return len(self.orders) > 1 and node.ahead == self.start

    def tableaux(self, nodes: Sequence[Node]) -> list[Tableau]:
        """The candidates at nodes that have the same stage next."""
        forms = ["" if self.chooses_order(node) else node.form for node in nodes]
        return self.stages[nodes[0].ahead[0]].tableaux(forms)

    def after(self, node: Node, output: str) -> Node:
        """Where a derivation stands once a candidate is chosen."""
        if self.chooses_order(node):
            return Node(self.orders[output], node.form)
        goes_on = self.serial and output != node.form and self.stages[0].applies_to(output)
        return Node(node.ahead if goes_on else node.ahead[1:], output)

    def units(self) -> np.ndarray:
        """For each weight, the size of a typical difference in its violations."""
        return self._by_weight([stage.units() for stage in self.stages])

    def faithful_weights(self) -> np.ndarray:
        """Weights under which few forms are likely, for a fit to start from."""
        return self._by_weight([stage.faithful_weights() for stage in self.stages])

    def _by_weight(self, by_stage: Sequence[np.ndarray]) -> np.ndarray:
        values = np.zeros(len(self.names))
        for columns, own in zip(self.columns, by_stage, strict=True):
            values[columns] = own
        return values


def by_stage(nodes: Sequence[Node]) -> dict[int, list[Node]]:
    """Nodes by the stage that they come to next, each once."""
    groups: dict[int, list[Node]] = {}
    for node in dict.fromkeys(nodes):
        if node.ahead:
            groups.setdefault(node.ahead[0], []).append(node)
    return groups
