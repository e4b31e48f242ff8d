"""What the benchmarks share: Markdown tables, and timed commands."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd

# A process's peak memory starts at its parent's size, so a small one stands between.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[2:], stdout=open(sys.argv[1], "wb"))
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(code, time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    messages: str


def cases():
    return Path(os.environ["WUGSMITH_DATA"]).resolve().parent / "cases"


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def show(rows, digits=1, mean=False):
    """A table, from each row's name to its cells by column."""
    table = pd.DataFrame(rows).T
    if mean:
        table.loc["**mean**"] = table.mean()
    header("", *table)
    for name, *cells in table.itertuples():
        row(name, *(x if isinstance(x, str) else f"{x:,.{digits}f}" for x in cells))


def python(*arguments, out=os.devnull, status=0, **variables):
    """Run Python in a new process, with some more environment variables."""
    line = [sys.executable, "-S", "-c", LAUNCHER, out, sys.executable, *arguments]
    finished = subprocess.run(
        list(map(str, line)), capture_output=True, text=True, env=os.environ | variables
    )
    code, *cost = map(float, finished.stdout.split())
    assert code == status, finished.stderr
    return Cost(*cost, finished.stderr)


def command(*arguments, **options):
    return python("-m", "wugsmith", *arguments, **options)


def seconds_to_stop(arguments, after):
    """How long a command goes on after a Ctrl-C, which comes so many seconds after its start."""
    process = subprocess.Popen(
        [sys.executable, "-m", "wugsmith", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell's & ignores it.
    )
    time.sleep(after)
    start = time.perf_counter()
    process.send_signal(signal.SIGINT)
    process.wait()
    return time.perf_counter() - start
