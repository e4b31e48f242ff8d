"""The second expert: randomised decision trees over the same atoms.

MaxEnt spreads credit over every feature that was present. A tree asks only about those that
matter, so it carries over better to a new combination of features.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from wugsmith.kernels import kernel, leaf
from wugsmith.progress import progress
from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.edit import state as atom
from wugsmith.stochastic.inflection.edit.context import Context, Words, begin, context_for, observe
from wugsmith.stochastic.inflection.edit.letters import FIRST_LETTER
from wugsmith.stochastic.inflection.edit.splits import ATOM, LEAF, VALUE, YES, Steps, grow_tree
from wugsmith.stochastic.inflection.ragged import Ragged, row

_TREES = 24
_SHARE = 0.45  # Of the atoms, for each split.
_FACET_PRIOR, _LEMMA_PRIOR = 1.5, 0.7  # Against 1 for the atoms of the derivation.
_RAREST = 3  # A value seen less often than this is never asked about.
_EASY = 0.02  # A step at which MaxEnt errs less than this.
_EASY_STEPS, _ALL_STEPS = 10_000, 60_000  # About the most that one tree learns from.
# These mostly tell one training word from another.
_UNASKED = (
    "position written turn path inserted run_shape in4 in5 in6 out5 out6 out7 "
    "back4 first4 first5 last5 last6 vowel3"
)
# Doubling a consonant is one action, whatever the letter: -1 repeats out1, and -2 repeats in0.
_ECHOES = tuple(map(atom.ATOMS.index, ["out1", "in0"]))


class Forest(NamedTuple):
    nodes: np.ndarray  # (node, 3)
    roots: np.ndarray


def grow(words: Words, derivations: Ragged, errors: np.ndarray, seed: int) -> Forest:
    """`errors` says how hard MaxEnt found each step. Easy ones are sampled, and weighted up."""
    rng = np.random.default_rng(seed)
    easy = errors <= _EASY
    chances = np.where(easy, min(1, _EASY_STEPS / (1 + easy.sum())), 1)
    chances *= min(1, _ALL_STEPS / chances.sum())
    pooled = np.minimum(1, 3 * chances)
    wanted = rng.random(len(chances)) < pooled
    state = np.zeros(atom.STATE_SIZE, np.int64)
    table, actions = _tabulate(words, derivations, wanted, state, context_for(words))
    order = np.argsort(actions, kind="stable")
    chances, pooled = chances[wanted][order], pooled[wanted][order]
    asked = np.setdiff1d(np.arange(len(table)), list(map(atom.ATOMS.index, _UNASKED.split())))
    steps, values = _number(table, order, asked, actions[order], chances)

    trees, roots = [], [0]
    for tree in progress(range(_TREES), "tree"):
        members = np.flatnonzero(rng.random(len(order)) * pooled < chances)
        view = _slot_first(steps, asked) if tree % 2 else steps
        nodes = grow_tree(view, members, int(rng.integers(1 << 60)))
        inner = nodes[:, ATOM] != LEAF
        column, code, yes = nodes[inner].T
        value = values[steps.bonus.starts[column] + code]
        nodes[inner] = np.column_stack([asked[column], value, yes + roots[-1]])
        trees.append(nodes)
        roots.append(roots[-1] + len(nodes))
    return Forest(np.concatenate(trees), np.array(roots[:-1]))


def _number(
    table: np.ndarray,
    order: np.ndarray,
    asked: np.ndarray,
    actions: np.ndarray,
    chances: np.ndarray,
) -> tuple[Steps, np.ndarray]:
    """The steps with their values numbered, and the values that the numbers stand for."""
    # Most nodes have few steps and ask about many atoms, so a step's atoms lie together.
    codes, values, counts = np.empty((len(asked), len(order)), np.int32, "F"), [], []
    for column, number in enumerate(asked):
        codes[column], distinct = pd.factorize(table[number, order])
        values.append(distinct)
        counts.append(np.bincount(codes[column]))
    # General questions win ties.
    bonus = np.concatenate([np.where(n >= _RAREST, 0.01 * np.log(n), -np.inf) for n in counts])
    starts = np.cumsum([0, *map(len, counts)])
    kinds = [asked >= atom.FIRST_FACET, asked >= atom.STATE_SIZE]
    priors, shares = np.select(kinds, [_FACET_PRIOR, _LEMMA_PRIOR], 1), np.full(len(asked), _SHARE)
    weights = np.round(1 / chances).astype(np.int64)
    steps = Steps(codes, actions, weights, Ragged(bonus, starts), shares, priors)
    return steps, np.concatenate(values)


def _slot_first(steps: Steps, asked: np.ndarray) -> Steps:
    """Half of the trees learn each slot on its own, and so can put it in new company."""
    slot = asked == atom.SLOT
    shares, priors = np.where(slot, 1, steps.shares), np.where(slot, 1e6, steps.priors)
    return steps._replace(shares=shares, priors=priors)


def is_sound(forest: Forest, atoms: int, actions: int) -> bool:
    """Whether every walk ends at a leaf with an action."""
    asked, value, yes = forest.nodes.T
    size, leaves = len(asked), asked == LEAF
    onwards = (asked >= 0) & (asked < atoms) & (yes > np.arange(size)) & (yes < size)
    ends = (value >= -len(_ECHOES)) & (value < actions)
    rooted = (forest.roots >= 0) & (forest.roots < size)
    return bool(np.where(leaves, ends, onwards).all() and rooted.all() and leaves[-1])


@leaf
def vote(forest: Forest, atoms: np.ndarray, walks: np.ndarray, votes: np.ndarray) -> None:
    """Count the trees' votes for each action. They are walked in step, to overlap cache misses."""
    nodes, walking = forest.nodes, len(walks)
    for tree in range(walking):
        walks[tree] = forest.roots[tree]
    votes[:] = 0
    while walking:
        still = 0
        for tree in range(walking):
            node = np.uint32(walks[tree])
            asked, value = nodes[node, ATOM], nodes[node, VALUE]
            if asked != LEAF:
                found = np.int32(atoms[np.uint32(asked)]) == value
                walks[still] = node + 1 + found * (nodes[node, YES] - node - 1)
                still += 1
            elif value >= 0:
                votes[value] += 1
            elif FIRST_LETTER <= atoms[_ECHOES[-1 - value]] < len(votes):
                votes[atoms[_ECHOES[-1 - value]]] += 1
        walking = still


@kernel
def _tabulate(
    words: Words,
    derivations: Ragged,
    wanted: np.ndarray,
    state: np.ndarray,
    context: Context,
) -> tuple[np.ndarray, np.ndarray]:
    """The atoms and the action of each wanted step."""
    size, count = wanted.sum(), 0
    table, actions = np.empty((size, len(context.atoms)), np.int32), np.empty(size, np.int64)
    for word in range(len(words.tags)):
        begin(words, word, context)
        queue = row(words.slots, words.tags[word])
        atom.start(state, queue)
        for step in range(derivations.starts[word], derivations.starts[word + 1]):
            action = derivations.values[step]
            if wanted[step]:
                observe(state, context)
                for n, value in enumerate(context.atoms):
                    table[count, n] = value
                actions[count] = action
                if words.classes[action] >= sounds.VOICELESS:
                    if action == context.atoms[_ECHOES[1]]:
                        actions[count] = -2
                    elif action == context.atoms[_ECHOES[0]] and not state[atom.INSERTED]:
                        actions[count] = -1
                count += 1
            atom.advance(
                state, action, context.views[state[atom.POSITION], atom.IN], queue, words.classes
            )
    return table.T, actions
