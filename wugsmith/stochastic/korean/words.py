"""A whole word: what the standard rules settle, and what they leave to a fitted grammar."""

from dataclasses import dataclass
from functools import lru_cache

from wugsmith.data.korean.coding import analyse, consonants
from wugsmith.data.korean.notation import Segments
from wugsmith.stochastic.korean.grammars import KOREAN
from wugsmith.stochastic.korean.standard import OPEN, settle


@dataclass(frozen=True)
class Frame:
    """A settled word, cut around the consonants of its juncture.

    Attributes:
        input: What the grammar is given. Those consonants stand between two /a/, as in `alp+ta`,
            so that words with the same juncture share their sums.
    """

    before: Segments
    input: str
    after: Segments

    def around(self, form: str) -> Segments:
        """The whole word, given one of the grammar's forms of `input`."""
        return self.before + _middle(form) + self.after


@lru_cache(maxsize=100_000)
def frame(stem: str, suffix: str, word_class: str) -> Frame:
    """Apply the standard rules to a word, and cut out its juncture."""
    word = analyse(stem, suffix)
    settled = settle(word.stem, word.suffix, word_class)
    if OPEN not in settled or not word.juncture.coda:
        return Frame(tuple(segment for segment in settled if segment != OPEN), "aa", ())
    boundary = settled.index(OPEN)
    start = boundary - len(consonants(reversed(settled[:boundary])))
    end = boundary + 1 + len(consonants(settled[boundary + 1 :]))
    return Frame(settled[:start], KOREAN.spell(("a", *settled[start:end], "a")), settled[end:])


@lru_cache(maxsize=4096)
def _middle(form: str) -> Segments:
    return KOREAN.parse(form)[1:-1]
