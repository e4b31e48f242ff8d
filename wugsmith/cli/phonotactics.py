"""`wugsmith phonotactics`."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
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
    group,
    named_columns,
    note,
    print_record,
    print_table,
)
from wugsmith.errors import InputError

app = group("Learn which words are possible, and score or invent new ones.")

Words = Annotated[Path, typer.Argument(help="A word a line, or a table with the column word.")]
Features = Annotated[
    Path | None, typer.Option(metavar="CHART", help="A feature chart. Without one, write IPA.")
]
Sigma = Annotated[
    float | None, typer.Option(help="Of the prior; by default chosen by held-out likelihood.")
]
Tiers = Annotated[bool, typer.Option(help="Whether to look for tiers.")]


@contextmanager
def lines_of(path: Path) -> Iterator[None]:
    """A table's rows are labelled by line, so an error about a row can name the file's line."""
    try:
        yield
    except InputError as error:
        if str(error).startswith("row "):
            raise InputError(f"{path}, line {str(error).removeprefix('row ')}") from None
        raise


@app.command()
def fit(
    words: Words,
    output: Output,
    features: Features = None,
    constraints: Annotated[
        Path | None, typer.Option(help="Your own, one a line, as in: *[+back] [-back] on V")
    ] = None,
    learn: Annotated[
        int | None, typer.Option(help="The most constraints to add: 100, or 0 beside your own.")
    ] = None,
    tiers: Tiers = True,
    sigma: Sigma = None,
    types: Annotated[bool, typer.Option("--types", help="Count each word once.")] = False,
    ngram: Annotated[
        int | None, typer.Option(metavar="ORDER", help="Fit the n-gram baseline instead.")
    ] = None,
    seed: Seed = 0,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Learn constraints from a word list, or weigh your own. Ctrl-C keeps the grammar so far."""
    from wugsmith.data.files.text import read_lines
    from wugsmith.data.wordlists import read_words
    from wugsmith.stochastic.grammar.learning.inventories import given
    from wugsmith.stochastic.phonotactics import NgramPhonotactics, Phonotactics

    check_output(output, [words, features, constraints])
    table = read_words(words, encoding, columns=named_columns(column))
    if types:
        table = (table[table["count"] > 0] if "count" in table else table)[["word"]]
        table = table.drop_duplicates()
    if ngram is not None:
        if features or constraints or learn is not None or sigma is not None:
            raise InputError("--ngram has no use for a chart, constraints or a prior")
        with lines_of(words):
            NgramPhonotactics(ngram).fit(table).save(output)
        return
    interrupts.let_finish()
    own = (
        [line for line in read_lines(constraints, encoding) if line.strip()] if constraints else []
    )
    if constraints and not own:
        raise InputError(f"{constraints}: the file is empty")
    chart = given(features, encoding)
    model = Phonotactics(own, features=chart, learn=learn, tiers=tiers, sigma=sigma, seed=seed)
    with lines_of(words):
        model.fit(table).save(output)
    print_table(model.summary().reset_index(), as_json)
    note(f"log_likelihood {model.log_likelihood:.7g}, sigma {model.sigma:g}")


@app.command()
def score(
    model: Path,
    words: Words,
    violations: Annotated[
        bool, typer.Option("--violations", help="Add a column for each constraint.")
    ] = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Give each word its log probability: higher is better."""
    from wugsmith.data.wordlists import read_test_words
    from wugsmith.experiments.registry import load

    fitted = load(model, "phonotactics")
    if violations and not hasattr(fitted, "violations"):
        raise InputError(f"{model}: an n-gram model has no constraints to violate")
    table = read_test_words(words, encoding, named_columns(column))
    with lines_of(words):
        scored = table.assign(score=fitted.goodness(table))
        if violations:
            scored = scored.join(fitted.violations(table).set_axis(table.index))
    print_table(scored, as_json)


@app.command()
def evaluate(
    model: Path,
    words: Words,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Correlate scores with a column of ratings, or else give the words' mean loss in nats."""
    import wugsmith as ws
    from wugsmith.data.wordlists import read_words

    fitted = ws.load(model, "phonotactics")
    table = read_words(words, encoding, columns=named_columns(column))
    with lines_of(words):
        print_record(ws.eval.evaluate(fitted, table).summary(), as_json)


@app.command()
def sample(
    model: Path,
    n: Annotated[int, typer.Option("-n", help="How many words.")] = 20,
    low: Annotated[float, typer.Option(help="The least score.")] = -math.inf,
    high: Annotated[float, typer.Option(help="The greatest score.")] = 0.0,
    length: Annotated[int | None, typer.Option(help="The number of segments.")] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Invent nonce words, of any goodness or of a chosen one."""
    from wugsmith.experiments.registry import load

    fitted = load(model, "phonotactics")
    print_table(fitted.stimuli(n, low=low, high=high, length=length, seed=seed), as_json)
