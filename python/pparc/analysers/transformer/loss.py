"""What fine-tuning minimises: a weighted sum of the cross-entropies of all the output layers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pparc.analysers.targets import UNKNOWN, Targets, WordTargets
from pparc.analysers.transformer.minibatches import padded
from pparc.analysers.transformer.torch_modules import Logits

_LABEL_WEIGHTS = {"tags": 0.5, "fine_tags": 0.25, "relations": 0.75}  # An arc's weight is 1.
_FEATURE_WEIGHT, _SUPERSENSE_WEIGHT = 0.3, 1.5
_LARGEST_FEATURE_LOGIT = 30
_PADDED_AS_UNKNOWN = (*_LABEL_WEIGHTS, "features", "prepositions")


class TargetBatch(NamedTuple):
    """The columns of `WordTargets`, with a padded row for each sentence."""

    tags: Tensor
    fine_tags: Tensor
    relations: Tensor
    features: Tensor
    heads: Tensor
    head_weights: Tensor
    prepositions: Tensor
    supersenses: Tensor
    supersense_weights: Tensor
    pp_words: Tensor

    @classmethod
    def of(cls, examples: Sequence[WordTargets], device: torch.device | None = None) -> TargetBatch:
        def column(name: str) -> Tensor:
            padding = UNKNOWN if name in _PADDED_AS_UNKNOWN else 0
            rows = [getattr(example, name) for example in examples]
            return torch.as_tensor(padded(rows, padding), device=device)

        return cls(*map(column, cls._fields))

    def has_supersense(self) -> Tensor:
        return self.supersense_weights[..., 0] > 0

    def pps(self) -> Tensor:
        """The three words of each PP that has a supersense, as indices into all the words."""
        n_sentences, n_words, _ = self.pp_words.shape
        before = n_words * torch.arange(n_sentences, device=self.pp_words.device)
        return (self.pp_words + before[:, None, None])[self.has_supersense()]


class Loss:
    """Make it after `targets` has seen all the data."""

    def __init__(self, targets: Targets, device: torch.device | None = None) -> None:
        self._feature_sets = torch.as_tensor(targets.feature_sets(), device=device)
        sizes = np.diff(targets.labels.feature_starts())
        feature_of_value = np.eye(len(sizes), dtype=np.float32).repeat(sizes, axis=0)
        self._feature_of_value = torch.as_tensor(feature_of_value, device=device)

    def __call__(self, logits: Logits, targets: TargetBatch) -> Tensor:
        arcs = logits.arcs.log_softmax(-1).gather(2, targets.heads)
        loss = -(arcs * targets.head_weights).sum()
        for name, weight in _LABEL_WEIGHTS.items():
            found, wanted = getattr(logits, name).flatten(0, 1), getattr(targets, name).flatten()
            if found.numel():
                loss += weight * functional.cross_entropy(
                    found, wanted, ignore_index=UNKNOWN, reduction="sum"
                )
        loss += _FEATURE_WEIGHT * self.of_features(logits.features, targets.features)
        if logits.supersenses.numel():
            known = targets.has_supersense()
            supersenses = logits.supersenses.log_softmax(-1).gather(1, targets.supersenses[known])
            loss -= _SUPERSENSE_WEIGHT * (supersenses * targets.supersense_weights[known]).sum()
        wanted = targets.prepositions
        return loss + functional.binary_cross_entropy_with_logits(
            logits.prepositions, wanted.clamp(min=0), (wanted >= 0).float(), reduction="sum"
        )

    def of_features(self, logits: Tensor, sets: Tensor) -> Tensor:
        """Each feature has a softmax over its values and its absence, whose logit is zero."""
        known = sets != UNKNOWN
        logits = logits[known].clamp(-_LARGEST_FEATURE_LOGIT, _LARGEST_FEATURE_LOGIT)
        normalisers = (logits.exp() @ self._feature_of_value).log1p()
        return normalisers.sum() - (logits * self._feature_sets[sets[known]]).sum()
