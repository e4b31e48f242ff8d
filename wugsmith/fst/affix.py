"""Weighted rules at one edge of a word, compiled to a transducer.

The machine reads a symbol for a tag bundle and then a word, from the edge inwards. It applies one
change and copies the rest. German `Hand` to `Hände` changes the end by writing `e`, copying any two
letters, and writing an umlaut.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pynini

from wugsmith import limits
from wugsmith.errors import InputError
from wugsmith.fst.affix_notation import ANY, WHOLE, AffixChange, AffixRule
from wugsmith.fst.alphabet import EPSILON, Alphabet
from wugsmith.fst.arrays import Arcs
from wugsmith.kernels import kernel

OTHER = "<other>"  # Stands for every letter that the alphabet lacks.
_START, _COPYING, _FINISHED = range(3)  # The states that every machine of rules has.
_VISITS = 3  # Composing also visits dead ends: it may visit this many times the limit on states.
_SMALL = 100_000  # With no more pairs of states than this, composing is as quick as counting.

_Steps = tuple[tuple[str, str], ...]  # Pairs of what is read and written; either may be empty.


def _steps(change: AffixChange) -> _Steps:
    steps: list[tuple[str, str]] = []
    for old, new in zip(*(side.split(ANY) for side in change), strict=True):
        steps += [*zip_longest(old, new, fillvalue=""), (ANY, ANY)]
    return tuple(steps[:-1])


def compile_rules(rules: Iterable[AffixRule], letters: str, alphabet: Alphabet) -> pynini.Fst:
    """The contexts form a tree under each bundle. What a change does past them is shared."""
    machine = pynini.Fst("log")
    machine.add_states(3)
    machine.set_start(_START).set_final(_COPYING).set_final(_FINISHED)
    one = pynini.Weight.one("log")
    copies = [pynini.Arc(label, label, one, 0) for label in map(alphabet.label, [*letters, OTHER])]
    labels = {"": EPSILON} | {symbol: alphabet.label(symbol) for symbol in alphabet.symbols}
    children: dict[tuple[int, str, str], int] = {}
    tails: dict[_Steps, int] = {(): _COPYING}

    def connect(source: int, read: str, written: str, target: int) -> None:
        if read != ANY:
            machine.add_arc(source, pynini.Arc(labels[read], labels[written], one, target))
            return
        for arc in copies:
            arc.nextstate = target
            machine.add_arc(source, arc)

    def child(state: int, read: str, written: str) -> int:
        if (state, read, written) not in children:
            children[state, read, written] = machine.add_state()
            connect(state, read, written, children[state, read, written])
        return children[state, read, written]

    def tail(change: _Steps) -> int:
        for size in range(1, len(change) + 1) if change not in tails else ():
            if change[-size:] not in tails:
                tails[change[-size:]] = machine.add_state()
                connect(tails[change[-size:]], *change[-size], tails[change[-size:][1:]])
        return tails[change]

    connect(_COPYING, ANY, ANY, _COPYING)
    for tags, spelt, context, weight in rules:
        change = _steps(spelt)
        state, done = child(_START, tags, ""), 0
        for letter in context:
            while done < len(change) and not change[done][0]:
                state, done = child(state, *change[done]), done + 1
            if letter != WHOLE:
                copied = done >= len(change) or change[done][0] == ANY
                state, done = child(state, letter, letter if copied else change[done][1]), done + 1
        target = _FINISHED if context.endswith(WHOLE) else tail(change[done:])
        cost = pynini.Weight("log", -math.log(weight))
        machine.add_arc(state, pynini.Arc(EPSILON, EPSILON, cost, target))
        if state > limits.MACHINE_STATES:
            raise InputError(f"the rules need more than {limits.MACHINE_STATES:,} states")
    return machine.arcsort("ilabel")


def suffix_machine(tags: pynini.Fst, suffixes: pynini.Fst) -> pynini.Fst:
    """The suffix rules for `tags`, as a transducer that reads a word from the left."""
    # Without epsilons, the composition of the two machines has about a sixth of the states.
    return pynini.reverse(_select(tags, suffixes)).rmepsilon()


def prefix_machine(tags: pynini.Fst, prefixes: pynini.Fst) -> pynini.Fst:
    """The prefix rules for `tags`, which apply to what the suffix rules write."""
    return _select(tags, prefixes).rmepsilon().arcsort("ilabel")


def join_edges(edges: Sequence[tuple[pynini.Fst, pynini.Fst]]) -> list[pynini.Fst]:
    """Compose each suffix machine with its prefix machine, or refuse if all that is too large.

    Where changes reach far into the word from both edges, as in Navajo, the result has a state
    for most pairs of a suffix rule and a prefix rule.
    """
    # OpenFst cannot be stopped midway, so the states that it would visit are counted first.
    room = _VISITS * limits.MACHINE_STATES
    for first, second in edges:
        if first.num_states() * second.num_states() > _SMALL:
            room -= _visits(first, second, room)
        if room < 0:
            raise too_large()
    joined, states = [], 0
    for first, second in edges:
        joined.append(pynini.compose(first, second))
        states += joined[-1].num_states()
        if states > limits.MACHINE_STATES:
            raise too_large()
    return joined


def too_large() -> InputError:
    return InputError(
        f"as one machine, the rules are past the limit of {limits.MACHINE_STATES:,} states; "
        "export them as two, with --part suffixes and --part prefixes (in Python, part=...)"
    )


class _Side(NamedTuple):
    """One side of a machine's arcs, sorted by state and then by label."""

    start: int
    first_arc: np.ndarray  # For each state, and one more for the end.
    label: np.ndarray
    target: np.ndarray

    @classmethod
    def of(cls, machine: pynini.Fst, side: str) -> "_Side":
        acceptor = pynini.project(machine, side).arcsort("ilabel")
        arcs = Arcs.of(pynini.arcmap(acceptor, map_type="to_std"))
        first_arc = np.searchsorted(arcs.source, np.arange(len(arcs.final) + 1))
        return cls(arcs.start, first_arc, arcs.upper.astype(np.int64), arcs.target.astype(np.int64))


