"""Machines that find the matches of a pattern, and the places where a context holds.

A pattern looks past some pairs: boundaries that it does not name, segments that are not on its
tier, and whatever is absent from the level that it describes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wugsmith import limits
from wugsmith.errors import InputError
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.bundles import VARIABLES, Bindings, all_bindings
from wugsmith.fst.phonology.marks import SYLLABLE_EDGE, WORD_EDGE
from wugsmith.fst.phonology.notation import (
    Either,
    Item,
    Optional,
    Pattern,
    Row,
    backwards,
    items,
    split_context,
)
from wugsmith.fst.phonology.pairs import NULL, Pairs

# In a table with a column for each pair, one more column stands for the edge of the whole input.
EDGE = -1
# Among the items that may come next, this one means that a match is complete.
_MATCHED = -1
# The values of `within` that are no labels of morphemes.
DOMAINS = ("", "morpheme", "word")
_WORD_EDGE = Item(surface=WORD_EDGE)
# No pattern can write this item. It matches only the edge of the whole input.
_INPUT_EDGE = Item()


@dataclass(frozen=True)
class Recogniser:
    """A deterministic automaton that reads pairs. State 0 is just inside the input's edge."""

    following: np.ndarray  # (states, pairs + 1): the next state
    completes: np.ndarray  # (states, pairs + 1): whether this pair ends a match
    has_matched: np.ndarray  # (states,): whether a match ends here, or before invisible pairs


@dataclass(frozen=True)
class Context:
    """The two sides of `C _ D`, under one choice of values for any variables."""

    bindings: Bindings
    left: Recogniser
    right: Recogniser  # It reads from the end of the input.


class Scope(NamedTuple):
    """What a pattern can see.

    Attributes:
        tier: A class; it looks past all other segments.
        within: A label of morphemes that all of it must lie in; or any one `morpheme` or `word`.
        touching: A label of morphemes that some of it must lie in.
    """

    tier: str = ""
    within: str = ""
    touching: str = ""

    def inside(self, pairs: Pairs) -> np.ndarray:
        """Which pairs a match may be made of."""
        if self.within in DOMAINS:
            return np.ones(len(pairs), dtype=bool)
        return pairs.labelled(self.within) | pairs.structure


ANYWHERE = Scope()


def count_matches(pairs: Pairs, pattern: str, scope: Scope = ANYWHERE) -> Arcs:
    """The counter of the places where a match of a pattern ends."""
    row = pairs.read(pattern)
    only_edges = all(item.surface == WORD_EDGE for item in items(row))
    required = [part for part in row.parts if not isinstance(part, Optional)]
    if only_edges or isinstance(row.parts[-1], Optional) or required == [_WORD_EDGE]:
        raise InputError("a pattern must end in a segment or class that is not optional")
    is_two_level = any(item.underlying for item in list(items(row))[:-1])
    view = _view(pairs, row, is_two_level, scope)
    bindings = all_bindings(pattern, pairs.inventory.chart)
    found = _recogniser(pairs, row, bindings, view, remembers=False)
    source, label = np.indices((len(found.following), len(pairs))).reshape(2, -1)
    return Arcs(
        source=source,
        upper=label + 1,
        lower=label + 1,
        weight=found.completes[source, label].astype(float),
        target=found.following[source, label],
        final=found.completes[:, EDGE].astype(float),
    )


def contexts(pairs: Pairs, context: str, focus: str = "", scope: Scope = ANYWHERE) -> list[Context]:
    """A context, once for each choice of values for the variables that it shares with `focus`."""
    left, right = map(pairs.read, split_context(context))
    both = Row((left, right))
    view = _view(pairs, both, any(item.underlying for item in items(both)), scope)
    return [
        Context(
            bindings,
            left=_recogniser(pairs, left, [bindings], view, remembers=True),
            right=_recogniser(pairs, backwards(right), [bindings], view, remembers=True),
        )
        for bindings in all_bindings(f"{focus} {context}", pairs.inventory.chart)
    ]


def side_by_side(recognisers: Sequence[Recogniser], size: int) -> tuple[np.ndarray, np.ndarray]:
    """Run recognisers of `size` pairs together.

    Returns:
        The next state (states, pairs), and which of them have matched (states, recognisers).
    """
    states = [(0,) * len(recognisers)]
    numbers, rows, matched = {states[0]: 0}, [], []
    for state in states:
        own = list(zip(recognisers, state, strict=True))
        targets = np.array([one.following[place, :EDGE] for one, place in own]).reshape(-1, size)
        row = []
        for following in map(tuple, targets.T.tolist()):
            if following not in numbers:
                numbers[following] = len(states)
                states.append(following)
            row.append(numbers[following])
        _check_size(len(states))
        rows.append(row)
        matched.append([one.has_matched[place] for one, place in own])
    return np.array(rows), np.array(matched, dtype=bool).reshape(len(rows), len(recognisers))


