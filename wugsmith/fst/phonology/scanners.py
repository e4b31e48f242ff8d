"""Counters that are written as a step function over a few kinds of event."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from wugsmith.fst.arrays import Arcs, explore

State = TypeVar("State", bound=Hashable)
Event = TypeVar("Event", bound=Hashable)

# The event at the end of each word, which also ends the candidate.
WORD_END = "word end"


def scanner(
    events: Sequence[Event | str | None],
    start: State,
    step: Callable[[State, Event], tuple[State, float]],
    finish: Callable[[State], float] = lambda _: 0,
) -> Arcs:
    """A deterministic counter.

    Args:
        events: What each pair means to it: an event, WORD_END, or None for nothing at all.
        start: Its state at the start of a word.
        step: From a state and an event, the next state and the violations.
        finish: The violations when a word ends in a state.
    """
    kinds = list(dict.fromkeys(events))

    def moves(state: State) -> Iterator[tuple[int, float, State]]:
        for kind, event in enumerate(kinds):
            if event is None:
                yield kind, 0, state
            elif event == WORD_END:
                yield kind, finish(state), start
            else:
                following, violations = step(state, event)  # type: ignore[arg-type]
                yield kind, violations, following

    by_kind = explore(start, moves, finish)
    # Each state has one arc for each kind, in order. Every pair gets a copy of its kind's.
    states, labels = np.indices((len(by_kind.final), len(events))).reshape(2, -1)
    kind_of = np.array([kinds.index(event) for event in events])
    arcs = by_kind.take(states * len(kinds) + kind_of[labels])
    return arcs.having(upper=labels + 1, lower=labels + 1)
