"""More rows for a small training set: a related language's, and ones with made-up stems."""

import dataclasses
from collections import Counter
from collections.abc import Sequence

import numpy as np

from wugsmith.data.inflection.tags import Bundle
from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.alignment import Alignment
from wugsmith.stochastic.inflection.base import Cell, Example, word_class

_FOREIGN = "(foreign)"  # No feature can be spelt like this.
_BORROWED = 500  # More than this drown out a small language's own rows.


def borrow(own: Sequence[Example], theirs: Sequence[Example], seed: int) -> list[Example]:
    """A sample of another language's rows that leans to our own features, marked as foreign."""
    features = {feature for cell, _ in own for feature in cell.bundle.features}
    classes = {word_class(cell.bundle) for cell, _ in own}
    useful = [example for example in theirs if word_class(example[0].bundle) in classes]
    strange = np.array([len(set(cell.bundle.features) - features) for cell, _ in useful])
    # Rows with a feature that we lack are the only ones to teach it, so they must get a chance.
    order = np.argsort(np.random.default_rng(seed).exponential(2.0**strange))
    chosen = (useful[n] for n in order[: max(_BORROWED, len(own))].tolist())
    return [(Cell(cell.word, _foreign(cell.bundle)), form) for cell, form in chosen]


def _foreign(bundle: Bundle) -> Bundle:
    features = (*bundle.features, _FOREIGN)
    return dataclasses.replace(bundle, key=f"{bundle.key};{_FOREIGN}", features=features)


def invent_stems(
    examples: Sequence[Example], copied: Alignment, vowels: str, copies: int, seed: int
) -> list[Example]:
    """Each row again, with other consonants deep inside its stem, where no affix can see them."""
    rng = np.random.default_rng(seed)
    counts = Counter("".join(cell.word for cell, _ in examples))
    consonants = [
        c for c in counts if c.isalpha() and sounds.sound_class(c, vowels) >= sounds.VOICELESS
    ]
    if not consonants:
        return []
    shares = np.array([counts[letter] for letter in consonants], float)
    masks = (np.split(words.values, words.starts[1:-1]) for words in copied)
    invented = []
    for (cell, form), in_lemma, in_form in zip(examples, *masks, strict=True):
        pairs = list(
            zip(np.flatnonzero(in_lemma).tolist(), np.flatnonzero(in_form).tolist(), strict=True)
        )
        free = [
            (i, j)
            for n, (i, j) in enumerate(pairs[:-2])
            if pairs[n + 2] == (i + 2, j + 2) and ((i, j) == (0, 0) or (i - 1, j - 1) in pairs)
            if cell.word[i] in consonants and not sounds.is_accent(cell.word[i + 1])
        ]
        for _ in range(copies if free else 0):
            lemma, word = list(cell.word), list(form)
            for (i, j), letter in zip(
                free,
                rng.choice(consonants, len(free), p=shares / shares.sum()).tolist(),
                strict=True,
            ):
                lemma[i] = word[j] = letter
            invented.append((Cell("".join(lemma), cell.bundle), "".join(word)))
    return invented
