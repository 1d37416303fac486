"""The trained transformer, and the merged file of one that is stored as changes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pparc.analysers.analyser import Analyser
from pparc.analysers.transformer.changes import EncoderChanges
from pparc.analysers.transformer.encoder import FloatEncoder, subword_rows
from pparc.analysers.transformer.settings import TransformerSettings
from pparc.base import extension
from pparc.base.errors import InputError, warn
from pparc.base.model_cache import CacheError, cached_model, cached_model_path
from pparc.base.modelfile import content_checksum
from pparc.base.progress import note
from pparc.base.tensors import Arrays
from pparc.vectors.table import Vectors


@dataclass(eq=False, frozen=True, kw_only=True)
class TransformerAnalyser(Analyser):
    """With `changes`, `network` lacks the encoder. On first use, the changes are then merged with
    the pretrained encoder, into an ordinary model file in pparc's cache.
    """

    changes: EncoderChanges | None = None
    is_refittable: bool = True  # It is not once it has learnt from more than one set of gold data.

    @property
    def can_refit(self) -> bool:
        return self.is_refittable

    @property
    def arrays(self) -> Arrays:
        return self._merged_network | self.network if self.changes else self.network

    def encoder(self) -> FloatEncoder:
        return self.changes.encoder() if self.changes else FloatEncoder.in_network(self.network)

    @property
    def is_merged(self) -> bool:
        """Whether the whole encoder is at hand, in this model or in the cache."""
        return not self.changes or cached_model_path(self._cache_name).exists()

    def merged_path(self) -> Path:
        """The file in the cache, which is made now if it is not there."""
        cached_model(self._cache_name, self._merged_model)
        return cached_model_path(self._cache_name)

    def sizes(self) -> dict[str, Any]:
        count = sum(name.endswith(".qkv") for name in self.network)
        layers = self.changes.layers if self.changes else count
        return {"layers": layers, "width": self.network["prepositions"].shape[1]}

    def word_vectors(self, words: Sequence[str] | None) -> Vectors:
        """Each word's vector is the mean of those of its subwords."""
        if words is None:
            raise InputError("a transformer has no list of words", "give the words that you need")
        arrays, words = self.arrays, list(dict.fromkeys(words))
        subwords, _ = extension.models.SubwordTokenizer(arrays).cut(words)
        sums = sum(subword_rows(arrays, column) * (column >= 0)[:, None] for column in subwords.T)
        return Vectors(words, sums / np.sum(subwords >= 0, axis=1, keepdims=True))

    @cached_property
    def _merged_network(self) -> Arrays:
        try:
            merged = cached_model(self._cache_name, self._merged_model)
        except CacheError as error:
            warn(f"{error.finding}, so the encoder is merged on every run; {error.remedy}")
            merged = self._merged_model()
        network: Arrays = merged.predictor.network
        return network

    @cached_property
    def _cache_name(self) -> str:
        return content_checksum([self.changes, self._uncorrected_network()])[:32]

    def _uncorrected_network(self) -> Arrays:
        """Corrections stay out of the cache, so that a corrected model shares its base's file."""
        return {name: array for name, array in self.network.items() if name != "corrections"}

    def _merged_model(self) -> TransformerSettings:
        assert self.changes
        base = self.changes.base
        note(f"first use of this model: downloading {base} unless it is here, and merging the two")
        network = self._uncorrected_network() | self.changes.encoder().arrays()
        model = TransformerSettings(base)
        model.predictor = replace(self, network=network, changes=None, tagger=None)
        return model
