"""The Korean files of SIGMORPHON 2023, part 2: a wug test, two corpora and a dictionary.

A response is five features, each 0, 1 or missing. `OptionChosen` and `Production_R` are the
response too, and `knowledge` is the speaker's own rating of the word, so none of them is read.
"""

import math
import re
from collections.abc import Callable, Container
from dataclasses import replace
from functools import cache
from typing import Literal
from unicodedata import normalize

import pandas as pd

from wugsmith.data.files.roles import NOT_AVAILABLE, Columns, Kind, Match, Role, ask, unheaded
from wugsmith.data.files.table import Source, Table, as_table
from wugsmith.data.korean.notation import GLIDES, VOWELS, Notation, is_hangul, spell, to_segments
from wugsmith.errors import InputError, quote

FEATURES = ("Tensification", "Nasalization", "L_deletion", "C_deletion", "Lateralization")
# What a stem may be, with the other names of each. `verb` covers regular adjectives too.
CLASSES = {
    "verb": ["", "na", "v", "regular", "regular verb", "adjective", "vv", "va", "동사"],
    "noun": ["n", "nng", "nnp", "명사"],
    "irregular": ["irregular verb", "irregular adjective", "irr", "불규칙"],
}
_CLASS_OF = {name: own for own, names in CLASSES.items() for name in (own, *names)}
# The task's own columns that say nothing more, or that give the response away.
_TASKS_OTHERS = {
    *("...1", "Trial_Nr", "Trial_Id", "OptionChosen", "TargetWord", "knowledge", "StemType"),
    *("AffixInitialSegment", "JunctureType", "Production_R", "Production_H", "Morphology_H"),
    *("SR", "Type", "type", "finalCC", "Notes", "notes", "Exp_Subject_Id", "Frequency"),
}

_STEM_IN_WORD = Role("morphology", ["morphology_r"])
_WORD_ROLES = [
    Role("stem", ["stem_romanization"]),
    Role("suffix", ["affix_romanization", "affix"]),
    Role("word", ["word_romanization"]),
    _STEM_IN_WORD,
    Role("juncture", ["ur"]),
    Role(
        "class",
        ["word class", "stem class"],
        loose=["pos", "part of speech", "품사"],
        suspects=r"(is)?(noun|irregular)",
    ),
]
_WORDS = [["stem", "suffix"], ["morphology"], ["word"]]
_SPEAKER = Role(
    "speaker",
    ["exp_subject_id"],
    loose=[
        f"{person}{label}"
        for person in ("speaker", "participant", "subject", "subj", "informant", "consultant")
        for label in (" id", " number", " no", " code", "")
    ],
    missing=NOT_AVAILABLE,
    suspects=r".*(speaker|participant|subj|informant|respondent|worker).*|[ps]id|ppt?|spkr?",
)
_FEATURE_ROLES = [
    Role("Tensification", ["tensify"]),
    Role("Nasalization", ["nasalize", "nasalisation"]),
    Role("L_deletion", ["simplify_delete_lateral"]),
    Role("C_deletion", ["simplify_delete_obstruent"]),
    Role("Lateralization", ["lateralize", "lateralisation"]),
]
_COUNT = Role(
    "count", ["counts"], loose=["n"], suspects=r"n?(tokens|responses|occurrences)|.+count"
)
ITEMS = Kind("a list of Korean words", _WORD_ROLES, _WORDS, keeps_others=True)
RESPONSES = Kind(
    "a table of responses",
    [*_WORD_ROLES, _SPEAKER, Role("frequency", loose=["freq"]), _COUNT, *_FEATURE_ROLES],
    _WORDS,
    keeps_others=True,
)
DICTIONARY = Kind(
    "a dictionary",
    [replace(_STEM_IN_WORD, loose=["stem"]), Role("frequency", loose=["freq"])],
    [["morphology", "frequency"]],
    keeps_others=True,
)
BACKGROUNDS = Kind(
    "a table of speakers",
    [_SPEAKER, Role("preference", ["language preference"]), Role("age", ["age started speaking"])],
    [["speaker", "preference"]],
)
_CODED = Kind("a table of responses", _FEATURE_ROLES, [[feature] for feature in FEATURES])

