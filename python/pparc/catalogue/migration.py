"""Turns the analysers and the corrected models of releases up to 0.2.0 into the present ones.

Each function takes a part's state as it was read, and leaves one of the present form as it is.
`base/migration.py` has by then brought the file's header up to version 2.
"""

from __future__ import annotations

import json
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np

from pparc.analysers.labels import Labels
from pparc.analysers.transformer.changes import EncoderChanges
from pparc.analysers.transformer.encoder import FloatEncoder, Parameters, arrays_of
from pparc.analysers.transformer.subword_tables import compile_tokenizer
from pparc.base import extension, quantisation
from pparc.base.modelfile import Saveable
from pparc.base.network_arrays import string_array
from pparc.base.schema import State
from pparc.base.tensors import Arrays
from pparc.corpus.conventions import PP
from pparc.corpus.roles import SUPERSENSES
from pparc.corpus.sentence import BLANK
from pparc.models.corrections import Entry, entry_table, sentence_entry, word_entry

_LLOYD_MAX_LEVELS = np.array([-1.510, -0.4528, 0.4528, 1.510], np.float32)
_ENCODER_NAMES = {"pieces": "subword_vectors", "norm": "embedding_norm"}
_OUTPUT_NAMES = {
    "norm": "final_norm",
    "arc_dependent": "head_source",
    "arc_head": "head_key",
    "biaffine": "head_query",
}


class _RetiredPart(Saveable):
    """A kind of part that no file is written with any more. It loads as its plain state."""

    @classmethod
    def _restore(cls, state: State) -> Any:
        return state


class _Architecture(_RetiredPart):
    kind = "architecture"


class _WholeEncoder(_RetiredPart):
    kind = "whole_encoder"


class _EncoderChanges(_RetiredPart):
    kind = "encoder_changes"


class RetiredOutputLayers(_RetiredPart):
    """A file that has this part holds a transformer in the old form."""

    kind = "output_layers"


def context_model(state: State) -> State:
    """A recurrent analyser was stored as the ranker of a pipeline."""
    if "network" not in state.get("ranker", {}):
        return state
    analyser: State = state["ranker"]
    options = ("calibration", "threshold")
    network = {name: array for name, array in analyser["network"].items() if name not in options}
    return _without_stages(state) | analyser | {"network": network}


def transformer_model(state: State) -> State:
    """So was a transformer, with weights of up to ±127 and output layers of its own in floats."""
    if "output_layers" not in (old := state.get("ranker", {})):
        return state
    network = _output_arrays(old["output_layers"]) | string_array(
        "languages", state["training"].languages
    )
    network["convention"] = np.array(state["training"].convention.flags, np.int32)
    encoder = _encoder(old["encoder"])
    analyser: State = {"network": network, "is_refittable": old["can_refit"]}
    if isinstance(encoder, EncoderChanges):
        analyser["changes"] = encoder
    else:
        network |= encoder.arrays()
    if old["knows_trees"]:
        return _without_stages(state) | analyser
    return state | {"ranker": {"analyser": analyser | {"training": state["training"]}}}


def corrected_model(state: State) -> State:
    """A corrected model held a patch to its base's weights, and the corrected sentences in clear.

    The patch would fit no other base, so only the corrections are kept. Nothing says which of them
    were edits, or what their lemmas are. Each is remembered in its sentence and by its three words.
    """
    if "patch" not in state:
        return state
    entries: list[Entry] = []
    for stored in state["corrections"]:
        given = _record(stored, "sentences", "pps", "epochs", "supersenses")
        sentences, pps, supersenses = given["sentences"], given["pps"], given.get("supersenses", [])
        for words, own, names in zip_longest(sentences, pps, supersenses):
            for pp in (PP(*positions) for positions in own):
                name = (names or {}).get(pp.preposition)
                entries += sentence_entry(words, pp, name), word_entry(words, pp, None)
    return {"base": state["base"], "corrections": entry_table(entries)}


