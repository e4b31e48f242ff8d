"""What a spelling suggests about sounds: vowels in any script, and rough natural classes.

These are only hints. A model uses one as far as it predicts the training forms.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from wugsmith.data import features

# Counting alone mistakes a few letters in small samples, so plain cases are settled first.
PLAIN_VOWELS = frozenset("aeiouæøœıɑɐɒɛɜəɘɤɨɪɯɔɵʉʊʌʏαεηιουωаеиоуыэюяіє")
_VOICELESS = frozenset("ptkqfshxʃʈʂɕθχʔπτκφσςпткфсхцчшщқ")
_SONORANT = frozenset("mnlrjwŋɲʎɾμνλρмнлрйң")
_BACK = frozenset("aouıɑɒɔɯʊʌαοωаоуыяюұ")
_ROUND = frozenset("ouyøœɔɵʉʊʏοωоуюөүұ")
_NEUTRAL = frozenset("ei")  # Vowel harmony often looks past these.
_FRONTING = frozenset("\u0308\u030b")  # The accents of ö and ő.

# The classes of sounds. Those from CONSONANT on are all consonants.
EDGE, VOWEL, ACCENT, VOICELESS, SONORANT, OTHER = range(6)
CONSONANT = VOICELESS
N_CLASSES = OTHER + 1

_NO_VOWEL = 2
# What a difference in a feature counts for, where that is not 1. These condition affixes most.
_FEATURE_WEIGHTS = {"syl": 8, "voi": 4, "son": 4, "nas": 2, "cont": 2, "cor": 2}


class Harmony(NamedTuple):
    """What a suffix may have to agree with. Each is 0 or 1, or 2 if there is no such vowel."""

    back: int  # Of the word's last vowel.
    round: int
    back_past_neutral: int  # Of its last vowel that is not neutral.


def is_accent(letter: str) -> bool:
    """A Latin, Greek or Cyrillic diacritic. The marks of other scripts are mostly vowels."""
    return "\u0300" <= letter <= "\u036f"


def find_vowels(words: Iterable[str]) -> str:
    """Sukhotin's algorithm: vowels are the letters that most often stand beside consonants.

    >>> find_vowels(["ბანანი", "ნაბიჯი", "ჯიბა"])
    'აი'
    """
    text = " ".join(set(words))
    accents = "".join(filter(is_accent, set(text)))
    text = text.translate(str.maketrans("", "", accents))
    # Besides letters, take marks (M) and private or format characters (C).
    letters = sorted(c for c in set(text) if c.isalpha() or unicodedata.category(c)[0] in "MC")
    beside: dict[str, Counter[str]] = {letter: Counter() for letter in letters}
    for (left, right), count in Counter(pairwise(text)).items():
        if left != right and left in beside and right in beside:
            beside[left][right] += count
            beside[right][left] += count
    # How much more often each letter stands beside a consonant than beside a vowel. At first,
    # all letters count as consonants.
    excess = {letter: beside[letter].total() for letter in letters}
    plain = [letter for letter in letters if letter.lower() in PLAIN_VOWELS]
    vowels = []
    while excess:
        vowel = plain.pop() if plain else max(excess, key=excess.__getitem__)
        if excess.pop(vowel) <= 0 and vowel.lower() not in PLAIN_VOWELS:
            break
        vowels.append(vowel)
        for letter in excess:
            excess[letter] -= 2 * beside[letter][vowel]  # These neighbours change sides.
    return "".join(sorted(vowels))


def sound_class(letter: str, vowels: str) -> int:
    if letter in vowels:
        return VOWEL
    if is_accent(letter):
        return ACCENT
    if letter.isspace():
        return EDGE
    if letter in _VOICELESS:
        return VOICELESS
    if letter in _SONORANT:
        return SONORANT
    # ASCII letters such as c mean too many things to be read as IPA.
    if not letter.isascii() and (values := _features_of(letter)):
        if values["voi"] < 0:
            return VOICELESS
        if values["son"] > 0:
            return SONORANT
    return OTHER


@lru_cache(maxsize=10_000)
def most_similar(letter: str, known: str) -> str:
    """The same letter in the other case, or the nearest by its features in IPA; or else itself.

    >>> [most_similar(letter, "ptkbdgszaiu") for letter in "xɣʃɪK語"]
    ['k', 'g', 's', 'i', 'k', '語']
    """
    if letter.swapcase() in set(known):
        return letter.swapcase()
    own = _features_of(letter)
    if not own:
        return letter

    def distance(other: str) -> int:
        theirs = _features_of(other)
        return sum(_FEATURE_WEIGHTS.get(name, 1) * abs(own[name] - theirs[name]) for name in own)

    return min(filter(_features_of, sorted(known)), key=distance, default=letter)


@cache
def _features_of(letter: str) -> dict[str, int]:
    """Those of a letter of the IPA. Any other letter, or a diacritic, has none."""
    is_ipa = unicodedata.category(letter) in ("Ll", "Lo") and not features.unknown(letter)
    return features.features(letter) if is_ipa else {}


def harmony(word: str) -> Harmony:
    """The harmony of a decomposed word.

    >>> harmony("papir")
    Harmony(back=0, round=0, back_past_neutral=1)
    """
    word = word.lower()
    back = rounded = _NO_VOWEL
    for place in reversed(range(len(word))):
        letter = word[place]
        if letter in PLAIN_VOWELS or letter in _BACK or letter in _ROUND:
            is_fronted = word[place + 1 : place + 2] in _FRONTING
            is_back = int(letter in _BACK and not is_fronted)
            if back == _NO_VOWEL:
                back, rounded = is_back, int(letter in _ROUND)
            if letter not in _NEUTRAL:
                return Harmony(back, rounded, back_past_neutral=is_back)
    return Harmony(back, rounded, back_past_neutral=_NO_VOWEL)
