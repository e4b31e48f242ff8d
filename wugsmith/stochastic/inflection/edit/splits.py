"""Growing one decision tree, by the questions that tell most about the action.

A *question* asks whether an attribute has a certain value. Its *gain* is the information that the
answer gives about the action, summed over the *members* of the node: the training steps that reach
it. A *group* is the members that have the same action.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.hashing import mix, uniform
from wugsmith.kernels import Record, Records, inline, leaf
from wugsmith.stochastic.inflection.ragged import Ragged, longest

# The columns of a node. The answer "no" leads to the next node, and "yes" to the node IF_YES.
ATTRIBUTE, VALUE, IF_YES = range(3)
LEAF = -1  # As a node's attribute. Its value is then the action.

_MOST_PER_GROUP = 60  # A question is chosen on a sample of about this many, to bound the time.
_NO_GAIN = 1e-6  # Less than this is rounding error.
_XLOGX = np.arange(4096) * np.log(np.arange(4096).clip(1))  # Looking up beats taking logs.
_LEAF_DRAW, _FIRST_SAMPLE_DRAW = -1, 1000  # These keep draws apart from those of attributes.
_NO_PARENT = -1

_PENDING = np.dtype([("first", np.int64), ("end", np.int64), ("yes_of", np.int64)])


class Steps(NamedTuple):
    """Training steps. The values of each attribute are numbered from 0."""

    codes: np.ndarray  # (step, attribute): the number of the value
    actions: np.ndarray
    weights: np.ndarray  # How many steps each stands for.
    bonuses: Ragged  # For each value of each attribute, what is added to its gain.
    chances: np.ndarray  # How often each attribute is considered.
    preferences: np.ndarray  # Each attribute's gain is multiplied by this.


class _Sample(NamedTuple):
    """Working memory for a sample of a node's members, group after group."""

    steps: np.ndarray
    weights: np.ndarray
    group_ends: np.ndarray
    group_weights: np.ndarray
    varies: np.ndarray  # For each attribute, 0 if the whole sample has one value of it.


class _Tallies(NamedTuple):
    """Working memory for the values of one attribute. The first three are 0 between uses."""

    in_group: np.ndarray  # The weight of the steps with each value, in one group
    in_node: np.ndarray  # and in the whole sample.
    gains: np.ndarray
    group_values: np.ndarray  # A list of the values that occur in the group,
    node_values: np.ndarray  # and of those in the whole sample.


def grow_tree(steps: Steps, members: np.ndarray, seed: int) -> np.ndarray:
    """The nodes of a tree that splits until each leaf has one action, or no question helps.

    `members` are steps, sorted by their actions.
    """
    n_values = longest(steps.bonuses)

    def counts(size: int) -> np.ndarray:
        return np.zeros(size + 1, np.int64)

    sample = _Sample(
        steps=counts(len(members)),
        weights=counts(len(members)),
        group_ends=counts(len(members)),
        group_weights=counts(len(members)),
        varies=np.zeros_like(steps.codes[0]),
    )
    tallies = _Tallies(
        in_group=counts(n_values),
        in_node=counts(n_values),
        gains=np.zeros(n_values),
        group_values=counts(n_values).astype(np.uint32),
        node_values=counts(n_values).astype(np.uint32),
    )
    nodes = np.zeros((2 * len(members) + 1, IF_YES + 1), np.int32)  # At most a leaf for each.
    pending = np.zeros(len(members) + 1, _PENDING)
    n_nodes = _grow(steps, members, seed, nodes, pending, counts(len(members)), sample, tallies)
    return nodes[:n_nodes].copy()


@leaf
def _grow(
    steps: Steps,
    members: np.ndarray,
    seed: int,
    nodes: np.ndarray,
    pending: Records,
    spare: np.ndarray,
    sample: _Sample,
    tallies: _Tallies,
) -> int:
    """Fill `nodes`, and return how many there are.

    Each node has a stretch of `members`. `pending` is a stack of the stretches that have no node
    yet, each with the node whose answer "yes" leads to it.
    """
    _note_pending(pending[0], 0, len(members), _NO_PARENT)
    n_pending, node = 1, 0
    while n_pending:
        n_pending -= 1
        stretch = pending[n_pending]
        first, end = stretch.first, stretch.end
        if stretch.yes_of != _NO_PARENT:
            nodes[stretch.yes_of, IF_YES] = node
        own = members[first:end]
        its_seed = mix(seed, node)
        attribute, value = LEAF, 0
        if steps.actions[own[0]] != steps.actions[own[-1]]:
            attribute, value = _best_question(steps, own, its_seed, sample, tallies)
        if attribute == LEAF:
            drawn = own[int(uniform(its_seed, _LEAF_DRAW) * len(own))]
            value = steps.actions[drawn]
        else:
            middle = first + _partition(own, steps.codes[:, attribute], value, spare)
            _note_pending(pending[n_pending], middle, end, node)
            _note_pending(pending[n_pending + 1], first, middle, _NO_PARENT)
            n_pending += 2
        nodes[node, ATTRIBUTE] = attribute
        nodes[node, VALUE] = value
        node += 1
    return node


@inline
def _note_pending(stretch: Record, first: int, end: int, yes_of: int) -> None:
    stretch.first = first
    stretch.end = end
    stretch.yes_of = yes_of


