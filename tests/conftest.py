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
        capsys.readouterr()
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


@pytest.fixture
def toy_world(monkeypatch):
    """Invented languages in the place of Glottolog, WALS and Grambank."""
    from wugsmith.data import catalogue
    from wugsmith.data.typology import directory, sources

    rng, names = random.Random(0), [f"Lang{letter}" for letter in "abcdefghijkl"]
    codes = [f"lang10{n:02}" for n in range(12)]
    families = ["fami1000"] * 8 + ["fami1001"] * 3 + [""]
    areas = ["Africa", "Eurasia"] * 6
    rows = [
        (code, name, f"q{name[-1]}a", "language", family, "", area)
        for code, name, family, area in zip(codes, names, families, areas, strict=True)
    ]
    rows += [
        (f"fami100{n}", name, "", "family", "", "", "") for n, name in enumerate(["Big", "Small"])
    ]
    rows += [("dial1000", "Upper Langa", "", "dialect", "fami1000", codes[0], "Africa")]
    columns = ["ID", "Name", "ISO639P3code", "Level", "Family_ID", "Language_ID", "Macroarea"]
    features = {f"F{n}": rng.choices("0011?", k=12) for n in range(20)}
    tables = {
        ("glottolog", "languages"): pd.DataFrame(rows, columns=columns),
        ("wals", "languages"): pd.DataFrame(
            {"Glottocode": codes[:2], "Name": "Twin", "Genus": "G"}
        ),
        ("grambank", "values"): pd.DataFrame({"Lang_ID": codes, **features}),
        ("grambank", "frame"): pd.DataFrame({"language": codes}),
    }
    load = catalogue.load
    monkeypatch.setattr(
        catalogue, "load", lambda *key: tables[key[::2]] if key[1] == "world" else load(*key)
    )

    def forget():
        for value in [*vars(directory).values(), *vars(sources).values()]:
            getattr(value, "cache_clear", lambda: None)()

    forget()
    yield codes
    forget()
