"""Grammars to and from Praat, and generated candidates as tableaux for any other tool."""

from collections.abc import Iterable

import numpy as np

from wugsmith.data.files.table import StrPath
from wugsmith.data.grammar import praat
from wugsmith.data.grammar.tableaux import Tableaux, read_tableaux, write_text
from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.base import Grammar
from wugsmith.stochastic.grammar.engine.stages import Listed
from wugsmith.stochastic.grammar.engine.theories import with_all_candidates
from wugsmith.stochastic.grammar.fit import Fit
from wugsmith.stochastic.grammar.listed import ListedGrammar, check_same_constraints

# Praat's decision strategy for each theory.
STRATEGIES = {
    "maxent": "MaximumEntropy",
    "noisy-hg": "HarmonicGrammar",
    "stochastic-ot": "OptimalityTheory",
}


def read_praat(path: StrPath, encoding: str = "utf-8") -> Fit:
    """Open an OTGrammar with its ranking values, to predict or compare.

    The probabilities are those of Praat with an evaluation noise of 2, or of 0 for MaxEnt.

    Args:
        path: The grammar, saved as a text file.
        encoding: Of a file without a byte-order mark.

    Returns:
        A fit without statistics, under the theory that the decision strategy names.

    Raises:
        InputError: If the file is faulty, or its strategy is none of OptimalityTheory,
            HarmonicGrammar and MaximumEntropy.
    """
    theories = {strategy: theory for theory, strategy in STRATEGIES.items()}
    if (strategy := praat.read_otgrammar(path, encoding).strategy) not in theories:
        raise InputError(
            f"{path}: the decision strategy must be one of {', '.join(theories)}, "
            f"not {quote(strategy)}"
        )
    tableaux = read_tableaux(path, encoding)
    return ListedGrammar(tableaux).with_weights(tableaux.ranking_values, theories[strategy])


def to_praat(fit: Fit, tableaux: Tableaux) -> str:
    """The text that `write_praat` writes."""
    if fit.chain.rule.name not in STRATEGIES:
        raise InputError(f"Praat has no {fit.chain.rule.title}")
    if fit.chain.serial or len(fit.chain.stages) > 1 or fit.effects.covariates or fit.lapse:
        raise InputError("Praat's grammars are parallel, and have no covariates and no lapse")
    check_same_constraints(fit, tableaux)
    return tableaux.to_praat(fit.params.to_dict(), STRATEGIES[fit.chain.rule.name])


def write_praat(fit: Fit, path: StrPath, tableaux: Tableaux | Iterable[str] | None = None) -> None:
    """Write a parallel grammar, with its weights and its theory, as Praat's OTGrammar.

    Args:
        fit: The grammar.
        path: The file, which is replaced only once the new one is complete.
        tableaux: Tableaux, or inputs as for `list_tableaux`. By default its own listed tableaux.

    Raises:
        InputError: If Praat has no such grammar, or a violation is not a whole number.
    """
    listed = tableaux if isinstance(tableaux, Tableaux) else list_tableaux(fit, tableaux)
    write_text(to_praat(fit, listed), path)


def list_tableaux(grammar: Grammar | Fit, inputs: Iterable[str] | None = None) -> Tableaux:
    """List all candidates of some inputs, with their violations, for another tool to use.

    Args:
        grammar: A parallel grammar, fitted or not.
        inputs: The underlying forms. A grammar of listed tableaux needs none.

    Returns:
        Tableaux whose frequencies are 0.

    Raises:
        InputError: If the grammar is not parallel, or an input has too many candidates to list.
    """
    chain = with_all_candidates(grammar.chain)
    stage, spelling = chain.stages[0], chain.spelling
    if chain.serial or len(chain.stages) > 1:
        raise InputError("only a parallel grammar has one tableau for each input")
    if inputs is None:
        inputs = stage.inputs if isinstance(stage, Listed) else []
    forms = list(
        dict.fromkeys(map(spelling.parse, [inputs] if isinstance(inputs, str) else inputs))
    )
    if not forms:
        raise InputError("name the inputs whose candidates are to be listed")
    found = stage.tableaux(forms)
    words = [spelling.spell(f) for f, own in zip(forms, found, strict=True) for _ in own.outputs]
    outputs = [output for own in found for output in own.outputs]
    overt = list(map(spelling.pronounce, outputs))
    # Candidates that sound alike are structures of one form, and must stay so.
    has_structure = len(set(zip(words, overt, strict=True))) < len(overt)
    return Tableaux(
        name="the listed tableaux",
        constraints=stage.names,
        inputs=words,
        forms=overt,
        hidden=[spelling.spell(output) if has_structure else "" for output in outputs],
        counts=[0.0] * len(outputs),
        violations=np.vstack([own.baseline + stage.differences.table[own.rows] for own in found]),
    )
