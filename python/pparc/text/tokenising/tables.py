"""The hashed tables of a learnt tokeniser, and the settings of the perceptrons that fill them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pparc.base import extension

Packed = NDArray[np.uint8]
# Files of releases up to 0.2 spell out their features and words.
Table = Packed | dict[str, int] | list[str]


class Training(NamedTuple):
    """cpp/text/learnt/perceptron.hpp explains each."""

    epochs: int
    margin: int
    dropout: float
    most_weights: int = 100_000


def packed(table: Table) -> Packed:
    if isinstance(table, list):
        table = dict.fromkeys(table, 1)
    return extension.text.pack_table(table) if isinstance(table, dict) else table
