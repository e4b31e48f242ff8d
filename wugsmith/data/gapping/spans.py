"""Sentences with gapping, as a table in the layout of AGRR-2019 (Ponomareva et al. 2019).

In "Ann likes tea, and Bo coffee", the gap V stands before *coffee* and its antecedent cV is
*likes*. The remnants R1 and R2 are *Bo* and *coffee*; their correlates cR1 and cR2, *Ann* and
*tea*. A cell holds spans `start:end`, in characters of the text, one for each gap.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from wugsmith import limits
from wugsmith.errors import InputError, in_row, quote

ELEMENTS = ("cV", "cR1", "cR2", "V", "R1", "R2")
COLUMNS = ("text", "class", *ELEMENTS)


class Span(NamedTuple):
    start: int
    end: int
    element: str


def spans_of(row: Mapping[Any, Any], elements: Iterable[str] = ELEMENTS) -> list[Span]:
    """A row's spans, from left to right."""
    spans, length = [], len(row["text"])
    # A span may take in a final stop that was removed later, as one in the official test set does.
    furthest = length + row["text"][-1:].isalnum()
    for element in elements:
        for written in row[element].split():
            if not re.fullmatch(r"[0-9]{1,9}:[0-9]{1,9}", written):
                raise InputError(f"{element} must be start:end, not {quote(written)}")
            start, end = map(int, written.split(":"))
            if start > min(end, length) or end > furthest:
                raise InputError(
                    f"the span {written} of {element} is not within its sentence, "
                    f"which has {length} characters"
                )
            spans.append(Span(start, end, element))
    return sorted(spans)


def cells_of(spans: Iterable[Span]) -> dict[str, str]:
    ordered = sorted(spans)
    return {
        element: " ".join(f"{start}:{end}" for start, end, own in ordered if own == element)
        for element in ELEMENTS
    }


def as_sentences(
    rows: pd.DataFrame | Iterable[str] | str,
    labelled: bool = False,
    error: Callable[[Hashable, object], InputError] = in_row,
) -> pd.DataFrame:
    """A checked table. Only if it is `labelled` does it keep its classes and spans."""
    if not isinstance(rows, pd.DataFrame):
        rows = pd.DataFrame({"text": [rows] if isinstance(rows, str) else list(rows)})
    if missing := [name for name in COLUMNS[: 1 + labelled] if name not in rows]:
        raise InputError(f"the table has no column named {missing[0]!r}")
    table = rows.reindex(columns=COLUMNS if labelled else ["text"]).astype(object).fillna("")
    if labelled:
        table["class"] = table["class"].replace({"0.0": "0", "1.0": "1"})
    for label, row in zip(table.index, table.to_dict("records"), strict=True):
        try:
            _check_text(row["text"])
            if labelled:
                _check_labels(row)
        except InputError as cause:
            raise error(label, cause) from None
    return table.astype(dict.fromkeys(table, "str") | ({"class": int} if labelled else {}))


def _check_text(text: object) -> None:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"expected a sentence, found {quote(text)}")
    if len(text) > limits.SENTENCE_LENGTH:
        raise InputError(
            f"the sentence has {len(text):,} characters, past the limit of "
            f"{limits.SENTENCE_LENGTH:,}; put each sentence on a line of its own"
        )


def _check_labels(row: Mapping[Any, Any]) -> None:
    if row["class"] not in (0, 1, "0", "1"):
        raise InputError(f"the class must be 0 or 1, not {quote(row['class'])}")
    for element in ELEMENTS:
        if not isinstance(row[element], str):
            raise InputError(f"{element} must be start:end, not {quote(row[element])}")
    spans_of(row)
