"""Which column is which: the one scheme by which every kind of table is read.

A `Kind` of table declares its `Role`s, the headings that name them, and the `Layout`s in which it
comes without a header. `Kind.read` matches a file, a DataFrame or a `Table` against that:

1. The user's `columns={"role": "heading"}` (`--column role=heading`) comes first. A number from 1
   may stand for the heading, `{"role": ""}` says that no column has the role, and
   `{"ignore": [...]}` leaves columns out.
2. Next comes a header: the first row that names one of the sets of roles in `needs`. Capitals and
   separators make no difference to a heading. Rows above the header are a title.
3. Without either, exactly one layout must fit. Otherwise the user is asked.

No row may be wider than its header or layout. A column without a role is named in a note, or, if
it may hold a role that would change the result, asked about. A kind whose other columns are data
(cells, languages, constraints) sets `keeps_others`, and finds them in `Match.others`.

>>> WORDS = Kind(
...     "a word list",
...     roles=[Role("word", ["form"]), Role("count", ["frequency"], missing=["NA"])],
...     needs=[["word"]],
...     layouts=[Layout(["word"]), Layout(["word", "count"])],
... )
>>> found = WORDS.read(pd.DataFrame({"Wort": ["wug"], "Frequency": [3]}), {"word": "Wort"})
>>> found.rows["word"].tolist(), found.numbers("count"), found.headings
(['wug'], [3.0], {'word': 'Wort', 'count': 'Frequency'})

Where one file may be of several kinds, as with long and wide tables, read it once with `as_table`
and ask each kind whether it `has_header`.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias
from unicodedata import normalize

import pandas as pd

from wugsmith.data.files.notes import counted, listed, note
from wugsmith.data.files.table import Source, Table, as_table
from wugsmith.errors import InputError, quote

# From a role to a heading or a column's number; and from IGNORE to any number of them.
Columns: TypeAlias = Mapping[str, str | int | Sequence[str | int]] | None
IGNORE = "ignore"
# How R, pandas and spreadsheets write a missing value. A kind opts in, as `nan` is also a word.
NOT_AVAILABLE = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN")

_TITLE_ROWS = 12
_SEPARATORS = re.compile(r"[\s_.()\-\u200b\ufeff]+")


def heading_key(heading: object) -> str:
    """One spelling of a heading: `Lemma (IPA)` and `lemma_ipa` have the same."""
    return _SEPARATORS.sub("", normalize("NFKC", str(heading)).casefold())


@dataclass(frozen=True)
class Role:
    """What a column can be for.

    Attributes:
        name: The column's name once it is read. It is a heading too, and a plain one unless it is
            listed in `loose`.
        headings: Other headings that name it. Two such columns in one table are refused.
        loose: Headings that name it only where no plainer one does, the best first.
        missing: Cells that mean "no value" here. They are emptied, and counted in a note.
        suspects: A pattern for `heading_key`s that may stand for it. If the role has no column
            and such a heading has no role, the user is asked.
    """

    name: str
    headings: Sequence[str] = ()
    loose: Sequence[str] = ()
    missing: Collection[str] = ()
    suspects: str = ""


@dataclass(frozen=True)
class Layout:
    """The roles of a table without a header, from the left.

    Attributes:
        roles: One for each column. An empty name marks a column that has no role.
        fits: Whether rows, read in this layout, make sense. It tells layouts of one width apart.
    """

    roles: Sequence[str]
    fits: Callable[[pd.DataFrame], bool] = lambda rows: True


@dataclass(frozen=True)
class Match:
    """A table whose columns have their roles. Cells are text, and rows are indexed by line.

    Attributes:
        table: What was read. Its `error` names a line.
        rows: The columns that have a role, under the role's name, in the table's order.
        others: The other columns that hold anything or have a heading, under their headings.
        places: The position of each role's column, from 0.
        other_places: The same for the columns of `others`.
        header: The header's position in `table.rows`, if there is one.
        layout: The layout that fitted, if it came to that.
    """

    table: Table
    rows: pd.DataFrame
    others: pd.DataFrame
    places: dict[str, int]
    other_places: dict[str, int]
    header: int | None
    layout: Layout | None

    @property
    def headings(self) -> dict[str, str]:
        """Each role's heading as the user wrote it; none without a header."""
        if self.header is None:
            return {}
        names = dict(enumerate(self.table.rows[self.header]))
        return {role: names.get(place, "").strip() for role, place in self.places.items()}

    def numbers(self, role: str, empty: float | None = None) -> list[float]:
        """A column as numbers. An empty cell is refused, unless `empty` gives its value."""
        return self.table.numbers(self.rows[role], empty)

    def counts(self, role: str, empty: float | None = None) -> list[float]:
        """As `numbers`, but none is negative, and `1.200` among whole numbers is refused."""
        return self.table.counts(self.rows[role], empty)

    def note_unused(self, headings: Collection[str]) -> None:
        if len(headings):
            columns = "the column" if len(headings) == 1 else "the columns"
            note(f"{self.table.name}: not using {columns} {listed(headings)}")


