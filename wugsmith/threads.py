"""How many threads to use."""

import os

from wugsmith.errors import InputError, quote

_MOST_THREADS_BY_DEFAULT = 8


def thread_count() -> int:
    """How many threads may run kernels side by side: `WUGSMITH_THREADS`, or one for each core."""
    setting = os.environ.get("WUGSMITH_THREADS", "").strip()
    if not setting:
        return min(os.cpu_count() or 1, _MOST_THREADS_BY_DEFAULT)
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(
            f"the environment variable WUGSMITH_THREADS is {quote(setting)}; "
            "set it to a whole number of 1 or more, or unset it"
        )
    return int(setting)
