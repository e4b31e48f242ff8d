"""How loops that numpy cannot express are compiled, by numba.

A *kernel* is a compiled function. It does not check its indices: to have them checked, run with
`NUMBA_BOUNDSCHECK=1` and with `NUMBA_CACHE_DIR` set to an empty folder. Its machine code is kept in
`__pycache__`, and is renewed only when its own file or the types of its arguments change. So after
changing a kernel that one in another file calls, delete the `*.nbi` files.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

import numba

# For annotations: an element of a numpy array with named fields, and such an array. Kernels can
# write `record.name` for `record["name"]`, which type checkers do not know.
Record: TypeAlias = Any
Records: TypeAlias = Any


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile on first call, release the GIL, and keep the machine code on disk."""
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = numba.njit(function, **options)
    with suppress(RuntimeError):  # Neither the package nor the home folder is writable.
        compiled.enable_caching()
    return compiled


def leaf(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """A kernel that creates no array and returns none, and so need not count references to any.

    `_nrt` is a private option of numba; `tests/test_kernels.py` says when it stops working.
    """
    return kernel(function, _nrt=False, **options)


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """A small leaf that other kernels call in their inner loops."""
    return leaf(function, forceinline=True)
