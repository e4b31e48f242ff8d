"""What can happen to a segment: the operations that GEN is made of."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from itertools import product
from typing import TYPE_CHECKING

from wugsmith import limits
from wugsmith.errors import InputError
from wugsmith.fst.phonology.bundles import NO_BINDINGS, Bindings
from wugsmith.fst.phonology.features import feature_names
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.marks import Form
from wugsmith.fst.phonology.notation import (
    check_text,
)
from wugsmith.fst.phonology.pairs import NULL

# What each symbol may become. The null symbol stands for a gap, or for deletion.
Effects = Mapping[str, Form]
# Two neighbours that change together are one key, with this between them.
BETWEEN = " "


@dataclass(frozen=True)
class Operation:
    """Something that GEN may do where its context holds in the input.

    Args:
        tier: A class. The context looks past all other segments.
        within: A label of morphemes, such as `root`, `affix` or `red`, to which it is confined.
            With `morpheme` or `word`, its context must lie in the same one.
    """

    _: KW_ONLY
    tier: str = field(default="", repr=False)
    within: str = field(default="", repr=False)

    if TYPE_CHECKING:

        @property
        def context(self) -> str:
            """Where it applies, as in `C _ #`."""

    def __post_init__(self) -> None:
        check_text(*vars(self).values())

    @property
    def most_in_a_gap(self) -> int:
        """How many symbols it may insert in one gap."""
        return 1

    @property
    def focus(self) -> str:
        """The notation of what it changes, which may share variables with its context."""
        return ""

    def effects(self, inventory: Inventory, bindings: Bindings = NO_BINDINGS) -> Effects:
        """Work out what it does to single symbols.

        Args:
            inventory: The language's segments and features.
            bindings: The values of variables such as α.

        Returns:
            What it makes of each symbol that it changes.
        """
        raise NotImplementedError

    def spends(self, inventory: Inventory, symbol: str, result: str) -> frozenset[object]:
        """Say what it uses up of a segment.

        Args:
            inventory: The language's segments and features.
            symbol: The segment before the operation.
            result: The segment after it.

        Returns:
            What no later operation may use again.
        """
        return frozenset([self])

    def why_idle(self, inventory: Inventory) -> str:
        """Explain why it has no effects.

        Args:
            inventory: The language's segments and features.

        Returns:
            The reason, for a message.
        """
        return f"no segment of the inventory is {self.focus}"


@dataclass(frozen=True)
class Change(Operation):
    """Change one or more of these features, if the inventory has the resulting segment.

    Features that merely follow go along: `Change("round")` need not mention [labial].

    Args:
        features: Features or nodes, as in `"voi"`, `"back round"` or `"place"`.
        segments: The segments that may change; by default all.
        context: Where, as in `"_ #"`; by default anywhere.
        tier: A class. The context looks past all other segments.
        within: A label of morphemes, such as `affix`, to which it is confined.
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
        for segment in fully_specified(inventory, inventory.members(self.segments, bindings)):
            results = [
                other
                for setting in settings
                for other in chart.counterparts(
                    segment,
                    dict(zip(free, setting, strict=True)),
                    fully_specified(inventory, inventory.segments),
                )
                if other != segment
            ]
            if results:
                found[segment] = tuple(results)
        return found

    def _free(self, inventory: Inventory) -> tuple[str, ...]:
        return inventory.chart.under(feature_names(self.features))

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
        tier: A class. The context looks past all other segments.
        within: A label of morphemes, such as `affix`, to which it is confined.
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
        most: How many may come into one gap.
        tier: A class. The context looks past all other segments.
        within: A label of morphemes, such as `affix`, to which it is confined.
    """

    segments: str
    context: str = ""
    most: int = field(default=1, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.most not in range(1, limits.INSERTIONS + 1):
            raise InputError(f"`most` must be a whole number from 1 to {limits.INSERTIONS}")

    @property
    def most_in_a_gap(self) -> int:
        return self.most

    @property
    def focus(self) -> str:
        return self.segments

    def effects(self, inventory: Inventory, bindings: Bindings = NO_BINDINGS) -> Effects:
        members = inventory.members(self.segments, bindings, as_written=True)
        return {NULL: members} if members else {}


@dataclass(frozen=True)
class Metathesis(Operation):
    """Swap two neighbouring segments, also across a boundary.

    Args:
        first: The segments that may move right; by default all.
        second: The segments that may move left; by default all.
        context: Around the two, as in `"V _ V"`; by default anywhere.
        tier: A class. The context looks past all other segments.
        within: A label of morphemes, such as `affix`, to which it is confined.
    """

    first: str = "[]"
    second: str = "[]"
    context: str = ""

    @property
    def focus(self) -> str:
        return f"{self.first} {self.second}"

    def effects(self, inventory: Inventory, bindings: Bindings = NO_BINDINGS) -> Effects:
        sides = (
            inventory.surface(inventory.members(s, bindings)) for s in (self.first, self.second)
        )
        return {a + BETWEEN + b: (b + BETWEEN + a,) for a, b in product(*sides) if a != b}

    def why_idle(self, inventory: Inventory) -> str:
        return "no two different segments fit it"


@dataclass(frozen=True)
class Coalesce(Operation):
    """Merge two neighbouring segments into one that corresponds to both, also across a boundary.

    Args:
        first: The segments that may be first.
        second: The segments that may be second.
        into: What they may become. By default, any segment whose every feature comes from one of
            the two.
        context: Around the two, as in `"# _"`; by default anywhere.
        tier: A class. The context looks past all other segments.
        within: A label of morphemes, such as `affix`, to which it is confined.
    """

    first: str
    second: str
    into: str = ""
    context: str = ""

    @property
    def focus(self) -> str:
        return f"{self.first} {self.second} {self.into}"

    def effects(self, inventory: Inventory, bindings: Bindings = NO_BINDINGS) -> Effects:
        rows, derived = inventory.features, inventory.chart.derived
        values = {
            s: {item for item in row.items() if item[0] not in derived} for s, row in rows.items()
        }
        allowed = fully_specified(
            inventory, inventory.members(self.into or "[]", bindings, as_written=True)
        )
        sides = (
            inventory.surface(inventory.members(s, bindings)) for s in (self.first, self.second)
        )
        found = {}
        for a, b in product(*sides):
            results = tuple(c for c in allowed if self.into or values[c] <= values[a] | values[b])
            if self.into:  # Stress and tone survive; the first's, if both have one.
                inheriting = inventory.vowels.inheriting
                results = tuple(dict.fromkeys(inheriting(inheriting(c, a), b) for c in results))
            if results:
                found[a + BETWEEN + b] = results
        return found

    def why_idle(self, inventory: Inventory) -> str:
        return "no segments fit it"


@dataclass(frozen=True)
class Fill(Operation):
    """Give an underspecified segment its values. Every GEN does this unless it is told not to."""

    context: str = ""

    def effects(self, inventory: Inventory, bindings: Bindings = NO_BINDINGS) -> Effects:
        return inventory.underspecified


def fully_specified(inventory: Inventory, symbols: Form) -> list[str]:
    """Those of the symbols that are segments, and not underspecified."""
    return [s for s in symbols if s in inventory.features and s not in inventory.underspecified]
