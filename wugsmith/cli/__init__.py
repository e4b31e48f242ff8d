"""The command line: argument parsing and printing only.

Commands import what they need when they run, so that `--help` is instant.
"""

import atexit
import gc
import io
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from wugsmith.cli import (
    analogy,
    child,
    data,
    gapping,
    grammar,
    inflect,
    interrupts,
    korean,
    learn,
    phonotactics,
    proto,
    sample,
    sweep,
    wug,
)
from wugsmith.cli.common import group, note
from wugsmith.errors import InputError
from wugsmith.version import __version__

app = group("Fit probabilistic finite-state grammars of words.")
app.add_typer(data.app, name="data")
app.add_typer(inflect.app, name="inflect")
app.add_typer(grammar.app, name="grammar")
grammar.app.command()(learn.learn)
grammar.app.command()(learn.script)
app.add_typer(phonotactics.app, name="phonotactics")
app.add_typer(korean.app, name="korean")
app.add_typer(child.app, name="child")
app.add_typer(proto.app, name="proto")
app.add_typer(gapping.app, name="gapping")
app.add_typer(analogy.app, name="analogy")
app.add_typer(sample.app, name="sample")
app.command()(wug.wug)
app.command()(sweep.sweep)
app.command()(sweep.report)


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


@app.command()
def demo(
    out: Annotated[
        Path | None, typer.Option(help="Keep the models, tables and plots here.")
    ] = None,
) -> None:
    """Run the three main jobs on bundled samples, offline."""
    from tempfile import TemporaryDirectory

    from wugsmith.experiments.demo import run

    note("The first run compiles some loops, which takes about half a minute.")
    with TemporaryDirectory() as scratch:
        run(out or Path(scratch))


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        # Imports and tables make many objects and little garbage, and the process soon ends.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        interrupts.watch()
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
    except MemoryError:
        note("error: there is not enough memory for this input")
        sys.exit(2)
