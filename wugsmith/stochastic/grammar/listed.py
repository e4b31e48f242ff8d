"""Grammars over tableaux that someone has listed."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from wugsmith.data.files.table import StrPath
from wugsmith.data.grammar.tableaux import Tableaux, read_tableaux, read_targets
from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.base import Grammar
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.spelling import Labels
from wugsmith.stochastic.grammar.engine.stages import Listed
from wugsmith.stochastic.grammar.fit import Fit

Source: TypeAlias = Tableaux | pd.DataFrame | StrPath


class ListedGrammar(Grammar):
    """A grammar whose candidates are those of some tableaux.

    Args:
        tableaux: As `read_tableaux` returns them.
        serial: Whether each tableau is one step of Harmonic Serialism.
    """

    def __init__(self, tableaux: Tableaux, serial: bool = False) -> None:
        labels = Labels()
        outputs = tableaux.forms
        if not serial and not any(tableaux.hidden):
            outputs = tableaux.distinct_forms()
        elif not serial:
            named = zip(tableaux.distinct_forms(), tableaux.hidden, strict=True)
            outputs = [labels.with_structure(*filter(None, names)) for names in named]
        stage = Listed(tableaux.constraints, tableaux.inputs, outputs, tableaux.violations)
        super().__init__(Chain(labels, [stage], {"": [0]}, serial))


def fit_tableaux(
    tableaux: Source, serial: pd.DataFrame | StrPath | None = None, **options: Any
) -> Fit:
    """Fit the frequencies in a file or DataFrame of tableaux.

    Args:
        tableaux: In any layout that `read_tableaux` knows.
        serial: The frequencies of final outputs. The tableaux are then steps towards them.
        **options: Those of `Grammar.fit`, such as `theory` and `sigma`.

    Returns:
        The fit.

    Raises:
        InputError: If the tableaux or the options are faulty, or no frequency is above 0.
    """
    tableaux = _tableaux(tableaux)
    violations = tableaux.violations
    if (violations < 0).any() and not (violations > 0).any() and not options.get("negative"):
        raise InputError(
            f"{tableaux.name}: every violation is negative, and would be read as a reward; "
            "write them without their minus signs, or allow negative weights"
        )
    grammar = ListedGrammar(tableaux, serial is not None)
    observations = tableaux.observations() if serial is None else read_targets(serial)
    try:
        return grammar.fit(observations, **options)
    except InputError as error:
        raise InputError(f"{tableaux.name}: {error}") from None


def predict_tableaux(fit: Fit, tableaux: Source, temperature: float = 1.0) -> pd.DataFrame:
    """Each form's probability in new tableaux, beside its observed share.

    Args:
        fit: Its constraints are matched with those of the tableaux by name.
        tableaux: In any layout that `read_tableaux` knows.
        temperature: Weights are divided by this.

    Returns:
        `input`, `form`, `count`, `observed` and `probability`. After a serial fit the forms are
        final outputs, and have only a probability.

    Raises:
        InputError: If the tableaux are faulty, or have other constraints.
    """
    tableaux = _tableaux(tableaux)
    check_same_constraints(fit, tableaux)
    grammar = ListedGrammar(tableaux, fit.chain.serial)
    new = grammar.with_weights(fit.params[fit.chain.names], fit.chain.rule.name, lapse=fit.lapse)
    if fit.chain.serial:
        pairs = [
            (word, form) for word in dict.fromkeys(tableaux.inputs) for form in new.forms(word)
        ]
        table = pd.DataFrame(pairs, columns=["input", "form"])
    else:
        table = tableaux.observations()
        table["observed"] = (
            table["count"] / table.groupby("input")["count"].transform("sum")
        ).fillna(0)
    return table.assign(probability=np.exp(new.log_probabilities(table, temperature=temperature)))


def check_same_constraints(fit: Fit, tableaux: Tableaux) -> None:
    """Their order does not matter."""
    if stray := set(tableaux.constraints) ^ set(fit.chain.names):
        raise InputError(
            f"{tableaux.name}: the tableaux and the fit must have the same constraints, "
            f"but only one has {quote(min(stray))}"
        )


def _tableaux(source: Source) -> Tableaux:
    return source if isinstance(source, Tableaux) else read_tableaux(source)
