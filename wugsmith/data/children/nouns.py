"""A lexicon of nouns: their paradigms, and the changes that take a lemma to its forms.

>>> Affixation.between("kilpi", "kilʋen")
Affixation(old_start='', new_start='', old_end='pi', new_end='ʋen')
>>> Affixation.between("kitabu", "vitabu").apply("kisu")
'visu'
"""

from collections import Counter, defaultdict
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from typing import NamedTuple
from unicodedata import normalize

import pandas as pd
from rapidfuzz.distance import LCSseq, Prefix

from wugsmith.data.children.files import LEXICON, case_key, checked
from wugsmith.data.inflection.spelling import Spelling
from wugsmith.data.segments import Segmentation
from wugsmith.errors import InputError, quote


class Affixation(NamedTuple):
    """What is replaced on either side of the stretch that a lemma and its form share."""

    old_start: str
    new_start: str
    old_end: str
    new_end: str

    @classmethod
    def between(cls, lemma: str, form: str) -> "Affixation":
        i, j, size = 0, 0, Prefix.similarity(lemma, form)
        # A shared start is the stem, unless a stretch elsewhere is clearly longer.
        enough = size + 2 if size else 1
        if LCSseq.similarity(lemma[1:], form[1:]) + 1 >= enough:
            match = SequenceMatcher(None, lemma, form, autojunk=False).find_longest_match()
            if match.size >= enough:
                i, j, size = match
        return cls(lemma[:i], form[:j], lemma[i + size :], form[j + size :])

    def apply(self, lemma: str) -> str | None:
        fits = lemma.startswith(self.old_start) and lemma.endswith(self.old_end)
        if not fits or len(lemma) <= self.lost:
            return None
        stem = lemma[len(self.old_start) : len(lemma) - len(self.old_end)]
        return self.new_start + stem + self.new_end

    @property
    def lost(self) -> int:
        """How many of the lemma's letters do not survive."""
        return len(self.old_start) + len(self.old_end)


class Noun(NamedTuple):
    name: str  # As it is spelled, which tells homophones apart.
    ipa: str


class Cell(NamedTuple):
    noun: Noun
    case: str


class Word(NamedTuple):
    noun: Noun
    ipa: str


Paradigm = dict[str, dict[str, float]]  # case -> form -> frequency
LEMMA = ""  # Where a case is asked for, this stands for the lemma.


def plain(word: str) -> str:
    """One encoding of a word, whatever the user's."""
    return normalize("NFD", " ".join(word.split()))