@dataclass(frozen=True)
class Kind:
    """A kind of table.

    Attributes:
        name: For messages, with its article: "a lexicon".
        roles: What its columns can be for.
        needs: Sets of roles, of which a table must have one whole.
        layouts: The ways in which it comes without a header.
        keeps_others: Whether the reader uses the columns that have no role. It then calls
            `Match.note_unused` for any that it leaves.
    """

    name: str
    roles: Sequence[Role]
    needs: Sequence[Sequence[str]]
    layouts: Sequence[Layout] = field(default=())
    keeps_others: bool = False

    def read(
        self,
        source: Source,
        columns: Columns = None,
        encoding: str = "utf-8",
        header: int | None = None,
    ) -> Match:
        """Give the columns of a file, DataFrame or `Table` their roles.

        A reader that can tell its header by other signs than headings gives its position.
        """
        table = as_table(source, encoding)
        choice = _Choice.of(self, columns)
        header = self._header(table, choice) if header is None else header
        layout = None
        if header is not None:
            table = table.with_row_labels(header)
            names = [name.strip() for name in table.rows[header]]
            body, width = table.below(header), len(names)
            places = self._places(table, header, choice)
            if not self._is_enough(places) or not places.keys() >= choice.given.keys():
                raise self._unmatched(table, choice, header)
            if not table.is_title(header):
                note(f"{table.name}: not using the rows above line {table.lines[header]}")
        else:
            names, body, width = [], table, max(map(len, table.rows))
            places = choice.places(names, width)
            if len(places) < len(choice.given):
                raise self._unmatched(table, choice)
            if not self._is_enough(places):
                layout = self._layout(table, choice)
                width = len(layout.roles)
                laid_out = {role: place for place, role in enumerate(layout.roles) if role}
                places = choice.overriding(laid_out, places)
        body.check_width(width)
        taken = {*places.values(), *choice.ignored_places(table, names, width)}
        others = self._other_places(body, names, [p for p in range(width) if p not in taken])
        places = dict(sorted(places.items(), key=lambda item: item[1]))
        found = Match(
            table, body.columns(places), body.columns(others), places, others, header, layout
        )
        self._ask_about_suspects(found, choice)
        for role in self.roles:
            if role.missing and role.name in places:
                found.rows[role.name] = without_missing(table, found.rows[role.name], role.missing)
        if not self.keeps_others:
            found.note_unused(others)
        return found

    def has_header(self, table: Table, columns: Columns = None) -> bool:
        """Whether a row names the roles that this kind needs. Others' roles are passed over."""
        return self.header_of(table, self.own(columns)) is not None

    def untitled(self, table: Table, columns: Columns = None) -> Table:
        """A table that has no header, without its title. It is noted, as it may be a torn row."""
        if self.has_header(table, columns) or (body := table.untitled()).lines == table.lines:
            return table
        note(f"{table.name}: not using the rows above line {body.lines[0]}")
        return body

    def header_of(self, table: Table, columns: Columns = None) -> int | None:
        """The position of the header in `table.rows`, if there is one."""
        return self._header(table, _Choice.of(self, columns))

    def places_in(self, table: Table, header: int, columns: Columns = None) -> dict[str, int]:
        """The place of each role that this row names, whether or not they are enough."""
        return self._places(table, header, _Choice.of(self, columns))

    def own(self, columns: Columns) -> Columns:
        """The part of the user's choice that is about this kind's roles."""
        known = {heading_key(role.name) for role in self.roles} | {IGNORE}
        return {role: to for role, to in (columns or {}).items() if heading_key(role) in known}

    def role_of(self, heading: str) -> str | None:
        """The role that a heading names, plainly or loosely."""
        key = heading_key(heading)
        return self._plain.get(key) or self._loose.get(key)

    @cached_property
    def _plain(self) -> dict[str, str]:
        named = {
            heading_key(name): role.name
            for role in self.roles
            for name in (role.name, *role.headings)
        }
        return {key: role for key, role in named.items() if self._loose.get(key) != role}

    @cached_property
    def _loose(self) -> dict[str, str]:
        return {heading_key(heading): role.name for role in self.roles for heading in role.loose}

    def _is_enough(self, roles: Collection[str | None]) -> bool:
        return any(all(role in roles for role in needed) for needed in self.needs)

    def _header(self, table: Table, choice: "_Choice") -> int | None:
        for position, row in enumerate(table.rows[: 1 if table.is_frame else _TITLE_ROWS]):
            by_hand = choice.places(row, len(row))
            named = {role for cell in row if (role := self.role_of(cell))} - choice.absent
            is_headed = table.is_frame or named or choice.has_headings
            if not is_headed or len(by_hand) < len(choice.given):
                continue
            # Below a full row, a lone `word` or `a b c` is among the words of a bare table.
            is_plain = choice.has_headings or (len(named) > 1 and max(map(len, row)) > 1)
            is_data = self.layouts and not is_plain and not table.is_title(position)
            if self._is_enough({*named, *by_hand}) and not is_data:
                return position
        return None

    def _places(self, table: Table, header: int, choice: "_Choice") -> dict[str, int]:
        names, line = table.rows[header], table.lines[header]
        places = choice.places(names, len(names))
        settled = {*places, *choice.absent}
        taken = {*places.values(), *choice.ignored_places(table, names, len(names))}
        free = {place: heading_key(name) for place, name in enumerate(names) if place not in taken}
        for place, key in list(free.items()):
            if (role := self._plain.get(key)) and role not in settled:
                if role in places:
                    both = f"{quote(names[places[role]])} and {quote(names[place])}"
                    advice = f"choose one with --column {role}=HEADING"
                    raise table.error(line, f"two columns, {both}, stand for {role!r}; {advice}")
                places[role] = place
                del free[place]
        for heading, role in self._loose.items():
            for place in [place for place, key in free.items() if key == heading]:
                if role not in choice.absent:
                    places.setdefault(role, place)
        return places

    def _layout(self, table: Table, choice: "_Choice") -> Layout:
        """The one layout that fits: as wide as the widest row, or failing that, as most rows."""
        widths = Counter(map(len, table.rows))
        candidates = () if choice.has_headings or table.is_frame else self.layouts
        for width in dict.fromkeys([max(widths), widths.most_common(1)[0][0]]):
            fitting = [
                layout
                for layout in candidates
                if len(layout.roles) == width
                and layout.fits(table.columns({r: p for p, r in enumerate(layout.roles) if r}))
            ]
            if len(fitting) == 1:
                return fitting[0]
            if fitting:
                orders = " or ".join(f"({', '.join(layout.roles)})" for layout in fitting)
                raise InputError(f"{table.name}: the columns may be {orders}; {self._advice}")
        raise self._unmatched(table, choice)

    def _unmatched(self, table: Table, choice: "_Choice", header: int | None = None) -> InputError:
        if header is None:
            top = table.rows[:_TITLE_ROWS]
            header = max(range(len(top)), key=lambda position: len(top[position]))
        row, line = table.rows[header], table.lines[header]
        found = choice.places(row, len(row))
        for role, heading in choice.given.items():
            if role not in found:
                return table.error(line, f"there is no column {quote(heading)}: {listed(row)}")
        needed = ", or ".join(" and ".join(roles) for roles in self.needs)
        cause = f"{self.name} needs columns for {needed}, and this row has {listed(row)}"
        return table.error(line, f"{cause}; {self._advice}")

    @property
    def _advice(self) -> str:
        roles = ", ".join(role.name for role in self.roles)
        return f"name the columns in a header or with --column ROLE=HEADING (roles: {roles})"

    def _other_places(self, body: Table, names: list[str], free: list[int]) -> dict[str, int]:
        places: dict[str, int] = {}
        for place in free:
            name = names[place] if names else ""
            if not name and not any("".join(row[place : place + 1]) for row in body.rows):
                continue
            if name in places and self.keeps_others:
                raise InputError(f"{body.name}: two columns are headed {quote(name)}")
            places[name if name and name not in places else unheaded(place)] = place
        return places

    def _ask_about_suspects(self, found: Match, choice: "_Choice") -> None:
        for role in self.roles:
            if role.suspects and role.name not in {*found.places, *choice.absent}:
                for heading in found.others:
                    if re.fullmatch(role.suspects, heading_key(heading)):
                        raise ask(found.table.name, heading, role.name)


