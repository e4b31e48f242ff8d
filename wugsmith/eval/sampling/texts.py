"""Measures of texts that say something of a language's morphology (Samardžić et al. 2024)."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd
import regex

from wugsmith import limits
from wugsmith.errors import InputError, quote

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d]*(?:['’-][\p{L}\p{M}]+)*")
_GRAPHEME = regex.compile(r"\X")
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Yi}\p{Tibetan}\p{Javanese}\p{Balinese}\p{Line_Break=SA}]"
)
_SIZE = 10_000


def describe(
    texts: Mapping[str, str] | pd.DataFrame,
    by: str | Sequence[str] = (),
    size: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Measure word length in graphemes, type-token ratio, and unigram entropy in bits.

    Args:
        texts: Texts by language, or a table with `language`, `text` and the columns in `by`.
        by: Columns, such as a genre, whose values are measured apart.
        size: The measures depend on length, so each text gives one run of so many words: by default
            as many as the shortest has, and at most 10,000.
        seed: The same seed gives the same result.

    Returns:
        A row for each text, with `word_length`, `ttr` and `entropy`.

    Raises:
        InputError: A column is missing, or a text is shorter than `size`.
    """
    if not isinstance(texts, pd.DataFrame):
        texts = pd.DataFrame({"language": list(texts), "text": list(texts.values())})
    keys = list(dict.fromkeys(["language", *([by] if isinstance(by, str) else by)]))
    if lacking := [column for column in (*keys, "text") if column not in texts]:
        raise InputError(f"the table has no column named {lacking[0]!r}")
    if "text" in keys or not all(isinstance(text, str) for text in texts.text):
        raise InputError("the column 'text' must hold a text in each row, and cannot be grouped by")
    table = texts.groupby(keys, sort=False, dropna=False).text.agg("\n".join).reset_index()
    words = [
        _WORD.findall(normalize("NFC", text).replace("\xad", "")) for text in table.pop("text")
    ]
    table["words"], table["marks_words"] = list(map(len, words)), list(map(_marks_words, words))
    if len(unspaced := table.language[~table.marks_words].unique()):
        warnings.warn(
            f"the script does not mark words in {', '.join(unspaced)}; put spaces between them",
            stacklevel=2,
        )
    usable = table[table.marks_words]
    size = int(min([_SIZE, *usable.words[usable.words > 0]])) if size is None else size
    if size < 1:
        raise InputError(f"the size of a sample must be 1 or more, not {size}")
    if len(short := usable[usable.words < size]):
        name, count = short[["language", "words"]].iloc[0]
        raise InputError(f"{quote(name)} has {count:,} words, and the sample needs {size:,}")
    # Each text has the seed to itself, so that its figures do not depend on the others' order.
    rows = [_measures(words[n], size, limits.check_seed(seed)) for n in usable.index]
    return table.join(pd.DataFrame(rows, usable.index, ["sample", "word_length", "ttr", "entropy"]))


def _marks_words(words: list[str]) -> bool:
    """A script without spaces can still have been segmented, and then its words are short."""
    text, count = "".join(words[:_SIZE]), len(words[:_SIZE])
    if 2 * len(_UNSPACED.findall(text)) <= len(text):
        return True
    longest = 3 if regex.search(r"\p{Han}", text) else 5
    return len(_GRAPHEME.findall(text)) < longest * count and not regex.search(r"\p{Tibetan}", text)


def _measures(words: list[str], size: int, seed: int) -> tuple[int, float, float, float]:
    start = np.random.default_rng(seed).integers(len(words) - size + 1)
    sample = words[start : start + size]
    shares = np.array(list(Counter(map(str.casefold, sample)).values())) / size
    length = sum(len(_GRAPHEME.findall(word)) for word in sample) / size
    return size, length, len(shares) / size, float(-shares @ np.log2(shares)) + 0
