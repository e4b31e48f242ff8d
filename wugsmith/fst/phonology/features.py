"""A language's feature chart, and what becomes of a segment when some of its features change.

Values are 1, -1, and 0 where a feature does not apply or is left open.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import combinations
from unicodedata import normalize

from rapidfuzz.distance import Levenshtein

from wugsmith.data.features import features as panphon_features
from wugsmith.errors import InputError, quote

Values = dict[str, int]

# The names of textbooks and of the UCLA charts, under panphon's name.
_SYNONYMS = {
    "syl": "syllabic syll",
    "son": "sonorant",
    "cons": "consonantal",
    "approx": "approximant",
    "cont": "continuant contin",
    "delrel": "delayed_release del_rel delayed",
    "lat": "lateral",
    "nas": "nasal",
    "strid": "strident",
    "voi": "voice voiced",
    "sg": "spread spread_glottis spread_gl aspirated",
    "cg": "constricted constricted_glottis constr_gl constr",
    "ant": "anterior",
    "cor": "coronal",
    "distr": "distributed dist",
    "lab": "labial",
    "dor": "dorsal dors",
    "hi": "high",
    "lo": "low",
    "round": "rounded rd",
    "long": "length",
    "stress": "stressed",
}
_STANDARD = {other: name for name, others in _SYNONYMS.items() for other in others.split()}

NODES = {
    "place": "lab cor dor ant distr hi back",
    "laryngeal": "voi sg cg",
    "height": "hi lo",
    "tone": "hitone hireg",
}

# A change of one family of features may take some others along: nasals are voiced, palatals are
# strident. But no change of voicing or manner moves a consonant to another articulator.
_LARYNGEAL = {"voi", "sg", "cg"}
_MANNER = {"syl", "son", "cons", "approx", "cont", "delrel", "lat", "nas", "strid", "tap", "trill"}
_TONGUE_ROOT = {"tense", "atr"}
_TONGUE_TIP = {"ant", "distr"}
_PLACE = {"lab", "cor", "dor", "hi", "lo", "back", "front", "round"} | _TONGUE_TIP | _TONGUE_ROOT
_PROSODIC = {"long", "overlong", "stress", "hitone", "hireg"}
_TAKES_ALONG = [
    (_LARYNGEAL, _LARYNGEAL | _TONGUE_ROOT),
    (_MANNER, _MANNER | _LARYNGEAL | _TONGUE_TIP | _TONGUE_ROOT),
    (_PLACE - _TONGUE_TIP - _TONGUE_ROOT, _PLACE | {"strid", "delrel"}),
    (_TONGUE_TIP, _PLACE - {"lab"} | {"strid", "delrel"}),
    (_TONGUE_ROOT, _TONGUE_ROOT | _LARYNGEAL | {"long"}),
    (_PROSODIC, _TONGUE_ROOT),
]
# A vowel would sooner change its rounding than its height: [+back] makes e into o, not a.
# An obstruent would sooner stay one: [+cont] makes d into ð, not r.
_COSTS = {"hi": 3, "lo": 3, "son": 3}
_FAMILIAR = _LARYNGEAL | _MANNER | _PLACE | _PROSODIC | {"velaric", "other"}

# panphon cannot tell these from u, o, a, n and e. Beside those, they get their usual values.
_LOOKALIKES = {"ü": ("u", "y"), "ö": ("o", "ø"), "ä": ("a", "æ"), "ñ": ("n", "ɲ"), "ɐ": ("e", "a")}
# Features that panphon lacks, and that follow from its own and from the letter.
DERIVED = ("dor", "front", "approx", "tap", "trill", "atr")
# ATR is not panphon's [tense], which a and ʌ have and ɯ lacks.
_ADVANCED_VOWELS, _ADVANCED, _RETRACTED = "iyɨʉɯueøɘɵɤoə", "\u0318", "\u0319"


def standard(name: str) -> str:
    """panphon's name for a feature, if it has one."""
    return _STANDARD.get(name.casefold(), name.casefold())


def feature_names(text: str) -> list[str]:
    """The names in `back round`, `back, round` or `[back round]`."""
    return re.findall(r"[^\s,\[\]]+", text)


def from_ipa(segment: str, beside: Collection[str] = ()) -> Values:
    """The features of a segment in IPA, given the other segments of its language."""
    twin, reading = _LOOKALIKES.get(segment, ("", segment))
    row = panphon_features(reading if twin in beside else segment)
    if segment == "ɐ" and twin in beside:
        row["tense"] = -1
    has = {name for name, value in row.items() if value > 0}
    if "cons" in has:  # panphon leaves these open for r and ɾ, which would set their place apart.
        row |= {name: -1 for name in ("hi", "lo", "delrel") if row[name] == 0}
    letter = normalize("NFD", segment)[:1]
    is_advanced = _ADVANCED in segment or (letter in _ADVANCED_VOWELS and _RETRACTED not in segment)
    is_vocalic = "syl" in has or ("cons" not in has and "hi" in has)
    is_glottal = letter in "hɦʔ"
    derived = {
        "dor": is_vocalic or ("cor" not in has and bool({"hi", "back"} & has) and not is_glottal),
        "front": is_vocalic and "back" not in has,
        "approx": "son" in has and not is_glottal and ("nas" not in has or is_vocalic),
        "tap": letter in "ɾɽɺⱱ",
        "trill": letter in "rʀʙ",
        "atr": is_advanced,
    }
    return row | {name: 1 if holds else -1 for name, holds in derived.items()}


