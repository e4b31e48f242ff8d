import pytest

import wugsmith as ws

SWEEP = """
seeds = [0, 1]

[[job]]
task = "inflect"
models = ["affix"]
grid = { size = [20, 60, 200] }
files.qaa = { train = "train.tsv", test = "test.tsv" }
"""


@pytest.fixture
def config(tmp_path, write):
    """Writes a sweep file beside some data, with changes to its text."""
    train, _, test = ws.data.split_by_lemma(ws.data.read_unimorph(ws.data.sample("spanish_verbs")))
    ws.data.write_tsv(train, tmp_path / "train.tsv")
    ws.data.write_tsv(test, tmp_path / "test.tsv")
    return lambda old="", new="", more="": write(SWEEP.replace(old, new) + more, "sweep.toml")
