"""The official splits of WikiHan, Hou and Romance, which are published only as pickles.

A pickle can run code. So only files with a hash from the catalogue are opened, by an unpickler
that builds nothing but lists, tuples, dictionaries and text.
"""

import hashlib
import io
import pickle
from pathlib import Path
from typing import NoReturn

import pandas as pd

from wugsmith.data.catalogue import dataset
from wugsmith.data.files.table import StrPath
from wugsmith.errors import InputError

DATASETS = ("wikihan", "hou", "romance")


class PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise InputError(f"the pickle asks for {module}.{name}; only plain data is read")


def read_official_split(path: StrPath) -> pd.DataFrame:
    content = Path(path).read_bytes()
    splits = (splits for name in DATASETS for splits in dataset(name).files.values())
    if hashlib.sha256(content).hexdigest() not in {f["sha256"] for s in splits for f in s.values()}:
        raise InputError(f"{path}: no pickle is read but the catalogue's; bring a TSV file")
    (ancestor, *daughters), sets = PlainUnpickler(io.BytesIO(content)).load()
    rows = [
        [id_, " ".join(entry["protoform"][ancestor])]
        + [" ".join(entry["daughters"].get(name, ())) for name in daughters]
        for id_, entry in sets.items()
    ]
    table = pd.DataFrame(rows, columns=["id", "form", *daughters])
    table.attrs = {"ancestor": ancestor}
    return table
