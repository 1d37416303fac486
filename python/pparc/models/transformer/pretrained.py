"""Reads a pretrained encoder of the BERT family, from a folder or the Hugging Face hub."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
from numpy.typing import NDArray

from pparc.base.errors import InputError, ModelFileError
from pparc.base.modelfile import Arrays, Saveable

Parameters = dict[str, NDArray[np.float32]]

N_CASINGS = 4

# RoBERTa numbers its positions from after the padding piece's.
_FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2, "camembert": 2}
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
    config = _config(name)
    available = config["num_hidden_layers"]
    if layers is not None and not 1 <= layers <= available:
        raise InputError(f"{name} has no layer {layers}", f"give layers from 1 to {available}")
    return Architecture(
        layers or (available - 2 if available >= 12 else available),
        config["hidden_size"],
        config["intermediate_size"],
        config["num_attention_heads"],
        config["vocab_size"],
        config["max_position_embeddings"] - _FIRST_POSITION[config["model_type"]],
        config["layer_norm_eps"],
    )


def read_tokenizer(name: str) -> str:
    """The encoder's tokeniser, in the JSON of the `tokenizers` library."""
    return _fetch(name, "tokenizer.json").read_text("utf-8")


def read_parameters(name: str, layers: int) -> Parameters:
    """The embeddings and first layers, under the names that `TrainableEncoder` gives them.

    The segment embedding, which a single sentence does not need, becomes that of a word's casing.
    """
    first_position = _FIRST_POSITION[_config(name)["model_type"]]
    with safetensors.safe_open(_fetch(name, "model.safetensors"), "np") as file:
        stored = file.keys()
        keys = {key.replace(".gamma", ".weight").replace(".beta", ".bias"): key for key in stored}

        def read(suffix: str) -> NDArray[np.float32]:
            (key,) = (key for short, key in keys.items() if short.endswith(suffix))
            return np.asarray(file.get_tensor(key), np.float32)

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


def _config(name: str) -> dict[str, Any]:
    config: dict[str, Any] = json.loads(_fetch(name, "config.json").read_text("utf-8"))
    kind = config.get("model_type")
    if (
        kind not in _FIRST_POSITION
        or config.get("hidden_act") != "gelu"
        or config.get("position_embedding_type", "absolute") != "absolute"
    ):
        raise InputError(
            f"{name} ({kind}) is not built as BERT is",
            "give a BERT, MiniLM, RoBERTa, XLM-RoBERTa or CamemBERT encoder",
        )
    return config


def _fetch(name: str, filename: str) -> Path:
    if Path(name).is_dir():
        if not Path(name, filename).is_file():
            raise InputError(f"the encoder has no {filename}", "save it with save_pretrained", name)
        return Path(name, filename)
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, filename))
    except Exception as error:  # The hub's client raises those of its HTTP library too.
        raise InputError(
            f"cannot download {filename} of the encoder {name} from huggingface.co",
            f"check the name; if this machine is offline, run `hf download {name} config.json "
            "tokenizer.json model.safetensors` on another and copy its Hugging Face cache here",
        ) from error
