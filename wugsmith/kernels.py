"""How loops that numpy cannot express are compiled."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile on first call, release the GIL, and keep the machine code on disk."""
    compile_ = numba.njit(nogil=True, error_model="numpy", **options)
    compiled = compile_(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # Neither the package nor the home folder is writable.
        return compiled
    return compiled
