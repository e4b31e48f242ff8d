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
from wugsmith.data.features import features as ipa_features
from wugsmith.data.features import unknown
from wugsmith.errors import InputError, quote
from wugsmith.fst.alphabet import Alphabet

Form = tuple[str, ...]

_VALUE = re.compile(r"([-+−–0])\s*([^\s,+−–-]+)[\s,]*")


class Inventory:
    """The segments of a language, in IPA, with panphon's features.

    `ipa` reads symbols of your own, as in `{"N": "ŋ"}`. `features` sets values, as in
    `{"-son": "h", "+front": "i e"}`; a new feature is minus elsewhere. `classes` names classes
    besides `C` and `V`. `hidden` lists structure that is not pronounced, such as boundaries.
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
        self.segments, self.hidden = _symbols(segments), _symbols(hidden)
        self.symbols = self.segments + self.hidden
        if not self.segments or len({*self.symbols, "#", "∅", "_"}) < len(self.symbols) + 3:
            raise InputError("list each segment and hidden symbol once; #, ∅ and _ are reserved")
        self.alphabet = Alphabet(self.symbols)
        longest_first = sorted(self.symbols, key=len, reverse=True)
        self._token = re.compile("|".join(map(re.escape, longest_first)) + r"|\S")
        self.features = self._features(ipa or {}, features or {})
        self.classes = {"C": self["[-syl]"], "V": self["[+syl]"]}
        for name, members in (classes or {}).items():
            if name in self.symbols:
                raise InputError(f"the class {quote(name)} has the name of a segment")
            self.classes[name] = self[members]

    def _features(
        self, ipa: Mapping[str, str], overrides: Mapping[str, str]
    ) -> dict[str, dict[str, int]]:
        readings = {normalize("NFC", symbol): reading for symbol, reading in ipa.items()}
        self.features = {s: ipa_features(readings.get(s, s)) for s in self.segments}
        self.classes = {}
        defined: set[str] = set()
        for values, members in overrides.items():
            defined.update(chosen := self[members])
            for name, value in _values(values).items():
                for segment, row in self.features.items():
                    row[name] = value if segment in chosen else row.get(name, -1)
        for segment in self.segments:
            if segment not in defined and unknown(readings.get(segment, segment)):
                raise InputError(
                    f"{quote(segment)} has no known features; give it `ipa=` or `features=`"
                )
        return self.features

    def __getitem__(self, description: str) -> Form:
        """The symbols in `[+nas -cor]`, a named class, `{p, t, k}` or `p t k`."""
        found: set[str] = set()
        for part in re.findall(r"\[[^\]]*\]|[^\s,{}]+", normalize("NFC", description)):
            if part in self.symbols:
                found.add(part)
            elif part in self.classes:
                found.update(self.classes[part])
            elif part.startswith("["):
                wanted = self.values(part).items()
                found.update(s for s, row in self.features.items() if wanted <= row.items())
            else:
                raise InputError(f"{quote(part)} is neither a segment nor a class")
        return tuple(symbol for symbol in self.symbols if symbol in found)

    def values(self, bundle: str) -> dict[str, int]:
        """`[+nas -cor]` as a dictionary."""
        self.check_features(values := _values(bundle))
        return values

    def check_features(self, names: Iterable[str]) -> None:
        known = self.features[self.segments[0]]
        for name in names:
            if name not in known:
                raise InputError(f"{quote(name)} is not a feature; choose from {' '.join(known)}")

    def differences(self, first: str, second: str) -> set[str]:
        """The features on which two segments disagree."""
        return {name for name, _ in self.features[first].items() - self.features[second].items()}

    def parse(self, word: str) -> Form:
        """Split a word at spaces, and then into the longest symbols that fit."""
        form = tuple(self._token.findall(normalize("NFC", word)))
        if len(form) > limits.WORD_LENGTH:
            raise InputError(f"{quote(word)} is past the limit of {limits.WORD_LENGTH} segments")
        for symbol in form:
            if symbol not in self.symbols:
                # The code point tells look-alikes apart, such as IPA's ɡ and the keyboard's g.
                raise InputError(
                    f"{quote(word)} has {quote(symbol)}, which the inventory lacks "
                    f"(U+{ord(symbol):04X})"
                )
        return form

    def spell(self, form: Sequence[str]) -> str:
        """The inverse of `parse`: spaces come in only where they are needed."""
        word = "".join(form)
        return word if self._token.findall(word) == list(form) else " ".join(form)

    def surface(self, form: Form) -> Form:
        return tuple(symbol for symbol in form if symbol not in self.hidden)

    def acceptor(self, word: str) -> pynini.Fst:
        """A word as a Pynini machine, for building a GEN of your own."""
        return self.alphabet.acceptor(self.parse(word), "standard")

    def state(self) -> dict[str, Any]:
        """What it takes to parse and spell words again."""
        return {"segments": self.segments, "hidden": self.hidden}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Inventory":
        return cls(state["segments"], hidden=state["hidden"], features={"+saved": "[]"})

    def __repr__(self) -> str:
        return f"Inventory({' '.join(self.segments)!r})"


def _symbols(symbols: str | Iterable[str]) -> Form:
    listed = symbols.replace(",", " ").split() if isinstance(symbols, str) else symbols
    return tuple(normalize("NFC", symbol) for symbol in listed)


def _values(bundle: str) -> dict[str, int]:
    text = bundle.strip("[] ")
    if _VALUE.sub("", text):
        raise InputError(f"{quote(bundle)}: write features with their signs, as in [+nas -cor]")
    return {name: {"+": 1, "0": 0}.get(sign, -1) for sign, name in _VALUE.findall(text)}
