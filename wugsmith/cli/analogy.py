"""`wugsmith analogy`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from wugsmith.cli.common import (
    Column,
    Encoding,
    Json,
    Seed,
    group,
    named_columns,
    note,
    print_record,
    print_table,
)

app = group("Build, solve and check analogies such as cat:cats::dog:dogs.")

Model = Annotated[Path | None, typer.Option(help="From `inflect fit`. By default there is none.")]
Quadruples = Annotated[Path, typer.Argument(help="Four words a line.")]
Vocabulary = Annotated[
    list[Path] | None, typer.Option(help="Answer only with the words of this list or table.")
]
Central = Annotated[
    Literal["holds", "undefined", "forbidden"], typer.Option(help="Whether B and C may swap.")
]


@app.command()
def solve(
    questions: Annotated[Path, typer.Argument(help="Three words a line.")],
    model: Model = None,
    k: Annotated[int, typer.Option("-k", help="List the k likeliest solutions.")] = 1,
    vocabulary: Vocabulary = None,
    rescale: Annotated[bool, typer.Option("--rescale", help="Make each list sum to 1.")] = False,
    as_json: Json = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Solve each A:B::C:?"""
    from wugsmith.data.analogies.files import read_analogies

    asked = read_analogies(questions, 3, encoding, columns=named_columns(column))
    found = _solver(model, vocabulary, encoding).predict(asked, k, rescale=rescale)
    if len(unsolved := asked.index.difference(found.index)):
        note(f"note: {len(unsolved):,} questions have no solution, first on line {unsolved[0]}")
    print_table(found, as_json)


@app.command()
def check(
    quadruples: Quadruples,
    model: Model = None,
    as_json: Json = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """The probability that each A:B::C:D is an analogy."""
    from wugsmith.data.analogies.files import read_analogies

    asked = read_analogies(quadruples, 4, encoding, columns=named_columns(column))
    print_table(_solver(model, None, encoding).check(asked), as_json)


@app.command()
def score(
    analogies: Quadruples,
    model: Model = None,
    vocabulary: Vocabulary = None,
    detect: Annotated[bool, typer.Option("--detect", help="Score checking, not solving.")] = False,
    central: Central = "holds",
    as_json: Json = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score the solver on every form of some true analogies."""
    from wugsmith.data.analogies.files import read_analogies
    from wugsmith.eval.tasks.analogy import detection, solving

    gold = read_analogies(analogies, 4, encoding, columns=named_columns(column))
    scores = (detection if detect else solving)(_solver(model, vocabulary, encoding), gold, central)
    print_record(scores.summary(), as_json)


@app.command()
def build(
    file: Annotated[Path, typer.Argument(help="A UniMorph file.")],
    other: Annotated[Path | None, typer.Option(help="Take C and D from this file.")] = None,
    sample: Annotated[int | None, typer.Option(help="Draw so many at random.")] = None,
    trivial: Annotated[bool, typer.Option(help="Pair each row with itself too.")] = True,
    count: Annotated[bool, typer.Option("--count", help="Only count the analogies.")] = False,
    seed: Seed = 0,
    as_json: Json = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """List the analogies between rows with the same tags."""
    from wugsmith.data.analogies.dataset import Analogies
    from wugsmith.data.inflection.unimorph import read_unimorph

    columns = named_columns(column)
    second = other and read_unimorph(other, encoding, columns=columns)
    data = Analogies(read_unimorph(file, encoding, columns=columns), second, trivial=trivial)
    if count or (as_json and sample is None):
        sizes = {"features": len(data.features), "words": len(data.vocabulary)}
        print_record({"analogies": len(data), "rows": len(data.rows), **sizes}, as_json)
    elif sample is not None:
        print_table(data.sample(sample, seed), as_json)
    else:
        print_table(data.table([]))
        for positions in data.chunks(50_000):
            print_table(data.table(positions), header=False)


def _solver(model: Path | None, vocabulary: list[Path] | None, encoding: str) -> Any:
    from wugsmith.data.inflection.unimorph import read_words
    from wugsmith.experiments.registry import load
    from wugsmith.stochastic.analogy import AnalogySolver

    words = [w for path in vocabulary or [] for w in read_words(path, encoding, True)]
    loaded = model and load(model, "inflect", "analogy")
    if isinstance(loaded, AnalogySolver):
        return loaded.retrieving(words) if words else loaded
    return AnalogySolver(loaded, words or None)
