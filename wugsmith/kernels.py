"""How loops that numpy cannot express are compiled."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

# Kernels release the GIL, so threads run them side by side.
THREADS = int(os.environ.get("WUGSMITH_THREADS") or min(os.cpu_count() or 1, 8))


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile on first call, release the GIL, and keep the machine code on disk."""
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = numba.njit(function, **options)
    with suppress(RuntimeError):  # Neither the package nor the home folder is writable.
        compiled.enable_caching()
    return compiled


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """A small function that other kernels call in their inner loops."""
    return leaf(function, forceinline=True)


def leaf(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """A kernel that allocates nothing, and so can skip counting references to its arrays."""
    return kernel(function, _nrt=False, **options)