class Lexicon:
    """The nouns that a child hears. Words are in IPA, and `plain`."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = checked(table, LEXICON).reset_index(drop=True)
        if self.table.empty:
            raise InputError("the lexicon has no rows")
        names, cases, _, lemmas, forms, frequencies = (self.table[c].tolist() for c in LEXICON)
        self.spelling = Spelling.of(forms + lemmas)
        self.segmentation = Segmentation.of(forms)
        keys = {case: case_key(case) for case in dict.fromkeys(cases)}
        self.cases = {key: case for case, key in keys.items()}
        self.paradigms: dict[Noun, Paradigm] = {}
        rows = zip(names, cases, lemmas, forms, frequencies, strict=True)
        for name, case, lemma, form, n in rows:
            paradigm = self.paradigms.setdefault(Noun(plain(name), plain(lemma)), {})
            cell = paradigm.setdefault(keys[case], {})
            cell[plain(form)] = cell.get(plain(form), 0) + n
        self._nouns = {noun.ipa: noun for noun in self.paradigms}
        self._nouns |= {noun.name: noun for noun in self.paradigms}
        self._changes: dict[tuple[str, str], dict[Affixation, list[Word]]] = {}

    def cells(self, items: pd.DataFrame) -> list[Cell]:
        """Each item's noun and case. A lemma that is new and has no `lemma_ipa` is read as IPA."""
        table = checked(items, ["lemma", "case"], ["lemma_ipa"], cases=self.cases)
        sounds = table.get("lemma_ipa", [""] * len(table))
        return [
            Cell(self._noun(plain(name), plain(ipa)), case_key(case))
            for name, ipa, case in zip(table.lemma, sounds, table["case"], strict=True)
        ]

    def right_forms(self, items: pd.DataFrame) -> list[str]:
        """Each item's `form_ipa`, or else its `form` in IPA, or else the lexicon's."""
        cells = self.cells(items)
        if "form_ipa" not in items and "form" not in items:
            return list(map(self._usual_form, cells))
        if "form_ipa" in items:
            return list(map(plain, checked(items, ["form_ipa"]).form_ipa))
        lemmas, forms = map(plain, items.lemma), map(plain, checked(items, ["form"]).form)
        return list(map(self._transcribe, cells, lemmas, forms))

    def forms(self, cell: Cell) -> dict[str, float]:
        return self.paradigms.get(cell.noun, {}).get(cell.case, {})

    def other_forms(self, cell: Cell) -> dict[str, float]:
        """The noun's forms in its other cases. One that serves several has its highest count."""
        found: dict[str, float] = {}
        for forms in self.paradigms.get(cell.noun, {}).values():
            found |= {form: max(n, found.get(form, 0)) for form, n in forms.items()}
        return {form: n for form, n in found.items() if form not in self.forms(cell)}

    def changes(self, case: str, source: str = LEMMA) -> dict[Affixation, list[Word]]:
        """The words that make this case by each change: lemmas, or forms of the case `source`."""
        if (case, source) not in self._changes:
            found = defaultdict(list)
            for noun, paradigm in self.paradigms.items():
                for form in paradigm.get(case, ()):
                    for start in paradigm.get(source, ()) if source else [noun.ipa]:
                        found[Affixation.between(start, form)].append(Word(noun, start))
            self._changes[case, source] = dict(found)
        return self._changes[case, source]

    def type_frequency(self, cell: Cell, form: str) -> int:
        """How many other nouns make this case by the change that gives `form`."""
        words = self.changes(cell.case).get(Affixation.between(cell.noun.ipa, form), ())
        return len(words) - (form in self.forms(cell))

    def segments(self, word: str) -> tuple[str, ...]:
        return _segments(self.segmentation, word)

    def lettered(self, *words: str) -> list[str]:
        """The words with one arbitrary letter for each segment, so that t is no part of t͡ɕ."""
        codes: dict[str, str] = {}
        return [
            "".join(codes.setdefault(s, chr(len(codes))) for s in self.segments(word))
            for word in words
        ]

    def join(self, segments: tuple[str, ...]) -> str:
        return self.segmentation.join(segments)

    @cached_property
    def words(self) -> set[str]:
        words = {form for p in self.paradigms.values() for forms in p.values() for form in forms}
        return words | {noun.ipa for noun in self.paradigms}

    @cached_property
    def inventory(self) -> frozenset[str]:
        return frozenset(segment for word in self.words for segment in self.segments(word))

    @cached_property
    def oblique(self) -> Counter[str]:
        """The number of nouns in each case, but for a case that merely repeats the lemma."""
        nouns: Counter[str] = Counter()
        bare: Counter[str] = Counter()
        for noun, paradigm in self.paradigms.items():
            for case, forms in paradigm.items():
                nouns[case] += 1
                bare[case] += noun.ipa in forms
        return Counter({case: n for case, n in sorted(nouns.items()) if bare[case] < 0.9 * n})

    @cached_property
    def relative_frequency(self) -> dict[str, float]:
        """How often each case is heard, against the mean of the cases."""
        tokens = self.table.frequency.groupby(self.table["case"].map(case_key)).sum() + 1
        return (tokens / tokens.mean()).to_dict()

    @cached_property
    def _transcriptions(self) -> dict[tuple[str, str], str]:
        words = (map(plain, self.table[c].tolist()) for c in ("lemma", "form", "form_ipa"))
        return {(name, form): ipa for name, form, ipa in zip(*words, strict=True)}

    def _usual_form(self, cell: Cell) -> str:
        if not (forms := self.forms(cell)):
            item = f"{quote(cell.noun.name)} in the case {self.cases[cell.case]}"
            raise InputError(f"the lexicon lacks {item}; add a column form_ipa to the items")
        return max(forms, key=forms.__getitem__)

    def _transcribe(self, cell: Cell, lemma: str, form: str) -> str:
        """A form beside a lemma in IPA is in IPA too; a spelled one is looked up."""
        if found := self._transcriptions.get((lemma, form)):
            return found
        if lemma != cell.noun.ipa and form not in self.forms(cell):
            raise InputError(f"the lexicon has no IPA for {quote(form)}; add a column form_ipa")
        return form

    def _noun(self, name: str, ipa: str) -> Noun:
        noun = Noun(name, ipa or name)
        if noun in self.paradigms:
            return noun
        known = self._nouns.get(ipa or name)
        # A spelled noun is not its homophone, but a bare transcription is whatever sounds so.
        return known if known and ipa in ("", name) else noun


@lru_cache(maxsize=100_000)
def _segments(segmentation: Segmentation, word: str) -> tuple[str, ...]:
    return tuple(segmentation.split(word))
