"""Runs an encoder in CTranslate2, with 8-bit products.

A sentence's states do not depend on its batch. The engine scales each piece's state apart, and a
window is always padded to the same length, because attention's sums change in their last bits with
the padding, and rounding to 8 bits magnifies that.
"""

from __future__ import annotations

import ctypes
import json
import os
import struct
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pparc.analysers.transformer.pretrained import Architecture
from pparc.analysers.transformer.subwords import LENGTH_STEP, Window
from pparc.base.modelfile import Arrays
from pparc.corpus.batch import offsets_of

EngineFiles = dict[str, bytes]
ENGINE_FILES = ("config.json", "vocabulary.json", "model.bin")

_BATCH_PIECES = 512  # more would spill a layer's activations out of the cache
_DTYPES = ("float32", "int8", "int16")
_SCOPES = {
    "pieces": "embeddings_0",
    "casings": "embeddings_1",
    "positions": "position_encodings",
    "norm": "layernorm_embedding",
}
_LAYER_SCOPES = {
    "qkv": "self_attention/linear_0",
    "mix": "self_attention/linear_1",
    "attention_norm": "self_attention/layer_norm",
    "expand": "ffn/linear_0",
    "contract": "ffn/linear_1",
    "norm": "ffn/layer_norm",
}


class Engine:
    """Starts on first use. Its workers, one for each thread, sleep between calls."""

    def __init__(self, source: Callable[[], Path | EngineFiles]) -> None:
        self._source = source
        self._encoder: Any = None
        self._lock = threading.Lock()
        _engines.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, (self._source,)

    def states(self, windows: Sequence[Window], threads: int) -> NDArray[np.float32]:
        """The last layer's state of each word of some windows, of which there is at least one."""
        encode = partial(_encode, self._started(threads), windows)
        starts = offsets_of([len(window.firsts) for window in windows]).tolist()
        groups = list(_groups(windows))
        states = np.empty(0, np.float32)
        pool = ThreadPoolExecutor(threads)
        try:
            outputs = pool.map(encode, groups) if threads > 1 else map(encode, groups)
            for group, output in zip(groups, outputs, strict=True):
                if not states.size:
                    states = np.empty((starts[-1], output.shape[2]), np.float32)
                for i, rows in zip(group, output, strict=True):
                    states[starts[i] : starts[i + 1]] = rows[windows[i].firsts]
        finally:
            pool.shutdown(cancel_futures=True)
        return states

    def _started(self, threads: int) -> Any:
        import ctranslate2

        with self._lock:
            if self._encoder is None or self._encoder.num_encoders < threads:
                source = self._source()
                files = None if isinstance(source, Path) else source
                # Workers take whole batches. Threads within one would be OpenMP's, which hangs
                # in a forked child.
                options = {"compute_type": "int8", "inter_threads": threads, "intra_threads": 1}
                # Building it sets the thread's OpenMP to one thread, which PyTorch would inherit.
                with ThreadPoolExecutor(1) as helper:
                    name = "pparc" if files else str(source)
                    built = helper.submit(ctranslate2.Encoder, name, files=files, **options)
                self._encoder = built.result()
            return self._encoder

    def _abandon(self) -> None:
        """In a forked child the workers are gone, and a destructor would wait for them forever."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._encoder))
        self._encoder, self._lock = None, threading.Lock()


def _padded_length(window: Window) -> int:
    return -(-len(window.pieces) // LENGTH_STEP) * LENGTH_STEP


def _groups(windows: Sequence[Window]) -> Iterator[list[int]]:
    """The windows' indices, in batches of one padded length."""
    by_length = defaultdict(list)
    for i, window in enumerate(windows):
        by_length[_padded_length(window)].append(i)
    for length, alike in by_length.items():
        count = min(-(-len(alike) * length // _BATCH_PIECES), len(alike))
        yield from (alike[i::count] for i in range(count))


def _encode(encoder: Any, windows: Sequence[Window], group: list[int]) -> NDArray[np.float32]:
    from ctranslate2 import StorageView

    pieces, casings = np.zeros((2, len(group), _padded_length(windows[group[0]])), np.int32)
    lengths = np.array([len(windows[i].pieces) for i in group], np.int32)
    for row, i in enumerate(group):
        pieces[row, : lengths[row]], casings[row, : lengths[row]], _ = windows[i]
    output = encoder.forward_batch(
        StorageView.from_array(pieces), StorageView.from_array(lengths), casings.tolist()
    )
    return np.array(output.last_hidden_state)


def engine_files(arrays: Arrays, architecture: Architecture) -> EngineFiles:
    """An encoder whose matrices are in 8 bits, as CTranslate2 stores one (its format 6).

    The library's own writer imports PyTorch wherever that is installed, which takes seconds.
    """
    variables: dict[str, Any] = {
        "num_heads": np.int16(architecture.attention_heads),
        "pre_norm": np.int8(False),
        "activation": np.int8(3),  # GELU
        "embeddings_merge": np.int8(1),  # by adding
        "scale_embeddings": np.int8(False),
    }
    variables |= {_variable_name(name): array for name, array in arrays.items()}
    parts: list[bytes | memoryview] = [struct.pack("I", 6), _string("TransformerEncoderSpec")]
    parts.append(struct.pack("II", 1, len(variables)))
    for name, value in variables.items():
        kind = _DTYPES.index(value.dtype.name)
        layout = struct.pack(f"=B{value.ndim}IBI", value.ndim, *value.shape, kind, value.nbytes)
        parts += [_string(f"encoder/{name}"), layout, np.ascontiguousarray(value).data]
    parts.append(struct.pack("I", 0))  # no aliases
    tokens = dict.fromkeys(["unk_token", "bos_token", "eos_token"], "<unk>")
    config = {"layer_norm_epsilon": architecture.epsilon, **tokens}
    return {
        "config.json": json.dumps(config).encode(),
        "vocabulary.json": b'["<unk>"]',  # It is given pieces by number.
        "model.bin": b"".join(parts),
    }


def _variable_name(parameter: str) -> str:
    *layer, part, kind = parameter.split(".")
    if part.endswith("norm"):
        kind = {"weight": "gamma", "bias": "beta"}[kind]
    if layer:
        return f"layer_{layer[1]}/{_LAYER_SCOPES[part]}/{kind}"
    return f"{_SCOPES[part]}/{'encodings' if part == 'positions' else kind}"


def _string(text: str) -> bytes:
    return struct.pack("H", len(text) + 1) + text.encode() + b"\0"


def _abandon_all() -> None:
    for engine in _engines:
        engine._abandon()


_engines: weakref.WeakSet[Engine] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_all)
