"""A language's segments, their features, and natural classes.

>>> german = Inventory("p t k b d g m n a u", classes={"Stop": "[-son]"})
>>> german["[-son +voi]"]
('b', 'd', 'g')
>>> german.parse("bund+a")
('b', 'u', 'n', 'd', '+', 'a')
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from unicodedata import normalize

import pynini

from wugsmith import limits
from wugsmith.data.features import unknown
from wugsmith.errors import InputError, quote
from wugsmith.fst.alphabet import Alphabet
from wugsmith.fst.phonology.bundles import NO_BINDINGS, Bindings, fits, read_bundle
from wugsmith.fst.phonology.features import DERIVED, Chart, Values, from_ipa

Form = tuple[str, ...]

WORD_EDGE = "#"
NEGATIONS = "!¬"


class Inventory:
    """The segments of a language, in IPA, with panphon's features.

    Args:
        segments: The segments, with spaces between them or as a list.
        ipa: Readings of symbols of your own, as in `{"N": "ŋ"}`.
        features: Values to set, as in `{"-son": "h", "+front": "i e"}`. A new feature is minus
            elsewhere.
        classes: Names for classes besides `C` and `V`, as in `{"Lax": "p t k"}`.
        hidden: Structure that is not pronounced, such as boundaries. `#`, which parts the
            words of an input, is always among it.

    Raises:
        InputError: If a symbol is repeated or reserved, or a segment has no known features.
    """

    def __init__(
        self,
        segments: str | Iterable[str],
        *,
        ipa: Mapping[str, str] | None = None,
        features: Mapping[str, str] | None = None,
        classes: Mapping[str, str] | None = None,
        hidden: str | Iterable[str] = "+",
    ) -> None:
        self.segments = _symbols(segments)
        self.hidden = (*(s for s in _symbols(hidden) if s != WORD_EDGE), WORD_EDGE)
        self.symbols = self.segments + self.hidden
        if not self.segments or len({*self.symbols, "∅", "_"}) < len(self.symbols) + 2:
            raise InputError("list each segment and hidden symbol once; #, ∅ and _ are reserved")
        self.alphabet = Alphabet(self.symbols)
        self._longest_first = sorted(self.symbols, key=len, reverse=True)
        self._token = re.compile("|".join(map(re.escape, self._longest_first)) + r"|\S")
        self.classes: dict[str, Form] = {}
        self._set_features(ipa or {}, features or {})
        self.classes = {"C": self["[-syl]"], "V": self["[+syl]"]}
        for name, members in (classes or {}).items():
            if name in self.symbols:
                raise InputError(f"the class {quote(name)} has the name of a segment")
            self.classes[name] = self[members]

    def _set_features(self, ipa: Mapping[str, str], overrides: Mapping[str, str]) -> None:
        readings = {normalize("NFC", symbol): reading for symbol, reading in ipa.items()}
        rows = {s: from_ipa(readings.get(s, s), self.segments) for s in self.segments}
        self.chart = Chart(rows, derived=DERIVED)
        defined: set[str] = set()
        for bundle, members in overrides.items():
            chosen = self[members]
            defined.update(chosen)
            derived = self.chart.derived
            for sign, _, given in read_bundle(bundle):
                name = self.chart.find(given) or given
                # A feature of the user's own is minus elsewhere, even if we could derive it.
                is_new = name in derived or name not in self.chart.names
                derived = derived - {name}
                for segment, row in rows.items():
                    row[name] = sign if segment in chosen else -1 if is_new else row[name]
            self.chart = Chart(rows, derived=derived)
        for segment in self.segments:
            if segment not in defined and unknown(readings.get(segment, segment)):
                raise InputError(
                    f"{quote(segment)} has no known features; give it `ipa=` or `features=`"
                )

    @property
    def features(self) -> dict[str, Values]:
        """Each segment's values by feature: 1, -1 or 0."""
        return self.chart.rows

    def __getitem__(self, description: str) -> Form:
        """The symbols in `[+nas -cor]`, a named class, `{p, t, k}` or `p t k`. `!` negates."""
        return self.members(description)

    def members(self, description: str, bindings: Bindings = NO_BINDINGS) -> Form:
        """The symbols that fit a description.

        Args:
            description: As for `inventory[...]`.
            bindings: Values for any variables in it.

        Returns:
            The symbols, in the inventory's order.

        Raises:
            InputError: If it names something that the inventory lacks.
        """
        found: set[str] = set()
        parts = rf"[{NEGATIONS}]\{{[^}}]*\}}|[{NEGATIONS}]?\[[^\]]*\]|[^\s,{{}}]+"
        for part in re.findall(parts, normalize("NFC", description)):
            if part.removeprefix("\\") in self.symbols:
                found.add(part.removeprefix("\\"))
            elif part in self.classes:
                found.update(self.classes[part])
            elif part[0] in NEGATIONS and part[1:]:
                found.update(set(self.segments).difference(self.members(part[1:], bindings)))
            elif part.startswith("["):
                found.update(fits(part, self.chart, bindings))
            else:
                raise InputError(f"{quote(part)} is neither a segment nor a class")
        return tuple(symbol for symbol in self.symbols if symbol in found)

    def parse(self, word: str) -> Form:
        """Split a word at spaces, and then into the longest symbols that fit.

        Args:
            word: A form, perhaps with hidden structure.

        Returns:
            Its symbols.

        Raises:
            InputError: If it has something that the inventory lacks, or is too long.
        """
        word = normalize("NFC", word)
        form = () if word.strip() == "∅" else tuple(self._token.findall(word))
        if len(form) > limits.WORD_LENGTH:
            raise InputError(f"{quote(word)} is past the limit of {limits.WORD_LENGTH} segments")
        stray = [symbol for symbol in form if symbol not in self.symbols]
        if not stray:
            return form
        if readings := self._readings(word):
            return readings[0]
        # The code point tells look-alikes apart, such as IPA's ɡ and the keyboard's g.
        raise InputError(
            f"{quote(word)} has {quote(stray[0])}, which the inventory lacks "
            f"(U+{ord(stray[0]):04X})"
        )

    def readings(self, word: str) -> list[Form]:
        """Every way to read a heard form: with `t`, `s` and `ts`, `atsa` has two.

        Args:
            word: A form. If it has a space between all of its segments, it has one reading.

        Returns:
            The readings, without hidden structure.

        Raises:
            InputError: As `parse` does, or if there are more readings than the limit.
        """
        form = self.parse(word)
        is_segmented = len(form) > 1 and len(form) == len(word.split())
        if is_segmented or not form or len(self._longest_first[0]) == 1:
            return [self.surface(form)]
        return list(dict.fromkeys(map(self.surface, self._readings(normalize("NFC", word)))))

    def _readings(self, word: str) -> list[Form]:
        """Those that take the longest symbols come first."""
        from_here: dict[int, list[Form]] = {len(word): [()]}
        for start in reversed(range(len(word))):
            from_here[start] = from_here[start + 1] if word[start].isspace() else []
            for symbol in self._longest_first:
                if word.startswith(symbol, start):
                    from_here[start] += [(symbol, *rest) for rest in from_here[start + len(symbol)]]
            if len(from_here[start]) > limits.READINGS:
                raise InputError(
                    f"{quote(word)} can be read in over {limits.READINGS:,} ways; "
                    "put spaces between its segments"
                )
        return from_here[0]

    def spell(self, form: Sequence[str]) -> str:
        """The inverse of `parse`.

        Args:
            form: Symbols of the inventory.

        Returns:
            The word, with spaces only if it would be read otherwise without them.
        """
        word = "".join(form)
        return word if self._token.findall(word) == list(form) else " ".join(form)

    def surface(self, form: Form) -> Form:
        """A form's segments.

        Args:
            form: Symbols of the inventory.

        Returns:
            Those that are not hidden.
        """
        return tuple(symbol for symbol in form if symbol not in self.hidden)

    def acceptor(self, word: str) -> pynini.Fst:
        """A word as a Pynini machine, for building a GEN or a constraint of your own.

        Args:
            word: A form, as for `parse`.

        Returns:
            The machine that accepts it alone.
        """
        return self.alphabet.acceptor(self.parse(word), "standard")

    def _state(self) -> dict[str, Any]:
        """What it takes to parse and spell words again."""
        return {"segments": self.segments, "hidden": self.hidden}

    @classmethod
    def _from_state(cls, state: Mapping[str, Any]) -> "Inventory":
        return cls(state["segments"], hidden=state["hidden"], features={"+saved": "[]"})

    def __repr__(self) -> str:
        return f"Inventory({' '.join(self.segments)!r})"


def _symbols(symbols: str | Iterable[str]) -> Form:
    listed = symbols.replace(",", " ").split() if isinstance(symbols, str) else symbols
    return tuple(normalize("NFC", symbol) for symbol in listed)
