"""Notes: what a reader left out or decided, told to the user without stopping the work.

A note is a Python warning of the class `Note`. The command line prints it on standard error.
"""

import inspect
import warnings
from collections.abc import Iterable

from wugsmith.errors import quote

_MOST_LISTED = 12


class Note(UserWarning):
    """Something about the input that the user should know."""


def note(message: str) -> None:
    """Tell the user. The warning points at the user's own line, outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("wugsmith."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, Note, stacklevel=level)


def listed(names: Iterable[object]) -> str:
    """Names for a message: quoted, and no more of them than can be read.

    >>> listed(["gloss", "page"])
    "'gloss', 'page'"
    """
    quoted = [quote(name) for name in names]
    rest = len(quoted) - _MOST_LISTED
    return ", ".join(quoted[:_MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def counted(number: int, noun: str) -> str:
    """A number and its noun, as in `1 cell` and `1,200 cells`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
