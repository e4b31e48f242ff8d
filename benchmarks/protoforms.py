"""Print tables of docs/results.md.

    python benchmarks/protoforms.py splits FOLDER wikihan|hou|romance [SEEDS]
    python benchmarks/protoforms.py folds

`splits` keeps its neural models in FOLDER, and reuses any that are there. `folds` needs the
published Bai and Purus folds in `cases/cognates/folds`, beside WUGSMITH_DATA.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path

import pandas as pd
from common import cases

import wugsmith as ws

METRICS = ["accuracy", "edit_distance", "phoneme_error_rate", "feature_error_rate", "bcubed_f"]


def measure(model, test):
    summary = ws.eval.protoforms.score(test, model.predict(test)).summary()
    return {name: summary[name] for name in METRICS}


def splits(folder, name, seeds=3):
    language = "ipa" if name == "romance" else "ltc"
    train, dev, test = (ws.data.load(name, language, split) for split in ("train", "dev", "test"))
    results = defaultdict(list)

    def fit(label, model, held_out):
        path, start = Path(folder, f"{name}.{label}.{model_seed}.wug"), time.process_time()
        if held_out is not None and path.exists():
            model, seconds = ws.load(path), None
        else:
            model.fit(train, held_out).save(path)
            seconds = time.process_time() - start
        results[label].append(measure(model, test) | {"CPU s": seconds})
        return model

    ws.SoundCorrespondences().fit(train[:20])  # Compile the kernels.
    for model_seed in range(int(seeds)):
        plain = fit("correspondences", ws.SoundCorrespondences(model_seed), None)
        gru = fit("gru", ws.GruReconstructor(model_seed), dev)
        other = fit("transformer", ws.TransformerReconstructor(model_seed), dev)
        combinations = {
            "gru, reranked": [gru],
            "transformer, reranked": [other],
            "all three, reranked": [plain, gru, other],
        }
        for label, members in combinations.items():
            results[label].append(measure(ws.ensemble(members, dev), test))
    table = pd.concat({label: pd.DataFrame(rows, dtype=float) for label, rows in results.items()})
    print(name, table.round(4).to_string(), sep="\n")
    print(table.groupby(level=0, sort=False).mean().round(4).to_string())


def folds():
    folder = cases() / "cognates" / "folds"
    for name in ("Bai", "Purus"):
        sets = ws.data.read_cognates(folder / f"{name}.sets.tsv")
        lists = pd.read_csv(folder / f"{name}.folds.tsv", sep="\t").query("test_prop == 0.1")
        rows = []
        for ids in lists.test_cogids:
            held, start = sets.id.isin(ids.split()), time.process_time()
            model = ws.SoundCorrespondences().fit(sets[~held])
            rows.append({"CPU s": time.process_time() - start} | measure(model, sets[held]))
        print(name, pd.DataFrame(rows).mean().round(3).to_dict())


if __name__ == "__main__":
    {"splits": splits, "folds": folds}[sys.argv[1]](*sys.argv[2:])
