"""Between the user's spelling and the decomposed letters that models work on.

Decomposing lets a model see that `ä` holds an `a`, and that `ደ` and `ዱ` share a consonant.

>>> len(decompose("ዱä")), compose(decompose("ዱä"))
(4, 'ዱä')
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal
from unicodedata import normalize

import regex

# Unicode leaves Ge'ez syllables whole. In each row of eight, the sixth is the bare consonant;
# the vowels of the others become noncharacters, which are reserved for such internal use.
_SPLIT = {
    code: chr(code - code % 8 + 5) + chr(0xFDD0 + code % 8)
    for code in range(0x1200, 0x1358)
    if code % 8 != 5 and chr(code).isalpha()
}
_JOINED = {letters: chr(code) for code, letters in _SPLIT.items()}
_SYLLABLE = re.compile(".[\ufdd0-\ufdd7]")
_ETHIOPIC = re.compile("[\u1200-\u1357]")
_GRAPHEME = regex.compile(r"\X")
RESERVED = re.compile("[\0\t\n\r\ud800-\udfff\ufdd0-\ufdef]")


def decompose(text: str) -> str:
    letters = normalize("NFD", text)
    return letters.translate(_SPLIT) if _ETHIOPIC.search(letters) else letters


def compose(letters: str) -> str:
    return normalize("NFC", _SYLLABLE.sub(lambda m: _JOINED.get(m[0], m[0]), letters))


def graphemes(words: Iterable[str]) -> list[str]:
    return sorted(set(_GRAPHEME.findall("\n".join(words))) - {"\n"})


def is_word(letters: str) -> bool:
    """Whether a model's output spells something that a table can hold, and in the one way."""
    text = compose(letters)
    return text == text.strip() != "" and decompose(text) == letters and not RESERVED.search(text)


@dataclass(frozen=True)
class Spelling:
    """How a user encodes graphemes: a normal form, and the habits that depart from it.

    Arabic, for one, is mostly typed with its marks in an order that NFC would change.
    """

    form: Literal["NFC", "NFD"] = "NFC"
    habits: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, words: Iterable[str]) -> "Spelling":
        text = "\n".join(words)
        if normalize("NFC", text) == text:
            return cls()
        counts = Counter(_GRAPHEME.findall(text))
        form: Literal["NFC", "NFD"] = max(
            ("NFC", "NFD"), key=lambda f: sum(n for g, n in counts.items() if normalize(f, g) == g)
        )
        usual = {normalize(form, g): g for g, _ in reversed(counts.most_common())}
        return cls(form, {normal: g for normal, g in usual.items() if normal != g})

    def write(self, text: str) -> str:
        text = normalize(self.form, text)
        return _GRAPHEME.sub(lambda m: self.habits.get(m[0], m[0]), text) if self.habits else text

    def following(self, words: list[str]) -> "Spelling":
        """This spelling, unless `words` are plainly in another."""
        theirs = Spelling.of(words)
        if theirs == self:
            return self
        misfits = [sum(s.write(word) != word for word in words) for s in (self, theirs)]
        telling = sum(normalize("NFC", word) != normalize("NFD", word) for word in words)
        return theirs if 2 * (misfits[0] - misfits[1]) > telling else self
