"""Tableaux in tables, as the MaxEnt tools lay them out.

OTSoft and the MaxEnt Grammar Tool head the constraints after three empty cells, with an optional
row of abbreviations. maxent.ot takes the first three columns for input, output and frequency,
whatever their headings. Tables of hidden structure have a fourth, and may nest their rows.
"""

import re
from dataclasses import dataclass, replace
from unicodedata import normalize

import numpy as np
import pandas as pd

from wugsmith.data.files.notes import counted, listed, note
from wugsmith.data.files.roles import (
    IGNORE,
    NOT_AVAILABLE,
    Columns,
    Kind,
    Match,
    Role,
    as_list,
    heading_key,
    unheaded,
)
from wugsmith.data.files.table import Table
from wugsmith.errors import InputError, quote

# A constraint may have any name, so every heading but a role's own gives way to a plainer one.
INPUT = Role("input", loose=["inputs", "ur", "underlying", "underlying form"])
FORM = Role(
    "form",
    loose=[
        "output",
        "outputs",
        "candidate",
        "candidates",
        "sr",
        "overt",
        "surface",
        "surface form",
    ],
)
COUNT = Role(
    "count",
    loose=[
        *("frequency", "freq", "counts", "frequencies", "observed frequency", "obs freq"),
        *("observed probability", "obs prob", "probability", "prob", "observed", "tokens"),
        *("responses", "winner"),
    ],
    missing=NOT_AVAILABLE,
)
HIDDEN = Role("hidden", loose=["hidden structure", "hidden representation"])
TABLEAUX = Kind(
    "a table of tableaux", [INPUT, FORM, COUNT, HIDDEN], [["input", "form"]], keeps_others=True
)
# By this the user names a constraint that would be taken for something else.
CONSTRAINT = "constraint"

_LABELS = ("input", "form", "count")
_TITLE_ROWS = 12
# Too short to be trusted anywhere but beside the other labels, as in UR, SR, p, HR.
_SHORT_FOR_COUNT = ("p", "n", "f", "obs")
_USUAL_CONSTRAINT = re.compile(r"(?i)\*|max|dep|ident|nocoda|onset|align|agree|parse|ocp|c\d+$")
_PREDICTIONS = ["predicted", "observed", "error"]  # What maxent.ot's `predict` appends.
_RESULT = re.compile(
    r"(predicted|pred|observed|obs|expected|exp|model|fitted)?"
    r"(prob|probability|freq|frequency|counts?|proportion|prop|percent|%)?|"
    r"(predicted|observed).*|.*(prob|probability|freq|frequency)|"
    r"id|index|item|no|number|row|tableau|trial|block|condition|"
    r"harmony|maxent(value|score)?|(log)?likelihood|logp(rob)?|total|sum|speaker|participant|subject"
)
_RESULT_IF_FRACTIONAL = re.compile(r"h|e\^?h|exph|p\*?|z|score|error|residual|lnp|ll")
_ROW_LABELS = ("Unnamed: 0", "...1")  # What pandas and readr call a column without a heading.
_REMARK = re.compile(r"(note|comment|remark|source|example|translation|meaning)s?|gloss(es)?")
_ROUNDING = 0.02  # How far a tableau's rounded probabilities may sum from 1.
_STARS = re.compile(r"[*∗! ]+")


@dataclass(frozen=True)
class Listing:
    """The candidates of a file, before their tableaux have names.

    Attributes:
        rows: Columns `tableau` (a number), `input`, `form`, `hidden` and `count`.
        violations: Shape (rows, constraints).
    """

    constraints: list[str]
    abbreviations: list[str]
    rows: pd.DataFrame
    violations: np.ndarray


def read_listing(table: Table, columns: Columns) -> Listing:
    chosen = dict(columns or {})
    vouched = list(map(str, as_list(chosen.pop(CONSTRAINT, []))))
    table, header = _full_names_first(table, _header(table, chosen))
    if header == len(table.rows) - 1:
        raise InputError(f"{table.name}: there are no candidates below the header")
    names = table.rows[header]
    if twice := [name for at, name in enumerate(names) if name and name in names[:at]]:
        raise table.error(table.lines[header], f"two constraints are named {quote(twice[0])}")
    table = table.with_row_labels(header)
    found = TABLEAUX.read(table, _by_position(table, header, chosen, vouched), header=header)
    cells = _constraint_columns(found, vouched)
    labels = found.rows.reindex(columns=[*_LABELS, "hidden"], fill_value="")
    abbreviations = list(cells)
    if not any(labels.iloc[0]):
        unlabelled = cells[(labels == "").all(axis=1)]
        repeats = unlabelled.index[(unlabelled == cells.iloc[0]).all(axis=1)]
        if all(
            map(_is_number, filter(None, cells.iloc[0]))
        ):  # Weights, as kept for Excel's Solver.
            note(f"{table.name}: not using the numbers on line {cells.index[0]}")
        else:
            abbreviations = [short or name for name, short in cells.iloc[0].items()]
        labels, cells = labels.drop(repeats), cells.drop(repeats)
    labels["count"] = table.counts(labels["count"].rename("frequency"), empty=0.0)
    rows = _candidates(table, labels, list(map(any, cells.to_numpy(object).tolist())))
    violations = _violations(table, cells if len(rows) == len(cells) else cells.loc[rows.index])
    if (violations % 1).any():
        shares = pd.DataFrame(violations, rows.index, cells.columns)
        shares = shares.drop(columns=vouched, errors="ignore")
        totals = shares.groupby([rows["tableau"], rows["input"]]).sum()
        is_probability = (abs(totals - 1) < _ROUNDING).all() & (shares % 1 > 0).any()
        _ask_about(table, list(shares.columns[is_probability]))
    return Listing(_composed(list(cells)), _composed(abbreviations), rows, violations)


