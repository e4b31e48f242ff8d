"""`wugsmith inflect`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from wugsmith.cli.common import (
    Encoding,
    Json,
    Output,
    Seed,
    check_output,
    group,
    note,
    print_record,
    print_table,
)
from wugsmith.cli.neural import Epochs, Width, neural_options
from wugsmith.errors import InputError

app = group("Learn inflection from UniMorph files, and list the likeliest forms.")

Model = Annotated[Path, typer.Argument(help="From `inflect fit`.")]


@app.command()
def fit(
    train: Annotated[list[Path], typer.Argument(help="Inflection or reinflection files.")],
    output: Output,
    model: Annotated[str, typer.Option(help="edit, affix, gru or transformer.")] = "edit",
    dev: Annotated[Path | None, typer.Option(help="Held-out rows to choose settings by.")] = None,
    transfer: Annotated[Path | None, typer.Option(help="Rows of a related language.")] = None,
    epochs: Epochs = None,
    width: Width = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
) -> None:
    """Fit a model and save it."""
    check_output(output, [*train, dev, transfer])
    options = neural_options(model, output, epochs, width)
    from wugsmith.data.inflection.sources import mark_sources
    from wugsmith.data.inflection.unimorph import read_unimorph
    from wugsmith.experiments.inflection import fit_inflection
    from wugsmith.experiments.registry import inflector

    tables = mark_sources([read_unimorph(path, encoding) for path in train])
    for path, table in zip(train, tables, strict=True):
        note(f"{path}: {len(table):,} rows of {', '.join(table)}")
    held_out, related = (path and read_unimorph(path, encoding) for path in (dev, transfer))
    fit_inflection(tables, partial(inflector(model), **options), held_out, related, seed).save(
        output
    )


@app.command()
def ensemble(
    models: Annotated[list[Path], typer.Argument(help="From `inflect fit`.")],
    output: Output,
    dev: Annotated[Path, typer.Option(help="Held-out rows to fit the weights on.")],
    encoding: Encoding = "utf-8",
) -> None:
    """Combine models into one, and print their weights."""
    check_output(output, [*models, dev])
    from wugsmith.data.inflection.unimorph import read_unimorph
    from wugsmith.experiments import ensembles

    combined = ensembles.ensemble(list(map(_load, models)), read_unimorph(dev, encoding))
    combined.save(output)
    print_table(combined.weights.reset_index())


@app.command()
def predict(
    model: Model,
    cells: Annotated[Path, typer.Argument(metavar="INPUT", help="Lemmas and tags.")],
    k: Annotated[int | None, typer.Option("-k", help="List the k likeliest forms.")] = None,
    rescale: Annotated[bool, typer.Option("--rescale", help="Make each list sum to 1.")] = False,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Inflect each row. Without -k, print a shared-task submission."""
    from wugsmith.data.inflection.unimorph import read_inputs

    inputs = read_inputs(cells, encoding)
    fitted = _load(model)
    if k is None and not as_json:
        print_table(fitted.submission(inputs), header=False)
    else:
        print_table(fitted.predict(inputs, 1 if k is None else k, rescale), as_json)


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
    encoding: Encoding = "utf-8",
) -> None:
    """Score predictions against gold forms."""
    if by and against:
        raise InputError("give --by or --against, but not both")
    from wugsmith.data.inflection.unimorph import read_predictions, read_unimorph
    from wugsmith.eval import forms

    right = read_unimorph(gold, encoding)
    seen = read_unimorph(train, encoding) if train else None
    scores = forms.score(right, read_predictions(predicted, encoding), seen)
    if scores.missing:
        note(f"note: {scores.missing:,} gold cells have no prediction, and count as wrong")
    if by:
        print_table(scores.by(*by), as_json)
        return
    summary = scores.summary()
    if against:
        test = scores.against(forms.score(right, read_predictions(against, encoding)))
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
) -> None:
    """Write an affix transducer's machine for OpenFst's tools."""
    check_output(output, [model])
    _ability(_load(model), "export")(output, tags)


def _load(path: Path) -> Any:
    from wugsmith.experiments.registry import load

    return load(path, "inflect")


def _ability(model: Any, name: str) -> Any:
    if not hasattr(model, name):
        needs = {"rules": "--model affix", "export": "--model affix"}
        raise InputError(f"this needs a model fitted with {needs.get(name, 'lemmas alone')}")
    return getattr(model, name)
