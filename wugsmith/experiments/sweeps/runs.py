"""One run: all that a worker needs for it, and the record that it sends back."""

import hashlib
import inspect
import json
import os
import time
from dataclasses import dataclass, field
from functools import cached_property, partial
from numbers import Real
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from wugsmith.errors import InputError
from wugsmith.experiments.sweeps.tasks import TASKS
from wugsmith.version import __version__

FORMAT = 1
LABELS = ("task", "data", "language", "trained_on", "tested_on", "model", "settings", "seed")
_EXAMPLES = 10

Record = dict[str, Any]


@dataclass(frozen=True)
class File:
    """It travels with its run, so that workers need no shared disk."""

    name: str
    content: bytes
    reader: str

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def read(self) -> Any:
        with TemporaryDirectory() as folder:
            (path := Path(folder, f"data{Path(self.name).suffix}")).write_bytes(self.content)
            try:
                return resolve_name(self.reader)(path)
            except InputError as error:
                raise InputError(str(error).replace(str(path), self.name)) from None


@dataclass(frozen=True)
class Run:
    task: str
    data: str
    language: str
    trained_on: str
    tested_on: str
    model: str
    settings: dict[str, Any]
    seed: int
    files: dict[str, File]
    splits: dict[str, str] = field(default_factory=dict)  # Those that the sweep file named.

    @property
    def labels(self) -> Record:
        """Another test split is other data. Any other split counts as a setting."""
        settings = self.splits | self.settings
        data = f"{self.data} {settings.pop('test', '')}".strip()
        shown = " ".join(f"{name}={_shown(value)}" for name, value in sorted(settings.items()))
        return {name: getattr(self, name) for name in LABELS} | {"data": data, "settings": shown}

    @cached_property
    def id(self) -> str:
        """It changes with the labels, the contents of the files and the version, and no more."""
        digests = {role: file.digest for role, file in self.files.items()}
        return hashlib.sha256(
            json.dumps([self.labels, digests, __version__], sort_keys=True).encode()
        ).hexdigest()[:16]

    def prepared(self) -> tuple[Any, dict[str, Any]]:
        """A function that makes the model, and the task's own settings."""
        task, settings = TASKS[self.task], dict(self.settings)
        own, theirs = (inspect.signature(of).parameters for of in (task.run, task.make))
        for name in settings.keys() & {*own, *theirs}:
            try:
                settings[name] = msgspec.convert(settings[name], {**theirs, **own}[name].annotation)
            except msgspec.ValidationError as error:
                raise InputError(f"the setting {name}: {error}") from None
        keywords = [name for name, of in own.items() if of.kind is of.KEYWORD_ONLY]
        taken = {name: settings.pop(name) for name in keywords if name in settings}
        return partial(task.make, self.model, seed=self.seed, **settings), taken

    def record(self, **fields: Any) -> Record:
        return {"format": FORMAT, "run": self.id, **self.labels, **fields}

    def failure(self, error: BaseException) -> Record:
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return self.record(status="failed", error=" ".join(str(cause).split()))


def execute(run: Run) -> Record:
    # Left to itself, JAX reserves three quarters of a GPU in each worker.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    try:
        return _result(run)
    except Exception as error:
        return run.failure(error)


def _result(run: Run) -> Record:
    began, (make, own) = time.perf_counter(), run.prepared()
    data = {role: file.read() for role, file in run.files.items()}
    outcome = TASKS[run.task].run(data, make, run.seed, **own)
    errors = outcome.errors.sample(min(_EXAMPLES, len(outcome.errors)), random_state=0)
    return run.record(
        status="done",
        seconds=time.perf_counter() - began,
        metrics={name: float(x) for name, x in outcome.summary.items() if isinstance(x, Real)},
        signature=outcome.summary["signature"],
        items=outcome.items.to_dict("list"),
        examples=errors.to_dict("records"),
    )


def _shown(value: Any) -> str:
    return (
        value if isinstance(value, str) else json.dumps(value, default=str, separators=(",", ":"))
    )
