import numpy as np
import pandas as pd
import pytest

import wugsmith as ws


@pytest.fixture(scope="module", params=["GruReconstructor", "TransformerReconstructor"])
def model(request, family):
    return getattr(ws, request.param)(width=32, layers=1, epochs=40).fit(family[:200])


def test_learns_the_toy_family_and_is_saved_whole(model, family, tmp_path):
    model.save(tmp_path / "m.wug")
    found = ws.load(tmp_path / "m.wug").predict(family[200:])
    pd.testing.assert_frame_equal(found, model.predict(family[200:]))
    assert (found.form == family.form[200:]).mean() >= 0.8


def test_reranking_by_the_reflexes_makes_held_out_protoforms_likelier(model, family):
    reranked = ws.ensemble([model], family[200:230])
    assert reranked.weights["reflexes"] > 0
    before, after = (m.log_probabilities(family[230:]) for m in (model, reranked))
    assert np.mean(after) > np.mean(before)