_MISSING = ("", "na", "n/a", "#n/a", "nan")
_VALUES = dict.fromkeys(_MISSING, math.nan) | {
    **dict.fromkeys(["1", "1.0", "1,0", "yes", "true"], 1.0),
    **dict.fromkeys(["0", "0.0", "0,0", "no", "false"], 0.0),
}
# Equal responses come from so many speakers on average, at least. Corpora have slips below this.
_REPEATED = 1.5
_CONSONANT = f"[^{spell(VOWELS + GLIDES)}]"


def read_items(
    path: Source,
    notation: Notation = "romanisation",
    encoding: str = "utf-8",
    *,
    columns: Columns = None,
) -> pd.DataFrame:
    """Read words to predict.

    Args:
        path: A file or DataFrame with `stem` and `suffix`, or with `word`, as in `nvlp-ta`.
        notation: Of words that are not in Hangul: `romanisation` or `ipa`.
        encoding: Of a text file without a byte-order mark.
        columns: Headings for the roles `stem`, `suffix`, `word` and `class`.

    Returns:
        Columns `word`, as written; `stem` and `suffix`, romanised unless they are in Hangul; and
        `class`, if the table says which stems are a `verb`, a `noun` or `irregular`.

    Raises:
        InputError: If a word cannot be read, or cannot be split into a stem and a suffix.
    """
    found = ITEMS.read(path, columns, encoding)
    words = _words(found.table, found.rows, notation, keeps_hangul=True)
    _note_unused(found)
    return words


def read_responses(
    path: Source,
    notation: Notation = "romanisation",
    encoding: str = "utf-8",
    *,
    columns: Columns = None,
) -> pd.DataFrame:
    """Read an experiment or a corpus.

    Responses with no features at all are left out, and counted in `attrs["set_aside"]`.

    Args:
        path: A file or DataFrame of words, with a column of 0, 1 or NA for each coded feature.
        notation: Of words that are not in Hangul: `romanisation` or `ipa`.
        encoding: Of a text file without a byte-order mark.
        columns: Headings for roles such as `speaker` and `count`. With `{"speaker": ""}`, the
            table is a corpus, whatever its other columns hold.

    Returns:
        The columns of `read_items`, then `speaker`, `frequency`, `count` and the five features.

    Raises:
        InputError: If a cell cannot be read, or an unnamed column may hold speakers or counts.
    """
    found = RESPONSES.read(path, columns, encoding)
    table, rows = found.table, found.rows
    if not rows.columns.isin(FEATURES).any():
        raise InputError(
            f"{table.name}: there are no responses: no column of {', '.join(FEATURES)}"
        )
    responses = _words(table, rows, notation)
    _check_unnamed(found, responses["stem"] + "-" + responses["suffix"], columns or {})
    _note_unused(found)
    for column in ("speaker", "frequency"):
        cells = rows[column] if column in rows else pd.Series("", rows.index)
        responses[column] = cells.mask(cells.str.casefold().isin(_MISSING), "")
    responses["speaker"] = _speakers(responses["speaker"])
    responses["frequency"] = responses["frequency"].str.casefold()
    responses["count"] = found.counts("count") if "count" in rows else 1.0
    for feature in FEATURES:
        cells = rows[feature].str.casefold() if feature in rows else pd.Series("", rows.index)
        for line, cell in cells[~cells.isin(_VALUES)].items():
            raise table.error(line, f"{feature} is {quote(cell)}; expected 0, 1 or NA")
        responses[feature] = cells.map(_VALUES).astype(float)
    is_empty = responses[list(FEATURES)].isna().all(axis=1)
    if is_empty.all():
        raise InputError(f"{table.name}: no response has any feature")
    responses = responses[~is_empty]
    responses.attrs["set_aside"] = int(is_empty.sum())
    return responses


