"""Weighted rules at one edge of a word, compiled to a transducer.

The machine reads a symbol for a tag bundle and then a word, from the edge inwards. It applies one
change and copies the rest. German `Hand` to `Hände` changes the end by writing `e`, copying any two
letters, and writing an umlaut.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import pynini

from wugsmith import limits
from wugsmith.errors import InputError
from wugsmith.fst.alphabet import EPSILON, Alphabet

ANY = "\t"  # In a change: any one letter, which is copied.
WHOLE = "\n"  # At the end of a context: the word ends here too.
OTHER = "<other>"  # Stands for every letter that the alphabet lacks.
_START, _COPYING, _FINISHED = range(3)

Change = tuple[tuple[str, str], ...]  # Pairs of what is read and written; either may be empty.


class AffixRule(NamedTuple):
    tags: str
    change: Change
    context: str  # The letters that the word must have at this edge. The change may cover them.
    weight: float


def compile_rules(rules: Iterable[AffixRule], letters: str, alphabet: Alphabet) -> pynini.Fst:
    """The contexts form a tree under each bundle. What a change does past them is shared."""
    machine = pynini.Fst("log")
    machine.add_states(3)
    machine.set_start(_START).set_final(_COPYING).set_final(_FINISHED)
    one = pynini.Weight.one("log")
    copies = [pynini.Arc(label, label, one, 0) for label in map(alphabet.label, [*letters, OTHER])]
    labels = {"": EPSILON} | {symbol: alphabet.label(symbol) for symbol in alphabet.symbols}
    children: dict[tuple[int, str, str], int] = {}
    tails: dict[Change, int] = {(): _COPYING}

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

    def tail(change: Change) -> int:
        for size in range(1, len(change) + 1) if change not in tails else ():
            if change[-size:] not in tails:
                tails[change[-size:]] = machine.add_state()
                connect(tails[change[-size:]], *change[-size], tails[change[-size:][1:]])
        return tails[change]

    connect(_COPYING, ANY, ANY, _COPYING)
    for tags, change, context, weight in rules:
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


def apply_rules(words: pynini.Fst, tags: pynini.Fst, rules: pynini.Fst) -> pynini.Fst:
    """What the rules of `tags` make of `words`, reversed, ready for the rules of the other edge."""
    return pynini.reverse(pynini.compose(pynini.concat(tags, words), rules).project("output"))


def join_edges(tags: pynini.Fst, suffixes: pynini.Fst, prefixes: pynini.Fst) -> pynini.Fst:
    """One transducer that reads a word from the left and applies both edges' rules for `tags`."""
    ends, beginnings = (_select(tags, rules) for rules in (suffixes, prefixes))
    return pynini.compose(pynini.reverse(ends), beginnings.arcsort("ilabel"))


def _select(tags: pynini.Fst, rules: pynini.Fst) -> pynini.Fst:
    """The rules, with their symbol for a bundle supplied by `tags`."""
    supply = pynini.arcmap(tags, map_type="input_epsilon")
    rest, one = pynini.Fst("log"), pynini.Weight.one("log")
    rest.set_start(rest.add_state()).set_final(0)
    for arc in rules.arcs(_COPYING):
        rest.add_arc(0, pynini.Arc(arc.ilabel, arc.ilabel, one, 0))
    return pynini.compose(supply + rest, rules)
