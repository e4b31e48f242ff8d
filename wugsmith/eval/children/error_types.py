"""What kind of error a form is."""

from collections import Counter

import pandas as pd
from rapidfuzz.distance import Levenshtein

from wugsmith.data.children import checked
from wugsmith.data.nouns import Cell, Change, Lexicon, plain

CORRECT = "correct"
ERROR_TYPES = ("bare_nominative", "other_case", "wrong_class", "stem_error", "slip")
BARE_NOMINATIVE, OTHER_CASE, WRONG_CLASS, STEM_ERROR, SLIP = ERROR_TYPES
_PRODUCTIVE = 0.02  # An ending marks a case if it is added to this share of the nouns, and to two.


class Labeller:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._endings: dict[str, set[str]] = {}

    def label(self, cell: Cell, right: str, said: str, slipped: bool) -> str:
        if said == right or said in self._lexicon.forms(cell):
            return CORRECT
        if said == cell.noun.ipa:
            return BARE_NOMINATIVE
        if said in self._lexicon.other_forms(cell):
            return OTHER_CASE
        if slipped:
            return SLIP
        (start, end), (right_start, right_end) = (self._affixes(cell, f) for f in (said, right))
        same = start == right_start and said.endswith(right_end) and right.endswith(end)
        return STEM_ERROR if same else WRONG_CLASS

    def looks_slipped(self, cell: Cell, right: str, said: str) -> bool:
        """No noun makes the case this way, and it is one segment from a form of this noun."""
        lexicon = self._lexicon
        return not lexicon.type_frequency(cell, said) and any(
            Levenshtein.distance(lexicon.segments(said), lexicon.segments(form)) == 1
            for form in (right, cell.noun.ipa, *lexicon.other_forms(cell))
        )

    def _affixes(self, cell: Cell, form: str) -> tuple[str, str]:
        """The new start of a form, and the longest productive ending in its new end."""
        if cell.case not in self._endings:
            counts: Counter[str] = Counter()
            for change, nouns in self._lexicon.changes(cell.case).items():
                counts[change.new_end] += len(nouns)
            least = max(2, _PRODUCTIVE * counts.total())
            self._endings[cell.case] = {"", *(end for end, n in counts.items() if n >= least)}
        change = Change.between(cell.noun.ipa, form)
        endings = filter(change.new_end.endswith, self._endings[cell.case])
        return change.new_start, max(endings, key=len)


def label_responses(lexicon: pd.DataFrame, responses: pd.DataFrame) -> pd.Series:
    """The type of each thing that children said: items with a column `response`, in IPA."""
    nouns = Lexicon(lexicon)
    labeller = Labeller(nouns)
    said = map(plain, checked(responses, ["response"]).response)
    trials = zip(nouns.cells(responses), nouns.right_forms(responses), said, strict=True)
    labels = [labeller.label(*trial, labeller.looks_slipped(*trial)) for trial in trials]
    return pd.Series(labels, index=responses.index, name="error_type")
