"""Korean in the shared task's romanisation, in IPA, and in Hangul.

>>> to_segments("Jalp") == to_segments("짧") == to_segments("t͡ɕ͈alp", "ipa")
True
>>> spell(to_segments("p*op")), spell(to_segments("bop"), "ipa")
('bop', 'p*op')

Romanised `b d g J S` are tense, so the romanisation cannot be told from IPA and is an option.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal
from unicodedata import normalize

from wugsmith import limits
from wugsmith.errors import InputError, quote

Notation = Literal["romanisation", "ipa"]
Segments = tuple[str, ...]

VOWELS = ("a", "e", "i", "o", "u", "ɨ", "ʌ")
GLIDES = ("j", "w")
_IPA = {letter: letter for letter in "aeiouwptkcshlmn"} | {
    **{"x": "ɨ", "v": "ʌ", "y": "j", "N": "ŋ", "P": "pʰ", "T": "tʰ", "K": "kʰ", "C": "cʰ"},
    **{"b": "p*", "d": "t*", "g": "k*", "J": "c*", "S": "s*"},
}
SEGMENTS = tuple(_IPA.values())
_ROMAN = {segment: letter for letter, segment in _IPA.items()}

# What other transcribers write for the same phonemes. Voiced stops are lax ones between vowels.
_VARIANTS = {
    r"[tdʈ][\u0361\u035c]?(\u0348?)[ɕʃʑʒ]|t[\u0361\u035c]s|[ʧʨʤʥɟ]": r"c\1",
    r"[\u0348ʼ’']": "*",
    r"[\u031a\u0325ːˈˌ:]": "",
    **{"[gɡ]": "k", "b": "p", "d": "t", "[ɕʃ]": "s", "sʰ": "s", "[ɾrɭʎ]": "l", "ɲ": "n", "ɦ": "h"},
    **{"ɯ": "ɨ", "[əɔ]": "ʌ", "[ɛæ]": "e", "[ɐɑ]": "a", "ɰ": "ɨ", "ɥ": "w", "ø": "we"},
}
_JAMO = {
    first + i: letters
    for first, row in [
        (0x1100, "k,g,n,t,d,l,m,p,b,s,S,,c,J,C,K,T,P,h"),
        (0x1161, "a,e,ya,ye,v,e,yv,ye,o,wa,we,we,yo,u,wv,we,wi,yu,x,xy,i"),
        (0x11A8, "k,g,ks,n,nc,nh,t,l,lk,lm,lp,ls,lT,lP,lh,m,p,ps,s,S,N,c,C,K,T,P,h"),
    ]
    for i, letters in enumerate(row.split(","))
}

# Hangul shows where a morpheme ends inside a stem, which phonemes alone do not: a final consonant
# is written before an empty onset. There /t/ and /tʰ/ are palatal (붙이), and /h/ is lost (좋아).
_BEFORE_A_VOWEL = {
    "\u11ae(?=\u110b[\u1175\u1167])": "c",
    "\u11c0(?=\u110b[\u1175\u1167])": "C",
    "\u11b4(?=\u110b[\u1175\u1167])": "lC",
    "\u11c2(?=\u110b)": "",
    "\u11ad(?=\u110b)": "n",
    "\u11b6(?=\u110b)": "l",
}
# Letters typed alone, as in the ending ㅂ니다.
_LONE_JAMO = {code: normalize("NFKD", chr(code)) for code in range(0x3131, 0x3164)}


def is_hangul(text: str) -> bool:
    """Whether any of a text is in Hangul."""
    return any(ord(letter) in _JAMO for letter in _decomposed(text))


def _decomposed(text: str) -> str:
    return re.sub(r"[.\s]", "", normalize("NFD", text)).translate(_LONE_JAMO)


@lru_cache(maxsize=4096)
def to_segments(text: str, notation: Notation = "romanisation") -> Segments:
    """A morpheme's phonemes in IPA. Hangul is recognised under either notation."""
    if len(text) > limits.WORD_LENGTH:
        raise InputError(f"{quote(text)} is past the limit of {limits.WORD_LENGTH} segments")
    romanised = plain = _decomposed(text)
    for spelling, letters in _BEFORE_A_VOWEL.items():
        romanised = re.sub(spelling, letters, romanised)
    romanised = romanised.translate(_JAMO)
    if notation == "ipa" and romanised == plain:
        for variant, phoneme in _VARIANTS.items():
            plain = re.sub(variant, phoneme, plain)
        segments = re.findall(r".[*ʰ]?", plain)
    else:
        # A few of the task's own stems have IPA's `j`, and a star for tenseness.
        pieces = re.findall(r".\*?", romanised)
        segments = [_IPA.get(p, p if p == "j" or "*" in p else f"{p} ") for p in pieces]
    for segment in segments:
        if segment not in SEGMENTS:
            other = "ipa" if notation == "romanisation" else "romanisation"
            raise InputError(
                f"{quote(text)} has {quote(segment.strip())}, which is not Korean in this "
                f"notation ({notation}); is it --notation {other}?"
            )
    return tuple(segments)


def spell(segments: Iterable[str], notation: Notation = "romanisation") -> str:
    """Phonemes as one word, in either notation."""
    return "".join(segments if notation == "ipa" else map(_ROMAN.__getitem__, segments))


def read_surface(text: str) -> Segments:
    """Read what `spell` wrote. A word that fits both notations is one word."""
    is_romanised = set(text) <= {*_IPA, " "}
    return to_segments(text, "romanisation" if is_romanised else "ipa")
