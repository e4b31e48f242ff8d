"""Word lists: a row for each word, with its language and its cognate set, as in LingPy and CLDF."""

from collections.abc import Iterator
from unicodedata import normalize

import pandas as pd
import regex

from wugsmith.data.cognates.cldf import Dataset
from wugsmith.data.cognates.layout import CognateFile, Entry, has_word, note_unclassed, set_id
from wugsmith.data.cognates.sets import MISSING_WORDS, segmentation_of
from wugsmith.data.files.notes import note
from wugsmith.data.files.roles import Columns, Kind, Match, Role, heading_key, without_missing
from wugsmith.data.files.table import Table
from wugsmith.errors import InputError, quote

# Under these headings each morpheme has an id of its own. The finest judgements come first.
_BY_MORPHEME = ("crossids", "cogids", "partialcognacy")
_BY_WORD = (
    *("cogid", "cognacy", "cognateset id", "cognate id", "cognate set", "cognate class"),
    *("cogset", "cognate", "cog"),
)
_LANGUAGE = ("doculect", "language id", "taxon", "taxa", "variety", "lect", "language name")
_FORM = ("tokens", "segments", "ipa", "form", "transcription", "value", "counterpart", "word")
WORD_LIST = Kind(
    "a word list",
    roles=[
        Role("id"),
        Role("language", loose=_LANGUAGE),
        Role("words", loose=_FORM),
        Role("cognates", loose=[*_BY_MORPHEME, *_BY_WORD]),
        Role("concept", loose=["parameter id", "gloss", "meaning"]),
    ],
    needs=[["language", "words"], ["language", "cognates"]],
)
_BOUNDARY = regex.compile("[+_]")  # Between morphemes, and between words.
_BETWEEN_IDS = regex.compile(r"[\s,;]+")
_BLOCK = regex.compile(r"<(\w+)[^<>]*>")


def without_comments(table: Table) -> Table:
    """Leave out LingPy's comments, its `@` lines, and blocks such as `<scorer>` … `</scorer>`."""
    kept, closing = [], None
    for position, row in enumerate(table.rows):
        if closing:
            closing = None if row[0].startswith(closing) else closing
        elif len(row) == 1 and (block := _BLOCK.fullmatch(row[0])):
            closing = f"</{block[1]}"
        elif not row[0].startswith(("#", "@")) or "language" in map(WORD_LIST.role_of, row):
            kept.append(position)
    return table.select(kept)


def read_word_list(table: Table, columns: Columns, cldf: Dataset | None) -> CognateFile:
    """One set for each cognate id. `cldf` is the data set whose table of forms this is, if any."""
    match = WORD_LIST.read(table, {**(cldf.columns(table) if cldf else {}), **(columns or {})})
    words = match.rows.copy()
    if cldf:
        words = cldf.without_nulls(words, match.headings)
    if "words" not in words:
        raise InputError(f"{table.name}: a word list needs TOKENS, Segments, IPA or Form")
    for line in words.index[words.language == ""]:
        raise table.error(line, "the language is empty")
    if cldf:
        words["language"] = cldf.language_names(words.language)
    words["language"] = _spelled_alike(match, words.language)
    if taken := {"id", "language"}.intersection(words.language):
        raise InputError(f"{table.name}: a language cannot be called {min(taken)!r}; rename it")
    words["words"] = _sounds(match, words.words)

    if cldf and cldf.cognates and "id" in words and "cognates" not in (columns or {}):
        entries = list(cldf.entries(words, match.places["words"]))
    elif "cognates" in words:
        entries = list(_entries(match, words))
    else:
        raise InputError(
            f"{table.name}: a word list needs cognate sets, under COGID, COGIDS or Cognacy, or in "
            "a cognates.csv beside it. If all words for one concept are cognate, name the "
            "concepts' column with --column cognates=HEADING"
        )
    classed = {entry.line for entry in entries}
    rest = words.words[~words.index.isin(classed)]
    note_unclassed(match, sum(has_word(match, text, line) for line, text in rest.items()))
    if "concept" in words:
        entries = _within_concepts(match, entries, words.concept.to_dict())
    return CognateFile.of(match, entries, sorted(set(words.language)))


def _spelled_alike(match: Match, languages: pd.Series) -> pd.Series:
    """Names that differ only in capitals, encoding or a full stop are one, spelled as most are."""
    usual: dict[str, str] = {}
    spellings = {
        name: usual.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)
        for name in languages.value_counts().index
    }
    for name, spelling in spellings.items():
        if name != spelling:
            note(f"{match.table.name}: reading the language {quote(name)} as {quote(spelling)}")
    return languages.map(spellings)


def _sounds(match: Match, words: pd.Series) -> pd.Series:
    """In LingPy's tokens, `á/a` is the source's spelling and the sound that it stands for."""
    words = without_missing(match.table, words, MISSING_WORDS)
    if segmentation_of(set(words)).separator != " ":
        return words
    return words.map(lambda word: " ".join(regex.sub(r"[^\s/]+/", "", word).split()))


def _entries(match: Match, words: pd.DataFrame) -> Iterator[Entry]:
    is_by_morpheme = heading_key(match.headings.get("cognates", "")) in _BY_MORPHEME
    is_concept = WORD_LIST.role_of(match.headings.get("cognates", "")) == "concept"
    for line, language, word, cell in words[["language", "words", "cognates"]].itertuples():
        ids = list(filter(None, _BETWEEN_IDS.split(cell)))
        # A name with a space in it, such as `hand 1`, is one id.
        if is_concept or not (is_by_morpheme or "," in cell or all(map(_is_number, ids))):
            ids = [cell]
        pieces = [piece.strip(" .") for piece in _BOUNDARY.split(word)]
        morphemes = list(filter(None, pieces))
        if len(ids) > 1 and len(ids) in (len(morphemes), len(pieces)):
            parts = morphemes if len(ids) == len(morphemes) else pieces
        elif (
            is_by_morpheme
            and any(map(set_id, ids))
            and len(ids) != len(morphemes)
            and has_word(match, word, line)
        ):
            raise match.table.error(line, f"{len(morphemes)} morphemes have {len(ids)} cognate ids")
        else:  # The whole word is in each of its sets.
            parts = [word.strip("+_ ")] * len(ids)
        for text, part in zip(ids, parts, strict=True):
            if number := set_id(text):
                yield Entry(number, language, part, line, match.places["words"])


def _is_number(text: str) -> bool:
    return text.removeprefix("-").removesuffix(".0").isdecimal()


def _within_concepts(match: Match, entries: list[Entry], concepts: dict[int, str]) -> list[Entry]:
    """Where there are far fewer ids than concepts, each concept numbers its classes anew."""
    ids = {entry.set_id for entry in entries}
    pairs = {(concepts[entry.line], entry.set_id) for entry in entries}
    if len(ids) >= len({concept for concept, _ in pairs}) or 2 * len(ids) > len(pairs):
        return entries
    note(f"{match.table.name}: the same cognate ids recur, so they count within each concept")
    return [entry._replace(set_id=f"{concepts[entry.line]}-{entry.set_id}") for entry in entries]
