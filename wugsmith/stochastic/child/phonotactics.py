"""Which built forms a child could say: Finnish [lɑmːɑs] + [n] is not one."""

from functools import cache

from wugsmith.data.children.nouns import Lexicon
from wugsmith.data.features import features


class Phonotactics:
    """The lexicon's segments, and its runs of three vowels, consonants, geminates or word edges."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._runs = set().union(*map(_runs, set(map(self._skeleton, lexicon.words))))

    def sayable(self, forms: list[str], lemma: str) -> list[str]:
        """The forms with nothing that is new to both lexicon and lemma.

        If every one has a new run, the lexicon is too small to judge by, and runs are let be.
        """
        segments = self._lexicon.inventory.union(self._lexicon.segments(lemma))
        runs = self._runs | _runs(self._skeleton(lemma))
        forms = [form for form in forms if segments.issuperset(self._lexicon.segments(form))]
        return [form for form in forms if _runs(self._skeleton(form)) <= runs] or forms

    def _skeleton(self, word: str) -> str:
        return "".join(map(_kind, self._lexicon.segments(word)))


@cache
def _kind(segment: str) -> str:
    values = features(segment)
    return "V" if values["syl"] == 1 else "G" if values["long"] == 1 else "C"


def _runs(skeleton: str) -> set[str]:
    return {f"#{skeleton}#"[n : n + 3] for n in range(len(skeleton))}
