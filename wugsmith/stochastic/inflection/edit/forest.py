"""The second expert: randomised decision trees over the same attributes.

MaxEnt spreads credit over every feature that was present. A tree asks only about the attributes
that matter, so it carries over better to a new combination of them. Each tree votes for one action.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import Records, inline, leaf
from wugsmith.progress import progress
from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.edit import attributes
from wugsmith.stochastic.inflection.edit.alphabet import FIRST_LETTER
from wugsmith.stochastic.inflection.edit.encoding import Cells
from wugsmith.stochastic.inflection.edit.numbering import (
    Numbering,
    listed,
    new_numbering,
    number_of,
)
from wugsmith.stochastic.inflection.edit.splits import (
    ATTRIBUTE,
    IF_YES,
    LEAF,
    VALUE,
    Steps,
    grow_tree,
)
from wugsmith.stochastic.inflection.edit.state import advance, start
from wugsmith.stochastic.inflection.edit.training import EASY
from wugsmith.stochastic.inflection.edit.workspace import (
    Workspace,
    letter_to_read,
    load_cell,
    load_state,
    new_workspace,
)
from wugsmith.stochastic.inflection.ragged import Ragged, row

_SHARE_CONSIDERED = 0.55  # Of the attributes, at each split.
# The gain of a question is multiplied by these, against 1 for an attribute of the state.
_TAG_PREFERENCE, _ENVIRONMENT_PREFERENCE = 1.5, 0.7
_ALWAYS_FIRST = 1e6  # A preference that nothing can outweigh.
_RAREST = 2  # A value seen less often than this is never asked about.
_TIE_BREAK = 0.01  # Times the log of a value's frequency: general questions win ties.
# These bound the time: about the most easy steps, and steps in all, that one tree learns from.
_MOST_EASY_STEPS, _MOST_STEPS = 30_000, 80_000
_POOL = 2  # The trees draw their steps from a pool that is this many times as large.
# The trees do not ask about these, which mostly tell one training word from another.
_NOT_ASKED = "position n_written n_slots_passed derivation n_inserted ahead[5:] output[4:]"
# In a leaf, doubling a consonant is one action, whatever the letter.
_REPEAT_WRITTEN, _REPEAT_AHEAD = -1, -2


class Forest(NamedTuple):
    nodes: np.ndarray  # (node, column); `splits.py` names the columns
    roots: np.ndarray  # The first node of each tree.


def grow_forest(
    cells: Cells, derivations: Ragged, errors: np.ndarray, n_trees: int, seed: int
) -> Forest:
    """`errors` says how hard MaxEnt found each step. Easy ones are sampled, and weighted up."""
    rng = np.random.default_rng(seed)
    is_easy = errors <= EASY
    chance_in_tree = np.where(is_easy, min(1, _MOST_EASY_STEPS / (1 + is_easy.sum())), 1)
    chance_in_tree *= min(1, _MOST_STEPS / chance_in_tree.sum())
    chance_in_pool = np.minimum(1, _POOL * chance_in_tree)
    in_pool = rng.random(len(errors)) < chance_in_pool

    workspace = new_workspace(cells)
    asked = _columns_to_ask(len(workspace.attributes))
    # Most nodes have few steps and ask about many attributes, so a step's values lie together.
    codes = np.empty((in_pool.sum(), len(asked)), np.uint16)
    actions = np.empty(len(codes), np.int64)
    numbering = new_numbering(len(asked), len(codes))
    states = np.zeros(1, attributes.STATE)
    _tabulate(cells, derivations, in_pool, asked, states, workspace, numbering, codes, actions)
    values, counts = listed(numbering)
    chance_in_tree, chance_in_pool = chance_in_tree[in_pool], chance_in_pool[in_pool]
    steps = _as_steps(codes, actions, counts, asked, chance_in_tree)
    by_action = np.argsort(actions, kind="stable")

    trees, roots = [], [0]
    for tree in progress(range(n_trees), "tree"):
        is_drawn = rng.random(len(by_action)) * chance_in_pool < chance_in_tree
        members = by_action[is_drawn[by_action]]
        its_steps = _with_slot_first(steps, asked) if tree % 2 else steps
        nodes = grow_tree(its_steps, members, int(rng.integers(1 << 60)))
        # From the tree's own numbers to columns of the row, real values and nodes of the forest.
        inner = nodes[:, ATTRIBUTE] != LEAF
        attribute = nodes[inner, ATTRIBUTE]
        nodes[inner, VALUE] = values.values[values.starts[attribute] + nodes[inner, VALUE]]
        nodes[inner, ATTRIBUTE] = asked[attribute]
        nodes[inner, IF_YES] += roots[-1]
        trees.append(nodes)
        roots.append(roots[-1] + len(nodes))
    return Forest(np.concatenate(trees), np.array(roots[:-1]))


def _columns_to_ask(n_columns: int) -> np.ndarray:
    hints = range(attributes.HINT_START, attributes.TAGS_START)
    return np.setdiff1d(np.arange(n_columns), [*attributes.columns(_NOT_ASKED), *hints])


@leaf
def _tabulate(
    cells: Cells,
    derivations: Ragged,
    is_wanted: np.ndarray,
    asked: np.ndarray,
    states: Records,
    workspace: Workspace,
    numbering: Numbering,
    codes: np.ndarray,
    actions: np.ndarray,
) -> None:
    """Fill `codes` and `actions` with the asked attributes and the action of each wanted step."""
    state = states[0]
    count = 0
    for cell in range(len(cells.bundle_of)):
        load_cell(cells, cell, workspace)
        slots = row(cells.slots, cells.bundle_of[cell])
        start(states, slots)
        for step in range(derivations.starts[cell], derivations.starts[cell + 1]):
            action = derivations.values[step]
            reading = letter_to_read(state, workspace.environments)
            if is_wanted[step]:
                load_state(state, workspace)
                for n in range(len(asked)):
                    codes[count, n] = number_of(numbering, n, workspace.attributes[asked[n]])
                actions[count] = action
                if cells.sound_classes[action] >= sounds.CONSONANT:
                    if action == reading:
                        actions[count] = _REPEAT_AHEAD
                    elif action == state.output[0] and not state.n_inserted:
                        actions[count] = _REPEAT_WRITTEN
                count += 1
            advance(state, action, reading, slots, cells.sound_classes)


def _as_steps(
    codes: np.ndarray, actions: np.ndarray, counts: Ragged, asked: np.ndarray, chances: np.ndarray
) -> Steps:
    """`counts` are those of each attribute's values, and `chances` those of each step in a tree."""
    bonuses = np.where(counts.values < _RAREST, -np.inf, _TIE_BREAK * np.log(counts.values.clip(1)))
    preferences = np.ones(len(asked))
    preferences[asked >= attributes.ENVIRONMENT_START] = _ENVIRONMENT_PREFERENCE
    preferences[asked >= attributes.TAGS_START] = _TAG_PREFERENCE
    return Steps(
        codes=codes,
        actions=actions,
        weights=np.round(1 / chances).astype(np.int64),
        bonuses=Ragged(bonuses, counts.starts),
        chances=np.full(len(asked), _SHARE_CONSIDERED),
        preferences=preferences,
    )


