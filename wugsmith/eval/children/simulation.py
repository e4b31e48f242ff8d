"""Simulated children: a cohort in one experiment, and one child as the input grows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wugsmith.data.children.files import CHILDREN, case_key, check_children
from wugsmith.errors import InputError
from wugsmith.eval.children.error_types import BARE_NOMINATIVE, ERROR_TYPES
from wugsmith.eval.children.errors import expected_errors
from wugsmith.eval.children.protocol import ChildModel

SHARES = (0.01, 0.03, 0.1, 0.3, 1.0)
_STRONGEST = 1000


def simulate_cohort(
    model: ChildModel,
    items: pd.DataFrame,
    children: int = CHILDREN,
    spread: float = 0.5,
    seed: int = 0,
) -> pd.DataFrame:
    """Put every item to each of some simulated children.

    Args:
        model: A fitted `NoisyRetrieval`.
        items: As from `read_rates`. Rates are not needed.
        children: How many to simulate.
        spread: A child who has heard less leans more on analogy, so its strength is log-normal
            across children, with this standard deviation.
        seed: The same seed gives the same result.

    Returns:
        The columns `child`, `lemma`, `case`, `form`, `error_type` and `route`.

    Raises:
        InputError: An item is invalid, or `children` or `spread` is out of range.
    """
    check_children(children)
    if not 0 <= spread <= 10:
        raise InputError(f"the spread must be from 0 to 10, not {spread}")
    rng = np.random.default_rng(seed)
    strengths = model.parameters["analogy"] * rng.lognormal(0, spread, children)
    answers = {
        child: model.having(analogy=min(strength, _STRONGEST)).simulate(items, rng)
        for child, strength in enumerate(strengths.tolist(), 1)
    }
    return pd.concat(answers, names=["child"]).reset_index("child")


def learning_curve(
    model: ChildModel, items: pd.DataFrame, shares: Sequence[float] = SHARES, seed: int = 0
) -> pd.DataFrame:
    """Follow accuracy and errors as the input grows.

    Each sample of tokens holds the smaller ones, and is learned afresh with the model's parameters.
    A child who has never heard a case answers with the bare lemma.

    Args:
        model: A fitted `NoisyRetrieval`.
        items: As from `read_rates`. Rates are not needed.
        shares: Of the lexicon's tokens, each above 0 and at most 1.
        seed: The same seed gives the same result.

    Returns:
        For each share, the `tokens` and `forms` heard, `accuracy`, and each type of error.

    Raises:
        InputError: An item is invalid, or a share is out of range.
    """
    if not len(shares) or not all(0 < share <= 1 for share in shares):
        raise InputError("each share of the input must be above 0 and at most 1")
    lexicon, rng = model.lexicon, np.random.default_rng(seed)
    cells = lexicon.cells(items)
    # Spelled out in full, since a small sample may lack the noun.
    items = items.assign(
        lemma=[cell.noun.name for cell in cells],
        lemma_ipa=[cell.noun.ipa for cell in cells],
        form_ipa=lexicon.right_forms(items),
    )
    tokens, larger, rows = np.ceil(lexicon.table.frequency).astype(int), 1.0, []
    for share in sorted(set(shares), reverse=True):
        tokens, larger = rng.binomial(tokens, share / larger), share
        heard = lexicon.table.assign(frequency=tokens)[tokens > 0]
        sizes = {"share": share, "tokens": int(tokens.sum()), "forms": len(heard)}
        rows.append(sizes | _outcomes(model, heard, items))
    return pd.DataFrame(rows[::-1])


def _outcomes(model: ChildModel, heard: pd.DataFrame, items: pd.DataFrame) -> dict[str, float]:
    is_known = items["case"].map(case_key).isin(heard["case"].map(case_key))
    known, is_bare = items[is_known], (items.lemma_ipa == items.form_ipa)[~is_known]
    totals = pd.Series(0.0, ["accuracy", *ERROR_TYPES, "over_regularised"])
    if len(known):
        child = model.with_lexicon(heard)
        totals.update(expected_errors(child, known).sum())
        totals["accuracy"] = np.exp(child.log_probabilities(known)).sum()
    totals[["accuracy", BARE_NOMINATIVE]] += [is_bare.sum(), (~is_bare).sum()]
    return (totals / len(items)).to_dict()
