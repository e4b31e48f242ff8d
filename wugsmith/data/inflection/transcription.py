"""From spelling to IPA with spaces between the segments."""

import logging
from collections.abc import Callable, Mapping
from typing import Literal
from unicodedata import normalize

import pandas as pd
import regex

from wugsmith.data.features import unknown
from wugsmith.data.files.notes import counted, listed, note
from wugsmith.data.files.roles import Columns, Kind, Layout, Role
from wugsmith.data.files.table import Source, as_table
from wugsmith.data.inflection.forms import check_cells
from wugsmith.data.segments import Segmentation
from wugsmith.errors import InputError, MissingExtraError, in_row, quote

BETWEEN_WORDS = "_"  # As in CLDF, since spaces part the segments.
_WORD_COLUMNS = ("lemma", "source", "form")
_ENCLOSED = regex.compile(r"/([^/]+)/|\[([^\]]+)\]")

_DICTIONARY = Kind(
    "a pronouncing dictionary",
    roles=[
        Role("spelling", ["orthography", "orth_form"], loose=["word", "form", "lemma"]),
        Role("ipa", ["pronunciation", "transcription", "phon_form", "phonemes", "segments"]),
    ],
    needs=[["spelling", "ipa"]],
    layouts=[Layout(["spelling", "ipa"])],
)


def read_pronunciations(
    path: Source, encoding: str = "utf-8", columns: Columns = None
) -> dict[str, str]:
    """Read a pronouncing dictionary: a row for each word, with its spelling and then its IPA.

    Args:
        path: A text file, a workbook or a DataFrame. The IPA may be between slashes or brackets.
        encoding: Of a text file without a byte-order mark.
        columns: Which column is which, where the headings do not say: `{"ipa": "Lautschrift"}`.

    Returns:
        From each word to its first pronunciation. A note names the words that have several.

    Raises:
        InputError: The layout is not clear, or a cell is empty or invalid.
    """
    table = as_table(path, encoding)
    rows = _DICTIONARY.read(_DICTIONARY.untitled(table, columns), columns).rows
    check_cells(rows, ["spelling", "ipa"], table.error)
    variants: dict[str, list[str]] = {}
    for word, cell in zip(rows.spelling.tolist(), rows.ipa.tolist(), strict=True):
        enclosed = ["".join(groups) for groups in _ENCLOSED.findall(cell)]
        variants.setdefault(normalize("NFC", word), []).extend(enclosed or cell.split(","))
    if several := [word for word, own in variants.items() if len(set(own)) > 1]:
        note(f"{table.name}: using the first of several pronunciations for {listed(several)}")
    return {word: own[0].strip() for word, own in variants.items()}


def transcribe(
    table: pd.DataFrame,
    epitran: str | None = None,
    dictionary: Mapping[str, str] | None = None,
    missing: Literal["refuse", "drop"] = "refuse",
) -> pd.DataFrame:
    """Put the words of a table into IPA, with spaces between the segments.

    Args:
        table: With any of the columns `lemma`, `source` and `form`. If its words have spaces
            between their segments already, it is returned as it is.
        epitran: Epitran's code for the language and its script, such as `spa-Latn`. This needs
            the extra `epitran`.
        dictionary: From spelling to IPA, as `read_pronunciations` gives. It comes before Epitran.
        missing: What to do about a row with a word that has no pronunciation: `"refuse"` the
            table, or `"drop"` the row with a note.

    Returns:
        The table with those columns transcribed. `_` stands between the words of a phrase.

    Raises:
        InputError: Neither source is given, Epitran lacks the language or is not installed, or a
            word has no pronunciation.
    """
    if epitran is None and dictionary is None:
        raise InputError("to transcribe, give an Epitran code or a pronouncing dictionary")
    if missing not in ("refuse", "drop"):
        raise InputError(f"missing must be 'refuse' or 'drop', not {quote(missing)}")
    columns = [name for name in _WORD_COLUMNS if name in table]
    if not columns:
        raise InputError(f"the table has none of the columns {', '.join(_WORD_COLUMNS)}")
    check_cells(table, columns, in_row)
    words = list(dict.fromkeys(word for name in columns for word in table[name].tolist()))
    if Segmentation.of(words).separator == " ":
        return table
    sources = [_look_up(dictionary)] if dictionary else []
    sources += [_by_epitran(epitran)] if epitran else []
    ipa = {word: " ".join(_segments(normalize("NFC", word), sources)) for word in words}
    transcribed = table.assign(**{name: table[name].map(ipa) for name in columns})

    if lacking := [word for word in words if not ipa[word]]:
        is_whole = (transcribed[columns] != "").all(axis=1)
        cause = f"there is no pronunciation of {listed(lacking)}"
        if missing == "refuse" or not is_whole.any():
            raise InputError(f"{cause}; add them to the dictionary")
        note(f"leaving out {counted(int((~is_whole).sum()), 'row')}, as {cause}")
        transcribed = transcribed[is_whole]
    segments = {segment for text in ipa.values() for segment in text.split()} - {BETWEEN_WORDS}
    if strange := sorted(filter(unknown, segments)):
        note(f"the transcriptions hold symbols that are not IPA: {listed(strange)}")
    return transcribed


Pronouncer = Callable[[str], list[str]]  # From a word to its segments; none if it is not known.


def _segments(text: str, sources: list[Pronouncer]) -> list[str]:
    """A phrase that no source has whole is transcribed word by word."""
    if whole := next(filter(None, (source(text) for source in sources)), None):
        return whole
    words = [_segments(word, sources) for word in text.split()] if " " in text else [[]]
    return [s for word in words for s in (BETWEEN_WORDS, *word)][1:] if all(words) else []


def _look_up(dictionary: Mapping[str, str]) -> Pronouncer:
    segmentation = Segmentation.of(dictionary.values())
    exact = {normalize("NFC", word): ipa for word, ipa in dictionary.items()}
    folded = {word.casefold(): ipa for word, ipa in reversed(exact.items())}

    def pronounce(word: str) -> list[str]:
        return _split(exact.get(word) or folded.get(word.casefold(), ""), segmentation)

    return pronounce


def _by_epitran(code: str) -> Pronouncer:
    try:
        import epitran
    except ModuleNotFoundError as error:
        raise MissingExtraError("epitran", error.name) from None
    logging.getLogger("epitran").setLevel(logging.ERROR)
    try:
        converter = epitran.Epitran(code)
    except epitran.exceptions.DatafileError:
        advice = "give a language and a script, as in spa-Latn"
        raise InputError(f"Epitran has no rules for {quote(code)}; {advice}") from None

    def pronounce(word: str) -> list[str]:
        # Epitran's rules take the ends of the text for those of a word.
        return [] if " " in word else _split(converter.transliterate(word), Segmentation())

    return pronounce


def _split(ipa: str, segmentation: Segmentation) -> list[str]:
    segments = segmentation.split(normalize("NFC", ipa))
    return [BETWEEN_WORDS if segment == " " else segment for segment in segments]
