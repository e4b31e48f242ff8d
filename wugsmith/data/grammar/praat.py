"""Praat's text files: OTGrammar, and the PairDistribution that holds its frequencies.

In such a file only quoted text, numbers and `<choices>` that stand alone are data. All else is a
label or a comment, so Praat's long and short layouts read alike.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from wugsmith.data.files.text import StrPath, read_lines
from wugsmith.data.files.workbook import is_workbook
from wugsmith.errors import InputError, quote

LEADS_TO = r" \-> "  # In a candidate, between the overt form and its hidden structure.
FIRST_RANKING = 100.0  # Of a constraint in a new grammar.

_START = re.compile(r'\s*(File type = )?"ooTextFile')
_TOKEN = re.compile(
    r'"(?P<text>(?:[^"]++|"")*+)"|![^\n]*|<(?P<choice>\w+)>'
    r"|(?P<number>[-+]?\d+\.?\d*(?:[eE][-+]?\d+)?)(?!\S)|\S+"
)
_WANTED = {"text": "text in quotes", "choice": "a choice in < >", "number": "a number"}


class Candidate(NamedTuple):
    tableau: int
    input: str
    form: str


@dataclass(frozen=True)
class OTGrammar:
    """What Praat keeps of a grammar.

    Attributes:
        strategy: How Praat picks a winner, such as `OptimalityTheory` or `MaximumEntropy`.
        constraints: Columns `ranking`, `disharmony` and `plasticity`, indexed by name.
        fixed_rankings: Pairs of names, the higher first.
        candidates: Those of all the tableaux, in order.
        violations: Shape (candidates, constraints).
    """

    strategy: str
    constraints: pd.DataFrame
    fixed_rankings: list[tuple[str, str]]
    candidates: list[Candidate]
    violations: np.ndarray


def is_praat(source: StrPath, encoding: str = "utf-8") -> bool:
    if is_workbook(source) or not Path(source).is_file():  # A pipe can be read only once.
        return False
    return bool(_START.match("\n".join(read_lines(source, encoding)[:5])))


def read_otgrammar(path: StrPath, encoding: str = "utf-8") -> OTGrammar:
    data = _Data(path, encoding, "OTGrammar")
    # Version 1 of the format added the strategy, and version 2 the leak and the plasticities.
    strategy = data.take("choice") if data.version >= 1 else "OptimalityTheory"
    if data.version >= 2:
        data.number()
    names, values = [], []
    for _ in range(data.size()):
        names.append(data.text())
        values.append([data.number(), data.number(), data.number() if data.version >= 2 else 1.0])
    by_number = dict(enumerate(names, 1))
    fixed = [(data.size(), data.size()) for _ in range(data.size())]
    if not all(number in by_number for pair in fixed for number in pair):
        raise data.error("a fixed ranking names a constraint that is not there")
    candidates, violations = [], []
    for tableau in range(data.size()):
        word = data.text()
        for _ in range(data.size()):
            candidates.append(Candidate(tableau, word, data.text()))
            violations.append([data.number() for _ in names])
    data.check_end()
    if not candidates or not names:
        raise InputError(f"{path}: the grammar needs constraints and candidates")
    return OTGrammar(
        strategy,
        pd.DataFrame(values, names, ["ranking", "disharmony", "plasticity"]),
        [(by_number[higher], by_number[lower]) for higher, lower in fixed],
        candidates,
        np.array(violations),
    )


def read_pair_distribution(path: StrPath, encoding: str = "utf-8") -> pd.DataFrame:
    """Columns: input, form, count. The index is the line."""
    data, pairs, lines = _Data(path, encoding, "PairDistribution"), [], []
    for _ in range(data.size()):
        pairs.append((data.text(), data.text(), count := data.number()))
        if count < 0:
            raise data.error("a frequency cannot be negative")
        lines.append(data.line)
        data.skip_line()  # Jarosz's learners keep further columns there.
    data.check_end()
    return pd.DataFrame(pairs, pd.Index(lines, name="line"), ["input", "form", "count"])


class _Token(NamedTuple):
    kind: str
    value: str
    line: int


def _tokens(text: str) -> Iterator[_Token]:
    line, counted_to = 1, 0
    for found in _TOKEN.finditer(text):
        if kind := found.lastgroup:
            line += text.count("\n", counted_to, found.start())
            counted_to = found.start()
            yield _Token(kind, found[kind], line)


class _Data:
    """The data of one file, to be taken in order."""

    def __init__(self, path: StrPath, encoding: str, wanted: str) -> None:
        self.path, self.line = path, 1
        self._left = list(_tokens("\n".join(read_lines(path, encoding))))[::-1]
        self.text()
        is_named = bool(self._left) and self._left[-1].kind == "text"
        name, _, version = (self.text() if is_named else wanted).partition(" ")
        if name != wanted or version not in ("", "1", "2"):
            raise self.error(
                f"expected Praat's {wanted}, found {quote(f'{name} {version}'.strip())}"
            )
        self.version = int(version or 0)

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}, line {self.line}: {cause}")

    def take(self, kind: str) -> str:
        if not self._left:
            raise self.error(f"expected {_WANTED[kind]}, and the file ends")
        token = self._left.pop()
        self.line = token.line
        if token.kind != kind:
            raise self.error(f"expected {_WANTED[kind]}, found {quote(token.value)}")
        return token.value

    def text(self) -> str:
        return normalize("NFC", " ".join(self.take("text").replace('""', '"').split()))

    def number(self) -> float:
        if not np.isfinite(number := float(self.take("number"))):
            raise self.error("this number is too large")
        return number

    def size(self) -> int:
        if (number := self.number()) < 0 or number % 1:
            raise self.error(f"expected a whole number, found {number:g}")
        return int(number)

    def skip_line(self) -> None:
        while self._left and self._left[-1].line == self.line and self._left[-1].kind != "text":
            self._left.pop()

    def check_end(self) -> None:
        if self._left:
            self.line = self._left[-1].line
            raise self.error("there is more here than the counts above announce")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def format_otgrammar(grammar: OTGrammar) -> str:
    """The text of its file. Violations must be whole numbers."""
    lines = ['File type = "ooTextFile"', 'Object class = "OTGrammar 2"', ""]
    lines += [f"decisionStrategy = <{grammar.strategy}>", "leak = 0"]
    lines.append(f"{len(grammar.constraints)} constraints")
    numbers = {name: number for number, name in enumerate(grammar.constraints.index, 1)}
    for name, *values in grammar.constraints.itertuples():
        written = " ".join(f"{value:.15g}" for value in values)
        lines.append(f"constraint [{numbers[name]}]: {_quoted(name)} {written}")
    lines += ["", f"{len(grammar.fixed_rankings)} fixed rankings"]
    lines += [f"   {numbers[higher]} {numbers[lower]}" for higher, lower in grammar.fixed_rankings]
    tableaux: dict[tuple[int, str], list[str]] = {}
    for candidate, marks in zip(grammar.candidates, grammar.violations.astype(int), strict=True):
        own = tableaux.setdefault((candidate.tableau, candidate.input), [])
        written = " ".join(map(str, marks.tolist()))
        own.append(f"   candidate [{len(own) + 1}]: {_quoted(candidate.form)} {written}")
    lines += ["", f"{len(tableaux)} tableaus"]
    for number, ((_, word), own) in enumerate(tableaux.items(), 1):
        lines += [f"input [{number}]: {_quoted(word)} {len(own)}", *own]
    return "\n".join(lines) + "\n"


def format_pair_distribution(pairs: pd.DataFrame) -> str:
    """The text of a file, from the columns `input`, `form` and `count`."""
    lines = ['File type = "ooTextFile"', 'Object class = "PairDistribution"', ""]
    lines.append(f"{len(pairs)} pairs")
    for word, form, count in pairs[["input", "form", "count"]].itertuples(index=False):
        lines.append(f"{_quoted(word)} {_quoted(form)} {count:.15g}")
    return "\n".join(lines) + "\n"
