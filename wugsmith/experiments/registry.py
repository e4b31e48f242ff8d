"""Every class of saved model, and `load`."""

from pkgutil import resolve_name
from typing import Any

from wugsmith.data.archive import DAMAGE, Archive, damaged
from wugsmith.data.table import StrPath
from wugsmith.errors import InputError, quote

# Names in model files never change. Each class has a `from_archive`, and loads only when used.
MODELS: dict[str, str] = {}


def load(path: StrPath, task: str | None = None) -> Any:
    """Open a saved model. With `task`, refuse a model that was made for another one."""
    archive = Archive.read(path)
    if archive.kind not in MODELS:
        raise InputError(f"{path}: this release has no model of class {quote(archive.kind)}")
    made_for = archive.kind.partition("/")[0]
    if task not in (None, made_for):
        raise InputError(f"{path}: this model is for `wugsmith {made_for}`, not `wugsmith {task}`")
    model_class = resolve_name(MODELS[archive.kind])
    try:
        return model_class.from_archive(archive)
    except DAMAGE:
        raise damaged(path) from None
