import os
import random
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

from wugsmith.cli import main


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data. Tests that ask for it skip where there is none."""
    folder = os.environ.get("WUGSMITH_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the public data: set WUGSMITH_DATA to the folder that holds it")
    return Path(folder).resolve()


@pytest.fixture
def write(tmp_path):
    """Save text or bytes exactly as given, and return the path."""

    def write(content, name="file.tsv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [line.split("\t") for line in self.out.splitlines()]


@pytest.fixture
def run(capsys):
    """Run a `wugsmith` command in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Finished(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def family():
    """Simulated cognate sets. Each daughter loses a contrast that the others keep."""
    rng = random.Random(0)
    syllables = [f"{c} {v}" for c in "ptkbdms" for v in "aeiou"]
    words = [" ".join(rng.choices(syllables, k=rng.choice([2, 3]))) for _ in range(260)]
    laws = {
        "North": [("k(?= [ie])", "t͡ʃ"), ("e", "i"), ("o", "u")],
        "South": [("(?<= )p", "b"), ("(?<= )t", "d")],
        "East": [("p", "f"), (" [aeiou]$", "")],
    }
    table = pd.DataFrame({"id": list(map(str, range(len(words)))), "form": words})
    for language, changes in laws.items():
        table[language] = table.form
        for old, new in changes:
            table[language] = [re.sub(old, new, word) for word in table[language]]
    table.loc[:199:7, "East"] = ""
    return table
