"""Variable rules (Labov 1969) as machines."""

from collections.abc import Iterator
from typing import NamedTuple

from wugsmith.fst.arrays import Arcs, explore
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.operations import LEFTWARD, RIGHTWARD, Rule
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

    Contexts are read from the rule's input, so it applies at all of its sites at once; but an
    iterative rule reads the side that it comes from in its own output.
    """
    sites, links = Sites(inventory, [rule]), Links()
    guesses = [place.right for place in sites.beginnings()]

    def choices(symbol: str, options: frozenset[int]) -> Iterator[tuple[str, bool]]:
        """Each result, and whether it is a failure to apply."""
        effects = (sites.options[number].effects for number in sorted(options))
        results = dict.fromkeys(result for effect in effects for result in effect.get(symbol, ()))
        yield from ((result, False) for result in results)
        if not (results and rule.obligatory):
            yield symbol, bool(results)

    def moves(state: _State | None) -> Iterator[tuple[int, float, _State]]:
        if state is None:
            yield from ((0, 0, _State(place)) for place in sites.beginnings())
            return
        place = state.place
        for right in guesses:
            options = sites.between(place, place._replace(right=right))
            if not state.is_past_gap and state.was_offered:
                options = frozenset()
            for symbol in sites.symbols if state.is_past_gap else [NULL]:
                for result, is_skipped in choices(symbol, options):
                    seen_from_left = result if rule.iterative == RIGHTWARD else symbol
                    seen_from_right = result if rule.iterative == LEFTWARD else symbol
                    if sites.guess_before(seen_from_right, right) != place.right:
                        continue
                    if state.is_past_gap:
                        was_offered = state.was_offered and symbol in inventory.hidden
                    else:
                        was_offered = state.was_offered or bool(options)
                    reached = sites.after(place, seen_from_left, right)
                    following = _State(reached, not state.is_past_gap, was_offered)
                    yield links.label(Link.of(symbol, result)), is_skipped, following

    def final(state: _State | None) -> float | None:
        return 0 if state and state.is_past_gap and sites.is_end(state.place) else None

    machine = explore(None, moves, final).machine().rmepsilon()
    return Transducer(inventory, Arcs.of(machine), links.listed())
