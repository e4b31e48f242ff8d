"""Fitting every part of the edit transducer to one list of examples."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.alignment import Alignment, align, stem_spans
from wugsmith.stochastic.inflection.cells import Example
from wugsmith.stochastic.inflection.edit.alphabet import Alphabet
from wugsmith.stochastic.inflection.edit.augment import invent_stems, mark_as_foreign
from wugsmith.stochastic.inflection.edit.blend import blend_for
from wugsmith.stochastic.inflection.edit.bundles import find_common_tags
from wugsmith.stochastic.inflection.edit.derivations import DIRECTIONS, FORWARD, Cuts, derive
from wugsmith.stochastic.inflection.edit.effort import Effort, effort_for
from wugsmith.stochastic.inflection.edit.encoding import Encoding
from wugsmith.stochastic.inflection.edit.experts import Experts
from wugsmith.stochastic.inflection.edit.forest import grow_forest
from wugsmith.stochastic.inflection.edit.memory import Memory
from wugsmith.stochastic.inflection.edit.notation import Notation
from wugsmith.stochastic.inflection.edit.slots import Slots, learn_slots
from wugsmith.stochastic.inflection.edit.tagger import fit_tagger
from wugsmith.stochastic.inflection.edit.training import train
from wugsmith.stochastic.inflection.edit.transducer import Transducer
from wugsmith.stochastic.inflection.ragged import head
from wugsmith.threads import thread_count


@dataclass(frozen=True)
class Settings:
    """All that a fit depends on besides the language's own rows. It is saved with the model."""

    seed: int
    borrowed: Sequence[Example] = ()  # Rows of a related language.
    invents_stems: bool = False
    sharpness: float = 1.0  # See `Blend.sharpened`.


def fit(own: Sequence[Example], settings: Settings, effort: Effort | None = None) -> Transducer:
    """Borrowed and invented rows teach, but are not remembered as words."""
    notation = Notation.learn(own)
    own = notation.write_examples(in_order(own))
    borrowed = notation.write_examples(settings.borrowed)
    examples = [*own, *_extra_examples(own, borrowed, settings)]
    effort = effort or effort_for(len(examples))
    cells, forms = zip(*examples, strict=True)
    lemmas, bundles = zip(*cells, strict=True)
    vowels = sounds.find_vowels(forms)
    copied = _align(examples, vowels)
    stems = stem_spans(copied.forms)
    alphabet = Alphabet.learn(lemmas, forms, copied.forms, vowels)
    encoded_forms = alphabet.encode(forms)
    n_own = len(own)
    copied_in_own = Alignment(head(copied.lemmas, n_own), head(copied.forms, n_own))
    memory = Memory(cells[:n_own], forms[:n_own], copied_in_own, alphabet)
    # Each direction has its own seed, and cuts the affixes anew, so that their mistakes differ.
    seeds = [len(DIRECTIONS) * settings.seed + direction for direction in DIRECTIONS]

    def cut_affixes(direction: int) -> tuple[Slots, Cuts]:
        return learn_slots(bundles, forms, stems, vowels, effort.slot_visits, seeds[direction])

    def fit_experts(direction: int) -> Experts:
        its_cells = by_direction[direction]
        derivations = derive(encoded_forms, copied, cuts[direction], direction)
        trained = train(its_cells, derivations, n_own, effort.epochs, seeds[direction])
        forest = grow_forest(its_cells, derivations, trained.errors, effort.trees, seeds[direction])
        return Experts(trained.weights, forest)

    with ThreadPoolExecutor(thread_count()) as pool:
        slots, cuts = zip(*pool.map(cut_affixes, DIRECTIONS), strict=True)
        encoding = Encoding(alphabet, find_common_tags(bundles), list(slots))
        by_direction = encoding.encode(cells, memory, n_own)
        experts = list(pool.map(fit_experts, DIRECTIONS))
    return Transducer(
        notation=notation,
        encoding=encoding,
        experts=experts,
        tagger_weights=fit_tagger(by_direction[FORWARD], encoded_forms, settings.seed),
        blend=blend_for(n_own).sharpened(settings.sharpness),
        memory=memory,
    )


def in_order(examples: Sequence[Example]) -> list[Example]:
    """Sorted, so that the order of the rows in a file changes nothing."""

    def spelling(example: Example) -> tuple[str, str, str]:
        (lemma, bundle), form = example
        return lemma, bundle.key, form

    return sorted(examples, key=spelling)


def _extra_examples(
    own: Sequence[Example], borrowed: Sequence[Example], settings: Settings
) -> list[Example]:
    extra = mark_as_foreign(borrowed)
    if settings.invents_stems:
        vowels = sounds.find_vowels(form for _, form in own)
        extra += invent_stems(own, _align(own, vowels), vowels, settings.seed)
    return extra


def _align(examples: Sequence[Example], vowels: str) -> Alignment:
    lemmas = [cell.word for cell, _ in examples]
    forms = [form for _, form in examples]
    parts_of_speech = [cell.bundle.part_of_speech for cell, _ in examples]
    return align(lemmas, forms, parts_of_speech, vowels)
