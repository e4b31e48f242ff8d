"""Tableaux and priors as other MaxEnt tools keep them.

OTSoft and the MaxEnt Grammar Tool head the constraints after three empty cells, with an optional
row of abbreviations. maxent.ot and the hidden-structure and serial tables name every column.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from unicodedata import normalize

import numpy as np
import pandas as pd

from wugsmith.data.files.table import StrPath, Table, read_table
from wugsmith.data.files.writing import replacing
from wugsmith.errors import InputError, quote

_HEADINGS = {
    **dict.fromkeys(["input", "inputs", "ur", "underlying"], "input"),
    **dict.fromkeys(["output", "outputs", "candidate", "candidates", "form", "sr"], "form"),
    **dict.fromkeys(["frequency", "freq", "probability", "prob", "count", "observed"], "count"),
    "hidden": "hidden",
}
_PRIOR_HEADINGS = {
    **dict.fromkeys(["mu", "mean"], "mu"),
    **dict.fromkeys(["variance", "sigma2", "sigma^2", "sigma²"], "variance"),
}


@dataclass(frozen=True)
class Tableaux:
    """One entry for each candidate. Candidates with the same input form one tableau."""

    name: str
    constraints: list[str]
    inputs: list[str]
    forms: list[str]
    hidden: list[str]
    counts: list[float]
    violations: np.ndarray

    def distinct_forms(self) -> list[str]:
        """A form that a tableau lists twice is two candidates, unless hidden structure differs."""
        if any(self.hidden):
            return self.forms
        seen: dict[tuple[str, str], int] = {}
        names = []
        for key in zip(self.inputs, self.forms, strict=True):
            seen[key] = times = seen.get(key, 0) + 1
            names.append(key[1] if times == 1 else f"{key[1]} (repeat {times - 1})")
        return names

    def observations(self) -> pd.DataFrame:
        """Columns: input, form, count. A form's count may stand on each of its structures."""
        counts: dict[tuple[str, str], float] = {}
        for word, form, count in zip(self.inputs, self.distinct_forms(), self.counts, strict=True):
            if count and counts.get((word, form), 0) not in (0, count):
                raise InputError(
                    f"{self.name}: the structures of {quote(form)} from {quote(word)} differ in "
                    "frequency; give the frequency of the form as a whole on each, or on one"
                )
            counts[word, form] = count or counts.get((word, form), 0.0)
        words, forms = zip(*counts, strict=True)
        return pd.DataFrame({"input": words, "form": forms, "count": list(counts.values())})

    def to_frame(self) -> pd.DataFrame:
        hidden = {"hidden": self.hidden} if any(self.hidden) else {}
        labels = {"input": self.inputs, "output": self.forms, **hidden, "frequency": self.counts}
        return pd.concat(
            [pd.DataFrame(labels), pd.DataFrame(self.violations, columns=self.constraints)], axis=1
        )

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(max_rows=60, float_format="{:g}".format, index=False)

    def to_otsoft(self) -> str:
        if any(self.hidden):
            raise InputError(f"{self.name}: OTSoft's layout has no place for hidden structure")
        rows, members = [["", "", "", *self.constraints]] * 2, pd.Series(self.inputs)
        for word, places in members.groupby(members, sort=False).indices.items():
            for i in places:
                numbers = (f"{n:.15g}" for n in (self.counts[i], *self.violations[i]))
                rows.append([word if i == places[0] else "", self.forms[i], *numbers])
        return "".join("\t".join(row) + "\n" for row in rows)

    def write_otsoft(self, path: StrPath) -> None:
        with replacing(path) as stream:
            stream.write(self.to_otsoft().encode())


def read_tableaux(source: StrPath | pd.DataFrame, encoding: str = "utf-8") -> Tableaux:
    """Read any of the layouts. An empty input continues a tableau, and an empty number is 0."""
    table = _labels_first(_table(source, encoding))
    header, start, width = _find_constraints(table)
    constraints = [normalize("NFC", name) for name in table.rows[header][width:]]
    _check_names(table, table.lines[header], constraints)
    inputs: list[str] = []
    violations: list[float] = []
    forms, hidden, counts = [], [], []
    number = cache(lambda cell: table.number(cell, line) if cell else 0.0)
    size = width + len(constraints)
    for row, line in zip(table.rows[start:], table.lines[start:], strict=True):
        if len(row) > size:
            raise table.error(
                line, f"there are more violations than the {size - width} constraints"
            )
        row = row + [""] * (size - len(row))
        if not row[0] and not inputs:
            raise table.error(line, "the first candidate has no input")
        if not row[1]:
            raise table.error(line, "the candidate is missing; write ∅ for an empty form")
        if (count := number(row[width - 1])) < 0:
            raise table.error(line, "a frequency cannot be negative")
        inputs.append(normalize("NFC", row[0]) or inputs[-1])
        forms.append(normalize("NFC", row[1]))
        hidden.append(normalize("NFC", row[2]) if width == 4 else "")
        counts.append(count)
        violations += map(number, row[width:])
    if not inputs:
        raise InputError(f"{table.name}: there are no candidates below the header")
    matrix = np.array(violations).reshape(len(inputs), -1)
    return Tableaux(table.name, constraints, inputs, forms, hidden, counts, matrix)


