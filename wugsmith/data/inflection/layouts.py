"""Writing paradigms: in the layout that they came in, as a wide table, or as Paralex."""

import re
from pathlib import Path

import pandas as pd

from wugsmith.data.files.notes import note
from wugsmith.data.files.table import StrPath
from wugsmith.data.files.writing import replacing, write_tsv
from wugsmith.data.inflection.forms import Rows, as_table
from wugsmith.data.inflection.lemma_features import feature_columns
from wugsmith.data.inflection.marks import VARIANT_SEPARATOR
from wugsmith.data.inflection.paradigms import Paradigms
from wugsmith.data.inflection.tags import parse_tags
from wugsmith.data.segments import Segmentation
from wugsmith.errors import InputError, choose

_WHOLE_NUMBER = re.compile(r"0|[1-9]\d{0,14}")  # What a spreadsheet shows again as it was written.


def own_layout(paradigms: Paradigms, cells: pd.DataFrame) -> pd.DataFrame:
    """The user's table from its header on, with the `form` of each of `cells` in its place."""
    table, header = paradigms.table, paradigms.header
    start = 0 if header is None else header + 1
    width = max(max(map(len, table.rows[header or 0 :])), paradigms.cells.place.max() + 1)
    padded = [row + [""] * (width - len(row)) for row in table.rows[header or 0 :]]
    headings = range(width) if header is None else padded.pop(0)
    rows = dict(zip(table.lines[start:], padded, strict=True))
    for line, place, form in zip(cells.index, cells.place, cells.form, strict=True):
        rows[line][place] = form
    return pd.DataFrame(rows.values(), columns=headings)


def write_sheet(table: pd.DataFrame, path: StrPath, header: bool = True) -> None:
    """Write a workbook, a CSV file or tab-separated text, as the name of the file says."""
    suffix = Path(path).suffix.lower()
    if suffix == ".csv":
        with replacing(path) as stream:
            stream.write(table.to_csv(index=False, header=header, lineterminator="\n").encode())
    else:
        write_tsv(table.map(_as_number) if suffix == ".xlsx" else table, path, header)


def _as_number(cell: object) -> object:
    return int(cell) if isinstance(cell, str) and _WHOLE_NUMBER.fullmatch(cell) else cell


def in_layout(paradigms: Paradigms | Rows, layout: str) -> pd.DataFrame:
    """Paradigms as a `wide`, `long` or `paralex` table."""
    arrange = choose({"wide": _wide, "long": _long, "paralex": _paralex}, layout, "layout")
    return arrange(_entries(paradigms))


def write_paradigms(paradigms: Paradigms | Rows, path: StrPath, layout: str = "wide") -> None:
    """Write paradigms so that `read_paradigms` reads them back.

    Args:
        paradigms: What `read_paradigms` gave, which keeps its holes and defective cells; or a
            DataFrame with `lemma`, `tags` and `form`, and perhaps `frequency` and features.
        path: The file. It is a workbook if its name ends in `.xlsx`, has commas if in `.csv`,
            and otherwise has tabs.
        layout: `"wide"` for a row a lemma, `"long"` for a row a form, or `"paralex"` for the
            forms table of that standard.

    Raises:
        InputError: The layout is unknown, a row is invalid, or the rows have no lemmas.
        OSError: The file cannot be written.
    """
    write_sheet(in_layout(paradigms, layout), path)


def _entries(paradigms: Paradigms | Rows) -> pd.DataFrame:
    """A row for each form, and for each hole or defective cell with its mark as the form."""
    if not isinstance(paradigms, Paradigms):
        table = as_table(paradigms, ["lemma", "tags", "form"])
        extras = [c for c in table if c == "frequency" or c in feature_columns(table)]
        return table[["lemma", "tags", "form", *extras]].assign(lexeme=table.lemma)
    cells = paradigms.cells
    if "lemma" not in cells:
        raise InputError(f"{paradigms.table.name}: paradigms need lemmas, and these are sources")
    if (cells.lemma == "").any():
        line = cells.index[cells.lemma == ""][0]
        cause = f"this word lacks the form under {paradigms.citation!r}, and so has no lemma"
        raise paradigms.table.error(line, f"{cause}; `inflect fill` can supply it")
    forms = [forms or [text] for forms, text in zip(cells.forms, cells.text, strict=True)]
    rows = cells.assign(form=forms).explode("form", ignore_index=True)
    rest = rows.columns.drop(["lemma", "tags", "form", "forms", "text", "place"])
    return rows[["lemma", "tags", "form", *rest]]


def _long(entries: pd.DataFrame) -> pd.DataFrame:
    return entries.drop(columns="lexeme")


def _wide(entries: pd.DataFrame) -> pd.DataFrame:
    if "frequency" in entries:
        note("a wide table has no room for the frequencies of forms, and leaves them out")
    features = feature_columns(entries)
    named = entries[["lexeme", "lemma", *features]].astype(object).fillna("")
    headings: dict[str, str] = {}  # One for each bundle, however its features are ordered.
    words: dict[tuple[str, ...], dict[str, list[str]]] = {}
    for word, tags, form in zip(
        named.itertuples(index=False, name=None), entries.tags, entries.form, strict=True
    ):
        heading = headings.setdefault(parse_tags(tags).key, tags)
        words.setdefault(word, {}).setdefault(heading, []).append(form)
    rows = [
        [*word, *(_joined(forms.get(heading, [])) for heading in headings.values())]
        for (_, *word), forms in words.items()
    ]
    return pd.DataFrame(rows, columns=["lemma", *features, *headings.values()])


def _joined(forms: list[str]) -> str:
    return VARIANT_SEPARATOR.join(dict.fromkeys(filter(None, forms)))


def _paralex(entries: pd.DataFrame) -> pd.DataFrame:
    """Paralex keeps segmented forms under `phon_form`, and spelt ones under `orth_form`."""
    is_segmented = Segmentation.of(entries.form.tolist()).is_segmented
    form = "phon_form" if is_segmented else "orth_form"
    table = _long(entries).rename(columns={"lemma": "lexeme", "tags": "cell", "form": form})
    table.insert(0, "form_id", range(1, len(table) + 1))
    return table