def _composed(texts: list[str]) -> list[str]:
    return [normalize("NFC", text) for text in texts]


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+−]?[\d.,]+([eE][-+]?\d+)?", cell))


def _is_violation(cell: str) -> bool:
    return _is_number(cell) or bool(_STARS.fullmatch(cell))


def _header(table: Table, chosen: Columns) -> int:
    """The row that names the constraints."""
    if (header := TABLEAUX.header_of(table, chosen)) is not None:
        return header
    top = table.rows[: 1 if table.is_frame else _TITLE_ROWS]
    for position, row in enumerate(top):
        names, below = row[len(_LABELS) :], table.rows[position + 1 : position + 2]
        if not names or (any(row[: len(_LABELS)]) and all(map(_is_violation, filter(None, names)))):
            continue
        is_title = bool(below) and not any(below[0][: len(_LABELS)]) and any(row[: len(_LABELS)])
        if not _is_number(row[2]) and not (is_title and len(below[0]) != len(row)):
            return position
    raise table.error(
        table.lines[0],
        "expected constraint names, after three empty cells or after input, output, frequency",
    )


def _full_names_first(table: Table, header: int) -> tuple[Table, int]:
    """In OTSoft's layout, people also head the labels in the row of abbreviations."""
    width, rows = len(_LABELS), list(table.rows)
    above, row = rows[header - 1], rows[header]
    if header == 0 or any(above[:width]) or len(above) != len(row):
        return table, header
    rows[header - 1], rows[header] = row[:width] + above[width:], above[:width] + row[width:]
    return replace(table, rows=rows), header - 1


def _by_position(table: Table, header: int, chosen: Columns, vouched: list[str]) -> Columns:
    """The user's choice, and the usual places of the labels that no heading names."""
    names, chosen = table.rows[header], dict(chosen or {})
    if not any(names[: len(_LABELS)]):  # In OTSoft's layout every heading is a constraint's.
        return {"input": 1, "form": 2, "count": 3, "hidden": "", **chosen}
    named = TABLEAUX.places_in(table, header, chosen)
    spoken_for = {heading_key(name) for name in vouched}
    for role, place in list(named.items()):
        if heading_key(names[place]) in spoken_for:
            del named[role]
            chosen[role] = ""
    spoken_for |= set(map(heading_key, as_list(chosen.get(IGNORE, []))))
    is_headed = "input" in named and "form" in named
    start = int(not names[0] and "input" not in named and named.get("form") != 1)  # Row labels.
    free = [
        place
        for place in range(start, len(names))
        if place not in named.values() and heading_key(names[place]) not in spoken_for
    ]
    placed: dict[str, int] = {}
    for role in _LABELS if not is_headed else ():
        if role not in named and role not in chosen and free:
            if role == "count" and _USUAL_CONSTRAINT.match(names[free[0]]):
                break
            placed[role] = free.pop(0)
    if placed:
        pairs = (f"{quote(names[place])} as the {role}" for role, place in placed.items())
        note(f"{table.name}: going by position, reading {', '.join(pairs)}")
    body = table.rows[header + 1 :]
    for place in free:
        if heading_key(names[place]) == "hr" and "hidden" not in {*named, *chosen}:
            cells = [cell for row in body for cell in row[place : place + 1]]
            if not all(map(_is_violation, filter(None, cells))):  # Else it is a constraint.
                placed["hidden"] = place
    for place in free:
        labels = named | placed
        is_beside_labels = not {place - 1, place + 1}.isdisjoint(labels.values())
        is_short = heading_key(names[place]) in _SHORT_FOR_COUNT
        if is_short and is_beside_labels and "count" not in {*labels, *chosen}:
            placed["count"] = place
    return {role: place + 1 for role, place in placed.items()} | chosen


