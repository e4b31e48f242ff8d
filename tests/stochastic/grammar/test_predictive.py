import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from wugsmith.stochastic.grammar import Inventory, OrderedRules
from wugsmith.stochastic.grammar.predictive import Predictive

RULE = "d -> t / _ #"
DEVOICED = pd.DataFrame({"input": ["ad"], "form": "at"})


@pytest.mark.parametrize("random", [{}, {"speaker": [RULE]}])
def test_against_sampling(random):
    rows = [
        {"speaker": speaker, "input": "ad", "form": form, "count": count}
        for speaker, devoiced in enumerate([2, 9, 10, 6])
        for form, count in [("at", devoiced), ("ad", 10 - devoiced)]
    ]
    fit = OrderedRules(Inventory("t d a"), [RULE]).fit(pd.DataFrame(rows), sigma=2, random=random)
    rng, size = np.random.default_rng(0), 400_000
    odds = rng.normal(fit.params[RULE], fit.bse[RULE], size)
    if random:
        odds += fit.summary()["weight"].iloc[-1] * stats.t(3).rvs(size, rng)
    predictive = Predictive.of(fit)
    assert np.exp(predictive.log_probabilities(DEVOICED)) == pytest.approx(
        expit(odds).mean(), abs=0.002
    )
    if random:
        [joint] = predictive.joint_log_likelihood(
            DEVOICED.assign(form="ad", speaker="new", count=8)
        )
        assert joint == pytest.approx(np.log((expit(-odds) ** 8).mean()), abs=0.1)
