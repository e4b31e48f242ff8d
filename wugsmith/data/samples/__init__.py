"""Small tables made for this package, for the demo and the docs. They are not research data."""

from pathlib import Path

from wugsmith.errors import choose


def sample(name: str) -> Path:
    """The path of a bundled table, such as `spanish_verbs`."""
    paths = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.tsv"))}
    return choose(paths, name, "sample")
