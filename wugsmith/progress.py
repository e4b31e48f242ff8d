"""Progress bars, for work that takes more than a moment. They show only in a terminal."""

import os
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(items: Iterable[Any] | None = None, unit: str = "step", **options: Any) -> tqdm:
    disable = True if os.environ.get("TQDM_DISABLE") else None
    return tqdm(items, unit=unit, disable=disable, leave=False, delay=2, **options)
