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

from wugsmith.data.features import unknown
from wugsmith.data.files.table import Source
from wugsmith.data.grammar.charts import read_chart
from wugsmith.errors import InputError, quote
from wugsmith.fst.alphabet import Alphabet
from wugsmith.fst.phonology import marks
from wugsmith.fst.phonology.bundles import NO_BINDINGS, Bindings, fits, read_bundle
from wugsmith.fst.phonology.features import DERIVED, Chart, Values, from_ipa
from wugsmith.fst.phonology.marks import Form, Morphology
from wugsmith.fst.phonology.notation import check_text
from wugsmith.fst.phonology.orthography import Orthography
from wugsmith.fst.phonology.suprasegmentals import Suprasegmentals

NEGATIONS = "!¬"

_ESCAPES = {"\\(": marks.OPEN_FOOT, "\\)": marks.CLOSE_FOOT}


class Inventory:
    """The segments of a language, in IPA, with panphon's features.

    Args:
        segments: The segments, with spaces between them or as a list. Or a dictionary of each
            one's features (1, -1 or 0), in place of panphon's.
        ipa: Readings of symbols of your own, as in `{"N": "ŋ"}`.
        features: Values to set, as in `{"-son": "h", "+front": "i e"}`. A new feature is minus
            elsewhere.
        classes: Names for classes besides `C` and `V`, as in `{"Lax": "p t k"}`.
        hidden: Boundaries of morphemes, which are not pronounced. `#` between words and `.`
            between syllables are always hidden too.
        nodes: Groups of features, as in `{"colour": "back round"}`, besides `place`, `laryngeal`,
            `height`, `tone` and `segment`.
        underspecified: Symbols for inputs, each with the segments that it may become, as in
            `{"A": "a e"}`. It has the features that those share, and 0 for the rest.
        stress: Whether each vowel also comes with main and secondary stress. True writes these as
            in IPA; the other ways are `"accents"` (á, à) and `"numbers"` (a1, a2).
        tones: Tones that each vowel may have, among `H M L F R`, which are written as accents. Or
            a dictionary of marks by name, as in `{"T1": "⁵⁵"}`. Each tone is a class and a feature.
        morphemes: Labels that morphemes may carry in an input, as `<loan>` does in `<loan>pan+a`.

    Raises:
        InputError: If a symbol is repeated or reserved, or a segment has no known features.
    """

    def __init__(
        self,
        segments: str | Iterable[str] | Mapping[str, Values],
        *,
        ipa: Mapping[str, str] | None = None,
        features: Mapping[str, str] | None = None,
        classes: Mapping[str, str] | None = None,
        hidden: str | Iterable[str] = "+",
        nodes: Mapping[str, str] | None = None,
        underspecified: Mapping[str, str] | None = None,
        stress: bool | str = False,
        tones: str | Iterable[str] | Mapping[str, str] = "",
        morphemes: str | Iterable[str] = "",
    ) -> None:
        tones = tones if isinstance(tones, Mapping) else " ".join(_symbols(tones))
        self.classes: dict[str, Form] = {}
        self.chart: Chart
        self.vowels = Suprasegmentals([], False, "")
        open_symbols = _symbols(underspecified or ())
        listed = _symbols(segments)
        self._set_symbols(tuple(s for s in listed if s not in open_symbols), (), ())
        self._set_features(
            segments if isinstance(segments, Mapping) else {}, ipa or {}, features or {}
        )
        rows = dict(self.chart.rows)

        self.underspecified: dict[str, Form] = {}
        for symbol, members in zip(open_symbols, (underspecified or {}).values(), strict=True):
            self.underspecified[symbol] = self[members]
            if not self[members]:
                raise InputError(f"{quote(symbol)} needs the segments that it may become")
            first, *others = (rows[member] for member in self[members])
            rows[symbol] = {f: v * all(row[f] == v for row in others) for f, v in first.items()}

        syllabic = self.chart.find("syl")
        plain_vowels = [s for s, row in rows.items() if syllabic and row[syllabic] > 0]
        self.vowels = Suprasegmentals(plain_vowels if stress or tones else [], stress, tones)
        rows |= {segment: rows[shape.quality] for segment, shape in self.vowels.shapes.items()}
        rows = {segment: row | self.vowels.values(segment) for segment, row in rows.items()}
        for segment, shape in self.vowels.shapes.items():
            if results := self.underspecified.get(shape.quality):
                own = tuple(self.vowels.inheriting(result, segment) for result in results)
                self.underspecified[segment] = own
        tone_node = {"tone": self.vowels.tones} if tones else {}
        quality = [name for name in self.chart.names if name != "stress"]
        built_in = tone_node if self.chart.find("segment") else {**tone_node, "segment": quality}
        self.chart = Chart(rows, {**built_in, **(nodes or {})}, self.chart.derived | {"main"})

        self._set_symbols(tuple(rows), _symbols(hidden), _symbols(morphemes))
        vowels = self["[+syl]"] if syllabic else ()
        self.classes = {"C": tuple(s for s in self.segments if s not in vowels), "V": vowels}
        self.classes |= {tone: self[f"[+{tone}]"] for tone in self.vowels.tones}
        for name, members in (classes or {}).items():
            if name in self.symbols:
                raise InputError(f"the class {quote(name)} has the name of a segment")
            self.classes[name] = self[members]
        self._settings = {"stress": stress, "tones": tones, "morphemes": _symbols(morphemes)}

    @classmethod
    def from_chart(cls, chart: Source, encoding: str = "utf-8", **options: Any) -> "Inventory":
        """An inventory with your own features, and no others.

        Args:
            chart: A file in the layout of the UCLA Phonotactic Learner: a row of feature names,
                then a row for each segment, with its symbol and `+`, `-` or `0` for each feature.
                `V` is the class that is `+syllabic`, and `C` is all the rest.
            encoding: Of a text file without a byte-order mark.
            **options: As for `Inventory`.

        Returns:
            The inventory.

        Raises:
            InputError: If the file is faulty, with its line.
        """
        return cls(read_chart(chart, encoding), **options)

    def _set_symbols(self, segments: Form, hidden: Form, morphemes: Form) -> None:
        given = (*segments, *(symbol for symbol in hidden if symbol != marks.WORD_EDGE))
        if not segments or len({*given, marks.WORD_EDGE, "∅", "_"}) < len(given) + 3:
            raise InputError("list each segment and hidden symbol once; #, ∅ and _ are reserved")
        labels = marks.LABELS | {f"<{name}>": name for name in morphemes}
        built_in = (marks.WORD_EDGE, *marks.PROSODY, *labels, *marks.DIRECTIONS)
        self.segments = segments
        self.hidden = tuple(s for s in dict.fromkeys([*hidden, *built_in]) if s not in segments)
        self.symbols = self.segments + self.hidden
        self.directions = set(marks.DIRECTIONS).difference(segments)
        boundaries = {marks.WORD_EDGE, *(symbol for symbol in hidden if symbol not in built_in)}
        self.morphology = Morphology(boundaries, labels)
        self.alphabet = Alphabet(self.symbols)
        self.orthography = Orthography(self.segments, self.hidden, self.vowels)

    def _set_features(
        self, given: Mapping[str, Values], ipa: Mapping[str, str], overrides: Mapping[str, str]
    ) -> None:
        readings = {normalize("NFC", symbol): reading for symbol, reading in ipa.items()}
        own = {normalize("NFC", symbol): dict(row) for symbol, row in given.items()}
        rows = {
            s: own[s] if own else from_ipa(readings.get(s, s), self.segments) for s in self.segments
        }
        self.chart = Chart(rows, derived=() if given else DERIVED)
        defined = set(own)
        for bundle, members in overrides.items():
            chosen = self[members]
            defined.update(chosen)
            derived = self.chart.derived
            for term in read_bundle(bundle):
                name = self.chart.find(term.name) or term.name
                # A feature of the user's own is minus elsewhere, even if we could derive it.
                is_new = name in derived or name not in self.chart.names
                derived = derived - {name}
                for segment, row in rows.items():
                    row[name] = term.sign if segment in chosen else -1 if is_new else row[name]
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

    def members(
        self, description: str, bindings: Bindings = NO_BINDINGS, as_written: bool = False
    ) -> Form:
        """The symbols that fit a description.

        Args:
            description: As for `inventory[...]`.
            bindings: Values for any variables in it.
            as_written: Whether `a` is that vowel alone, and not also its stressed and toned forms.

        Returns:
            The symbols, in the inventory's order.

        Raises:
            InputError: If it names something that the inventory lacks.
        """
        check_text(description)
        found: set[str] = set()
        parts = rf"[{NEGATIONS}]\{{[^}}]*\}}|[{NEGATIONS}]?\[[^\]]*\]|[^\s,{{}}]+"
        for part in re.findall(parts, normalize("NFC", description)):
            if (symbol := self._unescaped(part)) in self.symbols:
                found.update([symbol] if as_written else self.vowels.variants(symbol))
            elif part in self.classes:
                found.update(self.classes[part])
            elif part[0] in NEGATIONS and part[1:]:
                found.update(set(self.segments).difference(self.members(part[1:], bindings)))
            elif part.startswith("["):
                found.update(fits(part, self.chart, bindings))
            else:
                raise InputError(
                    f"{quote(part)} is neither a segment nor a class{self._hint(part)}"
                )
        return tuple(symbol for symbol in self.symbols if symbol in found)

    def _hint(self, unknown_name: str) -> str:
        names = sorted([*self.symbols, *self.classes], key=len, reverse=True)
        pieces = re.findall("|".join(map(re.escape, names)), unknown_name)
        if "".join(pieces) == unknown_name:
            return f"; put spaces between items, as in {quote(' '.join(pieces))}"
        if "*" in unknown_name:
            return "; a constraint needs no *, and any number of C is C0"
        return ""

    def _unescaped(self, name: str) -> str:
        literal = name.removeprefix("\\")
        return literal if literal in self.segments else _ESCAPES.get(name, literal)

    def parse(self, word: str) -> Form:
        """Split a word at spaces, and then into the longest symbols that fit.

        Args:
            word: A form, perhaps with hidden structure.

        Returns:
            Its symbols.

        Raises:
            InputError: If it has something that the inventory lacks, or is too long.
        """
        return self.orthography.parse(word)

    def spell(self, form: Sequence[str]) -> str:
        """The inverse of `parse`.

        Args:
            form: Symbols of the inventory.

        Returns:
            The word, with spaces only if it would be read otherwise without them.
        """
        return self.orthography.spell(form)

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
        shapes = self.vowels.shapes
        plain = [s for s in self.segments if s not in shapes or shapes[s].quality == s]
        vowels = [segment for segment in plain if segment in self.classes["V"]]
        return {"segments": plain, "hidden": self.hidden, "vowels": vowels, **self._settings}

    @classmethod
    def _from_state(cls, state: Mapping[str, Any]) -> "Inventory":
        vowels = state.get("vowels", [])
        rows = {segment: {"syl": 1 if segment in vowels else -1} for segment in state["segments"]}
        settings = {name: state[name] for name in ("stress", "tones", "morphemes") if name in state}
        return cls(rows, hidden=state["hidden"], **settings)

    def __repr__(self) -> str:
        return f"Inventory({' '.join(self.segments)!r})"


def check_inventory(given: object) -> None:
    """Refuse anything else where an inventory is due."""
    if not isinstance(given, Inventory):
        raise InputError(f"the first argument must be an Inventory(...), not {quote(given)}")


def _symbols(symbols: str | Iterable[str]) -> Form:
    listed = symbols.replace(",", " ").split() if isinstance(symbols, str) else symbols
    return tuple(normalize("NFC", symbol) for symbol in listed)
