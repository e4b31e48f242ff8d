"""Variable rules (Labov 1969) as machines."""

from collections.abc import Iterator
from typing import NamedTuple

import pynini

from wugsmith.fst.arrays import Arcs, explore
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.operations import Rule
from wugsmith.fst.phonology.pairs import NULL
from wugsmith.fst.phonology.sites import Place, Sites
from wugsmith.fst.phonology.transducers import Link, Links, Transducer


class _State(NamedTuple):
    place: Place
    is_past_gap: bool = False
    # Whether insertion was open just before a boundary, and so is not open again after it.
    was_offered: bool = False


def variable_rule(inventory: Inventory, rule: Rule) -> Transducer:
    """A rule's outputs. An arc weighs 1 where the rule could apply and does not.

    Contexts are read from the rule's input, so it applies at all of its sites at once.
    """
    sites, links = Sites(inventory, [rule]), Links()

    def choices(symbol: str, options: frozenset[int]) -> Iterator[tuple[int, float]]:
        effects = (sites.options[number].effects for number in sorted(options))
        results = dict.fromkeys(result for effect in effects for result in effect.get(symbol, ()))
        for result in results:
            yield links.label(Link.of(symbol, result)), 0
        if not (results and rule.obligatory):
            yield links.label(Link.of(symbol, symbol)), bool(results)

    def moves(state: _State | None) -> Iterator[tuple[int, float, _State]]:
        if state is None:
            yield from ((0, 0, _State(place)) for place in sites.beginnings())
            return
        in_gap = sites.between(state.place, state.place)
        if not state.is_past_gap:
            for label, weight in choices(NULL, frozenset() if state.was_offered else in_gap):
                yield label, weight, state._replace(is_past_gap=True)
            return
        for symbol, place in sites.onward(state.place):
            was_offered = symbol in inventory.hidden and (state.was_offered or bool(in_gap))
            for label, weight in choices(symbol, sites.between(state.place, place)):
                yield label, weight, _State(place, was_offered=was_offered)

    def final(state: _State | None) -> float | None:
        return 0 if state and state.is_past_gap and sites.is_end(state.place) else None

    machine: pynini.Fst = explore(None, moves, final).machine().rmepsilon()
    return Transducer(inventory, Arcs.of(machine), links.listed())