def class_of(cell: object) -> str:
    """One of `CLASSES`, given any of its names. No name at all means a regular verb."""
    name = "" if pd.isna(cell) else re.sub(r"[\s_-]+", " ", normalize("NFC", str(cell))).strip()
    if name.casefold() not in _CLASS_OF:
        raise InputError(f"the class is {quote(cell)}; expected verb, noun or irregular")
    return _CLASS_OF[name.casefold()]


def _note_unused(found: Match) -> None:
    """Of the task's own layouts, whose other columns are known, nothing needs saying."""
    is_tasks = {"Stem_romanization", "Morphology_R"} & set(found.headings.values())
    known = _TASKS_OTHERS | set(map(unheaded, found.other_places.values())) if is_tasks else set()
    found.note_unused([heading for heading in found.others if heading not in known])


def _check_unnamed(found: Match, words: pd.Series, chosen: Container[str]) -> None:
    """Without speakers a table is a corpus, which is fitted in another way. So be sure of it."""
    if "speaker" in found.rows or "speaker" in chosen:
        return
    coded = found.rows.filter(FEATURES).to_numpy().tolist()
    responses = [(word, *features) for word, features in zip(words, coded, strict=True)]
    shares = {}
    for heading, cells in found.others.items():
        # Speakers each say many words, mostly the same ones, and often in the same way. A column
        # that only describes the word or the response never differs between equal responses.
        pairs = len(set(zip(cells, words, strict=True)))
        differs = len(set(zip(cells, responses, strict=True))) >= _REPEATED * len(set(responses))
        if differs and (cells != "").all() and 2 * cells.nunique() <= pairs:
            shares[str(heading)] = pairs / (cells.nunique() * words.nunique())
    if shares:
        raise ask(found.table.name, max(shares, key=shares.__getitem__), "speaker")
    is_uncounted = "count" not in found.rows and "count" not in chosen
    if is_uncounted and "frequency" in found.rows and found.rows["frequency"].str.isdecimal().all():
        raise ask(found.table.name, found.headings["frequency"], "count")


def read_dictionary(
    path: Source,
    notation: Notation = "romanisation",
    encoding: str = "utf-8",
    *,
    columns: Columns = None,
) -> pd.DataFrame:
    """Read the frequencies of stems. Those of homophones are added.

    Args:
        path: A file or DataFrame with `stem` or `Morphology_R`, and `frequency`.
        notation: Of stems that are not in Hangul: `romanisation` or `ipa`.
        encoding: Of a text file without a byte-order mark.
        columns: Headings for the roles `morphology` and `frequency`.

    Returns:
        Columns `stem` and `frequency`.

    Raises:
        InputError: If a stem or a frequency cannot be read.
    """
    found = DICTIONARY.read(path, columns, encoding)
    rows, romanise = found.rows, _romaniser(found.table, notation)
    stems = [romanise(cell, line) for line, cell in rows["morphology"].items()]
    _note_unused(found)
    entries = pd.DataFrame({"stem": stems, "frequency": found.counts("frequency")})
    return entries.groupby("stem", as_index=False, sort=False).sum()


def read_backgrounds(
    path: Source, encoding: str = "utf-8", *, columns: Columns = None
) -> pd.DataFrame:
    """Read what is known of each speaker.

    Args:
        path: A file or DataFrame with a row for each speaker.
        encoding: Of a text file without a byte-order mark.
        columns: Headings for the roles `speaker`, `preference` and `age`.

    Returns:
        Columns `speaker`, `preference` (for Korean, 1 to 7), and `age` on starting to speak it.

    Raises:
        InputError: If a speaker is listed twice, or a number cannot be read.
    """
    found = BACKGROUNDS.read(path, columns, encoding)
    table, rows = found.table, found.rows
    rows["speaker"] = _speakers(rows["speaker"])
    for line in rows.index[rows["speaker"].duplicated()]:
        raise table.error(line, "this speaker is listed twice")
    numbers = {
        column: [
            math.nan if cell.casefold() in _MISSING else table.number(cell, line)
            for line, cell in rows[column].items()
        ]
        for column in rows.columns.intersection(["preference", "age"])
    }
    return rows[["speaker"]].assign(**numbers)


