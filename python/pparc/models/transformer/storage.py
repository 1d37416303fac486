"""The two ways to keep a fine-tuned encoder: whole, or as its changes to the pretrained one."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError, ModelFileError
from pparc.base.files import atomic_write
from pparc.base.modelfile import Arrays, Saveable, checksum
from pparc.base.progress import note
from pparc.base.resources import cache_folder
from pparc.models.transformer import pretrained
from pparc.models.transformer.engine import EngineFiles, engine_files
from pparc.models.transformer.pretrained import Architecture, Parameters

# The four levels that lose least of a standard normal variable (Max, 1960).
_LEVELS = np.array([-1.510, -0.4528, 0.4528, 1.510], np.float32)
_SHIFTS = np.array([0, 2, 4, 6], np.uint8)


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
                scales = 127 / np.abs(value).max(axis=1).clip(min=1e-9)
                arrays[f"{name}_scale"] = scales
                arrays[name] = np.rint(value * scales[:, None]).astype(np.int8)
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

    The base is a pretrained encoder's name, or an encoder that was fine-tuned before.
    On first use, the changes are merged with the base's weights into pparc's cache folder.
    """

    kind = "encoder_changes"

    architecture: Architecture
    base: str | StoredEncoder
    base_checksum: str
    changes: Arrays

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
        return cls(architecture, base, checksum("", original), changes)

    def tokenizer(self) -> str:
        return (self.for_engine() / "tokenizer.json").read_text("utf-8")

    def parameters(self) -> Parameters:
        parameters = parameters_of(self.base, self.architecture)
        if checksum("", parameters) != self.base_checksum:
            raise InputError(
                f"{self.base} is not the encoder that this model was trained from",
                "restore the encoder as it was, or train the model again",
            )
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

    def for_engine(self) -> Path:
        if not (self._folder / "model.bin").exists():
            note("merging the model with its base encoder, once; that is downloaded if need be")
            tokenizer = tokenizer_of(self.base)
            whole = WholeEncoder.of(self.parameters(), self.architecture, tokenizer)
            files = {"tokenizer.json": tokenizer.encode()} | whole.for_engine()
            self._folder.mkdir(parents=True, exist_ok=True)
            for name, content in files.items():  # model.bin is last, and marks the folder whole
                with atomic_write(self._folder / name, "wb") as file:
                    file.write(content)
        return self._folder

    @cached_property
    def _folder(self) -> Path:
        name = checksum(f"{self.architecture} {self.base_checksum}", self.changes)[:32]
        return cache_folder() / "encoders" / name


StoredEncoder = WholeEncoder | EncoderChanges


def parameters_of(encoder: str | StoredEncoder, architecture: Architecture) -> Parameters:
    if isinstance(encoder, str):
        return pretrained.read_parameters(encoder, architecture.layers)
    return encoder.parameters()


def tokenizer_of(encoder: str | StoredEncoder) -> str:
    return pretrained.read_tokenizer(encoder) if isinstance(encoder, str) else encoder.tokenizer()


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
