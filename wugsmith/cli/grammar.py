"""`wugsmith grammar`."""

import sys
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wugsmith.cli import design, ranking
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
    from wugsmith.data.files.table import Source
    from wugsmith.data.grammar import tableaux
    from wugsmith.stochastic.grammar import Fit

app = group("Fit and rank grammars, and design experiments.")
app.add_typer(ranking.app)

Tableaux = Annotated[
    Path,
    typer.Argument(help="As for OTSoft, OT-Help, the MaxEnt Grammar Tool, maxent.ot or Praat."),
]
Frequencies = Annotated[
    Path | None, typer.Option(help="Rows of input, output, frequency, or a PairDistribution.")
]


class Layout(StrEnum):
    otsoft = auto()
    othelp = auto()
    praat = auto()
    pairs = auto()


@app.command()
def fit(
    tableaux: Tableaux,
    theory: Annotated[
        str, typer.Option(help="maxent, noisy-hg, noisy-hg-contenders or stochastic-ot.")
    ] = "maxent",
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
    lapse: Annotated[bool, typer.Option("--lapse", help="Also fit a rate of guessing.")] = False,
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
    from wugsmith.stochastic.grammar.engine.theories import choice_rule

    choice_rule(theory)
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
        listed,
        targets,
        theory=theory,
        **prior,
        lapse=lapse,
        negative=negative,
        restarts=restarts,
        seed=seed,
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
                "theory": theory,
                "noise": result.chain.rule.noise,
                "lapse": result.lapse,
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
        if result.statistics.anchors:
            note(f"standard errors are of the distance from {result.statistics.anchors[0]}")


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(help="A fitted grammar, or Praat's .OTGrammar.")],
    tableaux: Annotated[
        Path, typer.Argument(help="Tableaux; or inputs, for a grammar with its own GEN.")
    ],
    k: Annotated[
        int | None, typer.Option("-k", help="How many forms to list for each input; by default 1.")
    ] = None,
    temperature: Annotated[float, typer.Option(help="Above 1 flattens the predictions.")] = 1.0,
    frequencies: Frequencies = None,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """List the likeliest forms of inputs, or give each form of tableaux its probability."""
    from wugsmith.data.files.table import as_table
    from wugsmith.data.grammar.inputs import read_inputs
    from wugsmith.data.grammar.praat import is_praat
    from wugsmith.stochastic.grammar import LearntFit, predict_tableaux
    from wugsmith.stochastic.grammar.engine.spelling import Segments

    result = _load(model, encoding)
    source: Source = tableaux
    if isinstance(result.chain.spelling, Segments) and not is_praat(tableaux, encoding):
        source = as_table(tableaux, encoding)
        if not set(result.chain.names) <= set(source.rows[0]):
            keep = [*result.effects.covariates, *result.effects.random]
            inputs = read_inputs(source, columns=named_columns(column), keep=keep)
            reader = result.covering(inputs["input"]) if isinstance(result, LearntFit) else result
            for line, word in inputs["input"].drop_duplicates().items():
                try:
                    reader.chain.spelling.parse(word)
                except InputError as error:
                    raise source.error(line, str(error)) from None
            forms = result.predict(inputs, 1 if k is None else k, temperature=temperature)
            return print_table(forms, as_json)
    if k is not None:
        raise InputError("-k is for a grammar with its own GEN; tableaux are predicted in full")
    listed = read(source, frequencies, column, encoding)
    return print_table(predict_tableaux(result, listed, temperature), as_json)


@app.command()
def export(
    tableaux: Tableaux,
    layout: Annotated[
        Layout, typer.Option("--format", help="pairs is Praat's PairDistribution.")
    ] = Layout.otsoft,
    model: Annotated[
        Path | None, typer.Option(help="A fit, whose weights and theory go into Praat's grammar.")
    ] = None,
    frequencies: Frequencies = None,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print tableaux for OTSoft, OT-Help or Praat."""
    from wugsmith.stochastic.grammar.exchange import to_praat

    if model and layout != Layout.praat:
        raise InputError("--model needs --format praat")
    listed = read(tableaux, frequencies, column, encoding)
    writers = {
        Layout.otsoft: listed.to_otsoft,
        Layout.othelp: listed.to_othelp,
        Layout.praat: listed.to_praat,
        Layout.pairs: listed.to_pair_distribution,
    }
    sys.stdout.write(to_praat(_load(model, encoding), listed) if model else writers[layout]())
    if layout != Layout.praat and not any(listed.counts):
        note(f"note: {tableaux}: every frequency is 0; see --frequencies and --column")


app.command()(design.disagree)
app.command()(design.power)


def _load(path: Path, encoding: str) -> "Fit":
    from wugsmith.experiments.registry import load
    from wugsmith.stochastic.grammar import read_praat

    is_praat = path.suffix.casefold() == ".otgrammar"
    return read_praat(path, encoding) if is_praat else load(path, "grammar")


def read(
    path: "Source", frequencies: Path | None, column: list[str] | None, encoding: str
) -> "tableaux.Tableaux":
    from wugsmith.data.grammar.tableaux import read_tableaux

    return read_tableaux(path, encoding, columns=named_columns(column), frequencies=frequencies)
