"""What acquisition studies predict errors from: frequency, and neighbourhood density."""

import pandas as pd

from wugsmith.data.children.nouns import Affixation, Cell, Lexicon, Noun


def predictors(lexicon: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    """Count each item's frequency and neighbours in the lexicon.

    `form_frequency` is the right form's. `density_by_form` counts the other nouns that make this
    case by the same change. `density_by_class` counts the other nouns of the same class: those that
    change alike in every oblique case that both are heard in, of which there are two or more (or
    one, if the noun has no more).

    Args:
        lexicon: As from `read_lexicon`.
        items: As from `read_rates`. Rates are not needed.

    Returns:
        The items, with those three columns.

    Raises:
        InputError: A row is invalid, or an item has no known form.
    """
    nouns = Lexicon(lexicon)
    targets = list(zip(nouns.cells(items), nouns.right_forms(items), strict=True))
    classes = {noun: _changes(nouns, noun) for noun in nouns.paradigms}

    def classmates(cell: Cell, form: str) -> int:
        own = classes.get(cell.noun, {}) | {cell.case: {Affixation.between(cell.noun.ipa, form)}}
        alike = {
            word.noun
            for case, changes in own.items()
            for change in changes
            for word in nouns.changes(case).get(change, ())
        }
        return sum(_agree(own, classes[noun]) for noun in alike - {cell.noun})

    return items.assign(
        form_frequency=[nouns.forms(cell).get(form, 0.0) for cell, form in targets],
        density_by_form=[nouns.type_frequency(*target) for target in targets],
        density_by_class=[classmates(*target) for target in targets],
    )


def _changes(lexicon: Lexicon, noun: Noun) -> dict[str, set[Affixation]]:
    return {
        case: {Affixation.between(noun.ipa, form) for form in forms}
        for case, forms in lexicon.paradigms[noun].items()
        if case in lexicon.oblique
    }


def _agree(own: dict[str, set[Affixation]], other: dict[str, set[Affixation]]) -> bool:
    shared = own.keys() & other.keys()
    return len(shared) >= min(2, len(own)) and all(own[case] & other[case] for case in shared)
