"""The fitted parts as JSON and arrays. Kernels check no bounds, so a file is checked here."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from wugsmith.stochastic.inflection.alignment import Alignment
from wugsmith.stochastic.inflection.base import Cell
from wugsmith.stochastic.inflection.edit import forest, tagger
from wugsmith.stochastic.inflection.edit import weights as store
from wugsmith.stochastic.inflection.edit.encoding import Encoding
from wugsmith.stochastic.inflection.edit.letters import Letters
from wugsmith.stochastic.inflection.edit.memory import Memory
from wugsmith.stochastic.inflection.edit.slots import Slots
from wugsmith.stochastic.inflection.edit.state import ATOMS
from wugsmith.stochastic.inflection.edit.templates import compile_templates
from wugsmith.stochastic.inflection.edit.transducer import Blend, Transducer
from wugsmith.stochastic.inflection.ragged import Ragged, offsets

_DIRECTIONS = ("forward", "backward")

Arrays = dict[str, np.ndarray]


def to_parts(transducer: Transducer) -> tuple[dict[str, Any], Arrays]:
    state = asdict(transducer.encoding) | {
        "atoms": ATOMS,
        "templates": transducer.templates,
        "blend": transducer.blend._asdict(),
    }
    arrays = {"tagger": transducer.tagger.astype(np.float16)}
    for name, mask in transducer.memory.copied._asdict().items():
        arrays[f"copied/{name}"] = mask.values.astype(bool)
    for direction, (weights, trees) in zip(_DIRECTIONS, transducer.experts, strict=True):
        for name, array in (store.to_arrays(weights) | trees._asdict()).items():
            arrays[f"{direction}/{name}"] = array
    return state, arrays


def from_parts(
    state: dict[str, Any], arrays: Arrays, cells: Sequence[Cell], forms: Sequence[str]
) -> Transducer:
    letters = Letters(**state["letters"])
    encoding = Encoding(letters, state["facets"], [Slots(**slots) for slots in state["slots"]])
    _require(state["atoms"] == ATOMS and len(encoding.slots) == len(_DIRECTIONS))
    _require(0 <= letters.insertable <= len(letters.known) > 0)
    _require(arrays["tagger"].shape == (tagger.BUCKETS, len(encoding.facets)))
    compile_templates(state["templates"])
    experts = []
    for direction in _DIRECTIONS:
        own = {n.partition("/")[2]: a for n, a in arrays.items() if n.startswith(direction)}
        trees = forest.Forest(own["nodes"].astype(np.int32, "C"), own["roots"].astype(np.int64))
        _require(forest.is_sound(trees, len(ATOMS) + len(encoding.facets), letters.actions))
        experts.append((store.from_arrays(own, letters.actions), trees))
    copied = Alignment(
        _mask(arrays["copied/lemmas"], [cell.word for cell in cells]),
        _mask(arrays["copied/forms"], forms),
    )
    copies = [np.r_[0, np.cumsum(mask.values)][mask.starts] for mask in copied]
    _require(np.array_equal(*copies))
    memory, blend = Memory(cells, forms, copied, letters), Blend(**state["blend"])
    checker = arrays["tagger"].astype(np.float32, "C")
    return Transducer(encoding, state["templates"], experts, checker, blend, memory)


def _mask(copied: np.ndarray, words: Sequence[str]) -> Ragged:
    mask = Ragged(copied.astype(bool).astype(np.int64), offsets(words))
    _require(copied.shape == (mask.starts[-1],))
    return mask


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("the parts of the model do not fit together")