def kind_of(
    path: Source, encoding: str = "utf-8", columns: Columns = None
) -> Literal["dictionary", "backgrounds", "responses"]:
    """What a table holds, going by its header."""
    table = as_table(path, encoding)
    if _CODED.has_header(table, columns):
        return "responses"
    if DICTIONARY.has_header(table, columns):
        return "dictionary"
    return "backgrounds" if BACKGROUNDS.has_header(table, columns) else "responses"


def _speakers(cells: pd.Series) -> pd.Series:
    """pandas writes speaker 7 as 7.0, if any row has no speaker."""
    return cells.str.replace(r"^(\d+)[.,]0$", r"\1", regex=True)


def _romaniser(table: Table, notation: Notation) -> Callable[[str, int], str]:
    spelled = cache(lambda text: spell(to_segments(text, notation)))

    def romanise(text: str, line: int) -> str:
        try:
            return spelled(text)
        except InputError as error:
            raise table.error(line, error) from None

    return romanise


def _words(
    table: Table, rows: pd.DataFrame, notation: Notation, keeps_hangul: bool = False
) -> pd.DataFrame:
    romanise, words = _romaniser(table, notation), []
    cells = rows.reindex(
        columns=["stem", "suffix", "word", "morphology", "juncture"], fill_value=""
    )
    for line, (stem, suffix, word, morphology, juncture) in zip(
        rows.index, cells.to_numpy().tolist(), strict=True
    ):
        word = "" if word == "NA" else word
        if not stem and not suffix:
            word = morphology or word
            stem, _, suffix = word.replace("+", "-").rpartition("-")
            if not stem and morphology:
                stem, suffix = _split(romanise(word, line), juncture)
        if "NA" in (stem, suffix) or not stem.strip("-") or not suffix.strip("-"):
            raise table.error(line, "expected a stem and a suffix, or a word such as nvlp-ta")
        stem, suffix = stem.replace("-", ""), suffix.replace("-", "")
        morphemes = romanise(stem, line), romanise(suffix, line)
        if not re.search(f"[{spell(VOWELS)}][yw]?{_CONSONANT}{{0,2}}$", morphemes[0]):
            raise table.error(
                line, f"the stem {quote(stem)} must end in a vowel and at most two consonants"
            )
        if keeps_hangul and is_hangul(stem):
            morphemes = stem, suffix if is_hangul(suffix) else morphemes[1]
        words.append((word or stem + suffix, *morphemes))
    found = pd.DataFrame(words, rows.index, ["word", "stem", "suffix"])
    return found.assign(**{"class": _classes(table, rows["class"])}) if "class" in rows else found


def _classes(table: Table, cells: pd.Series) -> pd.Series:
    classes = {}
    for line, cell in cells.drop_duplicates().items():
        try:
            classes[cell] = class_of(cell)
        except InputError as error:
            raise table.error(line, error) from None
    return cells.map(classes)


def _split(word: str, juncture: str) -> tuple[str, str]:
    """A corpus word that lacks its hyphen. The annotated juncture, as `lk-t`, is at times wrong."""
    coda, _, onset = map(re.escape, juncture.replace(" ", "").partition("-"))
    annotated = [f"{coda}(?={onset})", f"{coda}(?={_CONSONANT})"] if coda else []
    for pattern in [*annotated, "l[kpmTPh](?=.)", f"{_CONSONANT}(?={_CONSONANT})"]:
        if found := re.search(pattern, word):
            return word[: found.end()], word[found.end() :]
    return "", ""
