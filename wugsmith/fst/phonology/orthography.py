"""From written words to an inventory's symbols, and back."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from unicodedata import normalize

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology import marks
from wugsmith.fst.phonology.marks import Form
from wugsmith.fst.phonology.suprasegmentals import STRESS_MARKS, Suprasegmentals

_ROUND = str.maketrans(marks.OPEN_FOOT + marks.CLOSE_FOOT + marks.PREFIX_WAITS, "()⟦")
_FEET = str.maketrans("()", marks.OPEN_FOOT + marks.CLOSE_FOOT)


class Orthography:
    """Reads and writes words. A stress mark stands before its syllable, but kept on its vowel."""

    def __init__(self, segments: Form, hidden: Form, vowels: Suprasegmentals) -> None:
        self._segments, self._hidden, self._vowels = set(segments), set(hidden), vowels
        self._symbols = self._segments | self._hidden
        self._longest_first = sorted(self._symbols, key=lambda symbol: (-len(symbol), symbol))
        self._token = re.compile("|".join(map(re.escape, self._longest_first)) + r"|\S")
        self._by_initial: dict[str, list[str]] = {}
        for symbol in self._longest_first:
            self._by_initial.setdefault(symbol[0], []).append(symbol)
        self._is_ambiguous = any(
            other != symbol and symbol.startswith(other)
            for symbol in segments
            for other in segments
        )

    def _tidied(self, word: str) -> str:
        word = normalize("NFC", word).replace("∅", "")
        if self._vowels.has_stress and not self._segments & set("()"):
            word = word.translate(_FEET)
        if "R" not in self._segments:
            word = word.replace("RED", marks.REDUPLICANT)
        if self._vowels.marks_precede:
            word = re.sub(f"[{STRESS_MARKS}][^{STRESS_MARKS}]*", self._mark_on_vowel, word)
        return word

    def _mark_on_vowel(self, match: re.Match[str]) -> str:
        mark, rest = match[0][0], match[0][1:]
        for token in self._token.finditer(rest):
            if token[0] in self._vowels.shapes:
                return rest[: token.start()] + mark + rest[token.start() :]
        return match[0]

    def parse(self, word: str) -> Form:
        """The longest symbols that fit."""
        tidied = self._tidied(word)
        form = tuple(self._token.findall(tidied))
        if len(form) > limits.WORD_LENGTH:
            raise InputError(f"{quote(word)} is past the limit of {limits.WORD_LENGTH} segments")
        stray = [symbol for symbol in form if symbol not in self._symbols]
        if stray and not (readings := self._readings(tidied)):
            raise _lacking(word, stray[0])
        form = readings[0] if stray else form
        choices = "".join(
            symbol for symbol in form if symbol in marks.CHOICES and symbol in self._hidden
        )
        if not re.fullmatch(r"(\{,*\})*", choices):
            raise InputError(f"{quote(word)}: write allomorphs in braces, as in {{a, an}}")
        return form

    def check_spaces(self, word: str) -> None:
        """Refuse an input whose spaces seem to part words, which would be read as one."""
        if len(word.split()) < 2:
            return
        chunks = [self._token.findall(chunk) for chunk in self._tidied(word).split()]
        if all(len(_without(chunk, self._hidden)) <= 1 for chunk in chunks):
            return
        for before, after in pairwise(chunks):
            is_needed = self._token.findall("".join(before + after)) != before + after
            if not (is_needed or before[-1] in self._hidden or after[0] in self._hidden):
                raise InputError(
                    f"the spaces in {quote(word)} do not part its segments; write # between words"
                )

    def readings(self, word: str) -> list[Form]:
        """Every way to divide a heard form, without its hidden structure."""
        form = self.parse(word)
        for symbol in self._hidden.intersection(marks.DIRECTIONS, form):
            raise InputError(f"{quote(word)} has {quote(symbol)}, which only an input can have")
        is_segmented = len(form) > 1 and len(form) == len(word.split())
        ways = (
            self._readings(self._tidied(word))
            if self._is_ambiguous and not is_segmented
            else [form]
        )
        return list(dict.fromkeys(_without(way, self._hidden) for way in ways))

    def _readings(self, word: str) -> list[Form]:
        """Those that take the longest symbols come first."""
        from_here: dict[int, list[Form]] = {len(word): [()]}
        for start in reversed(range(len(word))):
            from_here[start] = from_here[start + 1] if word[start].isspace() else []
            for symbol in self._by_initial.get(word[start], ()):
                if word.startswith(symbol, start):
                    from_here[start] += [(symbol, *rest) for rest in from_here[start + len(symbol)]]
            if len(from_here[start]) > limits.READINGS:
                raise InputError(
                    f"{quote(word)} can be read in over {limits.READINGS:,} ways; "
                    "put spaces between its segments"
                )
        return from_here[0]

    def spell(self, form: Sequence[str]) -> str:
        """With spaces only if the word would be read otherwise without them."""
        if marks.ROOT in form:  # Then it goes without saying.
            form = _without(form, [marks.AFFIX])
        is_clear = self._token.findall("".join(form)) == list(form)
        return (self.join(form) if is_clear else " ".join(form)).translate(_ROUND)

    def join(self, form: Sequence[str]) -> str:
        """Without spaces. Where no boundary shows a stressed syllable's start, it has one onset."""
        if not self._vowels.marks_precede:
            return "".join(form)
        written, start = list(form), 0
        has_boundaries, follows_vowel = marks.SYLLABLE_EDGE in form, False
        for place, symbol in enumerate(form):
            if symbol in (*marks.PROSODY, marks.WORD_EDGE):
                start, follows_vowel = place + 1, False
            elif symbol in self._vowels.shapes:
                if symbol[0] in STRESS_MARKS:
                    start = max(start, place - 1) if follows_vowel and not has_boundaries else start
                    written[place] = symbol[1:]
                    written[start] = symbol[0] + written[start]
                start, follows_vowel = place + 1, True
        return "".join(written)


def _without(form: Sequence[str], symbols: Collection[str]) -> Form:
    return tuple(symbol for symbol in form if symbol not in symbols)


def _lacking(word: str, symbol: str) -> InputError:
    # The code point tells look-alikes apart, such as IPA's ɡ and the keyboard's g.
    hints = {"<": "; list labels in its `morphemes`", "ˈ": "; give it `stress=True`"}
    hints |= dict.fromkeys("-=", "; write + between morphemes, or list it in `hidden`")
    hints |= dict.fromkeys("/[", "; leave out slashes and brackets")
    return InputError(
        f"{quote(word)} has {quote(symbol)}, which the inventory lacks "
        f"(U+{ord(symbol):04X}){hints.get(symbol, '')}"
    )
