"""The command line: argument parsing and printing only.

Commands import what they need when they run, so that `--help` is instant.
"""

import io
import sys
import warnings
from typing import Annotated

import typer

from wugsmith.cli import data
from wugsmith.cli.common import group, note
from wugsmith.errors import InputError
from wugsmith.version import __version__

app = group("Fit probabilistic finite-state grammars of words.")
app.add_typer(data.app, name="data")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: note(f"note: {message}")
            app(arguments, prog_name="wugsmith")
    except (InputError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        note(f"error: {error.filename}: {error.strerror}" if named else f"error: {error}")  # type: ignore[union-attr]
        sys.exit(2)
