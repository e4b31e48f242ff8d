"""Gapping written into the sentence: in brackets, or with the verb filled in.

>>> text, spans = from_brackets("cR1[Ann cR1] cV[runs cV] cR2[fast cR2], R1[Bo R1] V[] R2[not R2]")
>>> filled(text, spans, "[{}]")
'Ann runs fast, Bo [runs] not'
"""

import re

import pandas as pd

from wugsmith.data.gapping.spans import ELEMENTS, Span, as_sentences, spans_of
from wugsmith.errors import InputError, in_row

_ELEMENT = "|".join(ELEMENTS)
_MARK = re.compile(rf"(?P<gap>{_ELEMENT})\[\] ?|(?P<opens>{_ELEMENT})\[| (?P<closes>{_ELEMENT})\]")
_MISCASED = re.compile(r" c?(v|r[12])\]", re.IGNORECASE)


def from_brackets(marked: str) -> tuple[str, list[Span]]:
    opened: dict[str, int] = {}
    spans, removed = [], 0
    for mark in _MARK.finditer(marked):
        at, removed = mark.start() - removed, removed + len(mark[0])
        if mark["gap"]:
            spans.append(Span(at, at, mark["gap"]))
        elif mark["closes"] in opened:
            spans.append(Span(opened.pop(mark["closes"]), at, mark["closes"]))
        elif mark["closes"] or mark["opens"] in opened:
            raise InputError(f"the bracket {mark[0].strip()} has no partner")
        else:
            opened[mark["opens"]] = at
    if opened:
        raise InputError(f"the bracket {min(opened)}[ has no partner; write R1[words R1]")
    if stray := _MISCASED.search(text := _MARK.sub("", marked)):
        raise InputError(f"{stray[0].strip()} closes none of {', '.join(ELEMENTS)}")
    return text, sorted(spans)


def bracketed(text: str, spans: list[Span]) -> str:
    # At one place, brackets close first, and a gap comes before the remnant that opens.
    marks = [(start, 1, f"{element}[] ") for start, end, element in spans if start == end]
    for start, end, element in spans:
        if start < end:
            marks += [(start, 2, f"{element}["), (end, 0, f" {element}]")]
    for at, _, mark in sorted(marks, reverse=True):
        text = text[:at] + mark + text[at:]
    return text


def filled(text: str, spans: list[Span], template: str) -> str:
    """The antecedent, as it stands, takes the place of each gap and of the dash that marks it."""
    verb = " ".join(text[start:end] for start, end, element in spans if element == "cV")
    if not verb:
        return text
    if verb.istitle():
        verb = verb.lower()
    for at in sorted((span.start for span in spans if span.element == "V"), reverse=True):
        text = f"{text[:at].rstrip(' -–—−')} {template.format(verb)} {text[at:]}".strip()
    return text


def to_brackets(sentences: pd.DataFrame) -> pd.DataFrame:
    """Write each sentence's spans into it, in brackets.

    Args:
        sentences: A table such as `read_gapping` gives.

    Returns:
        The columns `class` and `mark_up`.

    Raises:
        InputError: If spans overlap, or the text itself looks like such brackets.
    """
    table = as_sentences(sentences, labelled=True)
    marked = []
    for label, row in zip(table.index, table.to_dict("records"), strict=True):
        spans = [span._replace(end=min(span.end, len(row["text"]))) for span in spans_of(row)]
        marked.append(bracketed(row["text"], spans))
        if not _reads_as(marked[-1], row["text"], spans):
            raise in_row(label, "its text or its overlapping spans cannot be put in brackets")
    return table[["class"]].assign(mark_up=marked)


def _reads_as(marked: str, text: str, spans: list[Span]) -> bool:
    try:
        return from_brackets(marked) == (text, spans)
    except InputError:
        return False


def fill_gaps(sentences: pd.DataFrame, template: str = "[{}]") -> pd.Series:
    """Each sentence with its verb copied into its gaps. The verb is not made to agree.

    Args:
        sentences: A table such as `read_gapping` gives.
        template: How a copy is shown; `{}` stands for the verb.

    Returns:
        The filled sentences.

    Raises:
        InputError: If a span is not within its sentence.
    """
    table = as_sentences(sentences, labelled=True)
    texts = [filled(row["text"], spans_of(row), template) for row in table.to_dict("records")]
    return pd.Series(texts, table.index, name="filled")
