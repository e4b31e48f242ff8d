"""The error that users see."""


class InputError(ValueError):
    """Input that cannot be used. The message names the place and the cause."""


def quote(text: object, width: int = 40) -> str:
    """A user's text, quoted and cut to a length that fits in a message."""
    shown = str(text)
    return repr(shown if len(shown) <= width else shown[:width] + "…")


def in_row(label: object, cause: object) -> InputError:
    """For a table in memory, what `Table.error` is for a file."""
    return InputError(f"row {label}: {cause}")
