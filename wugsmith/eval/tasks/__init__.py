"""Each task: its columns, its groups and its metrics. `base.py` says how to add one."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["analogy", "gapping", "protoforms"])
