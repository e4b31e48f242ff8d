"""The inputs of the kernels, and the atoms of the step that they are at."""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import inline, leaf
from wugsmith.stochastic.inflection.edit import siblings as sib
from wugsmith.stochastic.inflection.edit import state as atom
from wugsmith.stochastic.inflection.edit.bundles import Bundles
from wugsmith.stochastic.inflection.ragged import Ragged, row


class Words(NamedTuple):
    """Cells to inflect, read in one direction."""

    lemmas: Ragged
    traits: np.ndarray  # (word, trait)
    tags: np.ndarray  # Each word's bundle.
    bundles: Bundles
    slots: Ragged  # Of each bundle.
    paradigms: np.ndarray  # Each word's row of `known.paradigms`, or -1.
    known: sib.Known
    classes: np.ndarray  # The sound class of each letter.
    actions: int


class Context(NamedTuple):
    """Working memory for one word, so that the inner loops allocate nothing."""

    views: np.ndarray  # (position, atom)
    atoms: np.ndarray  # `state.ATOMS`, and then the facets
    siblings: sib.Siblings


def context_for(words: Words) -> Context:
    longest = int(np.diff(words.lemmas.starts).max())
    return Context(
        np.zeros((longest + 1, atom.VIEW_SIZE), np.int64),
        np.zeros(atom.FIRST_FACET + words.bundles.facets.shape[1], np.int64),
        sib.room_for_siblings(longest),
    )


@leaf
def begin(words: Words, word: int, context: Context) -> None:
    """Fill in the atoms that hold for a whole word."""
    atoms = context.atoms
    atom.look_at(row(words.lemmas, word), words.classes, context.views)
    for n, trait in enumerate(words.traits[word]):
        atoms[atom.FIRST_TRAIT + n] = trait
    for n, present in enumerate(words.bundles.facets[words.tags[word]]):
        atoms[atom.FIRST_FACET + n] = present


@leaf
def gather(words: Words, word: int, skip: int, context: Context) -> int:
    """Choose a word's siblings, leaving out row `skip`, and return how many there are."""
    paradigm, features = words.paradigms[word], words.bundles.features
    if paradigm < 0:
        return 0
    return sib.choose(words.known, paradigm, skip, words.tags[word], features, context.siblings)


@inline
def observe(state: np.ndarray, context: Context) -> None:
    """Fill in the atoms of one state."""
    atoms, views, position = context.atoms, context.views, state[atom.POSITION]
    for n in range(atom.STATE_SIZE):
        atoms[n] = state[n]
    for n in range(atom.VIEW_SIZE):
        atoms[atom.STATE_SIZE + n] = views[position, n]
