"""The forms that a model knows, and what they say about a new cell."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence

from wugsmith.stochastic.inflection.alignment import Alignment
from wugsmith.stochastic.inflection.cells import Cell
from wugsmith.stochastic.inflection.edit.alphabet import Alphabet
from wugsmith.stochastic.inflection.edit.derivations import DIRECTIONS, derive, no_cuts
from wugsmith.stochastic.inflection.edit.habits import Habits, habits_of
from wugsmith.stochastic.inflection.edit.patterns import Aligned, Patterns
from wugsmith.stochastic.inflection.ragged import strings

_SPARE_GROWTH = 10  # Letters. A generous bound, which is only there so that every search ends.
_SHARED_ENDING = 5  # Lemmas that share so many last letters are often compounds of one word.
_MOST_RELATIVES, _MOST_FORMS = 5, 20  # These bound the time.


class Memory:
    """The training rows, with how each form aligns with its lemma.

    Threads share it, so what is worked out on demand is stored only once it is whole.
    """

    def __init__(
        self, cells: Sequence[Cell], forms: Sequence[str], copied: Alignment, alphabet: Alphabet
    ) -> None:
        self.cells = cells
        self.forms = forms
        self.copied = copied
        self.rows_of: dict[str, list[int]] = defaultdict(list)  # Of each lemma.
        self._rows_of_bundle: dict[str, list[Aligned]] = defaultdict(list)
        self._growths: Counter[tuple[str, int]] = Counter()
        self._changing: set[str] = set()  # The bundles with a form that is not its lemma.
        masks = [strings(mask._replace(values=mask.values + ord("0"))) for mask in copied]
        for number, ((lemma, bundle), form, *own) in enumerate(
            zip(cells, forms, *masks, strict=True)
        ):
            self.rows_of[lemma].append(number)
            self._rows_of_bundle[bundle.key].append(Aligned(lemma, form, *own))
            self._growths[bundle.key, len(form) - len(lemma)] += 1
            if form != lemma:
                self._changing.add(bundle.key)
        encoded, uncut = alphabet.encode(forms), no_cuts(len(forms))
        self.derivations = [derive(encoded, copied, uncut, direction) for direction in DIRECTIONS]
        # The most letters by which the search lets a form be longer than its lemma.
        self.most_growth = 2 * max(0, *(growth for _, growth in self._growths)) + _SPARE_GROWTH
        self._alphabet = alphabet
        self._reversed_lemmas = sorted(lemma[::-1] for lemma in self.rows_of)
        self._paradigms: dict[str, dict[str, Counter[str]]] = {}
        self._habits: dict[str, Habits] = {}
        self._patterns: dict[str, Patterns] = {}

    def attested(self, cell: Cell) -> Counter[str] | None:
        """The forms that this very cell is known to have, and how often each was seen."""
        if cell.word not in self.rows_of:
            return None
        if cell.word not in self._paradigms:
            paradigm: dict[str, Counter[str]] = defaultdict(Counter)
            for number in self.rows_of[cell.word]:
                paradigm[self.cells[number].bundle.key][self.forms[number]] += 1
            self._paradigms[cell.word] = paradigm
        return self._paradigms[cell.word].get(cell.bundle.key)

    def analogues(self, cell: Cell) -> dict[str, float]:
        """The forms that the bundle's patterns give, with their shares; see `patterns.py`."""
        key = cell.bundle.key
        if key not in self._patterns:
            self._patterns[key] = Patterns(self._rows_of_bundle.get(key, []))
        return self._patterns[key].shares(cell.word, self._alphabet.as_heard(cell.word))

    def has_bundle(self, key: str) -> bool:
        return key in self._rows_of_bundle

    def n_rows_if_unchanged(self, key: str) -> int:
        """How many rows the bundle has, if each form is its lemma; and else 0."""
        rows = self._rows_of_bundle.get(key, [])
        return 0 if key in self._changing else len(rows)

    def habits(self, key: str) -> Habits:
        """Those of the bundle with this key."""
        if key not in self._habits:
            self._habits[key] = habits_of(self._rows_of_bundle.get(key, []), self._alphabet.vowels)
        return self._habits[key]

    def n_grown_alike(self, cell: Cell, form: str) -> int:
        """How many forms of the bundle are longer than their lemmas by as much as this one."""
        return self._growths[cell.bundle.key, len(form) - len(cell.word)]

    def forms_of(self, lemma: str) -> list[str]:
        rows = self.rows_of.get(lemma, [])
        return [self.forms[number] for number in rows[:: 1 + len(rows) // _MOST_FORMS]]

    def relatives(self, lemma: str) -> list[str]:
        """The other lemmas that share the longest ending with this one, if it is long enough."""
        backwards = lemma[::-1]
        place = bisect_left(self._reversed_lemmas, backwards)
        around = self._reversed_lemmas[max(0, place - _MOST_RELATIVES) : place + _MOST_RELATIVES]
        found: list[str] = []
        for size in range(_SHARED_ENDING, len(lemma) + 1):
            around = [o for o in around if o.startswith(backwards[:size]) and o != backwards]
            if not around:
                break
            found = around
        return [other[::-1] for other in found[:_MOST_RELATIVES]]