def _record(stored: State | list[Any], *keys: str) -> State:
    """Version 1 wrote a record as a list of its values, and may lack the last of them."""
    return stored if isinstance(stored, dict) else dict(zip(keys, stored, strict=False))


def _without_stages(state: State) -> State:
    return {key: value for key, value in state.items() if key not in ("ranker", "finder")}


def _renamed(arrays: Arrays, layers: dict[str, str]) -> Arrays:
    parts = (name.partition(".") for name in arrays)
    return {
        layers.get(head, head) + dot + rest: arrays[head + dot + rest] for head, dot, rest in parts
    }


def _output_arrays(old: State) -> Arrays:
    stored = _record(old["labels"], "tags", "fine_tags", "relations")
    names: State = {layer: [] if own == [BLANK] else own for layer, own in stored.items()}
    floats = {name: array.astype(np.float32) for name, array in old["arrays"].items()}
    parameters: Parameters = _renamed(floats, _OUTPUT_NAMES)
    supersenses = list(SUPERSENSES) if "supersenses.bias" in floats else []
    labels = Labels(**names, features=[], supersenses=supersenses)
    for layer, own in names.items():
        for part in (f"{layer}.weight", f"{layer}.bias"):
            parameters[part] = parameters[part][: len(own)]

    # There was one term for each distance up to 20. Each bucket of distances gets their mean.
    distances, buckets = parameters.pop("distances"), np.array(extension.models.DISTANCE_BUCKETS)
    by_offset = np.pad(distances, (len(buckets) - len(distances)) // 2, "edge")
    terms = np.bincount(buckets, by_offset) / np.bincount(buckets).clip(min=1)
    weight, bias = parameters["head_query.weight"], parameters["head_query.bias"]
    scale = np.float32(len(bias) ** -0.5)
    parameters["head_query.weight"] = np.pad(weight * scale, [(0, len(terms)), (0, 0)])
    parameters["head_query.bias"] = np.append(bias * scale, terms)
    return arrays_of(parameters, 1e-5) | labels.arrays()


def _encoder(old: State) -> FloatEncoder | EncoderChanges:
    if "base" not in old:
        return _whole_encoder(old)
    base, changes = old["base"], _round(old["changes"])
    if isinstance(base, str):
        checksums = old["base_checksum"], old.get("tokenizer_checksum")
        return EncoderChanges(base, old["architecture"]["layers"], *checksums, [changes])
    earlier = _encoder(base)
    if isinstance(earlier, EncoderChanges):
        return replace(earlier, rounds=[*earlier.rounds, changes])
    return earlier.with_changes(changes)


def _whole_encoder(old: State) -> FloatEncoder:
    arrays, sizes = _renamed(old["arrays"], _ENCODER_NAMES), old["architecture"]
    parameters: Arrays = {
        name: array / arrays[f"{name}_scale"][:, None] if array.dtype == np.int8 else array
        for name, array in arrays.items()
        if not name.endswith("_scale")
    }
    # The core cuts a word that was added to the tokeniser as it does any other.
    tokenizer = json.loads(old["tokenizer_json"].tobytes())
    tokenizer["added_tokens"] = [token for token in tokenizer["added_tokens"] if token["special"]]
    tables = compile_tokenizer(json.dumps(tokenizer))
    return FloatEncoder(parameters, tables, sizes["attention_heads"], sizes["epsilon"])


def _round(old: Arrays) -> Arrays:
    """A byte held four neighbouring codes, which picked the levels of Lloyd and Max."""
    changes: Arrays = {"levels": _LLOYD_MAX_LEVELS}
    for name, array in _renamed(old, _ENCODER_NAMES).items():
        if name.endswith("_scale"):
            changes[name.replace("_scale", ".scales")] = array.ravel()
        elif array.dtype == np.uint8:
            codes = array[..., None] >> np.arange(0, 8, 2, dtype=np.uint8) & 3
            changes[name] = quantisation.pack(
                np.asarray(codes, np.uint8).reshape(len(array), -1), 2
            )
        else:
            changes[name] = array
    return changes
