"""`wugsmith data`."""

from typing import Annotated

import typer

from wugsmith.cli.common import Json, group, print_table

app = group("List and download public data, and split your own.")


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
