"""`wugsmith child`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from wugsmith.cli.common import (
    Column,
    Encoding,
    Json,
    Output,
    Seed,
    check_output,
    group,
    named_columns,
    note,
    print_json,
    print_record,
    print_table,
    read_together,
)
from wugsmith.errors import InputError, quote

if TYPE_CHECKING:
    import pandas as pd

    from wugsmith.stochastic.child import NoisyRetrieval

app = group("Predict what children say, errors included.")

Children = Annotated[int, typer.Option(min=1, help="How many children each rate comes from.")]
Folds = Annotated[int, typer.Option(min=2, help="At most so many folds of lemmas.")]
Inflector = Annotated[
    Literal["edit", "affix", "wug"],
    typer.Option(help="The model behind analogy; edit is best, and the others are quicker."),
]
Plot = Annotated[Path | None, typer.Option(help="Draw the result: .png, .pdf or .svg.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Fix a parameter; repeat it for more."),
]


@app.command()
def fit(
    lexicon: Path,
    output: Output,
    rates: Annotated[Path | None, typer.Option(help="Items with children's rates.")] = None,
    children: Children = 20,
    inflector: Inflector = "edit",
    settings: Settings = None,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Learn a lexicon, tune to children's rates if there are any, and print the parameters."""
    from wugsmith.data.children.files import check_children, read_lexicon, read_rates

    check_children(children)
    check_output(output, [lexicon, rates])
    (nouns, columns), *rated = read_together([lexicon, *filter(None, [rates])], column, encoding)
    model = _new(inflector, settings).fit(read_lexicon(nouns, columns=columns))
    for table, columns in rated:
        model = model.tuned(read_rates(table, cases=model.lexicon.cases, columns=columns), children)
    model.save(output)
    print_table(model.summary().dropna(axis="columns", how="all"), as_json)
    note(f"overdispersion {model.dispersion:.2f}" if rates else "no rates: the shipped defaults")


