"""The error that users see."""

from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """Input that cannot be used. The message names the place and the cause."""


class MissingExtraError(InputError, ImportError):
    """A message on the command line, and an ImportError to scripts."""

    def __str__(self) -> str:
        extra, module = self.args
        return f"this needs {module}; in wugsmith's folder, run: pip install '.[{extra}]'"


def quote(text: object, width: int = 40) -> str:
    """A user's text, quoted and cut to a length that fits in a message."""
    shown = str(text)
    return repr(shown if len(shown) <= width else shown[:width] + "…")


def choose(options: Mapping[str, T], name: str, what: str) -> T:
    if name not in options:
        raise InputError(f"{quote(name)} is not a {what}; choose from {', '.join(options)}")
    return options[name]


def in_row(label: object, cause: object) -> InputError:
    """For a table in memory, what `Table.error` is for a file."""
    return InputError(f"row {label}: {cause}")
