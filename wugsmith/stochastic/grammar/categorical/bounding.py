"""Harmonic bounding: the candidates that win under no ranking, or under no weights."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from wugsmith.stochastic.grammar.categorical.contests import Contest
from wugsmith.stochastic.grammar.categorical.sources import Given, GrammarSource
from wugsmith.stochastic.grammar.categorical.theory import Theory, full_name, stage_number
from wugsmith.stochastic.grammar.categorical.typology import inputs_of
from wugsmith.stochastic.grammar.engine.winners import SAME


def harmonic_bounds(
    grammar: GrammarSource,
    inputs: Iterable[str] | pd.DataFrame | None = None,
    *,
    theory: str = "ot",
    stage: str = "",
) -> pd.DataFrame:
    """Mark the candidates that can never win (Samek-Lodovici & Prince 1999).

    Args:
        grammar: A grammar or tableaux, as for `typology`.
        inputs: The inputs. By default, those of all tableaux.
        theory: `ot` for rankings, or `hg` for positive weights.
        stage: A stratum; by default the first.

    Returns:
        A row for each candidate, with its `input` and `form`. `bounded` is `simply` if one
        candidate, named under `by`, is better somewhere and worse nowhere. It is `collectively` if
        some other candidate always beats it, but not always the same. It is empty if it can win.

    Raises:
        InputError: If an input cannot be read, or has too many candidates to list.
    """
    given = Given.of(grammar)
    chain, rows = given.grammar.chain, []
    with given.named_in_errors():
        every = Theory(chain, theory).every
        number = stage_number(chain, stage)
        words = inputs_of(given.grammar, inputs)
        tableaux = chain.stages[number].tableaux([chain.spelling.parse(word) for word in words])
    for word, tableau in zip(words, tableaux, strict=True):
        violations = np.zeros((len(tableau.rows), len(chain.names)))
        violations[:, chain.columns[number]] = chain.stages[number].differences.table[tableau.rows]
        contest, kinds = Contest.among(violations)
        names = [full_name(chain, output) for output in tableau.outputs]
        winners, best = every.split(contest), contest.undominated.tolist()
        verdicts = {kind: ("" if kind in winners else "collectively", "") for kind in best}
        # A candidate that can win itself is the more telling bound.
        for rival in sorted(best, key=lambda kind: kind not in winners):
            is_bounded = (contest.vectors >= contest.vectors[rival] - SAME).all(axis=1)
            verdict = "simply", names[kinds.index(rival)]
            verdicts = dict.fromkeys(np.flatnonzero(is_bounded).tolist(), verdict) | verdicts
        rows += [(word, name, *verdicts[kind]) for name, kind in zip(names, kinds, strict=True)]
    return pd.DataFrame(rows, columns=["input", "form", "bounded", "by"])
