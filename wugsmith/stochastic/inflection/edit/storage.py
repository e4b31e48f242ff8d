"""The fitted parts as JSON and arrays, and the settings from which they can be fitted again.

Weights and trees mean something only with the features that they were fitted with. So a file
holds the version of those, and a file with another version is fitted again from its rows.
Kernels do not check their indices, so a file's arrays are checked here.
"""

import warnings
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from wugsmith.stochastic.inflection.alignment import Alignment
from wugsmith.stochastic.inflection.cells import Example, examples_of
from wugsmith.stochastic.inflection.edit import attributes, tagger, templates
from wugsmith.stochastic.inflection.edit import weights as store
from wugsmith.stochastic.inflection.edit.alphabet import Alphabet
from wugsmith.stochastic.inflection.edit.blend import Blend
from wugsmith.stochastic.inflection.edit.encoding import Encoding
from wugsmith.stochastic.inflection.edit.evidence import WordEvidence
from wugsmith.stochastic.inflection.edit.experts import Experts
from wugsmith.stochastic.inflection.edit.fitting import Settings, in_order
from wugsmith.stochastic.inflection.edit.forest import Forest, is_well_formed
from wugsmith.stochastic.inflection.edit.memory import Memory
from wugsmith.stochastic.inflection.edit.notation import Notation
from wugsmith.stochastic.inflection.edit.slots import Slots
from wugsmith.stochastic.inflection.edit.transducer import Transducer
from wugsmith.stochastic.inflection.ragged import Ragged, offsets

# Raise this with any change to what the fitted parts mean, or to how they are saved. Then save a
# model with it for the tests: `python tests/formats/make.py`. Version 1 is that of wugsmith 0.1.0.
FEATURES_VERSION = 5

_DIRECTION_NAMES = ("forward", "backward")
_LENGTH_WEIGHT_IN_VERSION_1 = 0.1  # Its files hold the sharpness only as a multiple of this.

State = dict[str, Any]
Arrays = dict[str, np.ndarray]


def to_parts(transducer: Transducer, settings: Settings) -> tuple[State, Arrays]:
    state = asdict(transducer.encoding) | {
        "features": _describe_features(),
        "notation": asdict(transducer.notation),
        "blend": transducer.blend._asdict(),
        "seed": settings.seed,
        "borrowed": [(cell.word, cell.bundle.key, form) for cell, form in settings.borrowed],
        "invents_stems": settings.invents_stems,
        "sharpness": settings.sharpness,
    }
    copied = transducer.memory.copied
    arrays = {
        "tagger": transducer.tagger_weights.astype(np.float16),
        "copied/lemmas": copied.lemmas.values.astype(bool),
        "copied/forms": copied.forms.values.astype(bool),
    }
    for direction, experts in zip(_DIRECTION_NAMES, transducer.experts, strict=True):
        for name, array in (store.to_arrays(experts.weights) | experts.forest._asdict()).items():
            arrays[f"{direction}/{name}"] = array
    return state, arrays


def has_current_features(state: State) -> bool:
    return state.get("features") == _describe_features()


def _describe_features() -> State:
    """The version, and the definitions too, in case someone changes those and forgets it."""
    return {
        "version": FEATURES_VERSION,
        "attributes": attributes.NAMES,
        "templates": [[list(template) for template in group] for group in templates.GROUPS],
        "echoed": templates.ECHOED,
        "evidence": list(WordEvidence._fields),
    }


def read_settings(state: State) -> Settings:
    """The settings in a file of any version. A new setting needs a default for older files."""
    if "features" not in state:
        return _read_settings_of_version_1(state)
    return Settings(
        seed=state["seed"],
        borrowed=examples_of(state["borrowed"]),
        invents_stems=state["invents_stems"],
        sharpness=state["sharpness"],
    )


def _read_settings_of_version_1(state: State) -> Settings:
    if "transfer" in state["extras"]:
        warnings.warn(
            "this model of wugsmith 0.1.0 also learnt from a related language, whose rows its file "
            "does not hold; it was fitted again from its own rows alone. To get their help back, "
            "fit it again with the transfer rows",
            stacklevel=2,
        )
    return Settings(
        seed=state["seed"],
        invents_stems="synthetic" in state["extras"],
        sharpness=round(state["blend"]["length"] / _LENGTH_WEIGHT_IN_VERSION_1, 6),
    )


def from_parts(state: State, arrays: Arrays, examples: Sequence[Example]) -> Transducer:
    """The reverse of `to_parts`, for a file that has the current features."""
    alphabet = Alphabet(**state["alphabet"])
    slots = [Slots(**own) for own in state["slots"]]
    encoding = Encoding(alphabet, state["common_tags"], slots)
    _require(len(slots) == len(_DIRECTION_NAMES))
    _require(len(alphabet.letters) > 0 and 0 <= alphabet.insertable <= len(alphabet.letters))
    _require(arrays["tagger"].shape == (tagger.BUCKETS, len(encoding.common_tags)))
    notation, blend = Notation(**state["notation"]), Blend(**state["blend"])
    return Transducer(
        notation=notation,
        encoding=encoding,
        experts=[_read_experts(arrays, direction, encoding) for direction in _DIRECTION_NAMES],
        tagger_weights=arrays["tagger"].astype(np.float32, "C"),
        blend=blend._replace(
            words=WordEvidence._make(blend.words),
            words_of_new_bundle=WordEvidence._make(blend.words_of_new_bundle),
        ),
        memory=_read_memory(arrays, notation.write_examples(in_order(examples)), alphabet),
    )


def _read_experts(arrays: Arrays, direction: str, encoding: Encoding) -> Experts:
    prefix = f"{direction}/"
    own = {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
    forest = Forest(own["nodes"].astype(np.int32, "C"), own["roots"].astype(np.int64))
    n_attributes = attributes.TAGS_START + len(encoding.common_tags)
    n_actions = encoding.alphabet.n_actions
    _require(is_well_formed(forest, n_attributes, n_actions))
    return Experts(store.from_arrays(own, n_actions), forest)


def _read_memory(arrays: Arrays, examples: Sequence[Example], alphabet: Alphabet) -> Memory:
    cells, forms = zip(*examples, strict=True)
    copied = Alignment(
        lemmas=_read_mask(arrays["copied/lemmas"], [cell.word for cell in cells]),
        forms=_read_mask(arrays["copied/forms"], forms),
    )
    _require(np.array_equal(_copies_before(copied.lemmas), _copies_before(copied.forms)))
    return Memory(cells, forms, copied, alphabet)


def _read_mask(copied: np.ndarray, words: Sequence[str]) -> Ragged:
    starts = offsets(words)
    _require(copied.shape == (starts[-1],))
    return Ragged(copied.astype(bool).astype(np.int64), starts)


def _copies_before(mask: Ragged) -> np.ndarray:
    """How many letters are copied before the start of each word, and in all."""
    return np.append(0, np.cumsum(mask.values))[mask.starts]


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("the parts of the model do not fit together")
