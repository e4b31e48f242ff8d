"""Models of inflection: from a lemma and tags to a distribution over forms."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
