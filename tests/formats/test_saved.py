"""Files that earlier releases wrote must open, and say what they said then."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data.children.files import read_lexicon
from wugsmith.data.files.archive import Archive
from wugsmith.experiments.registry import MODELS
from wugsmith.stochastic.inflection.cells import examples_of
from wugsmith.stochastic.inflection.edit import fitting, storage

HERE = Path(__file__).parent
# What 0.1.0 predicted with its files. Later files have this in their own JSON.
FORMS = json.loads((HERE / "1" / "forms.json").read_text(encoding="utf-8"))


@pytest.fixture
def refits(monkeypatch):
    """The settings of each edit transducer that gets fitted again."""
    calls, fit = [], fitting.fit

    def spy(examples, settings):
        calls.append(settings)
        return fit(examples, settings)

    monkeypatch.setattr(fitting, "fit", spy)
    return calls


@pytest.mark.filterwarnings("ignore:this model of wugsmith 0.1.0 also learnt")
@pytest.mark.parametrize("path", sorted(HERE.glob("*/*.wug")), ids=lambda path: path.stem)
def test_model(path, refits):
    then = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    found = ws.load(path).predict(pd.DataFrame(then["items"]))
    forms = then.get("forms") or FORMS[path.stem]
    assert found[list(forms)].to_dict("list") == forms
    tolerance = 0.02 if refits else 1e-3
    assert found.probability.tolist() == pytest.approx(then["probability"], rel=tolerance)


def test_the_edit_transducers_features_have_the_version_that_they_claim(refits):
    """If this or its file's `test_model` fails, raise FEATURES_VERSION and run `make.py`."""
    [path] = HERE.glob(f"*/edit-features-{storage.FEATURES_VERSION}.wug")
    ws.load(path)
    assert not refits


def test_an_edit_transducer_of_the_first_release_keeps_its_settings(refits):
    archive = Archive.read(HERE / "1" / "edit-tuned.wug")
    assert ws.EditTransducer.from_archive(archive).extras == ["synthetic"]
    archive.state["blend"]["length"] *= 1.4  # As calibration did.
    ws.EditTransducer.from_archive(archive)
    assert refits == [
        fitting.Settings(seed=3, invents_stems=True, sharpness=sharpness) for sharpness in (1, 1.4)
    ]


def test_transfer_rows_that_the_first_release_did_not_save_are_named():
    with pytest.warns(UserWarning, match="related language"):
        assert ws.load(HERE / "1" / "edit-transfer.wug").extras == ["synthetic"]


def holder_of_edit_transducers(kind):
    """A model, and items to ask it."""
    stems = ["kata", "pilo", "mesu", "tori", "sana", "kivi"]
    ends = {"N;PL": "t", "N;GEN": "n", "N;ESS(PL)": "ina"}
    rows = pd.DataFrame(
        [(stem, tags, stem + end) for stem in stems for tags, end in ends.items()],
        columns=["lemma", "tags", "form"],
    )
    if kind == "child":
        lexicon = read_lexicon(ws.data.sample("children_lexicon"))[:40]
        return ws.NoisyRetrieval("edit").fit(lexicon), lexicon[["lemma", "case"]][:3]
    if kind == "reinflector":
        sources = rows.rename(columns={"form": "source"})[["lemma", "source"]]
        pairs = sources.merge(rows).drop(columns="lemma")
        return ws.Reinflector().fit([rows, pairs]), pairs[:3].assign(source="lumit")
    model = ws.EditTransducer(5).fit(rows[:2])
    borrowed = examples_of(rows[9:].to_numpy().tolist())
    model._settings = replace(model._settings, borrowed=borrowed, sharpness=1.4)
    model._transducer = fitting.fit(examples_of(model.rows), model._settings)
    assert "transfer" in model.extras
    if kind == "ensemble":
        model = ws.ensemble([model, ws.AffixTransducer().fit(rows)])
    return model, rows[:3].assign(lemma="lumi")


@pytest.mark.parametrize("kind", ["edit", "ensemble", "reinflector", "child"])
def test_other_features_mean_a_refit_with_the_same_settings(kind, tmp_path, monkeypatch, refits):
    model, items = holder_of_edit_transducers(kind)
    model.save(tmp_path / "old.wug")
    monkeypatch.setattr(storage, "FEATURES_VERSION", storage.FEATURES_VERSION + 1)
    refits.clear()
    refitted = ws.load(tmp_path / "old.wug")
    assert refits
    pd.testing.assert_frame_equal(refitted.predict(items, 3), model.predict(items, 3))
    refitted.save(tmp_path / "new.wug")
    refits.clear()
    ws.load(tmp_path / "new.wug")
    assert not refits


def test_every_class_has_a_file():
    assert {Archive.read(path).kind for path in HERE.glob("*/*.wug")} == set(MODELS)


def test_sweep(tmp_path, toy_world, monkeypatch):
    for module in ("runs", "results"):  # The folder is of 0.1.0, whatever this checkout says.
        monkeypatch.setattr(f"wugsmith.experiments.sweeps.{module}.__version__", "9.9")
    folder = shutil.copytree(HERE / "1" / "sweep", tmp_path / "sweep") / "results"
    before = {path.name: path.read_bytes() for path in folder.glob("runs/*")}
    table = (folder / "results.tsv").read_bytes()
    assert ws.sweep(folder.parent / "sweep.toml").attrs["done"] == 1
    after = {path.name: path.read_bytes() for path in folder.glob("runs/*")}
    assert before.items() < after.items()
    assert (folder / "results-0.1.0.tsv").read_bytes() == table
    ws.report(folder / "results-0.1.0.tsv", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "0.500 [" in page
    assert "oxen" in page
