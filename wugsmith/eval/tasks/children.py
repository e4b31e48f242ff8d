"""How well a model's probability of the right form follows the children's rate, item by item."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from wugsmith.data.children.files import checked
from wugsmith.data.children.nouns import plain
from wugsmith.errors import InputError
from wugsmith.eval.children.protocol import ChildModel
from wugsmith.eval.metrics import Mean, Metric, Pearson, RootMeanSquare, Spearman
from wugsmith.eval.scores import Scores
from wugsmith.eval.signature import signature
from wugsmith.eval.tasks.base import Items, Task

HELD_OUT, IN_SAMPLE = "held-out", "in-sample"
DEFAULTS = "defaults (in-sample on the SIGMORPHON 2023 items)"
_LISTED = 10  # Forms, among which the right one is sought.


class ChildTask(Task):
    """From a lemma and a case to what a child says, in IPA. Items may have children's `rate`."""

    def gold(self, items: Items) -> pd.DataFrame:
        """Without a column of forms, the lexicon's are right."""
        if isinstance(items, pd.DataFrame):
            return self.table(items)
        return super().gold(items)

    def with_outputs(self, inputs: pd.DataFrame, outputs: Sequence[str]) -> pd.DataFrame:
        return inputs.assign(form_ipa=outputs)

    def comparable(self, output: str) -> str:
        return plain(output)

    def refit(self, model: Any, train: pd.DataFrame, **options: Any) -> Any:
        """A model keeps its lexicon, and is tuned to the rates."""
        return model.tuned(train, **options)

    def evaluate(self, model: Any, gold: pd.DataFrame, k: int, by: str | None) -> Scores:
        return score(evaluate(model, gold), by)


CHILD = ChildTask("children", inputs=("lemma", "case"), grouping=("lemma",))


def evaluate(model: ChildModel, items: pd.DataFrame) -> pd.DataFrame:
    """Say what a model makes of each item.

    Args:
        model: A fitted `NoisyRetrieval`.
        items: As from `read_rates`.

    Returns:
        The items, with `probability` (of the right form), `predicted` (the likeliest form),
        `right_rank` (0 past the top 10), `levenshtein` (in segments) and `sample` (whether tuning
        saw the lemma).

    Raises:
        InputError: There are no items, or one is invalid.
    """
    members = getattr(model, "members", [model])  # An ensemble has seen what its members have.
    lexicon = members[0].lexicon
    cells, right = lexicon.cells(items), lexicon.right_forms(items)
    if not cells:
        raise InputError("there are no items to score")
    lists = model.predict(items.reset_index(drop=True), _LISTED).form.groupby(level=0).agg(list)
    ranked = [list(map(plain, forms)) for forms in lists]
    pairs = list(zip(right, ranked, strict=True))
    seen = {lemma for member in members for lemma in member.tuned_on}
    return items.assign(
        probability=np.exp(model.log_probabilities(items)),
        predicted=[forms[0] for forms in lists],
        right_rank=[forms.index(form) + 1 if form in forms else 0 for form, forms in pairs],
        levenshtein=[
            Levenshtein.distance(lexicon.segments(form), lexicon.segments(forms[0]))
            for form, forms in pairs
        ],
        sample=[IN_SAMPLE if c.noun.ipa in seen else HELD_OUT if seen else DEFAULTS for c in cells],
    )


def score(scored: pd.DataFrame, by: str | None = None) -> Scores:
    """The scores of a table from `evaluate`. With a column `rate`, they have correlations."""
    table = checked(scored, ["lemma", "case"], ["rate"])
    items = scored.assign(accuracy=scored.right_rank == 1, top_10=scored.right_rank > 0)
    metrics: dict[str, Metric] = {}
    facts: dict[str, Any] = {"lemmas": table.lemma.nunique()}
    if "rate" in table:
        items["rate"] = table.rate.to_numpy()
        metrics["pearson_r"] = Pearson("probability", "rate")
        metrics["spearman_r"] = Spearman("probability", "rate")
        metrics["rmse"] = RootMeanSquare("probability", "rate")
        metrics["mean_rate"] = Mean("rate")
        facts["rmse_constant"] = float(table.rate.std(ddof=0))
    metrics["mean_probability"] = Mean("probability")
    metrics |= {name: Mean(name) for name in ("accuracy", "top_10", "levenshtein")}
    samples = set(scored["sample"])
    return Scores(
        items=items,
        columns=[name for name in ("lemma", "case", "form") if name in items],
        groups=CHILD.groups(items, by),
        metrics=metrics,
        headlines=["pearson_r", "spearman_r"] if "rate" in table else ["accuracy"],
        signature=signature(table.assign(lemma=table.lemma.map(plain)), unit="segments"),
        facts=facts | {"sample": IN_SAMPLE if IN_SAMPLE in samples else min(samples)},
    )
