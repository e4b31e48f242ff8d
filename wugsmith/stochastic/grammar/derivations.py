"""One input under one weight vector: its forms, tableaux, derivations and samples."""

import heapq
from collections.abc import Iterator
from itertools import count

import numpy as np
import pandas as pd
from scipy.special import logsumexp, softmax

from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.inventory import Form
from wugsmith.stochastic.grammar.chain import Chain, Reach
from wugsmith.stochastic.grammar.graph import Graph
from wugsmith.stochastic.grammar.stages import Generated, Tableau

RANKED_CANDIDATES = 2_000
WALK_STEPS = 100_000


def forms(chain: Chain, form: Form, weights: np.ndarray, k: int) -> list[Form]:
    """All surface forms, or for a large lattice those of its most harmonic candidates."""
    reach = chain.explore(form, RANKED_CANDIDATES)
    found = [reach.nodes[end][1] for end in reach.ends]
    for node in map(reach.nodes.__getitem__, reach.unlisted):
        stage, own = chain.last_stage(node)
        n = max(10 * k, RANKED_CANDIDATES // len(reach.unlisted))
        found += stage.likeliest(stage.lattice(node[1]), own(weights), n)
    return list(dict.fromkeys(map(chain.notation.surface, found)))


def tableau(chain: Chain, number: int, form: Form, weights: np.ndarray, k: int) -> pd.DataFrame:
    """The k most harmonic candidates at one stage."""
    stage, weights = chain.stages[number], weights[chain.columns[number]]
    if isinstance(stage, Generated):
        listed = stage.likeliest(stage.lattice(form), weights, k)
        total = _log_total(stage, form, weights)
    else:
        listed = stage.tableau(form)
        total = logsumexp(-stage.violations[_rows(listed)] @ weights)
    violations = stage.violations[_rows(listed)]
    harmony = 0 - violations @ weights
    names = [name.removeprefix(f"{stage.title}: ") for name in stage.names]
    candidates = [chain.notation.spell(output) for output, rows in listed.items() for _ in rows]
    is_whole = (violations % 1 == 0).all()
    table = pd.DataFrame(
        violations.astype(int) if is_whole else violations,
        pd.Index(candidates, name=f"/{chain.notation.spell(form)}/"),
        names,
    )
    scores = pd.DataFrame({"harmony": harmony, "probability": np.exp(harmony - total)}, table.index)
    return pd.concat([table, scores], axis=1).iloc[np.argsort(-harmony, kind="stable")[:k]]


def derivations(
    chain: Chain, form: Form, surface: Form, weights: np.ndarray, k: int
) -> Iterator[tuple[str, float]]:
    """The derivations that end in a surface form, likeliest first, with their probabilities."""
    reach = chain.explore(form, RANKED_CANDIDATES)
    steps = _steps(chain, reach, weights)
    for source in reach.unlisted:
        stage, own = chain.last_stage(node := reach.nodes[source])
        total = _log_total(stage, node[1], own(weights))
        listed = stage.likeliest(stage.lattice(node[1], surface), own(weights), RANKED_CANDIDATES)
        steps[source], harmony = {}, -stage.violations @ own(weights)
        for output, rows in listed.items():
            steps[source][len(reach.nodes)] = logsumexp(harmony[list(rows)]) - total
            reach.nodes.append(((), output))
    # Each of the k best paths passes through a node by one of the k best paths to it.
    visits, order = np.zeros(len(reach.nodes)), count()
    queue: list[tuple[float, int, tuple[int, ...]]] = [(0.0, next(order), (0,))]
    while queue:
        cost, _, path = heapq.heappop(queue)
        visits[path[-1]] += 1
        if visits[path[-1]] > k:
            continue
        if path[-1] not in steps and chain.notation.surface(reach.nodes[path[-1]][1]) == surface:
            yield _describe(chain, reach, path), float(np.exp(-cost))
        for target, score in steps.get(path[-1], {}).items():
            heapq.heappush(queue, (cost - score, next(order), (*path, target)))


def sample(
    chain: Chain, form: Form, weights: np.ndarray, n: int, rng: np.random.Generator
) -> list[Form]:
    reach = chain.explore(form, RANKED_CANDIDATES)
    steps, walkers = _steps(chain, reach, weights), {0: n}
    drawn: list[Form] = []
    for _ in range(WALK_STEPS):
        if not walkers:
            return [chain.notation.surface(drawn[i]) for i in rng.permutation(n)]
        times = walkers.pop(number := next(iter(walkers)))
        if number in steps:
            shares = rng.multinomial(times, softmax(list(steps[number].values())))
            for target, share in zip(steps[number], shares.tolist(), strict=True):
                if share:
                    walkers[target] = walkers.get(target, 0) + share
        elif (node := reach.nodes[number])[0]:
            stage, own = chain.last_stage(node)
            drawn += stage.sample(node[1], own(weights), times, int(rng.integers(1, 2**31)))
        else:
            drawn += [node[1]] * times
    word = quote(chain.notation.spell(form))
    raise InputError(f"derivations of {word} do not stop within {WALK_STEPS:,} steps")


def _steps(chain: Chain, reach: Reach, weights: np.ndarray) -> dict[int, dict[int, float]]:
    """The log-probability of each listed step."""
    stages = zip(chain.stages, chain.columns, strict=True)
    harmonies = [-stage.violations @ weights[columns] for stage, columns in stages]
    steps = {}
    for source, (stage, onward) in reach.steps.items():
        sums = [np.logaddexp.reduce(harmonies[stage][list(rows)]) for rows in onward.values()]
        steps[source] = dict(zip(onward, sums - np.logaddexp.reduce(sums), strict=True))
    return steps


def _log_total(stage: Generated, form: Form, weights: np.ndarray) -> float:
    arcs = Arcs.of(stage.lattice(form).copy().topsort())
    scores = -stage.violations @ weights[:, None]
    columns = np.array([arcs.source, arcs.target, arcs.weight], dtype=int)
    totals, _ = Graph(columns, len(arcs.final), len(scores)).sums(scores)
    return float(logsumexp(totals[np.isfinite(arcs.final)]))


def _rows(listed: Tableau) -> list[int]:
    return [row for rows in listed.values() for row in rows]


def _describe(chain: Chain, reach: Reach, path: tuple[int, ...]) -> str:
    """As in `/nʌlp+ta/ → nʌlp+t*a (word) → nʌl+t*a (phrase)`."""
    ahead, form = reach.nodes[0]
    text = f"/{chain.notation.spell(form)}/"
    for following, output in map(reach.nodes.__getitem__, path[1:]):
        if len(chain.orders) > 1 and ahead == chain.start:
            text += f" ({next(n for n, order in chain.orders.items() if order == following)})"
        elif output != form:
            title = chain.stages[ahead[0]].title
            text += f" → {chain.notation.spell(output)}" + f" ({title})" * bool(title)
        ahead, form = following, output
    return text
