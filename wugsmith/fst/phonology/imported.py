"""Users' own Pynini machines, as GEN and as constraints."""

from collections.abc import Iterator, Sequence

import numpy as np
import pynini

from wugsmith.errors import InputError
from wugsmith.fst.arrays import Arcs, explore, firsts
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.pairs import NULL
from wugsmith.fst.phonology.transducers import Link, Links, Transducer, one_path_each


def import_gen(inventory: Inventory, machine: pynini.Fst, serial: bool) -> Transducer:
    """A transducer's candidates. If `serial`, only those that make at most one change."""
    arcs = Arcs.of(tropical(pynini.arcmap(machine, map_type="rmweight")).connect())
    if not len(arcs.source):
        raise InputError("GEN's transducer accepts nothing")
    links = Links()
    sides = zip(symbols(inventory, arcs.upper), symbols(inventory, arcs.lower), strict=True)
    labels = np.array([links.label(Link.of(*pair)) for pair in sides])
    whole = one_path_each(inventory, arcs.having(upper=labels, lower=labels), links.listed())
    if not serial:
        return whole
    return one_path_each(inventory, _one_change(whole.arcs, whole.links), whole.links)


def tropical(machine: pynini.Fst) -> pynini.Fst:
    """A copy of a machine, with standard arcs."""
    is_standard = machine.arc_type() == "standard"
    return machine.copy() if is_standard else pynini.arcmap(machine, map_type="to_std")


def symbols(inventory: Inventory, labels: np.ndarray) -> list[str]:
    """The symbols that a user's labels stand for."""
    names = {0: NULL} | {inventory.alphabet.label(symbol): symbol for symbol in inventory.symbols}
    if stray := set(labels.tolist()) - names.keys():
        raise InputError(
            f"the transducer has label {min(stray)}, which is no symbol of the inventory; "
            'build it with Inventory.acceptor, or with token_type="utf8"'
        )
    return [names[label] for label in labels.tolist()]


def _one_change(arcs: Arcs, links: Sequence[Link]) -> Arcs:
    """A change lasts from its first unfaithful arc until the machine is at rest again.

    The machine rests in the states that it can reach without changing anything.
    """
    first = firsts(arcs.source, len(arcs.final))
    listed = list(zip(arcs.upper.tolist(), arcs.target.tolist(), strict=True))
    leaving = [listed[first[state] : first[state + 1]] for state in range(len(arcs.final))]
    resting = [arcs.start]
    for state in resting:
        reached = (target for label, target in leaving[state] if links[label].is_faithful)
        resting += [target for target in dict.fromkeys(reached) if target not in resting]

    def moves(state: tuple[int, str]) -> Iterator[tuple[int, float, tuple[int, str]]]:
        source, phase = state
        for label, target in leaving[source]:
            if links[label].is_faithful:
                following = "paused" if phase == "changing" else phase
            elif phase == "done":
                continue
            elif phase == "paused":
                raise _several_changes()
            else:
                following = "changing"
            is_done = following != "before" and target in resting
            yield label, 0, (target, "done" if is_done else following)

    one = explore((arcs.start, "before"), moves, lambda state: arcs.final[state[0]])
    changes = one.take(np.array([not links[label].is_faithful for label in one.upper], dtype=bool))
    if changes.machine().properties(pynini.CYCLIC, True) == pynini.CYCLIC:
        raise _several_changes()
    return one


def _several_changes() -> InputError:
    return InputError(
        "Harmonic Serialism makes one change a step, and GEN's transducer does not show where "
        "one change ends; write it as the closure of its changes, or use operations"
    )