def as_list(headings: object) -> list[object]:
    """One heading or several, as a list."""
    return list(headings) if isinstance(headings, list | tuple) else [headings]


def share_columns(columns: Columns, tables: Sequence[Table]) -> list[dict[str, Any]]:
    """One choice of columns for several files: each gets the part whose headings it has."""
    shares: list[dict[str, Any]] = [{} for _ in tables]
    for role, headings in (columns or {}).items():
        for heading in map(str, as_list(headings)):
            owners = [
                share
                for share, table in zip(shares, tables, strict=True)
                if not heading
                or any(
                    _place(heading, row, len(row)) is not None for row in table.rows[:_TITLE_ROWS]
                )
            ]
            if not owners:
                raise InputError(f"{tables[0].name}: there is no column {quote(heading)}")
            for share in owners:
                share.setdefault(role, []).append(heading)
    return shares


def unheaded(place: int) -> str:
    """What `Match.others` calls a column that has no heading."""
    return f"column {place + 1}"


def ask(name: str, heading: str, role: str) -> InputError:
    """The refusal to adopt or drop, on a guess, a column that would change the result."""
    return InputError(
        f"{name}: the column {quote(heading)} may hold the {role}; if it does, head it {role!r} "
        f"or add --column {role}={quote(heading)}, and if not, add --column {role}="
    )


