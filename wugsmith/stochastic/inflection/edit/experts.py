"""The two experts of one direction, and how together they give each action a probability."""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import Records, inline, inner
from wugsmith.stochastic.inflection.edit.alphabet import letter_at
from wugsmith.stochastic.inflection.edit.attributes import State
from wugsmith.stochastic.inflection.edit.blend import Blend
from wugsmith.stochastic.inflection.edit.encoding import Cells
from wugsmith.stochastic.inflection.edit.features import Evidence, list_features, new_features
from wugsmith.stochastic.inflection.edit.forest import Forest, count_votes
from wugsmith.stochastic.inflection.edit.maxent import normalise, sum_weights
from wugsmith.stochastic.inflection.edit.siblings import (
    NO_ROW,
    Siblings,
    choose_siblings,
    new_siblings,
)
from wugsmith.stochastic.inflection.edit.templates import TemplateTable, tabulate_templates
from wugsmith.stochastic.inflection.edit.weights import Weights
from wugsmith.stochastic.inflection.edit.workspace import (
    Workspace,
    load_cell,
    load_state,
    new_workspace,
)
from wugsmith.stochastic.inflection.ragged import longest, row


class Experts(NamedTuple):
    weights: Weights  # Of the MaxEnt expert.
    forest: Forest


class Judge(NamedTuple):
    """The experts, some cells for them to judge, and working memory for one cell at a time."""

    experts: Experts
    templates: TemplateTable
    maxent_weight: np.float32
    score_of_votes: np.ndarray  # What an action gains from 0, 1, 2, ... votes.
    cells: Cells
    workspace: Workspace
    siblings: Siblings
    n_siblings: np.ndarray  # Only one number.
    features: Records
    nodes_reached: np.ndarray  # By each tree.
    votes: np.ndarray  # For each action.


def new_judge(experts: Experts, blend: Blend, cells: Cells) -> Judge:
    templates = tabulate_templates()
    n_trees = len(experts.forest.roots)
    vote_shares = np.linspace(0, 1, n_trees + 1) + blend.vote_smoothing
    return Judge(
        experts=experts,
        templates=templates,
        maxent_weight=np.float32(blend.maxent),
        score_of_votes=(blend.forest * np.log(vote_shares)).astype(np.float32),
        cells=cells,
        workspace=new_workspace(cells),
        siblings=new_siblings(longest(cells.lemmas)),
        n_siblings=np.zeros(1, np.int64),
        features=new_features(templates, cells),
        nodes_reached=np.zeros(n_trees, np.int64),
        votes=np.zeros(cells.n_actions, np.int64),
    )


@inline
def turn_to(judge: Judge, cell: int) -> None:
    """Get ready to judge the states of this cell."""
    cells = judge.cells
    load_cell(cells, cell, judge.workspace)
    bundle, tags = cells.bundle_of[cell], cells.bundles.tags
    left_out = np.int64(NO_ROW)  # For a bare constant, numba would compile the callee again.
    judge.n_siblings[0] = choose_siblings(cells.known, cell, bundle, tags, left_out, judge.siblings)


@inner
def judge_state(judge: Judge, cell: int, state: State, probabilities: np.ndarray) -> None:
    """Fill in the probability of each action: a weighted product of the two experts' opinions."""
    cells, workspace, votes = judge.cells, judge.workspace, judge.votes
    load_state(state, workspace)
    evidence = Evidence(n_siblings=judge.n_siblings[0], whole_bundle=np.bool_(True))
    count = list_features(
        judge.templates, cells, cell, evidence, judge.siblings, workspace, judge.features
    )
    scores = probabilities  # They become probabilities in the last line.
    sum_weights(judge.experts.weights, judge.features[:count], scores)
    count_votes(judge.experts.forest, workspace, judge.nodes_reached, votes)
    for action in range(len(scores)):
        scores[action] = judge.maxent_weight * scores[action] + judge.score_of_votes[votes[action]]
    reading = letter_at(row(cells.lemmas, cell), state.position)
    normalise(scores, state, reading, len(cells.sound_classes))
