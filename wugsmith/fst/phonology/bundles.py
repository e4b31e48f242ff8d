"""Feature bundles such as `[+nas -cor]`, and the variables in `[αback -αround]` or `[αplace]`."""

import re
from collections.abc import Mapping
from itertools import product
from types import MappingProxyType
from typing import NamedTuple

from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.features import Chart, Values

VARIABLES = "αβγδ"

# For each variable, a value for each feature that it stands over: one, or those of a node.
Bindings = Mapping[str, tuple[int, ...]]
NO_BINDINGS: Bindings = MappingProxyType({})

_SIGNS = r"\-+−–"
_TERM = re.compile(rf"(?:([{_SIGNS}]?)([{VARIABLES}])|([{_SIGNS}0]))\s*([^\s,{_SIGNS}]+)[\s,]*")


class Term(NamedTuple):
    """One feature or node of a bundle. With a variable, a sign of -1 means "not α"."""

    sign: int
    variable: str
    name: str


def read_bundle(bundle: str) -> list[Term]:
    """The terms of a bundle, with or without its brackets."""
    text = bundle.strip("[] ")
    if _TERM.sub("", text):
        raise InputError(f"{quote(bundle)}: write features with their signs, as in [+nas -cor]")
    return [
        Term({"+": 1, "": 1, "0": 0}.get(sign or variable_sign, -1), variable, name)
        for variable_sign, variable, sign, name in _TERM.findall(text)
    ]


def fits(bundle: str, chart: Chart, bindings: Bindings) -> list[str]:
    """The segments that a bundle describes."""
    found = list(chart.rows)
    for term in read_bundle(bundle):
        if term.variable and term.sign < 0 and term.name in chart.nodes:
            same = _values(term._replace(sign=1), chart, bindings).items()
            found = [segment for segment in found if not same <= chart.rows[segment].items()]
        else:
            wanted = _values(term, chart, bindings).items()
            found = [segment for segment in found if wanted <= chart.rows[segment].items()]
    return found


def values(bundle: str, chart: Chart, bindings: Bindings) -> Values:
    """The values that a bundle sets, as the result of a rule."""
    terms = read_bundle(bundle)
    return {name: value for t in terms for name, value in _values(t, chart, bindings).items()}


def all_bindings(text: str, chart: Chart) -> list[Bindings]:
    """Every way to give values to the variables of a pattern or rule."""
    ranges: dict[str, list[tuple[int, ...]]] = {}
    names: dict[str, list[str]] = {}
    for bundle in re.findall(r"\[[^\]]*\]", text):
        for term in read_bundle(bundle):
            if term.variable:
                names.setdefault(term.variable, []).append(term.name)
    for variable, over in names.items():
        features = chart.under(over[:1])
        if len(set(over)) > 1 and chart.nodes.keys() & over:
            raise InputError(f"{variable} stands over a node, and so over nothing else")
        if len(over) == 1:
            raise InputError(f"{variable} stands only once, and so compares nothing")
        if over[0] in chart.nodes:
            rows = chart.rows.values()
            ranges[variable] = sorted({tuple(row[name] for name in features) for row in rows})
        else:
            ranges[variable] = [(1,), (-1,)]
    return [dict(zip(ranges, chosen, strict=True)) for chosen in product(*ranges.values())]


def _values(term: Term, chart: Chart, bindings: Bindings) -> Values:
    features = chart.under([term.name])
    is_node = term.name in chart.nodes
    if not term.variable:
        if is_node and term.sign:
            raise InputError(f"{term.name} is a node; give it a variable, as in [α{term.name}]")
        return dict.fromkeys(features, term.sign)
    if term.variable not in bindings:
        raise InputError(f"the variable {term.variable} can stand only in a pattern or a rule")
    if is_node:
        if term.sign < 0:
            raise InputError(f"-{term.variable}{term.name} could be any other {term.name}")
        return dict(zip(features, bindings[term.variable], strict=True))
    [feature], [bound] = features, bindings[term.variable]
    # A privative feature has only + and 0, so 0 is its opposite.
    is_privative = all(row[feature] >= 0 for row in chart.rows.values())
    return {feature: max(term.sign * bound, 0) if is_privative else term.sign * bound}