def _visits(first: pynini.Fst, second: pynini.Fst, most: int) -> int:
    """The pairs of states that composing reaches. Counting stops once it is past `most`."""
    return _count_pairs(_Side.of(first, "output"), _Side.of(second, "input"), most)


@kernel
def _count_pairs(writer: _Side, reader: _Side, most: int) -> int:
    waiting = [(writer.start, reader.start)]
    seen = {(writer.start, reader.start)}
    while waiting and len(seen) <= most:
        writing, reading = waiting.pop()
        begin, end = reader.first_arc[reading], reader.first_arc[reading + 1]
        labels = reader.label[begin:end]
        # Each machine takes its epsilon arcs alone, and other arcs together with the other.
        alone = np.searchsorted(labels, EPSILON, side="right")
        reached = [(writing, reader.target[arc]) for arc in range(begin, begin + alone)]
        for arc in range(writer.first_arc[writing], writer.first_arc[writing + 1]):
            if writer.label[arc] == EPSILON:
                reached.append((writer.target[arc], reading))
                continue
            match = np.searchsorted(labels, writer.label[arc])
            while match < len(labels) and labels[match] == writer.label[arc]:
                reached.append((writer.target[arc], reader.target[begin + match]))
                match += 1
        for pair in reached:
            if pair not in seen:
                seen.add(pair)
                waiting.append(pair)
    return len(seen)


def _select(tags: pynini.Fst, rules: pynini.Fst) -> pynini.Fst:
    """The rules, with their symbol for a bundle supplied by `tags`."""
    supply = pynini.arcmap(tags, map_type="input_epsilon")
    rest, one = pynini.Fst("log"), pynini.Weight.one("log")
    rest.set_start(rest.add_state()).set_final(0)
    for arc in rules.arcs(_COPYING):
        rest.add_arc(0, pynini.Arc(arc.ilabel, arc.ilabel, one, 0))
    return pynini.compose(supply + rest, rules)
