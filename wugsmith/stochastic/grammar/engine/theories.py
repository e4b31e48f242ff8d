"""The choice rules that `theory=` and model files can name."""

from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.engine.choice import ChoiceRule, MaxEnt

THEORIES: dict[str, ChoiceRule] = {rule.name: rule for rule in (MaxEnt(),)}


def choice_rule(theory: str) -> ChoiceRule:
    """The rule with a name."""
    if not isinstance(theory, str) or theory not in THEORIES:
        raise InputError(f"there is no theory {quote(theory)}; choose from {', '.join(THEORIES)}")
    return THEORIES[theory]
