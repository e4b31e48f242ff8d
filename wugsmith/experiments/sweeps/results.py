"""A folder of results: a JSON file for each run, and `results.tsv`, with a row for each metric."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

import pandas as pd

from wugsmith.data.files.roles import Kind, Role
from wugsmith.data.files.table import StrPath
from wugsmith.data.files.writing import replacing, write_tsv
from wugsmith.errors import InputError, quote
from wugsmith.experiments.sweeps.runs import FORMAT, LABELS, Record
from wugsmith.version import __version__

COLUMNS = [*LABELS, "metric", "value", "signature", "status", "error", "run"]
TABLE = "results.tsv"
_FIELDS = {"done": ["seconds", "metrics", "signature", "items", "examples"], "failed": ["error"]}


@dataclass(frozen=True)
class Results:
    folder: Path

    def create(self) -> None:
        if (self.folder / TABLE).exists() and not (self.folder / "runs").is_dir():
            raise InputError(f"{self.folder / TABLE}: no sweep wrote this; name another folder")
        (self.folder / "runs").mkdir(parents=True, exist_ok=True)
        self._keep_earlier_table()

    def record(self, run: str) -> Record | None:
        if not run.isalnum() or not (path := self._path(run)).exists():
            return None
        try:
            record = json.loads(path.read_bytes())
            is_newer = record["format"] > FORMAT
            if not is_newer:
                itemgetter(*LABELS, "run", *_FIELDS[record["status"]])(record)
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{path}: this is damaged; remove it to do its run again") from None
        if is_newer:
            raise InputError(f"{path}: this has format {record['format']}; upgrade wugsmith")
        return record

    def is_done(self, run: str) -> bool:
        """Whether this version has done the run. A cluster's worker may have had another."""
        record = self.record(run) or {}
        return record.get("status") == "done" and _version(record["signature"]) == __version__

    def save(self, record: Record) -> None:
        with replacing(self._path(record["run"])) as stream:
            stream.write(json.dumps(record).encode())

    def write_table(self, runs: Iterable[str]) -> pd.DataFrame:
        rows = [
            {"signature": "", "error": "", **record, "metric": metric, "value": value}
            for record in filter(None, map(self.record, runs))
            for metric, value in record.get("metrics", {"": float("nan")}).items()
        ]
        table = pd.DataFrame(rows, columns=COLUMNS)
        if rows:
            write_tsv(table, self.folder / TABLE)
        return table

    def _keep_earlier_table(self) -> None:
        """Copy a table that another version wrote to `results-VERSION.tsv`."""
        if (table := self.folder / TABLE).exists():
            content = table.read_bytes()
            version = _version(content.decode(errors="replace"))
            if version not in (None, __version__):
                with replacing(self.folder / f"results-{version}.tsv") as stream:
                    stream.write(content)

    def _path(self, run: str) -> Path:
        return self.folder / "runs" / f"{run}.json"


def _version(text: str) -> str | None:
    """The version in the first signature of a text."""
    found = re.search(r"\|version:([\w.+]+)", text)
    return found[1] if found else None


def read_results(path: StrPath, encoding: str = "utf-8") -> pd.DataFrame:
    """Read the table of a sweep.

    Args:
        path: The sweep's folder, or a table with `language`, `model`, `metric` and `value`.
        encoding: Of a text file without a byte-order mark.

    Returns:
        A row for each metric of each run.

    Raises:
        InputError: A column is missing, or a seed or a value is not a number.
    """
    path = Path(path, TABLE) if Path(path).is_dir() else Path(path)
    needed = ["language", "model", "metric", "value"]
    found = Kind("a table of results", list(map(Role, COLUMNS)), [needed]).read(
        path, None, encoding
    )
    table, rows = found.table, found.rows.reindex(columns=COLUMNS, fill_value="")
    for line in rows.index[(rows.language == "") | (rows.model == "")]:
        raise table.error(line, "expected a language and a model")
    for line, seed in rows.seed[~rows.seed.str.fullmatch("[0-9]{0,10}")].items():
        raise table.error(line, f"expected a seed, found {quote(seed)}")
    rows["seed"] = rows.seed.replace("", "0").astype(int)
    rows["value"] = [
        float(cell or "nan") if cell in ("", "nan", "inf", "-inf") else table.number(cell, line)
        for line, cell in rows.value.items()
    ]
    rows.attrs["folder"] = str(path.parent)
    return rows.reset_index(drop=True)
