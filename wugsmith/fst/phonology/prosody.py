"""Syllables, feet and stress, which GEN builds over each candidate in every possible way.

A syllable has exactly one vowel. A mark of structure stands just before the next segment, after
any deletions and boundaries, so that each parse has one path.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wugsmith.errors import InputError
from wugsmith.fst.arrays import explore, firsts
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.marks import CLOSE_FOOT, OPEN_FOOT, PROSODY, SYLLABLE_EDGE, WORD_EDGE
from wugsmith.fst.phonology.pairs import NULL, Role
from wugsmith.fst.phonology.suprasegmentals import MAIN, SECONDARY, UNSTRESSED
from wugsmith.fst.phonology.transducers import Link, Links, Transducer, one_path_each


@dataclass(frozen=True)
class Syllabify:
    """Divide each candidate into syllables, in every way. Each syllable has one vowel.

    Boundaries show as `.`, and are hidden structure. In patterns, `.` then matches a word's edge
    too. Syllabification is free in Harmonic Serialism, and is done anew at each step and stratum.

    Args:
        across_words: Whether a syllable may span a `#`, as in French liaison.
    """

    across_words: bool = False


@dataclass(frozen=True)
class Feet:
    """Group syllables into feet of one or two, in every way, and stress each foot's head.

    Feet show in round brackets. They are hidden structure, but stress is heard. This syllabifies
    too. In Harmonic Serialism, building one foot is a step, and the first gets the main stress.

    Args:
        main: Whether one foot of each word has main stress and the others secondary. If not, all
            heads are stressed alike.
        required: Whether a word must have a foot. In Harmonic Serialism it never must.
    """

    main: bool = True
    required: bool = True


@dataclass(frozen=True)
class Stress:
    """Stress any syllables, without feet (Gordon 2002). This syllabifies too.

    In Harmonic Serialism, stressing one syllable is a step, and the first gets the main stress.

    Args:
        main: Whether one syllable of each word has main stress and the others secondary.
        required: Whether a word must have a stress. In Harmonic Serialism it never must.
    """

    main: bool = True
    required: bool = True


Prosody = Syllabify | Feet | Stress


class _Phase(Enum):
    WORD_START = auto()
    SYLLABLE_START = auto()
    ONSET = auto()
    RIME = auto()
    FOOT_END = auto()


class _Foot(NamedTuple):
    is_new: bool
    syllables: int = 0
    has_head: bool = False


class _Step(Enum):
    """What a serial GEN has spent its one change on."""

    NOTHING = auto()
    SEGMENT = auto()
    STRUCTURE = auto()


class _State(NamedTuple):
    gen: int
    phase: _Phase = _Phase.WORD_START
    foot: _Foot | None = None
    has_main: bool = False
    has_stress: bool = False
    # Whether a mark was just written, and so the segment that it precedes is due.
    is_due: bool = False
    step: _Step = _Step.NOTHING


_Moves = Iterator[tuple[Link, _State]]
_FOOT_SIZE = 2


def with_prosody(gen: Transducer, builders: Sequence[Prosody], serial: bool) -> Transducer:
    """A machine's candidates, each with every structure."""
    parser, links = _Parser(gen, builders, serial), Links()

    def moves(state: _State) -> Iterator[tuple[int, float, _State]]:
        for link, following in parser.moves(state):
            yield links.label(link), 0, following

    def final(state: _State) -> float | None:
        return 0 if np.isfinite(gen.arcs.final[state.gen]) and parser.ends_word(state) else None

    arcs = explore(_State(gen.arcs.start), moves, final)
    edges = (SYLLABLE_EDGE,) if parser.across_words else (SYLLABLE_EDGE, WORD_EDGE)
    return one_path_each(gen.inventory, arcs, links.listed(), reorder=False).syllabified(edges)


def check_prosody(inventory: Inventory, builders: Sequence[Prosody]) -> None:
    """Refuse builders that cannot work together, or with this inventory."""
    stressing = [builder for builder in builders if isinstance(builder, Feet | Stress)]
    if len(stressing) > 1:
        raise InputError("GEN takes either Feet or Stress, once")
    if stressing and not inventory.vowels.has_stress:
        raise InputError("Feet and Stress need stressed vowels: give the inventory `stress=True`")
    if builders and not (inventory.classes["V"] and set(PROSODY) <= set(inventory.hidden)):
        raise InputError("syllables need vowels, and the symbol . must not be a segment")


