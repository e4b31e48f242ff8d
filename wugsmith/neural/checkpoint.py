"""A run's state on disk, from which it goes on to the result it would have had unbroken."""

import hashlib
import time
import warnings
from pathlib import Path
from typing import Any, TypeVar

import jax
import numpy as np

from wugsmith.data.files.archive import Archive
from wugsmith.data.files.table import StrPath
from wugsmith.version import __version__

KIND = "neural/checkpoint"
SECONDS = 20  # Between writes.

T = TypeVar("T")


def to_arrays(tree: Any) -> dict[str, np.ndarray]:
    """Each array under its path, such as `encoder.0.forward.matrix`."""
    return {_name(path): np.asarray(leaf) for path, leaf in jax.tree.leaves_with_path(tree)}


def from_arrays(like: T, arrays: dict[str, np.ndarray]) -> T:
    def restore(path: Any, leaf: jax.Array) -> jax.Array:
        return jax.device_put(arrays[_name(path)].astype(leaf.dtype).reshape(leaf.shape))

    return jax.tree.map_with_path(restore, like)


def _name(path: Any) -> str:
    return jax.tree_util.keystr(path, simple=True, separator=".")


class Checkpoint:
    """`run` is a tree of all that the result depends on. Without a prefix, nothing is kept.

    The file is named by a hash of the run, so one with other data or settings never meets it.
    """

    def __init__(self, prefix: StrPath | None, run: Any) -> None:
        digest = hashlib.sha256()
        for leaf in jax.tree.leaves((__version__, run)):
            digest.update(leaf.tobytes() if hasattr(leaf, "tobytes") else repr(leaf).encode())
        self.path = Path(f"{prefix}.{digest.hexdigest()[:12]}.checkpoint") if prefix else None
        self.written = time.monotonic()

    def resume(self, start: T) -> tuple[T, int, list[Any]]:
        """The arrays, the number of epochs done, and the scores so far."""
        if self.path is None or not self.path.exists():
            return start, 0, []
        archive = Archive.read(self.path)
        epochs = archive.state["epochs"]
        warnings.warn(f"resuming from {self.path}, after epoch {epochs}", stacklevel=2)
        return from_arrays(start, archive.arrays), epochs, archive.state["history"]

    def keep(self, arrays: Any, epochs: int, history: list[Any]) -> None:
        if self.path and time.monotonic() - self.written >= SECONDS:
            state = {"epochs": epochs, "history": history}
            Archive(KIND, state, to_arrays(arrays)).write(self.path)
            self.written = time.monotonic()

    def discard(self) -> None:
        if self.path:
            self.path.unlink(missing_ok=True)
