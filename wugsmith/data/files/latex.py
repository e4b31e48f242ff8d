"""Users' text in LaTeX."""

_COMMANDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"\\{command}{{}}" for mark, command in _COMMANDS.items()}
    | {chr(control): " " for control in range(32)}
)


def escaped(text: object) -> str:
    r"""Text that prints as itself. It is in braces, so that `[` starts no option of `\\`.

    >>> print(escaped("*C_#"))
    {*C\_\#}
    """
    return f"{{{str(text).translate(_ESCAPES)}}}"
