"""The words that fit a pattern. They are numbered, so that any can be had without the others."""

import math
import random

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.notation import Either, Item, Optional, Pattern, Row, read_pattern


def nonce_words(inventory: Inventory, pattern: str, n: int = 1000, seed: int = 0) -> list[str]:
    """Make up words to a pattern, such as `C V (C) [-son +voi] + a`.

    Args:
        inventory: The segments and classes.
        pattern: As for a constraint, with a length that is bounded. It describes the whole word.
        n: The most words. If more fit, a random sample of them is taken.
        seed: The same seed gives the same sample.

    Returns:
        The words, each once, in alphabetical order.

    Raises:
        InputError: If the pattern is faulty, unbounded or fits no word, or `n` is out of range.
    """
    if not 1 <= n <= limits.NONCE_WORDS:
        raise InputError(f"the number of words must be from 1 to {limits.NONCE_WORDS:,}, not {n}")
    words = _Words(read_pattern(pattern, {*inventory.symbols, *inventory.classes}), inventory)
    rng, numbers = random.Random(limits.check_seed(seed)), set[int]()
    if words.size <= 2 * n:
        numbers.update(rng.sample(range(words.size), min(n, words.size)))
    # The size may be far past that of a machine integer, which `sample` needs.
    while len(numbers) < min(n, words.size):
        numbers.add(rng.randrange(words.size))
    found = {inventory.spell(words[number]) for number in numbers} - {""}
    if not found:
        raise InputError(f"no word fits {quote(pattern)}")
    return sorted(found)


class _Words:
    """Either the words of its `parts` in a row, or those of any one of them, or some `symbols`."""

    def __init__(self, pattern: Pattern, inventory: Inventory) -> None:
        self.is_row, self.symbols = isinstance(pattern, Row), tuple[str, ...]()
        parts: tuple[Pattern, ...] = ()
        match pattern:
            case Row(parts) | Either(parts):
                pass
            case Optional(part, repeats=False):
                parts = (Row(()), part)
            case Item("", "#"):
                self.is_row = True
            case Item("", description):
                self.symbols = inventory.members(description)
            case Item():
                raise InputError("a pattern of inputs has one level: write k, not /k/ or k>g")
            case _:
                raise InputError("a pattern of inputs needs a bounded length: write (C), not C0")
        self.parts = [_Words(part, inventory) for part in parts]
        sizes = [part.size for part in self.parts]
        self.size: int = math.prod(sizes) if self.is_row else sum(sizes) + len(self.symbols)

    def __getitem__(self, number: int) -> list[str]:
        if self.symbols:
            return [self.symbols[number]]
        word = []
        for part in self.parts:
            if self.is_row:
                number, own = divmod(number, part.size)
                word += part[own]
            elif number < part.size:
                return part[number]
            else:
                number -= part.size
        return word
