"""`wugsmith grammar`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wugsmith.cli import ranking
from wugsmith.cli.common import (
    Column,
    Encoding,
    Json,
    Seed,
    check_model_output,
    check_output,
    group,
    named_columns,
    note,
    print_json,
    print_table,
)
from wugsmith.errors import InputError, quote

if TYPE_CHECKING:
    from wugsmith.data.grammar import tableaux

app = group("Fit MaxEnt grammars to tableaux.")
app.add_typer(ranking.app)

Tableaux = Annotated[
    Path,
    typer.Argument(help="As for OTSoft, OT-Help, the MaxEnt Grammar Tool, maxent.ot or Praat."),
]
Frequencies = Annotated[
    Path | None, typer.Option(help="Rows of input, output, frequency, or a PairDistribution.")
]


@app.command()
def fit(
    tableaux: Tableaux,
    serial: Annotated[
        Path | None,
        typer.Option(metavar="TARGETS", help="Final outputs; the tableaux are then serial steps."),
    ] = None,
    mu: Annotated[float | None, typer.Option(help="The prior's mean for every weight.")] = None,
    sigma: Annotated[float | None, typer.Option(help="The prior's standard deviation.")] = None,
    priors: Annotated[Path | None, typer.Option(help="Rows of constraint, mu, sigma.")] = None,
    variances: Annotated[
        bool,
        typer.Option(
            "--variances",
            help="The priors' third column is sigma squared, as in the MaxEnt Grammar Tool.",
        ),
    ] = False,
    negative: Annotated[bool, typer.Option("--negative", help="Allow weights below 0.")] = False,
    restarts: Annotated[
        int | None, typer.Option(min=0, max=1000, help="By default 3, where optima may be local.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Save the fit here.", callback=check_model_output),
    ] = None,
    seed: Seed = 0,
    frequencies: Frequencies = None,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Fit weights to the frequencies in tableaux."""
    from wugsmith.stochastic import grammar

    if priors and (mu is not None or sigma is not None):
        raise InputError("give either --priors, or --mu and --sigma")
    if variances and not priors:
        raise InputError("--variances describes a file of --priors")
    if mu is not None and sigma is None:
        raise InputError("--mu needs --sigma")
    if output:
        check_output(output, [tableaux, serial, priors, frequencies])
    listed = read(tableaux, frequencies, column, encoding)
    if not serial and not any(listed.counts):
        advice = "name their file with --frequencies"
        if not listed.ranking_values:
            advice += f", or their column, as in --column count={quote(listed.constraints[0])}"
        raise InputError(f"{tableaux}: there is nothing to fit: no frequency is above 0; {advice}")
    prior = {"mu": mu or 0.0, "sigma": sigma}
    if priors:
        prior = dict(grammar.read_priors(priors, variances, encoding, tableaux=listed).items())
    targets = grammar.read_targets(serial, encoding) if serial else None
    result = grammar.fit_tableaux(
        listed, targets, **prior, negative=negative, restarts=restarts, seed=seed
    )
    if output:
        result.save(output)
    measures = {
        "log_likelihood": result.llf,
        "aic": result.aic,
        "aicc": result.aicc,
        "bic": result.bic,
        "n": result.nobs,
    }
    if as_json:
        print_json(
            {
                "weights": result.params.to_dict(),
                "standard_errors": result.bse.to_dict(),
                **measures,
                "converged": result.converged,
                "notes": result.notes,
            }
        )
    else:
        print_table(result.summary().reset_index(names="constraint"))
        note(", ".join(f"{name} {value:.7g}" for name, value in measures.items()))


@app.command()
def predict(
    model: Path,
    tableaux: Tableaux,
    temperature: Annotated[float, typer.Option(help="Above 1 flattens the predictions.")] = 1.0,
    frequencies: Frequencies = None,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Give each form of new tableaux its probability."""
    from wugsmith.experiments.registry import load
    from wugsmith.stochastic.grammar import predict_tableaux

    result = load(model, "grammar")
    listed = read(tableaux, frequencies, column, encoding)
    print_table(predict_tableaux(result, listed, temperature), as_json)


@app.command()
def export(
    tableaux: Tableaux,
    frequencies: Frequencies = None,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print tableaux in OTSoft's layout."""
    listed = read(tableaux, frequencies, column, encoding)
    sys.stdout.write(listed.to_otsoft())
    if not any(listed.counts):
        note(f"note: {tableaux}: every frequency is 0; see --frequencies and --column")


def read(
    path: Path, frequencies: Path | None, column: list[str] | None, encoding: str
) -> "tableaux.Tableaux":
    from wugsmith.data.grammar.tableaux import read_tableaux

    return read_tableaux(path, encoding, columns=named_columns(column), frequencies=frequencies)