@app.command()
def predict(
    model: Path,
    items: Path,
    k: Annotated[int, typer.Option("-k", help="How many forms for each item.")] = 10,
    route: Annotated[bool, typer.Option("--route", help="Add each form's main route.")] = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """List the likeliest forms of each item, in IPA. Rates in ITEMS are not read."""
    fitted, cells = _open(model, items, column, encoding)
    table = fitted.predict(cells, k)
    print_table(table if route or as_json else table.drop(columns="route"), as_json)


@app.command()
def crossval(
    lexicon: Path,
    items: Path,
    by_item: Annotated[bool, typer.Option("--by-item", help="Print each item's score.")] = False,
    regression: Annotated[
        Literal["form", "class"] | None,
        typer.Option(help="Print the effects of frequency and of this kind of density."),
    ] = None,
    plot: Plot = None,
    folds: Folds = 30,
    children: Children = 20,
    inflector: Inflector = "edit",
    settings: Settings = None,
    seed: Seed = 0,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Compare model and children on lemmas that were held out of the tuning."""
    from wugsmith.data.children.files import check_children, read_lexicon, read_rates
    from wugsmith.eval import children as analysis

    check_children(children)
    if by_item and regression:
        raise InputError("choose one of --by-item and --regression")
    _check_plot(plot, [lexicon, items])
    (heard, of_heard), (rated, of_rated) = read_together([lexicon, items], column, encoding)
    model = _new(inflector, settings).fit(nouns := read_lexicon(heard, columns=of_heard))
    rates = read_rates(rated, cases=model.lexicon.cases, columns=of_rated)
    scored = analysis.cross_validate(model, rates, folds, children, seed)
    if by_item:
        print_table(analysis.predictors(nouns, scored), as_json)
    elif regression:
        print_table(analysis.regress(nouns, scored, regression, children), as_json)
    else:
        print_record(analysis.agreement(scored, seed), as_json)
    if plot:
        analysis.plot_rates(scored, plot)


@app.command()
def score(
    model: Path,
    items: Path,
    plot: Plot = None,
    seed: Seed = 0,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Compare a fitted model with children's rates, and say whether that is in-sample."""
    from wugsmith.data.children.files import read_rates
    from wugsmith.eval import children as analysis
    from wugsmith.experiments.registry import load

    _check_plot(plot, [model, items])
    fitted = load(model, "child")
    rates = read_rates(items, encoding, fitted.lexicon.cases, columns=named_columns(column))
    scored = analysis.evaluate(fitted, rates)
    print_record(analysis.agreement(scored, seed), as_json)
    if plot:
        analysis.plot_rates(scored, plot)


@app.command()
def errors(
    model: Path,
    items: Path,
    counts: Annotated[Path | None, typer.Option(help="Children's errors: type, count.")] = None,
    plot: Plot = None,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Give the share of each type of error, beside children's if you have counted them."""
    from wugsmith.data.children.files import read_error_counts
    from wugsmith.eval import children as analysis

    _check_plot(plot, [model, items, counts])
    shares = analysis.error_profile(
        analysis.expected_errors(*_open(model, items, column, encoding))
    )
    if counts:
        shares = analysis.compare_error_types(shares, read_error_counts(counts, encoding))
        if as_json:
            print_json({**shares.attrs, "rows": shares.to_dict("records")})
        else:
            print_table(shares)
            note("distance {distance:.3f}, G {g:.1f}, p {p_value:.3g}".format(**shares.attrs))
    else:
        print_record(shares.to_dict(), as_json)
    if plot:
        analysis.plot_error_types(shares, plot)


@app.command()
def simulate(
    model: Path,
    items: Path,
    children: Annotated[int, typer.Option(min=1, help="How many to simulate.")] = 20,
    spread: Annotated[float, typer.Option(help="How much they differ in using analogy.")] = 0.5,
    seed: Seed = 0,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Put every item to a cohort of simulated children."""
    from wugsmith.eval.children import simulate_cohort

    print_table(
        simulate_cohort(*_open(model, items, column, encoding), children, spread, seed), as_json
    )


@app.command()
def curve(
    model: Path,
    items: Path,
    share: Annotated[
        list[float] | None, typer.Option(help="Of the lexicon's tokens; repeat it for more.")
    ] = None,
    plot: Plot = None,
    seed: Seed = 0,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Follow accuracy and errors as the input grows."""
    from wugsmith.eval import children as analysis
    from wugsmith.eval.children.simulation import SHARES

    _check_plot(plot, [model, items])
    table = analysis.learning_curve(*_open(model, items, column, encoding), share or SHARES, seed)
    print_table(table, as_json)
    if plot:
        analysis.plot_learning_curve(table, plot)


def _new(inflector: str, settings: list[str] | None) -> "NoisyRetrieval":
    from wugsmith.stochastic.child import NoisyRetrieval
    from wugsmith.stochastic.child.parameters import valid

    fixed = {}
    for setting in settings or ():
        name, _, value = setting.partition("=")
        try:
            fixed[name.strip()] = float(value)
        except ValueError:
            raise InputError(f"expected NAME=NUMBER after --set, not {quote(setting)}") from None
    return NoisyRetrieval(inflector, **valid(fixed))


def _open(
    model: Path, items: Path, column: list[str] | None, encoding: str
) -> tuple["NoisyRetrieval", "pd.DataFrame"]:
    from wugsmith.data.children.files import read_items
    from wugsmith.experiments.registry import load

    fitted = load(model, "child")
    return fitted, read_items(items, encoding, fitted.lexicon.cases, columns=named_columns(column))


def _check_plot(plot: Path | None, inputs: Iterable[Path | None]) -> None:
    if plot:
        from wugsmith.eval.comparison_plot import plot_format

        plot_format(plot)
        check_output(plot, inputs)
