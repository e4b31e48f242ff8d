"""`wugsmith gapping`."""

from pathlib import Path
from typing import Annotated, Any, Literal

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
from wugsmith.cli.neural import Epochs, Width

app = group("Find and resolve gapping in sentences.")

Layout = Annotated[
    Literal["offsets", "brackets", "filled"],
    typer.Option("--to", help="The AGRR-2019 columns, its brackets, or the gaps filled in."),
]


@app.command()
def fit(
    train: Annotated[list[Path], typer.Argument(help="With offsets, brackets or only a class.")],
    output: Output,
    encoder: Annotated[
        str | None, typer.Option(help="scratch, a folder, or a name on Hugging Face.")
    ] = None,
    dev: Annotated[
        Path | None, typer.Option(help="Held-out sentences to pick an epoch by.")
    ] = None,
    epochs: Epochs = None,
    width: Width = None,
    seed: Seed = 0,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Fit a model and save it. By default it fine-tunes XLM-RoBERTa, a download of 1.1 GB."""
    check_output(output, [*train, dev])
    import pandas as pd

    from wugsmith.data.gapping.files import read_gapping

    columns = named_columns(column)
    sentences = pd.concat([read_gapping(path, encoding, columns=columns) for path in train])
    held_out = dev and read_gapping(dev, encoding, columns=columns)
    from wugsmith.neural import GappingResolver

    options: dict[str, Any] = {"encoder": encoder, "epochs": epochs, "width": width}
    given = {name: value for name, value in options.items() if value is not None}
    GappingResolver(seed=seed, checkpoint=output, **given).fit(sentences, held_out).save(output)
    note(f"fitted {len(sentences):,} sentences; saved {output}")


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(help="From `gapping fit`.")],
    sentences: Annotated[Path, typer.Argument(metavar="INPUT", help="A table, or plain text.")],
    layout: Layout = "offsets",
    probability: Annotated[
        bool, typer.Option("--probability", help="Add the probability of gapping.")
    ] = False,
    as_json: Json = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Mark the gaps, their antecedents and the remnants."""
    from wugsmith.data.gapping.files import read_gapping
    from wugsmith.experiments.registry import load

    table = read_gapping(sentences, encoding, labelled=False, columns=named_columns(column))
    found = load(model, "gapping").predict(table)
    shown = _in_layout(found.drop(columns="probability"), layout)
    if probability or as_json:
        shown["probability"] = found.probability
    print_table(shown, as_json)


@app.command()
def score(
    gold: Path,
    predicted: Path,
    as_json: Json = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """The binary, resolution and full scores of AGRR-2019."""
    from wugsmith.data.gapping.files import read_gapping
    from wugsmith.eval import gapping

    right = read_gapping(gold, encoding, columns=named_columns(column))
    scores = gapping.score(right, read_gapping(predicted, encoding))
    print_record(scores.summary(), as_json)


@app.command()
def convert(
    sentences: Annotated[Path, typer.Argument(metavar="INPUT", help="With offsets or brackets.")],
    layout: Layout = "offsets",
    as_json: Json = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write marked sentences in another layout."""
    from wugsmith.data.gapping.files import read_gapping

    table = read_gapping(sentences, encoding, columns=named_columns(column))
    print_table(_in_layout(table, layout), as_json)


def _in_layout(table: Any, layout: str) -> Any:
    from wugsmith.data.gapping.markup import fill_gaps, to_brackets

    if layout == "filled":
        return table[["class"]].assign(filled=fill_gaps(table))
    return to_brackets(table) if layout == "brackets" else table
