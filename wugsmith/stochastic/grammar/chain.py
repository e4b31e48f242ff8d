"""Every architecture is a Markov chain of MaxEnt choices, from an input to a surface form."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pynini

from wugsmith.data.files.archive import Archive
from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.inventory import Form, Inventory
from wugsmith.limits import CHAIN_FORMS, CHAIN_STEPS
from wugsmith.stochastic.grammar.stages import Generated, Labels, Listed, Stage

# The stages still ahead, and the form so far. With none ahead, the derivation is over.
Node = tuple[tuple[int, ...], Form]


@dataclass
class Reach:
    """All that can follow from one input. Node 0 is the input."""

    nodes: list[Node]
    # From a node: its stage, and each next node with the rows of violations that lead there.
    steps: dict[int, tuple[int, dict[int, tuple[int, ...]]]] = field(default_factory=dict)
    ends: list[int] = field(default_factory=list)
    # Nodes whose last step has too many candidates to list.
    unlisted: list[int] = field(default_factory=list)


class Chain:
    """Stages, and the orders in which a form may pass through them.

    A `serial` chain repeats its stage until the faithful candidate wins. Several orders are
    chosen among by a first step of their own.
    """

    def __init__(
        self,
        notation: Inventory | Labels,
        stages: Sequence[Stage],
        orders: Mapping[str, Sequence[int]],
        serial: bool = False,
    ) -> None:
        self.notation, self.stages, self.serial = notation, list(stages), serial
        self.orders = {name: tuple(order) for name, order in orders.items()}
        self.start = next(iter(self.orders.values()))
        if len(orders) > 1:
            self.start = (len(stages),)
            choices = [("", (name,)) for name in orders]
            odds = [f"order: {name}" for name in list(orders)[1:]]
            self.stages.append(Listed(odds, choices, -np.eye(len(orders))[:, 1:], "order"))
        self.names = list(dict.fromkeys(name for stage in self.stages for name in stage.names))
        self.columns = [[self.names.index(name) for name in s.names] for s in self.stages]

    def moves(self, node: Node) -> dict[Node, tuple[int, ...]]:
        ahead, form = node
        if len(self.orders) > 1 and ahead == self.start:
            return {(order, form): (row,) for row, order in enumerate(self.orders.values())}
        return {
            self._settled(ahead if self.serial and output != form else ahead[1:], output): rows
            for output, rows in self.stages[ahead[0]].tableau(form).items()
        }

    def explore(self, form: Form, listed: float = np.inf) -> Reach:
        """Follow every derivation. A last step with over `listed` candidates is left a lattice."""
        reach = Reach([(self.start, form)])
        numbers, steps = {reach.nodes[0]: 0}, 0
        for number, (ahead, current) in enumerate(reach.nodes):
            if not ahead:
                reach.ends.append(number)
            elif self._is_lattice(ahead, current, listed):
                reach.unlisted.append(number)
            else:
                onward: dict[int, tuple[int, ...]] = {}
                for node, rows in self.moves((ahead, current)).items():
                    if node not in numbers:
                        numbers[node] = len(reach.nodes)
                        reach.nodes.append(node)
                    onward[numbers[node]] = rows
                reach.steps[number] = ahead[0], onward
                if len(numbers) > CHAIN_FORMS or (steps := steps + len(onward)) > CHAIN_STEPS:
                    raise InputError(
                        f"the derivations of {quote(self.notation.spell(form))} are past the limit "
                        f"of {CHAIN_FORMS:,} forms and {CHAIN_STEPS:,} steps; narrow GEN, and "
                        "give each insertion a context that it does not create again"
                    )
        return reach

    def _is_lattice(self, ahead: tuple[int, ...], form: Form, listed: float) -> bool:
        stage, is_last = self.stages[ahead[0]], len(ahead) == 1 and not self.serial
        return is_last and isinstance(stage, Generated) and stage.exceeds(form, listed)

    def _settled(self, ahead: tuple[int, ...], form: Form) -> Node:
        """Pass the stages that can do nothing to a form."""
        while ahead and self._is_idle(self.stages[ahead[0]], form):
            ahead = ahead[1:]
        return ahead, form

    def _is_idle(self, stage: Stage, form: Form) -> bool:
        if isinstance(stage, Listed):
            return form not in stage.tableaux
        return not self.serial and not stage.exceeds(form, 1) and form in stage.tableau(form)

    def last_stage(self, node: Node) -> tuple[Generated, Callable[[np.ndarray], np.ndarray]]:
        """The stage of an unlisted node, and how to pick out its weights."""
        stage = self.stages[node[0][0]]
        assert isinstance(stage, Generated)
        return stage, lambda weights: weights[self.columns[node[0][0]]]

    def save_to(self, archive: Archive) -> None:
        states = []
        for i, stage in enumerate(self.stages[: len(self.stages) - (len(self.orders) > 1)]):
            state, archive.arrays[f"stage{i}"] = stage.saved()
            states.append({"names": stage.names, "title": stage.title, **state})
            if isinstance(stage, Generated):
                archive.machines[f"stage{i}"] = stage.machine.write_to_string()
        archive.state["chain"] = {
            "inventory": self.notation.state() if isinstance(self.notation, Inventory) else None,
            "stages": states,
            "orders": self.orders,
            "serial": self.serial,
        }

    @classmethod
    def from_archive(cls, archive: Archive) -> "Chain":
        state = archive.state["chain"]
        notation = Inventory.from_state(state["inventory"]) if state["inventory"] else Labels()

        def stage(key: str, saved: dict[str, Any]) -> Stage:
            names, violations, title = saved["names"], archive.arrays[key], saved["title"]
            if isinstance(notation, Labels):
                candidates = [(word, tuple(output)) for word, output in saved["candidates"]]
                return Listed(names, candidates, violations, title)
            try:
                machine = pynini.Fst.read_from_string(archive.machines[key])
            except pynini.FstIOError as error:
                raise ValueError(error) from None
            return Generated(names, notation, machine, violations, title)

        stages = [stage(f"stage{i}", saved) for i, saved in enumerate(state["stages"])]
        return cls(notation, stages, state["orders"], state["serial"])
