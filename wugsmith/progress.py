"""Progress bars, for work that takes more than a moment. They show only in a terminal."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(items: Iterable[Any] | None = None, unit: str = "step", **options: Any) -> tqdm:
    return tqdm(items, unit=unit, disable=None, leave=False, delay=2, **options)
