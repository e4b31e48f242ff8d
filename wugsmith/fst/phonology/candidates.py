"""From operations to the machine of their candidates.

The machine alternates between a gap, where it may insert, and a symbol, which it may change.
"""

from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from wugsmith.fst.arrays import explore
from wugsmith.fst.phonology import marks
from wugsmith.fst.phonology.operations import BETWEEN
from wugsmith.fst.phonology.pairs import NULL, Role
from wugsmith.fst.phonology.sites import Place, Sites
from wugsmith.fst.phonology.transducers import Link, Links, Transducer, one_path_each


class Settings(NamedTuple):
    """What a machine of candidates must do besides its operations."""

    serial: bool = False  # Make at most one change.
    fills: bool = True  # Let no underspecified segment surface.
    has_allomorphs: bool = False
    has_late_affixes: bool = False


class _Mode(Enum):
    PLAIN = auto()
    BEFORE_CHOSEN = auto()  # Passing over allomorphs, before the one that is chosen.
    CHOSEN = auto()
    AFTER_CHOSEN = auto()
    WAITING = auto()  # Copying an affix that enters at the next stratum.
    WAITING_LONGER = auto()


class _Held(NamedTuple):
    """The first of two segments that will swap or merge, and any boundary between them."""

    symbol: str
    before: Place
    own_options: frozenset[int]
    gap_options: frozenset[int]
    boundary: tuple[str, ...] = ()


class _State(NamedTuple):
    place: Place
    is_past_gap: bool = False
    # How many symbols this gap has got; once past it, 1 stands for any number.
    inserted: int = 0
    # Insertions that were open just before a boundary, and so are not open again after it.
    offered: frozenset[int] = frozenset()
    # In a serial GEN: whether its one change is made, and whether a segment awaits its features.
    has_changed: bool = False
    has_unfilled: bool = False
    held: _Held | None = None
    # What must be written before anything more is read: one link of each of these.
    owed: tuple[tuple[Link, ...], ...] = ()
    mode: _Mode = _Mode.PLAIN


_Moves = Iterator[tuple[Link, _State]]
_NOTHING = Link.of(NULL, NULL)


def candidates(sites: Sites, settings: Settings) -> Transducer:
    """The machine with one path for each candidate."""
    builder, links = _Builder(sites, settings), Links()

    def moves(state: _State | None) -> Iterator[tuple[int, float, _State]]:
        for link, following in builder.moves(state):
            yield links.label(link), 0, following

    def final(state: _State | None) -> float | None:
        if not state or state.held or state.owed or state.mode != _Mode.PLAIN:
            return None
        is_stuck = state.has_unfilled and not state.has_changed
        return 0 if state.is_past_gap and sites.is_end(state.place) and not is_stuck else None

    return one_path_each(sites.inventory, explore(None, moves, final), links.listed())


