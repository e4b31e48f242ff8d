"""Scoring solvers and detectors of analogies, on all the forms of each.

A:B::A:B and its forms are trivial. Data sets that pair each row with itself hold many, so each
score is also given without them.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wugsmith.data.analogies.permutations import Central, invalid_forms, is_trivial, valid_forms
from wugsmith.data.inflection.forms import Rows, as_table, comparable
from wugsmith.errors import InputError
from wugsmith.eval.metrics import Mean
from wugsmith.eval.scores import Scores
from wugsmith.eval.signature import signature
from wugsmith.eval.tasks.base import Task

WORDS = list("abcd")


class AnalogyTask(Task):
    """From A, B and C to D. The forms of one analogy are a group."""

    def table(self, items: Any, more: Sequence[str] = ()) -> pd.DataFrame:
        return as_table(items, [*self.inputs, *more])

    def evaluate(self, model: Any, gold: pd.DataFrame, k: int, by: str | None) -> Scores:
        """As `solving`, which scores first answers alone."""
        if by is not None:
            raise InputError("analogies are grouped by themselves, and by no column")
        return solving(model, gold)


ANALOGY = AnalogyTask("analogy", inputs=("a", "b", "c"), output="d")


def forms_of(analogies: Rows, central: Central = "holds", invalid: bool = False) -> pd.DataFrame:
    """`a b c d`, the number of the `analogy`, and whether it is `valid` and `trivial`."""
    table, rows = as_table(analogies, WORDS), []
    for number, words in enumerate(zip(*(comparable(table[w]) for w in WORDS), strict=True)):
        trivial = is_trivial(words)
        rows += [(*form, number, True, trivial) for form in valid_forms(words, central)]
        if invalid:
            rows += [(*form, number, False, trivial) for form in invalid_forms(words, central)]
    if not rows:
        raise InputError("there are no analogies")
    return pd.DataFrame(rows, columns=[*WORDS, "analogy", "valid", "trivial"])


def solving(solver: Any, analogies: Rows, central: Central = "holds") -> Scores:
    """Score a solver's first answers. No answer is a wrong one.

    Args:
        solver: An `AnalogySolver`, or another model of analogies.
        analogies: True analogies: a DataFrame with `a`, `b`, `c` and `d`, or tuples of the four.
        central: What to make of A:C::B:D, as for `data.valid_forms`.

    Returns:
        The scores. Their `items` have a row for each form of each analogy.

    Raises:
        InputError: There are no analogies, or a word is invalid.
    """
    forms = forms_of(analogies, central)
    answers = solver.predict(forms[WORDS[:3]], 1).d.reindex(forms.index, fill_value="")
    forms["predicted"] = comparable(answers)
    return _scores(forms.assign(accuracy=forms.predicted == forms.d), central)


def detection(solver: Any, analogies: Rows, central: Central = "holds") -> Scores:
    """Score whether the valid forms, and only they, get a probability above one half.

    Args:
        solver: An `AnalogySolver`.
        analogies: True analogies, as for `solving`. The invalid forms are made from them.
        central: As for `solving`.

    Returns:
        The scores. `accuracy` is the mean of that on valid forms and that on invalid ones.

    Raises:
        InputError: There are no analogies, or a word is invalid.
    """
    forms = forms_of(analogies, central, invalid=True)
    forms["probability"] = np.asarray(solver.check(forms[WORDS]).probability)
    forms["predicted"] = forms.probability > 0.5
    return _scores(forms.assign(accuracy=forms.predicted == forms.valid), central)


def _scores(forms: pd.DataFrame, central: Central) -> Scores:
    # The valid forms together weigh as much as the invalid ones.
    forms["weight"] = 1 / forms.groupby("valid").valid.transform("size")
    nontrivial = ~forms.trivial
    forms["nontrivial_weight"] = nontrivial / nontrivial.groupby(forms.valid).transform("sum")
    forms["nontrivial_weight"] = forms.nontrivial_weight.fillna(0)
    forms["invalid"] = ~forms.valid
    metrics = {
        "accuracy": Mean("accuracy", weight="weight"),
        "accuracy_nontrivial": Mean("accuracy", weight="nontrivial_weight"),
        "trivial_share": Mean("trivial", weight="valid"),
    }
    if forms.invalid.any():
        metrics |= {f"{kind}_accuracy": Mean("accuracy", kind) for kind in ("valid", "invalid")}
    asked = forms.drop_duplicates("analogy")[WORDS]
    return Scores(
        items=forms,
        columns=WORDS,
        groups=forms.analogy.to_numpy(),
        metrics=metrics,
        headlines=["accuracy"],
        signature=signature(asked, central=central, norm="NFC"),
        facts={"n": len(asked)},
    )
