"""How the transducer writes words, where that is not letter for letter as the user does.

Spaces between segments would fill half of every context, so they are left out. And a transducer
cannot copy a stem twice, so one *repeat mark* stands for the second copy.

>>> notation = Notation(is_spaced=True, repeats=[0])
>>> written = notation.write("b aɪ z b aɪ z d", lemma=notation.write("b aɪ z"))
>>> written.replace(_JOINER, "+").replace(_repeat_mark(0), "~")
'ba+ɪz~d'
>>> notation.read(written, lemma=notation.write("b aɪ z"))
'b aɪ z b aɪ z d'
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import regex

from wugsmith.data.segments import Segmentation
from wugsmith.stochastic.inflection.cells import Cell, Example

_JOINER = "\u034f"  # Unicode's own mark for two letters that are one unit, as in a diphthong.
_TIES = "\u035c\u0361"
_BASE = r"[^\p{M}\p{Lm} ]"  # A letter that starts a segment, unless it is joined to the last.
_BEFORE_BASE = regex.compile(rf"(?<=[^ {_TIES}{_JOINER}])(?={_BASE})")
_EXPECTED_SPACE = regex.compile(rf"(?<=[^ {_TIES}]) (?={_BASE})")

_FIRST_REPEAT_MARK = 0xFDE0  # A noncharacter, which no input may hold.
_LONGEST_ENDING = 4  # A repeated stem is the lemma without so many letters, or fewer.
# A language repeats stems if so many lemmas show it, with a stem too long to recur by chance.
_FEWEST_REPEATING, _TELLING_STEM = 3, 4
_SHORTEST_STEM = 2


@dataclass(frozen=True)
class Notation:
    is_spaced: bool
    repeats: list[int]  # For each repeat mark, how many of the lemma's last letters it leaves out.

    @classmethod
    def learn(cls, examples: Sequence[Example]) -> Self:
        words = [word for cell, form in examples for word in (cell.word, form)]
        plain = cls(is_spaced=Segmentation.of(words).separator == " ", repeats=[])
        repeating = defaultdict(set)
        for (lemma, _), form in plain.write_examples(examples):
            start = lemma[:_TELLING_STEM]
            if form.count(start) <= lemma.count(start):
                continue
            for n_dropped in range(_LONGEST_ENDING + 1):
                stem = lemma[: len(lemma) - n_dropped]
                if len(lemma) - n_dropped >= _TELLING_STEM and form.count(stem) > 1:
                    repeating[n_dropped].add(lemma)
                    break
        repeats = [n for n, lemmas in repeating.items() if len(lemmas) >= _FEWEST_REPEATING]
        return cls(plain.is_spaced, sorted(repeats))

    def write(self, word: str, lemma: str = "") -> str:
        """A lemma; or a form, given its lemma in this notation."""
        if self.is_spaced:
            word = _EXPECTED_SPACE.sub("", _BEFORE_BASE.sub(_JOINER, word))
        for n_dropped in self.repeats:
            stem = _stem(lemma, n_dropped)
            if len(stem) >= _SHORTEST_STEM and word.count(stem) > 1:
                before, _, after = word.rpartition(stem)
                return before + _repeat_mark(n_dropped) + after
        return word

    def read(self, form: str, lemma: str) -> str:
        """The reverse of `write`."""
        for n_dropped in self.repeats:
            form = form.replace(_repeat_mark(n_dropped), _stem(lemma, n_dropped))
        if self.is_spaced:
            form = _BEFORE_BASE.sub(" ", form).replace(_JOINER, "")
        return form

    def write_cells(self, cells: Sequence[Cell]) -> Sequence[Cell]:
        if not self.is_spaced:
            return cells
        return [Cell(self.write(lemma), bundle) for lemma, bundle in cells]

    def write_examples(self, examples: Sequence[Example]) -> list[Example]:
        cells = self.write_cells([cell for cell, _ in examples])
        pairs = zip(cells, examples, strict=True)
        return [(cell, self.write(form, cell.word)) for cell, (_, form) in pairs]


def _stem(lemma: str, n_dropped: int) -> str:
    return lemma[: max(0, len(lemma) - n_dropped)]


def _repeat_mark(n_dropped: int) -> str:
    return chr(_FIRST_REPEAT_MARK + n_dropped)
