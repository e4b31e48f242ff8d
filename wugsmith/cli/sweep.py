"""`wugsmith sweep` and `wugsmith report`."""

from pathlib import Path
from typing import Annotated

import typer

from wugsmith.cli.common import Encoding, Json, check_output, note, print_table


def sweep(
    config: Annotated[Path, typer.Argument(help="A TOML file of jobs.")],
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    workers: Annotated[int | None, typer.Option(help="By default, one for each core.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The folder for the results.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run models on data sets. Runs that are done are skipped; if any fails, the status is 1."""
    from wugsmith.experiments.sweeps import running

    table = running.sweep(config, scheduler, workers, output)
    print_table(table, as_json)
    note("{done} runs done, {skipped} skipped, {failed} failed; see {folder}".format(**table.attrs))
    if table.attrs["failed"]:
        raise typer.Exit(1)


def report(
    results: Annotated[Path, typer.Argument(help="The folder of a sweep, or its table.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .html or .tex file.")],
    metric: Annotated[str | None, typer.Option(help="By default, each task's main one.")] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write the results of a sweep as one page, or its tables as LaTeX."""
    check_output(output, [results, results / "results.tsv"])
    from wugsmith.experiments.reports import page
    from wugsmith.experiments.sweeps.results import read_results

    page.report(read_results(results, encoding), output, metric)
