"""The sweep file. All of it is checked, and its data read, before any run starts."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import msgspec

from wugsmith import limits
from wugsmith.data import catalogue
from wugsmith.data.files.text import StrPath, check_size, read_text
from wugsmith.errors import InputError, choose, quote
from wugsmith.experiments.sweeps.runs import File, Run
from wugsmith.experiments.sweeps.tasks import TASKS

_SOME = msgspec.Meta(min_length=1)
Seeds = Annotated[list[Annotated[int, msgspec.Meta(ge=0, lt=2**32)]], _SOME]
Names = Annotated[list[str], _SOME]


class Job(msgspec.Struct, forbid_unknown_fields=True):
    task: str
    models: Names
    data: str | None = None  # In the catalogue; or with `files`, just a name.
    languages: Names | None = None
    splits: dict[str, str] = {}
    files: dict[str, dict[str, str]] = {}
    grid: dict[str, Any] = {}
    seeds: Seeds | None = None
    cross: bool = False


class Config(msgspec.Struct, forbid_unknown_fields=True):
    job: Annotated[list[Job], _SOME]
    seeds: Seeds = msgspec.field(default_factory=lambda: [0])
    output: str | None = None


@dataclass(frozen=True)
class Domain:
    language: str
    files: dict[str, File]


def read_sweep(path: StrPath) -> tuple[list[Run], Path]:
    """The runs, and the folder for their results. Paths are relative to the file."""
    path, text = Path(path), read_text(path)
    try:
        config = msgspec.toml.decode(re.sub(r"\r\n?", "\n", text), type=Config)
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {error}") from None
    runs: dict[tuple[Any, ...], Run] = {}
    for number, job in enumerate(config.job, 1):
        try:
            for run in _runs(job, job.seeds or config.seeds, path.parent, len(runs)):
                if runs.setdefault(tuple(run.labels.values()), run).id != run.id:
                    raise InputError("an earlier job has these names for other files; set `data`")
        except InputError as error:
            raise InputError(f"{path}, job {number}: {error}") from None
    return list(runs.values()), path.parent / (config.output or f"{path.stem}-results")


def _runs(job: Job, seeds: list[int], folder: Path, earlier: int) -> Iterator[Run]:
    task = choose(TASKS, job.task, "task")
    grid = {name: own if isinstance(own, list) else [own] for name, own in job.grid.items()}
    names = job.languages or list(job.files or _dataset(job).files)
    size = len(job.models) * len(seeds) * len(names) ** (1 + job.cross)
    size *= math.prod(map(len, grid.values()))
    if not size:
        raise InputError("a setting of the grid has no values")
    if earlier + size > limits.SWEEP_RUNS:
        raise InputError(f"{earlier + size:,} runs are past the limit of {limits.SWEEP_RUNS:,}")
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    for model, settings in product(job.models, points):
        try:
            Run(job.task, "", "", "", "", model, settings, 0, {}).prepared()[0]()
        except TypeError as error:
            raise InputError(
                f"{quote(model)} cannot take these settings ({str(error).rpartition('() ')[2]}); "
                "models that differ in their settings need a job each"
            ) from None

    domains = {name: _domain(job, name, folder) for name in names}
    for name, domain in domains.items():
        if lacking := [
            role for role in (*task.required, *["test"] * job.cross) if role not in domain.files
        ]:
            raise InputError(f"{quote(name)} has no {lacking[0]} file")
    pairs = product(names, names) if job.cross else zip(names, names, strict=True)
    for (first, second), model, settings, seed in product(pairs, job.models, points, seeds):
        files = domains[first].files | (
            {"test": domains[second].files["test"]} if job.cross else {}
        )
        labels = job.task, job.data or "files", domains[second].language, first, second
        yield Run(*labels, model, settings, seed, files, job.splits)


def _dataset(job: Job) -> catalogue.Dataset:
    if not job.data:
        raise InputError("name a data set with `data`, or give `files`")
    return catalogue.dataset(job.data)


def _domain(job: Job, name: str, folder: Path) -> Domain:
    task, files = TASKS[job.task], {}

    def reader(role: str) -> str:
        return "wugsmith.data." + choose(task.readers, role, f"role of a file in {job.task}")

    if job.files:
        if job.splits:
            raise InputError("`splits` is for data sets of the catalogue, and not for `files`")
        paths = dict(choose(job.files, name, "name under `files`"))
        language = paths.pop("language", name)
        for role, own in paths.items():
            if not (path := folder / own).is_file():
                raise InputError(f"{path}: there is no such file")
            (file := _file(path, reader(role))).read()
            files[role] = file
        return Domain(language, files)

    entry = _dataset(job)
    usual = {role: role for role in ("train", "test") if role in entry.splits(name)}
    for role, split in (usual | job.splits).items():
        # The catalogue knows formats that users' files do not have.
        wanted, its = reader(role), entry.file(name, split).get("reader", entry.reader)
        if its != wanted and not (job.task == "proto" and "cognate" in its):
            raise InputError(f"{entry.name} {name} {split} is not data for {job.task}")
        files[role] = _file(entry.fetch(name, split), its)
    return Domain(entry.language_of(name), files)


def _file(path: Path, reader: str) -> File:
    check_size(path, path.stat().st_size)
    return File(str(path), path.read_bytes(), reader)
