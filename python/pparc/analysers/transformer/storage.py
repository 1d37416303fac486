"""The two ways to keep a fine-tuned encoder: whole, or as its changes to the pretrained one."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pparc.analysers.transformer import pretrained
from pparc.analysers.transformer.engine import ENGINE_FILES, EngineFiles, engine_files
from pparc.analysers.transformer.pretrained import Architecture, Parameters
from pparc.base.errors import InputError, ModelFileError, warn
from pparc.base.files import atomic_write
from pparc.base.modelfile import Arrays, Saveable, checksum
from pparc.base.progress import note
from pparc.base.resources import cache_folder

# The four levels that lose least of a standard normal variable (Max, 1960).
_LEVELS = np.array([-1.510, -0.4528, 0.4528, 1.510], np.float32)
_SHIFTS = np.array([0, 2, 4, 6], np.uint8)
_ROWS_AT_ONCE = 4096
_CHECKSUMS = "checksums.json"  # of the other files of a merged encoder, and written after them


@dataclass(eq=False)
class WholeEncoder(Saveable):
    """Matrices in 8 bits with a scale for each row, as the engine uses them."""

    kind = "whole_encoder"

    architecture: Architecture
    arrays: Arrays
    tokenizer_json: NDArray[np.uint8]

    @classmethod
    def of(cls, parameters: Parameters, architecture: Architecture, tokenizer: str) -> Self:
        architecture.check(parameters)
        arrays: Arrays = {}
        for name, value in parameters.items():
            if value.ndim == 2 and name not in ("positions.weight", "casings.weight"):
                arrays[f"{name}_scale"], arrays[name] = _to_eight_bits(value)
            else:
                arrays[name] = value
        return cls(architecture, arrays, np.frombuffer(tokenizer.encode(), np.uint8))

    def tokenizer(self) -> str:
        return self.tokenizer_json.tobytes().decode(errors="replace")

    def parameters(self) -> Parameters:
        parameters = {k: v for k, v in self.arrays.items() if not k.endswith("_scale")}
        for name, value in parameters.items():
            if value.dtype == np.int8:
                parameters[name] = value / self.arrays[f"{name}_scale"][:, None]
        return parameters

    def for_engine(self) -> EngineFiles:
        self.architecture.check(self.arrays)
        return engine_files(self.arrays, self.architecture)


@dataclass(eq=False)
class EncoderChanges(Saveable):
    """What fine-tuning added to `base`: 2 bits a value of each matrix that changed.

    The base is a pretrained encoder's folder or `name@commit`, or an encoder that was fine-tuned
    before. On first use, the changes are merged with its weights into pparc's cache folder.
    """

    kind = "encoder_changes"

    architecture: Architecture
    base: str | StoredEncoder
    base_checksum: str
    changes: Arrays
    tokenizer_checksum: str | None = None

    @classmethod
    def of(
        cls, parameters: Parameters, architecture: Architecture, base: str | StoredEncoder
    ) -> Self:
        original = parameters_of(base, architecture)
        changes: Arrays = {}
        for name, value in parameters.items():
            change = value - original[name]
            if not change.any():
                continue
            if name.startswith("layers") and change.ndim == 2:
                changes[name], changes[f"{name}_scale"] = _to_two_bits(change)
            else:
                changes[name] = change.astype(np.float16)
        return cls(architecture, base, checksum("", original), changes, _digest(tokenizer_of(base)))

    def tokenizer(self) -> str:
        if self._is_cached("tokenizer.json"):
            return (self._folder / "tokenizer.json").read_bytes().decode()
        tokenizer = tokenizer_of(self.base)
        self._check_base(self.tokenizer_checksum in (None, _digest(tokenizer)))
        return tokenizer

    def parameters(self) -> Parameters:
        parameters = parameters_of(self.base, self.architecture)
        self._check_base(checksum("", parameters) == self.base_checksum)
        try:
            for name, change in self.changes.items():
                if change.dtype == np.uint8:
                    scales = self.changes[f"{name}_scale"]
                    parameters[name] = parameters[name] + _from_two_bits(change, scales)
                elif not name.endswith("_scale"):
                    parameters[name] = parameters[name] + change
        except (LookupError, ValueError) as error:
            raise ModelFileError(f"the model does not fit its base encoder ({error})") from error
        return parameters

    def for_engine(self) -> Path | EngineFiles:
        """The merged encoder, which is made again if it is not in the cache or is damaged."""
        if all(map(self._is_cached, (*ENGINE_FILES, "tokenizer.json"))):
            return self._folder
        base = self.base if isinstance(self.base, str) else "its base encoder"
        note(f"first use of this model: downloading {base} unless it is here, and merging the two")
        tokenizer = self.tokenizer()
        merged = WholeEncoder.of(self.parameters(), self.architecture, tokenizer).for_engine()
        files = merged | {"tokenizer.json": tokenizer.encode()}
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            for name, content in (*files.items(), (_CHECKSUMS, json.dumps(digests).encode())):
                with atomic_write(self._folder / name, "wb") as file:
                    file.write(content)
        except (OSError, InputError):
            warn(
                f"cannot write to {self._folder.parent}, so the encoder is merged on every run;"
                " set PPARC_CACHE to a folder with room"
            )
            return merged
        return self._folder

    def _is_cached(self, name: str) -> bool:
        with suppress(OSError, ValueError, LookupError, TypeError):
            expected: str = json.loads((self._folder / _CHECKSUMS).read_bytes())[name]
            with open(self._folder / name, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == expected
        return False

    def _check_base(self, is_unchanged: bool) -> None:
        if not is_unchanged:
            raise InputError(
                f"{self.base} is not the encoder that this model was trained from",
                "restore or download it again, or train the model again",
            )

    @property
    def _folder(self) -> Path:
        return cache_folder() / "encoders" / self._name

    @cached_property
    def _name(self) -> str:
        return checksum(f"{self.architecture} {self.base_checksum}", self.changes)[:32]


StoredEncoder = WholeEncoder | EncoderChanges


def parameters_of(encoder: str | StoredEncoder, architecture: Architecture) -> Parameters:
    if isinstance(encoder, str):
        return pretrained.read_parameters(encoder, architecture.layers)
    return encoder.parameters()


def tokenizer_of(encoder: str | StoredEncoder) -> str:
    return pretrained.read_tokenizer(encoder) if isinstance(encoder, str) else encoder.tokenizer()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _to_eight_bits(matrix: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
    """Each row's scale and codes. No step copies the whole matrix, which may be of 750 MB."""
    scales = 127 / np.maximum(matrix.max(axis=1), -matrix.min(axis=1)).clip(min=1e-9)
    codes = np.empty(matrix.shape, np.int8)
    for first in range(0, len(matrix), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        codes[rows] = np.rint(matrix[rows] * scales[rows, None])
    return scales, codes


def _to_two_bits(matrix: NDArray[np.float32]) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """Four codes to a byte, and a scale for each row that leaves its changes unshrunk."""
    energy = np.square(matrix).sum(axis=1, keepdims=True).clip(min=1e-20)
    standard = matrix / np.sqrt(energy / matrix.shape[1])
    codes = np.digitize(standard, (_LEVELS[1:] + _LEVELS[:-1]) / 2).astype(np.uint8)
    scales = energy / (matrix * _LEVELS[codes]).sum(axis=1, keepdims=True).clip(min=1e-10)
    return np.bitwise_or.reduce(codes.reshape(len(codes), -1, 4) << _SHIFTS, axis=2), scales


def _from_two_bits(packed: NDArray[np.uint8], scales: NDArray[np.float32]) -> NDArray[np.float32]:
    codes = (packed[..., None] >> _SHIFTS & 3).reshape(len(packed), -1)
    return np.asarray(_LEVELS[codes] * scales)
