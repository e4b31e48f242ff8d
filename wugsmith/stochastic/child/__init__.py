"""Noisy retrieval: what a child says for a noun in a case, errors included."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
