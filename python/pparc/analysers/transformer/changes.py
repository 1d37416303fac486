"""A fine-tuned encoder as its changes to the pretrained one, which makes a small file."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from pparc.analysers.transformer import pretrained
from pparc.analysers.transformer.encoder import FloatEncoder
from pparc.base.errors import InputError, ModelFileError
from pparc.base.modelfile import Saveable, checksum
from pparc.base.tensors import Arrays

if TYPE_CHECKING:
    from pparc.analysers.transformer.minibatches import SubwordBatch

# The checksum of a pretrained encoder is part of the file format, and has these names in it.
_NAMES_IN_CHECKSUM = {
    "subword_vectors.weight": "pieces.weight",
    "embedding_norm.weight": "norm.weight",
    "embedding_norm.bias": "norm.bias",
}


@dataclass(eq=False, frozen=True)
class EncoderChanges(Saveable):
    """What fine-tuning added to `base`, a pretrained encoder's folder or `name@commit`.

    Each round of training has its own changes, since two bits could not hold a small change beside
    a large one. In a round, a matrix has two bits a value, which pick one of the round's `levels`.
    Other parameters are in float16.
    """

    kind = "changes_to_pretrained"

    base: str
    layers: int
    base_checksum: str
    tokenizer_checksum: str | None
    rounds: list[Arrays]
    word_layers: int = 0

    @classmethod
    def none_to(cls, base: str, layers: int) -> Self:
        encoder = pretrained.read_encoder(base, layers)
        return cls(base, layers, _checksum(encoder), _tokenizer_checksum(base), [])

    def with_round(self, trained: FloatEncoder, sample: Sequence[SubwordBatch]) -> Self:
        """With one more round, which leads from these changes to the trained encoder."""
        from pparc.analysers.transformer.rounding import round_of_changes

        added = round_of_changes(self.encoder().parameters, trained, sample)
        return replace(self, rounds=[*self.rounds, added], word_layers=trained.word_layers)

    def encoder(self) -> FloatEncoder:
        """The base with the changes. It is downloaded unless it is on this machine."""
        has_own_tokenizer = self.tokenizer_checksum in (None, _tokenizer_checksum(self.base))
        encoder = pretrained.read_encoder(self.base, self.layers) if has_own_tokenizer else None
        if encoder is None or _checksum(encoder) != self.base_checksum:
            raise InputError(
                f"{self.base} is not the encoder that this model was trained from",
                "restore or download it again, or train the model again",
            )
        encoder = replace(encoder, word_layers=self.word_layers)
        try:
            return functools.reduce(FloatEncoder.with_changes, self.rounds, encoder)
        except (LookupError, ValueError) as error:
            raise ModelFileError(f"the model does not fit its base encoder ({error})") from error


def _checksum(encoder: FloatEncoder) -> str:
    named = {_NAMES_IN_CHECKSUM.get(name, name): x for name, x in encoder.parameters.items()}
    return checksum("", named)


def _tokenizer_checksum(base: str) -> str:
    return hashlib.sha256(pretrained.read_tokenizer(base).encode()).hexdigest()
