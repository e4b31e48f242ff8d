"""Every registered model, as its tiny saved file, through the interface that all share."""

import json
import math
import pickle
import pkgutil
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data.files.archive import FORMAT, Archive
from wugsmith.eval.tasks.reflexes import CognateTask
from wugsmith.experiments.registry import MODELS
from wugsmith.fst.lattice import log_total
from wugsmith.model import Model
from wugsmith.stochastic.grammar import Change, Gen, Ident, Inventory, Markedness

FORMATS = Path(__file__).with_name("formats")
# Those of the current format, and one older file for each class that has none there.
FILES = {Archive.read(path).kind: path for path in sorted(FORMATS.glob("*/*.wug"))}
FILES["inflect/edit"] = max(FORMATS.glob("*/edit-features-*.wug"))  # It opens without a refit.
del FILES["gapping/resolver"]  # It labels spans, and lists no strings.
PATHS = sorted({*FILES.values(), *FORMATS.glob(f"{FORMAT}/*.wug")})
K = 3

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
every_model = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)


@cache
def saved(path):
    """The model, some items, and its lists for them."""
    items = pd.DataFrame(json.loads(path.with_suffix(".json").read_bytes())["items"])
    items.index = [f"row {n}" for n in range(len(items))]
    model = ws.load(path)
    return model, items, model.predict(items, K)


def first_input(model, items):
    if isinstance(model.task, CognateTask):
        return [items.iloc[0].drop("form", errors="ignore").to_dict()]
    return [items[name].iloc[0] for name in model.task.inputs]


@every_model
def test_lists_are_ranked_and_sum_to_at_most_1(path):
    model, _, listed = saved(path)
    assert isinstance(model, Model) and type(model) is pkgutil.resolve_name(MODELS[model.kind])
    at = list(listed).index("rank")
    assert list(listed)[at + 1] == model.task.output and "probability" in listed
    assert len(listed)
    for _, own in listed.groupby(level=0):
        assert own["rank"].tolist() == list(range(1, len(own) + 1)) and len(own) <= K
        assert own[model.task.output].is_unique
        assert (np.diff(own.probability) <= 1e-9).all()
        assert 0 < own.probability.sum() <= 1 + 1e-6


@every_model
def test_lists_agree_with_log_probabilities(path):
    model, _, listed = saved(path)
    assert np.exp(model.log_probabilities(listed)) == pytest.approx(listed.probability, rel=1e-3)


@every_model
def test_one_input_gets_what_its_row_gets(path):
    model, items, listed = saved(path)
    words, output = first_input(model, items), model.task.output
    own = listed.loc[[listed.index[0]]]
    found = model.candidates(*words, k=K)
    assert next(iter(found)) == output
    assert found[output].tolist() == own[output].tolist()
    assert found.probability.tolist() == pytest.approx(own.probability.tolist(), rel=1e-3)
    assert model.candidates(*words, K, rescale=True).probability.sum() == pytest.approx(1)
    assert math.exp(log_total(model.acceptor(*words, k=K))) == pytest.approx(
        own.probability.sum(), rel=1e-3
    )
    with pytest.raises(ws.InputError, match="by name"):
        model.candidates(*words, K, True)
    with pytest.raises(ws.InputError, match="number of candidates"):
        model.predict(items, 0)


@every_model
def test_samples_follow_the_seed_and_the_probabilities(path, monkeypatch):
    monkeypatch.setattr("wugsmith.limits.CANDIDATES", K)  # Networks compile anew for each length.
    model, items, listed = saved(path)
    words = first_input(model, items)
    drawn = model.sample(*words, n=200, seed=1)
    assert drawn == model.sample(*words, n=200, seed=1) and len(drawn) == 200
    best = listed.iloc[0]
    assert drawn.count(best[model.task.output]) / 200 > best.probability - 0.15


@every_model
def test_saving_and_pickling_change_nothing(path, tmp_path):
    model, items, listed = saved(path)
    model.save(tmp_path / "model.wug")
    for twin in (ws.load(tmp_path / "model.wug"), pickle.loads(pickle.dumps(model))):
        pd.testing.assert_frame_equal(twin.predict(items, K), listed, rtol=1e-3)


@every_model
def test_it_is_evaluated_compared_and_ensembled(path):
    model, items, listed = saved(path)
    best = listed[listed["rank"] == 1]
    inputs = items.loc[best.index].drop(columns=model.task.output, errors="ignore")
    gold = model.task.with_outputs(inputs, best[model.task.output].tolist())
    scores = ws.eval.evaluate(model, gold, K)
    assert isinstance(scores, ws.eval.Scores)
    assert scores.summary()["n"] == len(gold)
    assert "accuracy" not in scores.metrics or scores.accuracy > 0.4
    both = ws.ensemble([model, model], rerank=False)
    assert both.predict(items, 1)[model.task.output].tolist() == best[model.task.output].tolist()
    table = ws.eval.compare({"one": model, "two": model}, gold)
    assert table.iloc[:, 0].tolist() == ["one", "two"] and table.difference.tolist() == [0, 0]


def test_a_gapping_resolver_pickles():
    pytest.importorskip("tokenizers", "1.0", "the saved tokenizer is in the format of that release")
    for path in FORMATS.glob("*/gapping-*.wug"):
        model = ws.load(path)
        found = model.predict(["Anna bought tea, and Ben milk."])
        assert pickle.loads(pickle.dumps(model)).predict(found.text.tolist()).equals(found)


def test_a_grammar_is_fitted_in_another_process_and_its_fit_comes_back():
    gen = Gen(Inventory("t d a"), Change("voi"))
    grammar = ws.Parallel(gen, [Markedness("[-son +voi] #"), Ident("voi")])
    heard = [("dad", "dat", 3), ("dad", "dad", 1), ("da", "ta", 1), ("da", "da", 5)]
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        fit = pool.submit(grammar.fit, heard).result()
    pd.testing.assert_frame_equal(fit.summary(), grammar.fit(heard).summary())
    assert fit.candidates("tad").form[0] == "tat"
