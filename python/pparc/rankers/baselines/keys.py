"""64-bit keys for strings and their combinations, so that count tables are sorted arrays."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from pparc.vectors.lookup import fold, fold_case

Keys = NDArray[np.uint64]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def string_keys(strings: Sequence[str], is_folded: bool = True) -> Keys:
    """Equal for strings that differ only in case, or if `is_folded`, in spelling too."""
    plain = fold if is_folded else fold_case
    key = cache(lambda string: zlib.crc32(plain(string).encode("utf-8", "replace")))
    return np.fromiter(map(key, strings), np.uint64, len(strings))


def mix(keys: Keys, more: Keys | np.uint64) -> Keys:
    """The keys of ordered pairs."""
    scrambled = (keys + np.uint64(1)) * _MULTIPLIER
    return np.asarray((scrambled ^ (scrambled >> np.uint64(32))) + more)


def find(known: Keys, keys: Keys) -> NDArray[np.intp]:
    """Each key's place in a sorted array; for one that is absent, the array's length."""
    places = np.searchsorted(known, keys)
    if not len(known):
        return places
    return np.where(known.take(places, mode="clip") == keys, places, len(known))
