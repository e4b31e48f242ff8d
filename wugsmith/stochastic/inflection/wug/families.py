"""Words that are built on one root count once: *undo*, *redo* and *outdo* add nothing to *do*."""

from collections import Counter
from collections.abc import Sequence

from wugsmith.stochastic.inflection.wug.changes import StructuralChange
from wugsmith.stochastic.inflection.wug.inventory import Inventory

_FEWEST_DERIVED = 8  # An affix must turn so many lemmas into other lemmas.
_LONGEST_ENDING = 2  # The segments of a citation ending, as in German *-en*,
_SHARE_WITH_ENDING = 0.2  # which so many of the words replace.


def one_of_each_family(
    words: Sequence[str], changes: Sequence[StructuralChange], inventory: Inventory
) -> list[int]:
    """The numbers of the words to learn from: the shortest with each root and change.

    Words are read from the inflected edge, so a root comes first. It is a word of its own, or what
    is left of one without a derivational affix.
    """
    endings = [change[0].old[:_LONGEST_ENDING] for change in changes]
    common = {end for end, n in Counter(endings).items() if n >= _SHARE_WITH_ENDING * len(words)}
    cuts = [
        _cuts(word, len(ending) if ending in common else 0, inventory)
        for word, ending in zip(words, endings, strict=True)
    ]
    known = set(words)
    derived = Counter(
        word[cut:]
        for word, own in zip(words, cuts, strict=True)
        for cut in own
        if word[:cut] in known
    )
    roots: set[tuple[str, StructuralChange]] = set()
    kept = []
    for number in sorted(range(len(words)), key=lambda number: len(words[number])):
        word, change = words[number], changes[number]
        at_affix = [cut for cut in cuts[number] if derived[word[cut:]] >= _FEWEST_DERIVED]
        # Without a known affix, a root must begin with a consonant, or mere rhymes would be roots.
        at_onset = [cut for cut in cuts[number] if word[cut - 1] not in inventory.vowels]
        if not any((word[:cut], change) in roots for cut in [*at_affix, *at_onset, len(word)]):
            kept.append(number)
        roots.update((word[:cut], change) for cut in [*at_affix, len(word)])
    return sorted(kept)


def _cuts(word: str, ending: int, inventory: Inventory) -> range:
    """The places with a vowel on each side. One in the ending does not count."""
    vowels = [place for place in range(ending, len(word)) if word[place] in inventory.vowels]
    return range(vowels[0] + 1, vowels[-1] + 1) if vowels else range(0)
