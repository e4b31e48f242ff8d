"""The commands of `wugsmith grammar` that design an experiment."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wugsmith.cli.common import (
    Column,
    Encoding,
    Json,
    Seed,
    check_output,
    named_columns,
    print_table,
)
from wugsmith.errors import InputError, quote

if TYPE_CHECKING:
    import pandas as pd

    from wugsmith.stochastic.grammar import Fit

Models = Annotated[list[Path], typer.Argument(help="Two or more fitted grammars.")]
_INPUTS = "A table with the column input, or one input a line."


def disagree(
    models: Models,
    inputs: Annotated[Path | None, typer.Option(help=_INPUTS)] = None,
    pattern: Annotated[str | None, typer.Option(help="Of nonce words, as in 'C V C + a'.")] = None,
    n: Annotated[int, typer.Option("-n", min=1, help="How many inputs to list.")] = 20,
    seed: Seed = 0,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """List the inputs on which grammars disagree most."""
    from wugsmith.stochastic.grammar import disagreements

    fits = _load(models)
    table = _read(inputs, fits, column, encoding) if inputs else None
    print_table(disagreements(fits, table, pattern=pattern, n=n, seed=seed), as_json)


def power(
    models: Models,
    inputs: Annotated[Path, typer.Option(help=f"{_INPUTS} The best come first.")],
    speakers: Annotated[
        list[int] | None, typer.Option(help="May be repeated. By default 10, 20 and 40.")
    ] = None,
    items: Annotated[
        list[int] | None, typer.Option(help="May be repeated. By default all inputs.")
    ] = None,
    speaker_sd: Annotated[
        float | None, typer.Option(help="Of each weight. By default a fit's own, or 0.5.")
    ] = None,
    experiments: Annotated[int, typer.Option(help="How many to simulate of each size.")] = 200,
    refit: Annotated[bool, typer.Option(help="Fit the grammars to each experiment.")] = True,
    plot: Annotated[Path | None, typer.Option(help="A .png, .pdf or .svg to write.")] = None,
    seed: Seed = 0,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Simulate how many speakers and items tell grammars apart."""
    from wugsmith.stochastic import grammar
    from wugsmith.stochastic.grammar.design.power import SPEAKERS

    if plot:
        from wugsmith.eval.comparison_plot import plot_format

        plot_format(plot)
        check_output(plot, [*models, inputs])
    fits = _load(models)
    table = grammar.power(
        fits,
        _read(inputs, fits, column, encoding),
        speakers=speakers or SPEAKERS,
        items=items or None,
        speaker_sd=speaker_sd,
        experiments=experiments,
        refit=refit,
        seed=seed,
    )
    print_table(table, as_json)
    if plot:
        grammar.plot_power(table, plot)


def _load(paths: list[Path]) -> dict[str, "Fit"]:
    """By the names of their files, with the folders too if those are needed."""
    from wugsmith.experiments.registry import load

    if len(set(paths)) < max(len(paths), 2):
        raise InputError(f"name two or more different models, not just {quote(str(paths[0]))}")
    is_clear = len({path.stem for path in paths}) == len(paths)
    return {path.stem if is_clear else str(path): load(path, "grammar") for path in paths}


def _read(
    path: Path, fits: dict[str, "Fit"], column: list[str] | None, encoding: str
) -> "pd.DataFrame":
    from wugsmith.data.grammar.inputs import read_inputs

    covariates = {name for fit in fits.values() for name in fit.effects.covariates}
    # Those that `disagree` writes need no note.
    keep = {*covariates, "divergence", "form", *fits}
    return read_inputs(path, encoding, columns=named_columns(column), keep=keep)
