"""BERT (Devlin et al. 2019) and RoBERTa (Liu et al. 2019), run from their published weights.

They are tuned through adapters of low rank (Hu et al. 2022), which spares the time and memory
of a gradient for each weight.
"""

import json
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.random import Generator

from wugsmith.data.files.archive import Archive
from wugsmith.errors import InputError, quote
from wugsmith.neural.layers import NEVER, attend, constant, normal, normalise, split_heads

FILES = ("config.json", "tokenizer.json", "model.safetensors")
# What is implemented, for each key of config.json. Where a key is absent, the first value holds.
_IMPLEMENTED: dict[str, tuple[Any, ...]] = {
    "model_type": ("bert", "roberta", "xlm-roberta", "camembert"),
    "hidden_act": ("gelu",),
    "position_embedding_type": ("absolute",),
    "is_decoder": (False,),
    "add_cross_attention": (False,),
    "pruned_heads": ({},),
    "auto_map": (None,),  # It names code of the checkpoint's own, which may do anything.
    "quantization_config": (None,),
}
_DENSE = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "inner": "intermediate.dense",
    "outer": "output.dense",
}
_NORMS = {"mix_norm": "attention.output.LayerNorm", "outer_norm": "output.LayerNorm"}

Layer = dict[str, tuple[Array, Array]]  # Each part's weight and bias.


class Adapter(eqx.Module):
    down: Array
    up: Array


def adapters(layer: Layer, rank: int, rng: Generator) -> dict[str, Adapter]:
    """They start by changing nothing."""
    shapes = {name: layer[name][0].shape for name in _DENSE}
    return {
        name: Adapter(normal(rng, inputs**-0.5, inputs, rank), constant(0, rank, outputs))
        for name, (inputs, outputs) in shapes.items()
    }


@dataclass(frozen=True)
class Shape:
    heads: int
    epsilon: float
    window: int  # How many positions it was trained on. Longer inputs are read in windows.


@partial(jax.jit, static_argnames="shape")
def run_layer(
    shape: Shape, layer: Layer, adapted: dict[str, Adapter], states: Array, present: Array
) -> Array:
    """`states` is (rows, positions, width)."""

    def dense(name: str, values: Array) -> Array:
        flat, (matrix, bias) = values.reshape(-1, values.shape[-1]), layer[name]
        result = flat @ matrix + bias
        if name in adapted:
            result += flat @ adapted[name].down @ adapted[name].up
        return result.reshape(*values.shape[:-1], -1)

    windows = np.arange(states.shape[1]) // shape.window
    bias = jnp.where(present[:, None, None] & (windows == windows[:, None]), 0, NEVER)
    keys, values = (split_heads(dense(name, states), shape.heads) for name in ("key", "value"))
    states += dense("mix", attend(dense("query", states), keys, values, bias))
    states = _layer_norm(states, *layer["mix_norm"], shape.epsilon)
    states += dense("outer", jax.nn.gelu(dense("inner", states), approximate=False))
    return _layer_norm(states, *layer["outer_norm"], shape.epsilon)


@jax.jit
def _layer_norm(values: Array, weight: Array, bias: Array, epsilon: float) -> Array:
    return normalise(values - values.mean(-1, keepdims=True), epsilon) * weight + bias


