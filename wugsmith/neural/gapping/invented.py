"""More sentences to learn from, made from those whose gaps are marked."""

import re

import pandas as pd

from wugsmith.data.gapping.markup import filled
from wugsmith.data.gapping.spans import Span, cells_of, spans_of


def invented(sentences: pd.DataFrame) -> pd.DataFrame:
    """Each sentence with its verb put back, and with its gaps but without their dashes."""
    rows = []
    for row in sentences[sentences["class"] == 1].to_dict("records"):
        text, spans = row["text"], spans_of(row)
        if (whole := filled(text, spans, "{}")) != text:
            rows.append({"text": whole, "class": 0, **cells_of([])})
        for gap in [span.start for span in reversed(spans) if span.element == "V"]:
            if dash := re.search(r"(?<=\w) [-–—] $", text[:gap]):
                text = text[: dash.start()] + text[gap - 1 :]
                spans = [_moved(span, gap, -2) for span in spans]
        if text != row["text"]:
            rows.append({"text": text, "class": 1, **cells_of(spans)})
    return pd.DataFrame(rows, columns=sentences.columns)


def _moved(span: Span, since: int, by: int) -> Span:
    start, end = (at + by * (at >= since) for at in (span.start, span.end))
    return Span(start, end, span.element)
