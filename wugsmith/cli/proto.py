"""`wugsmith proto`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from wugsmith.cli.common import (
    Column,
    Encoding,
    Json,
    Output,
    Seed,
    check_model_output,
    check_output,
    group,
    named_columns,
    note,
    print_record,
    print_table,
)
from wugsmith.cli.neural import Epochs, Width, neural_options
from wugsmith.errors import InputError, quote

app = group("Reconstruct protoforms, and predict missing reflexes, from cognate sets.")

_TABLE = "A wide table, or a word list of LingPy or CLDF."
Model = Annotated[Path, typer.Argument(help="From `proto fit`.")]
Sets = Annotated[Path, typer.Argument(metavar="INPUT", help=_TABLE)]
Ancestor = Annotated[str | None, typer.Option(help="The protolanguage's column or doculect.")]
IdColumn = Annotated[str | None, typer.Option("--id", help="The column that names each set.")]
Candidates = Annotated[int, typer.Option("-k", help="List the k likeliest forms.")]


@app.command()
def fit(
    train: Annotated[Path, typer.Argument(help=_TABLE)],
    output: Output,
    model: Annotated[
        str, typer.Option(help="correspondences, gru or transformer.")
    ] = "correspondences",
    dev: Annotated[Path | None, typer.Option(help="Held-out sets to choose settings by.")] = None,
    ancestor: Ancestor = None,
    id_column: IdColumn = None,
    column: Column = None,
    epochs: Epochs = None,
    width: Width = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
) -> None:
    """Fit a model of protoforms and save it."""
    check_output(output, [train, dev])
    from wugsmith.data.cognates.sets import daughters_of
    from wugsmith.experiments.registry import reconstructor

    fitted = reconstructor(model)(seed=seed, **neural_options(model, output, epochs, width))
    sets = _with_ancestor(train, ancestor, encoding, id_column, column)
    ancestor, daughters = sets.attrs["ancestor"], daughters_of(sets)
    note(f"reconstructing {ancestor} from {', '.join(daughters)}")
    held_out = dev and _read(dev, ancestor, daughters, encoding, id_column, column)
    fitted.fit(sets, held_out).save(output)
    note(f"fitted {len(fitted.sets):,} sets; saved {output}")


@app.command()
def predict(
    model: Model,
    sets: Sets,
    k: Candidates = 1,
    rescale: Annotated[bool, typer.Option("--rescale", help="Make each list sum to 1.")] = False,
    id_column: IdColumn = None,
    column: Column = None,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """List the likeliest protoforms of each set."""
    fitted = _load(model, "protoforms")
    items = _read(sets, fitted.ancestor, fitted.daughters, encoding, id_column, column)
    table = fitted.predict(items, k, rescale=rescale)
    table = table[["id", "rank", "form", "probability"]]
    print_table(table.rename(columns={"form": "protoform"}), as_json)


@app.command()
def score(
    gold: Path,
    predicted: Annotated[Path, typer.Argument(help="From `proto predict`.")],
    ancestor: Ancestor = None,
    id_column: IdColumn = None,
    column: Column = None,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Score predictions against gold protoforms."""
    from wugsmith.data.cognates.files import read_protoforms
    from wugsmith.eval import protoforms

    right = _with_ancestor(gold, ancestor, encoding, id_column, column)
    summary = protoforms.score(right, read_protoforms(predicted, encoding)).summary()
    if summary["missing"]:
        note(f"note: {summary['missing']:,} gold sets have no prediction, and count as wrong")
    print_record(summary, as_json)


@app.command()
def correspondences(
    model: Model,
    language: Annotated[str | None, typer.Option(help="Only this daughter.")] = None,
    as_json: Json = False,
) -> None:
    """Print what each segment becomes in each daughter, and where."""
    print_table(_load(model, "correspondences").correspondences(language), as_json)


