"""Between the words that users write and the forms that the engine works on.

A form is a string, so that it hashes and compares quickly. For an inventory, each of its
characters stands for one symbol.
"""

from collections.abc import Mapping
from unicodedata import normalize

import numpy as np

from wugsmith.fst.phonology import marks
from wugsmith.fst.phonology.evaluator import symbol_numbers
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.pairs import NULL


class Segments:
    """Forms that are made of an inventory's symbols.

    Attributes:
        waits: For a label of morphemes, how many strata they sit out.
        keeps_base: Whether inputs keep any base that they name. Else nothing would look at it.
    """

    def __init__(
        self, inventory: Inventory, waits: Mapping[str, int] | None = None, keeps_base: bool = False
    ) -> None:
        self.inventory, self.waits, self.keeps_base = inventory, dict(waits or {}), keeps_base
        numbers = symbol_numbers(inventory)
        self._letters = {symbol: chr(number) for symbol, number in numbers.items()}
        self._symbols = {letter: symbol for symbol, letter in self._letters.items()}
        self._without_hidden = dict.fromkeys(numbers[symbol] for symbol in inventory.hidden)
        self._base_mark = self._letters[marks.BASE if marks.BASE in inventory.hidden else NULL]
        # By number: whether a symbol is hidden.
        self.is_hidden = np.zeros(max(numbers.values()) + 1, dtype=bool)
        self.is_hidden[list(self._without_hidden)] = True

    def parse(self, word: str) -> str:
        """The form of an input."""
        core, base = self.split_base(self.encode(self.inventory.parse(word)))
        self.inventory.orthography.check_spaces(word)
        edge = self._letters[marks.WORD_EDGE]
        core = edge.join(map(self._spelled_out, core.split(edge)))
        return core + base if self.keeps_base else core

    def _spelled_out(self, word: str) -> str:
        symbols = self.symbols(word)
        is_plain = not self.waits and not {marks.ROOT, marks.REDUPLICANT}.intersection(symbols)
        if is_plain or marks.END_OF_WAIT in symbols:
            return word
        return self.encode(self.inventory.morphology.spelled_out(symbols, self.waits))

    def split_base(self, form: str) -> tuple[str, str]:
        """A form, and any base that follows it, with its mark."""
        core, mark, base = form.partition(self._base_mark)
        return core, mark + base

    def readings(self, word: str) -> list[str]:
        """The surface forms that a heard word may stand for."""
        return [self.encode(form) for form in self.inventory.orthography.readings(word)]

    def symbols(self, form: str) -> tuple[str, ...]:
        """A form's symbols, as the inventory writes them."""
        return tuple(map(self._symbols.__getitem__, form))

    def surface(self, form: str) -> str:
        """A form without its hidden structure."""
        return form.partition(self._base_mark)[0].translate(self._without_hidden)

    def spell(self, form: str) -> str:
        """A form in full, so that it parses as itself."""
        return self.inventory.spell(self.symbols(form))

    def pronounce(self, form: str) -> str:
        """What a hearer would write down, which does not show where segments part."""
        return self.inventory.orthography.join(self.symbols(self.surface(form)))

    def encode(self, symbols: tuple[str, ...]) -> str:
        """The form that is made of some symbols."""
        return "".join(map(self._letters.__getitem__, symbols))


class Labels:
    """For listed tableaux, where a form is just a name, perhaps followed by a hidden one."""

    _BETWEEN = "\x1f"

    def parse(self, word: str) -> str:
        """The form of an input."""
        return normalize("NFC", word)

    def readings(self, word: str) -> list[str]:
        """The surface forms that a heard word may stand for."""
        return [self.parse(word)]

    def with_structure(self, *names: str) -> str:
        """The form of a candidate, from its name and any name of its hidden structure."""
        return self._BETWEEN.join(names)

    def surface(self, form: str) -> str:
        """A form without its hidden structure."""
        return form.partition(self._BETWEEN)[0]

    def spell(self, form: str) -> str:
        """A form's fullest name."""
        return form.rpartition(self._BETWEEN)[2]

    pronounce = surface


Spelling = Segments | Labels
