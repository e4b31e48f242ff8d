"""GEN and faithfulness, from the changes that alignments show."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from wugsmith import limits
from wugsmith.errors import InputError
from wugsmith.fst.phonology.constraints import Constraint, Dep, Ident, Max, TwoLevel
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.operations import Delete, Insert, Operation
from wugsmith.fst.phonology.rewrite import Rule
from wugsmith.stochastic.grammar.learning.alignment import Pair
from wugsmith.stochastic.grammar.learning.classes import Classes, written

# In choosing a target class, a feature weighs as much as one change that was never seen, or as
# one segment that is named. This much for each member then favours the narrowest.
_PER_MEMBER = 0.25


class Process(NamedTuple):
    """An operation of GEN, the constraints against it, and the changes that it was seen to make."""

    operation: Operation
    faithfulness: list[Constraint]
    changes: frozenset[Pair]


def propose(
    inventory: Inventory, classes: Classes, pairs: Iterable[Pair], longest_insertion: int
) -> list[Process]:
    """A few general processes that make all of these pairs. GEN fills underspecified segments."""
    changes = sorted(
        pair
        for pair in set(pairs)
        if pair.underlying != pair.surface
        and pair.surface not in inventory.underspecified.get(pair.underlying, ())
    )
    if len(changes) > limits.LEARNER_CHANGES:
        raise InputError(
            f"inputs and forms differ in {len(changes):,} ways, past the limit of "
            f"{limits.LEARNER_CHANGES}; are these underlying and surface forms of the same words?"
        )
    processes = _substitutions(inventory, classes, [pair for pair in changes if all(pair)])
    if deletions := frozenset(pair for pair in changes if not pair.surface):
        deleted = [pair.underlying for pair in deletions]
        target = _target(classes, deleted, others=classes.segments, barred=())
        processes.append(Process(Delete(target), [Max()], deletions))
    if insertions := frozenset(pair for pair in changes if not pair.underlying):
        inserted = sorted(written(pair.surface) for pair in insertions)
        against: list[Constraint] = [*map(Dep, inserted)] if inserted[1:] else [Dep()]
        operation = Insert(" ".join(inserted), most=longest_insertion)
        processes.append(Process(operation, against, insertions))
    return processes


def _substitutions(inventory: Inventory, classes: Classes, changes: list[Pair]) -> list[Process]:
    """Changes go together if they set the same features, or else if they have the same result."""
    chart = inventory.chart
    by_values: dict[tuple[tuple[str, int], ...], list[Pair]] = {}
    for pair in changes:
        names = chart.differences(*pair)
        values = tuple(
            (name, chart.rows[pair.surface][name]) for name in chart.names if name in names
        )
        by_values.setdefault(values, []).append(pair)
    rules: dict[Rule, list[Pair]] = {}
    by_result: dict[str, list[Pair]] = {}
    for values, pairs in by_values.items():
        if len(pairs) > 1 and (rule := _featural(inventory, classes, dict(values), pairs)):
            rules[rule] = pairs
        else:
            for pair in pairs:
                by_result.setdefault(pair.surface, []).append(pair)
    for result, pairs in by_result.items():
        sources = _listing([pair.underlying for pair in pairs])
        rules[Rule(f"{sources} -> {written(result)}")] = pairs
    return [
        Process(rule, _against(inventory, rule, pairs, changes), frozenset(pairs))
        for rule, pairs in rules.items()
    ]


def _featural(
    inventory: Inventory, classes: Classes, values: dict[str, int], pairs: list[Pair]
) -> Rule | None:
    """The rule that sets these values, if it does just what was seen."""
    specified = [own for own in inventory.segments if own not in inventory.underspecified]
    results = {
        own: inventory.chart.counterparts(own, values, specified) for own in classes.segments
    }
    if not values or any(results[pair.underlying] != [pair.surface] for pair in pairs):
        return None
    changed = [own for own, found in results.items() if found and found != [own]]
    ambiguous = [own for own, found in results.items() if len(found) > 1]
    target = _target(classes, [pair.underlying for pair in pairs], changed, ambiguous)
    bundle = " ".join("-0+"[value + 1] + name for name, value in values.items())
    return Rule(f"{target} -> [{bundle}]")


def _target(
    classes: Classes, seen: Collection[str], others: Collection[str], barred: Collection[str]
) -> str:
    """A class that holds the segments `seen` to change, and few `others` that would."""
    needed, unwanted = classes.bits(seen), classes.bits(barred)
    unseen = classes.bits(others) & ~needed
    costs = {
        of.text: of.size + (of.members & unseen).bit_count() + _PER_MEMBER * of.members.bit_count()
        for of in classes.natural
        if not needed & ~of.members and not of.members & unwanted
    }
    costs[_listing(seen)] = (1 + _PER_MEMBER) * len(seen)
    return min(costs, key=costs.__getitem__)


def _listing(segments: Collection[str]) -> str:
    names = ", ".join(sorted(map(written, segments)))
    return f"{{{names}}}" if len(segments) > 1 else names


def _against(
    inventory: Inventory, rule: Rule, pairs: list[Pair], changes: list[Pair]
) -> list[Constraint]:
    """Ident for a feature that the rule always changes, and that the fewest other rules do."""
    chart = inventory.chart
    always = [name for name in chart.names if all(name in chart.differences(*p) for p in pairs)]
    if not always:
        return [TwoLevel(">".join(map(written, pair))) for pair in pairs]
    others = [chart.differences(*pair) for pair in changes if pair not in pairs]
    feature = min(always, key=lambda name: sum(name in other for other in others))
    is_shared = any(feature in other for other in others)
    return [Ident(feature, rule.notation.partition(" -> ")[0]) if is_shared else Ident(feature)]
