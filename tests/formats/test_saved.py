"""Files that earlier releases wrote must open, and say what they said then."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data.files.archive import FORMAT, Archive
from wugsmith.experiments.registry import MODELS

HERE = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(HERE.glob("*/*.wug")), ids=lambda path: path.stem)
def test_model(path):
    then = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    found = ws.load(path).predict(pd.DataFrame(then["items"]))
    assert found.probability.tolist() == pytest.approx(then["probability"], rel=1e-3)


def test_every_class_has_a_file():
    assert {Archive.read(path).kind for path in HERE.glob(f"{FORMAT}/*.wug")} == set(MODELS)


def test_sweep(tmp_path, toy_world):
    folder = shutil.copytree(HERE / "1" / "sweep", tmp_path / "sweep")
    assert ws.sweep(folder / "sweep.toml").attrs["done"] == 0
    ws.report(folder / "results", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "0.500 [" in page
    assert "oxen" in page
