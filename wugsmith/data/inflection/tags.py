"""Tag bundles in UniMorph's three notations (flat, layered and keyed), or with dots.

The order of features carries no meaning, and a feature that UniMorph does not list is kept.

>>> parse_tags("V;PST;3") == parse_tags("3;V;PST")
True
>>> parse_tags("N;NOM(PL;PSS(1))").features
('N', 'NOM', 'NOM/PL', 'NOM/PSS', 'NOM/PSS/1')
>>> parse_tags("tense=PST,pos=V").part_of_speech
'pos=V'
>>> parse_tags("nom.sg").features, parse_tags("V.PTCP").features
(('nom', 'sg'), ('V.PTCP',))
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from wugsmith import limits
from wugsmith.errors import InputError, quote

_PART_OF_SPEECH = re.compile(
    r"pos=.*|N|PROPN|ADJ|PRO|CLF|ART|DET|V(\..*)?|ADV|AUX|ADP|COMP|CONJ|NUM|PART|INTJ"
)
_TOKEN = re.compile(r"[()]|(?:\{[^{}]*\}|[^();,|])+|[;,|]")
_SEPARATORS = (";", ",", "|")
_DOT = re.compile(r"(?<!\\)\.")  # After a backslash, a dot is part of the feature's name.
# UniMorph's own features with a dot, as its files spell them; and keyed values and sets.
_UNDIVIDED = re.compile(r"V\.(PTCP|PCTP|MSDR|CVB|CONV|NFIN)\b|.*[={]")


@dataclass(frozen=True)
class Bundle:
    """Parsed tags. Two bundles are equal if they have the same features, in any order.

    Attributes:
        key: One spelling for all the ways to order the same features.
        features: Each under its path of brackets, as in `NOM/PL`.
        groups: Each bracketed group, and the features outside any.
        part_of_speech: Such as `N` or `V.PTCP`; empty if the tags name none.
    """

    key: str
    features: tuple[str, ...]
    groups: tuple[str, ...]
    part_of_speech: str

    def __hash__(self) -> int:
        return hash(self.key)  # Python remembers a string's hash, but not a tuple's.


@lru_cache(maxsize=100_000)
def parse_tags(text: str) -> Bundle:
    """Read a bundle of tags.

    Args:
        text: Such as `V;PST;3`, `N;NOM(PL)`, `pos=V,tense=PST` or `nom.sg`.

    Returns:
        The bundle, with its `features` and its `part_of_speech`.

    Raises:
        InputError: The tags are empty or past a limit, or their brackets do not match.
    """
    if len(text) > limits.TAGS_LENGTH:
        raise _error(text, f"are past the limit of {limits.TAGS_LENGTH:,} characters")
    # Spreadsheets put quotes around a cell with a comma in it, even between tabs.
    bare = unicodedata.normalize("NFC", text).strip().strip('"')
    features, groups = set(), set()
    path: list[str] = []
    members: list[set[str]] = [set()]  # Of the whole bundle, and of each open bracket.
    name = ""
    for token in [*_tokens(bare), ";"]:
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


def escape_dots(tags: str) -> str:
    """The same tags, spelt so that no dot separates features."""
    return _DOT.sub(r"\\.", tags)


def unescape_dots(tags: str) -> str:
    return tags.replace("\\.", ".")


def _tokens(text: str) -> Iterator[str]:
    """Names of features, separators and brackets."""
    for token in map(str.strip, _TOKEN.findall(text)):
        pieces = [token] if _UNDIVIDED.match(token) else _DOT.split(token)
        names = [unescape_dots(piece.strip()) for piece in pieces if piece.strip()]
        for place, name in enumerate(names):
            if place:
                yield ";"
            yield name


def _error(text: str, cause: str) -> InputError:
    return InputError(f"the tags {quote(text)} {cause}")
