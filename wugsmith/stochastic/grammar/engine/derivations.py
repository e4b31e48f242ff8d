"""What to show of one input under one vector of weights: a tableau, or its derivations."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, pairwise

import numpy as np
import pandas as pd

from wugsmith.stochastic.grammar.engine.chain import Chain, Node
from wugsmith.stochastic.grammar.engine.network import reaches_for
from wugsmith.stochastic.grammar.engine.reach import OUTSIDE, Focus, Reach
from wugsmith.stochastic.grammar.engine.stages import Generated

# A last stage's hidden structures for one surface form are told apart up to this many.
_STRUCTURES = 2_000
# Enough for the derivations beyond the first few to be there, and right.
_TOLERANCE = 1e-6

# From each node, the probability of a step to each other.
_Steps = dict[Node, Counter[Node]]


def tableau(chain: Chain, number: int, form: str, weights: np.ndarray, k: int) -> pd.DataFrame:
    """The k most harmonic candidates at one stage."""
    stage, weights = chain.stages[number], weights[chain.columns[number]]
    if chain.has_lattices and isinstance(stage, Generated):
        stage = shown = stage.shown
        [lattice] = stage.in_batches([form], lambda _: shown.lattice([form]))
        paths = lattice.paths(lattice.shares(stage.harmonies(weights))[1][0], k)
        outputs, chances = paths.spell(lattice.symbol), np.exp(-paths.cost)
        violations = paths.add(lattice.row, stage.machine.violations.table)
    else:
        [listed] = stage.tableaux([form])
        outputs, chances = listed.outputs, chain.rule.chances(stage, [listed], weights)
        violations = listed.baseline + stage.differences.table[listed.rows]
    harmony = 0 - violations @ weights
    is_whole = (violations % 1 == 0).all()
    table = pd.DataFrame(
        violations.astype(int) if is_whole else violations,
        pd.Index(map(chain.spelling.spell, outputs), name=f"/{chain.spelling.spell(form)}/"),
        [name.removeprefix(f"{stage.title}: ") for name in stage.names],
    )
    scores = pd.DataFrame({"harmony": harmony, "probability": chances}, table.index)
    return pd.concat([table, scores], axis=1).iloc[np.lexsort((-harmony, -chances.round(12)))[:k]]


def derivations(
    chain: Chain, form: str, surfaces: Sequence[str], weights: np.ndarray, k: int
) -> Iterator[tuple[list[Node], float]]:
    """The derivations that end in some surface forms, likeliest first, with their probabilities."""
    reach = reaches_for(chain, {form: surfaces}, Focus(weights[None], _TOLERANCE, 0.2))[form]
    steps = _steps(chain, reach, weights)
    # Each of the k best paths passes through a node by one of the k best paths to it.
    visits, order = Counter[Node](), count()
    queue = [(-1.0, next(order), [Node(chain.start, form)])]
    while queue:
        negated, _, path = heapq.heappop(queue)
        visits[path[-1]] += 1
        if visits[path[-1]] > k:
            continue
        if not path[-1].ahead and chain.spelling.surface(path[-1].form) in surfaces:
            yield path, -negated
        for node, chance in steps.get(path[-1], {}).items():
            heapq.heappush(queue, (negated * chance, next(order), [*path, node]))


def _steps(chain: Chain, reach: Reach, weights: np.ndarray) -> _Steps:
    steps: _Steps = {}
    nodes: dict[int, Node] = {}  # Of nodes that share a number, the last, which makes the choice.
    for node, number in reach.numbers.items():
        if number in nodes:
            steps[nodes[number]] = Counter({node: 1})
        nodes[number] = node
    earliest = {number: node for node, number in reversed(reach.numbers.items())}

    for number, source, listed, targets in reach.listed:
        chances = chain.rule.chances(chain.stages[number], [listed], weights[chain.columns[number]])
        onward = steps.setdefault(nodes[source], Counter())
        for target, chance in zip(targets, chances.tolist(), strict=True):
            if target != OUTSIDE:
                onward[earliest[target]] += chance

    for number, stage in enumerate(chain.stages):
        own = [step for step in reach.summed if step.stage == number]
        for heard in {step.jump.heard for step in own}:
            assert isinstance(stage, Generated)
            some = [step for step in own if step.jump.heard == heard]
            forms, goals = [s.jump.form for s in some], [s.jump.output for s in some]
            whole, part = stage.lattice(forms), stage.lattice(forms, goals, heard)
            harmonies = stage.harmonies(weights[chain.columns[number]])
            totals, [share] = part.shares(harmonies)
            paths = part.paths(share, _STRUCTURES)
            chances = np.exp((totals - whole.shares(harmonies)[0])[paths.owner, 0] - paths.cost)
            for owner, output, chance in zip(
                paths.owner, paths.spell(part.symbol), chances, strict=True
            ):
                node = nodes[some[owner].source]
                steps.setdefault(node, Counter())[chain.after(node, output)] += chance
    return steps


def describe(chain: Chain, path: Sequence[Node]) -> str:
    """As in `/nʌlp+ta/ → nʌlp+t*a (word) → nʌl+t*a (phrase)`."""
    text = f"/{chain.spelling.spell(path[0].form)}/"
    for node, following in pairwise(path):
        if chain.chooses_order(node):
            names = {order: name for name, order in chain.orders.items()}
            text += f" ({names[following.ahead]})"
        elif following.form != node.form:
            title = chain.stages[node.ahead[0]].title
            text += f" → {chain.spelling.spell(following.form)}" + (f" ({title})" if title else "")
    return text