def without_missing(table: Table, cells: pd.Series, marks: Collection[str]) -> pd.Series:
    """A column with the cells that mean "no value" emptied, and counted in a note."""
    is_missing = cells.isin(list(marks)) & (cells != "")
    if not is_missing.any():
        return cells
    where = f"{counted(int(is_missing.sum()), 'cell')} under {quote(cells.name)}"
    note(f"{table.name}: reading {listed(cells[is_missing].unique())} as no value in {where}")
    return cells.mask(is_missing, "")


@dataclass(frozen=True)
class _Choice:
    """What the user said about the columns."""

    given: dict[str, str | int]  # From a role to a heading or a number.
    absent: set[str]
    ignored: list[str]

    @classmethod
    def of(cls, kind: Kind, columns: Columns) -> "_Choice":
        if columns is not None and not isinstance(columns, Mapping):
            raise InputError('columns must map roles to headings, as in {"form": "Output"}')
        roles = {heading_key(role.name): role.name for role in kind.roles}
        choice = cls({}, set(), [])
        for name, value in (columns or {}).items():
            values = list(map(str, as_list(value)))
            role = roles.get(heading_key(name))
            if name == IGNORE:
                choice.ignored.extend(values)
            elif role is None:
                known = ", ".join([*roles.values(), IGNORE])
                raise InputError(f"{kind.name} has no role {quote(name)}; choose from {known}")
            elif len(values) != 1:
                raise InputError(f"one column can hold the {role}, not {listed(values)}")
            elif value is None or not values[0]:
                choice.absent.add(role)
            elif values[0] in choice.given.values():
                raise InputError(f"the column {quote(values[0])} is given two roles")
            else:
                choice.given[role] = value if isinstance(value, int) else values[0]
        return choice

    @property
    def has_headings(self) -> bool:
        return not all(str(heading).isdecimal() for heading in self.given.values())

    def places(self, names: Sequence[str], width: int) -> dict[str, int]:
        found = {role: _place(heading, names, width) for role, heading in self.given.items()}
        return {role: place for role, place in found.items() if place is not None}

    def overriding(self, laid_out: dict[str, int], by_hand: dict[str, int]) -> dict[str, int]:
        kept = {
            role: place
            for role, place in laid_out.items()
            if role not in self.absent and place not in by_hand.values()
        }
        return kept | by_hand

    def ignored_places(self, table: Table, names: Sequence[str], width: int) -> list[int]:
        places = []
        for heading in self.ignored:
            if (place := _place(heading, names, width)) is None:
                raise InputError(f"{table.name}: there is no column {quote(heading)} to ignore")
            places.append(place)
        return places


def _place(heading: str | int, names: Sequence[str], width: int) -> int | None:
    """The column with exactly this heading, or with one like it, or with this number."""
    if isinstance(heading, int):
        return heading - 1 if 1 <= heading <= width else None
    for spelling in (str.strip, heading_key):
        spelled = [spelling(name) for name in names]
        if spelling(heading) and spelling(heading) in spelled:
            return spelled.index(spelling(heading))
    return _place(int(heading), names, width) if heading.isdecimal() else None
