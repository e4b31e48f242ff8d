"""The changes that turn lemmas into forms, and the sites where a word could make one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wugsmith.stochastic.inflection.alignment import gaps_between_copies
from wugsmith.stochastic.inflection.wug.inventory import BOUNDARY, Inventory

END, BEGINNING = "end", "beginning"
_FEWEST_AFFIXED = 3  # So many words must show an affix before it is also recognised inside a word.
# An edit could be anywhere in a cluster, so a change's sites multiply with its edits. Past these
# limits, an edit is joined to the last one, and the segments between them must match exactly.
_MOST_EDITS, _LONGEST_CLUSTER = 4, 6

Gap = tuple[str, str]  # What is deleted and what is inserted, between two copied segments.


class Edit(NamedTuple):
    """One part of a change. The first is at the very edge, and may be empty.

    Each later one follows a stretch that is copied. That has any number of consonants, so *cling*
    and *drink* can make the same change.
    """

    vowels_before: int  # In the copied stretch.
    old: str
    new: str


StructuralChange = tuple[Edit, ...]


class Site(NamedTuple):
    word: int  # Its number in a list of words.
    starts: tuple[int, ...]  # Where each edit begins.
    end: int  # Where the last edit ends.
    outer: str  # The context between the last edit and the one before, read from the last.
    inner: str  # The rest of the word.


class Made(NamedTuple):
    """The change that a word makes at one edge, and where."""

    change: StructuralChange
    starts: tuple[int, ...]


def inwards(word: str, edge: str) -> str:
    return word[::-1] if edge == END else word


def find_changes(
    lemmas: Sequence[str], forms: Sequence[str], inventory: Inventory
) -> dict[str, list[Made]]:
    """The change of each word of one bundle, at each edge.

    A change inside the stem counts with the edge where the bundle has more affixes. An affix of
    the other edge stays with that one, even if it follows a particle: German *auf-ge-macht*.
    """
    words = gaps_between_copies(lemmas, forms, [""] * len(lemmas), "".join(inventory.vowels))
    n_prefixed, n_suffixed = (sum(any(gaps[side]) for gaps in words) for side in (0, -1))
    major, minor = (END, BEGINNING) if n_suffixed >= n_prefixed else (BEGINNING, END)
    words = [tuple(_turned(gaps)) for gaps in words] if minor == END else words
    at_minor_edge = Counter(gaps[0] for gaps in words if len(gaps) > 1)
    affixes = {new for (old, new), n in at_minor_edge.items() if not old and n >= _FEWEST_AFFIXED}
    made: dict[str, list[Made]] = {END: [], BEGINNING: []}
    for lemma, gaps in zip(lemmas, words, strict=True):
        cut = _cut(gaps, affixes - {""}, at_minor_edge)
        made[minor].append(_made(inwards(lemma, minor), gaps[:cut], inventory))
        made[major].append(_made(inwards(lemma, major), _turned(gaps[cut:]), inventory))
    return made


def _turned(gaps: Sequence[Gap]) -> list[Gap]:
    return [(old[::-1], new[::-1]) for old, new in reversed(gaps)]


def _cut(gaps: Sequence[Gap], affixes: set[str], at_edge: Counter[Gap]) -> int:
    """How many gaps, from the first on, belong to the edge that has fewer affixes."""
    if len(gaps) == 1:
        return 0
    old, new = gaps[0]
    if old and new and at_edge[old, new] < _FEWEST_AFFIXED:
        return 0  # A change of the stem that happens to be at the edge: *eat*, *ate*.
    inside = enumerate(gaps[:-1]) if affixes and not new else ()
    return 1 + next((n for n, (old, new) in inside if not old and new in affixes), 0)


def _made(word: str, gaps: Sequence[Gap], inventory: Inventory) -> Made:
    old, new = gaps[0] if gaps else ("", "")
    edits, starts = [Edit(0, old, new)], [0]
    last_end = place = len(old)
    for old, new in gaps[1:]:
        place += 1  # The copied segment before this gap.
        if not old and not new:
            continue
        copied = word[last_end:place]
        if len(edits) < _MOST_EDITS and not _ends_in_long_cluster(copied, inventory.vowels):
            edits.append(Edit(inventory.count_vowels(copied), old, new))
            starts.append(place)
        else:
            last = edits[-1]
            edits[-1] = last._replace(old=last.old + copied + old, new=last.new + copied + new)
        last_end = place = place + len(old)
    return Made(tuple(edits), tuple(starts))


def _ends_in_long_cluster(copied: str, vowels: set[str]) -> bool:
    return len(copied) > _LONGEST_CLUSTER and vowels.isdisjoint(copied[-_LONGEST_CLUSTER - 1 :])


def rewritten(word: str, change: StructuralChange, site: Site) -> str:
    """What becomes of the word up to the end of the site."""
    pieces, place = [], 0
    for edit, start in zip(change, site.starts, strict=True):
        pieces += [word[place:start], edit.new]
        place = start + len(edit.old)
    return "".join(pieces)


class Sites:
    """Finds sites among some words. Changes that begin alike share the work."""

    def __init__(self, words: Sequence[str], vowels: set[str]) -> None:
        self.words, self._vowels = words, vowels
        self._found: dict[StructuralChange, list[Site]] = {}

    def of(self, change: StructuralChange) -> list[Site]:
        shape = tuple(edit._replace(new="") for edit in change)
        if shape not in self._found:
            search = self._at_edge if len(shape) == 1 else self._further_in
            self._found[shape] = list(search(shape))
        return self._found[shape]

    def _at_edge(self, change: StructuralChange) -> Iterator[Site]:
        old = change[0].old
        for number, word in enumerate(self.words):
            if word.startswith(old):
                yield Site(number, (0,), len(old), BOUNDARY, word[len(old) :] + BOUNDARY)

    def _further_in(self, change: StructuralChange) -> Iterator[Site]:
        vowels_before, old, _ = change[-1]
        for earlier in self.of(change[:-1]):
            rest = earlier.inner[:-1]
            place = rest.find(old, 1)
            while place > 0:
                copied = rest[:place]
                n_vowels = sum(map(self._vowels.__contains__, copied))
                if n_vowels > vowels_before:
                    break
                if n_vowels == vowels_before and not _ends_in_long_cluster(copied, self._vowels):
                    start = earlier.end + place
                    outer, inner = copied[::-1] + BOUNDARY, earlier.inner[place + len(old) :]
                    yield Site(
                        earlier.word, (*earlier.starts, start), start + len(old), outer, inner
                    )
                place = rest.find(old, place + 1)
