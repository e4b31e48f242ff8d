"""Words as sequences of segments.

>>> segment("t͡ʃᵐbak*at;")
['t͡ʃ', 'ᵐb', 'a', 'k*', 'a', 't;']
"""

import regex

# These follow a segment that they modify: diacritics, modifier letters, length, Korean
# tenseness and Estonian overlength. Stress marks stand alone.
_MODIFIER = r"[[\p{M}\p{Lm}˞*;:]--[ˈˌ]]"
_PRENASAL = "[ᵐᶬⁿᶯᶮᵑᶰ]"
_TIE = "[\u035c\u0361]"
_LETTER = r"[\p{L}--\p{Lm}]"
# A raised nasal goes with the next consonant, and is a release where there is none.
_ONSET = rf"{_PRENASAL}(?=[{_LETTER}--[aeiouyɑɐɒæɛɜəɘɤɨɪɯɔøœɵʉʊʌʏ]])"
_SEGMENT = regex.compile(
    rf"(?:{_ONSET}|{_TIE})?.(?:{_TIE}\p{{M}}*{_LETTER}|(?!{_ONSET}){_MODIFIER})*",
    regex.VERSION1 | regex.DOTALL,
)


def segment(word: str) -> list[str]:
    """Split a transcription into segments, dropping nothing.

    Text with spaces in it has been segmented already, and is split at the spaces only.
    """
    pieces = word.split()
    return pieces if len(pieces) != 1 else _SEGMENT.findall(pieces[0])
