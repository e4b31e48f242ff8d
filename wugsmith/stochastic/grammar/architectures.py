"""Four architectures on one engine.

>>> from wugsmith.stochastic.grammar import Change, Gen, Ident, Inventory, Markedness
>>> gen = Gen(Inventory("t d a"), Change("voi"))
>>> devoicing = Parallel(gen, [Markedness("[-son +voi] #"), Ident("voi")])
>>> fit = devoicing.fit([("ad", "at", 9), ("ad", "ad", 1), ("da", "da", 9), ("da", "ta", 1)])
>>> fit.candidates("dad", k=2).round(2)
  form  probability
0  dat         0.81
1  dad         0.09
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.constraints import Constraint
from wugsmith.fst.phonology.evaluator import Base, Evaluator, counter_of
from wugsmith.fst.phonology.gen import Gen
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.operations import Rule
from wugsmith.fst.phonology.rules import variable_rule
from wugsmith.stochastic.grammar.base import Grammar
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.spelling import Segments
from wugsmith.stochastic.grammar.engine.stages import Generated


class Parallel(Grammar):
    """One MaxEnt choice among all of GEN's candidates (Goldwater & Johnson 2003)."""

    def __init__(self, gen: Gen, constraints: Iterable[Constraint]) -> None:
        super().__init__(Chain(Segments(gen.inventory), [_stage(gen, constraints)], {"": [0]}))


class HarmonicSerialism(Grammar):
    """One change at a time, until the faithful candidate is chosen (Staubs & Pater 2016)."""

    def __init__(self, gen: Gen, constraints: Iterable[Constraint]) -> None:
        stage = _stage(gen, constraints, serial=True)
        super().__init__(Chain(Segments(gen.inventory), [stage], {"": [0]}, serial=True))


class Stratal(Grammar):
    """A chain of parallel grammars, each with its own weights (Nazarov & Pater 2017).

    Weights are named as in `word: Max`. Where strata differ in GEN or in their constraints,
    give `gen` or `constraints` as a dictionary by stratum.
    """

    def __init__(
        self,
        gen: Gen | Mapping[str, Gen],
        constraints: Iterable[Constraint] | Mapping[str, Iterable[Constraint]],
        strata: Sequence[str] = ("word", "phrase"),
    ) -> None:
        named = [list(given) for given in (gen, constraints) if isinstance(given, Mapping)]
        if not isinstance(strata, Iterable):
            raise InputError("name the strata, as in ['word', 'phrase']")
        listed = strata.split() if isinstance(strata, str) else list(strata)
        strata = named[0] if named else listed
        _check_distinct(strata, "strata")
        if not strata or any(names != strata for names in named):
            raise InputError("name the same strata, in the same order, for GEN and the constraints")
        gens = gen if isinstance(gen, Mapping) else dict.fromkeys(strata, gen)
        if not isinstance(constraints, Mapping):
            constraints = dict.fromkeys(strata, tuple(constraints))
        inventory = gens[strata[0]].inventory
        if any(of.inventory is not inventory for of in gens.values()):
            raise InputError("all strata must share one inventory")
        stages = [_stage(gens[name], constraints[name], stratum=name) for name in strata]
        super().__init__(Chain(Segments(inventory), stages, {"": range(len(stages))}))


class OrderedRules(Grammar):
    """A cascade of variable rules (Labov 1969). A rule's weight is the log odds that it applies.

    Give several orders by name to fit a mixture of them, with the rules' rates shared.
    """

    def __init__(
        self, inventory: Inventory, rules: Iterable[Rule | str] | Mapping[str, Iterable[Rule | str]]
    ) -> None:
        orders = {
            name: [rule if isinstance(rule, Rule) else Rule(rule) for rule in order]
            for name, order in (rules.items() if isinstance(rules, Mapping) else [("", rules)])
        }
        distinct = list(dict.fromkeys(rule for order in orders.values() for rule in order))
        stages = [_rule_stage(inventory, rule) for rule in distinct]
        _check_distinct([stage.title for stage in stages], "rules")
        numbered = {name: tuple(map(distinct.index, order)) for name, order in orders.items()}
        if not distinct or len(set(numbered.values())) < len(numbered):
            raise InputError("give at least one rule, and no order twice")
        super().__init__(Chain(Segments(inventory), stages, numbered), signed=True)


def _stage(
    gen: Gen, constraints: Iterable[Constraint], serial: bool = False, stratum: str = ""
) -> Generated:
    constraints = list(constraints)
    if stray := [item for item in constraints if not isinstance(item, Constraint)]:
        raise InputError(f"{quote(stray[0])} is not a constraint; try Markedness(...)")
    names = [f"{stratum}: {item}" if stratum else str(item) for item in constraints]
    _check_distinct(names, "constraints")
    spelling, transducer = Segments(gen.inventory), gen.transducer(serial)
    counters = [counter_of(constraint, transducer.pairs) for constraint in constraints]
    machine = Evaluator(Base.of(transducer), counters, len(spelling.is_hidden))
    guesses = Base.of(gen.transducer()) if serial else None
    return Generated(names, spelling, machine, stratum, guesses)


@lru_cache(maxsize=256)
def _rule_stage(inventory: Inventory, rule: Rule) -> Generated:
    """Kept, because the orders that a user compares are made of the same rules."""
    title = rule.name or rule.notation
    names = [] if rule.obligatory else [title]
    spelling, base = Segments(inventory), Base.of(variable_rule(inventory, rule), bool(names))
    return Generated(names, spelling, Evaluator(base, [], len(spelling.is_hidden)), title)


def _check_distinct(names: Iterable[str], what: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise InputError(f"two {what} are both named {quote(name)}")
