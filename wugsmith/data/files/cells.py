"""Values as the text of cells, written so that they are read back unchanged.

>>> [cell_text(value) for value in (1234567.0, 0.1 + 0.2, 1.125, None, "nan")]
['1234567', '0.30000000000000004', '1.1250', '', 'nan']
"""

import re

import pandas as pd

# Where the point groups thousands, as in German, such a number is a thousand times as large.
THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def cell_text(value: object, digits: int | None = None) -> str:
    """A missing value is an empty cell. A whole number keeps all its digits, whatever `digits`."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT or value != value:
        return ""
    if not isinstance(value, float):
        return str(value)
    if digits and abs(value) < 10**digits:
        text = f"{value:.{digits}g}"
    else:
        text = repr(float(value)).removesuffix(".0")
    return text + "0" if THOUSANDS.fullmatch(text) else text
