"""`wugsmith wug`, and `wugsmith data transcribe`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wugsmith.cli.common import (
    Column,
    Encoding,
    Json,
    check_model_output,
    check_output,
    named_columns,
    print_table,
    read_together,
)
from wugsmith.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Epitran = Annotated[
    str | None, typer.Option(metavar="CODE", help="Transcribe by Epitran's rules, as in spa-Latn.")
]
Dictionary = Annotated[
    Path | None, typer.Option(help="Transcribe by this table of spellings and IPA.")
]


def wug(
    lexicon: Annotated[Path, typer.Argument(help="Real words: lemma, tags and form, best in IPA.")],
    forms: Annotated[
        Path | None, typer.Argument(help="Nonce stems, with or without forms to judge.")
    ] = None,
    k: Annotated[int, typer.Option("-k", help="Forms to list for a stem that has none.")] = 10,
    tags: Annotated[str | None, typer.Option(help="The cell, if FORMS has no tags.")] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add each form's rule, and real words that follow it.")
    ] = False,
    correlations: Annotated[
        bool, typer.Option("--correlations", help="Print the fit to ratings and productions.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Plot that fit to a .png, .pdf or .svg.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Also save the model.", callback=check_model_output),
    ] = None,
    epitran: Epitran = None,
    dictionary: Dictionary = None,
    as_json: Json = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Judge the forms of nonce words, or list their best. Without FORMS, print the rules."""
    for path in filter(None, [plot, output]):
        check_output(path, [lexicon, forms, dictionary])
    from wugsmith.eval.tasks.wug import correlate_judgements, plot_judgements
    from wugsmith.stochastic.inflection import WugModel

    words, items = _read(lexicon, forms, tags, column, encoding)
    if (correlations or plot) and (items is None or "form" not in items):
        raise InputError("--correlations and --plot need FORMS with forms, and responses to them")
    if epitran or dictionary:
        from wugsmith.data.inflection.transcription import read_pronunciations, transcribe

        pronunciations = read_pronunciations(dictionary, encoding) if dictionary else None
        words = transcribe(words, epitran, pronunciations, missing="drop")
        items = None if items is None else transcribe(items, epitran, pronunciations)

    model = WugModel().fit(words)
    if output:
        model.save(output)
    if items is None:
        table = model.rules()
    elif "form" not in items:
        table = model.best(items, k, explain)
    else:
        table = model.judge(items, explain)
        judged = items.assign(score=table.score, probability=table.probability)
        if plot:
            plot_judgements(judged, plot)
        if correlations:
            table = correlate_judgements(judged)
    print_table(table, as_json)


def transcribe(
    table: Annotated[Path, typer.Argument(help="Lemmas and tags, with or without forms.")],
    epitran: Epitran = None,
    dictionary: Dictionary = None,
    drop: Annotated[
        bool, typer.Option("--drop", help="Leave out rows with a word that has no pronunciation.")
    ] = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print a table with its words in IPA, and spaces between their segments."""
    from wugsmith.data.inflection import transcription
    from wugsmith.data.inflection.unimorph import read_forms_or_inputs

    rows = read_forms_or_inputs(table, encoding, named_columns(column))
    known = transcription.read_pronunciations(dictionary, encoding) if dictionary else None
    print_table(transcription.transcribe(rows, epitran, known, "drop" if drop else "refuse"))


def _read(
    lexicon: Path, forms: Path | None, tags: str | None, column: list[str] | None, encoding: str
) -> tuple["pd.DataFrame", "pd.DataFrame | None"]:
    from wugsmith.data.inflection.judgements import read_wug_items
    from wugsmith.data.inflection.tags import parse_tags
    from wugsmith.data.inflection.unimorph import read_unimorph

    if forms is None:
        return read_unimorph(lexicon, encoding, named_columns(column)), None
    # Without --column the lexicon may also be a Paralex package, which is no single table.
    both = read_together([lexicon, forms], column, encoding) if column else None
    (real, real_columns), (nonce, nonce_columns) = both or ((lexicon, {}), (forms, {}))
    words = read_unimorph(real, encoding, real_columns)
    # A wide table has a cell for the citation form too, which nobody would ask for.
    inflected = words.tags[words.form != words.lemma]
    cells = inflected if len(inflected) else words.tags
    if tags is None and len(set(map(parse_tags, cells.unique()))) == 1:
        tags = cells.iloc[0]
    return words, read_wug_items(nonce, encoding, nonce_columns, tags)