@app.command()
def reflexes(
    model: Annotated[Path, typer.Argument(help="From `proto fit` or `proto fill --save`.")],
    sets: Sets,
    k: Candidates = 1,
    id_column: IdColumn = None,
    column: Column = None,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Predict the reflexes that are missing from each set."""
    fitted = _load(model, "predict_reflexes")
    items = _read(sets, fitted.ancestor, fitted.daughters, encoding, id_column, column)
    print_table(fitted.predict_reflexes(items, k), as_json)


@app.command()
def fill(
    train: Annotated[Path, typer.Argument(help=f"{_TABLE} It needs no protoforms.")],
    test: Annotated[
        Path | None, typer.Argument(help="A table to fill instead, which is not learned from.")
    ] = None,
    k: Annotated[
        int | None, typer.Option("-k", help="List the k likeliest forms instead of the table.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Fill the empty cells too.")] = False,
    save: Annotated[
        Path | None,
        typer.Option(help="Keep the model, for `proto reflexes`.", callback=check_model_output),
    ] = None,
    column: Column = None,
    seed: Seed = 0,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Print the table with each ? replaced by a prediction from the other languages."""
    if save:
        check_output(save, [train, test])
    from wugsmith import limits
    from wugsmith.data.cognates.files import known_languages, open_cognates
    from wugsmith.data.cognates.sets import is_hole, segmented
    from wugsmith.stochastic.proto import ReflexPredictor

    limits.check_candidates(1 if k is None else k)
    columns = named_columns(column)
    known = open_cognates(train, columns, encoding)
    asked = open_cognates(test, columns, encoding, known.languages) if test else known
    names = known_languages(asked, asked.languages, known.languages)
    holes = asked.sets[asked.languages].map(is_hole).sum()
    if unknown := [language for language in holes.index[holes > 0] if language not in names]:
        raise InputError(f"{test}: {quote(unknown[0])} cannot be filled, as {train} lacks it")
    if not holes.any() and not everything:
        note(f"note: {test or train} has no ? to fill; --all fills the empty cells")

    items = asked.sets[["id", *names]].rename(columns=names)
    segmented(items, asked.match.table.error)  # A bad cell is refused by its line, and at once.
    note(f"learning from {', '.join(known.languages)}")
    model = ReflexPredictor(seed).fit(segmented(known.sets, known.match.table.error))
    if save:
        model.save(save)
    if k is None:
        filled = model.fill(items, everything).set_axis(["id", *names], axis=1)
        print_table(asked.rewritten(filled, everything), as_json)
    else:
        print_table(model.predict_reflexes(items, k, only_holes=not everything), as_json)


@app.command()
def ensemble(
    models: Annotated[list[Path], typer.Argument(help="From `proto fit`; one is reranked.")],
    output: Output,
    dev: Annotated[Path, typer.Option(help="Held-out sets to fit the weights on.")],
    rerank: Annotated[bool, typer.Option(help="Weigh how well reflexes are explained.")] = True,
    encoding: Encoding = "utf-8",
) -> None:
    """Combine models, rerank their candidates by the reflexes, and print the weights."""
    check_output(output, [*models, dev])
    from wugsmith.experiments import ensembles

    members = [_load(path, "protoforms") for path in models]
    held_out = _read(dev, members[0].ancestor, members[0].daughters, encoding)
    combined = ensembles.ensemble(members, held_out, rerank)
    combined.save(output)
    print_table(combined.weights.reset_index())


def _load(path: Path, ability: str) -> Any:
    from wugsmith.experiments.registry import load

    model = load(path, "proto")
    if not hasattr(model, ability):
        option = "" if ability == "protoforms" else " --model correspondences"
        raise InputError(f"{path}: this needs a model from `proto fit{option}`")
    return model


def _read(
    path: Path,
    ancestor: str | None,
    daughters: list[str] | None,
    encoding: str,
    id_column: str | None = None,
    column: list[str] | None = None,
) -> Any:
    from wugsmith.data.cognates.files import read_cognates

    columns = named_columns(column)
    return read_cognates(
        path, ancestor, id_column=id_column, daughters=daughters, columns=columns, encoding=encoding
    )


def _with_ancestor(
    path: Path, ancestor: str | None, encoding: str, id_column: str | None, column: list[str] | None
) -> Any:
    sets = _read(path, ancestor, None, encoding, id_column, column)
    if "form" not in sets:
        raise InputError(
            f"{path}: nothing says which language is the ancestor. Name one of "
            f"{', '.join(sets.columns[1:])} with --ancestor; or, if none is, predict missing "
            "reflexes with `wugsmith proto fill`"
        )
    return sets
