"""Tag bundles in UniMorph's three notations: flat, layered and keyed.

The order of features carries no meaning, and a feature that UniMorph does not list is kept.

>>> parse_tags("V;PST;3") == parse_tags("3;V;PST")
True
>>> parse_tags("N;NOM(PL;PSS(1))").features
('N', 'NOM', 'NOM/PL', 'NOM/PSS', 'NOM/PSS/1')
>>> parse_tags("tense=PST,pos=V").part_of_speech
'pos=V'
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from wugsmith import limits
from wugsmith.errors import InputError, quote

_PART_OF_SPEECH = re.compile(
    r"pos=.*|N|PROPN|ADJ|PRO|CLF|ART|DET|V(\..*)?|ADV|AUX|ADP|COMP|CONJ|NUM|PART|INTJ"
)
_TOKEN = re.compile(r"[()]|(?:\{[^{}]*\}|[^();,|])+|[;,|]")
_SEPARATORS = (";", ",", "|")


@dataclass(frozen=True)
class Bundle:
    key: str  # One spelling for all the ways to order the same features.
    features: tuple[str, ...]  # Each under its path, as in `NOM/PL`.
    groups: tuple[str, ...]  # Each bracketed group, and the features outside any.
    part_of_speech: str

    def __hash__(self) -> int:
        return hash(self.key)  # Python remembers a string's hash, but not a tuple's.


@lru_cache(maxsize=100_000)
def parse_tags(text: str) -> Bundle:
    if len(text) > limits.TAGS_LENGTH:
        raise _error(text, f"are past the limit of {limits.TAGS_LENGTH:,} characters")
    # Spreadsheets put quotes around a cell with a comma in it, even between tabs.
    bare = unicodedata.normalize("NFC", text).strip().strip('"')
    features, groups = set(), set()
    path: list[str] = []
    members: list[set[str]] = [set()]  # Of the whole bundle, and of each open bracket.
    name = ""
    for token in [*filter(None, map(str.strip, _TOKEN.findall(bare))), ";"]:
        if token not in ("(", ")", *_SEPARATORS):
            name = token
            features.add("/".join([*path, name]))
            continue
        if token == "(":
            path.append(name)
            members.append(set())
        elif name:
            members[-1].add(name)
        name = ""
        if len(path) > limits.TAG_DEPTH:
            raise _error(text, f"nest past the limit of {limits.TAG_DEPTH} brackets")
        if token == ")":
            if not path:
                raise _error(text, "close a bracket that is not open")
            group = f"{path.pop()}({';'.join(sorted(members.pop()))})"
            members[-1].add(group)
            groups.add("/".join([*path, group]))
    if path:
        raise _error(text, "leave a bracket open")
    if not features:
        raise _error(text, "are empty")
    if len(features) > limits.TAG_FEATURES:
        raise _error(text, f"are past the limit of {limits.TAG_FEATURES} features")
    top = sorted(members[0])
    if groups:
        groups.add(";".join(member for member in top if "(" not in member))
    part_of_speech = ";".join(filter(_PART_OF_SPEECH.fullmatch, top))
    return Bundle(";".join(top), tuple(sorted(features)), tuple(sorted(groups)), part_of_speech)


def _error(text: str, cause: str) -> InputError:
    return InputError(f"the tags {quote(text)} {cause}")
