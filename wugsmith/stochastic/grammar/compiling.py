"""From GEN, constraints and rules to the stages that the engine runs."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology import marks
from wugsmith.fst.phonology.bases import (
    BaseReduplicant,
    Comparison,
    OutputOutput,
    ToBase,
    change_costs,
    every_pair,
)
from wugsmith.fst.phonology.constraints import Constraint
from wugsmith.fst.phonology.custom import Custom
from wugsmith.fst.phonology.evaluator import Base, counter_of
from wugsmith.fst.phonology.gen import Gen
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.pairs import Pairs, Role
from wugsmith.fst.phonology.rewrite import Rule
from wugsmith.fst.phonology.rules import variable_rule
from wugsmith.stochastic.grammar.engine.judged import Judge, Judged
from wugsmith.stochastic.grammar.engine.spelling import Segments
from wugsmith.stochastic.grammar.engine.stages import Generated, Stage

# Where a fit starts if candidates are many. A weight of 5 gives each change a chance of under 1%.
_FAITHFULNESS, _MARKEDNESS, _RULE_ODDS = 5.0, 0.5, -2.5


def checked(constraints: Iterable[Constraint]) -> list[Constraint]:
    """Constraints as a list, each with a name of its own."""
    if not isinstance(constraints, Iterable):
        raise InputError("give GEN first, and then a list of constraints")
    listed = list(constraints)
    for item in listed:
        if not isinstance(item, Constraint):
            is_class = isinstance(item, type) and issubclass(item, Constraint)
            advice = f"{item.__name__}()" if is_class else "Markedness(...)"
            raise InputError(f"{quote(item)} is not a constraint; try {advice}")
    check_distinct(map(str, listed), "constraints")
    return listed


def needs_base(constraints: Iterable[Constraint]) -> bool:
    """Whether any looks at a base that inputs name."""
    return any(isinstance(constraint, OutputOutput) for constraint in constraints)


def constraint_stage(
    spelling: Segments,
    gen: Gen,
    constraints: list[Constraint],
    serial: bool = False,
    stratum: str = "",
    is_last: bool = True,
) -> Stage:
    """One choice among GEN's candidates. Only the last of a derivation passes on its syllables."""
    named = {f"{stratum}: {item}" if stratum else str(item): item for item in constraints}
    judges = {name: judge for name, item in named.items() if (judge := _judge(gen.inventory, item))}
    counted = {name: item for name, item in named.items() if name not in judges}
    labels = frozenset().union(*(item.labels() for item in counted.values()))
    has_late_affixes = bool(spelling.waits) and not is_last
    transducer = gen.transducer(serial, labels, has_late_affixes)
    counters = [counter_of(item, transducer.pairs) for item in counted.values()]

    fleeting: tuple[str, ...] = ()
    if transducer.syllable_edges and (serial or not is_last):
        fleeting = (marks.SYLLABLE_EDGE,) if serial else marks.PROSODY
    stage: Stage = Generated(
        list(counted),
        spelling,
        Base.of(transducer),
        counters,
        title=stratum,
        fleeting=fleeting,
        guesses=Base.of(gen.transducer()) if serial else None,
        start=[_start(counter, transducer.pairs) for counter in counters],
    )
    if judges or spelling.keeps_base:
        assert isinstance(stage, Generated)
        return Judged(list(named), stage, judges, passes_base=serial or not is_last)
    return stage


def _judge(inventory: Inventory, constraint: Constraint) -> Judge | None:
    if isinstance(constraint, ToBase):
        counter = counter_of(constraint, every_pair(inventory))
        is_reduplicant = isinstance(constraint, BaseReduplicant)
        return Comparison(inventory, counter, change_costs(inventory), is_reduplicant)
    if isinstance(constraint, Custom) and not constraint.is_machine:
        return constraint.violations
    return None


def _start(counter: Arcs, pairs: Pairs) -> float:
    """A constraint is one of faithfulness if no unchanged pair violates it."""
    is_unchanged = pairs.structure | ((pairs.upper == pairs.lower) & (pairs.roles == Role.PLAIN))
    at_end = counter.final[np.isfinite(counter.final)]
    is_markedness = counter.weight[is_unchanged[counter.upper - 1]].any() or at_end.any()
    return _MARKEDNESS if is_markedness else _FAITHFULNESS


@lru_cache(maxsize=256)
def rule_stage(inventory: Inventory, rule: Rule) -> Generated:
    """Kept, because the orders that a user compares are made of the same rules."""
    title = rule.name or rule.notation
    names = [] if rule.obligatory else [title]
    base = Base.of(variable_rule(inventory, rule), counts_weights=bool(names))
    return Generated(names, Segments(inventory), base, [], title, start=[_RULE_ODDS] * len(names))


def check_distinct(names: Iterable[str], what: str) -> None:
    """Refuse a name that is used twice."""
    for name, times in Counter(names).items():
        if times > 1:
            raise InputError(f"two {what} are both named {quote(name)}")
