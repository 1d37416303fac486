"""The settings of `TransformerRanker`, whose docstring explains them."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass

from pparc.base.errors import InputError
from pparc.models.model import Model

_ABOVE_ZERO = ("layers", "inner_width", "vocabulary", "epochs", "batch_size", "learning_rate")
_CHOICES = {"storage": ("whole", "changes"), "optimiser": ("adamw", "muon")}


@dataclass(eq=False, repr=False)
class TransformerSettings(Model):
    kind = "transformer"
    can_learn_heads = can_be_taught = True
    pp_threshold = 0.5

    encoder: str | TransformerSettings = "FacebookAI/roberta-base"
    _: KW_ONLY
    layers: int | None = None
    word_layers: int | None = None
    inner_width: int | None = None
    vocabulary: int | None = None
    frozen_layers: int = 0
    epochs: int | None = None
    taught_epochs: int = 1
    batch_size: int = 700
    learning_rate: float | None = None
    optimiser: str = "adamw"
    dropout: float = 0.1
    storage: str = "whole"
    device: str = "auto"

    @property
    def encoder_name(self) -> str:
        """That of the pretrained encoder, even if training began from a trained model."""
        return self.encoder if isinstance(self.encoder, str) else self.encoder.encoder_name

    def check_params(self) -> None:
        super().check_params()
        for name, choices in _CHOICES.items():
            if (chosen := getattr(self, name)) not in choices:
                raise InputError(f"there is no {name} {chosen!r}", f"use {' or '.join(choices)}")
        if not isinstance(self.encoder, str | TransformerSettings):
            remedy = "give its name or folder as a string"
            raise InputError(f"the encoder is {self.encoder!r}", remedy)
        for name in _ABOVE_ZERO:
            if getattr(self, name) == 0:
                raise InputError(f"{name} must be above zero")
        if self.dropout >= 1:
            raise InputError(f"dropout is {self.dropout}", "give a share below 1")
        if self.storage == "changes" and (self.inner_width or self.vocabulary):
            raise InputError("a pruned encoder cannot be stored as changes", "use storage=whole")

    def _settings(self) -> dict[str, object]:
        """A file need not hold the model that training began from."""
        return super()._settings() | {"encoder": self.encoder_name}
