"""The inputs on which rival grammars disagree most."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import entr

from wugsmith import limits
from wugsmith.data.grammar.observations import Observations
from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.design.nonce import nonce_words
from wugsmith.stochastic.grammar.engine.spelling import Segments
from wugsmith.stochastic.grammar.engine.stages import Listed
from wugsmith.stochastic.grammar.fit import Fit
from wugsmith.stochastic.grammar.fitting.tables import as_table

_HEADINGS = ("divergence", "form")


def disagreements(
    fits: Mapping[str, Fit],
    inputs: Observations | None = None,
    *,
    pattern: str | None = None,
    n: int | None = 20,
    k: int = 10,
    seed: int = 0,
) -> pd.DataFrame:
    """Find the inputs that would best tell some fitted grammars apart.

    Args:
        fits: Two or more grammars, by name.
        inputs: Underlying forms, or rows with `input` and any covariates. For grammars of listed
            tableaux, the default is all of their inputs.
        pattern: In place of `inputs`, up to 1,000 `nonce_words` in the first grammar's inventory.
        n: How many inputs to keep; None keeps all.
        k: Each grammar's k likeliest forms are told apart, and all others count as one.
        seed: For the sample of nonce words.

    Returns:
        A row for each input, best first. `divergence` is Jensen and Shannon's: the bits that one
        response tells about which grammar gave it. `form` is the output on which the grammars
        differ most, and a column for each grammar holds its probability.

    Raises:
        InputError: If there are under two fits, no inputs, or a grammar cannot read an input.
    """
    check_rivals(fits)
    if n is not None and n < 1:
        raise InputError(f"n must be 1 or more, not {n}")
    items = as_items(fits, _inputs(fits, inputs, pattern, seed)).drop_duplicates(ignore_index=True)
    if clash := set(fits) & {*items, *_HEADINGS}:
        raise InputError(f"{quote(clash.pop())} heads a column; give that grammar another name")
    rows = likely_responses(fits, items, k)
    chances = pd.DataFrame(
        {name: np.exp(fit.log_probabilities(rows)) for name, fit in fits.items()}, rows.index
    )
    others = (1 - chances.groupby(level=0).sum()).clip(lower=0)
    every = pd.concat([chances, others])
    nats = entr(every.mean(axis=1)) - entr(every).mean(axis=1)
    divergence = (nats.groupby(level=0).sum() / np.log(2)).clip(lower=0)
    table = pd.concat([items.loc[rows.index], rows["form"], chances], axis=1)
    gaps = np.ptp(chances.to_numpy(), axis=1).round(9)
    widest = table.iloc[np.argsort(-gaps, kind="stable")].groupby(level=0).head(1).sort_index()
    widest.insert(len(items.columns), "divergence", divergence)
    order = np.argsort(-widest["divergence"].to_numpy().round(9), kind="stable")
    return widest.iloc[order[:n]].reset_index(drop=True)


def check_rivals(fits: Mapping[str, Fit]) -> None:
    """Refuse anything but two or more fits by name."""
    given = list(fits.values()) if isinstance(fits, Mapping) else []
    if len(given) < 2 or not all(isinstance(fit, Fit) for fit in given):
        raise InputError("give a dictionary of two or more fitted grammars, by name")


def as_items(fits: Mapping[str, Fit], inputs: Observations) -> pd.DataFrame:
    """The columns that the grammars need, numbered from 0."""
    covariates = dict.fromkeys(column for fit in fits.values() for column in fit.effects.covariates)
    return as_table(inputs, *covariates)[["input", *covariates]].reset_index(drop=True)


def likely_responses(fits: Mapping[str, Fit], items: pd.DataFrame, k: int) -> pd.DataFrame:
    """Each item with each `form` that is among some grammar's k likeliest, under its label."""
    limits.check_candidates(k)
    forms = pd.concat([fit.predict(items, k)["form"] for fit in fits.values()])
    distinct = forms[~forms.reset_index().duplicated().to_numpy()].sort_index(kind="stable")
    return items.loc[distinct.index].assign(form=distinct.to_numpy())


def _inputs(
    fits: Mapping[str, Fit], inputs: Observations | None, pattern: str | None, seed: int
) -> Observations:
    chain = next(iter(fits.values())).chain
    if inputs is not None:
        if pattern is not None:
            raise InputError("give either inputs or a pattern")
        return inputs
    if pattern is not None:
        if not isinstance(chain.spelling, Segments):
            raise InputError(
                "listed tableaux have no candidates for nonce words; leave out the pattern"
            )
        return nonce_words(chain.spelling.inventory, pattern, seed=seed)
    if not isinstance(chain.stages[0], Listed):
        raise InputError("give inputs, or a pattern of nonce words")
    return chain.stages[0].inputs
