"""The loss that draws a student's states towards its teacher's (Romero et al., 2015)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pparc.analysers.targets import WordTargets

_WEIGHT = 6.0  # of a word's mean squared error, where an arc's cross-entropy has 1
_SAMPLE_SENTENCES = 500


class StateMatching(nn.Module):  # type: ignore[misc]
    """A linear map of the student's states must give the teacher's, which are standardised."""

    def __init__(self, width: int, taught: Sequence[WordTargets]) -> None:
        """Each of `taught` has states."""
        super().__init__()
        sample = _vectors(taught[:: len(taught) // _SAMPLE_SENTENCES + 1])
        self.register_buffer("mean", sample.mean(0))
        self.deviation = float((sample - self.mean).std(correction=0)) or 1.0
        self.weight = nn.Parameter(torch.zeros(sample.shape[1], width))
        self.bias = nn.Parameter(torch.zeros(sample.shape[1]))

    def forward(self, states: Tensor, examples: Sequence[WordTargets]) -> Tensor:
        """The summed loss. `states` has a padded line for each example."""
        if not (taught := [example for example in examples if example.states]):
            return states.new_zeros(())
        lengths = [len(example.words) if example.states else 0 for example in examples]
        is_taught = np.arange(states.shape[1]) < np.array(lengths)[:, None]
        own = states[torch.as_tensor(is_taught, device=states.device)]
        found = functional.linear(functional.layer_norm(own, own.shape[1:]), self.weight, self.bias)
        wanted = (_vectors(taught).to(states.device) - self.mean) / self.deviation
        return _WEIGHT * functional.mse_loss(found.float(), wanted) * len(wanted)


def _vectors(examples: Sequence[WordTargets]) -> Tensor:
    return torch.as_tensor(np.concatenate([e.states.vectors() for e in examples if e.states]))
