"""The prefix, suffix and stem changes of the affix transducer.

Each word is cut inside its stem. The edits on either side of the cut make one change, read from
that edge inwards.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from wugsmith.data.inflection.tags import parse_tags
from wugsmith.fst.affix_notation import ANY, UNCHANGED, AffixChange
from wugsmith.stochastic.inflection.cells import Row
from wugsmith.stochastic.inflection.sounds import find_vowels

_STEM = 3  # The word is cut in its first run of this many copies, or else in its longest.

Gap = tuple[str, str]  # What is deleted and what is inserted, between two copied letters.


class Cut(NamedTuple):
    """A word's two changes, and where its stem starts in the lemma and in the form."""

    prefix: AffixChange
    suffix: AffixChange
    in_lemma: int
    in_form: int


def cut_words(rows: Sequence[Row]) -> list[Cut]:
    # Only fitting needs numba, which takes longer to import than a thousand rows take to predict.
    from wugsmith.stochastic.inflection.alignment import gaps_between_copies

    lemmas, tags, forms = zip(*rows, strict=True)
    parts_of_speech = [parse_tags(text).part_of_speech for text in tags]
    words = gaps_between_copies(lemmas, forms, parts_of_speech, find_vowels(forms))
    cuts = {gaps: _cut(gaps) for gaps in set(words)}
    return [cuts[gaps] for gaps in words]


def _cut(gaps: Sequence[Gap]) -> Cut:
    edges = 0, len(gaps) - 1
    edits = [place for place, gap in enumerate(gaps) if gap != ("", "") or place in edges]
    copies_after = {start: min(end - start, _STEM) for start, end in pairwise(edits)}
    turned = [(old[::-1], new[::-1]) for old, new in reversed(gaps)]
    if not copies_after:  # Nothing is copied, so the whole word is a suffix.
        return Cut(prefix=UNCHANGED, suffix=_change(turned), in_lemma=0, in_form=0)
    cut = 1 + max(copies_after, key=copies_after.__getitem__)
    before, after = gaps[:cut], turned[: len(gaps) - cut]
    in_lemma, in_form = (sum(len(gap[side]) for gap in before) + cut - 1 for side in (0, 1))
    return Cut(_change(before), _change(after), in_lemma, in_form)


def _change(gaps: Sequence[Gap]) -> AffixChange:
    old, new = (ANY.join(gap[side] for gap in gaps) for side in (0, 1))
    while old.endswith(ANY) and new.endswith(ANY):
        old, new = old[:-1], new[:-1]
    return old, new


class Rewriter:
    """Applies many changes to a word at once. Those that read the same letters share the work."""

    def __init__(self, changes: Iterable[AffixChange]) -> None:
        # A tree of what the changes read. Under `""`, a node has those that read no further.
        self._tree: dict[str, Any] = {}
        for old, new in changes:
            node = self._tree
            for letter in old:
                node = node.setdefault(letter, {})
            # What is written, as a format string with a field for each copied letter.
            template = new.replace("{", "{{").replace("}", "}}").replace(ANY, "{}")
            node.setdefault("", []).append(((old, new), template))

    def outputs(self, word: str) -> list[tuple[AffixChange, str]]:
        """Each change that applies, with what it makes of the word."""
        found = []
        waiting = [(self._tree, 0, "")]
        while waiting:
            node, place, copied = waiting.pop()
            if "" in node:
                rest = word[place:]
                found += [(change, written.format(*copied) + rest) for change, written in node[""]]
            if place < len(word):
                letter = word[place]
                if letter in node:
                    waiting.append((node[letter], place + 1, copied))
                if ANY in node:
                    waiting.append((node[ANY], place + 1, copied + letter))
        return found
