"""`wugsmith grammar learn`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from wugsmith.cli import interrupts
from wugsmith.cli.common import (
    Column,
    Encoding,
    Json,
    Output,
    Seed,
    check_output,
    named_columns,
    note,
    print_table,
)
from wugsmith.cli.phonotactics import Features, Sigma, Tiers, lines_of
from wugsmith.errors import InputError


def learn(
    observations: Annotated[Path, typer.Argument(help="Rows of input, form and perhaps count.")],
    output: Output,
    features: Features = None,
    stratal: Annotated[bool, typer.Option("--stratal", help="Learn two strata.")] = False,
    most: Annotated[int, typer.Option(help="The most markedness constraints in a stratum.")] = 30,
    tiers: Tiers = True,
    sigma: Sigma = None,
    seed: Seed = 0,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Learn GEN, constraints and weights from alternations. Ctrl-C keeps the grammar so far."""
    from wugsmith.data.grammar.observations import read_observations
    from wugsmith.stochastic import grammar
    from wugsmith.stochastic.grammar.learning.inventories import given

    check_output(output, [observations, features])
    table = read_observations(observations, encoding, columns=named_columns(column))
    chart = given(features, encoding)
    interrupts.let_finish()
    with lines_of(observations):
        fit = grammar.learn(
            table, features=chart, stratal=stratal, most=most, tiers=tiers, sigma=sigma, seed=seed
        )
    fit.save(output)
    print_table(fit.summary().reset_index(names="constraint"), as_json)
    note(f"log_likelihood {fit.llf:.7g}, aic {fit.aic:.7g}, bic {fit.bic:.7g}, n {fit.nobs:.7g}")


def script(model: Path) -> None:
    """Print a learnt grammar as a Python script, for you to edit."""
    from wugsmith.experiments.registry import load

    fit = load(model, "grammar")
    if not hasattr(fit, "script"):
        raise InputError(f"{model}: only a grammar from `wugsmith grammar learn` has a script")
    sys.stdout.write(fit.script())
