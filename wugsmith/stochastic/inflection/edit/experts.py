"""The two experts of one direction, and how together they give each action a probability."""

from typing import NamedTuple

import numpy as np

from wugsmith.hashing import mix, seed_for
from wugsmith.kernels import Records, inline, inner
from wugsmith.stochastic.inflection.edit.alphabet import letter_at
from wugsmith.stochastic.inflection.edit.attributes import State
from wugsmith.stochastic.inflection.edit.blend import Blend
from wugsmith.stochastic.inflection.edit.cache import Cache, look_up, new_cache
from wugsmith.stochastic.inflection.edit.encoding import Cells
from wugsmith.stochastic.inflection.edit.features import (
    View,
    list_local_features,
    list_other_features,
    new_features,
)
from wugsmith.stochastic.inflection.edit.forest import Forest, count_votes
from wugsmith.stochastic.inflection.edit.maxent import add_weights, leader, normalise, rule_out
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

# Where the local features alone put one action so many nats ahead, as they do for most copies, the
# other features and the trees are taken to agree. A derivation that is unlikely already needs less
# care, so the lead that is asked for falls with each nat of its cost.
_DECISIVE_LEAD, _LESS_PER_NAT, _LEAST_LEAD = 5.0, 0.6, 1.0
_ALL_OVER_LOCAL = np.float32(1.3)  # About how much the other features would have added.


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
    local_scores: Cache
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
        local_scores=new_cache(cells.n_actions),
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
def judge_state(
    judge: Judge, cell: int, state: State, cost: float, probabilities: np.ndarray
) -> None:
    """Fill in the probability of each action: a weighted product of the two experts' opinions.

    `cost` is minus the log probability of the actions that led to the state.
    """
    cells, workspace, votes = judge.cells, judge.workspace, judge.votes
    load_state(state, workspace)
    scores = probabilities  # They become probabilities in the last line.
    _score_locally(judge, cell, state, scores)
    reading = letter_at(row(cells.lemmas, cell), state.position)
    rule_out(scores, state, reading, len(cells.sound_classes))
    best, lead = leader(scores)
    needed_lead = max(_DECISIVE_LEAD - _LESS_PER_NAT * cost, _LEAST_LEAD)
    has_siblings = judge.n_siblings[0] > 0  # Their hints may overturn any lead.
    if lead >= needed_lead and not has_siblings:
        maxent_weight = judge.maxent_weight * _ALL_OVER_LOCAL
        votes[:] = 0
        votes[best] = len(judge.nodes_reached)
    else:
        maxent_weight = judge.maxent_weight
        view, features = _whole_view(judge, cell), judge.features
        count = list_other_features(
            judge.templates, cells, view, judge.siblings, workspace, features
        )
        add_weights(judge.experts.weights, features[:count], scores)
        count_votes(judge.experts.forest, workspace, judge.nodes_reached, votes)
    for action in range(len(scores)):
        scores[action] = maxent_weight * scores[action] + judge.score_of_votes[votes[action]]
    normalise(scores)


@inline
def _score_locally(judge: Judge, cell: int, state: State, scores: np.ndarray) -> None:
    """Set each action's score to the sum of its weights for the local features."""
    key = mix(mix(seed_for(cell), state.position), state.morph)
    cached, is_new = look_up(judge.local_scores, key)
    local_scores = judge.local_scores.rows[cached]
    if is_new:
        view, features = _whole_view(judge, cell), judge.features
        bundles = judge.cells.bundles
        count = list_local_features(judge.templates, bundles, view, judge.workspace, features)
        local_scores[:] = 0
        add_weights(judge.experts.weights, features[:count], local_scores)
    for action in range(len(scores)):
        scores[action] = local_scores[action]


@inline
def _whole_view(judge: Judge, cell: int) -> View:
    bundle, n_siblings = judge.cells.bundle_of[cell], judge.n_siblings[0]
    return View(bundle, n_siblings, sees_bundle=np.bool_(True), dropout=0.0, seed=cell)
