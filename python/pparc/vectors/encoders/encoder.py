"""Vectors in context: a row for each token, from a frozen transformer or from the user."""

from __future__ import annotations

import hashlib
import json
import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError
from pparc.base.modelfile import Saveable
from pparc.base.progress import progress
from pparc.corpus.sentence import Sentence
from pparc.vectors.encoders.frozen import FrozenTransformer, read_config
from pparc.vectors.encoders.hub import Pretrained
from pparc.vectors.encoders.stores import DiskStore, MemoryStore

# Room for 700,000 words at 768 dimensions: a large treebank with its dev and test files.
MEMORY_BYTES = 1 << 30
PRECISIONS = ("float32", "bfloat16")
_STORED = ("name", "layer", "revision", "dim", "skip_final_norm")


class Encoder(Saveable):
    """Gives each word a frozen transformer's state, averaged over the word's subwords.

    Args:
        name: A model on the Hugging Face hub, or a folder.
        layer: The layer to read, from 1; by default two thirds up, where syntax is clearest.
        revision: A branch, tag or commit. The commit found is what a model file records.
        cache: An SQLite file that keeps states between runs; by default `PPARC_ENCODER_CACHE`.
        memory: Bytes of states to keep in memory, for later epochs and folds.
        precision: Of the matrix products; by default `PPARC_ENCODER_PRECISION`, or "float32".
            "bfloat16" is for processors that have it, and a model file does not record it.

    States are rounded to float16 wherever they come from, so caching changes no result.
    The weights are loaded only when a sentence is in neither store.

    Example:
        >>> model = pparc.ContextRanker(pparc.Encoder("FacebookAI/roberta-base"))  # doctest: +SKIP
    """

    kind = "encoder"

    def __init__(
        self,
        name: str | os.PathLike[str],
        layer: int | None = None,
        revision: str | None = None,
        cache: str | os.PathLike[str] | None = None,
        memory: int = MEMORY_BYTES,
        precision: str | None = None,
    ) -> None:
        source = Pretrained.find(name, revision)
        config = read_config(source)
        layers = config.num_hidden_layers
        if layer is None:
            layer = round(layers * 2 / 3)
        if not 1 <= layer <= layers:
            raise InputError(f"{name} has no layer {layer}", f"choose one from 1 to {layers}")
        found = _revision(source, None if source.commit else revision)
        stored = source.name, layer, found, config.hidden_size, layer < layers
        local = {"cache": cache, "memory": memory, "precision": precision}
        self.__setstate__(dict(zip(_STORED, stored, strict=True)) | local)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.name, self.layer, self.revision, self.dim, self.skip_final_norm = (
            state[key] for key in _STORED
        )
        cache, precision = state.get("cache"), state.get("precision")
        self.precision = precision or os.environ.get("PPARC_ENCODER_PRECISION") or "float32"
        if self.precision not in PRECISIONS:
            raise InputError(f"there is no precision {self.precision!r}", "use float32 or bfloat16")
        self.cache = cache or os.environ.get("PPARC_ENCODER_CACHE") or None
        self._disk = DiskStore(Path(self.cache)) if self.cache else None
        self._memory = MemoryStore(state.get("memory", MEMORY_BYTES))
        self._transformer: FrozenTransformer | None = None
        self._running = threading.Lock()

    def states(self, sentences: Sequence[Sentence]) -> NDArray[np.float32]:
        """One row for each word of `sentences`, in order."""
        keys = [self._key(sentence) for sentence in sentences]
        found = self._memory.get(keys)
        if self._disk and (wanted := [key for key in keys if key not in found]):
            stored = self._disk.get(wanted)
            self._memory.put(stored)
            found |= stored
        missing = {key: s for key, s in zip(keys, sentences, strict=True) if key not in found}
        for batch in self._encode(missing):
            found |= batch
        packed = b"".join(found.get(key, b"") for key in keys)  # no words, no entry
        return np.frombuffer(packed, "<f2").reshape(-1, self.dim).astype(np.float32)

    def precompute(self, sentences: Sequence[Sentence]) -> None:
        """Fill the cache file ahead of need. An interrupted call loses one batch at most."""
        if self._disk is None:
            raise InputError("this encoder has no cache to fill", "make it with cache=FILE")
        held = zip(sentences, self._disk.holds(map(self._key, sentences)), strict=True)
        for _ in self._encode({self._key(s): s for s, present in held if not present}):
            pass

    def _key(self, sentence: Sentence) -> bytes:
        layer = f"{self.layer}, no final norm" if self.skip_final_norm else self.layer
        identity = json.dumps([self.revision, layer, self.precision, list(sentence.words)])
        return hashlib.blake2b(identity.encode(), digest_size=16).digest()

    def _encode(self, missing: dict[bytes, Sentence]) -> Iterator[dict[bytes, bytes]]:
        texts = [sentence.words for sentence in missing.values()]
        if not any(texts):
            return
        keys = list(missing)
        total = sum(map(len, texts))
        with self._running, progress(total=total, desc="encoding", unit="word") as bar:
            if self._transformer is None:
                source = Pretrained.find(self.name, self.revision)
                _revision(source, self.revision)
                self._transformer = FrozenTransformer(
                    source, self.layer, self.precision, self.skip_final_norm
                )
            for finished in self._transformer.encode(texts):
                batch = {keys[i]: states.astype("<f2").tobytes() for i, states in finished.items()}
                self._memory.put(batch)
                if self._disk:
                    self._disk.put(batch)
                bar.update(sum(map(len, finished.values())))
                yield batch

    def _state(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _STORED}

    @classmethod
    def _restore(cls, state: dict[str, Any]) -> Encoder:
        encoder = cls.__new__(cls)  # The constructor would ask the hub.
        encoder.__setstate__({key: state[key] for key in _STORED})
        return encoder

    def __getstate__(self) -> dict[str, Any]:
        local = {"cache": self.cache, "memory": self._memory.limit, "precision": self.precision}
        return self._state() | local

    def __deepcopy__(self, memo: dict[int, Any]) -> Encoder:
        return self  # frozen, so the copies made for folds and grid searches share its states

    def __repr__(self) -> str:
        return f"Encoder({self.name!r}, layer={self.layer}, revision={self.revision!r})"


