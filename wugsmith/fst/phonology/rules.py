"""Variable rules (Labov 1969) as machines."""

from collections.abc import Iterator
from typing import NamedTuple

from wugsmith.fst.arrays import Arcs, explore
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.operations import BETWEEN
from wugsmith.fst.phonology.pairs import NULL
from wugsmith.fst.phonology.rewrite import LEFTWARD, RIGHTWARD, Rule
from wugsmith.fst.phonology.sites import Place, Sites
from wugsmith.fst.phonology.transducers import Link, Links, Transducer


class _State(NamedTuple):
    place: Place
    is_past_gap: bool = False
    # Whether insertion was open just before a boundary, and so is not open again after it.
    was_offered: bool = False
    # Nothing is inserted before a morpheme's label, so the machine guesses whether one is next.
    expects_label: bool = False


def variable_rule(inventory: Inventory, rule: Rule) -> Transducer:
    """A rule's outputs. An arc weighs 1 where the rule could apply and does not.

    Contexts are read from the rule's input, so it applies at all of its sites at once; but an
    iterative rule reads the side that it comes from in its own output.
    """
    sites, links = Sites(inventory, [rule]), Links()
    if rule.is_of_two:
        return _rule_of_two(sites, rule)
    guesses = [place.right for place in sites.beginnings()]
    labels = inventory.morphology.labels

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
        if not state.is_past_gap:
            yield 0, 0, state._replace(is_past_gap=True, expects_label=True)
        coming = [s for s in sites.symbols if (s in labels) == state.expects_label]
        for right in guesses:
            options = sites.between(place, place._replace(right=right))
            if not state.is_past_gap and state.was_offered:
                options = frozenset()
            for symbol in coming if state.is_past_gap else [NULL]:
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
        if not state or not state.is_past_gap or state.expects_label:
            return None
        return 0 if sites.is_end(state.place) else None

    machine = explore(None, moves, final).machine().rmepsilon()
    return Transducer(inventory, Arcs.of(machine), links.listed())


class _Last(NamedTuple):
    """The last segment, if it could be the first of a rule's two."""

    symbol: str
    before: Place
    # What was written for it, on the guess that the rule applies to it and the next.
    written: str | None = None
    is_used_up: bool = False


def _rule_of_two(sites: Sites, rule: Rule) -> Transducer:
    """Of two sites that overlap, one at most applies; for an obligatory rule, the left one."""
    links = Links()
    # For a first segment: all that may be written in its place.
    openings: dict[str, set[str]] = {}
    for option in sites.options:
        for two, (result,) in option.effects.items():
            openings.setdefault(two.partition(BETWEEN)[0], set()).add(result.partition(BETWEEN)[0])

    def results(last: _Last | None, symbol: str, after: Place) -> set[str]:
        if last is None:
            return set()
        options = (sites.options[number] for number in sites.between(last.before, after))
        two = last.symbol + BETWEEN + symbol
        return {result for option in options for result in option.effects.get(two, ())}

    def choices(
        last: _Last | None, symbol: str, place: Place, after: Place
    ) -> Iterator[tuple[str, bool, _Last | None]]:
        """What is written, whether that is a failure to apply, and what is then the last."""
        own = _Last(symbol, place) if symbol in openings else None
        if symbol in sites.inventory.hidden:
            if not sites.parts(rule, symbol):
                yield symbol, False, last
            elif not (last and last.written):
                yield symbol, False, None
            return
        possible = sorted(results(last, symbol, after))
        if last and last.written:
            for first, _, second in (result.partition(BETWEEN) for result in possible):
                if first == last.written:
                    yield second, False, own and own._replace(is_used_up=True)
        elif not (possible and rule.obligatory and last and not last.is_used_up):
            is_skipped = bool(possible) and not rule.obligatory
            yield symbol, is_skipped, own
            for written in sorted(openings.get(symbol, ())):
                yield written, is_skipped, _Last(symbol, place, written)

    def moves(state: tuple[Place, _Last | None] | None) -> Iterator[tuple[int, float, tuple]]:
        if state is None:
            yield from ((0, 0, (place, None)) for place in sites.beginnings())
            return
        place, last = state
        for symbol, after in sites.onward(place):
            for written, is_skipped, following in choices(last, symbol, place, after):
                yield links.label(Link.of(symbol, written)), is_skipped, (after, following)

    def final(state: tuple[Place, _Last | None] | None) -> float | None:
        if state is None:
            return None
        place, last = state
        return 0 if sites.is_end(place) and not (last and last.written) else None

    machine = explore(None, moves, final).machine().rmepsilon()
    return Transducer(sites.inventory, Arcs.of(machine), links.listed())
