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

from collections.abc import Iterable, Mapping, Sequence

from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.constraints import Constraint
from wugsmith.fst.phonology.gen import Gen
from wugsmith.fst.phonology.inventory import Inventory, check_inventory
from wugsmith.fst.phonology.rewrite import Rule
from wugsmith.stochastic.grammar.base import Grammar
from wugsmith.stochastic.grammar.compiling import (
    check_distinct,
    checked,
    constraint_stage,
    needs_base,
    rule_stage,
)
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.spelling import Segments


class Parallel(Grammar):
    """One choice among all of GEN's candidates (Goldwater & Johnson 2003).

    Args:
        gen: The candidates.
        constraints: What they are judged by. Each has a weight under its own name.

    Raises:
        InputError: If a constraint is mistyped, or two have one name.
    """

    def __init__(self, gen: Gen, constraints: Iterable[Constraint]) -> None:
        super().__init__(_one_stage(gen, constraints, serial=False))


class HarmonicSerialism(Grammar):
    """One change at a time, until the faithful candidate is chosen (Staubs & Pater 2016).

    Args:
        gen: The changes. Each of its operations is one step.
        constraints: What candidates are judged by. Faithfulness is to each step's own input.

    Raises:
        InputError: If a constraint is mistyped, or two have one name.
    """

    def __init__(self, gen: Gen, constraints: Iterable[Constraint]) -> None:
        super().__init__(_one_stage(gen, constraints, serial=True))


def _one_stage(gen: Gen, constraints: Iterable[Constraint], serial: bool) -> Chain:
    listed = checked(constraints)
    spelling = Segments(_inventory_of(gen), keeps_base=needs_base(listed))
    return Chain(spelling, [constraint_stage(spelling, gen, listed, serial)], {"": [0]}, serial)


def _inventory_of(gen: Gen) -> Inventory:
    if not isinstance(gen, Gen):
        raise InputError(f"{quote(gen)} is not a GEN; make one with Gen(inventory, operations...)")
    return gen.inventory


class Stratal(Grammar):
    """A chain of parallel grammars, each with its own weights (Nazarov & Pater 2017).

    Args:
        gen: The candidates; or a dictionary of them by stratum.
        constraints: The constraints; or a dictionary of them by stratum. Weights are named as in
            `word: Max`.
        strata: The strata in order, unless a dictionary names them.
        enters: For a label of morphemes, the stratum at which they are attached, as in
            `{"affix": "word"}`. An affix's own label counts before `affix`. All others are there
            from the start.

    Raises:
        InputError: If the strata do not agree, or a constraint is mistyped.
    """

    def __init__(
        self,
        gen: Gen | Mapping[str, Gen],
        constraints: Iterable[Constraint] | Mapping[str, Iterable[Constraint]],
        strata: Sequence[str] = ("word", "phrase"),
        *,
        enters: Mapping[str, str] | None = None,
    ) -> None:
        strata = _strata(
            strata, [given for given in (gen, constraints) if isinstance(given, Mapping)]
        )
        gens = gen if isinstance(gen, Mapping) else dict.fromkeys(strata, gen)
        if not isinstance(constraints, Mapping):
            constraints = dict.fromkeys(strata, checked(constraints))
        listed = {stratum: checked(own) for stratum, own in constraints.items()}
        inventory = _inventory_of(gens[strata[0]])
        if any(_inventory_of(own) is not inventory for own in gens.values()):
            raise InputError("all strata must share one inventory")
        waits = {}
        for label, stratum in (enters or {}).items():
            inventory.morphology.check_label(label)
            if stratum not in strata or label == "root":
                raise InputError(
                    f"{label} cannot enter at {quote(stratum)}; "
                    f"an affix enters at one of {', '.join(strata)}"
                )
            waits[label] = strata.index(stratum)
        spelling = Segments(inventory, waits, any(map(needs_base, listed.values())))
        stages = [
            constraint_stage(
                spelling, gens[name], listed[name], stratum=name, is_last=name == strata[-1]
            )
            for name in strata
        ]
        super().__init__(Chain(spelling, stages, {"": range(len(stages))}))


def _strata(given: Sequence[str], by_stratum: list[Mapping]) -> list[str]:
    if not isinstance(given, Iterable):
        raise InputError("name the strata, as in ['word', 'phrase']")
    listed = given.split() if isinstance(given, str) else list(given)
    strata = list(by_stratum[0]) if by_stratum else listed
    check_distinct(strata, "strata")
    if not strata or any(list(named) != strata for named in by_stratum):
        raise InputError("name the same strata, in the same order, for GEN and the constraints")
    return strata


class OrderedRules(Grammar):
    """A cascade of variable rules (Labov 1969). A rule's weight is the log odds that it applies.

    Args:
        inventory: The language's segments.
        rules: The rules in order, each a `Rule` or its notation. A dictionary of several orders
            by name fits a mixture of them, with the rules' rates shared.

    Raises:
        InputError: If a rule is mistyped or can never apply, or two have one name.
    """

    def __init__(
        self, inventory: Inventory, rules: Iterable[Rule | str] | Mapping[str, Iterable[Rule | str]]
    ) -> None:
        check_inventory(inventory)
        orders = {
            name: _rules(order)
            for name, order in (rules.items() if isinstance(rules, Mapping) else [("", rules)])
        }
        distinct = list(dict.fromkeys(rule for order in orders.values() for rule in order))
        stages = [rule_stage(inventory, rule) for rule in distinct]
        check_distinct([stage.title for stage in stages], "rules")
        numbered = {name: tuple(map(distinct.index, order)) for name, order in orders.items()}
        if not distinct or len(set(numbered.values())) < len(numbered):
            raise InputError("give at least one rule, and no order twice")
        super().__init__(Chain(Segments(inventory), stages, numbered), signed=True)


def _rules(order: Iterable[Rule | str]) -> list[Rule]:
    listed = [order] if isinstance(order, Rule | str) else list(order)
    for rule in listed:
        if not isinstance(rule, Rule | str):
            raise InputError(f"{quote(rule)} is not a rule; write one as in 't -> ∅ / C _ #'")
    return [rule if isinstance(rule, Rule) else Rule(rule) for rule in listed]
