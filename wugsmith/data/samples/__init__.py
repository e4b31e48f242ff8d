"""Small tables made for this package, for the demo and the docs. They are not research data."""

from pathlib import Path

from wugsmith.errors import choose


def sample(name: str) -> Path:
    """Find a bundled table.

    Args:
        name: Such as `spanish_verbs`.

    Returns:
        Its path.

    Raises:
        InputError: If there is no such sample. The message lists them.
    """
    paths = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.tsv"))}
    return choose(paths, name, "sample")
