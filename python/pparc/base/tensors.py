"""Reads the safetensors format. Its own library cannot map a file, or give NumPy bfloat16."""

import json
import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pparc.base.files import StrPath

Arrays = dict[str, NDArray[Any]]

_SIZE_BYTES = 8  # A file begins with the size of its JSON header.
_TYPES = {
    "BOOL": "?",
    "BF16": "<u2",
    "F16": "<f2",
    "F32": "<f4",
    "F64": "<f8",
    **{f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "IU" for size in (1, 2, 4, 8)},
}


def read_tensors(path: StrPath, *, mapped: bool = False) -> tuple[dict[str, str], Arrays]:
    """A file's metadata, and its arrays, which are read-only. Damage raises a built-in error.

    A `mapped` file is read only as its arrays are used. It may be replaced meanwhile, but a write
    into it would take the process down.
    """
    with open(path, "rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if mapped else file.read()
    start = _SIZE_BYTES + int.from_bytes(content[:_SIZE_BYTES], "little")
    if start > len(content):
        raise ValueError("it does not start with a whole header")
    header = json.loads(content[_SIZE_BYTES:start])
    metadata = header.pop("__metadata__", {})
    data = np.frombuffer(content, np.uint8, offset=start)
    if max((entry["data_offsets"][1] for entry in header.values()), default=0) != len(data):
        raise ValueError("its arrays do not end where it does")
    return metadata, {name: _array(data, **entry) for name, entry in header.items()}


def _array(
    data: NDArray[np.uint8], dtype: str, shape: list[int], data_offsets: list[int]
) -> NDArray[Any]:
    values = data[slice(*data_offsets)].view(_TYPES[dtype]).reshape(shape)
    if dtype == "BF16":  # A bfloat16 is the upper half of a float32.
        return (values.astype(np.uint32) << 16).view(np.float32)
    return np.require(values, requirements="A")
