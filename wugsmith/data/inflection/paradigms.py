"""A user's table of paradigms in any layout, with where each of its cells stands."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wugsmith.data.files.notes import counted, listed, note
from wugsmith.data.files.roles import Columns, Match, heading_key
from wugsmith.data.files.table import Source, Table, as_table
from wugsmith.data.inflection.columns import ALIKE, likeness
from wugsmith.data.inflection.forms import INPUTS, check_cells, without_invisible, word_column
from wugsmith.data.inflection.lemma_features import feature_columns
from wugsmith.data.inflection.long import match_long, with_numbers
from wugsmith.data.inflection.marks import forms_in, is_defective
from wugsmith.data.inflection.paralex import is_package, read_package
from wugsmith.data.inflection.tags import parse_tags
from wugsmith.data.inflection.wide import match_wide, wide_header
from wugsmith.data.segments import Segmentation
from wugsmith.errors import InputError, quote

_IN_IDS = re.compile(r"[\d_]")


@dataclass(frozen=True, eq=False, repr=False)
class Paradigms:
    """A table of paradigms, as `read_paradigms` read it.

    Attributes:
        table: The text of the file.
        header: The position of the header among its rows, or None.
        cells: A row for each cell, indexed by its line. `lemma` and `tags` name it; `text` is
            what stands in it, `forms` the list of its forms, and `place` its column, from 0.
            `lexeme` is the same for all the cells of a word. Features of the lemma and the
            `frequency` follow, if the table has them.
        citation: The cell whose form serves as the lemma, if the table has no lemmas. The lemma
            of a word that lacks this form is empty.
    """

    table: Table
    header: int | None
    cells: pd.DataFrame
    citation: str | None = None

    @cached_property
    def forms(self) -> pd.DataFrame:
        """A row for each form: `lemma`, `tags` and `form`, with any features and frequencies."""
        rows = self._one_form_a_row()
        rows = rows[rows[word_column(rows)] != ""]
        return rows.drop(columns=["lexeme", "place"]).reset_index(drop=True)

    @property
    def holes(self) -> pd.DataFrame:
        """The rows of `cells` whose form is not known."""
        is_empty = self.cells.forms.map(len) == 0
        return self.cells[is_empty & ~self.cells.text.map(is_defective)]

    @property
    def defective(self) -> pd.DataFrame:
        """The rows of `cells` that are marked `#DEF#`, as having no form."""
        return self.cells[self.cells.text.map(is_defective)]

    def __repr__(self) -> str:
        return f"<{self.table.name}: {counted(len(self.cells), 'cell')}; {self._contents()}>"

    def _one_form_a_row(self) -> pd.DataFrame:
        lists = self.cells.forms.tolist()
        rows = self.cells.iloc[np.repeat(np.arange(len(lists)), list(map(len, lists)))]
        rows = rows.drop(columns="forms").rename(columns={"text": "form"})
        return rows.assign(form=[form for forms in lists for form in forms])

    def _contents(self) -> str:
        several = int((self.cells.forms.map(len) > 1).sum())
        parts = {
            counted(len(self.holes), "hole"): len(self.holes),
            counted(len(self.defective), "defective cell"): len(self.defective),
            f"{counted(several, 'cell')} with several forms": several,
        }
        return ", ".join(text for text, count in parts.items() if count) or "one form in each"


def read_paradigms(source: Source, encoding: str = "utf-8", columns: Columns = None) -> Paradigms:
    """Read a wide table, a table with a row for each cell, or Paralex, keeping its layout.

    Args:
        source: A text file, a workbook, the JSON file of a Paralex package, or a DataFrame.
        encoding: Of a text file without a byte-order mark.
        columns: Which column is which, where the headings do not say: `{"lemma": "Wort"}`.

    Returns:
        The table. Its `forms` are what a model learns from; it also lists its `holes` and its
        `defective` cells.

    Raises:
        InputError: The layout is not clear, or a cell is invalid. The message names the line.
    """
    lexemes = None
    if is_package(source):
        table, lexemes = read_package(str(source), encoding)
    else:
        table = as_table(source, encoding)
    header = wide_header(table, columns)
    if header is None:
        found = match_long(table, columns)
        cells = _long_cells(found)
    else:
        found = match_wide(table, header, columns)
        cells = _wide_cells(found)
    is_paralex = heading_key(found.headings.get("tags", "")) == "cell"
    if is_paralex and "lemma" in cells:  # Its columns come in any order, and a submission's do not.
        cells = cells[list(dict.fromkeys(["lemma", "tags", "text", *cells]))]
    if lexemes is not None:
        cells = cells.assign(**{c: cells.lexeme.map(lexemes[c]).fillna("") for c in lexemes})

    cells = without_invisible(cells, table.name)
    check_cells(cells, [column for column in cells if column in INPUTS], table.error)
    cells = cells.assign(forms=_forms_of(cells, table))
    citation = None
    if (header is not None or is_paralex) and "source" not in cells and _lacks_lemmas(cells):
        citation, cells = _with_citation_forms(cells, table)
    paradigms = Paradigms(found.table, found.header, cells, citation)
    _check(paradigms)
    return paradigms


def _long_cells(found: Match) -> pd.DataFrame:
    rows = with_numbers(found)
    if "form" not in rows:
        cause = "expected 3 columns (lemma, tags, form), and found no forms"
        raise found.table.error(rows.index[0], cause)
    of_predictions = [column for column in ("rank", "probability") if column in rows]
    found.note_unused(of_predictions)
    rows = rows.drop(columns=of_predictions)
    rows = rows.rename(columns={"form": "text"})
    return rows.assign(place=found.places["form"], lexeme=rows[word_column(rows)])


def _wide_cells(found: Match) -> pd.DataFrame:
    """A row for each cell, lexeme by lexeme."""
    headings, size = list(found.others), len(found.others)
    rows = found.rows.set_axis(found.others.index) if found.places else found.others[[]]
    cells = rows.iloc[np.repeat(np.arange(size), len(headings))].assign(
        tags=headings * size,
        text=found.others.to_numpy().ravel().tolist(),
        place=[found.other_places[heading] for heading in headings] * size,
    )
    cells = cells.assign(lexeme=cells.index.astype(str))  # Two rows may be homonyms.
    first = [column for column in ("lemma", "tags", "text") if column in cells]
    return cells[[*first, *feature_columns(cells), "place", "lexeme"]]


def _forms_of(cells: pd.DataFrame, table: Table) -> list[list[str]]:
    words = cells[word_column(cells)].tolist() if word_column(cells) in cells else [""] * len(cells)
    forms = []
    for line, text, word in zip(cells.index, cells.text.tolist(), words, strict=True):
        try:
            forms.append(forms_in(text, word))
        except InputError as cause:
            raise table.error(line, cause) from None
    return forms


def _lacks_lemmas(cells: pd.DataFrame) -> bool:
    """Whether the lexemes are named by ids, by glosses, or in another notation than the forms."""
    if "lemma" not in cells:
        return True
    known = cells[cells.forms.map(len) > 0]
    lemmas, forms = known.lemma.tolist(), [forms[0] for forms in known.forms]
    if not forms:
        return False
    are_ids = 2 * sum(bool(_IN_IDS.search(lemma)) for lemma in lemmas) > len(lemmas)
    if are_ids and 2 * sum(bool(_IN_IDS.search(form)) for form in forms) < len(forms):
        return True
    if Segmentation.of(forms).is_segmented and not Segmentation.of(lemmas).is_segmented:
        return True
    # One cell that is like the lemma will do, as heavy inflection hides it in the others.
    return not any(
        likeness(of_cell.lemma.tolist(), [forms[0] for forms in of_cell.forms]) >= ALIKE
        for _, of_cell in known.groupby("tags", sort=False)
    )


def _with_citation_forms(cells: pd.DataFrame, table: Table) -> tuple[str, pd.DataFrame]:
    """Take the best-filled cell's form as the lemma; of equally full ones, the first."""
    known = cells[cells.forms.map(len) > 0]
    if not len(known):
        raise InputError(f"{table.name}: there are no forms")
    [(citation, _)] = Counter(known.drop_duplicates(["lexeme", "tags"]).tags).most_common(1)
    cited = known[known.tags == citation].drop_duplicates("lexeme")
    lemmas = {lexeme: forms[0] for lexeme, forms in zip(cited.lexeme, cited.forms, strict=True)}
    cause = "the lexemes' names are not spelt like their forms" if "lemma" in cells else "no lemmas"
    lacking = cells.lexeme.nunique() - len(lemmas)
    rest = f"; models do not learn from {counted(lacking, 'lexeme')} without it" if lacking else ""
    note(f"{table.name}: {cause}, so the form under {quote(citation)} is the lemma{rest}")
    cells = cells.assign(lemma=[lemmas.get(lexeme, "") for lexeme in cells.lexeme])
    return citation, cells[list(dict.fromkeys(["lemma", *cells]))]


