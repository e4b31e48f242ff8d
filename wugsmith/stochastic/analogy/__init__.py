"""Solving A:B::C:? and judging A:B::C:D, with no training or with a model of inflection."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
