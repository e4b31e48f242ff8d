"""`wugsmith inflect`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from wugsmith.cli.common import (
    Column,
    Encoding,
    Json,
    Output,
    Seed,
    check_output,
    group,
    named_columns,
    note,
    print_record,
    print_table,
)
from wugsmith.cli.neural import Epochs, Width, neural_options
from wugsmith.errors import InputError

app = group(
    "Learn inflection from UniMorph files or paradigm tables, and list the likeliest forms."
)

Model = Annotated[Path, typer.Argument(help="From `inflect fit`.")]
Inflector = Annotated[str, typer.Option("--model", help="edit or affix.")]
Table = Annotated[Path, typer.Argument(help="A wide table, a UniMorph file, or Paralex.")]
TableOutput = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write a .tsv, .csv or .xlsx file.")
]

# SIGMORPHON 2016 names its files so. Task 3 has three columns like task 1, but starts from forms.
_TASK_3 = "*-task3-*"


@app.command()
def fit(
    train: Annotated[list[Path], typer.Argument(help="UniMorph files, wide tables or Paralex.")],
    output: Output,
    model: Annotated[str, typer.Option(help="edit, affix, gru or transformer.")] = "edit",
    dev: Annotated[Path | None, typer.Option(help="Held-out rows to choose settings by.")] = None,
    transfer: Annotated[Path | None, typer.Option(help="Rows of a related language.")] = None,
    sources: Annotated[
        list[Path] | None,
        typer.Option(help="A file for reinflection: its first words are inflected, not lemmas."),
    ] = None,
    epochs: Epochs = None,
    width: Width = None,
    seed: Seed = 0,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Fit a model and save it."""
    check_output(output, [*train, *(sources or ()), dev, transfer])
    options = neural_options(model, output, epochs, width)
    from wugsmith.data.inflection.unimorph import read_unimorph
    from wugsmith.experiments.inflection import fit_inflection
    from wugsmith.experiments.registry import inflector

    read = partial(read_unimorph, encoding=encoding, columns=named_columns(column))
    tables = []
    for path in [*train, *(path for path in sources or () if path not in train)]:
        table = read(path)
        if path in (sources or ()) or (len(train) > 1 and path.match(_TASK_3)):
            table = table.rename(columns={"lemma": "source"})
        note(f"{path}: {len(table):,} rows of {', '.join(table)}")
        tables.append(table)
    held_out, related = (path and read(path) for path in (dev, transfer))
    make = partial(inflector(model), **options)
    fit_inflection(tables, make, held_out, related, seed).save(output)