def read_targets(source: StrPath | pd.DataFrame, encoding: str = "utf-8") -> pd.DataFrame:
    """The frequencies of a serial grammar's final outputs. Columns: input, form, count."""
    table = _table(source, encoding)
    rows = table.records(_HEADINGS, ["input", "form", "count"])
    counts = [table.number(cell, line) if cell else 0.0 for line, cell in rows["count"].items()]
    rows = rows.assign(input=rows["input"].replace("", None).ffill(), count=counts)
    for line in rows.index[rows["input"].isna() | (rows["form"] == "") | (rows["count"] < 0)]:
        raise table.error(line, "expected an input, an output, and a frequency of 0 or more")
    return rows[["input", "form", "count"]]


def read_priors(
    source: StrPath | pd.DataFrame, variances: bool = False, encoding: str = "utf-8"
) -> pd.DataFrame:
    """Rows of name, mu and sigma, as columns `mu` and `sigma` indexed by constraint.

    The MaxEnt Grammar Tool's third column is sigma squared: say so with `variances`.
    """
    table = _table(source, encoding)
    header = table.find_header(_PRIOR_HEADINGS, ["mu"])
    start = next((i for i, row in enumerate(table.rows) if len(row) > 1), 0)
    if header is not None:
        start, roles = header + 1, [_PRIOR_HEADINGS.get(c.casefold()) for c in table.rows[header]]
        if "variance" in roles and not variances:
            raise table.error(table.lines[header], "a column holds variances: use --variances")
        if roles.index("mu") != 1:
            raise table.error(table.lines[header], "expected the columns name, mu, sigma, in order")
    priors: dict[str, tuple[float, float]] = {}
    for row, line in zip(table.rows[start:], table.lines[start:], strict=True):
        if len(row) != 3:
            raise table.error(line, "expected a constraint's name, its mu and its sigma")
        mu, spread = table.number(row[1], line), table.number(row[2], line)
        if spread <= 0:
            raise table.error(line, "sigma must be above 0")
        _check_names(table, line, [*priors, name := normalize("NFC", row[0])])
        priors[name] = mu, spread**0.5 if variances else spread
    if not priors:
        raise InputError(f"{table.name}: there are no priors below the header")
    return pd.DataFrame.from_dict(priors, orient="index", columns=["mu", "sigma"])


def _table(source: StrPath | pd.DataFrame, encoding: str) -> Table:
    if not isinstance(source, pd.DataFrame):
        return read_table(source, encoding)
    cells = source.astype(object).where(source.notna(), "").to_numpy().tolist()
    rows = [[str(cell).strip() for cell in row] for row in [source.columns, *cells]]
    return Table("the DataFrame", rows, list(range(1, len(rows) + 1)))


def _labels_first(table: Table) -> Table:
    """Named columns may come in any order. The first to bear a name has it.

    Tableaux to predict need no frequencies. pandas and R put row labels first, under no heading.
    """
    header = table.find_header(_HEADINGS, ["input", "form"])
    if header is None:
        return table
    roles = [_HEADINGS.get(cell.casefold()) for cell in table.rows[header]]
    first = [roles.index(role) for role in ("input", "form", "hidden", "count") if role in roles]
    if "count" in roles and first == list(range(len(first))):
        return table
    start = 0 if table.rows[header][0] else 1
    order = first + [place for place in range(start, len(roles)) if place not in first]
    padded = (row + [""] * (len(roles) - len(row)) for row in table.rows[header:])
    rows = [[row[place] for place in order] + row[len(roles) :] for row in padded]
    if "count" not in roles:
        for row in rows:
            row.insert(len(first), "count" if row is rows[0] else "")
    return Table(table.name, rows, table.lines[header:])


def _find_constraints(table: Table) -> tuple[int, int, int]:
    """The row of constraint names, the first row of candidates, and the columns before both."""
    for header, row in enumerate(table.rows[:10]):
        roles = [_HEADINGS.get(cell.casefold(), cell) for cell in row[:4]]
        width = 4 if roles[2:3] == ["hidden"] else 3
        named = [role for role in roles[:width] if role != "hidden"]
        if len(row) > width and named in (["", "", ""], ["input", "form", "count"]):
            following = table.rows[header + 1 : header + 2]
            has_abbreviations = bool(following) and not any(following[0][:width])
            return header, header + 1 + has_abbreviations, width
    raise table.error(
        table.lines[0],
        "expected constraint names, after three empty cells or after input, output, frequency",
    )


def _check_names(table: Table, line: int, names: list[str]) -> None:
    for name, times in Counter(names).items():
        if not name or times > 1:
            cause = (
                f"two constraints are named {quote(name)}" if name else "a constraint has no name"
            )
            raise table.error(line, cause)
