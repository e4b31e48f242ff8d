"""Fitting every part of the edit transducer to one list of examples."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.alignment import Alignment, align, stem_spans
from wugsmith.stochastic.inflection.base import Example
from wugsmith.stochastic.inflection.edit import forest, tagger, training
from wugsmith.stochastic.inflection.edit import weights as store
from wugsmith.stochastic.inflection.edit.bundles import common_facets
from wugsmith.stochastic.inflection.edit.derivations import derive_both
from wugsmith.stochastic.inflection.edit.encoding import Encoding
from wugsmith.stochastic.inflection.edit.letters import Letters
from wugsmith.stochastic.inflection.edit.memory import Memory
from wugsmith.stochastic.inflection.edit.slots import learn_slots
from wugsmith.stochastic.inflection.edit.templates import TEMPLATES, compile_templates
from wugsmith.stochastic.inflection.edit.transducer import Blend, Transducer
from wugsmith.stochastic.inflection.ragged import head
from wugsmith.threads import thread_count


def align_examples(examples: Sequence[Example], vowels: str) -> Alignment:
    lemmas, forms = [cell.word for cell, _ in examples], [form for _, form in examples]
    return align(lemmas, forms, [cell.bundle.part_of_speech for cell, _ in examples], vowels)


def fit(own: Sequence[Example], more: Sequence[Example], seed: int) -> Transducer:
    """`more` are borrowed or invented. They teach, but are not remembered as words."""
    cells, forms = zip(*own, *more, strict=True)
    lemmas, bundles = zip(*cells, strict=True)
    vowels = sounds.find_vowels(forms)
    copied = align_examples([*own, *more], vowels)
    letters = Letters.learn(lemmas, forms, copied.forms, vowels)
    stems, size = stem_spans(copied.forms), len(own)
    with ThreadPoolExecutor(thread_count()) as pool:
        # Each direction cuts the affixes anew, so that their mistakes differ.
        seeds = [2 * seed, 2 * seed + 1]
        slots, cuts = zip(
            *pool.map(lambda s: learn_slots(bundles, forms, stems, vowels, s), seeds), strict=True
        )
        encoding = Encoding(letters, common_facets(bundles), list(slots))
        memory = Memory(
            cells[:size], forms[:size], Alignment(*(head(m, size) for m in copied)), letters
        )
        words, spelt = encoding.words(cells, memory, size), letters.encode(forms)
        derivations, templates = (
            derive_both(spelt, copied, list(cuts)),
            compile_templates(TEMPLATES),
        )

        def learn(direction: int) -> tuple[store.Weights, forest.Forest]:
            lesson, salt = (words[direction], derivations[direction]), seeds[direction]
            weights, errors = training.train(templates, *lesson, size, salt)
            return weights, forest.grow(*lesson, errors, salt)

        experts = list(pool.map(learn, range(2)))
    checker = tagger.fit_tagger(tagger.pair(words[0], np.arange(len(cells)), spelt), seed)
    return Transducer(encoding, TEMPLATES, experts, checker, blend(size), memory)


def blend(rows: int) -> Blend:
    """With few rows the trees know best. With many, MaxEnt catches up."""
    plenty = float(np.interp(np.log(rows), np.log([700, 10_000]), [0, 1]))
    return Blend(
        maxent=0.33 + 0.32 * plenty,
        forest=1.1 - 0.15 * plenty,
        doubt=0.003,
        agreement=0.75 - 0.12 * plenty,
        tagger=0.4 - 0.2 * plenty,
        length=0.1,
        width=4,
        margin=4.5,
    )
