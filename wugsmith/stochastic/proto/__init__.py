"""Protoform reconstruction: from the daughters' forms to a distribution over the ancestor's."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
