"""How loops that numpy cannot express are compiled, by numba.

A *kernel* is a compiled function. It does not check its indices: to have them checked, run with
`NUMBA_BOUNDSCHECK=1` and with `NUMBA_CACHE_DIR` set to an empty folder. Its machine code is kept in
`__pycache__`, and is renewed only when its own file or the types of its arguments change. So after
changing a kernel that one in another file calls, delete the `*.nbi` files.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeAlias

import numba
from numba.extending import typeof_impl

# For annotations: an element of a numpy array with named fields, and such an array. Kernels can
# write `record.name` for `record["name"]`, which type checkers do not know.
Record: TypeAlias = Any
Records: TypeAlias = Any


_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile on first call, release the GIL, and keep the machine code on disk."""
    compiled = numba.njit(function, **options, **_OPTIONS)
    with suppress(RuntimeError):  # Neither the package nor the home folder is writable.
        compiled.enable_caching()
    return compiled


def leaf(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that creates no array and returns none, and so need not count references to any.

    `_nrt` is a private option of numba; `tests/test_kernels.py` says when it stops working.
    """
    return kernel(function, _nrt=False)


def inner(function: Callable[..., Any]) -> Callable[..., Any]:
    """A leaf that only other kernels call."""
    return _Inner(function, forceinline=False)


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """A small inner kernel, which others call in their inner loops."""
    return _Inner(function, forceinline=True)


class _Inner:
    """It is compiled without a way in from Python, which would make a first run much slower.

    If Python does call it, as tests do, it is compiled again as a leaf.
    """

    def __init__(self, function: Callable[..., Any], forceinline: bool) -> None:
        self._function = function
        self.for_kernels = numba.njit(
            function, _nrt=False, no_cpython_wrapper=True, forceinline=forceinline, **_OPTIONS
        )

    @cached_property
    def _for_python(self) -> Callable[..., Any]:
        return leaf(self._function)

    def __call__(self, *arguments: Any) -> Any:
        return self._for_python(*arguments)


@typeof_impl.register(_Inner)
def _as_kernels_see_it(function: _Inner, _: Any) -> Any:
    return numba.typeof(function.for_kernels)
