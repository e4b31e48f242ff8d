"""The hidden symbols that every inventory has, and the morphology that they spell in an input.

In `un+√kind+<loan>ness`, `+` parts morphemes, `√` marks the root, and `<loan>` gives a morpheme
a label. A word without `√` begins with its root. `{a, an}` offers allomorphs. `RED` is a copy of
the root. What follows `≈` is a base form.
"""

from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise

from wugsmith.errors import InputError, quote

Form = tuple[str, ...]

WORD_EDGE, SYLLABLE_EDGE = "#", "."
# They print as round brackets, which in an input or a pattern could mean "optional".
OPEN_FOOT, CLOSE_FOOT = "⟮", "⟯"
ROOT, AFFIX, REDUPLICANT = "√", "<affix>", "<red>"
OPEN_CHOICE, NEXT_CHOICE, CLOSE_CHOICE = "{", ",", "}"
# Around an affix that has not entered yet. There is one opening mark for each stratum to wait.
PREFIX_WAITS, SUFFIX_WAITS, END_OF_WAIT = "⟬", "⟦", "⟧"
BASE = "≈"

PROSODY = (SYLLABLE_EDGE, OPEN_FOOT, CLOSE_FOOT)
LABELS = {ROOT: "root", AFFIX: "affix", REDUPLICANT: "red"}
CHOICES = (OPEN_CHOICE, NEXT_CHOICE, CLOSE_CHOICE)
# These say how to read an input, and are never part of a candidate.
DIRECTIONS = (*CHOICES, PREFIX_WAITS, SUFFIX_WAITS, END_OF_WAIT, BASE)

FIRST_MORPHEME, LATER_MORPHEME = frozenset(["root"]), frozenset(["affix"])


class Morphology:
    """The symbols that part morphemes, and those that label them."""

    def __init__(self, boundaries: Collection[str], labels: Mapping[str, str]) -> None:
        self.boundaries, self.labels = boundaries, labels

    def after(self, morpheme: frozenset[str], symbol: str) -> frozenset[str]:
        """The labels of the current morpheme, once a symbol has been read."""
        if symbol in self.boundaries:
            return FIRST_MORPHEME if symbol == WORD_EDGE else LATER_MORPHEME
        if symbol not in self.labels:
            return morpheme
        label = self.labels[symbol]
        if label == "red":
            return morpheme - FIRST_MORPHEME | LATER_MORPHEME | {label}
        is_kind = label in FIRST_MORPHEME | LATER_MORPHEME
        return (morpheme - FIRST_MORPHEME - LATER_MORPHEME if is_kind else morpheme) | {label}

    def check_label(self, label: str) -> None:
        """Refuse a label that no morpheme can have."""
        if label not in self.labels.values():
            known = ", ".join(self.labels.values())
            raise InputError(
                f"{quote(label)} is no label of a morpheme; choose from {known}, or add it to "
                "the inventory's `morphemes`"
            )

    def morphemes(self, form: Form) -> Iterator[tuple[slice, frozenset[str]]]:
        """The stretch of each morpheme, between its boundaries, and its labels."""
        cuts = [place for place, symbol in enumerate(form) if symbol in self.boundaries]
        for before, stop in pairwise([-1, *cuts, len(form)]):
            labels = FIRST_MORPHEME
            for symbol in form[max(before, 0) : stop]:
                labels = self.after(labels, symbol)
            yield slice(before + 1, stop), labels

    def spelled_out(self, word: Form, waits: Mapping[str, int]) -> Form:
        """One word as machines need it: prefixes marked, RED copied, and late affixes set aside.

        `waits` gives for a label the number of strata that its morphemes sit out.
        """
        if ROOT not in word and REDUPLICANT in word:
            stretches = [own for own, labels in self.morphemes(word) if "red" not in labels]
            if not stretches:
                raise InputError("RED needs a root to copy")
            word = (*word[: stretches[0].start], ROOT, *word[stretches[0].start :])
        first, _ = next(self.morphemes(word))
        if ROOT in word and not {ROOT, AFFIX, REDUPLICANT} & set(word[first]):
            word = (AFFIX, *word)
        morphemes = list(self.morphemes(word))
        root = next((own for own, labels in morphemes if "root" in labels), first)
        copy = tuple(symbol for symbol in word[root] if symbol not in self.labels)

        parts: list[str] = []
        for own, labels in morphemes:
            symbols = word[own]
            if "red" in labels and all(symbol in self.labels for symbol in symbols):
                if OPEN_CHOICE in copy and CLOSE_CHOICE in copy:
                    raise InputError("RED cannot copy a root that offers allomorphs")
                symbols += copy
            if own == root:
                parts += symbols
                continue
            is_prefix = own.start < root.start
            symbols = (*symbols, word[own.stop]) if is_prefix else (word[own.start - 1], *symbols)
            # An affix's own label counts before the general one.
            named = [waits[label] for label in labels - LATER_MORPHEME if label in waits]
            if strata := max(named, default=waits.get("affix", 0) * ("affix" in labels)):
                if symbols.count(OPEN_CHOICE) != symbols.count(CLOSE_CHOICE):
                    raise InputError("with `enters`, keep + outside the braces, as in ko+{i, ka}")
                opening = PREFIX_WAITS if is_prefix else SUFFIX_WAITS
                symbols = (*[opening] * strata, *symbols, END_OF_WAIT)
            parts += symbols
        return tuple(parts)