class _Parser:
    def __init__(self, gen: Transducer, builders: Sequence[Prosody], serial: bool) -> None:
        self.inventory, self.serial = gen.inventory, serial
        self.across_words = any(isinstance(b, Syllabify) and b.across_words for b in builders)
        self.stressing = next((b for b in builders if isinstance(b, Feet | Stress)), None)
        self.has_feet = isinstance(self.stressing, Feet)
        self.vowels = set(self.inventory.classes["V"])
        first = firsts(gen.arcs.source, len(gen.arcs.final))
        listed = zip(gen.arcs.upper.tolist(), gen.arcs.target.tolist(), strict=True)
        arcs = [(gen.links[label], target) for label, target in listed]
        self.leaving = [arcs[start:stop] for start, stop in pairwise(first)]

    def ends_word(self, state: _State) -> bool:
        if state.phase == _Phase.WORD_START:  # All of it was deleted.
            return True
        needs_stress = self.stressing and self.stressing.required and not self.serial
        is_headed = state.has_main or not (state.has_stress or needs_stress)
        return state.phase in (_Phase.RIME, _Phase.FOOT_END) and not state.foot and is_headed

    def moves(self, state: _State) -> _Moves:
        for mark in PROSODY if self.has_feet else [SYLLABLE_EDGE]:
            if marked := self._marked(state, mark, is_new=True):
                yield Link.of(NULL, mark), marked._replace(is_due=True)
        for link, target in self.leaving[state.gen]:
            following = state._replace(gen=target, is_due=False)
            if self.serial and not link.is_faithful:
                if state.step == _Step.STRUCTURE:
                    continue
                following = following._replace(step=_Step.SEGMENT)
            yield from self._read(link, following, state.is_due)

    def _read(self, link: Link, state: _State, is_due: bool) -> _Moves:
        symbol = link.surface if link.role not in (Role.MERGED, Role.INERT) else NULL
        if symbol in (OPEN_FOOT, CLOSE_FOOT) and self.serial and self.has_feet:
            if marked := self._marked(state, symbol, is_new=False):
                yield link, marked
        elif symbol == WORD_EDGE and not self.across_words:
            if self.ends_word(state):
                yield link, _State(state.gen, step=state.step)
        elif symbol == NULL or symbol in self.inventory.hidden:
            if not is_due:  # The input's own syllables and feet are erased.
                yield link._replace(surface=NULL) if symbol in PROSODY else link, state
        elif symbol not in self.vowels:
            if state.phase != _Phase.FOOT_END:
                phase = _Phase.RIME if state.phase == _Phase.RIME else _Phase.ONSET
                yield link, state._replace(phase=phase)
        elif state.phase not in (_Phase.RIME, _Phase.FOOT_END):
            yield from self._nucleus(link, state._replace(phase=_Phase.RIME))

    def _marked(self, state: _State, mark: str, is_new: bool) -> _State | None:
        """The state after a mark of structure, if it can stand here."""
        phase, foot = state.phase, state.foot
        if mark == SYLLABLE_EDGE:
            has_room = not foot or foot.syllables < _FOOT_SIZE
            is_after_vowel = phase in (_Phase.RIME, _Phase.FOOT_END)
            return (
                state._replace(phase=_Phase.SYLLABLE_START) if is_after_vowel and has_room else None
            )
        if mark == CLOSE_FOOT:
            is_whole = foot and foot.is_new == is_new and foot.has_head and phase == _Phase.RIME
            return state._replace(phase=_Phase.FOOT_END, foot=None) if is_whole else None
        if foot or phase not in (_Phase.WORD_START, _Phase.SYLLABLE_START):
            return None
        opened = state._replace(phase=_Phase.ONSET, foot=_Foot(is_new))
        return self._building(opened) if is_new else opened

    def _building(self, state: _State) -> _State | None:
        if not self.serial:
            return state
        return state._replace(step=_Step.STRUCTURE) if state.step == _Step.NOTHING else None

    def _nucleus(self, link: Link, state: _State) -> _Moves:
        vowels, foot = self.inventory.vowels, state.foot
        if not self.stressing or link.surface not in vowels.shapes:
            yield link, state
            return
        levels = [UNSTRESSED, MAIN, SECONDARY] if self.stressing.main else [UNSTRESSED, MAIN]
        given = vowels.shapes[link.surface].stress
        if self.has_feet and not (foot and foot.is_new):
            levels = [given] if self.serial else [UNSTRESSED]
        elif self.serial and not self.has_feet and given != UNSTRESSED:
            levels = [given]
        for level in levels:
            following: _State | None = state
            is_head = level != UNSTRESSED and (foot is not None or not self.has_feet)
            if foot and is_head and foot.has_head:
                continue
            if is_head and level == MAIN and state.has_main and self.stressing.main:
                continue
            if is_head:
                following = state._replace(
                    has_stress=True, has_main=state.has_main or level == MAIN
                )
            if following and foot:
                grown = _Foot(foot.is_new, foot.syllables + 1, foot.has_head or is_head)
                following = following._replace(foot=grown)
            elif following and level != given and not self.has_feet:
                following = self._building(following)
            if following:
                yield link._replace(surface=vowels.stressed(link.surface, level)), following
