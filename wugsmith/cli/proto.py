"""`wugsmith proto`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from wugsmith.cli.common import (
    Encoding,
    Json,
    Output,
    Seed,
    check_output,
    group,
    note,
    print_record,
    print_table,
)
from wugsmith.cli.neural import Epochs, Width, neural_options
from wugsmith.errors import InputError

app = group("Reconstruct protoforms from cognate sets.")

Model = Annotated[Path, typer.Argument(help="From `proto fit`.")]
Sets = Annotated[Path, typer.Argument(metavar="INPUT", help="A wide table or a LingPy wordlist.")]
Ancestor = Annotated[str | None, typer.Option(help="The protolanguage's column or doculect.")]
IdColumn = Annotated[str | None, typer.Option("--id", help="The column that names each set.")]
Candidates = Annotated[int, typer.Option("-k", help="List the k likeliest forms.")]


@app.command()
def fit(
    train: Annotated[Path, typer.Argument(help="A wide table or a LingPy wordlist.")],
    output: Output,
    model: Annotated[
        str, typer.Option(help="correspondences, gru or transformer.")
    ] = "correspondences",
    dev: Annotated[Path | None, typer.Option(help="Held-out sets to choose settings by.")] = None,
    ancestor: Ancestor = None,
    id_column: IdColumn = None,
    epochs: Epochs = None,
    width: Width = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
) -> None:
    """Fit a model and save it."""
    check_output(output, [train, dev])
    from wugsmith.data.cognates.files import read_cognates
    from wugsmith.data.cognates.sets import daughters_of
    from wugsmith.experiments.registry import reconstructor

    fitted = reconstructor(model)(seed=seed, **neural_options(model, output, epochs, width))
    sets = read_cognates(train, ancestor, id_column=id_column, encoding=encoding)
    ancestor, daughters = sets.attrs["ancestor"], daughters_of(sets)
    note(f"reconstructing {ancestor} from {', '.join(daughters)}")
    held_out = dev and read_cognates(dev, ancestor, daughters=daughters, encoding=encoding)
    fitted.fit(sets, held_out).save(output)
    note(f"fitted {len(fitted.sets):,} sets; saved {output}")


@app.command()
def predict(
    model: Model,
    sets: Sets,
    k: Candidates = 1,
    rescale: Annotated[bool, typer.Option("--rescale", help="Make each list sum to 1.")] = False,
    id_column: IdColumn = None,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """List the likeliest protoforms of each set."""
    fitted = _load(model)
    table = fitted.predict(_read(sets, fitted, encoding, id_column), k, rescale)
    table = table[["id", "rank", "form", "probability"]]
    print_table(table.rename(columns={"form": "protoform"}), as_json)


@app.command()
def score(
    gold: Path,
    predicted: Annotated[Path, typer.Argument(help="From `proto predict`.")],
    ancestor: Ancestor = None,
    id_column: IdColumn = None,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Score predictions against gold protoforms."""
    from wugsmith.data.cognates.files import read_cognates, read_protoforms
    from wugsmith.eval import protoforms

    right = read_cognates(gold, ancestor, id_column=id_column, encoding=encoding)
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
    model: Model,
    sets: Sets,
    k: Candidates = 1,
    id_column: IdColumn = None,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Predict the reflexes that are missing from each set."""
    fitted = _load(model, "predict_reflexes")
    print_table(fitted.predict_reflexes(_read(sets, fitted, encoding, id_column), k), as_json)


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

    members = list(map(_load, models))
    combined = ensembles.ensemble(members, _read(dev, members[0], encoding), rerank)
    combined.save(output)
    print_table(combined.weights.reset_index())


def _load(path: Path, ability: str = "predict") -> Any:
    from wugsmith.experiments.registry import load

    model = load(path, "proto")
    if not hasattr(model, ability):
        raise InputError(f"{path}: this needs a model fitted with --model correspondences")
    return model


def _read(path: Path, model: Any, encoding: str, id_column: str | None = None) -> Any:
    from wugsmith.data.cognates.files import read_cognates

    return read_cognates(
        path, model.ancestor, id_column=id_column, daughters=model.daughters, encoding=encoding
    )