@app.command()
def fill(
    table: Table,
    output: TableOutput = None,
    confidence: Annotated[
        Path | None, typer.Option(help="Write the list of filled cells here, not to the screen.")
    ] = None,
    model: Inflector = "edit",
    seed: Seed = 0,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print a table with its holes filled, and list each new form's probability on stderr."""
    for path in filter(None, [output, confidence]):
        check_output(path, [table])
    if output and confidence and output.resolve() == confidence.resolve():
        raise InputError(f"{output}: name two files, for the table and for the confidence")
    from wugsmith.data.files.writing import format_tsv
    from wugsmith.data.inflection.layouts import write_sheet
    from wugsmith.data.inflection.paradigms import read_paradigms
    from wugsmith.experiments.filling import fill_paradigms
    from wugsmith.experiments.registry import inflector

    paradigms = read_paradigms(table, encoding, named_columns(column))
    filled = fill_paradigms(paradigms, inflector(model), seed)
    if output:
        filled.write(output)
    else:
        print_table(filled.table, header=filled.has_header)
    if confidence:
        write_sheet(filled.cells, confidence)
    elif len(filled.cells):
        note(format_tsv(filled.cells).rstrip("\n"))
    if not len(paradigms.holes):
        note(f"note: {table} has no holes; leave a cell empty, or put ? in it")


@app.command()
def check(
    table: Table,
    top: Annotated[int | None, typer.Option(min=1, help="List only this many rows.")] = None,
    model: Inflector = "edit",
    seed: Seed = 0,
    as_json: Json = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """List a table's forms, likeliest mistakes first, with the probability that each is right."""
    from wugsmith.data.inflection.paradigms import read_paradigms
    from wugsmith.experiments.checking import check_paradigms
    from wugsmith.experiments.registry import inflector

    paradigms = read_paradigms(table, encoding, named_columns(column))
    print_table(check_paradigms(paradigms, inflector(model), seed)[:top], as_json)


@app.command()
def convert(
    table: Table,
    layout: Annotated[str, typer.Option("--to", help="wide, long or paralex.")],
    output: TableOutput = None,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print a table of paradigms in another layout."""
    if output:
        check_output(output, [table])
    from wugsmith.data.inflection.layouts import in_layout, write_paradigms
    from wugsmith.data.inflection.paradigms import read_paradigms

    paradigms = read_paradigms(table, encoding, named_columns(column))
    if output:
        write_paradigms(paradigms, output, layout)
    else:
        print_table(in_layout(paradigms, layout).astype(object).fillna(""))


@app.command()
def ensemble(
    models: Annotated[list[Path], typer.Argument(help="From `inflect fit`.")],
    output: Output,
    dev: Annotated[Path, typer.Option(help="Held-out rows to fit the weights on.")],
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Combine models into one, and print their weights."""
    check_output(output, [*models, dev])
    from wugsmith.data.inflection.unimorph import read_unimorph
    from wugsmith.experiments import ensembles

    held_out = read_unimorph(dev, encoding, named_columns(column))
    combined = ensembles.ensemble(list(map(_load, models)), held_out)
    combined.save(output)
    print_table(combined.weights.reset_index())


@app.command()
def predict(
    model: Model,
    cells: Annotated[Path, typer.Argument(metavar="INPUT", help="Lemmas and tags.")],
    k: Annotated[int | None, typer.Option("-k", help="List the k likeliest forms.")] = None,
    rescale: Annotated[bool, typer.Option("--rescale", help="Make each list sum to 1.")] = False,
    as_json: Json = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Inflect each row. Without -k, print a shared-task submission."""
    from wugsmith.data.inflection.unimorph import read_inputs

    inputs = read_inputs(cells, encoding, named_columns(column))
    fitted = _load(model)
    if k is None and not as_json:
        print_table(fitted.submission(inputs), header=False)
    else:
        print_table(fitted.predict(inputs, 1 if k is None else k, rescale=rescale), as_json)


@app.command()
def paradigm(
    model: Model,
    lemma: str,
    pos: Annotated[str | None, typer.Option(help="A part of speech, such as V.")] = None,
    k: Annotated[int, typer.Option("-k", help="Forms for each cell.")] = 1,
    as_json: Json = False,
) -> None:
    """Inflect one lemma for every tag bundle of its part of speech."""
    print_table(_ability(_load(model), "paradigm")(lemma, pos, k), as_json)


@app.command()
def analyze(
    model: Model,
    forms: Annotated[Path, typer.Argument(help="One form a line, or a UniMorph file.")],
    k: Annotated[int, typer.Option("-k", help="Analyses for each form.")] = 10,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """List the likeliest lemmas and tags of each form."""
    from wugsmith.data.inflection.unimorph import read_words

    words = read_words(forms, encoding)
    print_table(_ability(_load(model), "analyze")(words, k), as_json)


@app.command()
def score(
    gold: Path,
    predicted: Annotated[Path, typer.Argument(help="From `inflect predict`, with or without -k.")],
    by: Annotated[
        list[str] | None, typer.Option(help="Break down by tags, seen_lemma or seen_tags.")
    ] = None,
    train: Annotated[Path | None, typer.Option(help="Says what was seen.")] = None,
    against: Annotated[
        Path | None, typer.Option(help="Other predictions, to test against.")
    ] = None,
    as_json: Json = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score predictions against gold forms."""
    if by and against:
        raise InputError("give --by or --against, but not both")
    from wugsmith.data.inflection.unimorph import read_predictions, read_unimorph
    from wugsmith.eval.tasks import inflection

    right = read_unimorph(gold, encoding, named_columns(column))
    seen = read_unimorph(train, encoding, named_columns(column)) if train else None
    scores = inflection.score(right, read_predictions(predicted, encoding), seen)
    if scores.missing:
        note(f"note: {scores.missing:,} gold cells have no prediction, and count as wrong")
    if by:
        print_table(scores.by(*by), as_json)
        return
    summary = scores.summary()
    if against:
        test = scores.against(inflection.score(right, read_predictions(against, encoding)))
        lead = test.difference
        summary |= {"lead": lead.estimate, "lead_low": lead.low, "lead_high": lead.high}
        summary["p_value"] = test.p_value
    print_record(summary, as_json)


@app.command()
def rules(model: Model, as_json: Json = False) -> None:
    """Print the rules of an affix transducer."""
    print_table(_ability(_load(model), "rules")(), as_json)


@app.command()
def export(
    model: Model,
    output: Annotated[Path, typer.Option("--output", "-o", help="The OpenFst file to write.")],
    tags: Annotated[str | None, typer.Option(help="Export this one bundle's machine.")] = None,
    part: Annotated[
        str | None, typer.Option(help="suffixes or prefixes: one of the two machines that compose.")
    ] = None,
) -> None:
    """Write an affix transducer's machine for OpenFst's tools."""
    check_output(output, [model])
    _ability(_load(model), "export")(output, tags, part)


def _load(path: Path) -> Any:
    from wugsmith.experiments.registry import load

    return load(path, "inflect")


def _ability(model: Any, name: str) -> Any:
    if not hasattr(model, name):
        needs = {"rules": "--model affix", "export": "--model affix"}
        raise InputError(f"this needs a model fitted with {needs.get(name, 'lemmas alone')}")
    return getattr(model, name)
