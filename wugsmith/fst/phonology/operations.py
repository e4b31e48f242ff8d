"""What can happen to a segment: rules, and the operations that GEN is made of.

>>> from wugsmith.fst.phonology.inventory import Inventory
>>> Rule("[-son] -> [+nas] / _ [+nas]").effects(Inventory("p k m ŋ a"))
{'p': ('m',), 'k': ('ŋ',)}
"""

import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, NamedTuple

from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.bundles import NO_BINDINGS, Bindings, values
from wugsmith.fst.phonology.inventory import Form, Inventory
from wugsmith.fst.phonology.notation import NULLS, Either, Item, read_pattern, split_context
from wugsmith.fst.phonology.pairs import NULL

# What each symbol may become. The null symbol stands for a gap, or for deletion.
Effects = Mapping[str, Form]


class Operation:
    """Something that GEN may do where its context holds in the input."""

    context: str
    tier: ClassVar[str] = ""
    # How many symbols it may insert in one gap.
    most: ClassVar[int] = 1

    @property
    def focus(self) -> str:
        """The notation of what it changes, which may share variables with its context."""
        return ""

    def effects(self, inventory: Inventory, bindings: Bindings = NO_BINDINGS) -> Effects:
        """What it makes of each symbol that it changes."""
        raise NotImplementedError

    def spends(self, inventory: Inventory, symbol: str, result: str) -> frozenset[object]:
        """What it uses up of a segment, which no later operation may use again."""
        return frozenset([self])

    def why_idle(self, inventory: Inventory) -> str:
        """Why it has no effects."""
        return f"no segment of the inventory is {self.focus}"


@dataclass(frozen=True)
class Change(Operation):
    """Change one or more of these features, if the inventory has the resulting segment.

    Features that merely follow go along: `Change("round")` need not mention [labial].

    Args:
        features: Features or nodes, as in `"voi"`, `"back round"` or `"place"`.
        segments: The segments that may change; by default all.
        context: Where, as in `"_ #"`; by default anywhere.
    """

    features: str
    segments: str = "[]"
    context: str = ""

    @property
    def focus(self) -> str:
        return self.segments

    def effects(self, inventory: Inventory, bindings: Bindings = NO_BINDINGS) -> Effects:
        chart = inventory.chart
        free = self._free(inventory)
        settings = dict.fromkeys(tuple(row[name] for name in free) for row in chart.rows.values())
        found = {}
        for segment in inventory.surface(inventory.members(self.segments, bindings)):
            results = [
                other
                for setting in settings
                for other in chart.counterparts(
                    segment, dict(zip(free, setting, strict=True)), inventory.segments
                )
                if other != segment
            ]
            if results:
                found[segment] = tuple(results)
        return found

    def _free(self, inventory: Inventory) -> tuple[str, ...]:
        return inventory.chart.under(re.findall(r"[^\s,\[\]]+", self.features))

    def spends(self, inventory: Inventory, symbol: str, result: str) -> frozenset[object]:
        before, after = inventory.features[symbol], inventory.features[result]
        return frozenset([self, *(f for f in self._free(inventory) if before[f] != after[f])])

    def why_idle(self, inventory: Inventory) -> str:
        if "[" in self.segments and not inventory[self.segments]:
            return super().why_idle(inventory)
        return f"no segment that it applies to has a counterpart that differs in {self.features}"


@dataclass(frozen=True)
class Delete(Operation):
    """Delete a segment.

    Args:
        segments: The segments that may go; by default all.
        context: Where, as in `"C _ #"`; by default anywhere.
    """

    segments: str = "[]"
    context: str = ""

    @property
    def focus(self) -> str:
        return self.segments

    def effects(self, inventory: Inventory, bindings: Bindings = NO_BINDINGS) -> Effects:
        return dict.fromkeys(inventory.members(self.segments, bindings), (NULL,))


@dataclass(frozen=True)
class Insert(Operation):
    """Put a symbol between two segments, or at an edge.

    Args:
        segments: The symbols that may come in.
        context: Where, as in `"C _ C"`; by default anywhere.
    """

    segments: str
    context: str = ""

    @property
    def focus(self) -> str:
        return self.segments

    def effects(self, inventory: Inventory, bindings: Bindings = NO_BINDINGS) -> Effects:
        members = inventory.members(self.segments, bindings)
        return {NULL: members} if members else {}


class _Parts(NamedTuple):
    target: str
    result: str
    context: str


@dataclass(frozen=True)
class Rule(Operation):
    """`A -> B / C _ D`, as an operation of GEN or as one of `OrderedRules`.

    Args:
        notation: The rule. A may be `∅`. B is a segment, `∅`, or feature values; these leave a
            segment as it is if the inventory has no counterpart with them.
        name: The name of its weight; by default its notation.
        obligatory: In `OrderedRules`, whether it always applies, and so has no weight.

    Raises:
        InputError: If the notation is not that of a rule.
    """

    notation: str
    _: KW_ONLY
    name: str = ""
    obligatory: bool = False

    def __post_init__(self) -> None:
        self._parts()

    def _parts(self) -> _Parts:
        match = re.fullmatch(r"(.+?)(?:-+>|→)([^/]+)(?:/(.*))?", self.notation.strip(), re.DOTALL)
        if not match or not (_is_one_item(match[1]) and _is_one_item(match[2])):
            raise InputError(
                f"the rule {quote(self.notation, 80)} is not 'A -> B / C _ D' "
                "with one segment or class on each side of the arrow"
            )
        split_context(match[3])
        return _Parts(match[1].strip(), match[2].strip(), match[3] or "")

    @property
    def context(self) -> str:  # type: ignore[override]
        return self._parts().context

    @property
    def focus(self) -> str:
        return f"{self._parts().target} {self._parts().result}"

    def effects(self, inventory: Inventory, bindings: Bindings = NO_BINDINGS) -> Effects:
        target, result, _ = self._parts()
        found = {}
        for symbol in (NULL,) if target in NULLS else inventory.members(target, bindings):
            if result in NULLS:
                options = [NULL]
            elif symbol in inventory.segments and result.startswith("["):
                wanted = values(result, inventory.chart, bindings)
                options = inventory.chart.counterparts(symbol, wanted, inventory.segments)
            else:
                options = list(inventory.members(result, bindings))
            if len(options) > 1:
                raise InputError(
                    f"it could turn {symbol or '∅'} into {' or '.join(options)}; say which"
                )
            if options and options != [symbol]:
                found[symbol] = tuple(options)
        return found

    def why_idle(self, inventory: Inventory) -> str:
        target, result, _ = self._parts()
        for side in (target, result):
            if side not in NULLS and not re.search("[αβγδ]\\w", side) and not inventory[side]:
                return f"no segment of the inventory is {side}"
        return f"no segment that is {target} has a counterpart, other than itself, that is {result}"

    def __str__(self) -> str:
        return f"the rule {quote(self.notation, 80)}"


def _is_one_item(text: str) -> bool:
    """A segment, a class, or a set of them."""

    def is_single(part: object) -> bool:
        if isinstance(part, Either):
            options = (getattr(option, "parts", [option]) for option in part.options)
            return all(len(parts) == 1 and is_single(parts[0]) for parts in options)
        return isinstance(part, Item) and not part.underlying

    parts = read_pattern(text, known=[text.strip()]).parts
    return len(parts) == 1 and is_single(parts[0])
