"""The roles of the columns in a table of inflected forms, and the checks that they make sense."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import pandas as pd
from rapidfuzz.distance import Indel

from wugsmith.data.files.roles import NOT_AVAILABLE, Columns, Kind, Layout, Role
from wugsmith.data.files.table import Table
from wugsmith.data.inflection.lemma_features import OWN
from wugsmith.data.inflection.marks import is_defective, is_hole
from wugsmith.data.inflection.spelling import decompose

ADD_HEADER = "name the columns in a first line (lemma, tags, form), or with --column"
ALIKE = 0.5  # The forms of one word share at least about this much of their letters.
TITLE_ROWS = 12  # The most rows above a header.

_SAMPLE = 300  # Rows that a check looks at.
_COMPARED = 200  # Letters of a cell that it looks at.
_WIDEST = 12  # The most columns of a table without a header.
_FEWEST_LEMMAS = 4  # With fewer, tags need not repeat: the table may be a single paradigm.
_DISTINCT = 0.9  # Tags "hardly ever repeat" if there are this many different ones for each row.
_BETWEEN_FEATURES = re.compile("[;=.]")
_KEYED = re.compile(r'"?[A-Za-z]+=([A-Z0-9{]|\w+[,;|] ?\w+=)')
# The commonest names and Leipzig abbreviations of features, as in `nom.sg`, `1pl` or `past`.
_FEATURE = (
    "[1-4]|(?:[1-4])(?:st|nd|rd|s|p)|sg|sing(?:ular)?|pl|plur(?:al)?|du|dual|nom(?:inative)?"
    "|acc(?:usative)?|gen(?:itive)?|dat(?:ive)?|ins(?:t|tr|trumental)?|loc(?:ative)?|abl(?:ative)?"
    "|voc(?:ative)?|erg(?:ative)?|abs(?:olutive)?|obl(?:ique)?|partitive|prs|pres(?:ent)?|pst|past"
    "|pret(?:erite?)?|fut(?:ure)?|i?pfv|prf|(?:im)?perfect(?:ive)?|aor(?:ist)?|inf(?:initive)?"
    "|imp(?:erative)?|ind(?:icative)?|sbjv|subjunctive|cond(?:itional)?|ptcp|participle|gerund"
    "|(?:in)?def(?:inite)?|indf|neg(?:ative)?|pass(?:ive)?|poss(?:essive)?|masc(?:uline)?"
    "|fem(?:inine)?|neut(?:er)?|comparative|superlative"
)
_NAMED_FEATURES = re.compile(rf"(?:[1-4]?(?:{_FEATURE})(?:[\s._;,:-]+|$))+", re.IGNORECASE)
_JOINED_FEATURES = re.compile(r"[A-Za-z\d+]{1,8}(?:[;.][A-Za-z\d+]{1,8})+\.?")


def looks_like_tags(cell: str) -> bool:
    """Keyed, or mostly capitals. A bare `=` will not do: it also marks clitics."""
    start = cell[:_COMPARED]
    capitals = len(re.findall("[A-Z0-9]", start))
    return bool(_KEYED.match(start)) or 2 * capitals > sum(map(str.isalnum, start))


def names_features(text: str) -> bool:
    """Whether this is tags in one of the styles that people write them in."""
    start = text[:_COMPARED]
    if not any(map(str.isalpha, start)):
        return False
    is_joined = _JOINED_FEATURES.fullmatch(start) and not _is_number(start)
    return bool(looks_like_tags(start) or is_joined or _NAMED_FEATURES.fullmatch(start))


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[\d.]+(e\d+)?", text))


def likeness(words: Sequence[str], others: Sequence[str]) -> float:
    """The mean share of letters that the words of two columns have in common, where both do."""
    step = 1 + len(words) // _SAMPLE
    pairs = [
        (decompose(word[:_COMPARED].casefold()), decompose(other[:_COMPARED].casefold()))
        for word, other in zip(words[::step], others[::step], strict=True)
        if is_filled(word) and is_filled(other)
    ]
    return fmean(Indel.normalized_similarity(*pair) for pair in pairs) if pairs else 0.0


def is_filled(cell: str) -> bool:
    return not is_hole(cell, "") and not is_defective(cell)


def mostly_tags(cells: Sequence[str]) -> bool:
    sample = cells[:: 1 + len(cells) // _SAMPLE]
    return 2 * sum(map(names_features, sample)) > len(sample)


def hardly_repeat(tags: Sequence[str], words: Sequence[str]) -> bool:
    """Whether supposed tags are rather glosses, transcriptions or some other text."""
    is_varied = len(set(tags)) > _DISTINCT * len(tags) and len(set(words)) >= _FEWEST_LEMMAS
    return is_varied and not mostly_tags(tags)


def holds_tags(cells: Sequence[str], words: Sequence[str]) -> bool:
    """Whether a column without a heading can be the tags of these words."""
    if not any(map(is_filled, cells)) or all(map(_is_number, cells)):
        return False
    return likeness(words, cells) < ALIKE and not hardly_repeat(cells, words)


def _fits_inflection(rows: pd.DataFrame) -> bool:
    """The tags are tags, and the forms are words, with no sign that it is the other way round."""
    lemmas, tags = rows.lemma.tolist(), rows.tags.tolist()
    forms = rows.form.tolist() if "form" in rows else [""] * len(rows)
    if not any(map(is_filled, tags)):
        return False
    if not any(map(is_filled, forms)):
        return mostly_tags(tags) or holds_tags(tags, lemmas)
    if mostly_tags(tags) and not mostly_tags(forms) and not mostly_tags(lemmas):
        return True
    if mostly_tags(lemmas) and _BETWEEN_FEATURES.search(lemmas[0] + forms[0]):
        return False  # Two columns of tags are alike too, in reinflection.
    # In the user's own style, or among words in capitals, only the forms show which is which.
    lead = likeness(lemmas, forms) - likeness(lemmas, tags)
    return lead > ALIKE / 2 and holds_tags(tags, lemmas)


def _fits_reinflection(rows: pd.DataFrame) -> bool:
    before, sources, after = rows.source_tags.tolist(), rows.source.tolist(), rows.tags.tolist()
    if mostly_tags(before) and mostly_tags(after) and not mostly_tags(sources):
        return likeness(before, sources) < ALIKE
    if "form" not in rows or before == after:
        return False
    known = set(before)  # Tags in the user's own style, if both columns draw on one stock.
    is_shared = 2 * sum(tags in known for tags in after) > len(after)
    return is_shared and likeness(sources, rows.form.tolist()) > ALIKE


_NO_VALUE = (*NOT_AVAILABLE, "?", "-")
FEATURE_ROLES = [
    Role("gender", ["genus", "grammatical gender"], missing=_NO_VALUE),
    Role("animacy", missing=_NO_VALUE),
    Role(
        "inflection_class",
        ["inflectional class"],
        loose=["declension", "conjugation", "declension class", "conjugation class", "class"],
        missing=_NO_VALUE,
    ),
    Role("noun_class", missing=_NO_VALUE),
    Role("transitivity", missing=_NO_VALUE),
    Role("part_of_speech", ["pos", "word class"], missing=_NO_VALUE),
]
_LEMMA_HEADINGS = ["lemmas", "lexeme", "lexeme id", "headword", "citation form"]
_FORM = Role(
    "form",
    ["forms", "inflected", "inflected form", "inflection", "wordform", "prediction"],
    loose=["orth_form", "phon_form", "word", "target"],
)

# A row for each cell: UniMorph, the SIGMORPHON shared tasks, and the forms table of Paralex.
LONG = Kind(
    "a table of inflected forms",
    roles=[
        Role("lemma", loose=[*_LEMMA_HEADINGS, "stem", "root", "base"]),
        Role("tags", ["tag", "features", "feats", "msd", "unimorph"], loose=["cell", "gloss"]),
        _FORM,
        Role("source", ["source form"]),
        Role("source_tags"),
        Role(
            "frequency",
            ["freq", "token frequency"],
            loose=["count", "tokens"],
            missing=NOT_AVAILABLE,
            suspects=r"(?!lemma|lexeme|log).*(freq|count(?!ry|able)|occurrence).*|n|weight",
        ),
        *FEATURE_ROLES,
        Role("rank"),
        Role("probability"),
    ],
    needs=[["lemma", "tags"], ["source", "tags"]],
    layouts=[
        Layout(["lemma", "tags"], _fits_inflection),
        Layout(["source_tags", "source", "tags"], _fits_reinflection),
        Layout(["source_tags", "source", "tags", "form"], _fits_reinflection),
        *(
            Layout([*order, *[""] * more], _fits_inflection)
            for order in (["lemma", "tags", "form"], ["lemma", "form", "tags"])
            for more in range(_WIDEST - len(order) + 1)
        ),
    ],
    keeps_others=True,
)

# A row for each lexeme, and a column for each cell. It may do without a column of lemmas.
WIDE = Kind(
    "a table of paradigms",
    roles=[
        Role(
            "lemma",
            loose=[*_LEMMA_HEADINGS, "stem", "root", "base", "word", "noun", "verb", "adjective"],
        ),
        *FEATURE_ROLES,
    ],
    needs=[[]],
    keeps_others=True,
)

# The lexemes table of Paralex.
LEXEMES = Kind(
    "a table of lexemes", [Role("lexeme_id"), *FEATURE_ROLES], [["lexeme_id"]], keeps_others=True
)

WORDS = Kind("a list of words", [_FORM, Role("lemma", ["lexeme"])], [["form"]], keeps_others=True)


def with_own_features(kind: Kind, table: Table, columns: Columns) -> Kind:
    """The kind, with a role for each feature that the user names as in `lemma:tone`."""
    headings = [*(columns or {}), *(cell for row in table.rows[:TITLE_ROWS] for cell in row)]
    own = dict.fromkeys(text.casefold() for text in headings if text.casefold().startswith(OWN))
    return replace(kind, roles=[*kind.roles, *(Role(name, missing=_NO_VALUE) for name in own)])
