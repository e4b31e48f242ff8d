"""OT-Help's files: OTSoft's layout, with settings in square brackets around the tableaux."""

from wugsmith.data.files.notes import listed, note
from wugsmith.data.files.table import Table

_BEGIN, _END = "[begin tableaux]", "[end of tableaux]"


def tableaux_only(table: Table) -> Table:
    """The rows between OT-Help's marks. A table without them is returned whole."""
    firsts = [row[0].casefold() for row in table.rows]
    start = firsts.index(_BEGIN) + 1 if _BEGIN in firsts else 0
    end = firsts.index(_END) if _END in firsts else len(firsts)
    if start >= end:
        raise table.error(table.lines[start - 1 if start else 0], "there are no tableaux")
    if settings := [first for first in firsts[end + 1 :] if first.startswith("[")]:
        note(f"{table.name}: not using OT-Help's settings {listed(settings)}")
    elif firsts[end + 1 :]:
        note(f"{table.name}: not using the rows below line {table.lines[end]}")
    return table.select(range(start, end))


def closed(otsoft: str) -> str:
    """Tableaux in OTSoft's layout, with the mark below which OT-Help's settings may follow."""
    return f"{otsoft}{_END}\n"
