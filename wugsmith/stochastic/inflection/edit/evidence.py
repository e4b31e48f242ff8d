"""Evidence about whole words, which the experts cannot see as they go letter by letter."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.cells import Cell
from wugsmith.stochastic.inflection.edit.edit_counts import NO_ROWS, EditCounts
from wugsmith.stochastic.inflection.edit.letter_model import LetterModel
from wugsmith.stochastic.inflection.edit.memory import Memory

_SHARED_GRAM = 4  # The length of the n-grams that are sought in related forms.


class WordEvidence(NamedTuple):
    """Each field has a value for each form. As `Blend.words`, each has its weight."""

    either: Any  # The log probability of the form, as the mean of the two directions',
    both: Any  # and the mean of their log probabilities, which is high only if they agree.
    tagger: Any  # The log probability that it expresses its tags.
    pattern_share: Any  # See `patterns.py`.
    length: Any
    usual_growth: Any  # The log of how many forms of the bundle grow by as many letters.
    is_lemma: Any
    # Are its edits like those of other forms? See `edit_counts.py`.
    usual_insertions: Any
    new_insertions: Any
    new_runs: Any
    new_pattern: Any
    new_last_letter: Any
    new_change: Any
    # Does it sound like a word of the language?
    letters: Any  # Its log probability, letter by letter,
    skeleton: Any  # and as consonants and vowels.
    added_trigrams: Any  # Those that the lemma lacks.
    unattested_bigrams: Any  # Those that the lemma and all training words lack.
    unattested_trigrams: Any
    # Does it change its stem as related forms do? These count added n-grams.
    like_siblings: Any
    like_relatives: Any  # The forms of lemmas with the same long ending.


class Critic:
    """It compares forms with the training words."""

    def __init__(self, memory: Memory, vowels: str) -> None:
        self._memory = memory
        self._edit_counts = EditCounts(memory.cells, memory.forms, vowels)
        self._skeletons = _Skeletons(vowels)
        self._letter_model = LetterModel(list(dict.fromkeys([*memory.forms, *memory.rows_of])))
        self._skeleton_model = LetterModel(self._skeletons.of(memory.forms))

    def evidence(self, cells: Sequence[Cell], forms: Sequence[str]) -> dict[str, Any]:
        """The fields of `WordEvidence` from `length` on, for one form of each cell."""
        memory = self._memory
        lemmas = [cell.word for cell in cells]
        letters = self._letter_model.judge(forms, lemmas)
        skeletons = self._skeleton_model.judge(self._skeletons.of(forms), [""] * len(forms))
        siblings, relatives = {}, {}
        for lemma in set(lemmas):
            siblings[lemma] = _edged(memory.forms_of(lemma))
            others = memory.relatives(lemma)
            relatives[lemma] = _edged([form for o in others for form in memory.forms_of(o)])
        pairs = list(zip(lemmas, forms, strict=True))
        return {
            "length": list(map(len, forms)),
            "usual_growth": np.log(np.add(list(map(memory.n_grown_alike, cells, forms)), NO_ROWS)),
            "is_lemma": [lemma == form for lemma, form in pairs],
            **self._edit_counts.judge(cells, forms),
            "letters": letters.log_probabilities,
            "skeleton": skeletons.log_probabilities,
            "added_trigrams": letters.n_added[:, 3],
            "unattested_bigrams": letters.n_unattested[:, 2],
            "unattested_trigrams": letters.n_unattested[:, 3],
            "like_siblings": [_n_shared(lemma, form, siblings[lemma]) for lemma, form in pairs],
            "like_relatives": [_n_shared(lemma, form, relatives[lemma]) for lemma, form in pairs],
        }


class _Skeletons(dict[int, str]):
    """A table for `str.translate`, from each letter to its broad class."""

    def __init__(self, vowels: str) -> None:
        self._vowels = vowels

    def __missing__(self, code: int) -> str:
        sound = sounds.sound_class(chr(code), self._vowels)
        self[code] = {sounds.EDGE: " ", sounds.VOWEL: "V", sounds.ACCENT: ""}.get(sound, "C")
        return self[code]

    def of(self, words: Sequence[str]) -> list[str]:
        return [word.translate(self) for word in words]


def _edged(words: Sequence[str]) -> str:
    return "".join(f"\n{word}\n" for word in words)


def _n_shared(lemma: str, form: str, text: str) -> int:
    """How many of the n-grams that the form adds to the lemma are in the text."""
    if not text:
        return 0
    lemma, form = f"\n{lemma}\n", f"\n{form}\n"
    grams = [form[at : at + _SHARED_GRAM] for at in range(len(form) - _SHARED_GRAM + 1)]
    return len([gram for gram in grams if gram not in lemma and gram in text])
