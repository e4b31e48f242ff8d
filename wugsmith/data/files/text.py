"""Text files: their lines, and the cells between their tabs, commas or semicolons."""

import csv
import re
from collections import Counter
from os import PathLike
from pathlib import Path

import webencodings

from wugsmith import limits
from wugsmith.errors import InputError, quote

StrPath = str | PathLike[str]
NumberedRows = list[tuple[int, list[str]]]

_LINE_END = re.compile(r"\r\n|\r|\n")
_QUOTED = r'"(?:[^"]++|"")*+"'
_QUOTED_CELL = re.compile(_QUOTED)
_QUOTED_BESIDE_MARK = re.compile(
    rf"(?<=[,;]) *{_QUOTED} *(?=[,;]|$)|^{_QUOTED} *(?=[,;])", re.MULTILINE
)
_QUOTED_THROUGHOUT = re.compile(rf"(?:(?:{_QUOTED}|NA|[-+\d.,eE]*+)[\t\n])*+")
_QUOTED_WITHOUT_TABS = re.compile(r'(?:(?:"(?:[^"\t]++|"")*+"|[^"\t\n]*+)[\t\n])*+')
_LINES_TO_SNIFF = 1_000


def read_text(path: StrPath, encoding: str = "utf-8") -> str:
    """Decode a file. A byte-order mark overrides `encoding`."""
    check_size(path, Path(path).stat().st_size)
    if webencodings.lookup(encoding) is None:
        raise InputError(f"unknown encoding {quote(encoding)}; try utf-8, windows-1252 or euc-kr")
    raw = Path(path).read_bytes()
    advice = "save it as UTF-8, or name its encoding with --encoding"
    try:
        text, _ = webencodings.decode(raw, encoding, errors="strict")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not {encoding} text; {advice}") from None
    if "\0" in text:
        raise InputError(f"{path}: this is not {encoding} text; {advice}")
    return text


def read_lines(path: StrPath, encoding: str = "utf-8") -> list[str]:
    """The lines of a file, whatever ends them."""
    text = read_text(path, encoding).replace("\n\ufeff", "\n")  # Where files were joined.
    return _LINE_END.split(text)


def check_size(path: StrPath, size: int) -> None:
    if size > limits.TABLE_BYTES:
        raise InputError(f"{path}: {size:,} bytes is past the limit of {limits.TABLE_BYTES:,}")


def text_rows(name: StrPath, lines: list[str], strip: bool) -> NumberedRows:
    """The cells of each row, with the number of the line on which the row starts."""
    delimiter = _delimiter(lines)
    if delimiter == "\t" and not _is_quoted(lines):  # Any other quote in a TSV is text.
        return [(number, line.split("\t")) for number, line in enumerate(lines, 1)]
    reader = csv.reader(
        (f"{line}\n" for line in [*lines, ""]), delimiter=delimiter, skipinitialspace=strip
    )
    rows, start = [], 1
    try:
        for row in reader:
            rows.append((start, row))
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {start}: {error}; is a quote left open?") from None
    last_line, last_row = rows[-1]
    if last_row:  # The blank line that was added above is inside a cell.
        raise InputError(f"{name}, line {last_line}: a quote is opened and never closed")
    return rows


def is_plain_tsv(lines: list[str]) -> bool:
    """Whether these lines would be cut at their tabs, with any quotes taken for text."""
    return _delimiter(lines) == "\t" and not _is_quoted(lines)


def _is_quoted(lines: list[str]) -> bool:
    """Whether a program put the quotes around tab-separated cells.

    R quotes all but numbers; pandas, the cells that hold a quote; Excel, also those with a comma.
    """
    quoted = [cell for line in lines if '"' in line for cell in line.split("\t") if '"' in cell]
    if not quoted:
        return False
    if _is_quoted_throughout(lines):
        return True
    if not all(map(_QUOTED_CELL.fullmatch, quoted)):  # A quoted cell may hold a line break.
        has_tabs = any("\t" in line for line in lines)
        return has_tabs and bool(_QUOTED_WITHOUT_TABS.fullmatch("\n".join([*lines, ""])))
    bare = [cell for line in lines for cell in line.split("\t") if '"' not in cell]
    return any('"' in cell[1:-1] for cell in quoted) or (
        len(quoted) > 2
        and all("," in cell for cell in quoted)
        and not any("," in cell for cell in bare)
    )


def _is_quoted_throughout(lines: list[str]) -> bool:
    text = "\n".join([*lines, ""])
    return '"' in text and bool(_QUOTED_THROUGHOUT.fullmatch(text))


def _delimiter(lines: list[str]) -> str:
    """Tabs if half the lines have them; else the mark that splits the lines most evenly.

    csv.Sniffer will not do, because tags such as `V;NOM(1,SG)` hold both marks.
    """
    if _is_quoted_throughout(lines):
        return "\t"
    # What stands in a quoted cell, be it a tab or a line break, is no evidence.
    sample = _QUOTED_BESIDE_MARK.sub("x", "\n".join(lines[:_LINES_TO_SNIFF]))
    lines = [line for line in sample.split("\n") if line.strip()]
    tabbed = sum("\t" in line.strip() for line in lines)
    if 2 * tabbed >= len(lines):
        return "\t"

    def evenness(mark: str) -> int:
        rows = [
            next(csv.reader([line[:10_000]], delimiter=mark, skipinitialspace=True))
            for line in lines
        ]
        whole = [row for row in rows if len(row) > 1 and not any(map(_is_torn, row))]
        if 2 * len(whole) <= len(rows):
            return 0
        return max(Counter(map(len, whole)).values())

    decimal_commas = not any(re.search(r"(?<!\d),|,(?!\d)", line) for line in lines)
    best = max(";," if decimal_commas else ",;", key=evenness)
    return best if evenness(best) > tabbed else "\t"


def _is_torn(cell: str) -> bool:
    return cell.count('"') % 2 == 1 or cell.count("(") != cell.count(")")
