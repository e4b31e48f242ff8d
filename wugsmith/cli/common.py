"""Options and output that the commands share."""

import json
import math
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wugsmith.errors import InputError, quote

if TYPE_CHECKING:
    import pandas as pd

    from wugsmith.data.files.table import Table


def check_model_output(output: Path | None) -> Path | None:
    """Refuse, before a long fit, to put a model in the place of anything else."""
    if output:
        from wugsmith.data.files.archive import check_replaceable

        check_replaceable(output)
    return output


Column = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=HEADING",
        help="Say which column is which, by its heading or number; ignore=HEADING leaves one out.",
    ),
]
Encoding = Annotated[str, typer.Option(help="Of text files without a byte-order mark.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Output = Annotated[
    Path,
    typer.Option("--output", "-o", help="The model file to write.", callback=check_model_output),
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]


def group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def named_columns(options: Iterable[str] | None) -> dict[str, str | list[str]]:
    """What `--column` was given, as the `columns` of a reader."""
    given: dict[str, list[str]] = {}
    for option in options or ():
        role, sign, heading = (part.strip() for part in option.partition("="))
        if not sign or not role:
            raise InputError(f"--column takes ROLE=HEADING, as in form=Output, not {quote(option)}")
        given.setdefault(role, []).append(heading)
    return {
        role: own[0] if len(own) == 1 and role != "ignore" else own for role, own in given.items()
    }


def read_together(
    paths: Sequence[Path], options: Iterable[str] | None, encoding: str
) -> list[tuple["Table", dict[str, Any]]]:
    """Each file's table, with the part of `--column` whose headings it has."""
    from wugsmith.data.files.roles import share_columns
    from wugsmith.data.files.table import read_table

    tables = [read_table(path, encoding) for path in paths]
    return list(zip(tables, share_columns(named_columns(options), tables), strict=True))


def note(message: str) -> None:
    print(message, file=sys.stderr)


def print_table(table: "pd.DataFrame", as_json: bool = False, header: bool = True) -> None:
    from wugsmith.data.files.writing import format_tsv

    if as_json:
        print_json({"rows": table.to_dict("records")})
    else:
        sys.stdout.write(format_tsv(table, header))


def print_record(record: Mapping[str, Any], as_json: bool = False) -> None:
    """One result: a JSON object, or a table of one row."""
    import pandas as pd

    if as_json:
        print_json(record)
    else:
        print_table(pd.DataFrame([record]))


def print_json(record: Mapping[str, Any]) -> None:
    print(json.dumps(_finite(record), ensure_ascii=False))


def _finite(value: Any) -> Any:
    """JSON has no infinity or NaN, so they become null."""
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def check_output(output: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse, before a long fit, a place that cannot be written or that holds the user's data."""
    from wugsmith.data.files.writing import check_writable, is_stream

    if output.is_dir():
        raise InputError(f"{output}: this is a folder; name a file")
    check_writable(output)
    folder = output.resolve().parent
    if not is_stream(output) and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"{output}: its folder does not exist or cannot be written to")
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output}: this is also an input, and would be overwritten")
