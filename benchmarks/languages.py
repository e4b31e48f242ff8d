"""Language samples, and how sweeps scale: `python benchmarks/languages.py`."""

import json
import tempfile
from pathlib import Path

from common import command, header, row

import wugsmith as ws

SWEEP = Path(__file__).with_name("sweeps") / "languages.toml"

with tempfile.TemporaryDirectory() as folder:
    header("k = 20", "Mean distance", "Smallest", "Seconds, whole command")
    for method in ("maxsum", "maxmin"):
        out = Path(folder, method)
        cost = command("sample", "select", "-k", 20, "--method", method, "--json", out=out)
        found = json.loads(out.read_text(encoding="utf-8"))
        row(
            method,
            f"{found['mpd']:.4f}",
            f"{found['smallest_distance']:.4f}",
            f"{cost.seconds:.1f}",
        )

    header("Corpus", "Minmax Jaccard")
    for name in ("ud", "xnli", "xcopa", "tydiqa"):
        lengths = ws.data.load("word_lengths", "world", name).word_length
        row(name, f"{ws.eval.sampling.minmax_jaccard(lengths):.3f}")

    header("Workers", "Seconds")
    for workers in (1, 2):
        cost = command("sweep", SWEEP, "--workers", workers, "-o", Path(folder, str(workers)))
        row(workers, f"{cost.seconds:.1f}")
