"""More rows for a small training set: a related language's, and ones with made-up stems."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.alignment import Alignment
from wugsmith.stochastic.inflection.cells import Cell, Example, word_class

_FOREIGN = "(foreign)"  # No real tag can be spelt like this.
_MOST_BORROWED = 500  # More than this drown out a small language's own rows.
_INVENTED_PER_ROW = 2


def borrow(own: Sequence[Example], theirs: Sequence[Example], seed: int) -> list[Example]:
    """A sample of another language's rows, which leans to those with our own tags."""
    our_tags = {tag for cell, _ in own for tag in cell.bundle.features}
    our_classes = {word_class(cell.bundle) for cell, _ in own}
    useful = [(cell, form) for cell, form in theirs if word_class(cell.bundle) in our_classes]
    n_new_tags = np.array([len(set(cell.bundle.features) - our_tags) for cell, _ in useful])
    # Each tag that we lack halves a row's chance. It must keep some, as only it can teach that tag.
    waiting_times = np.random.default_rng(seed).exponential(2.0**n_new_tags)
    chosen = np.argsort(waiting_times)[: max(_MOST_BORROWED, len(own))]
    return [useful[number] for number in chosen.tolist()]


def mark_as_foreign(examples: Sequence[Example]) -> list[Example]:
    """One more tag in each bundle lets the model learn where the two languages differ."""
    marked = []
    for (lemma, bundle), form in examples:
        tags = (*bundle.features, _FOREIGN)
        foreign = replace(bundle, key=f"{bundle.key};{_FOREIGN}", features=tags)
        marked.append((Cell(lemma, foreign), form))
    return marked


def invent_stems(
    examples: Sequence[Example], copied: Alignment, vowels: str, seed: int
) -> list[Example]:
    """Each row again, with other consonants deep inside its stem, where no affix can see them."""
    rng = np.random.default_rng(seed)
    counts = Counter("".join(cell.word for cell, _ in examples))
    consonants = [
        letter
        for letter in counts
        if letter.isalpha() and sounds.sound_class(letter, vowels) >= sounds.CONSONANT
    ]
    if not consonants:
        return []
    frequencies = np.array([counts[letter] for letter in consonants], float)
    frequencies /= frequencies.sum()
    in_lemmas = np.split(copied.lemmas.values, copied.lemmas.starts[1:-1])
    in_forms = np.split(copied.forms.values, copied.forms.starts[1:-1])
    invented = []
    for (cell, form), in_lemma, in_form in zip(examples, in_lemmas, in_forms, strict=True):
        places = _replaceable(cell.word, in_lemma, in_form, consonants)
        for _ in range(_INVENTED_PER_ROW if places else 0):
            new_lemma, new_form = list(cell.word), list(form)
            letters = rng.choice(consonants, len(places), p=frequencies).tolist()
            for (i, j), letter in zip(places, letters, strict=True):
                new_lemma[i] = new_form[j] = letter
            invented.append((Cell("".join(new_lemma), cell.bundle), "".join(new_form)))
    return invented


def _replaceable(
    lemma: str, in_lemma: np.ndarray, in_form: np.ndarray, consonants: Collection[str]
) -> list[tuple[int, int]]:
    """The places, in the lemma and in the form, of plain consonants with no edit near them."""
    copies = list(
        zip(np.flatnonzero(in_lemma).tolist(), np.flatnonzero(in_form).tolist(), strict=True)
    )
    places = []
    for n, (i, j) in enumerate(copies[:-2]):
        two_copies_follow = copies[n + 2] == (i + 2, j + 2)
        no_edit_precedes = (i, j) == (0, 0) or (i - 1, j - 1) in copies
        is_plain_consonant = lemma[i] in consonants and not sounds.is_accent(lemma[i + 1])
        if two_copies_follow and no_edit_precedes and is_plain_consonant:
            places.append((i, j))
    return places
