"""Scoring solvers and detectors of analogies, on all the forms of each.

A:B::A:B and its forms are trivial. Data sets that pair each row with itself hold many, so each
score is also given without them.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from wugsmith.data.analogies.permutations import Central, invalid_forms, is_trivial, valid_forms
from wugsmith.data.inflection.forms import Rows, as_table, comparable
from wugsmith.errors import InputError
from wugsmith.eval import resampling
from wugsmith.eval.signature import signature
from wugsmith.eval.summary import Summarised

WORDS = list("abcd")


class Solver(Protocol):
    def predict(self, questions: pd.DataFrame, k: int = 1) -> pd.DataFrame:
        """`rank` and `d`, under each question's index label."""

    def check(self, quadruples: pd.DataFrame) -> pd.DataFrame:
        """The `probability` of each row."""


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Summarised):
    """`forms` has a row for each form, with its `analogy`, and whether it was `right`."""

    forms: pd.DataFrame
    signature: str

    def summary(self) -> dict[str, Any]:
        """For a detector, `accuracy` is the mean of that on valid and on invalid forms."""
        forms = self.forms
        weighted = forms.right / forms.groupby("valid").right.transform("size")
        weighted *= len(forms) / forms.valid.nunique()
        around = resampling.interval(weighted, forms.analogy)
        by_class = forms.groupby("valid").right.mean()
        found = {
            "n": forms.analogy.nunique(),
            "accuracy": around.estimate,
            "accuracy_low": around.low,
            "accuracy_high": min(1.0, around.high),
            "accuracy_nontrivial": float(
                forms[~forms.trivial].groupby("valid").right.mean().mean()
            ),
            "trivial_share": float(forms.trivial[forms.valid].mean()),
        }
        if len(by_class) > 1:
            found |= {"valid_accuracy": by_class[True], "invalid_accuracy": by_class[False]}
        return {**found, "signature": self.signature}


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


def solving(solver: Solver, analogies: Rows, central: Central = "holds") -> Scores:
    """Whether the first answer is right. No answer is a wrong one."""
    forms = forms_of(analogies, central)
    answers = solver.predict(forms[WORDS[:3]], 1).d.reindex(forms.index, fill_value="")
    forms["predicted"] = comparable(answers)
    return _scores(forms, forms.predicted == forms.d, central)


def detection(solver: Solver, analogies: Rows, central: Central = "holds") -> Scores:
    """Whether the valid forms, and only they, get a probability above one half."""
    forms = forms_of(analogies, central, invalid=True)
    forms["probability"] = np.asarray(solver.check(forms[WORDS]).probability)
    return _scores(forms, (forms.probability > 0.5) == forms.valid, central)


def _scores(forms: pd.DataFrame, right: pd.Series, central: Central) -> Scores:
    asked = forms.drop_duplicates("analogy")[WORDS]
    return Scores(forms.assign(right=right), signature(asked, central=central, norm="NFC"))
