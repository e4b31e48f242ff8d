"""What can happen to a segment: rules, and the operations that GEN is made of.

>>> from wugsmith.fst.phonology.inventory import Inventory
>>> Rule("[-son] -> [+nas] / _ [+nas]").effects(Inventory("p k m ŋ a"))
{'p': ('m',), 'k': ('ŋ',)}
"""

import re
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.bundles import NO_BINDINGS, Bindings, values
from wugsmith.fst.phonology.features import Values, feature_names
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.marks import Form
from wugsmith.fst.phonology.notation import (
    NULLS,
    Either,
    Item,
    check_text,
    read_pattern,
    split_context,
    split_items,
)
from wugsmith.fst.phonology.pairs import NULL

# What each symbol may become. The null symbol stands for a gap, or for deletion.
Effects = Mapping[str, Form]
# Two neighbours that change together are one key, with this between them.
BETWEEN = " "
RIGHTWARD, LEFTWARD = "rightward", "leftward"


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
        for segment in _specified(inventory, inventory.members(self.segments, bindings)):
            results = [
                other
                for setting in settings
                for other in chart.counterparts(
                    segment,
                    dict(zip(free, setting, strict=True)),
                    _specified(inventory, inventory.segments),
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
        allowed = _specified(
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


def _specified(inventory: Inventory, symbols: Form) -> list[str]:
    return [s for s in symbols if s in inventory.features and s not in inventory.underspecified]


class _Parts(NamedTuple):
    targets: list[str]
    results: list[str]
    context: str


@dataclass(frozen=True)
class Rule(Operation):
    """`A -> B / C _ D`, as an operation of GEN or as one of `OrderedRules`.

    Args:
        notation: The rule. A may be `∅`. B is a segment, a tone, `∅`, or feature values; these
            leave a segment as it is if the inventory has no counterpart with them.
            `{k, g} -> {tʃ, dʒ}` pairs its lists in order. `s k -> k s` swaps two segments, and
            `a i -> e` merges two; feature values then change the first.
        name: The name of its weight; by default its notation.
        obligatory: In `OrderedRules`, whether it always applies, and so has no weight.
        iterative: In `OrderedRules`, `"rightward"` or `"leftward"` makes it sweep through the word
            that way and see its own results. By default it applies at all sites at once.
        tier: A class. The context looks past all other segments.
        within: A label of morphemes, such as `affix`, to which it is confined.

    Raises:
        InputError: If the notation is not that of a rule.
    """

    notation: str
    _: KW_ONLY
    name: str = ""
    obligatory: bool = False
    iterative: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.iterative not in ("", RIGHTWARD, LEFTWARD):
            raise InputError(f"`iterative` must be {RIGHTWARD!r} or {LEFTWARD!r}")
        if self.is_of_two and self.iterative:
            raise InputError(f"{self} has two segments, and so cannot be iterative")

    @property
    def is_of_two(self) -> bool:
        """Whether it swaps or merges two segments."""
        return len(self._parts().targets) == 2

    def _parts(self) -> _Parts:
        match = re.fullmatch(r"(.+?)(?:-+>|→)([^/]+)(?:/(.*))?", self.notation.strip(), re.DOTALL)
        targets, results = (split_items(match[side]) if match else [] for side in (1, 2))
        is_of_two = len(targets) == 2 and not set(NULLS).intersection(targets + results)
        is_change = len(results) == 1 and (len(targets) == 1 or is_of_two)
        is_swap = is_of_two and results == targets[::-1]
        if not (match and (is_change or is_swap) and all(map(_is_one_item, targets + results))):
            raise InputError(
                f"{self} is not 'A -> B / C _ D' with one segment or class on each side of the "
                "arrow, nor a merger 'A B -> C' or a swap 'A B -> B A'"
            )
        split_context(match[3])
        return _Parts(targets, results, match[3] or "")

    @property
    def context(self) -> str:
        return self._parts().context

    @property
    def focus(self) -> str:
        return " ".join(self._parts().targets + self._parts().results)

    def effects(self, inventory: Inventory, bindings: Bindings = NO_BINDINGS) -> Effects:
        targets, results, _ = self._parts()
        if len(results) == 2:
            return Metathesis(targets[0], targets[1]).effects(inventory, bindings)
        changes = _changes(inventory, targets[0], results[0], bindings)
        if len(targets) == 1:
            return {symbol: (result,) for symbol, result in changes.items() if result != symbol}
        seconds = inventory.surface(inventory.members(targets[1], bindings))
        return {
            a + BETWEEN + b: (inventory.vowels.inheriting(changes[a], b),)
            for a, b in product(changes, seconds)
        }

    def why_idle(self, inventory: Inventory) -> str:
        targets, results, _ = self._parts()
        for side in targets + results:
            if side not in NULLS and not re.search("[αβγδ]\\w", side) and not inventory[side]:
                return f"no segment of the inventory is {side}"
        return (
            f"no segment that is {targets[0]} has a counterpart, other than itself, "
            f"that is {results[0]}"
        )

    def __str__(self) -> str:
        return f"the rule {quote(self.notation, 80)}"


def _changes(inventory: Inventory, target: str, result: str, bindings: Bindings) -> dict[str, str]:
    """What `target -> result` makes of each symbol that has a counterpart."""
    sources, outcomes = _listed(target), _listed(result)
    if len(sources) == len(outcomes) > 1:
        each = [_changes(inventory, a, b, bindings) for a, b in zip(sources, outcomes, strict=True)]
        return dict(ChainMap(*each))
    found, vowels = {}, inventory.vowels
    for symbol in (NULL,) if target in NULLS else inventory.members(target, bindings):
        if result in NULLS:
            options = [NULL]
        elif result in vowels.tones and symbol in vowels.shapes:
            options = [vowels.toned(symbol, result)]
        elif symbol in inventory.segments and result.startswith("["):
            options = _with_values(inventory, symbol, values(result, inventory.chart, bindings))
        else:
            named = inventory.members(result, bindings, as_written=True)
            options = [vowels.inheriting(segment, symbol) for segment in named]
            if symbol == NULL:  # What is inserted has no stress or tone unless the rule says so.
                plain = [
                    s for s in options if s not in vowels.shapes or vowels.shapes[s].quality == s
                ]
                options = plain or options
        if len(options) > 1:
            raise InputError(
                f"it could turn {symbol or '∅'} into {' or '.join(options)}; say which"
            )
        if options:
            found[symbol] = options[0]
    return found


def _listed(item: str) -> list[str]:
    """The members of `{p, t}`, or else the item itself."""
    return re.findall(r"!?\[[^\]]*\]|[^\s,{}]+", item) if item.startswith("{") else [item]


def _with_values(inventory: Inventory, segment: str, wanted: Values) -> list[str]:
    """An underspecified segment stays so until a rule leaves it only one segment to be."""
    rows = inventory.features
    if segment not in inventory.underspecified:
        return inventory.chart.counterparts(
            segment, wanted, _specified(inventory, inventory.segments)
        )
    fitting = {s for s in inventory.underspecified[segment] if wanted.items() <= rows[s].items()}
    narrower = [s for s, members in inventory.underspecified.items() if set(members) == fitting]
    return narrower[:1] or sorted(fitting)


def _is_one_item(text: str) -> bool:
    """A segment, a class, or a set of them."""

    def is_single(part: object) -> bool:
        if isinstance(part, Either):
            options = (getattr(option, "parts", [option]) for option in part.options)
            return all(len(parts) == 1 and is_single(parts[0]) for parts in options)
        return isinstance(part, Item) and not part.underlying

    parts = read_pattern(text, known=[text.strip()]).parts
    return len(parts) == 1 and is_single(parts[0])
