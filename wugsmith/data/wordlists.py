"""Lists of words: a word a line, or a table with counts or ratings."""

import numpy as np
import pandas as pd

from wugsmith.data.files.roles import NOT_AVAILABLE, Columns, Kind, Layout, Role
from wugsmith.data.files.table import Source

_TOTAL = r"(?i:(grand )?totals?|sum):?"
_NUMBER = r"-?[\d.,' ]+(e[+-]?\d+)?"


def _has_counts(rows: pd.DataFrame) -> bool:
    """A stray cell among counts must be refused, and not make the whole column labels."""
    cells = rows["count"][rows["count"] != ""]
    return bool(cells.str.fullmatch(_NUMBER).mean() >= 0.5)


_WORD = Role("word", loose=["words", "form", "transcription", "ipa", "segments", "onset"])
_COUNT = Role(
    "count",
    loose=["counts", "frequency", "freq", "type frequency"],
    suspects=r".*(freq|count|token|occurrence).*|n",
)
_RATING = Role("rating", loose=["ratings", "mean rating"], missing=NOT_AVAILABLE)

WORD_LIST = Kind(
    "a word list",
    roles=[_WORD, _COUNT, _RATING],
    needs=[["word"]],
    layouts=[Layout(["word"]), Layout(["word", "count"], _has_counts)],
)
# The UCLA learner's testing data may have a note beside each word.
TEST_WORDS = Kind(
    "a list of words to score",
    roles=[_WORD, Role("label")],
    needs=[["word"]],
    layouts=[Layout(["word"]), Layout(["word", "label"])],
    keeps_others=True,
)


def read_words(path: Source, encoding: str = "utf-8", *, columns: Columns = None) -> pd.DataFrame:
    """Read a word a line, perhaps with its count, or a table with the column `word`.

    The learning data of the UCLA Phonotactic Learner are read as they are: segments with spaces
    between them, and then perhaps a tab and a count.

    Args:
        path: A file or a DataFrame.
        encoding: Of a text file without a byte-order mark.
        columns: Headings for the roles `word`, `count` and `rating`.

    Returns:
        `word`, and `count` and `rating` if the table has them, indexed by line.

    Raises:
        InputError: If a word or a number is missing or faulty, or if a column under another
            heading may hold the counts.
    """
    found = WORD_LIST.read(path, columns, encoding)
    rows = found.rows
    for line in rows.index[rows["word"] == ""]:
        raise found.table.error(line, "the word is missing")
    if "count" in rows:
        # In the UCLA layout, a word without a count occurs once.
        rows["count"] = found.counts("count", empty=1.0 if found.layout else None)
        is_sum = np.isclose(2 * rows["count"], rows["count"].sum())
        for line in rows.index[is_sum & rows["word"].str.fullmatch(_TOTAL)]:
            raise found.table.error(line, "this row is a total; remove it")
    if "rating" in rows:
        rows["rating"] = found.numbers("rating")
    return rows


def read_test_words(path: Source, encoding: str = "utf-8", columns: Columns = None) -> pd.DataFrame:
    """The column `word` of any list, indexed by line. No other column can change a score."""
    found = TEST_WORDS.read(path, columns, encoding)
    for line in found.rows.index[found.rows["word"] == ""]:
        raise found.table.error(line, "the word is missing")
    return found.rows[["word"]]