class _Builder:
    def __init__(self, sites: Sites, settings: Settings) -> None:
        self.sites, self.inventory, self.settings = sites, sites.inventory, settings
        self.serial = settings.serial
        self.unfilled = self.inventory.underspecified.keys() if settings.fills else set()
        self.results, self.between = cache(self._results), cache(sites.between)
        self.may_be_held = {
            two.partition(BETWEEN)[0]
            for option in sites.options
            for two in option.effects
            if BETWEEN in two
        }

    def moves(self, state: _State | None) -> _Moves:
        if state is None:
            yield from ((_NOTHING, _State(place)) for place in self.sites.beginnings())
        elif state.owed:
            yield from ((link, state._replace(owed=state.owed[1:])) for link in state.owed[0])
        elif state.held:
            yield from self._second_of_two(state, state.held)
        elif state.mode in (_Mode.WAITING, _Mode.WAITING_LONGER):
            yield from self._late_affix(state)
        elif state.mode in (_Mode.BEFORE_CHOSEN, _Mode.AFTER_CHOSEN):
            yield from self._allomorphs(state)
        else:
            yield from self._symbols(state) if state.is_past_gap else self._insertions(state)
            if self.settings.has_allomorphs and state.is_past_gap:
                yield from self._allomorphs(state)
            is_outside_gap = state.is_past_gap or not state.inserted
            if self.settings.has_late_affixes and state.mode == _Mode.PLAIN and is_outside_gap:
                # Whatever is inserted stays beside the stem.
                opening = marks.SUFFIX_WAITS if state.is_past_gap else marks.PREFIX_WAITS
                yield _inert(opening, NULL), state._replace(mode=_Mode.WAITING)

    def _insertions(self, state: _State) -> _Moves:
        yield _NOTHING, state._replace(is_past_gap=True, inserted=min(state.inserted, 1))
        if not state.has_changed:
            open_here = self.between(state.place, state.place) - state.offered
            options = self.sites.options
            has_room = frozenset(
                n for n in open_here if state.inserted < options[n].operation.most_in_a_gap
            )
            following = state._replace(inserted=state.inserted + 1, has_changed=self.serial)
            for result in self.results(NULL, has_room):
                yield Link.of(NULL, result, state.place.morpheme), following

    def _symbols(self, state: _State) -> _Moves:
        before, morpheme = state.place, state.place.morpheme
        for symbol, place in self.sites.onward(before):
            following = state._replace(
                place=place, is_past_gap=False, inserted=0, offered=frozenset()
            )
            if symbol in self.inventory.morphology.labels:
                # What is inserted comes after the labels, which say what morpheme it is in.
                if state.inserted:
                    continue
                following = following._replace(offered=state.offered)
            elif symbol in self.inventory.hidden:
                following = following._replace(offered=state.offered | self.between(before, before))
            if symbol not in self.unfilled:
                yield Link.of(symbol, symbol, morpheme), following
            elif self.serial:
                yield Link.of(symbol, symbol, morpheme), following._replace(has_unfilled=True)
            if state.has_changed:
                continue
            changed, options = (
                following._replace(has_changed=self.serial),
                self.between(before, place),
            )
            for result in self.results(symbol, options):
                yield Link.of(symbol, result, morpheme), changed
            if symbol in self.may_be_held:
                held = _Held(symbol, before, options, self.between(place, place))
                yield Link(symbol, NULL, NULL, Role.INERT), changed._replace(held=held)

    def _second_of_two(self, state: _State, held: _Held) -> _Moves:
        first, its_morpheme, morpheme = held.symbol, held.before.morpheme, state.place.morpheme
        boundary = tuple((Link(NULL, symbol, symbol),) for symbol in held.boundary)
        for second, place in self.sites.onward(state.place):
            if self._may_part(held.boundary, second):
                across = held._replace(boundary=(*held.boundary, second))
                yield Link(second, NULL, NULL, Role.INERT), state._replace(place=place, held=across)
            done = state._replace(place=place, held=None)
            for number in sorted(self.between(held.before, place)):
                option = self.sites.options[number]
                results = option.effects.get(first + BETWEEN + second, ())
                if not results or any(self.sites.parts(option.operation, s) for s in held.boundary):
                    continue
                is_swap = BETWEEN in results[0]
                if not is_swap:
                    for result in results:
                        merged = Link(NULL, second, result, Role.MERGED, morpheme)
                        link = Link(second, first, result, Role.PLAIN, its_morpheme)
                        yield link, done._replace(owed=(*boundary, (merged,)))
                else:
                    inserted = (
                        Link.of(NULL, s, morpheme) for s in self._also(NULL, held.gap_options)
                    )
                    delayed = (
                        Link(NULL, first, result, Role.DELAYED, its_morpheme)
                        for result in self._also(first, held.own_options)
                    )
                    gap = tuple(link if link.surface else _NOTHING for link in inserted)
                    following = done._replace(owed=(gap, *boundary, tuple(delayed)))
                    for result in self._also(second, self.between(state.place, place)):
                        yield Link(second, second, result, Role.ADVANCED, morpheme), following

    def _may_part(self, before: tuple[str, ...], symbol: str) -> bool:
        """One boundary may stand between two segments that change together, and then a label."""
        morphology = self.inventory.morphology
        if symbol in morphology.labels:
            return len(before) == 1 and before[0] in morphology.boundaries
        return not before and symbol in self.inventory.hidden

    def _also(self, symbol: str, options: frozenset[int]) -> list[str]:
        """What a symbol or gap may be if it takes part in metathesis."""
        changed = [] if self.serial else self.results(symbol, options)
        return [symbol] * (symbol not in self.unfilled) + [s for s in changed if s != NULL]

    def _allomorphs(self, state: _State) -> _Moves:
        """The mark before the chosen allomorph has a role of its own, for `Prefer` to see."""
        mode = state.mode
        if mode in (_Mode.BEFORE_CHOSEN, _Mode.AFTER_CHOSEN):
            yield from ((_inert(symbol, NULL), state) for symbol in self.sites.symbols)
        if mode in (_Mode.PLAIN, _Mode.BEFORE_CHOSEN):
            mark = marks.OPEN_CHOICE if mode == _Mode.PLAIN else marks.NEXT_CHOICE
            yield _inert(mark, NULL), state._replace(mode=_Mode.BEFORE_CHOSEN)
            yield Link(mark, mark, NULL, Role.CHOSEN), state._replace(mode=_Mode.CHOSEN)
        else:
            yield _inert(marks.NEXT_CHOICE, NULL), state._replace(mode=_Mode.AFTER_CHOSEN)
            yield _inert(marks.CLOSE_CHOICE, NULL), state._replace(mode=_Mode.PLAIN)

    def _late_affix(self, state: _State) -> _Moves:
        """Its first opening mark is gone. With the last, the closing one goes too."""
        for symbol in self.inventory.symbols:
            if symbol in (marks.PREFIX_WAITS, marks.SUFFIX_WAITS):
                yield _inert(symbol, symbol), state._replace(mode=_Mode.WAITING_LONGER)
            elif symbol == marks.END_OF_WAIT:
                kept = symbol if state.mode == _Mode.WAITING_LONGER else NULL
                yield _inert(symbol, kept), state._replace(mode=_Mode.PLAIN)
            else:
                yield _inert(symbol, symbol), state

    def _results(self, symbol: str, options: frozenset[int]) -> list[str]:
        """What a symbol or gap may become, other than itself.

        Nothing is changed twice. Else s could become t and then θ, with no feature to show for it.
        """
        open_here = [self.sites.options[number] for number in sorted(options)]
        reached: list[tuple[str, frozenset[object]]] = [(symbol, frozenset())]
        for current, spent in reached:
            if spent and (current == NULL or self.serial):
                continue
            for option in open_here:
                for result in option.effects.get(current, ()):
                    own = option.operation.spends(self.inventory, current, result)
                    if not own & spent and (result, spent | own) not in reached:
                        reached.append((result, spent | own))
        distinct = list(dict.fromkeys(result for result, _ in reached))
        return [result for result in distinct[1:] if result not in self.unfilled]


def _inert(symbol: str, written: str) -> Link:
    return Link(symbol, symbol, written, Role.INERT)
