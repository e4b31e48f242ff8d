"""Feature charts, in the layout of the UCLA Phonotactic Learner."""

from unicodedata import normalize

from wugsmith.data.files.table import Source, Table, as_table
from wugsmith.errors import InputError, quote

_VALUES = {"+": 1, "+1": 1, "1": 1, "-": -1, "−": -1, "–": -1, "-1": -1, "0": 0}


def read_chart(source: Source, encoding: str = "utf-8") -> dict[str, dict[str, int]]:
    """Read a row of feature names, and then a row for each segment: its symbol and its values.

    Args:
        source: A file or a DataFrame. Values are `+`, `-` and `0`.
        encoding: Of a text file without a byte-order mark.

    Returns:
        For each segment, its value of each feature: 1, -1 or 0.

    Raises:
        InputError: If a value is missing or is anything else, or a name is repeated.
    """
    table = as_table(source, encoding)
    first = next((n for n, row in enumerate(table.rows) if n and _has_values(row)), None)
    if first is None or _has_values(table.rows[first - 1]):
        raise InputError(
            f"{table.name}: expected a row of feature names, and then a row of +, - and 0 for each "
            "segment"
        )
    header = table.rows[first - 1]
    # The cell above the segments may be empty, a heading, or left out.
    names = header if header[0] and len(header) == len(table.rows[first]) - 1 else header[1:]
    names = [normalize("NFC", name).replace(" ", "_").replace("-", "_") for name in names]
    if "" in names or len(set(names)) < len(names):
        raise table.error(table.lines[first - 1], "each feature needs a name of its own")
    chart: dict[str, dict[str, int]] = {}
    for (symbol, *cells), line in zip(table.rows[first:], table.lines[first:], strict=True):
        segment = normalize("NFC", symbol)
        if not segment or segment in chart:
            raise table.error(line, "each row needs a segment of its own")
        chart[segment] = _values(table, line, names, cells)
    return chart


def _has_values(row: list[str]) -> bool:
    return len(row) > 1 and 2 * sum(cell in _VALUES for cell in row[1:]) >= len(row) - 1


def _values(table: Table, line: int, names: list[str], cells: list[str]) -> dict[str, int]:
    if len(cells) != len(names):
        raise table.error(line, f"there are {len(cells)} values for {len(names)} features")
    for name, cell in zip(names, cells, strict=True):
        if cell not in _VALUES:
            raise table.error(line, f"{name} is {quote(cell)}; expected +, - or 0")
    return {name: _VALUES[cell] for name, cell in zip(names, cells, strict=True)}
