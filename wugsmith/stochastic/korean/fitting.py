"""The priors and random effects with which every Korean grammar is fitted."""

import pandas as pd

from wugsmith.stochastic.grammar import Fit, Grammar
from wugsmith.stochastic.korean import grammars

SIGMA = 2.0
# With fewer speakers or stems than this, their variance cannot be estimated.
MIN_GROUPS = 3
# Corpora vary less than a wug test does, so they are held closer to the standard language. These
# two values were chosen on the test's training and development speakers.
CORPUS_SIGMA = 0.5
CORPUS_LAPSE = 0.005
# Per unit of log frequency. It is tight because nonce stems lie far outside the data.
FREQUENCY_SIGMA = 0.03


def fit_grammar(
    grammar: Grammar, table: pd.DataFrame, random_by: list[str], slopes_on: list[str]
) -> Fit:
    """Fit to observations, with random effects by `speaker` or `stem`, and slopes on covariates."""
    processes, has_speakers = grammars.processes(grammar.names), (table["speaker"] != "").any()
    deletion = {name: processes[name] for name in ("l-deletion", "C-deletion")}
    slopes = {
        "log frequency": deletion,
        "preference": {name: processes[name] for name in ("tensification", "nasalisation")},
    }
    effects = {
        "speaker": processes | {"casualness": grammars.casualness(grammar.names)},
        "stem": {"l-deletion": processes["l-deletion"]},
    }
    means = grammars.prior_means(grammar.names)
    sigma = {n: CORPUS_SIGMA if mean and not has_speakers else SIGMA for n, mean in means.items()}
    if "log frequency" in slopes_on:
        sigma |= {f"log frequency × {name}": FREQUENCY_SIGMA for name in deletion}
    return grammar.fit(
        table,
        mu=means,
        sigma=sigma,
        covariates={column: slopes[column] for column in slopes_on},
        random={by: effects[by] for by in random_by if len(set(table[by]) - {""}) >= MIN_GROUPS},
        correlated=False,
        lapse=True if has_speakers else CORPUS_LAPSE,
        restarts=1,
    )
