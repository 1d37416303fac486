"""Strings and matrices in the form that the runtime reads; docs/formats.md describes it."""

from collections.abc import Iterable

import numpy as np

from pparc.base.modelfile import Arrays
from pparc.models.segments import Floats

LARGEST_WEIGHT = 63  # of a layer, so that AVX2's sums of two products fit in 16 bits


def string_array(name: str, strings: Iterable[str]) -> Arrays:
    text = "".join(string.replace("\0", " ") + "\0" for string in strings)
    return {name: np.frombuffer(text.encode(errors="replace"), np.uint8)}


def strings_in(arrays: Arrays, name: str) -> list[str]:
    return arrays[name].tobytes().decode().split("\0")[:-1]


def matrix_arrays(name: str, rows: Floats, largest: int = 127) -> Arrays:
    """Each row as integers up to `largest`, and its scale."""
    scales = np.abs(rows).max(axis=1, initial=1e-9) / np.float32(largest)
    values = np.rint(rows / scales[:, None]).astype(np.int8, order="C")
    return {name: values, f"{name}.scales": scales}


def matrix_in(arrays: Arrays, name: str) -> Floats:
    return np.asarray(arrays[name] * arrays[f"{name}.scales"][:, None], np.float32)
