"""What a spelling suggests about sounds: vowels in any script, and rough natural classes.

These are only hints. A model uses one as far as it predicts the training forms.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

# Counting alone mistakes a few letters in small samples, so plain cases are settled first.
PLAIN_VOWELS = frozenset("aeiouæøœıɑɐɒɛɜəɘɤɨɪɯɔɵʉʊʌʏαεηιουωаеиоуыэюяіє")
_VOICELESS = frozenset("ptkqfshxʃʈʂɕθχʔπτκφσςпткфсхцчшщқ")
_SONORANT = frozenset("mnlrjwŋɲʎɾμνλρмнлрйң")
_BACK = frozenset("aouıɑɒɔɯʊʌαοωаоуыяюұ")
_ROUND = frozenset("ouyøœɔɵʉʊʏοωоуюөүұ")
_NEUTRAL = frozenset("ei")  # Vowel harmony often looks past these.
_FRONTING = frozenset("\u0308\u030b")

EDGE, VOWEL, ACCENT, VOICELESS, SONORANT, OTHER = range(6)


def is_accent(letter: str) -> bool:
    """A Latin, Greek or Cyrillic diacritic. The marks of other scripts are mostly vowels."""
    return "\u0300" <= letter <= "\u036f"


def find_vowels(words: Iterable[str]) -> str:
    """Sukhotin's algorithm: vowels are the letters that most often stand beside consonants.

    >>> find_vowels(["ბანანი", "ნაბიჯი", "ჯიბა"])
    'აი'
    """
    text = " ".join(set(words))
    text = text.translate(dict.fromkeys(map(ord, filter(is_accent, set(text)))))
    letters = sorted(c for c in set(text) if c.isalpha() or unicodedata.category(c)[0] in "MC")
    beside: dict[str, Counter[str]] = {letter: Counter() for letter in letters}
    for (left, right), count in Counter(pairwise(text)).items():
        if left != right and left in beside and right in beside:
            beside[left][right] += count
            beside[right][left] += count
    lead = {letter: beside[letter].total() for letter in letters}
    plain = [letter for letter in letters if letter.lower() in PLAIN_VOWELS]
    vowels = []
    while lead:
        vowel = plain.pop() if plain else max(lead, key=lead.__getitem__)
        if lead.pop(vowel) <= 0 and vowel.lower() not in PLAIN_VOWELS:
            break
        vowels.append(vowel)
        for letter in lead:
            lead[letter] -= 2 * beside[letter][vowel]
    return "".join(sorted(vowels))


def sound_class(letter: str, vowels: str) -> int:
    if letter in vowels or is_accent(letter):
        return VOWEL if letter in vowels else ACCENT
    if letter.isspace():
        return EDGE
    return VOICELESS if letter in _VOICELESS else SONORANT if letter in _SONORANT else OTHER


def harmony(word: str) -> tuple[int, int, int]:
    """Whether the last vowel is back; whether it is round; and the last one not neutral, back.

    >>> harmony("papir")
    (0, 0, 1)
    """
    last = None
    word = word.lower()
    for place in range(len(word) - 1, -1, -1):
        if (letter := word[place]) in PLAIN_VOWELS or letter in _BACK or letter in _ROUND:
            back = int(letter in _BACK and word[place + 1 : place + 2] not in _FRONTING)
            last = last or (back, int(letter in _ROUND))
            if letter not in _NEUTRAL:
                return (*last, back)
    return (*(last or (2, 2)), 2)
