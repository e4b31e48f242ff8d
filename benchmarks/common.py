"""What the benchmarks share: Markdown tables, and timed commands."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def cases():
    return Path(os.environ["WUGSMITH_DATA"]).resolve().parent / "cases"


def show(rows, digits=1, mean=False):
    """A table from a DataFrame, or from a mapping of each row's name to its cells."""
    table = rows.copy() if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows).T
    if mean:
        table.loc["**mean**"] = table.mean()
    print("| |", " | ".join(map(str, table)), "|\n|" + " --- |" * (table.shape[1] + 1))
    for name, row in table.iterrows():
        cells = (x if isinstance(x, str) else "" if pd.isna(x) else f"{x:,.{digits}f}" for x in row)
        print(f"| {name} |", " | ".join(cells), "|")
    print(flush=True)


def python(*arguments, out=os.devnull):
    """Run Python in a new process."""
    start = time.perf_counter()
    with Path(out).open("wb") as stream:
        child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=stream)
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - start, cpu, usage.ru_maxrss / 1024)


def command(*arguments, out=os.devnull):
    return python("-m", "wugsmith", *arguments, out=out)
