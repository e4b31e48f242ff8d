"""`wugsmith sample`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from wugsmith.cli.common import (
    Column,
    Encoding,
    Json,
    Seed,
    group,
    named_columns,
    note,
    print_json,
    print_record,
    print_table,
)
from wugsmith.errors import InputError

app = group("Choose languages, and measure how varied they are.")

_LANGUAGES = "Codes or names, a file of them, or a data set."
Languages = Annotated[list[str] | None, typer.Option(help=_LANGUAGES)]
_SOURCES = "grambank, wals, glottolog, a CLDF folder or a table."


@app.command()
def select(
    k: Annotated[int | None, typer.Option("-k", help="How many languages to choose.")] = None,
    method: Annotated[
        str | None,
        typer.Option(help="maxsum (the default), maxmin, random, stratified, wals100 or wals200."),
    ] = None,
    source: Annotated[str | None, typer.Option(help=_SOURCES)] = None,
    among: Languages = None,
    have: Languages = None,
    by: Annotated[
        str | None, typer.Option(help="Strata: family, genus, macroarea, or a text measure.")
    ] = None,
    measures: Annotated[Path | None, typer.Option(help="From `sample describe`.")] = None,
    bins: Annotated[int, typer.Option(help="Of a text measure.")] = 5,
    seed: Seed = 0,
    as_json: Json = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Choose k languages, among some or beside those that you have."""
    from wugsmith.data.typology.sources import load_typology
    from wugsmith.eval import sampling

    if (by or measures) and method not in (None, "stratified"):
        raise InputError("--by and --measures need --method stratified")
    table = sampling.select(
        k,
        method or ("stratified" if by or measures else "maxsum"),
        source and load_typology(source, encoding, columns=named_columns(column)),
        among and _names(among, encoding),
        _names(have or [], encoding),
        _measure(measures, by or "word_length", encoding) if measures else by or "family",
        bins,
        seed,
    )
    if as_json:
        rows = table.to_dict("records")
        print_json({"languages": table.glottocode.tolist(), **table.attrs, "rows": rows})
    else:
        print_table(table)
        note(
            "mean pairwise distance {mpd:.4f}, smallest {smallest_distance:.4f}".format(
                **table.attrs
            )
        )


@app.command()
def diversity(
    languages: Annotated[list[str], typer.Argument(help=_LANGUAGES)],
    source: Annotated[str, typer.Option(help=_SOURCES)] = "grambank",
    reference: Languages = None,
    as_json: Json = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Measure a set of languages, and say which families and areas it lacks."""
    from wugsmith.data.typology.sources import load_typology
    from wugsmith.eval import sampling

    others = reference and _names(reference, encoding)
    typology = load_typology(source, encoding, columns=named_columns(column))
    found = sampling.diversity(_names(languages, encoding), typology, others)
    if not as_json:
        more = ", …" * (len(found["missing_families"]) > 8)
        found["missing_families"] = ", ".join(found["missing_families"][:8]) + more
        found["missing_areas"] = ", ".join(found["missing_areas"])
    print_record(found, as_json)


@app.command()
def describe(
    texts: Annotated[list[Path], typer.Argument(metavar="TEXT...", help="Named by language.")],
    by: Annotated[
        list[str] | None, typer.Option(help="A column of a table of texts, such as genre.")
    ] = None,
    size: Annotated[int | None, typer.Option(help="Words in each sample.")] = None,
    seed: Seed = 0,
    as_json: Json = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Measure word length, type-token ratio and entropy, on samples of one size."""
    import pandas as pd

    from wugsmith.data.typology.files import read_texts
    from wugsmith.eval import sampling

    groups, columns = [heading.casefold() for heading in by or []], named_columns(column)
    tables = [read_texts(path, groups, encoding, columns=columns) for path in texts]
    table = pd.concat(tables, ignore_index=True)
    if "path" in table:  # Files of one name in several folders are different texts.
        alike = table.language.duplicated(keep=False) & table.path.notna()
        table["language"] = table.language.where(~alike, table.path)
    print_table(sampling.describe(table, groups, size, seed), as_json)


@app.command()
def jaccard(
    measures: Annotated[Path, typer.Argument(help="From `sample describe`.")],
    reference: Annotated[Path | None, typer.Option(help="By default, TeDDi's languages.")] = None,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """The minmax Jaccard score of word lengths against a reference sample."""
    from wugsmith.eval import sampling

    own = _measure(measures, "word_length", encoding)
    theirs = _measure(reference, "word_length", encoding) if reference else None
    print_record({"minmax_jaccard": sampling.minmax_jaccard(own, theirs)}, as_json)


def _names(given: list[str], encoding: str) -> list[str]:
    from wugsmith.data.typology.files import read_languages

    names: list[str] = []
    for own in given:
        is_file = Path(own[:255]).is_file() or "/" in own or own.endswith((".csv", ".tsv", ".txt"))
        names += read_languages(own, encoding).language.tolist() if is_file else own.split(",")
    return names


def _measure(path: Path, name: str, encoding: str) -> Any:
    from wugsmith.data.typology.files import read_languages

    table = read_languages(path, encoding).set_index("language")
    if name not in table:
        raise InputError(f"{path}: there is no column named {name!r}")
    return table[name]
