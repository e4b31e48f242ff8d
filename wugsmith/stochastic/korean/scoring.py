"""How well Korean grammars predict responses."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from wugsmith.data.korean.files import FEATURES
from wugsmith.eval import comparison
from wugsmith.eval.signature import signature
from wugsmith.progress import progress
from wugsmith.stochastic.korean.coding import analyse, answered
from wugsmith.stochastic.korean.grammars import GRAMMARS
from wugsmith.stochastic.korean.model import KoreanModel


def score(model: KoreanModel, responses: pd.DataFrame) -> dict[str, Any]:
    """Losses in nats per response: each taken alone, and each speaker's taken together."""
    responses = answered(responses)
    counts = _counts(responses)
    n = counts.sum()
    return {
        "n": int(n) if n % 1 == 0 else n,
        "nll_marginal": float(-model.log_probabilities(responses) @ counts / n),
        "nll_joint": float(-model.joint_log_likelihood(responses).sum() / n),
        "accuracy": float(accuracies(model, responses).loc["model", "mean"]),
        "set_aside": responses.attrs.get("set_aside", 0),
        "signature": signature(responses[["stem", "suffix", *FEATURES]], grammar=model.grammar),
    }


def score_by_frequency(model: KoreanModel, responses: pd.DataFrame) -> pd.DataFrame:
    """`score` for the high-frequency, low-frequency and nonce stems."""
    groups = responses.groupby(responses["frequency"].replace("", "NA"))
    table = pd.DataFrame({"frequency": name, **score(model, rows)} for name, rows in groups)
    return table.drop(columns=["set_aside", "signature"])


def accuracies(model: KoreanModel, responses: pd.DataFrame) -> pd.DataFrame:
    """The shared task's measure, beside two trivial systems: accuracy per feature, NA a class."""
    responses = answered(responses)
    items = responses[["stem", "suffix"]].assign(word=responses["stem"] + "-" + responses["suffix"])
    predicted = model.predict(items)
    rates = predicted[list(FEATURES)].astype(float).mul(predicted["probability"], axis=0)
    is_likely = rates.groupby(predicted["word"]).sum().loc[items["word"]].to_numpy() > 0.5
    junctures = (word.juncture for word in map(analyse, items["stem"], items["suffix"]))
    applies, has_onset = zip(*((j.applies, bool(j.onset)) for j in junctures), strict=True)
    systems = {
        "model": is_likely,
        "always tensify and nasalise": np.outer(has_onset, [1, 1, 0, 0, 0]),
        "nothing ever applies": np.zeros(1),
    }
    given = responses[list(FEATURES)].to_numpy(float)
    # Some corpora write 0 where a feature does not apply.
    is_right = (np.where(applies, given == guess, given != 1) for guess in systems.values())
    means = [np.average(right, axis=0, weights=_counts(responses)) for right in is_right]
    table = pd.DataFrame(means, pd.Index(systems, name="system"), FEATURES)
    return table.assign(mean=table.mean(axis=1))


def compare(
    train: pd.DataFrame,
    test: pd.DataFrame,
    grammars: Iterable[str] = GRAMMARS,
    speaker_effects: bool = True,
    stem_effects: bool = True,
    seed: int = 0,
) -> pd.DataFrame:
    """Fit each grammar, and compare them on held-out responses."""
    fits = {
        name: KoreanModel(name, speaker_effects, stem_effects).fit(train)
        for name in progress(grammars, "grammar")
    }
    return comparison.compare(fits, answered(test), seed=seed)


def _counts(responses: pd.DataFrame) -> np.ndarray:
    return responses["count"].to_numpy(float) if "count" in responses else np.ones(len(responses))
