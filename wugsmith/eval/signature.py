"""What a score depends on, in one line, so that two scores can be seen to be comparable."""

import hashlib

import pandas as pd

from wugsmith.version import __version__


def signature(data: pd.DataFrame, **settings: object) -> str:
    """For example `data:1f0c9a2b|n:1000|norm:NFC|version:0.1.0`. Row order does not matter."""
    rows = sorted("\t".join(map(str, row)) for row in data.to_numpy().tolist())
    digest = hashlib.sha256("\n".join(rows).encode()).hexdigest()[:8]
    parts = {"data": digest, "n": len(data), **settings, "version": __version__}
    return "|".join(f"{key}:{value}" for key, value in parts.items())