def _constraint_columns(found: Match, vouched: list[str]) -> pd.DataFrame:
    """The columns of violations. Any that may hold a count or a result is asked about."""
    table, cells = found.table, found.others
    if found.other_places.get(unheaded(0)) == 0:  # The row labels of pandas and R.
        cells = cells.drop(columns=unheaded(0))
    for name, place in found.other_places.items():
        if place and name == unheaded(place):
            line = cells.index[cells[name] != ""][0]
            raise table.error(line, f"a constraint has no name: {name} has no heading")
    first = [name for name in cells if found.other_places[name] == 0]
    unused = [name for name in first if name in _ROW_LABELS]
    unused += [name for name in cells if name not in vouched and _is_remark(cells[name])]
    if [heading_key(name) for name in cells][-len(_PREDICTIONS) :] == _PREDICTIONS:
        unused += list(cells)[-len(_PREDICTIONS) :]
    found.note_unused(unused)
    cells = cells.drop(columns=unused)
    sure = set(map(heading_key, vouched))
    _ask_about(table, [n for n in cells if heading_key(n) not in sure and _is_result(cells[n])])
    if cells.columns.empty:
        raise InputError(f"{table.name}: there are no columns of constraints")
    return cells


def _ask_about(table: Table, doubtful: list[str]) -> None:
    if doubtful:
        raise InputError(
            f"{table.name}: {listed(doubtful)} may hold counts, labels or results, not violations; "
            "for each, add --column count=HEADING, ignore=HEADING or constraint=HEADING"
        )


def _is_remark(cells: pd.Series) -> bool:
    return bool(_REMARK.fullmatch(heading_key(cells.name))) and not any(map(_is_violation, cells))


def _is_result(cells: pd.Series) -> bool:
    key = heading_key(cells.name)
    if key and _RESULT.fullmatch(key):
        return True
    return bool(_RESULT_IF_FRACTIONAL.fullmatch(key)) and cells.str.contains(r"[.,]\d*[1-9]").any()


def _candidates(table: Table, labels: pd.DataFrame, has_marks: list[bool]) -> pd.DataFrame:
    """A row for each candidate, with the labels that it takes over from the rows above it.

    An input, and a form above its hidden structures, may stand on a row of its own. Where inputs
    are written once for each tableau, every one opens a new tableau, as in OTSoft.
    """
    words, forms, structures = (_composed(labels[c].tolist()) for c in ("input", "form", "hidden"))
    counts, lines = labels["count"].tolist(), labels.index.tolist()
    is_written_once = "" in words
    rows, kept = [], []
    tableau, word, form, count = 0, "", "", 0.0
    for at, line in enumerate(lines):
        if words[at]:
            is_repeat = at > 0 and words[at] == words[at - 1]
            tableau += is_written_once and not is_repeat
            form = form if words[at] == word else ""
            word = words[at]
        if not word:
            raise table.error(line, "the first candidate has no input")
        if forms[at]:
            form, count = forms[at], counts[at]
        is_last = at + 1 == len(lines)
        if not structures[at] and not has_marks[at] and not is_last and not words[at + 1]:
            is_lone_input = not forms[at] and words[at] and not counts[at]
            is_lone_form = forms[at] and not forms[at + 1] and structures[at + 1]
            if is_lone_input or is_lone_form:
                continue
        if not forms[at] and not (structures[at] and form):
            raise table.error(
                line, "the candidate is missing; remove a total, and write ∅ for an empty form"
            )
        rows.append((tableau, word, form, structures[at], counts[at] or count))
        kept.append(line)
    if not rows:
        raise InputError(f"{table.name}: there are no candidates below the header")
    return pd.DataFrame(rows, kept, ["tableau", "input", "form", "hidden", "count"])


def _violations(table: Table, cells: pd.DataFrame) -> np.ndarray:
    """Numbers or stars. An empty cell is 0, and so is a missing value, as in maxent.ot."""
    codes, distinct = pd.factorize(cells.to_numpy(object).ravel())
    firsts = np.searchsorted(np.maximum.accumulate(codes), np.arange(len(distinct)))
    values = np.zeros(len(distinct))
    for code, (cell, first) in enumerate(zip(distinct, firsts, strict=True)):
        row, column = divmod(int(first), cells.shape[1])
        if _STARS.fullmatch(cell) and cell.strip("! "):
            values[code] = len(cell.replace("!", "").replace(" ", ""))
        elif cell and cell not in NOT_AVAILABLE:
            try:
                values[code] = table.number(cell.removesuffix("!") or cell, cells.index[row])
            except InputError as error:
                raise InputError(f"{error}, under {quote(cells.columns[column])}") from None
    if missing := int(pd.Index(distinct).isin(NOT_AVAILABLE)[codes].sum()):
        note(f"{table.name}: reading a missing value as no violation in {counted(missing, 'cell')}")
    return values[codes].reshape(cells.shape)
