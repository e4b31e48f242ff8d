"""The effects of frequency and density, for children and for a model, side by side."""

import numpy as np
import pandas as pd

from wugsmith.data.children.files import CHILDREN, check_children, checked
from wugsmith.errors import InputError, quote
from wugsmith.eval.children.density import predictors

TERMS = ["intercept", "frequency", "density", "frequency:density"]


def regress(
    lexicon: pd.DataFrame, scored: pd.DataFrame, density: str = "form", children: int = CHILDREN
) -> pd.DataFrame:
    """Regress the children's rates, and the model's probabilities, on frequency and density.

    The regressions are binomial. Predictors are standardised logs of 1 + the count.

    Args:
        lexicon: As from `read_lexicon`.
        scored: From `cross_validate` or `evaluate`.
        density: By `"form"` or by `"class"`, as `predictors` explains.
        children: How many children each rate comes from.

    Returns:
        A row for each term. The 95% intervals and p-values are clustered by lemma, which allows for
        overdispersion.

    Raises:
        InputError: There are under five lemmas, or something does not vary.
    """
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    if density not in ("form", "class"):
        raise InputError(f"density is by 'form' or by 'class', not {quote(density)}")
    check_children(children)
    counts = predictors(lexicon, scored)[["form_frequency", f"density_by_{density}"]]
    logs = np.log1p(counts.to_numpy(dtype=float))
    frequency, neighbours = ((logs - logs.mean(axis=0)) / (logs.std(axis=0) + 1e-12)).T
    design = np.column_stack([np.ones(len(logs)), frequency, neighbours, frequency * neighbours])
    lemmas, _ = pd.factorize(scored.lemma)
    if lemmas.max() < len(TERMS) or np.linalg.matrix_rank(design, tol=1e-2) < len(TERMS):
        raise InputError("a regression needs five lemmas or more, of varied frequency and density")
    table = pd.DataFrame({"term": TERMS})
    outcomes = {"children": checked(scored, ["rate"]).rate, "model": scored.probability}
    for name, shares in outcomes.items():
        if shares.nunique() == 1:
            raise InputError(f"there is nothing to regress: every {shares.name} is the same")
        answers = children * np.column_stack([shares, 1 - shares])
        fit = GLM(answers, design, Binomial()).fit(cov_type="cluster", cov_kwds={"groups": lemmas})
        table[name] = fit.params
        table[[f"{name}_low", f"{name}_high"]] = fit.conf_int()
        table[f"{name}_p"] = fit.pvalues
    return table
