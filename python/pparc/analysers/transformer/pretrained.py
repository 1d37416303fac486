"""Reads a pretrained encoder of the BERT family, from a folder or the Hugging Face hub."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from pparc.analysers.transformer.encoder import N_CASINGS, FloatEncoder, Parameters
from pparc.analysers.transformer.subword_tables import compile_tokenizer
from pparc.base.errors import InputError
from pparc.base.tensors import read_tensors
from pparc.models.segments import Floats
from pparc.vectors.encoders.hub import Pretrained

_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert")
# What transformers assumes in all four, where a configuration is silent.
_DEFAULTS = {"hidden_act": "gelu", "position_embedding_type": "absolute", "layer_norm_eps": 1e-12}
_LAYER_PARTS = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "expand": ("intermediate.dense",),
    "contract": ("output.dense",),
    "norm": ("output.LayerNorm",),
}


def read_encoder(name: str, layers: int | None) -> FloatEncoder:
    """The encoder's first layers. By default, twelve or more lose their last two."""
    source = Pretrained.find(name)
    with source.loading():
        config = _config(source)
        available = config["num_hidden_layers"]
        if layers is not None and not 1 <= layers <= available:
            finding = f"{source.name} has no layer {layers}"
            raise InputError(finding, f"give layers from 1 to {available}")
        layers = layers or (available - 2 if available >= 12 else available)
        return FloatEncoder(
            _read_parameters(source, layers, _first_position(config)),
            compile_tokenizer(read_tokenizer(name)),
            config["num_attention_heads"],
            config["layer_norm_eps"],
        )


def read_tokenizer(name: str) -> str:
    """The encoder's tokeniser, in the JSON of the `tokenizers` library."""
    return Pretrained.find(name).file("tokenizer.json").read_bytes().decode(errors="replace")


def _read_parameters(source: Pretrained, layers: int, first_position: int) -> Parameters:
    """The segment embedding, which one sentence does not need, becomes that of a word's casing."""
    tensors = {
        key.replace(".gamma", ".weight").replace(".beta", ".bias"): tensor
        for path in source.weight_files()
        for key, tensor in read_tensors(path, mapped=True)[1].items()
    }

    def read(*suffixes: str) -> Floats:
        keys = [next((key for key in tensors if key.endswith(end)), None) for end in suffixes]
        if None in keys:
            raise ValueError(f"it has no weights for {suffixes[keys.index(None)]}")
        return np.concatenate([tensors[key] for key in keys if key], dtype=np.float32)

    parameters = {
        "subword_vectors.weight": read("word_embeddings.weight"),
        "positions.weight": read("position_embeddings.weight")[first_position:],
        "casings.weight": read("token_type_embeddings.weight")[:1].repeat(N_CASINGS, axis=0),
    }
    for kind in ("weight", "bias"):
        parameters[f"embedding_norm.{kind}"] = read(f"embeddings.LayerNorm.{kind}")
        for layer in range(layers):
            for ours, theirs in _LAYER_PARTS.items():
                parts = (f"encoder.layer.{layer}.{part}.{kind}" for part in theirs)
                parameters[f"layers.{layer}.{ours}.{kind}"] = read(*parts)
    return parameters


def _config(source: Pretrained) -> dict[str, Any]:
    config: dict[str, Any] = _DEFAULTS | json.loads(source.file("config.json").read_bytes())
    kind = config.get("model_type")
    design = config["hidden_act"], config["position_embedding_type"]
    if kind not in _FAMILIES or design != ("gelu", "absolute"):
        raise InputError(
            f"{source.name} ({kind}) is not built as BERT is",
            "give a BERT, MiniLM, RoBERTa, XLM-RoBERTa or CamemBERT encoder",
        )
    return config


def _first_position(config: dict[str, Any]) -> int:
    """RoBERTa's family numbers its positions from after the padding subword's own number."""
    return 0 if config["model_type"] == "bert" else int(config.get("pad_token_id", 1)) + 1