@dataclass(frozen=True)
class Bert:
    """The weights are kept in half precision, which halves a model's file."""

    shape: Shape
    depth: int
    tokenizer_json: str
    weights: dict[str, np.ndarray]

    @classmethod
    def open(cls, name: str, share: float = 1.0) -> "Bert":
        """From a folder, or by its name on Hugging Face. Only a share of its layers is kept."""
        from safetensors import SafetensorError, safe_open

        folder = _folder(name)
        try:
            config = json.loads((folder / FILES[0]).read_text(encoding="utf-8"))
            _check_implemented(name, config)
            depth = max(1, round(share * config["num_hidden_layers"]))
            weights = _weights(safe_open(folder / FILES[2], "numpy"), config, depth)
            heads, epsilon = config["num_attention_heads"], config["layer_norm_eps"]
            tokenizer = (folder / FILES[1]).read_text(encoding="utf-8")
            bert = cls(Shape(heads, epsilon, len(weights["places"])), depth, tokenizer, weights)
            bert.tokenizer  # noqa: B018
        except InputError:
            raise
        except (SafetensorError, KeyError, ValueError) as error:
            raise InputError(f"{name}: the encoder's files cannot be used ({error!r})") from None
        return bert

    @cached_property
    def tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        if _has_tokenizers_1():
            tokenizer: Any = Tokenizer.from_str(self.tokenizer_json)
            tokenizer.truncation = tokenizer.padding = None
            return tokenizer.compile()
        if json.loads(self.tokenizer_json).get("version", "1.0") != "1.0":
            raise InputError("this encoder's tokenizer needs the package tokenizers 1.0.1 or later")
        tokenizer = Tokenizer.from_str(self.tokenizer_json)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        return tokenizer

    def pieces(self, text: str) -> list[int]:
        """The ids of a text's word pieces. A `[SEP]` in it is plain text."""
        options = {"encode_special_tokens": True} if _has_tokenizers_1() else {}
        return self.tokenizer.encode(text, add_special_tokens=False, **options).ids

    @cached_property
    def layers(self) -> list[Layer]:
        return [
            {name: self._part(f"{number}.{name}") for name in (*_DENSE, *_NORMS)}
            for number in range(self.depth)
        ]

    def _part(self, name: str) -> tuple[Array, Array]:
        weight, bias = (self.weights[f"{name}.{half}"] for half in ("weight", "bias"))
        return jnp.asarray(weight).astype(np.float32), jnp.asarray(bias).astype(np.float32)

    def encode(self, pieces: np.ndarray, present: np.ndarray, depth: int) -> Array:
        """The states after so many layers, for ids of shape (rows, positions)."""
        places = self.weights["places"][np.arange(pieces.shape[1]) % self.shape.window]
        embedded = self.weights["pieces"][pieces].astype(np.float32) + places
        states = _layer_norm(embedded, *self._part("norm"), self.shape.epsilon)
        for layer in self.layers[:depth]:
            states = run_layer(self.shape, layer, {}, states, present)
        return states

    def to_archive(self) -> Archive:
        state = {"shape": vars(self.shape), "depth": self.depth, "tokenizer": self.tokenizer_json}
        return Archive("bert", state, self.weights)

    @classmethod
    def from_archive(cls, archive: Archive) -> "Bert":
        state = archive.state
        return cls(Shape(**state["shape"]), state["depth"], state["tokenizer"], archive.arrays)


def _check_implemented(name: str, config: dict[str, Any]) -> None:
    """Other networks have weights of the same names, and would run as BERT without an error."""
    for key, values in _IMPLEMENTED.items():
        if config.get(key, values[0]) not in values:
            allowed = ", ".join(map(json.dumps, values))
            raise InputError(
                f"{name}: the encoder has {key} = {json.dumps(config[key])[:60]}, which wugsmith "
                f"does not implement; it needs {allowed}"
            )


def _folder(name: str) -> Path:
    from huggingface_hub import snapshot_download

    if not (folder := Path(name)).is_dir():
        try:
            folder = Path(snapshot_download(name, allow_patterns=list(FILES)))
        except (OSError, ValueError) as error:
            raise InputError(
                f"the encoder {quote(name, 80)} is not a folder, and could not be downloaded "
                f"({str(error).splitlines()[0]}); the encoder 'scratch' needs no download"
            ) from None
    if missing := [file for file in FILES if not (folder / file).is_file()]:
        raise InputError(f"{name}: the encoder has no {missing[0]}")
    return folder


def _weights(file: Any, config: dict[str, Any], depth: int) -> dict[str, np.ndarray]:
    # Names may start with the model's type, and older files have other names for a norm's parts.
    keys = {
        key.removeprefix("bert.").removeprefix("roberta.")
        .replace(".gamma", ".weight").replace(".beta", ".bias"): key
        for key in file.keys()  # noqa: SIM118
    }  # fmt: skip

    def tensor(name: str) -> np.ndarray:
        return file.get_tensor(keys[name])

    unused = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    places = tensor("embeddings.position_embeddings.weight")[unused:]
    weights = {
        "pieces": tensor("embeddings.word_embeddings.weight"),
        "places": places + tensor("embeddings.token_type_embeddings.weight")[0],
    }
    parts = {"norm": "embeddings.LayerNorm"} | {
        f"{number}.{name}": f"encoder.layer.{number}.{key}"
        for number in range(depth)
        for name, key in (_DENSE | _NORMS).items()
    }
    for name, key in parts.items():
        weights |= {f"{name}.{half}": tensor(f"{key}.{half}").T for half in ("weight", "bias")}
    return {name: np.ascontiguousarray(array, np.float16) for name, array in weights.items()}


def _has_tokenizers_1() -> bool:
    """Its interface differs from that of the earlier releases, which Transformers requires."""
    import tokenizers

    return not tokenizers.__version__.startswith("0.")