def _check(paradigms: Paradigms) -> None:
    table, rows = paradigms.table, paradigms._one_form_a_row()
    check_cells(rows, ["form"], table.error)
    _check_cell_names(rows, table)
    if (paradigms.cells.forms.map(len) != 1).any():
        note(f"{table.name}: {paradigms._contents()}")
    if doubtful := [form for form in rows.form.tolist() if "~" in form]:
        advice = "if they are two forms, put spaces around it"
        note(f"{table.name}: a tilde is part of the form in {listed(doubtful[:3])}; {advice}")


def _check_cell_names(rows: pd.DataFrame, table: Table) -> None:
    """Features have no order, so `1sg.3pl` and `3pl.1sg` would silently be one cell."""
    dotted = [tags for tags in dict.fromkeys(rows.tags.tolist()) if "." in tags and ";" not in tags]
    first: dict[str, str] = {}
    for tags in dotted:
        other = first.setdefault(parse_tags(tags).key, tags)
        if other == tags:
            continue
        both = rows[rows.tags == tags].merge(rows[rows.tags == other], on="lexeme")
        if (both.form_x != both.form_y).any():
            cause = f"the cells {quote(other)} and {quote(tags)} have the same features"
            advice = "their order means nothing, so tell them apart as in sbj(1.sg).obj(3.pl)"
            raise table.error(rows.index[rows.tags == tags][0], f"{cause}; {advice}")
