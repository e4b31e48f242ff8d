"""One daughter's sound laws as a weighted transducer from protoforms to its words."""

import math
from collections import Counter
from collections.abc import Callable
from functools import cache

import pynini

from wugsmith import limits
from wugsmith.data.cognates.sets import Word
from wugsmith.fst.alphabet import EPSILON, Alphabet
from wugsmith.stochastic.proto.laws import EDGE, FIRST, LEFT, RIGHT, Case, Law, Laws


class Descent:
    """The machine reads any word of `segments`. One that has no law stays as it is."""

    def __init__(self, laws: Laws, segments: list[str]) -> None:
        kept = {s: Law(None, [Case(frozenset(), Counter([(s,)]))]) for s in segments}
        self._laws = kept | laws
        cases = [case for law in laws.values() for case in law.cases]
        outputs = {s for case in cases for reflex in case.reflexes for s in reflex}
        self.alphabet = Alphabet([*segments, *sorted(outputs)])
        self.machine = self._build().arcsort("ilabel")
        self.machine.set_input_symbols(self.alphabet.symbol_table())
        self.machine.set_output_symbols(self.alphabet.symbol_table())

    def _build(self) -> pynini.Fst:
        """A state knows the first segment, the last one, and any that waits for the next."""
        laws, machine = self._laws, pynini.Fst("log")
        one = pynini.Weight.one("log")
        end = machine.add_state()
        machine.set_final(end)
        as_first, as_left = self._stand_in(FIRST), self._stand_in(LEFT)
        unvisited: list[tuple[str | None, str, str | None]] = []

        @cache
        def state(first: str | None, left: str, waiting: str | None) -> int:
            limits.check_states(machine.num_states())
            unvisited.append((first, left, waiting))
            return machine.add_state()

        @cache
        def writing(segment: str, case: int, target: int) -> int:
            """A state that writes one of the segment's reflexes, and goes on to `target`."""
            start = machine.add_state()
            for reflex, chance in _chances(laws[segment], case).items():
                source, weight = start, pynini.Weight("log", -math.log(chance))
                labels = list(map(self.alphabet.label, reflex)) or [EPSILON]
                for place, label in enumerate(labels, 1):
                    following = target if place == len(labels) else machine.add_state()
                    machine.add_arc(source, pynini.Arc(EPSILON, label, weight, following))
                    source, weight = following, one
            return start

        def written(segment: str | None, context: str, target: int) -> int:
            return writing(segment, laws[segment].case(context), target) if segment else target

        machine.set_start(state(None, as_left(EDGE), None))
        while unvisited:
            first, left, waiting = here = unvisited.pop()
            for segment, law in laws.items():
                known = as_first(segment) if first is None else first, as_left(segment)
                if law.side == RIGHT:
                    target = state(*known, segment)
                else:
                    context = (first or EDGE) if law.side == FIRST else left
                    target = written(segment, context, state(*known, None))
                label, target = self.alphabet.label(segment), written(waiting, segment, target)
                machine.add_arc(state(*here), pynini.Arc(label, EPSILON, one, target))
            leaving = pynini.Arc(EPSILON, EPSILON, one, written(waiting, EDGE, end))
            machine.add_arc(state(*here), leaving)
        return machine

    def _stand_in(self, side: int) -> Callable[[str], str]:
        """Segments that no law on this side tells apart share their states."""
        laws = [law for law in self._laws.values() if law.side == side]
        classes: dict[tuple[int, ...], str] = {}
        members = {
            segment: classes.setdefault(tuple(law.case(segment) for law in laws), segment)
            for segment in [EDGE, *self._laws]
        }
        return members.__getitem__


def _chances(law: Law, case: int) -> dict[Word, float]:
    """The shares of the reflexes. Where no context was left for elsewhere, all cases count."""
    counts = law.cases[case].reflexes or sum((other.reflexes for other in law.cases), Counter())
    return {reflex: times / counts.total() for reflex, times in counts.items()}
