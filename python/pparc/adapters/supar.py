"""Hook features in supar's biaffine parser."""

# ruff: noqa: E402
from functools import partial
from typing import Any, Self
from unittest.mock import patch

from pparc.base.errors import InputError, require

require("supar", "supar")

import torch
from supar import BiaffineDependencyParser
from supar.models import BiaffineDependencyModel
from supar.utils.transform import Batch

from pparc.adapters.rows import arc_rows, from_columns
from pparc.adapters.torch import ArcFeatures
from pparc.parsing.protocol import Hook, feature_names_of


class HookedModel(BiaffineDependencyModel):  # type: ignore[misc]
    def __init__(self, **settings: Any) -> None:
        if "hook_features" not in settings:
            raise InputError("this parser was trained without a hook", "load it with supar itself")
        super().__init__(**settings)
        self.arc_features = ArcFeatures(settings["hook_features"])

    def forward(self, words: Any, feats: list[Any]) -> tuple[Any, Any]:
        rows, *others = feats
        arcs, relations = super().forward(words, others)
        return self.arc_features(arcs, rows), relations


class HookedParser(BiaffineDependencyParser):  # type: ignore[misc]
    """supar's `BiaffineDependencyParser`, whose `build` and `load` also take `hook=`.

    Training sentences get out-of-fold features. The hook is not saved in the parser's file.
    """

    NAME = "biaffine-dependency-pparc"
    MODEL = HookedModel
    hook: Hook | None = None

    @classmethod
    def build(cls, path: str, *, hook: Hook, **settings: Any) -> Self:
        """A new, untrained parser. Training will replace any file at `path`."""
        # Unless told to build, supar would take the vocabulary from that file, and fails at it.
        settings |= {"build": True, "hook_features": feature_names_of(hook)}
        parser: Self = super().build(path, **settings)
        return parser._with_hook(hook)

    @classmethod
    def load(cls, path: str, *, hook: Hook | None = None, **settings: Any) -> Self:
        parser: Self = super().load(path, **settings)
        return parser if hook is None else parser._with_hook(hook)  # `train` reloads with none

    def train(self, *args: Any, **settings: Any) -> Any:
        if self.args.encoder == "lstm":
            return super().train(*args, **settings)
        # supar imports an optimiser that transformers no longer has. These were its defaults.
        adamw = partial(torch.optim.AdamW, eps=1e-6, weight_decay=0.0)
        with patch("transformers.AdamW", adamw, create=True):
            return super().train(*args, **settings)

    def _with_hook(self, hook: Hook) -> Self:
        self.model.arc_features.require_names(feature_names_of(hook))
        self.hook = hook
        return self

    def _train(self, loader: Any) -> Any:
        return super()._train(self._with_features(loader, training=True))

    def _evaluate(self, loader: Any) -> Any:
        return super()._evaluate(self._with_features(loader))

    def _predict(self, loader: Any) -> Any:
        return super()._predict(self._with_features(loader))

    def _with_features(self, loader: Any, training: bool = False) -> Any:
        """The loader, with rows in its batches. The hook is asked once for all epochs."""
        if loader.collate_fn is not _batch_with_rows:
            if self.hook is None:
                raise InputError("this parser needs its hook", "pass hook= to `load`")
            own = loader.dataset.sentences
            sentences = [from_columns(*s.values[1 : 8 if training else 6]) for s in own]
            all_rows = arc_rows(self.hook, sentences, out_of_fold=training)
            for sentence, rows in zip(own, all_rows, strict=True):
                sentence.hook_rows = rows
            loader.collate_fn = _batch_with_rows
        return loader


def _batch_with_rows(sentences: list[Any]) -> Any:
    batch = Batch(sentences)
    batch.transformed["hook_rows"] = [sentence.hook_rows for sentence in sentences]
    batch.fields.insert(2, "hook_rows")  # supar unpacks `words, texts, *feats`
    return batch
