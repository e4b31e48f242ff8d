"""What kind of error a form is."""

import pandas as pd
from rapidfuzz.distance import Levenshtein

from wugsmith.data.children.files import checked
from wugsmith.data.children.nouns import Affixation, Cell, Lexicon, plain

CORRECT = "correct"
ERROR_TYPES = ("bare_nominative", "other_case", "wrong_class", "stem_error", "slip")
BARE_NOMINATIVE, OTHER_CASE, WRONG_CLASS, STEM_ERROR, SLIP = ERROR_TYPES


def label(lexicon: Lexicon, cell: Cell, right: str, said: str, slipped: bool) -> str:
    """The first type that fits. `slipped` says that the form arose in pronunciation."""
    if said == right or said in lexicon.forms(cell):
        return CORRECT
    if said == cell.noun.ipa:
        return BARE_NOMINATIVE
    if said in lexicon.other_forms(cell):
        return OTHER_CASE
    if slipped:
        return SLIP
    return STEM_ERROR if _differ_in_stem(lexicon, cell.noun.ipa, right, said) else WRONG_CLASS


def label_responses(lexicon: pd.DataFrame, responses: pd.DataFrame) -> pd.Series:
    """Say what type of error, if any, each of the children's responses is.

    Args:
        lexicon: As from `read_lexicon`.
        responses: Items with a column `response`, in IPA.

    Returns:
        The type of each, under its index label.

    Raises:
        InputError: A column is missing, or a row is invalid.
    """
    nouns = Lexicon(lexicon)
    said = map(plain, checked(responses, ["response"]).response)
    trials = zip(nouns.cells(responses), nouns.right_forms(responses), said, strict=True)
    labels = [label(nouns, *trial, _looks_slipped(nouns, *trial)) for trial in trials]
    return pd.Series(labels, index=responses.index, name="error_type")


def _differ_in_stem(lexicon: Lexicon, *words: str) -> bool:
    """Whether two forms of a lemma have the same affixes, but keep different parts of it."""
    lemma, *forms = lexicon.lettered(*words)
    first, second = (Affixation.between(lemma, form) for form in forms)
    shorter, longer = sorted((first.new_end, second.new_end), key=len)
    is_affixed = bool(shorter or first.new_start or not longer)
    same_affixes = first.new_start == second.new_start and longer.endswith(shorter)
    return is_affixed and same_affixes and first.lost != second.lost


def _looks_slipped(lexicon: Lexicon, cell: Cell, right: str, said: str) -> bool:
    """No noun makes the case this way, and it is one segment from a form of this noun."""
    return not lexicon.type_frequency(cell, said) and any(
        Levenshtein.distance(lexicon.segments(said), lexicon.segments(form)) == 1
        for form in (right, cell.noun.ipa, *lexicon.other_forms(cell))
    )
