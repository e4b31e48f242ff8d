"""Rewrite rules, `A -> B / C _ D`: how one is read, and what it makes of each segment.

>>> from wugsmith.fst.phonology.inventory import Inventory
>>> Rule("[-son] -> [+nas] / _ [+nas]").effects(Inventory("p k m ŋ a"))
{'p': ('m',), 'k': ('ŋ',)}
"""

import re
from collections import ChainMap
from dataclasses import KW_ONLY, dataclass
from itertools import product
from typing import NamedTuple

from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.bundles import NO_BINDINGS, Bindings, values
from wugsmith.fst.phonology.features import Values
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.notation import (
    NULLS,
    Either,
    Item,
    read_pattern,
    split_context,
    split_items,
)
from wugsmith.fst.phonology.operations import (
    BETWEEN,
    Effects,
    Metathesis,
    Operation,
    fully_specified,
)
from wugsmith.fst.phonology.pairs import NULL

RIGHTWARD, LEFTWARD = "rightward", "leftward"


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
            segment, wanted, fully_specified(inventory, inventory.segments)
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
