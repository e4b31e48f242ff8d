"""Words that are written otherwise than in training are named, by every inflector."""

import warnings

import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data.files.notes import Note

ROWS = [(f"{c} ɪ {d}", "PST", f"{c} ɪ {d} ɨ d") for c in "bgk" for d in "td"]


def joined(rows):
    return [tuple(cell.replace(" ", "") for cell in row) for row in rows]


@pytest.fixture(params=["EditTransducer", "AffixTransducer", "WugModel"])
def cls(request):
    return getattr(ws, request.param)


@pytest.mark.parametrize("write", [list, joined])
def test_an_unknown_segment_is_named(cls, write):
    model = cls().fit(write(ROWS))
    with pytest.warns(Note, match="never had 'ə', so .* 1 form"):
        model.log_probabilities(write([("d ɪ t", "PST", "d ɪ t ə d"), ROWS[0]]))
    with pytest.warns(Note, match="lemmas hold .* 'ɡ' .*similar 'g'"):
        model.predict(write([("ɡ ɪ t", "PST")]))
    with warnings.catch_warnings(action="error"):
        model.log_probabilities(write([("d ɪ t", "PST", "d ɪ t ɨ d")]))


@pytest.mark.parametrize(("train", "ask"), [(list, joined), (joined, list)])
def test_another_spacing_is_refused_or_for_a_few_rows_named(cls, train, ask):
    model = cls().fit(train(ROWS))
    with pytest.raises(ws.InputError, match="not spaced like the training words"):
        model.log_probabilities(ask(ROWS))
    with pytest.warns(Note) as notes:
        model.log_probabilities(train(ROWS) + ask(ROWS[:1]))
    assert "not spaced like" in str(notes[0].message)


def test_a_reinflector_names_them_too():
    pairs = pd.DataFrame(ROWS, columns=["source", "tags", "form"])
    model = ws.Reinflector(ws.AffixTransducer).fit(pairs)
    with pytest.warns(Note, match="never had 'ə'"):
        model.log_probabilities(pairs[:1].assign(form="b ɪ t ə d"))
