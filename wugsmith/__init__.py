"""Probabilistic finite-state grammars of words.

Names load on first use, so that `wugsmith --help` waits for neither pandas nor numba.
They are declared in `__init__.pyi`, here and in the sub-packages that do the same.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
