"""Reads a pretrained encoder of the BERT family, from a folder or the Hugging Face hub."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError, ModelFileError
from pparc.base.modelfile import Arrays, Saveable
from pparc.vectors.encoders.hub import Pretrained

Parameters = dict[str, NDArray[np.float32]]

N_CASINGS = 4

_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert")
# What transformers assumes in all four, where a configuration is silent.
_DEFAULTS = {"hidden_act": "gelu", "position_embedding_type": "absolute", "layer_norm_eps": 1e-12}
_DTYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_LAYER_PARTS = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "expand": ("intermediate.dense",),
    "contract": ("output.dense",),
    "norm": ("output.LayerNorm",),
}


@dataclass(frozen=True)
class Architecture(Saveable):
    """The sizes of an encoder."""

    kind = "architecture"

    layers: int
    width: int
    inner_width: int  # of the feed-forward layers
    attention_heads: int
    pieces: int
    window: int  # the most pieces that it can read at once
    epsilon: float  # of the layer norms

    def check(self, arrays: Arrays) -> None:
        """Refuse parameters of other shapes, since the engine trusts them."""
        width, inner = self.width, self.inner_width
        layer = {"qkv": (3 * width, width), "mix": (width, width), "attention_norm": (width,)}
        layer |= {"expand": (inner, width), "contract": (width, inner), "norm": (width,)}
        tables = {"pieces": self.pieces, "positions": self.window, "casings": N_CASINGS}
        biased = {"norm": layer["norm"]} | {
            f"layers.{i}.{part}": shape
            for i in range(min(self.layers, len(arrays)))
            for part, shape in layer.items()
        }
        shapes: dict[str, tuple[int, ...]]
        shapes = {f"{name}.weight": (rows, width) for name, rows in tables.items()}
        for name, shape in biased.items():
            shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
        for name, shape in list(shapes.items()):
            if name in arrays and arrays[name].dtype == np.int8:
                shapes[f"{name}_scale"] = shape[:1]
        if (
            shapes != {name: array.shape for name, array in arrays.items()}
            or not all(
                a.dtype == np.float32 or (a.dtype == np.int8 and a.ndim == 2)
                for a in arrays.values()
            )
            or min(self.layers, self.attention_heads, self.window // 16) < 1
            or width % self.attention_heads
        ):
            raise ModelFileError("the encoder's parameters do not fit its sizes")


def read_architecture(name: str, layers: int | None) -> Architecture:
    """That of the encoder's first `layers` layers."""
    source = Pretrained.find(name)
    with source.loading():
        config = _config(source)
        available = config["num_hidden_layers"]
        if layers is not None and not 1 <= layers <= available:
            finding = f"{source.name} has no layer {layers}"
            raise InputError(finding, f"give layers from 1 to {available}")
        return Architecture(
            layers or (available - 2 if available >= 12 else available),
            config["hidden_size"],
            config["intermediate_size"],
            config["num_attention_heads"],
            config["vocab_size"],
            config["max_position_embeddings"] - _first_position(config),
            config["layer_norm_eps"],
        )


def read_tokenizer(name: str) -> str:
    """The encoder's tokeniser, in the JSON of the `tokenizers` library."""
    return Pretrained.find(name).file("tokenizer.json").read_bytes().decode(errors="replace")


def read_parameters(name: str, layers: int) -> Parameters:
    """The embeddings and first layers, under the names that `TrainableEncoder` gives them.

    The segment embedding, which a single sentence does not need, becomes that of a word's casing.
    """
    source = Pretrained.find(name)
    with source.loading():
        first_position = _first_position(_config(source))
        tensors = {k: v for path in source.weight_files() for k, v in _tensors_in(path).items()}

        def read(suffix: str) -> NDArray[np.float32]:
            for key, tensor in tensors.items():
                if key.replace(".gamma", ".weight").replace(".beta", ".bias").endswith(suffix):
                    return tensor()
            raise ValueError(f"it has no weights for {suffix}")

        parameters = {
            "pieces.weight": read("word_embeddings.weight"),
            "positions.weight": read("position_embeddings.weight")[first_position:],
            "casings.weight": read("token_type_embeddings.weight")[:1].repeat(N_CASINGS, axis=0),
        }
        for kind in ("weight", "bias"):
            parameters[f"norm.{kind}"] = read(f"embeddings.LayerNorm.{kind}")
            for layer in range(layers):
                for ours, theirs in _LAYER_PARTS.items():
                    parts = [read(f"encoder.layer.{layer}.{part}.{kind}") for part in theirs]
                    parameters[f"layers.{layer}.{ours}.{kind}"] = np.concatenate(parts)
    return parameters


def _tensors_in(path: Path) -> dict[str, Callable[[], NDArray[np.float32]]]:
    """For each tensor of a safetensors file, a function that reads it.

    The library's own reader has no bfloat16 for NumPy, and holds each tensor twice.
    """
    with path.open("rb") as file:
        header = json.loads(file.read(min(int.from_bytes(file.read(8), "little"), 1 << 27)))
        start = file.tell()

    def read(dtype: str, shape: list[int], data_offsets: list[int]) -> NDArray[np.float32]:
        values = np.fromfile(path, _DTYPES[dtype], math.prod(shape), offset=start + data_offsets[0])
        if dtype == "BF16":  # the upper half of a float32
            values = (values.astype(np.uint32) << 16).view(np.float32)
        return np.asarray(values, np.float32).reshape(shape)

    header.pop("__metadata__", None)
    return {key: partial(read, **entry) for key, entry in header.items()}


def _config(source: Pretrained) -> dict[str, Any]:
    config: dict[str, Any] = _DEFAULTS | json.loads(source.file("config.json").read_bytes())
    kind, activation = config.get("model_type"), config["hidden_act"]
    if kind not in _FAMILIES or (activation, config["position_embedding_type"]) != (
        "gelu",
        "absolute",
    ):
        raise InputError(
            f"{source.name} ({kind}) is not built as BERT is",
            "give a BERT, MiniLM, RoBERTa, XLM-RoBERTa or CamemBERT encoder",
        )
    return config


def _first_position(config: dict[str, Any]) -> int:
    """RoBERTa's family numbers its positions from after the padding piece's own number."""
    return 0 if config["model_type"] == "bert" else int(config.get("pad_token_id", 1)) + 1
