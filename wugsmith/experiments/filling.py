"""Filling the holes of a table of paradigms, from the rest of that table."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from wugsmith.data.files.notes import counted, listed, note
from wugsmith.data.files.table import Source, StrPath
from wugsmith.data.inflection.layouts import own_layout, write_sheet
from wugsmith.data.inflection.lemma_features import feature_columns
from wugsmith.data.inflection.paradigms import Paradigms, read_paradigms
from wugsmith.data.inflection.tags import parse_tags
from wugsmith.errors import InputError
from wugsmith.stochastic import inflection


@dataclass(frozen=True, eq=False, repr=False)
class Filled:
    """A table of paradigms with its holes filled.

    Attributes:
        table: The user's table in its own layout. Every other cell is as it was.
        cells: A row for each filled hole: `line`, `lemma`, `tags`, `form` and `probability`.
        has_header: Whether the user's table had a header.
    """

    table: pd.DataFrame
    cells: pd.DataFrame
    has_header: bool

    def write(self, path: StrPath) -> None:
        """Write the table.

        Args:
            path: The file. It is a workbook if its name ends in `.xlsx`, has commas if in `.csv`,
                and otherwise has tabs. In a workbook, forms such as `=ma` stay text.

        Raises:
            OSError: The file cannot be written.
        """
        write_sheet(self.table, path, self.has_header)

    def __repr__(self) -> str:
        return f"<{counted(len(self.table), 'row')}, {counted(len(self.cells), 'hole')} filled>"


def fill_paradigms(table: Source | Paradigms, model: Any = None, seed: int = 0) -> Filled:
    """Fill each hole of a table with its likeliest form. Defective cells stay as they are.

    Args:
        table: A file, a DataFrame, or what `data.read_paradigms` gave.
        model: The class of inflector to fit to the table's forms; by default `EditTransducer`.
        seed: The same seed gives the same result.

    Returns:
        The table in its own layout, and the probability of each form that was filled in.

    Raises:
        InputError: The table cannot be read, has no lemmas, or has no forms to learn from.
    """
    paradigms = with_lemmas(table)
    make = model or inflection.EditTransducer
    forms = paradigms.forms
    holes = _learnable(paradigms.holes, forms).assign(form="", probability=1.0)
    if (holes.lemma == "").any():
        holes, forms = _with_guessed_lemmas(paradigms, holes, make, seed)
    if len(holes):
        best = make(seed=seed).fit(forms).predict(holes)
        probability = holes.probability.to_numpy() * best.probability.to_numpy()
        holes = holes.assign(form=best.form.tolist(), probability=probability)
    cells = holes[["lemma", "tags", "form", "probability"]].rename_axis("line").reset_index()
    return Filled(own_layout(paradigms, holes), cells, paradigms.header is not None)


def with_lemmas(table: Source | Paradigms) -> Paradigms:
    """The table, read if need be. It must have forms, and not be one of reinflection."""
    paradigms = table if isinstance(table, Paradigms) else read_paradigms(table)
    if "lemma" not in paradigms.cells:
        raise InputError(f"{paradigms.table.name}: paradigms need lemmas, and these are sources")
    if not len(paradigms.forms):
        raise InputError(f"{paradigms.table.name}: there are no forms, only holes")
    return paradigms


def _learnable(holes: pd.DataFrame, forms: pd.DataFrame) -> pd.DataFrame:
    """A cell with a feature that no known form has would get another cell's form."""
    known = {feature for tags in set(forms.tags) for feature in parse_tags(tags).features}
    strange = [t for t in dict.fromkeys(holes.tags) if not known.issuperset(parse_tags(t).features)]
    if strange:
        note(f"not filling {listed(strange)}: no form in the table has some of their features")
    return holes[~holes.tags.isin(strange)]


def _with_guessed_lemmas(
    paradigms: Paradigms, holes: pd.DataFrame, make: Any, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Where one cell serves as the lemma and is itself a hole, predict it from the other cells.

    Returns the holes with their lemmas and the probability of those, and the forms to learn from.
    """
    cells = paradigms.cells
    known = cells[cells.forms.map(len) > 0].explode("forms").rename(columns={"forms": "form"})
    known = known[["lexeme", "lemma", "tags", "form", *feature_columns(cells)]]
    backwards = known.rename(columns={"lemma": "form", "form": "lemma"}).reset_index(drop=True)
    is_uncited = backwards.form == ""
    votes = make(seed=seed).fit(backwards[~is_uncited]).predict(backwards[is_uncited])
    votes = votes.assign(lexeme=backwards.lexeme)
    # Each known form of the word has a vote, as large as its confidence.
    totals = votes.groupby(["lexeme", "form"]).probability.sum().sort_values(kind="stable")
    best = totals.reset_index().drop_duplicates("lexeme", keep="last").set_index("lexeme")
    confidence = best.probability / votes.lexeme.value_counts()

    def with_guesses(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(
            lemma=[
                best.form.get(lexeme, lemma)
                for lexeme, lemma in zip(rows.lexeme, rows.lemma, strict=True)
            ]
        )

    holes = with_guesses(holes).assign(probability=[confidence.get(w, 1.0) for w in holes.lexeme])
    if empty := holes.lexeme[holes.lemma == ""].nunique():
        note(f"not filling {counted(empty, 'word')} without any form")
    guessed = with_guesses(known[known.lemma == ""]).drop(columns="lexeme")
    return holes[holes.lemma != ""], pd.concat([paradigms.forms, guessed], ignore_index=True)
