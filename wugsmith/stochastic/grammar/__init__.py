"""Parallel and serial grammars, fitted by likelihood, and all that it takes to write one."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
