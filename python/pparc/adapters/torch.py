"""Hook features in any PyTorch parser that scores arcs."""

# ruff: noqa: E402
import json
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pparc.base.errors import InputError, require

require("torch", "encoder")

import torch

ROOTS = ("both", "heads", "diagonal")


class ArcFeatures(torch.nn.Module):  # type: ignore[misc]
    """Adds a learned weight for each feature of each arc to scores [batch, dependent, head].

    The weights start at zero, so a trained parser is at first unchanged.

    Args:
        feature_names: The hook's. They are saved with the weights, and checked on loading.
        root: Where the scores keep the root: at index 0 of "both" axes; at index 0 of "heads"
            only; or on the "diagonal", as a word's score for itself.
        scale: Multiplies the features. At a network's learning rate, a lone weight would take
            thousands of steps to matter.
    """

    def __init__(
        self, feature_names: Sequence[str], *, root: str = "both", scale: float = 10.0
    ) -> None:
        super().__init__()
        if root not in ROOTS:
            raise InputError(f"the root cannot be at {root!r}", f"choose from {', '.join(ROOTS)}")
        self.feature_names, self.root, self.scale = list(feature_names), root, scale
        self.weight = torch.nn.Parameter(torch.zeros(len(self.feature_names)))

    def forward(self, scores: torch.Tensor, rows: Sequence[ArrayLike]) -> torch.Tensor:
        """New scores. `rows` has each sentence's (dependent, head, feature), as from a hook."""
        if scores.dim() != 3 or len(scores) != len(rows):
            raise InputError(
                f"scores of shape {list(scores.shape)} came with rows for {len(rows)} sentences",
                "give scores [batch, dependent, head], and each sentence's rows in batch order",
            )
        arrays = [np.asarray(own, np.int64).reshape(-1, 3) for own in rows]
        sentences = np.repeat(np.arange(len(arrays)), [len(own) for own in arrays])
        table: NDArray[np.int64] = np.concatenate([np.empty((0, 3), np.int64), *arrays])
        dependents, heads, features = table.T
        if self.root == "diagonal":
            heads = np.where(heads == 0, dependents - 1, heads - 1)
        index = np.stack([sentences, dependents - (self.root != "both"), heads, features])
        # Checked here, since a negative index wraps around and a large one aborts a GPU.
        outside = ((index < 0) | ([*scores.shape, len(self.weight)] <= index.T).T).any(axis=0)
        if outside.any():
            raise InputError(
                f"a row of sentence {sentences[outside.argmax()]} of the batch lies outside scores "
                f"of shape {list(scores.shape)} or the {len(self.weight)} features",
                "check `root`, and that rows and scores are in the same order",
            )
        *arcs, fired = torch.from_numpy(index).to(scores.device)
        bonus = self.scale * self.weight[fired]
        return scores.index_put(tuple(arcs), bonus.to(scores.dtype), accumulate=True)

    def weights(self) -> dict[str, float]:
        """What each feature adds to an arc's score."""
        return dict(zip(self.feature_names, (self.scale * self.weight).tolist(), strict=True))

    def require_names(self, feature_names: Sequence[str]) -> None:
        """Raise `InputError` unless these are the module's own features."""
        _require_same(self.feature_names, list(feature_names))

    def get_extra_state(self) -> torch.Tensor:
        # A tensor, since many trainers take every value of a state dict to be one.
        text = json.dumps([self.feature_names, self.scale])
        return torch.tensor(list(text.encode()), dtype=torch.uint8)

    def set_extra_state(self, state: torch.Tensor) -> None:
        names, scale = json.loads(bytes(state.tolist()))
        _require_same(names, self.feature_names)
        self.scale = scale

    def extra_repr(self) -> str:
        return f"{len(self.feature_names)} features, root={self.root!r}, scale={self.scale}"


def _require_same(trained: list[str], offered: list[str]) -> None:
    if trained != offered:
        raise InputError(
            f"the parser was trained with the features {trained}, but the hook has {offered}",
            "use the hook that it was trained with, in the same mode",
        )
