"""How rules at one edge of a word are written. This needs no Pynini, unlike `affix.py`."""

from typing import NamedTuple

ANY = "\t"  # In a change: any one letter, which is copied.
WHOLE = "\n"  # At the end of a context: the word ends here too.

AffixChange = tuple[str, str]  # What is read and what is written, from the edge inwards.
UNCHANGED = "", ""


class AffixRule(NamedTuple):
    tags: str
    change: AffixChange
    context: str  # The letters that the word must have at this edge. The change may cover them.
    weight: float
