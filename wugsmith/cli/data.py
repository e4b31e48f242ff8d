"""`wugsmith data`."""

from pathlib import Path
from typing import Annotated

import typer

from wugsmith.cli.common import (
    Column,
    Encoding,
    Json,
    Seed,
    group,
    named_columns,
    note,
    print_table,
)
from wugsmith.cli.wug import transcribe
from wugsmith.errors import InputError

app = group("List and download public data, and split or transcribe your own.")
app.command()(transcribe)


@app.command("list")
def list_(as_json: Json = False) -> None:
    """List the data sets, with their languages, splits, licences and citations."""
    from wugsmith.data.catalogue import datasets

    print_table(datasets(), as_json)


@app.command()
def fetch(
    name: str,
    language: Annotated[str | None, typer.Argument(help="By default, all.")] = None,
    split: Annotated[str | None, typer.Argument(help="By default, all.")] = None,
    as_json: Json = False,
) -> None:
    """Download a data set's files, check their hashes, and print where they are."""
    from wugsmith.data.catalogue import fetch_all

    print_table(fetch_all(name, language, split), as_json)


@app.command()
def sample(name: str) -> None:
    """Print a small bundled table, such as spanish_verbs."""
    from wugsmith.data import samples

    print(samples.sample(name).read_text(encoding="utf-8"), end="")


@app.command()
def split(
    file: Annotated[Path, typer.Argument(help="A UniMorph file.")],
    out: Annotated[Path, typer.Option(help="The folder for train.tsv, dev.tsv and test.tsv.")],
    dev: Annotated[float, typer.Option(help="The share of the lemmas.")] = 0.1,
    test: Annotated[float, typer.Option(help="The share of the lemmas.")] = 0.1,
    seed: Seed = 0,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Split a file so that no lemma is in two parts."""
    from wugsmith.data.files.writing import write_tsv
    from wugsmith.data.inflection.split import split_by_lemma
    from wugsmith.data.inflection.unimorph import read_unimorph

    paths = [out / f"{name}.tsv" for name in ("train", "dev", "test")]
    if taken := [path for path in paths if path.exists()]:
        raise InputError(f"{taken[0]}: this file exists; remove it, or name another folder")
    rows = read_unimorph(file, encoding, columns=named_columns(column))
    parts = split_by_lemma(rows, dev, test, seed)
    out.mkdir(parents=True, exist_ok=True)
    for path, part in zip(paths, parts, strict=True):
        if len(part):
            write_tsv(part, path)
            note(f"{path}: {len(part):,} rows")
