"""What can happen to a segment: rules, and the operations that GEN is made of.

>>> from wugsmith.fst.phonology.inventory import Inventory
>>> Rule("[-son] -> [+nas +son] / _ [+nas]").outputs(Inventory("p k m ŋ a"), "k")
('ŋ',)
"""

import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import compress

import numpy as np

from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.inventory import Form, Inventory
from wugsmith.fst.phonology.patterns import NULL, NULLS, Pairs, annotate, split_context, tokens


@dataclass(frozen=True)
class Change:
    """Turn a segment into any other that differs from it in these features alone."""

    features: str
    segments: str = "[]"
    context: str = ""

    def outputs(self, inventory: Inventory, symbol: str) -> Form:
        inventory.check_features(free := set(re.findall(r"[^\s,\[\]]+", self.features)))
        if symbol not in inventory[self.segments] or symbol in inventory.hidden:
            return ()
        others = (other for other in inventory.segments if other != symbol)
        return tuple(other for other in others if inventory.differences(symbol, other) <= free)


@dataclass(frozen=True)
class Delete:
    segments: str = "[]"
    context: str = ""

    def outputs(self, inventory: Inventory, symbol: str) -> Form:
        return (NULL,) if symbol in inventory[self.segments] else ()


@dataclass(frozen=True)
class Insert:
    """Put one of these symbols between two segments, or at an edge."""

    segments: str
    context: str = ""

    def outputs(self, inventory: Inventory, symbol: str) -> Form:
        return inventory[self.segments] if symbol == NULL else ()


@dataclass(frozen=True)
class Rule:
    """`A -> B / C _ D`. B is a segment, `∅`, or feature values; A may be `∅`.

    Feature values pick the nearest segment that has them. In `OrderedRules`, a rule applies at
    each of its sites with a fitted probability, or always if it is `obligatory`.
    """

    notation: str
    _: KW_ONLY
    name: str = ""
    obligatory: bool = False

    def __post_init__(self) -> None:
        self._parts()

    def _parts(self) -> tuple[str, str, str]:
        parts = re.fullmatch(r"(.+?)(?:-+>|→)([^/]+)(?:/(.*))?", self.notation.strip(), re.DOTALL)
        if not parts or len(tokens(parts[1])) != 1 or len(tokens(parts[2])) != 1:
            raise InputError(
                f"the rule {quote(self.notation, 80)} is not 'A -> B / C _ D' "
                "with one segment or class on each side of the arrow"
            )
        split_context(parts[3])
        return tokens(parts[1])[0], tokens(parts[2])[0], parts[3] or ""

    @property
    def context(self) -> str:
        return self._parts()[2]

    def outputs(self, inventory: Inventory, symbol: str) -> Form:
        target, result, _ = self._parts()
        if symbol not in ((NULL,) if target in NULLS else inventory[target]):
            return ()
        if result in NULLS:
            options: Form = (NULL,)
        elif not (options := inventory[result]):
            raise InputError(f"no segment of the inventory is {result}")
        elif symbol in inventory.segments and result.startswith("["):
            distances = {option: len(inventory.differences(symbol, option)) for option in options}
            options = tuple(o for o in options if distances[o] == min(distances.values()))
        if len(options) > 1:
            raise InputError(
                f"the rule {quote(self.notation, 80)} could turn {symbol or '∅'} into "
                f"{' or '.join(options)}; say which"
            )
        return () if options == (symbol,) else options


Operation = Change | Delete | Insert | Rule


def find_sites(
    inventory: Inventory, operations: Sequence[Operation]
) -> tuple[Arcs, list[tuple[str, list[Operation]]]]:
    """A machine that reads any word, with an arc for each symbol and for each gap.

    Its labels number the sites returned: a symbol (null for a gap), with the operations whose
    contexts hold there.
    """
    # A boundary has a gap on each side. The second is kept for contexts that end in a boundary,
    # so that nothing is inserted twice.
    symbols = [NULL, NULL, *inventory.symbols]
    pairs = Pairs(inventory, zip(symbols, symbols, strict=True))
    labels = np.arange(len(symbols))
    words = Arcs.acceptor(
        source=np.r_[0, 2, np.ones(len(inventory.symbols), int)],
        label=labels + 1,
        target=np.r_[1, 1, 2 * pairs.structure[2:]],
        is_final=[False, True, False],
    )
    counters = []
    for operation in operations:
        left, right = split_context(operation.context)
        ends_in_boundary = bool(left) and left[-1] in inventory.hidden
        counters.append(pairs.sites(labels != (0 if ends_in_boundary else 1), left, right))
    machine, holds = annotate(words, counters)
    kinds, numbers = np.unique([machine.upper - 1, machine.weight], axis=1, return_inverse=True)
    sites = [
        (symbols[label], list(compress(operations, holds[row])))
        for label, row in kinds.T.astype(int)
    ]
    return machine.having(upper=numbers, lower=numbers), sites


def rewriting(
    inventory: Inventory, machine: Arcs, choices: Sequence[Sequence[tuple[str, str, int]]]
) -> Arcs:
    """Replace each site's arc with one for each (input, output, weight) open to it."""
    label = {NULL: 0} | {symbol: inventory.alphabet.label(symbol) for symbol in inventory.symbols}
    table = np.array([(label[a], label[b], weight) for site in choices for a, b, weight in site])
    sizes = np.array([len(site) for site in choices])
    counts = sizes[machine.upper]
    arcs = machine.take(np.repeat(np.arange(len(counts)), counts))
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    upper, lower, weight = table[(np.cumsum(sizes) - sizes)[arcs.upper] + within].T
    return arcs.having(upper=upper, lower=lower, weight=weight)


def variable_rule(inventory: Inventory, rule: Rule) -> Arcs:
    """A transducer whose arcs weigh 1 where the rule could apply and does not.

    Contexts are read from the rule's input, so it applies at all of its sites at once.
    """
    machine, sites = find_sites(inventory, [rule])
    choices = []
    for symbol, applicable in sites:
        applied = [(symbol, b, 0) for b in rule.outputs(inventory, symbol) if applicable]
        skipped = [] if applied and rule.obligatory else [(symbol, symbol, len(applied))]
        choices.append(applied + skipped)
    return rewriting(inventory, machine, choices)
