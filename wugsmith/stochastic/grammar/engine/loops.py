"""The compiled loops over graphs. The arcs that leave node n are `first[n]` to `first[n + 1]`.

Node 0 is where every path ends. `lattices` and `graph` are the callers, and explain the rest.
"""

import heapq
import math

import numpy as np

from wugsmith.fst.phonology.evaluator import END, NOTHING
from wugsmith.hashing import EMPTY, KEY, VALUE, find, mix, seed_for
from wugsmith.hashing import new_table as new_table  # For callers, who import this lazily.
from wugsmith.kernels import inline, kernel

ANYTHING = -1  # In place of a goal's node: any output will do.
NO_ARC = -1
DEAD, _UNSEEN, _OPEN = -1, -2, -3
# What `compose` records of each node, and of each arc.
NODE_FIELDS = _NODE, _WAS_SILENT, _STATE, _GOAL = range(4)
ARC_FIELDS = TARGET, MACHINE_ARC, INPUT_ARC = range(3)

# Sums are plain numbers within this range, and beyond it get a logarithmic scale.
_SMALL, _LARGE = 1e-40, 1e40
_SETTLED = 1e-15  # Just above the precision of a float.


@kernel
def compose(
    roots: np.ndarray,
    first: np.ndarray,
    target: np.ndarray,
    symbol: np.ndarray,
    machine_first: np.ndarray,
    is_built: np.ndarray,
    machine_target: np.ndarray,
    machine_write: np.ndarray,
    goals: np.ndarray,
    goal_symbol: np.ndarray,
    goal_next: np.ndarray,
    is_unheard: np.ndarray,
    table: np.ndarray,
    nodes: np.ndarray,
    arcs: np.ndarray,
    is_wanted: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Run a machine on the paths from each root, keeping outputs that spell that root's goal.

    A new node is a node of the input, a state of the machine, and the rest of the goal. It also
    notes if the input last took a silent arc, after which the machine may not insert: else the
    two could happen in either order, and one candidate would have two paths.

    `table` is an empty hash table with more rows than `nodes`. The rows of `arcs` get each new
    arc's target, and the machine's arc and the input's behind it. States that are needed and not
    built are marked in `is_wanted`.

    Returns the new graph's roots and `first`. That is empty if `nodes` or `arcs` ran out of room.
    """
    new_roots, new_first = np.zeros(len(roots), dtype=np.int64), np.zeros(len(nodes) + 1, np.int64)
    size, count = np.int64(1), 0
    for place in range(len(roots)):
        new_roots[place] = _number(table, nodes, size, roots[place], False, 0, goals[place])
        size = max(size, new_roots[place] + 1)
    current = 1
    while current < size:
        node, was_silent = nodes[current, _NODE], nodes[current, _WAS_SILENT]
        state, goal = nodes[current, _STATE], nodes[current, _GOAL]
        is_wanted[state] = not is_built[state]
        # The place before a node's first arc stands for staying, while the machine inserts.
        for place in range(first[node] - 1 + was_silent, first[node + 1] * is_built[state]):
            stays = place < first[node]
            read = NOTHING if stays else symbol[place]
            onward = node if stays else target[place]
            is_silent = read == NOTHING and not stays
            start = NO_ARC if is_silent else machine_first[state, read]
            stop = NO_ARC + 1 if is_silent else machine_first[state, read + 1]
            if count + stop - start > arcs.shape[1] or size + stop - start > len(nodes):
                return new_roots, new_first[:0]
            for arc in range(start, stop):
                written, rest = NOTHING if is_silent else machine_write[arc], goal
                if goal != ANYTHING and not is_unheard[written]:
                    if written != goal_symbol[goal]:
                        continue
                    rest = goal_next[goal]
                reached = 0
                if read != END:
                    following = state if is_silent else machine_target[arc]
                    reached = _number(table, nodes, size, onward, is_silent, following, rest)
                    size = max(size, reached + 1)
                arcs[TARGET, count], arcs[MACHINE_ARC, count] = reached, arc
                arcs[INPUT_ARC, count] = NO_ARC if stays else place
                count += 1
        current += 1
        new_first[current] = count
    return new_roots, new_first[: size + 1]


@inline
def _number(
    table: np.ndarray, nodes: np.ndarray, size: int, node: int, silent: int, state: int, goal: int
) -> int:
    """The number of a new graph's node, which is `size` if it has not been met before."""
    key = mix(mix(mix(seed_for(1), 2 * node + silent), state), goal)
    row = find(table, key)
    if table[row, KEY] == EMPTY:
        table[row, KEY], table[row, VALUE] = key, size
        nodes[size, _NODE], nodes[size, _WAS_SILENT] = node, silent
        nodes[size, _STATE], nodes[size, _GOAL] = state, goal
    return table[row, VALUE]


@kernel
def trim(
    roots: np.ndarray, first: np.ndarray, target: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Keep the paths from the roots to node 0, and renumber so that every arc leads downwards.

    Returns each node's new number or DEAD, the new `first`, the arcs kept in their new order,
    and the place among the roots of one that reaches a cycle, or -1.
    """
    number = np.full(len(first) - 1, _UNSEEN)
    number[0] = 0
    next_arc, stack = first[:-1].copy(), np.empty(len(number), dtype=np.int64)
    new_first = np.zeros(len(first), dtype=np.int64)
    kept = np.empty(len(target), dtype=np.int64)
    nodes, arcs = 1, 0
    for place in range(len(roots)):
        if number[roots[place]] != _UNSEEN:
            continue
        stack[0], number[roots[place]], depth = roots[place], _OPEN, 0
        while depth >= 0:
            node = stack[depth]
            if next_arc[node] < first[node + 1]:
                child = target[next_arc[node]]
                next_arc[node] += 1
                if number[child] == _OPEN:
                    return number, new_first, kept, place
                if number[child] == _UNSEEN:
                    depth += 1
                    stack[depth], number[child] = child, _OPEN
                continue
            depth -= 1
            for arc in range(first[node], first[node + 1]):
                if number[target[arc]] >= 0:
                    kept[arcs] = arc
                    arcs += 1
            number[node] = DEAD
            if arcs > new_first[nodes]:
                number[node] = nodes
                nodes += 1
                new_first[nodes] = arcs
    return np.maximum(number, DEAD), new_first[: nodes + 1], kept[:arcs], -1


@kernel
def add_up(
    first: np.ndarray,
    target: np.ndarray,
    row: np.ndarray,
    row_mass: np.ndarray,
    row_scale: np.ndarray,
    wanted: np.ndarray,
    totals: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Fill in the log of each wanted node's sum over paths, and each arc's share of its node's.

    Every weight is `mass * exp(scale)`. Scales are nearly always 0, which saves the exp.
    The arrays of rows, totals and shares have a first axis for a batch.
    """
    mass, scale = np.ones(len(first) - 1), np.zeros(len(first) - 1)
    for batch in range(len(row_mass)):
        own_mass, own_scale, share = row_mass[batch], row_scale[batch], shares[batch]
        for node in range(1, len(mass)):
            top, total = -np.inf, 0.0
            for arc in range(first[node], first[node + 1]):
                top = max(top, own_scale[row[arc]] + scale[target[arc]])
            for arc in range(first[node], first[node + 1]):
                term = own_mass[row[arc]] * mass[target[arc]]
                arc_scale = own_scale[row[arc]] + scale[target[arc]]
                if arc_scale != top:
                    term *= math.exp(arc_scale - top)
                share[arc] = term
                total += term
            inverse = 1 / total
            for arc in range(first[node], first[node + 1]):
                share[arc] *= inverse
            if not _SMALL < total < _LARGE:
                top, total = top + math.log(total), 1.0
            mass[node], scale[node] = total, top
        for place in range(len(wanted)):
            totals[batch, place] = scale[wanted[place]] + math.log(mass[wanted[place]])


@kernel
def spread(
    first: np.ndarray,
    target: np.ndarray,
    row: np.ndarray,
    shares: np.ndarray,
    flows: np.ndarray,
    to_rows: np.ndarray,
) -> None:
    """Pass each node's flow down its arcs by their shares, and add up what each row carries."""
    for batch in range(len(shares)):
        share, flow, to_row = shares[batch], flows[batch], to_rows[batch]
        for node in range(len(flow) - 1, 0, -1):
            leaving = flow[node]
            for arc in range(first[node], first[node + 1]):
                flow[target[arc]] += leaving * share[arc]
                to_row[row[arc]] += leaving * share[arc]


@kernel
def expect(
    first: np.ndarray, target: np.ndarray, row: np.ndarray, share: np.ndarray, vectors: np.ndarray
) -> np.ndarray:
    """From each node, the expected sum of the rows' vectors along a path."""
    means = np.zeros((len(first) - 1, vectors.shape[1]))
    for node in range(1, len(means)):
        for arc in range(first[node], first[node + 1]):
            own, rest, chance = row[arc], target[arc], share[arc]
            for column in range(vectors.shape[1]):
                means[node, column] += chance * (vectors[own, column] + means[rest, column])
    return means


@kernel
def cheapest_paths(
    roots: np.ndarray,
    first: np.ndarray,
    target: np.ndarray,
    cost: np.ndarray,
    most: np.ndarray,
    coverage: float,
) -> tuple[np.ndarray, ...]:
    """Each root's paths, cheapest first, up to its `most` or until exp(-cost) sums to `coverage`.

    A queue holds beginnings of paths. The best is completed in the cheapest way, and each turn
    not taken on that way joins the queue.

    Returns each path's place among the roots and its cost, and the paths' arcs with a `first`.
    """
    to_go, best_arc = np.zeros(len(first) - 1), np.zeros(len(first) - 1, dtype=np.int64)
    for node in range(1, len(to_go)):
        to_go[node], best_arc[node] = np.inf, first[node]
        for arc in range(first[node], first[node + 1]):
            if cost[arc] + to_go[target[arc]] < to_go[node]:
                to_go[node], best_arc[node] = cost[arc] + to_go[target[arc]], arc

    owners, costs, starts, arcs = [0][:0], [0.0][:0], [0], [0][:0]
    for place in range(len(roots)):
        if roots[place] == DEAD:
            continue
        # A beginning is its whole cost at best, its last arc, and the stretch of `arcs` before.
        queue, found, covered = [(to_go[roots[place]], NO_ARC, 0, 0)], 0, 0.0
        while queue and found < most[place] and covered < coverage:
            total, turn, copy_from, copy_to = heapq.heappop(queue)
            start, node = len(arcs), roots[place]
            for earlier in range(copy_from, copy_to):
                arcs.append(arcs[earlier])
            if turn != NO_ARC:
                arcs.append(turn)
                node = target[turn]
            while node != 0:
                for arc in range(first[node], first[node + 1]):
                    if arc != best_arc[node] and cost[arc] < np.inf:
                        detour = cost[arc] + to_go[target[arc]] - to_go[node]
                        heapq.heappush(queue, (total + detour, arc, start, len(arcs)))
                arcs.append(best_arc[node])
                node = target[best_arc[node]]
            owners.append(place)
            costs.append(total)
            starts.append(len(arcs))
            found += 1
            covered += math.exp(-total)
    return np.array(owners), np.array(costs), np.array(starts), np.array(arcs)


@kernel
def circulate(
    first: np.ndarray, target: np.ndarray, chance: np.ndarray, waiting: np.ndarray, sweeps: int
) -> np.ndarray:
    """The expected visits to the nodes of a graph with cycles, from the mass `waiting` at each.

    That mass is used up. Any that is left after the last sweep means that it did not settle.
    """
    visits = np.zeros(len(waiting))
    for _ in range(sweeps):
        has_moved = False
        for node in range(len(waiting)):
            mass = waiting[node]
            if abs(mass) > _SETTLED * abs(visits[node]):
                has_moved, waiting[node] = True, 0
                visits[node] += mass
                for arc in range(first[node], first[node + 1]):
                    waiting[target[arc]] += mass * chance[arc]
        if not has_moved:
            waiting[:] = 0
            break
    return visits