def count_sites(
    pairs: Pairs, focus: str, context: str, among: np.ndarray | bool = True, scope: Scope = ANYWHERE
) -> Arcs:
    """The counter of the pairs that fit `focus` in a context, and are `among` those marked.

    A state joins one automaton that has read the left context with one that has read the right
    context backwards. So a string has one path, and overlapping sites are each counted once.
    """
    options, among = contexts(pairs, context, focus, scope), among & scope.inside(pairs)
    in_focus = np.array([pairs.matching(focus, option.bindings) & among for option in options])
    ahead, has_left = side_by_side([option.left for option in options], len(pairs))
    behind, has_right = side_by_side([option.right for option in options], len(pairs))
    if len(ahead) == len(behind) == 1:
        return pairs.counting(in_focus.max(axis=0))
    if len(ahead) * len(behind) * len(pairs) > limits.PART_ARCS:
        raise InputError(f"its machine is past the limit of {limits.PART_ARCS:,} arcs")

    def state(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return 1 + left * len(behind) + right

    left, right, label = np.indices((len(ahead), len(behind), len(pairs))).reshape(3, -1)
    final = np.full(1 + len(ahead) * len(behind), np.inf)
    final[0] = final[state(np.arange(len(ahead)), np.array(0))] = 0
    arcs = Arcs(
        source=state(left, behind[right, label]),
        upper=label + 1,
        lower=label + 1,
        weight=(has_left[left] & has_right[right] & in_focus.T[label]).any(axis=1).astype(float),
        target=state(ahead[left, label], right),
        final=final,
    )
    # State 0 stands for every state in which nothing has been read yet.
    opening = np.flatnonzero(left == 0)
    arcs = arcs.take(np.concatenate([opening, np.arange(len(label))]))
    arcs.source[: len(opening)] = 0
    return arcs


class _View(NamedTuple):
    """By pair: whether a pattern looks past it, may match it, and counts it as touching."""

    invisible: np.ndarray
    matchable: np.ndarray
    touching: np.ndarray


def _view(pairs: Pairs, pattern: Pattern, is_two_level: bool, scope: Scope) -> _View:
    """Surface patterns look past what was deleted, and two-level ones past what was inserted."""
    inventory = pairs.inventory
    sides = [side for item in items(pattern) for side in (item.underlying, item.surface)]
    plain = [side for side in sides if side and "[" not in side]
    named = {symbol for side in plain for symbol in pairs.members(side)} & set(inventory.hidden)
    level = pairs.upper if is_two_level else pairs.written
    invisible = (level == NULL) | pairs.structure
    everything = np.ones(len(pairs), dtype=bool)
    on_tier = np.isin(level, list(pairs.members(scope.tier))) if scope.tier else everything
    if scope.tier:
        _check_on_tier(pairs, pattern, is_two_level, scope.tier)
    if scope.within:
        named |= {WORD_EDGE} if scope.within == "word" else set(inventory.morphology.boundaries)
    return _View(
        invisible=(invisible | ~on_tier) & ~np.isin(level, list(named)),
        matchable=scope.inside(pairs) & (on_tier | pairs.structure),
        touching=pairs.labelled(scope.touching) & ~pairs.structure
        if scope.touching
        else everything,
    )


def _check_on_tier(pairs: Pairs, pattern: Pattern, is_two_level: bool, tier: str) -> None:
    visible = {*pairs.members(tier), *pairs.inventory.hidden, NULL}
    for item in items(pattern):
        side = item.underlying if is_two_level else item.surface
        if side and set(side).isdisjoint(VARIABLES) and not visible & pairs.members(side):
            raise InputError(f"{side} is not on the tier {tier}, and so can never match")


def _doubling_edges(row: Row) -> list[Pattern]:
    """A row's parts, where `# #` also matches the edge of the input, as it does in SPE."""

    def may_be_edge(part: Pattern) -> bool:
        if isinstance(part, Either):
            return any(map(may_be_edge, part.options))
        return part in (_WORD_EDGE, Row((_WORD_EDGE,)))

    parts: list[Pattern] = []
    for part in row.parts:
        # Where syllables span words, the edge of the input is still that of both.
        is_both = {*parts[-1:], part} == {_WORD_EDGE, Item(surface=SYLLABLE_EDGE)}
        if is_both or (parts and may_be_edge(parts[-1]) and may_be_edge(part)):
            in_turn = Row(
                (parts[-1], Row(()), part)
            )  # The empty row keeps them from joining again.
            parts[-1] = Either((in_turn, _INPUT_EDGE))
        else:
            parts.append(part)
    return parts


class _Positions:
    """A pattern's items, numbered, and which may follow which (Glushkov 1961)."""

    def __init__(self, pairs: Pairs, inside: np.ndarray) -> None:
        self.pairs, self.inside = pairs, inside
        self.fits: list[np.ndarray] = []
        self.followers: list[set[int]] = []
        self._stand_in = _MATCHED

    def add(self, pattern: Pattern, bindings: Bindings, after: set[int]) -> set[int]:
        """Add a pattern that the items `after` follow. Returns those that may begin the two."""
        if isinstance(pattern, Item):
            sides = filter(None, (pattern.underlying, pattern.surface))
            edges = {WORD_EDGE, *self.pairs.syllable_edges}
            is_edge = all(edges & self.pairs.members(side, bindings) for side in sides)
            fitting = (
                self.pairs.matching(pattern, bindings) & self.inside & (pattern != _INPUT_EDGE)
            )
            self.fits.append(np.append(fitting, is_edge))
            self.followers.append(set(after))
            return {len(self.fits) - 1}
        if isinstance(pattern, Either):
            return set().union(*(self.add(option, bindings, after) for option in pattern.options))
        if isinstance(pattern, Row):
            for part in reversed(_doubling_edges(pattern)):
                after = self.add(part, bindings, after)
            return after
        if not pattern.repeats:
            return after | self.add(pattern.part, bindings, after)
        # What begins the part is known only once it is added, so a stand-in marks its ends.
        self._stand_in = stand_in = self._stand_in - 1
        start = len(self.fits)
        beginnings = (self.add(pattern.part, bindings, {stand_in}) - {stand_in}) | after
        for followers in self.followers[start:]:
            if stand_in in followers:
                followers.remove(stand_in)
                followers |= beginnings
        return beginnings


_Expected = frozenset[tuple[int, bool]]


def _recogniser(
    pairs: Pairs,
    pattern: Pattern,
    bindings: Sequence[Bindings],
    view: _View,
    remembers: bool,
) -> Recogniser:
    """A state is the set of items that may come next. Only a context `remembers` its match.

    Each item is paired with whether the match so far has touched the morpheme that it must.
    """
    positions = _Positions(pairs, view.matchable)
    first = set().union(*(positions.add(pattern, own, {_MATCHED}) for own in bindings))
    beginnings = frozenset((item, bool(view.touching.all())) for item in first)
    matched = (_MATCHED, True)
    # Pairs that every item treats alike share their transitions.
    at_edge = [np.append(view.invisible, False), np.append(view.touching, view.touching.all())]
    treatment = np.array([*at_edge, *positions.fits]).T
    kinds, kind_of = np.unique(treatment, axis=0, return_inverse=True)

    def step(state: _Expected, kind: list[bool]) -> tuple[_Expected, bool]:
        is_invisible, is_touch, *fits = kind
        reached = frozenset(
            (follower, has_touched or is_touch)
            for item, has_touched in state
            if item != _MATCHED and fits[item]
            for follower in positions.followers[item]
        )
        following = (reached | beginnings | (state if is_invisible else set())) - {
            (_MATCHED, False)
        }
        return following if remembers else following - {matched}, matched in reached

    states = [step(beginnings, treatment[EDGE].tolist())[0]]
    numbers, targets, completes = {states[0]: 0}, [], []
    for state in states:
        for kind in kinds.tolist():
            following, is_complete = step(state, kind)
            if following not in numbers:
                numbers[following] = len(states)
                states.append(following)
            targets.append(numbers[following])
            completes.append(is_complete)
        _check_size(len(states))
    shape, columns = (len(states), len(kinds)), kind_of.ravel()
    return Recogniser(
        following=np.reshape(targets, shape)[:, columns],
        completes=np.reshape(completes, shape)[:, columns],
        has_matched=np.array([matched in state for state in states]),
    )


def _check_size(states: int) -> None:
    if states > limits.PATTERN_STATES:
        raise InputError(
            f"the pattern is past the limit of {limits.PATTERN_STATES:,} states; shorten it"
        )
