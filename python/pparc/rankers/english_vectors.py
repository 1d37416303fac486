"""The word vectors that come with the package."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from pparc.base.modelfile import read_model_file
from pparc.vectors.table import Vectors

SOURCE = "fast"

_PATH = Path(__file__).parents[1] / "data" / f"{SOURCE}.pparc"
_ENGLISH_COVERAGE = 85  # the percentage of words that the vectors must know


def bundled_vectors() -> Vectors:
    """English word vectors that were trained for syntax: the lexicon of `fast`."""
    vectors: Vectors = read_model_file(_PATH).word_vectors()
    return vectors


def vectors_if_english(words: Sequence[str]) -> Vectors | None:
    """The bundled vectors, if they suit a text. Numbers and punctuation are not counted."""
    telling = [word for word in words if word.isalpha()]
    if not telling:
        return None
    vectors = bundled_vectors()
    return vectors if vectors.coverage(telling) >= _ENGLISH_COVERAGE else None
