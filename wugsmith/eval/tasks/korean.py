"""Korean: from a stem and a suffix to a pronunciation, which is coded as five features.

Responses are scored by likelihood, with speakers as the groups, and by the shared task's own
accuracy per feature.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from wugsmith.data.korean.coding import analyse, answered
from wugsmith.data.korean.files import FEATURES
from wugsmith.data.korean.notation import read_surface
from wugsmith.eval.comparison import evaluate
from wugsmith.eval.scores import Scores
from wugsmith.eval.signature import signature
from wugsmith.eval.tasks.base import Items, Task, counts_of

if TYPE_CHECKING:
    from wugsmith.model import Model


class KoreanTask(Task):
    """A response is its five features. A table may give a `form` in their place."""

    def table(self, items: Items, more: Sequence[str] = ()) -> pd.DataFrame:
        """A row without a speaker belongs to a corpus."""
        table = super().table(items, more)
        if "speaker" not in table:
            return table
        return table.assign(speaker=table["speaker"].astype(object).where(pd.notna, ""))

    def gold(self, items: Items) -> pd.DataFrame:
        """The responses that have a feature."""
        if isinstance(items, pd.DataFrame) and (
            self.output not in items or items.columns.isin(FEATURES).any()
        ):
            return answered(self.table(items))
        table = super().gold(items)
        coded = [
            analyse(stem, suffix).outcome(read_surface(form))
            for stem, suffix, form in table[[*self.inputs, self.output]].to_numpy().tolist()
        ]
        return table.assign(**dict(zip(FEATURES, np.array(coded, float).T, strict=True)))

    def evaluate(self, model: "Model", gold: pd.DataFrame, k: int, by: str | None) -> Scores:
        """Losses alone, whatever `k` is: a response may leave features out, and so has no rank."""
        scores = super().evaluate(model, gold, 0, by)
        columns = [*self.inputs, *FEATURES]
        return replace(
            scores,
            columns=columns,
            signature=signature(gold[columns]),
            facts={**scores.facts, "set_aside": gold.attrs.get("set_aside", 0)},
        )


KOREAN = KoreanTask(
    "korean", ("stem", "suffix"), grouping=("speaker", "word"), rival="grammar", compared_k=0
)


def score(model: Any, responses: pd.DataFrame) -> dict[str, Any]:
    """Score a Korean model on responses. `wugsmith.eval.evaluate` gives intervals as well.

    Args:
        model: A fitted `KoreanModel`.
        responses: As `read_responses` gives them.

    Returns:
        `n`; the losses in nats per response, of each taken alone (`nll_marginal`) and of each
        speaker's together (`nll_joint`); the mean `accuracy` per feature; how many responses
        were `set_aside` for having no feature; and a `signature`.

    Raises:
        InputError: If the model is not fitted, or a row is invalid.
    """
    responses = KOREAN.gold(responses)
    responses = responses.assign(speaker=responses.get("speaker", ""))
    scores = evaluate(model, responses, 0, by="speaker")
    return {
        "n": scores.n,
        "nll_marginal": scores.nll_marginal,
        "nll_joint": scores.nll_joint,
        "accuracy": float(accuracies(model, responses).loc["model", "mean"]),
        "set_aside": scores.set_aside,
        "signature": signature(responses[list(scores.columns)], grammar=model.grammar),
    }


def score_by_frequency(model: Any, responses: pd.DataFrame) -> pd.DataFrame:
    """Score the high-frequency, low-frequency and nonce stems apart.

    Args:
        model: A fitted `KoreanModel`.
        responses: As `read_responses` gives them.

    Returns:
        A row for each `frequency`, with the losses and the accuracy of `score`.

    Raises:
        InputError: As `score` does, or if there is no column `frequency`.
    """
    labels = KOREAN.table(responses, ["frequency"])["frequency"].replace("", "NA")
    groups = responses.groupby(labels.to_numpy())
    table = pd.DataFrame({"frequency": name, **score(model, rows)} for name, rows in groups)
    return table.drop(columns=["set_aside", "signature"])


def accuracies(model: Any, responses: pd.DataFrame) -> pd.DataFrame:
    """Give the shared task's measure: accuracy per feature, with NA as a class.

    Args:
        model: A fitted `KoreanModel`.
        responses: As `read_responses` gives them.

    Returns:
        A row for the model and for two trivial systems; a column for each feature, and `mean`.

    Raises:
        InputError: As `score` does.
    """
    responses = KOREAN.gold(responses)
    items = responses.filter(["stem", "suffix", "class"])
    items = items.assign(word=items.groupby(list(items), dropna=False).ngroup().to_numpy())
    predicted = model.outcomes(items)
    rates = predicted[list(FEATURES)].astype(float).mul(predicted["probability"], axis=0)
    is_likely = rates.groupby(predicted["word"]).sum().loc[items["word"]].to_numpy() > 0.5
    junctures = [word.juncture for word in map(analyse, items["stem"], items["suffix"])]
    applies = [juncture.applies for juncture in junctures]
    has_onset = [bool(juncture.onset) for juncture in junctures]
    systems = {
        "model": is_likely,
        "always tensify and nasalise": np.outer(has_onset, [1, 1, 0, 0, 0]),
        "nothing ever applies": np.zeros(1),
    }
    given = responses[list(FEATURES)].to_numpy(float)
    # Some corpora write 0 where a feature does not apply.
    is_right = (np.where(applies, given == guess, given != 1) for guess in systems.values())
    means = [np.average(right, axis=0, weights=counts_of(responses)) for right in is_right]
    table = pd.DataFrame(means, pd.Index(systems, name="system"), FEATURES)
    return table.assign(mean=table.mean(axis=1))
