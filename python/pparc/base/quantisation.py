"""Matrices of floats as small integers, with a scale for each row."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint8]
Floats = NDArray[np.float32]

_ROWS_AT_ONCE = 4096  # A table of subwords may take 750 MB, so no step copies all of it.
_FEWEST_LEVELS_FOR_PEAK = 8

_SMALLEST_WORTH_SHRINKING = 100_000  # values
_GROUP = 64
# Tables of word vectors are read through dropout, whose noise is far greater than that of 4 bits.
_BITS_BY_AXES = {1: 8, 2: 4}


def quantise(rows: Floats, levels: int) -> tuple[Codes, Floats]:
    """Return a code below `levels` for each value, and a scale for each row.

    A code stands for `(code - (levels - 1) / 2) * scale`. With many levels, the outermost ones
    reach the row's largest value. With few levels, that would leave most of them unused. They are
    then set one standard deviation apart, which gives the least error for normally distributed
    values (Max, 1960), and the scale makes the result unbiased.
    """
    codes, scales = np.empty(rows.shape, np.uint8), np.empty(len(rows), np.float32)
    middle = np.float32((levels - 1) / 2)
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(first, first + _ROWS_AT_ONCE)
        values = rows[part]
        if levels >= _FEWEST_LEVELS_FOR_PEAK:
            scales[part] = np.abs(values).max(axis=1, initial=1e-9) / middle
            codes[part] = np.rint(values / scales[part, None] + middle)
        else:
            power = np.square(values).mean(axis=1).clip(min=1e-20)
            codes[part] = np.rint(values / np.sqrt(power)[:, None] + middle).clip(0, levels - 1)
            scales[part] = power / (values * (codes[part] - middle)).mean(axis=1).clip(min=1e-10)
    return codes, scales


def dequantise(codes: Codes, scales: NDArray[Any], levels: int) -> Floats:
    values = codes.astype(np.float32)
    values -= (levels - 1) / 2
    values *= scales.reshape(-1, 1)
    return values


def pack(codes: Codes, bits: int) -> Codes:
    """Pack several codes into each byte. The lowest bits of a row's bytes hold its first codes."""
    per_byte = 8 // bits
    parts = np.split(np.pad(codes, [(0, 0), (0, -codes.shape[1] % per_byte)]), per_byte, axis=1)
    return np.asarray(sum(part << bits * i for i, part in enumerate(parts)), np.uint8)


def unpack(packed: Codes, bits: int, width: int) -> Codes:
    return np.hstack([packed >> shift & 2**bits - 1 for shift in range(0, 8, bits)])[:, :width]


def is_worth_shrinking(array: NDArray[Any]) -> bool:
    is_large = array.size >= _SMALLEST_WORTH_SHRINKING
    return is_large and array.dtype == np.float32 and array.ndim in _BITS_BY_AXES


def shrink(array: Floats) -> dict[str, Any]:
    """Quantise an array in groups of values, for `--quantise`. Returns `restore`'s arguments."""
    bits = _BITS_BY_AXES[array.ndim]
    groups = np.pad(array.ravel(), (0, -array.size % _GROUP)).reshape(-1, _GROUP)
    codes, scales = quantise(groups, 2**bits)
    halves = scales.astype(np.float16)[:, None]
    return {"codes": pack(codes, bits), "scales": halves, "bits": bits, "shape": array.shape}


def restore(codes: Codes, scales: NDArray[np.float16], bits: int, shape: list[int]) -> Floats:
    if bits not in _BITS_BY_AXES.values():
        raise ValueError(f"no array has {bits} bits a value")
    values = dequantise(unpack(codes, bits, _GROUP), scales, 2**bits)
    return np.reshape(values.ravel()[: math.prod(shape)], shape)
