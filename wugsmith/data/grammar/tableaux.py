"""Tableaux, whatever tool they were made for, and the frequencies that may come beside them."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wugsmith.data.files.cells import cell_text
from wugsmith.data.files.notes import listed, note
from wugsmith.data.files.roles import Columns, Kind
from wugsmith.data.files.table import Source, StrPath, as_table
from wugsmith.data.files.writing import replacing
from wugsmith.data.grammar import layouts, othelp, praat
from wugsmith.data.grammar.layouts import Listing
from wugsmith.data.grammar.priors import read_priors as read_priors
from wugsmith.errors import InputError, quote

TARGETS = Kind(
    "a table of frequencies",
    [layouts.INPUT, layouts.FORM, replace(layouts.COUNT, loose=[*layouts.COUNT.loose, "p", "n"])],
    needs=[["input", "form", "count"]],
)
_NUMBERED = re.compile(r"structure \d+")  # What a repeated candidate of Praat's is called.


@dataclass(frozen=True)
class Tableaux:
    """One entry for each candidate. Candidates with the same input form one tableau.

    Attributes:
        name: Of the file, for messages.
        constraints: Their names.
        inputs: Each candidate's input. A second tableau for `tat` has the input `tat (2)`.
        forms: Each candidate's overt form.
        hidden: Each candidate's hidden structure, or empty text.
        counts: How often each candidate's form was observed.
        violations: Shape (candidates, constraints).
        abbreviations: The constraints' short names, where the file has them.
        ranking_values: By constraint, where the file has them, as Praat's do.
        strategy: The decision strategy of a Praat file.
        fixed_rankings: Those of a Praat file, as pairs of names. They are only written back.
    """

    name: str
    constraints: list[str]
    inputs: list[str]
    forms: list[str]
    hidden: list[str]
    counts: list[float]
    violations: np.ndarray
    abbreviations: list[str] = field(default_factory=list)
    ranking_values: dict[str, float] = field(default_factory=dict)
    strategy: str = ""
    fixed_rankings: list[tuple[str, str]] = field(default_factory=list)

    def distinct_forms(self) -> list[str]:
        """A form that a tableau lists twice is two candidates, unless hidden structure differs.

        Returns:
            The forms, with a number added to each repeat.
        """
        is_distinct = len(set(zip(self.inputs, self.forms, strict=True))) == len(self.forms)
        if is_distinct or any(self.hidden):
            return self.forms
        seen: dict[tuple[str, str], int] = {}
        names = []
        for key in zip(self.inputs, self.forms, strict=True):
            seen[key] = times = seen.get(key, 0) + 1
            names.append(key[1] if times == 1 else f"{key[1]} (repeat {times - 1})")
        return names

    def _full_forms(self) -> list[str]:
        """With any structure, as Praat writes it, unless that adds nothing to a repeated form."""
        pairs = list(zip(self.distinct_forms(), self.hidden, strict=True))
        if all(hidden in ("", form) or _NUMBERED.fullmatch(hidden) for form, hidden in pairs):
            return [form for form, _ in pairs]
        return [f"{form}{praat.LEADS_TO}{hidden or form}" for form, hidden in pairs]

    def observations(self) -> pd.DataFrame:
        """How often each form was observed. Its count may stand on each of its structures.

        Returns:
            Columns `input`, `form` and `count`.

        Raises:
            InputError: If two structures of one form have different frequencies.
        """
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
        """The tableaux as maxent.ot lays them out.

        Returns:
            Columns `input`, `output`, perhaps `hidden`, `frequency`, and the constraints.
        """
        hidden = {"hidden": self.hidden} if any(self.hidden) else {}
        labels = {"input": self.inputs, "output": self.forms, **hidden, "frequency": self.counts}
        return pd.concat(
            [pd.DataFrame(labels), pd.DataFrame(self.violations, columns=self.constraints)], axis=1
        )

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(max_rows=60, float_format="{:g}".format, index=False)

    def to_otsoft(self) -> str:
        """The tableaux in OTSoft's layout.

        Returns:
            Tab-separated text.

        Raises:
            InputError: If forms have both hidden structure and frequencies.
        """
        if any(self.hidden) and any(self.counts):
            raise InputError(f"{self.name}: OTSoft's layout has no place for hidden structure")
        forms = self._full_forms() if any(self.hidden) else self.forms
        headers = (self.constraints, self.abbreviations or self.constraints)
        rows, members = [["", "", "", *names] for names in headers], pd.Series(self.inputs)
        for word, places in members.groupby(members, sort=False).indices.items():
            for i in places:
                numbers = map(cell_text, (self.counts[i], *self.violations[i]))
                rows.append([word if i == places[0] else "", forms[i], *numbers])
        return "".join("\t".join(row) + "\n" for row in rows)

    def write_otsoft(self, path: StrPath) -> None:
        """Write `to_otsoft` to a file.

        Args:
            path: The file, which is replaced only once the new one is complete.

        Raises:
            InputError: If forms have both hidden structure and frequencies.
        """
        write_text(self.to_otsoft(), path)

    def to_othelp(self) -> str:
        """The tableaux in OT-Help's layout, which takes any frequency above 0 for a winner.

        Returns:
            Tab-separated text.

        Raises:
            InputError: If forms have both hidden structure and frequencies.
        """
        return othelp.closed(self.to_otsoft())

    def write_othelp(self, path: StrPath) -> None:
        """Write `to_othelp` to a file.

        Args:
            path: The file, which is replaced only once the new one is complete.

        Raises:
            InputError: If forms have both hidden structure and frequencies.
        """
        write_text(self.to_othelp(), path)

    def to_praat(
        self, values: Mapping[str, float] | None = None, strategy: str | None = None
    ) -> str:
        """The tableaux as Praat's OTGrammar, which holds no frequencies.

        Args:
            values: Each constraint's ranking value. By default its own, or else 100.
            strategy: Praat's decision strategy. By default its own, or else OptimalityTheory.

        Returns:
            The text of the file.

        Raises:
            InputError: If a violation is not a whole number, which Praat needs.
        """
        for column in np.flatnonzero((self.violations % 1).any(axis=0)):
            name = quote(self.constraints[column])
            raise InputError(f"{self.name}: Praat needs whole violations, and {name} has others")
        values = self.ranking_values if values is None else values
        ranking = [values.get(name, praat.FIRST_RANKING) for name in self.constraints]
        columns = {"ranking": ranking, "disharmony": ranking, "plasticity": 1.0}
        numbers = pd.factorize(pd.Series(self.inputs))[0].tolist()
        grammar = praat.OTGrammar(
            strategy=strategy or self.strategy or "OptimalityTheory",
            constraints=pd.DataFrame(columns, self.constraints),
            fixed_rankings=self.fixed_rankings,
            candidates=list(map(praat.Candidate, numbers, self.inputs, self._full_forms())),
            violations=self.violations,
        )
        return praat.format_otgrammar(grammar)

    def write_praat(self, path: StrPath) -> None:
        """Write `to_praat` to a file.

        Args:
            path: The file, which is replaced only once the new one is complete.

        Raises:
            InputError: If a violation is not a whole number, which Praat needs.
        """
        write_text(self.to_praat(), path)

    def to_pair_distribution(self) -> str:
        """The frequencies as Praat's PairDistribution.

        Returns:
            The text of the file.

        Raises:
            InputError: As `observations` does.
        """
        return praat.format_pair_distribution(self.observations())

    def write_pair_distribution(self, path: StrPath) -> None:
        """Write `to_pair_distribution` to a file.

        Args:
            path: The file, which is replaced only once the new one is complete.

        Raises:
            InputError: As `observations` does.
        """
        write_text(self.to_pair_distribution(), path)


def write_text(text: str, path: StrPath) -> None:
    """As UTF-8. An old file is replaced only once the new one is complete."""
    with replacing(path) as stream:
        stream.write(text.encode())


def read_tableaux(
    source: Source,
    encoding: str = "utf-8",
    *,
    columns: Columns = None,
    frequencies: Source | None = None,
) -> Tableaux:
    """Read tableaux made for OTSoft, OT-Help, the MaxEnt Grammar Tool, maxent.ot or Praat.

    An empty input continues a tableau, and an empty number is 0.

    Args:
        source: A file or a DataFrame.
        encoding: Of a text file without a byte-order mark.
        columns: Headings for the roles `input`, `form`, `count` and `hidden`; and under `ignore`
            and `constraint`, the columns to leave out and to take for constraints.
        frequencies: A table of input, output and frequency, or a PairDistribution, in place of the
            tableaux' own. For `a.OTGrammar` it is `a.PairDistribution`, if that lies beside it.

    Returns:
        The tableaux.

    Raises:
        InputError: If the layout is unknown, a cell is not a number, or a column may hold counts
            or results and has not been named.
    """
    from_praat: dict[str, Any] = {}
    if isinstance(source, str | PathLike) and praat.is_praat(source, encoding):
        if columns:
            raise InputError(f"{source}: a Praat file has no columns to name")
        grammar = praat.read_otgrammar(source, encoding)
        name, listing = str(source), _listing_of(str(source), grammar)
        from_praat = {
            "ranking_values": grammar.constraints["ranking"].to_dict(),
            "strategy": grammar.strategy,
            "fixed_rankings": grammar.fixed_rankings,
        }
        if frequencies is None and (beside := Path(name).with_suffix(".PairDistribution")).exists():
            note(f"{name}: reading the frequencies in {beside}")
            frequencies = beside
    else:
        table = othelp.tableaux_only(as_table(source, encoding))
        name, listing = table.name, layouts.read_listing(table, columns)
    rows = listing.rows
    if frequencies is not None:
        rows = _with_frequencies(name, rows, read_targets(frequencies, encoding))
    elif from_praat:
        rows = _with_structure(rows)
    return Tableaux(
        name=name,
        constraints=listing.constraints,
        inputs=_distinct_inputs(name, rows),
        forms=rows["form"].tolist(),
        hidden=rows["hidden"].tolist(),
        counts=rows["count"].tolist(),
        violations=listing.violations,
        abbreviations=listing.abbreviations,
        **from_praat,
    )


def read_targets(
    source: Source, encoding: str = "utf-8", *, columns: Columns = None
) -> pd.DataFrame:
    """Read the frequencies of outputs, such as the final ones of a serial grammar.

    Args:
        source: A table with a header, as a file or a DataFrame, or Praat's PairDistribution.
        encoding: Of a text file without a byte-order mark.
        columns: Headings for the roles `input`, `form` and `count`.

    Returns:
        Columns `input`, `form` and `count`, indexed by line.

    Raises:
        InputError: If a column or a cell is missing, or a frequency is negative.
    """
    if isinstance(source, str | PathLike) and praat.is_praat(source, encoding):
        return praat.read_pair_distribution(source, encoding)
    found = TARGETS.read(source, columns, encoding)
    inputs = found.rows["input"].str.normalize("NFC")
    rows = pd.DataFrame(
        {
            "input": inputs.mask(inputs == "").ffill(),
            "form": found.rows["form"].str.normalize("NFC"),
            "count": found.counts("count", empty=0.0),
        }
    )
    for line in rows.index[rows["input"].isna() | (rows["form"] == "")]:
        raise found.table.error(line, "expected an input and an output")
    return rows


def _listing_of(name: str, grammar: praat.OTGrammar) -> Listing:
    """Praat tells candidates by their text, so a repeat is another structure of the same form."""
    names = grammar.constraints.index
    if names.has_duplicates:
        raise InputError(f"{name}: two constraints are named {quote(names[names.duplicated()][0])}")
    rows = pd.DataFrame(grammar.candidates).assign(hidden="", count=0.0)
    if (repeats := rows.groupby(["tableau", "form"]).cumcount()).any():
        rows["hidden"] = [f"structure {repeat + 1}" for repeat in repeats]
    return Listing(names.tolist(), [], rows, grammar.violations)


def _with_structure(rows: pd.DataFrame) -> pd.DataFrame:
    """With each form parted from its hidden structure, if all have one."""
    parts = (
        rows["form"].str.partition(praat.LEADS_TO).set_axis(["overt", "arrow", "hidden"], axis=1)
    )
    return (
        rows.assign(form=parts["overt"], hidden=parts["hidden"]) if all(parts["hidden"]) else rows
    )


def _with_frequencies(name: str, rows: pd.DataFrame, targets: pd.DataFrame) -> pd.DataFrame:
    if not targets["form"].str.contains(praat.LEADS_TO, regex=False).any():
        rows = _with_structure(rows)
    counts = targets.groupby(["input", "form"], sort=False)["count"].sum().to_dict()
    pairs = list(zip(rows["input"], rows["form"], strict=True))
    known = set(pairs)
    for (word, form), count in counts.items():
        if count and (word, form) not in known:
            raise InputError(
                f"{name}: {quote(form)} has a frequency, and is no candidate of {quote(word)}"
            )
    given = rows.assign(count=[counts.get(pair, 0.0) for pair in pairs])
    is_shared = given.groupby("input")["tableau"].transform("nunique") > 1
    if not any(rows["hidden"]):
        is_shared |= given.duplicated(["input", "form"])
    for word in given["input"][is_shared & (given["count"] > 0)]:
        raise InputError(f"{name}: a frequency of {quote(word)} could be that of two candidates")
    return given


def _distinct_inputs(name: str, rows: pd.DataFrame) -> list[str]:
    """Homophones have a tableau each, and so the later ones get a number."""
    keys = list(zip(rows["tableau"].tolist(), rows["input"].tolist(), strict=True))
    taken, times = set(rows["input"].tolist()), Counter[str]()
    names = {}
    for tableau, word in dict.fromkeys(keys):
        times[word] += 1
        while times[word] > 1 and f"{word} ({times[word]})" in taken:
            times[word] += 1
        names[tableau, word] = word if times[word] == 1 else f"{word} ({times[word]})"
    if renamed := [new for (_, word), new in names.items() if new != word]:
        note(f"{name}: tableaux with the input of an earlier one are kept apart: {listed(renamed)}")
    return [names[key] for key in keys]
