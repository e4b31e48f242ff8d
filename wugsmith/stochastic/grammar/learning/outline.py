"""A learnt grammar as plain data: enough to build it again, to save it, and to print it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, fields, replace
from typing import Any, TypedDict

from wugsmith.fst.phonology.constraints import Dep, Ident, Markedness, Max, TwoLevel
from wugsmith.fst.phonology.gen import Gen
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.operations import Delete, Insert
from wugsmith.fst.phonology.rewrite import Rule
from wugsmith.stochastic.grammar.architectures import Parallel, Stratal
from wugsmith.stochastic.grammar.base import Grammar

_CLASSES = {of.__name__: of for of in (Delete, Insert, Rule, Dep, Ident, Markedness, Max, TwoLevel)}


class Call(TypedDict):
    """An operation or a constraint: its class, and the arguments that are not its defaults."""

    name: str
    arguments: dict[str, Any]


def call_of(item: Any) -> Call:
    given = (own for own in fields(item) if getattr(item, own.name) != own.default)
    return Call(name=type(item).__name__, arguments={f.name: getattr(item, f.name) for f in given})


@dataclass(frozen=True)
class Outline:
    """The parts of a grammar.

    Attributes:
        inventory: The arguments of `Inventory`.
        operations: Those of GEN, which all strata share.
        strata: The constraints of each. A parallel grammar has one, whose name is empty.
    """

    inventory: dict[str, Any]
    operations: list[Call]
    strata: dict[str, list[Call]]

    def build(self) -> Grammar:
        gen = Gen(Inventory(**self.inventory), *map(_built, self.operations))
        strata = {name: list(map(_built, calls)) for name, calls in self.strata.items()}
        return Parallel(gen, strata[""]) if "" in strata else Stratal(gen, strata)

    def with_segments(self, segments: Iterable[str]) -> "Outline":
        """With further segments in IPA, to which its natural classes then extend."""
        listed = [*self.inventory["segments"], *segments]
        return replace(self, inventory=self.inventory | {"segments": listed})

    def script(self, weights: Mapping[str, float]) -> str:
        """Python that builds the grammar, and gives it these weights."""
        architecture = "Parallel" if "" in self.strata else "Stratal"
        calls = [*self.operations, *(call for own in self.strata.values() for call in own)]
        names = sorted({"Gen", "Inventory", architecture, *(call["name"] for call in calls)})
        options = dict(self.inventory)
        segments = options.pop("segments")
        if isinstance(segments, Mapping):
            first = _block(
                "{", [f"{_literal(s)}: {_literal(row)}" for s, row in segments.items()], "}"
            )
        else:
            first = _literal(" ".join(segments))
        named = [f"{name}={_literal(value)}" for name, value in options.items()]
        strata = {name: _block("[", map(_text, own), "]") for name, own in self.strata.items()}
        by_stratum = [f"{_literal(name)}: {listed}" for name, listed in strata.items()]
        rounded = [f"{_literal(name)}: {weight:.4f}" for name, weight in weights.items()]
        lines = [
            f"from wugsmith.stochastic.grammar import {', '.join(names)}\n",
            _block("inventory = Inventory(", [first, *named], ")"),
            _block("gen = Gen(", ["inventory", *map(_text, self.operations)], ")"),
            f"constraints = {strata.get('') or _block('{', by_stratum, '}')}",
            f"grammar = {architecture}(gen, constraints)",
            _block("weights = {", rounded, "}"),
            "fit = grammar.with_weights(weights)  # After a change: grammar.fit(observations)",
        ]
        return "\n".join(lines) + "\n"


def _built(call: Call) -> Any:
    return _CLASSES[call["name"]](**call["arguments"])


def _text(call: Call) -> str:
    """The call in Python. Arguments that it cannot do without go unnamed."""
    required = {own.name for own in fields(_CLASSES[call["name"]]) if own.default is MISSING}
    arguments = (
        _literal(value) if name in required else f"{name}={_literal(value)}"
        for name, value in call["arguments"].items()
    )
    return f"{call['name']}({', '.join(arguments)})"


def _literal(value: Any) -> str:
    """Text, numbers, lists and dictionaries are the same in JSON and in Python."""
    return json.dumps(value, ensure_ascii=False)


def _block(opening: str, items: Iterable[str], closing: str) -> str:
    body = "".join(f"\n{item},".replace("\n", "\n    ") for item in items)
    return f"{opening}{body}\n{closing}"