class Chart:
    """Each segment's values. `derived` features do not count as differences of their own."""

    def __init__(
        self,
        rows: Mapping[str, Values],
        nodes: Mapping[str, Iterable[str]] | None = None,
        derived: Iterable[str] = (),
    ) -> None:
        self.rows, self.derived = dict(rows), set(derived)
        self.names = list(next(iter(rows.values())))
        self._by_standard = {standard(name): name for name in self.names}
        self.nodes: dict[str, tuple[str, ...]] = {}
        for node, members in NODES.items():
            present = [self._by_standard.get(member) for member in members.split()]
            if any(present) and node not in self._by_standard:
                self.nodes[node] = tuple(filter(None, present))
        for node, given in (nodes or {}).items():
            self.nodes[node] = self.under(feature_names(given) if isinstance(given, str) else given)

    def find(self, name: str) -> str | None:
        """The chart's own name for a feature, under any of its usual names."""
        return name if name in self.names else self._by_standard.get(standard(name))

    def under(self, names: Iterable[str]) -> tuple[str, ...]:
        """The features that are named, or that are under a node that is named."""
        found: list[str] = []
        for name in names:
            if name in self.nodes:
                found += self.nodes[name]
            elif own := self.find(name):
                found.append(own)
            elif name[:1] in "+-" and self.find(name[1:]):
                raise InputError(f"{quote(name)}: name the feature without a sign here")
            else:
                known = " ".join([*self.names, *self.nodes])
                raise InputError(f"{quote(name)} is not a feature; choose from {known}")
        return tuple(dict.fromkeys(found))

    def differences(self, first: str, second: str) -> set[str]:
        """The features on which two segments disagree."""
        unlike = self.rows[first].items() - self.rows[second].items()
        return {name for name, _ in unlike} - self.derived

    def counterparts(self, segment: str, values: Values, among: Iterable[str]) -> list[str]:
        """What a segment becomes with these values: nothing, if the language has no such segment.

        Other features change only where that follows from the new values in this language, and
        then as few as can be. Several results mean that the features cannot decide.
        """
        if values.items() <= self.rows[segment].items():
            return [segment]
        changed = {name for name, value in values.items() if self.rows[segment][name] != value}
        # Where ATR is our addition, it stands in for tenseness.
        is_of_atr = "atr" in changed & self.derived
        settled = {*values, "tense"} if is_of_atr else set(values)
        others = {
            other: self.differences(segment, other) - settled
            for other in among
            if values.items() <= self.rows[other].items()
        }
        # Among segments with the same features, the spelling decides: aɪ goes with ʌɪ, a with ʌ.
        costs = {
            other: sum(_COSTS.get(standard(name), 1) for name in unlike)
            for other, unlike in others.items()
            if self._follow(unlike, changed, segment, other)
        }
        nearest = [other for other, cost in costs.items() if cost == min(costs.values())]
        return [
            other
            for other in nearest
            if not any(
                self.rows[twin] == self.rows[other]
                and _spelling_distance(segment, twin) < _spelling_distance(segment, other)
                for twin in nearest
            )
        ]

    def _follow(self, others: set[str], changed: set[str], source: str, target: str) -> bool:
        """Whether the differences in `others` merely follow from those in `changed`."""
        if not others:
            return True
        causes = set(map(standard, changed))
        if causes <= _FAMILIAR:
            allowed = {name for family, along in _TAKES_ALONG if family & causes for name in along}
            if not set(map(standard, others)) & _FAMILIAR <= allowed:
                return False
        left = {
            name
            for name in others
            if not any(self._is_implied(name, changed, end) for end in (source, target))
        }
        return not any(contrast <= left for contrast in self._contrasts)

    def _is_implied(self, name: str, by: set[str], segment: str) -> bool:
        """Whether the consonants, or vowels, that share a segment's values `by` share `name`."""
        own = self.rows[segment]
        given = [*by, *filter(None, [self.find("syl")])]
        alike = (row for row in self.rows.values() if all(row[f] == own[f] for f in given))
        return all(row[name] == own[name] for row in alike)

    @cached_property
    def _contrasts(self) -> set[frozenset[str]]:
        """The sets of features that alone tell two segments apart."""
        pairs = combinations(self.rows, 2)
        return {frozenset(self.differences(*pair)) for pair in pairs} - {frozenset()}


def _spelling_distance(first: str, second: str) -> int:
    return Levenshtein.distance(normalize("NFD", first), normalize("NFD", second))
