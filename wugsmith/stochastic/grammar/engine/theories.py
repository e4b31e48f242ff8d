"""The choice rules that `theory=` and model files can name."""

import numpy as np

from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.choice import ChoiceRule, MaxEnt
from wugsmith.stochastic.grammar.engine.contenders import Contenders, with_contenders
from wugsmith.stochastic.grammar.engine.noisy import NoisyHG, NoisyHGAmongContenders, StochasticOT
from wugsmith.stochastic.grammar.engine.winners import Categorical, Ranked, Weighted

THEORIES: dict[str, ChoiceRule] = {
    rule.name: rule for rule in (MaxEnt(), NoisyHG(), NoisyHGAmongContenders(), StochasticOT())
}
THEORIES |= {rule.name: rule for rule in (Ranked(), Weighted())}


def choice_rule(theory: str) -> ChoiceRule:
    """The rule with a name."""
    if not isinstance(theory, str) or theory not in THEORIES:
        raise InputError(f"there is no theory {quote(theory)}; choose from {', '.join(THEORIES)}")
    return THEORIES[theory]


def under_theory(chain: Chain, theory: str) -> Chain:
    """A chain under a rule, with only the candidates that the rule needs."""
    rule = choice_rule(theory)
    # One serial step has few candidates anyway.
    if rule.needs == "all" or chain.serial:
        return with_all_candidates(chain).under(rule)
    return with_contenders(chain, rule, ranked=rule.needs == "ranked")


def with_all_candidates(chain: Chain) -> Chain:
    """A chain whose stages have all of GEN's candidates, and not only the contenders."""
    stages = [s.whole if isinstance(s, Contenders) else s for s in chain.own_stages]
    if stages == chain.own_stages:
        return chain
    return Chain(chain.spelling, stages, chain.orders, chain.serial, chain.rule)


def under_weights(chain: Chain, weights: np.ndarray) -> Chain:
    """A chain with only the candidates that its rule needs, once the weights are fixed."""
    return chain.rule.narrowed(chain, weights) if isinstance(chain.rule, Categorical) else chain
