"""GEN: the candidates of every input, as one machine over pairs of corresponding segments."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import pynini

from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import explore
from wugsmith.fst.phonology.imported import import_gen
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.operations import Operation
from wugsmith.fst.phonology.pairs import NULL
from wugsmith.fst.phonology.sites import Place, Sites
from wugsmith.fst.phonology.transducers import Link, Links, Transducer, one_path_each


class Gen:
    """The candidates of every input, from operations or from one Pynini transducer.

    Operations read their contexts from the input. They apply freely, also to each other's
    results, with at most one insertion in each gap. The faithful candidate is always there.

    Args:
        inventory: The language's segments.
        *operations: Any of `Change`, `Delete`, `Insert` and `Rule`. Or one Pynini transducer,
            which is taken as it is, less its weights; its arcs say what corresponds to what.

    Raises:
        InputError: If an operation is mistyped, or can never apply.
    """

    def __init__(self, inventory: Inventory, *operations: Operation | pynini.Fst) -> None:
        self.inventory, self.operations = inventory, operations
        self._is_imported = any(isinstance(item, pynini.Fst) for item in operations)
        if self._is_imported and len(operations) > 1:
            raise InputError("GEN takes either operations or one transducer")
        if stray := [item for item in operations if not isinstance(item, Operation | pynini.Fst)]:
            raise InputError(f"{quote(stray[0])} is not a Rule, Change, Delete or Insert")
        self._sites = Sites(inventory, () if self._is_imported else operations)
        self._compiled: dict[bool, Transducer] = {}

    def transducer(self, serial: bool = False) -> Transducer:
        """The machine of candidates.

        Args:
            serial: Whether to allow one operation only, as a step of Harmonic Serialism does.

        Returns:
            An acceptor with one path for each candidate.

        Raises:
            InputError: If a transducer has labels that the inventory lacks, or if `serial` is
                set and its changes cannot be told apart.
        """
        if serial not in self._compiled:
            if self._is_imported:
                self._compiled[serial] = import_gen(self.inventory, self.operations[0], serial)
            else:
                self._compiled[serial] = _Builder(self._sites, serial).build()
        return self._compiled[serial]


class _State(NamedTuple):
    place: Place
    # Whether insertion in this gap is over.
    is_past_gap: bool = False
    # Insertions that were open just before a boundary, and so are not open again after it.
    offered: frozenset[int] = frozenset()
    # In a serial GEN, whether its one change has been made.
    has_changed: bool = False


_Move = tuple[Link, _State]
_NOTHING = Link.of(NULL, NULL)


class _Builder:
    def __init__(self, sites: Sites, serial: bool) -> None:
        self.sites, self.inventory, self.serial = sites, sites.inventory, serial
        self.results = cache(self._results)

    def build(self) -> Transducer:
        links = Links()

        def moves(state: _State | None) -> Iterator[tuple[int, float, _State]]:
            for link, following in self._moves(state):
                yield links.label(link), 0, following

        def final(state: _State | None) -> float | None:
            return 0 if state and state.is_past_gap and self.sites.is_end(state.place) else None

        try:
            arcs = explore(None, moves, final)
        except InputError as error:
            raise InputError(f"GEN: {error}; use fewer or shorter contexts") from None
        return one_path_each(self.inventory, arcs, links.listed())

    def _moves(self, state: _State | None) -> Iterator[_Move]:
        if state is None:
            yield from ((_NOTHING, _State(place)) for place in self.sites.beginnings())
        elif state.is_past_gap:
            yield from self._symbols(state)
        else:
            yield from self._insertions(state)

    def _insertions(self, state: _State) -> Iterator[_Move]:
        past = state._replace(is_past_gap=True)
        yield _NOTHING, past
        if not state.has_changed:
            open_here = self.sites.between(state.place, state.place) - state.offered
            for result in self.results(NULL, open_here):
                yield Link.of(NULL, result), past._replace(has_changed=self.serial)

    def _symbols(self, state: _State) -> Iterator[_Move]:
        for symbol, place in self.sites.onward(state.place):
            following = _State(place, has_changed=state.has_changed)
            if symbol in self.inventory.hidden:
                offered = state.offered | self.sites.between(state.place, state.place)
                following = following._replace(offered=offered)
            yield Link.of(symbol, symbol), following
            if not state.has_changed:
                for result in self.results(symbol, self.sites.between(state.place, place)):
                    yield Link.of(symbol, result), following._replace(has_changed=self.serial)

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
        return list(dict.fromkeys(result for result, _ in reached))[1:]
