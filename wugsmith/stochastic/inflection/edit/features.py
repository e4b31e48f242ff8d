"""From the attributes of a step to the keys of its features, as `templates.py` defines them."""

from typing import NamedTuple

import numpy as np

from wugsmith.hashing import mix, uniform
from wugsmith.kernels import Records, inline, inner
from wugsmith.stochastic.inflection.edit import templates
from wugsmith.stochastic.inflection.edit.alphabet import COPY, FIRST_LETTER, NEXT_SLOT
from wugsmith.stochastic.inflection.edit.bundles import BUNDLE, Bundles
from wugsmith.stochastic.inflection.edit.encoding import Cells
from wugsmith.stochastic.inflection.edit.siblings import (
    MOST_DIFFERING_TAGS,
    MOST_SIBLINGS,
    NO_ACTION,
    Siblings,
    edits_key,
    next_action,
    steps_at,
)
from wugsmith.stochastic.inflection.edit.state import may_copy
from wugsmith.stochastic.inflection.edit.templates import TemplateTable
from wugsmith.stochastic.inflection.edit.weights import shortened
from wugsmith.stochastic.inflection.edit.workspace import Workspace
from wugsmith.stochastic.inflection.ragged import row

_SIBLINGS_WITH_EDITS = 3  # So many of the nearest siblings get the features of SIBLING_EDITS.
_FARTHEST = 7  # A greater distance of a sibling is not told apart from this.

FEATURE = np.dtype(
    [
        ("key", np.int64),
        ("hinted", np.int64),  # The action that a hint's weight goes to; else NO_ACTION.
        ("block", np.int64),  # Where its weights lie, once `maxent.py` has looked them up.
    ]
)


class View(NamedTuple):
    """What the features of a step may draw on. Training hides some of it, now and then."""

    bundle: int
    n_siblings: int
    sees_bundle: bool | np.bool_  # Whether the whole bundle may be a condition.
    dropout: float  # The chance that a template is left out,
    seed: int  # and what decides which are.


def new_features(table: TemplateTable, cells: Cells) -> np.ndarray:
    """Room for as many features as a step of any of these cells can have."""
    times_listed = {
        templates.LOCAL_GROUP: 1,
        templates.HISTORY_GROUP: 1,
        templates.ECHO_GROUP: len(table.echoed),
        templates.SIBLING_EDITS_GROUP: _SIBLINGS_WITH_EDITS,
        templates.SIBLING_ACTION_GROUP: MOST_SIBLINGS,
        templates.DIFFERING_TAG_GROUP: MOST_SIBLINGS * MOST_DIFFERING_TAGS,
    }
    times = [times_listed[number] for number, group in enumerate(templates.GROUPS) for _ in group]
    starts = cells.bundles.level_starts
    first, last = table.templates["first_level"], table.templates["last_level"]
    n_conditions = starts[:, last + 1] - starts[:, first]  # (bundle, template)
    return np.zeros((n_conditions @ times).max(), FEATURE)


@inner
def list_local_features(
    table: TemplateTable, bundles: Bundles, view: View, workspace: Workspace, features: Records
) -> int:
    """Fill `features` for the state in the workspace, and return how many there are."""
    group, hinted, count = np.int64(templates.LOCAL_GROUP), np.int64(NO_ACTION), np.int64(0)
    return _add_group(table, group, workspace.attributes, bundles, view, hinted, features, count)


@inner
def list_other_features(
    table: TemplateTable,
    cells: Cells,
    view: View,
    siblings: Siblings,
    workspace: Workspace,
    features: Records,
) -> int:
    """The same for all the other groups of templates."""
    attributes, bundles = workspace.attributes, cells.bundles
    state, here, hint = workspace.state[0], workspace.environment[0], workspace.hint[0]

    def add(group: int, hinted: int, count: int) -> int:
        # For each bare constant, numba would compile the callee again.
        group, hinted, count = np.int64(group), np.int64(hinted), np.int64(count)  # type: ignore[assignment]
        return _add_group(table, group, attributes, bundles, view, hinted, features, count)

    count = add(templates.HISTORY_GROUP, NO_ACTION, 0)

    for number, column in enumerate(table.echoed):
        letter = attributes[column]
        if FIRST_LETTER <= letter < cells.n_actions:
            hint.echoed = number
            count = add(templates.ECHO_GROUP, letter, count)

    for rank in range(view.n_siblings):
        sibling, starts = siblings.nearest[rank], siblings.starts[rank]
        first, end = steps_at(cells.known.derivations, starts, state)
        actions = cells.known.derivations.values[first:end]
        hint.sibling_rank = rank
        hint.sibling_distance = min(sibling.distance, _FARTHEST)
        hint.differing_tags = sibling.all_differing
        if rank < _SIBLINGS_WITH_EDITS:
            hint.sibling_edits = edits_key(actions)
            count = add(templates.SIBLING_EDITS_GROUP, NO_ACTION, count)

        action, hint.sibling_match = next_action(actions, state)
        if not 0 <= action < cells.n_actions:
            continue
        if action == COPY and not may_copy(state, here.ahead[0]):
            action = NEXT_SLOT  # A sibling's derivation has no slots, so ours must catch up.
        hint.sibling_action = action
        hint.sibling_action_type = min(action, FIRST_LETTER)
        count = add(templates.SIBLING_ACTION_GROUP, action, count)
        for n in range(min(sibling.distance, len(sibling.differing))):
            hint.differing_tag = sibling.differing[n]
            count = add(templates.DIFFERING_TAG_GROUP, action, count)
    return count


@inline
def _add_group(
    table: TemplateTable,
    group: int,
    attributes: np.ndarray,
    bundles: Bundles,
    view: View,
    hinted: int,
    features: Records,
    count: int,
) -> int:
    """Add the features of one group of templates to the `count` so far. Return the new count."""
    conditions = row(bundles.conditions, view.bundle)
    level_starts = bundles.level_starts[view.bundle]
    hidden = -1 if view.sees_bundle else level_starts[BUNDLE]
    for number in range(table.group_starts[group], table.group_starts[group + 1]):
        template = table.templates[number]
        key = template.seed
        if view.dropout and uniform(view.seed + hinted, key) < view.dropout:
            continue
        for n in range(template.n_columns):
            key = mix(key, attributes[template.columns[n]])
        first = level_starts[template.first_level]
        end = level_starts[template.last_level + 1]
        if count + end - first > len(features):
            raise IndexError("a group of templates is listed more often than new_features allows")
        for condition in range(first, end):
            feature = features[count]
            feature.key = shortened(mix(key, conditions[condition]))
            feature.hinted = hinted
            count += condition != hidden
    return count
