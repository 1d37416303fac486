"""Strings and matrices in the form that the runtime reads; docs/formats.md describes it."""

import functools
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pparc.base.quantisation import Floats, quantise
from pparc.base.tensors import Arrays

# A layer's weights go no higher, so that AVX2's sums of two products fit in 16 bits.
LARGEST_WEIGHT = 63


def string_array(name: str, strings: Iterable[str]) -> Arrays:
    text = "".join(string.replace("\0", " ") + "\0" for string in strings)
    return {name: np.frombuffer(text.encode(errors="replace"), np.uint8)}


def strings_in(arrays: Arrays, name: str) -> list[str]:
    """The strings in the array of this name, or an empty list if there is no such array."""
    return arrays[name].tobytes().decode().split("\0")[:-1] if name in arrays else []


def matrix_arrays(name: str, rows: Floats, largest: int = 127) -> Arrays:
    """The arrays of a matrix: each row as integers up to `largest`, and each row's scale."""
    codes, scales = quantise(rows, 2 * largest + 1)
    codes -= np.uint8(largest)
    return {name: codes.view(np.int8), f"{name}.scales": scales}


def layer_arrays(name: str, weights: Floats, bias: Floats) -> Arrays:
    """The arrays of an affine layer, whose `weights` have a row for each output."""
    return matrix_arrays(name, weights, LARGEST_WEIGHT) | {f"{name}.bias": bias.astype(np.float32)}


def matrix_in(arrays: Arrays, name: str) -> Floats:
    return np.asarray(arrays[name] * arrays[f"{name}.scales"][:, None], np.float32)


def scaled_layer(arrays: Arrays, name: str, factor: float) -> Arrays:
    """The arrays that change when a layer's outputs are multiplied by a factor."""
    parts = f"{name}.scales", f"{name}.bias"
    return {part: arrays[part] * np.float32(factor) for part in parts}


@functools.cache
def lower_case() -> NDArray[np.int32]:
    """Pairs of a capital outside ASCII and its small letter."""
    letters = (letter for letter in map(chr, range(128, 0x20000)) if letter.lower() != letter)
    return np.array([(ord(letter), ord(letter.lower()[0])) for letter in letters], np.int32)
