"""Networks in JAX, for inflection, protoforms and gapping. They need the extra `neural`."""

import lazy_loader

from wugsmith.data.catalogue import cache_folder
from wugsmith.errors import MissingExtraError

try:
    import equinox  # noqa: F401
    import jax
    import optax  # noqa: F401
except ModuleNotFoundError as error:
    raise MissingExtraError("neural", error.name) from None

# Each shape of batch takes seconds to compile, so the machine code is kept between runs.
if jax.config.jax_compilation_cache_dir is None:
    jax.config.update("jax_compilation_cache_dir", str(cache_folder() / "jax"))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
