"""The model file: a zip of `model.json`, `.npy` arrays and OpenFst machines, with no pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from wugsmith import limits
from wugsmith.data.files.table import StrPath
from wugsmith.data.files.writing import replacing
from wugsmith.errors import InputError
from wugsmith.version import __version__

FORMAT = 2
# A zip file has the name of its first member at this byte, and every release writes this one first.
_FIRST_NAME_AT, _FIRST_NAME = 30, b"model.json"


class MissingFunctionError(Exception):
    """A model needs the function with this name. That is no damage to its file."""


@dataclass(frozen=True)
class Archive:
    """A model's contents. `kind` names its class in the registry; `state` is plain JSON."""

    kind: str
    state: dict[str, Any]
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    machines: dict[str, bytes] = field(default_factory=dict)
    # Turns an inner archive into a model. `load` sets it, as only the registry knows every class.
    builder: Callable[["Archive"], Any] | None = None
    # A grammar's own functions, by name. They are never written, so `load` is given them again.
    functions: dict[str, Callable[..., Any]] = field(default_factory=dict)

    def function(self, name: str) -> Callable[..., Any]:
        """A function that the model needs."""
        if name not in self.functions:
            raise MissingFunctionError(name)
        return self.functions[name]

    def add(self, name: str, inner: "Archive") -> None:
        """Hold another model's contents."""
        self.state[name] = {"class": inner.kind, "state": inner.state}
        self.arrays.update({f"{name}/{key}": array for key, array in inner.arrays.items()})
        self.machines.update({f"{name}/{key}": fst for key, fst in inner.machines.items()})

    def part(self, name: str) -> "Archive":
        """What `add` was given."""

        def own(members: dict[str, Any]) -> dict[str, Any]:
            inside = (key for key in members if key.startswith(f"{name}/"))
            return {key.removeprefix(f"{name}/"): members[key] for key in inside}

        kind, state = self.state[name]["class"], self.state[name]["state"]
        return Archive(
            kind, state, own(self.arrays), own(self.machines), self.builder, self.functions
        )

    def build(self, name: str) -> Any:
        """The model in a part, whatever its class."""
        assert self.builder
        return self.builder(self.part(name))

    def write(self, path: StrPath) -> None:
        check_replaceable(path)
        header = {"wugsmith": __version__, "format": FORMAT, "class": self.kind}
        members = {"model.json": json.dumps({**header, "state": self.state}).encode()}
        for name, array in self.arrays.items():
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            members[f"{name}.npy"] = buffer.getvalue()
        members |= {f"{name}.fst": machine for name, machine in self.machines.items()}
        _check_size(path, sum(map(len, members.values())))
        with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
            for name, content in members.items():
                # A bare ZipInfo has a fixed date, so the same fit gives the same bytes.
                archive.writestr(zipfile.ZipInfo(name), content, _compression(content), 1)

    @classmethod
    def read(cls, path: StrPath) -> "Archive":
        try:
            with zipfile.ZipFile(path) as archive:
                _check_size(path, sum(member.file_size for member in archive.infolist()))
                header = json.loads(archive.read("model.json"))
                if header["format"] > FORMAT:
                    raise InputError(
                        f"{path}: this model has format {header['format']}, and this release "
                        f"reads up to {FORMAT}; upgrade wugsmith"
                    )
                found = cls(str(header["class"]), header["state"])
                for member in archive.namelist():
                    name, _, extension = member.rpartition(".")
                    if extension == "npy":
                        with archive.open(member) as stream:
                            found.arrays[name] = np.lib.format.read_array(stream)
                    elif extension == "fst":
                        found.machines[name] = archive.read(member)
                return found
        except InputError:
            raise
        except DAMAGE:
            raise damaged(path) from None


# What unpacking, or building a model from, a file that wugsmith did not write can raise.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    AttributeError,
    EOFError,
    LookupError,
    MemoryError,
    RuntimeError,
    TypeError,
    ValueError,
)


def check_replaceable(path: StrPath) -> None:
    """A model takes the place only of a model, even a damaged one, or of an empty file."""
    file = Path(path)
    if file.is_file() and file.stat().st_size:
        with file.open("rb") as stream:
            start = stream.read(_FIRST_NAME_AT + len(_FIRST_NAME))
        if not start.startswith(b"PK") or start[_FIRST_NAME_AT:] != _FIRST_NAME:
            raise InputError(
                f"{path}: this file is not a model, and would be overwritten; "
                "give the model a name of its own, such as model.wug"
            )


def damaged(path: StrPath) -> InputError:
    return InputError(f"{path}: this is not a wugsmith model, or it is damaged")


def _compression(content: bytes) -> int:
    """A network's weights hardly shrink, and deflating them would take most of a load."""
    sample = memoryview(content)[len(content) // 2 :][:65_536]
    shrinks = len(zlib.compress(sample, 1)) < 0.85 * len(sample)
    return zipfile.ZIP_DEFLATED if shrinks else zipfile.ZIP_STORED


def _check_size(path: StrPath, size: int) -> None:
    if size > limits.MODEL_BYTES:
        raise InputError(
            f"{path}: the model unpacks to {size:,} bytes, past the limit of {limits.MODEL_BYTES:,}"
        )
