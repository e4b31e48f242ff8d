"""The Korean files of SIGMORPHON 2023, part 2: a wug test, two corpora and a dictionary.

A response is five features, each 0, 1 or missing. `OptionChosen` and `Production_R` are the
response too, and `knowledge` is the speaker's own rating of the word, so none of them is read.
"""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import Literal

import pandas as pd

from wugsmith.data.files.table import StrPath, Table, read_table
from wugsmith.data.korean.notation import GLIDES, VOWELS, Notation, spell, to_segments
from wugsmith.errors import InputError, quote

FEATURES = ("Tensification", "Nasalization", "L_deletion", "C_deletion", "Lateralization")

_ALIASES = {
    "stem": ["stem_romanization"],
    "suffix": ["affix_romanization", "affix"],
    "word": ["word_romanization"],
    "morphology": ["morphology_r"],
    "juncture": ["ur"],
    "speaker": ["exp_subject_id"],
    "frequency": [],
    "count": ["n"],
    "cluster": ["finalcc"],
    "preference": ["languagepreference"],
    "age": ["agestartedspeaking"],
    "Tensification": ["tensify"],
    "Nasalization": ["nasalize", "nasalisation"],
    "L_deletion": ["simplify_delete_lateral"],
    "C_deletion": ["simplify_delete_obstruent"],
    "Lateralization": ["lateralize", "lateralisation"],
}
_HEADINGS = {
    name.casefold().replace("_", joint): column
    for column, aliases in _ALIASES.items()
    for name in [column, *aliases]
    for joint in ["_", " ", "-", ".", ""]
}
_MISSING = ("", "na", "n/a", "#n/a", "nan")
_VALUES = dict.fromkeys(_MISSING, math.nan) | {
    **dict.fromkeys(["1", "1.0", "1,0", "yes", "true"], 1.0),
    **dict.fromkeys(["0", "0.0", "0,0", "no", "false"], 0.0),
}
_CONSONANT = f"[^{spell(VOWELS + GLIDES)}]"


def read_items(
    path: StrPath, notation: Notation = "romanisation", encoding: str = "utf-8"
) -> pd.DataFrame:
    """Words to predict. Columns: word as written, then stem and suffix in the romanisation."""
    table = read_table(path, encoding)
    return _words(table, _records(table), notation)


def read_responses(
    path: StrPath, notation: Notation = "romanisation", encoding: str = "utf-8"
) -> pd.DataFrame:
    """An experiment or a corpus: `read_items`' columns, speaker, frequency, count and FEATURES.

    Responses with no features at all are left out, and counted in `attrs["set_aside"]`.
    """
    table = read_table(path, encoding)
    rows = _records(table)
    if not rows.columns.isin(FEATURES).any():
        raise InputError(f"{path}: there are no responses: no column of {', '.join(FEATURES)}")
    responses = _words(table, rows, notation)
    for column in ("speaker", "frequency"):
        cells = rows[column] if column in rows else pd.Series("", rows.index)
        responses[column] = cells.mask(cells.str.casefold().isin(_MISSING), "")
    responses["frequency"] = responses["frequency"].str.casefold()
    responses["count"] = _counts(table, rows["count"]) if "count" in rows else 1.0
    for feature in FEATURES:
        cells = rows[feature].str.casefold() if feature in rows else pd.Series("", rows.index)
        for line, cell in cells[~cells.isin(_VALUES)].items():
            raise table.error(line, f"{feature} is {quote(cell)}; expected 0, 1 or NA")
        responses[feature] = cells.map(_VALUES).astype(float)
    is_empty = responses[list(FEATURES)].isna().all(axis=1)
    if is_empty.all():
        raise InputError(f"{path}: no response has any feature")
    responses = responses[~is_empty]
    responses.attrs["set_aside"] = int(is_empty.sum())
    return responses


def read_dictionary(
    path: StrPath, notation: Notation = "romanisation", encoding: str = "utf-8"
) -> pd.DataFrame:
    """Columns: stem, frequency. The frequencies of homophones are added."""
    table = read_table(path, encoding)
    rows = table.records(_HEADINGS, ["morphology", "frequency"])
    romanise = _romaniser(table, notation)
    stems = [romanise(cell, line) for line, cell in rows["morphology"].items()]
    entries = pd.DataFrame({"stem": stems, "frequency": _counts(table, rows["frequency"])})
    return entries.groupby("stem", as_index=False, sort=False).sum()


def read_backgrounds(path: StrPath, encoding: str = "utf-8") -> pd.DataFrame:
    """Columns: speaker, preference (for Korean, 1 to 7), and age on starting to speak it."""
    table = read_table(path, encoding)
    rows = table.records(_HEADINGS, ["speaker", "preference"])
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
    path: StrPath, encoding: str = "utf-8"
) -> Literal["dictionary", "backgrounds", "responses"]:
    table = read_table(path, encoding)
    if any(table.find_header(_HEADINGS, [feature]) is not None for feature in FEATURES):
        return "responses"
    if table.find_header(_HEADINGS, ["morphology", "frequency"]) is not None:
        return "dictionary"
    has_preference = table.find_header(_HEADINGS, ["speaker", "preference"]) is not None
    return "backgrounds" if has_preference else "responses"


def _records(table: Table) -> pd.DataFrame:
    for required in (["stem", "suffix"], ["morphology"], ["word"]):
        if table.find_header(_HEADINGS, required) is not None:
            return table.records(_HEADINGS, required)
    raise table.error(table.lines[0], "expected a header with stem and suffix, or with word")


def _counts(table: Table, cells: pd.Series) -> list[float]:
    counts = [table.number(cell, line) for line, cell in cells.items()]
    if min(counts) < 0:
        raise table.error(cells.index[counts.index(min(counts))], "a count cannot be negative")
    return counts


def _romaniser(table: Table, notation: Notation) -> Callable[[str, int], str]:
    spelled = cache(lambda text: spell(to_segments(text, notation)))

    def romanise(text: str, line: int) -> str:
        try:
            return spelled(text)
        except InputError as error:
            raise table.error(line, error) from None

    return romanise


def _words(table: Table, rows: pd.DataFrame, notation: Notation) -> pd.DataFrame:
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
        words.append((word or stem + suffix, romanise(stem, line), romanise(suffix, line)))
        if not re.search(f"[{spell(VOWELS)}][yw]?{_CONSONANT}{{0,2}}$", words[-1][1]):
            raise table.error(
                line, f"the stem {quote(stem)} must end in a vowel and at most two consonants"
            )
    return pd.DataFrame(words, rows.index, ["word", "stem", "suffix"])


def _split(word: str, juncture: str) -> tuple[str, str]:
    """A corpus word that lacks its hyphen. The annotated juncture, as `lk-t`, is at times wrong."""
    coda, _, onset = map(re.escape, juncture.replace(" ", "").partition("-"))
    annotated = [f"{coda}(?={onset})", f"{coda}(?={_CONSONANT})"] if coda else []
    for pattern in [*annotated, "l[kpmTPh](?=.)", f"{_CONSONANT}(?={_CONSONANT})"]:
        if found := re.search(pattern, word):
            return word[: found.end()], word[found.end() :]
    return "", ""
