"""The options that only neural models take."""

from pathlib import Path
from typing import Annotated, Any

import typer

from wugsmith.errors import InputError

Epochs = Annotated[int | None, typer.Option(help="Neural models: passes over the data.")]
Width = Annotated[int | None, typer.Option(help="Neural models: the size of their vectors.")]


def neural_options(model: str, output: Path, epochs: int | None, width: int | None) -> Any:
    """Keywords for the model's class. A neural one keeps a checkpoint beside its output."""
    given = {name: v for name, v in {"epochs": epochs, "width": width}.items() if v is not None}
    if model in ("gru", "transformer"):
        return given | {"checkpoint": output}
    if given:
        raise InputError(f"--{min(given)} needs --model gru or --model transformer")
    return {}
