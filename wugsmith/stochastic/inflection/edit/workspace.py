"""Working memory for the attributes of one cell, so that the inner loops allocate nothing."""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import Records, inline
from wugsmith.stochastic.inflection.edit.attributes import (
    BUNDLE_START,
    ENVIRONMENT,
    ENVIRONMENT_START,
    HINT,
    HINT_START,
    STATE,
    TAGS_START,
    WHOLE_BUNDLE,
    State,
)
from wugsmith.stochastic.inflection.edit.encoding import Cells
from wugsmith.stochastic.inflection.edit.environment import describe
from wugsmith.stochastic.inflection.ragged import longest, row


class Workspace(NamedTuple):
    environments: Records  # One for each position in the lemma.
    attributes: np.ndarray  # The row that the experts see.
    # The parts of that same row, each seen as an array of one record.
    state: Records
    environment: Records
    whole_bundle: Records
    hint: Records


def new_workspace(cells: Cells) -> Workspace:
    n_tags = cells.bundles.has_tag.shape[1]
    attributes = np.zeros(TAGS_START + n_tags, np.int64)
    return Workspace(
        environments=np.zeros(longest(cells.lemmas) + 1, ENVIRONMENT),
        attributes=attributes,
        state=attributes[:ENVIRONMENT_START].view(STATE),
        environment=attributes[ENVIRONMENT_START:BUNDLE_START].view(ENVIRONMENT),
        whole_bundle=attributes[BUNDLE_START:HINT_START].view(WHOLE_BUNDLE),
        hint=attributes[HINT_START:TAGS_START].view(HINT),
    )


@inline
def load_cell(cells: Cells, cell: int, workspace: Workspace) -> None:
    """Work out the attributes that do not depend on the derivation."""
    lemma = row(cells.heard, cell)
    describe(lemma, cells.harmony[cell], cells.sound_classes, workspace.environments)
    bundle = cells.bundle_of[cell]
    workspace.whole_bundle[0] = cells.whole_bundles[bundle]
    has_tag = cells.bundles.has_tag[bundle]
    first = len(workspace.attributes) - len(has_tag)
    for tag in range(len(has_tag)):
        workspace.attributes[first + tag] = has_tag[tag]


@inline
def load_state(state: State, workspace: Workspace) -> None:
    """Put a state of the loaded cell, and its environment, in the row of attributes."""
    workspace.state[0] = state
    workspace.environment[0] = workspace.environments[state.position]
    workspace.state[0].copy_would_double = state.output[0] == workspace.environment[0].ahead[0]


@inline
def letter_to_read(state: State, environments: Records) -> int:
    return environments[state.position].ahead[0]