def _with_slot_first(steps: Steps, asked: np.ndarray) -> Steps:
    """Half of the trees learn each slot on its own, and so can put it in new company."""
    is_slot = np.isin(asked, attributes.columns("slot"))
    return steps._replace(
        chances=np.where(is_slot, 1, steps.chances),
        preferences=np.where(is_slot, _ALWAYS_FIRST, steps.preferences),
    )


def is_well_formed(forest: Forest, n_attributes: int, n_actions: int) -> bool:
    """Whether every way down a tree ends at a leaf with an action."""
    attribute, value, if_yes = forest.nodes.T
    n_nodes = len(forest.nodes)
    is_leaf = attribute == LEAF
    has_action = (value >= _REPEAT_AHEAD) & (value < n_actions)
    has_attribute = (attribute >= 0) & (attribute < n_attributes)
    leads_onwards = (if_yes > np.arange(n_nodes)) & (if_yes < n_nodes)
    nodes_fit = np.where(is_leaf, has_action, has_attribute & leads_onwards).all()
    roots_fit = ((forest.roots >= 0) & (forest.roots < n_nodes)).all()
    return bool(nodes_fit and roots_fit and is_leaf[-1])


@inline
def count_votes(
    forest: Forest, workspace: Workspace, reached: np.ndarray, votes: np.ndarray
) -> None:
    """Count the trees' votes for each action, for the state in the workspace.

    All the trees go down one level at a time, so that their waits for memory overlap. `reached`
    holds the nodes of those that are not yet at a leaf. Unsigned indices spare numba a check.
    """
    nodes = forest.nodes
    n_descending = len(reached)
    for tree in range(n_descending):
        reached[tree] = forest.roots[tree]
    votes[:] = 0
    while n_descending:
        n_left = 0
        for tree in range(n_descending):
            node = np.uint32(reached[tree])
            attribute, value = nodes[node, ATTRIBUTE], nodes[node, VALUE]
            if attribute != LEAF:
                is_yes = np.int32(workspace.attributes[np.uint32(attribute)]) == value
                if_no = node + 1
                # Arithmetic is quicker here than an `if`, whose outcome cannot be predicted.
                reached[n_left] = if_no + is_yes * (nodes[node, IF_YES] - if_no)
                n_left += 1
            elif value >= 0:
                votes[value] += 1
            else:
                written, ahead = workspace.state[0].output[0], workspace.environment[0].ahead[0]
                letter = written if value == _REPEAT_WRITTEN else ahead
                if FIRST_LETTER <= letter < len(votes):
                    votes[letter] += 1
        n_descending = n_left