@inline
def _partition(members: np.ndarray, codes: np.ndarray, value: int, spare: np.ndarray) -> int:
    """Put first the members that answer "no", and return how many. Each part stays in order."""
    n_no = n_yes = 0
    for step in members:
        members[n_no] = spare[n_yes] = step
        is_yes = codes[step] == value
        n_no += not is_yes
        n_yes += is_yes
    for n in range(n_yes):
        members[n_no + n] = spare[n]
    return n_no


@inline
def _best_question(
    steps: Steps, members: np.ndarray, seed: int, sample: _Sample, tallies: _Tallies
) -> tuple[int, int]:
    """The attribute and value with the highest gain, among some of the attributes; or LEAF."""
    n_groups = _draw_sample(steps, members, seed, sample)
    sampled = sample.steps[: sample.group_ends[n_groups - 1]]
    _note_variation(steps.codes, sampled, sample.varies)
    total = 0
    for group in range(n_groups):
        total += sample.group_weights[group]

    highest, best_attribute, best_value = _NO_GAIN, LEAF, 0
    for drawn in (True, False):  # If the attributes that are drawn tell nothing, try the rest.
        for attribute, varies in enumerate(sample.varies):
            if not varies or drawn != (uniform(seed, attribute) < steps.chances[attribute]):
                continue
            for n in range(_tally(steps.codes[:, attribute], sample, n_groups, tallies)):
                value = tallies.node_values[n]
                gain = tallies.gains[value] + _split_entropy(tallies.in_node[value], total)
                tallies.gains[value] = tallies.in_node[value] = 0
                if gain > _NO_GAIN:
                    bonus = steps.bonuses.values[steps.bonuses.starts[attribute] + value]
                    jitter = 1 + uniform(seed + value, attribute)
                    gain = gain * steps.preferences[attribute] + bonus * jitter
                    if gain > highest:
                        highest, best_attribute, best_value = gain, attribute, value
        if best_attribute != LEAF:
            break
    return best_attribute, best_value


@inline
def _draw_sample(steps: Steps, members: np.ndarray, seed: int, sample: _Sample) -> int:
    """Take every nth member of each group, at n times its weight. Return the number of groups."""
    n_sampled = n_groups = first = 0
    while first < len(members):
        end = _end_of_group(steps.actions, members, first)
        stride = 1 + (end - first) // _MOST_PER_GROUP
        offset = int(uniform(seed, _FIRST_SAMPLE_DRAW + first) * stride)
        group_weight = 0
        for n in range(first + offset, end, stride):
            weight = steps.weights[members[n]] * stride
            sample.steps[n_sampled] = members[n]
            sample.weights[n_sampled] = weight
            group_weight += weight
            n_sampled += 1
        sample.group_ends[n_groups] = n_sampled
        sample.group_weights[n_groups] = group_weight
        n_groups += 1
        first = end
    return n_groups


@inline
def _end_of_group(actions: np.ndarray, members: np.ndarray, first: int) -> int:
    """By bisection."""
    inside, beyond = first, len(members)
    while beyond - inside > 1:
        middle = (inside + beyond) // 2
        if actions[members[middle]] == actions[members[first]]:
            inside = middle
        else:
            beyond = middle
    return beyond


@inline
def _note_variation(codes: np.ndarray, sampled: np.ndarray, varies: np.ndarray) -> None:
    """The processor compares many attributes at once in this loop."""
    varies[:] = 0
    first = codes[sampled[0]]
    for step in sampled:
        own = codes[step]
        for attribute in range(len(varies)):
            varies[attribute] |= own[attribute] ^ first[attribute]


@inline
def _tally(codes: np.ndarray, sample: _Sample, n_groups: int, tallies: _Tallies) -> int:
    """Weigh each value of one attribute, and return how many values the sample has.

    A question's gain is the entropy of its answer, less that entropy within each group. This
    leaves the second part in `tallies.gains`.
    """
    in_group, in_node = tallies.in_group, tallies.in_node
    n_in_node = first = 0
    for group in range(n_groups):
        n_in_group = 0
        for n in range(np.uint64(first), np.uint64(sample.group_ends[group])):
            value = codes[np.uint64(sample.steps[n])]  # Unsigned indices spare numba a check.
            tallies.group_values[np.uint64(n_in_group)] = value  # It stays only if it is new.
            n_in_group += in_group[value] == 0
            in_group[value] += sample.weights[n]
        for n in range(n_in_group):
            value = tallies.group_values[n]
            tallies.gains[value] -= _split_entropy(in_group[value], sample.group_weights[group])
            tallies.node_values[n_in_node] = value
            n_in_node += in_node[value] == 0
            in_node[value] += in_group[value]
            in_group[value] = 0
        first = sample.group_ends[group]
    return n_in_node


@inline
def _split_entropy(yes: int, total: int) -> float:
    """The entropy of the answer, in nats, summed over `total` steps of which `yes` say yes."""
    return _xlogx(total) - (_xlogx(yes) + _xlogx(total - yes))


@inline
def _xlogx(count: int) -> float:
    return _XLOGX[np.uint64(count)] if count < len(_XLOGX) else count * np.log(count)
