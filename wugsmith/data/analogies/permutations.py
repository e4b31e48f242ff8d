"""The other analogies, and the non-analogies, that follow from one.

`central` says whether the middle words may swap: it `holds`, is `undefined`, or is `forbidden`.

>>> ["".join(form) for form in valid_forms("ABCD", "undefined")]
['ABCD', 'BADC', 'CDAB', 'DCBA']
"""

from collections.abc import Sequence
from functools import cache
from operator import itemgetter
from typing import Any, Literal

import numpy as np

from wugsmith.errors import InputError, choose

Central = Literal["holds", "undefined", "forbidden"]
Quadruple = tuple[Any, Any, Any, Any]

_FORMS = {
    "holds": ("ABCD ACBD BADC BDAC CDAB CADB DCBA DBCA", "AACD BACD CBAD"),
    "undefined": ("ABCD BADC CDAB DCBA", "AACD BACD"),
    "forbidden": ("ABCD BADC CDAB DCBA", "AACD BACD CBAD ACBD"),
}


def valid_forms(analogy: Sequence[Any], central: Central = "holds") -> list[Quadruple]:
    """The analogies that follow from one.

    Args:
        analogy: Four words, as text or as arrays.
        central: Whether B and C may swap: `holds`, `undefined` or `forbidden`.

    Returns:
        The quadruples, of which the first is the analogy itself.

    Raises:
        InputError: If there are not four words, or `central` is unknown.
    """
    return _arranged(analogy, choose(_FORMS, central, "treatment of central permutation")[0])


def invalid_forms(analogy: Sequence[Any], central: Central = "holds") -> list[Quadruple]:
    """The non-analogies that follow from an analogy.

    Args:
        analogy: Four words, as text or as arrays.
        central: Whether B and C may swap: `holds`, `undefined` or `forbidden`.

    Returns:
        Those made from each valid form, except where equal words make them valid.

    Raises:
        InputError: If there are not four words, or `central` is unknown.
    """
    # Words may be arrays, so each is known by the place of the first that equals it.
    places = [next(n for n, other in enumerate(analogy) if _same(word, other)) for word in analogy]
    valid = valid_forms(places, central)
    made = (form for source in valid for form in _arranged(source, _FORMS[central][1]))
    return [
        (analogy[a], analogy[b], analogy[c], analogy[d])
        for a, b, c, d in made
        if (a, b, c, d) not in valid
    ]


def balanced_forms(
    analogy: Sequence[Any],
    n: int = 8,
    central: Central = "holds",
    seed: int | np.random.Generator | None = None,
) -> tuple[list[Quadruple], list[Quadruple]]:
    """Draw as many valid forms as invalid ones, with repeats only if there are too few.

    Args:
        analogy: Four words, as text or as arrays.
        n: How many of each.
        central: Whether B and C may swap: `holds`, `undefined` or `forbidden`.
        seed: A number or a generator, for the same draw each time.

    Returns:
        The valid forms and the invalid ones. A:A::A:A has no invalid form.

    Raises:
        InputError: If there are not four words, n is below 1, or `central` is unknown.
    """
    if n < 1:
        raise InputError(f"the number of forms must be 1 or more, not {n}")
    rng = np.random.default_rng(seed)

    def draw(forms: list[Quadruple]) -> list[Quadruple]:
        if not forms:
            return []
        more = rng.integers(len(forms), size=max(0, n - len(forms)))
        return [forms[i] for i in (*rng.permutation(len(forms))[:n], *more)]

    return draw(valid_forms(analogy, central)), draw(invalid_forms(analogy, central))


def is_trivial(words: Sequence[str]) -> bool:
    """A:B::A:B, or A:A::B:B."""
    return words[:2] == words[2:] or words[::2] == words[1::2]


def _same(word: Any, other: Any) -> bool:
    return word == other if isinstance(word, str) else np.array_equal(word, other)


def _arranged(words: Sequence[Any], orders: str) -> list[Quadruple]:
    if len(words) != 4:
        raise InputError(f"an analogy has four words, not {len(words)}")
    return [pick(words) for pick in _pickers(orders)]


@cache
def _pickers(orders: str) -> list[Any]:
    return [itemgetter(*map("ABCD".index, order)) for order in orders.split()]