def _revision(source: Pretrained, expected: str | None) -> str:
    """A folder may have changed since a model learnt from it."""
    if (found := source.revision()) != (expected or found):
        raise InputError(
            f"holds other weights than those of revision {expected}",
            "restore that encoder, or train the model again with this one",
            source.name,
        )
    return found


class TokenStates(Saveable):
    """Reads the (words, dim) arrays that the user put in `Sentence.states`.

    Example:
        >>> pparc.TokenStates(2).states([pparc.Sentence(["Hi"], states=[[1, 2]])]).tolist()
        [[1.0, 2.0]]
    """

    kind = "token-states"

    def __init__(self, dim: int) -> None:
        if dim < 1:
            raise InputError(f"token states cannot have {dim} dimensions", "give at least 1")
        self.dim = int(dim)

    def states(self, sentences: Sequence[Sentence]) -> NDArray[np.float32]:
        """One row for each word of `sentences`, in order."""
        rows = [np.empty((0, self.dim), np.float32)]
        for number, sentence in enumerate(sentences, 1):
            expected = (len(sentence.words), self.dim)
            if sentence.states is None:
                raise InputError(
                    f"sentence {number} has no token states",
                    f"this model needs Sentence(states=...), here an array of shape {expected}",
                )
            states = np.asarray(sentence.states, dtype=np.float32)
            if states.shape != expected:
                raise InputError(
                    f"the states of sentence {number} have shape {states.shape}, not {expected}",
                    "give one row a word, and none for the root",
                )
            if not np.isfinite(states).all():
                raise InputError(
                    f"the states of sentence {number} hold NaN or infinity",
                    "check the model that made them",
                )
            rows.append(states)
        return np.concatenate(rows)

    def __repr__(self) -> str:
        return f"TokenStates({self.dim})"
