"""The notation for patterns, read into a tree.

A pattern is a row of items: a segment, a class, `[+nas]`, `!X` for any other segment, and `#`
for a word's edge. `(...)` is optional, `X0` is any number, and `{n p, m t}` lists alternatives.
A bare item describes the surface, `/k/` the input, and `k>ŋ` both.

>>> read_pattern("{C, #} (j)", known=["C", "j"])  # doctest: +NORMALIZE_WHITESPACE
Row(parts=(Either(options=(Row(parts=(Item(underlying='', surface='C'),)),
                           Row(parts=(Item(underlying='', surface='#'),)))),
           Optional(part=Row(parts=(Item(underlying='', surface='j'),)), repeats=False)))
"""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NoReturn
from unicodedata import normalize

from wugsmith.errors import InputError, quote

NULLS = ("∅", "Ø", "0")

_ANY_NUMBER = ("0", "₀")
_DEEPEST = 20
# Brackets, braces and `#` need no space beside them: `[+nas][-son]#` is three items.
_BUNDLE = r"[!¬]?\[[^\[\]]*\]"
_SET = r"[!¬]?\{[^{}()/>]*\}"
_NAME = r"\\\S|#|[^\s\[\]{}()/>#,\\]+"
_SIDE = rf"{_BUNDLE}|{_SET}|{_NAME}"
_ITEM = re.compile(
    rf"/(?P<input>{_SIDE})/|(?P<before>{_SIDE})>(?P<after>{_SIDE})"
    rf"|(?P<surface>{_BUNDLE}|(?=[!¬]){_SET}|{_NAME})"
)


@dataclass(frozen=True)
class Item:
    """Descriptions of a symbol in the input and on the surface. An empty one says nothing."""

    underlying: str = ""
    surface: str = ""


@dataclass(frozen=True)
class Row:
    """Parts, one after another."""

    parts: tuple["Pattern", ...]


@dataclass(frozen=True)
class Either:
    """Any one of several parts."""

    options: tuple["Pattern", ...]


@dataclass(frozen=True)
class Optional:
    """A part that may be absent, and may repeat."""

    part: "Pattern"
    repeats: bool = False


Pattern = Item | Row | Either | Optional


def read_pattern(text: str, known: Collection[str]) -> Row:
    """Read a pattern. `known` holds the names of symbols and classes, which may end in 0."""
    reader = _Reader(normalize("NFC", text), known)
    row = reader.row(depth=0)
    if reader.ahead():
        reader.fail(f"{reader.ahead()} is out of place")
    return row


def check_text(*arguments: object) -> None:
    """Refuse a list where notation is due."""
    for given in arguments:
        if isinstance(given, list | tuple | set):
            example = " ".join(map(str, given))
            raise InputError(f"write {quote(given)} as one string, as in {quote(example)}")


def split_items(text: str) -> list[str]:
    """The notation of each part of a row: `{p, t} [+syl -hi]` has two."""
    reader, found = _Reader(normalize("NFC", text), known=text.split()), []
    while reader.ahead():
        start = reader.place
        reader.part(depth=0)
        found.append(reader.text[start : reader.place])
    return found


def split_context(context: str) -> tuple[str, str]:
    """The two sides of `C _ D`."""
    sides = re.split(r"_+(?![^\[]*\])", context or "_")
    if len(sides) != 2:
        raise InputError(f"the context {quote(context)} needs one _, as in 'V _ #'")
    return sides[0].strip(), sides[1].strip()


def items(pattern: Pattern) -> Iterator[Item]:
    """Every item of a pattern, from left to right."""
    if isinstance(pattern, Item):
        yield pattern
    elif isinstance(pattern, Optional):
        yield from items(pattern.part)
    else:
        for part in pattern.parts if isinstance(pattern, Row) else pattern.options:
            yield from items(part)


def backwards(pattern: Pattern) -> Pattern:
    """The pattern that matches the same strings, read from the right."""
    if isinstance(pattern, Row):
        return Row(tuple(map(backwards, reversed(pattern.parts))))
    if isinstance(pattern, Either):
        return Either(tuple(map(backwards, pattern.options)))
    if isinstance(pattern, Optional):
        return Optional(backwards(pattern.part), pattern.repeats)
    return pattern


def within_rows(pattern: Pattern, change: Callable[[Row], Row]) -> Pattern:
    """A pattern with each of its outermost rows changed."""
    if isinstance(pattern, Either):
        return Either(tuple(within_rows(option, change) for option in pattern.options))
    if isinstance(pattern, Optional):
        return Optional(within_rows(pattern.part, change), pattern.repeats)
    return change(pattern) if isinstance(pattern, Row) else pattern


class _Reader:
    def __init__(self, text: str, known: Collection[str]) -> None:
        self.text, self.known, self.place = text, known, 0

    def ahead(self) -> str:
        """The next character that is not a space."""
        while self.text[self.place : self.place + 1].isspace():
            self.place += 1
        return self.text[self.place : self.place + 1]

    def fail(self, cause: str) -> NoReturn:
        before, after = self.text[: self.place][-30:], self.text[self.place :][:30]
        raise InputError(f"{cause}, at the ▸ in {quote(before + '▸' + after, 80)}")

    def row(self, depth: int) -> Row:
        if depth > _DEEPEST:
            self.fail("the brackets are too deep")
        parts = []
        while self.ahead() and self.ahead() not in "),}":
            part = self.part(depth)
            if self.text.startswith(_ANY_NUMBER, self.place):
                self.place += 1
                part = Optional(part, repeats=True)
            parts.append(part)
        return Row(tuple(parts))

    def part(self, depth: int) -> Pattern:
        opening = self.place
        if match := _ITEM.match(self.text, self.place):
            self.place = match.end()
            return self._item(match)
        if self.ahead() not in "({":
            self.fail("the [ is not closed" if self.ahead() == "[" else "expected an item")
        closing = ")" if self.ahead() == "(" else "}"
        self.place += 1
        rows = [self.row(depth + 1)]
        while closing == "}" and self.ahead() == ",":
            self.place += 1
            rows.append(self.row(depth + 1))
        if self.ahead() != closing or not all(row.parts for row in rows):
            is_closed, self.place = self.ahead() == closing, opening
            self.fail("something is missing here" if is_closed else f"this has no {closing}")
        self.place += 1
        if closing == ")":
            return Optional(rows[0])
        # Without commas, `{p t k}` is a set.
        return Either(tuple(rows) if len(rows) > 1 else rows[0].parts)

    def _item(self, match: re.Match[str]) -> Pattern:
        if match["input"]:
            return Item(underlying=match["input"])
        surface = match["after"] or match["surface"]
        if len(surface) > 1 and surface.endswith(_ANY_NUMBER) and surface not in self.known:
            return Optional(Item(match["before"] or "", surface[:-1]), repeats=True)
        return Item(match["before"] or "", surface)
