"""Hook features in Stanza's graph parser, in training and in prediction."""

# ruff: noqa: E402
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NoReturn
from unittest.mock import patch

import numpy as np

from pparc.base.errors import InputError, require, warn

require("stanza", "stanza")

import stanza
import torch
from stanza.models.depparse import data
from stanza.models.depparse.model import GraphParser
from stanza.models.depparse.trainer import GraphTrainer, Trainer, TransitionTrainer

from pparc.adapters.rows import arc_rows, from_columns
from pparc.adapters.torch import ArcFeatures
from pparc.corpus.instances import Indices
from pparc.parsing.protocol import Hook, feature_names_of

_INPUTS = ["text", "lemma", "upos", "xpos", "feats"]
_patching = threading.RLock()
_stanza_load_checkpoint = Trainer.load_checkpoint


@contextmanager
def hooked(hook: Hook) -> Iterator[None]:
    """Within this block, Stanza's parsers are built, trained, loaded and run with the hook.

    Training sentences get out-of-fold features. Stanza names its model and data classes outright,
    so they are swapped while the block lasts, and other threads wait to enter theirs.
    """
    build = partial(HookedGraphParser, feature_names_of(hook))
    with (
        _patching,
        patch.object(data, "Dataset", partial(_HookedDataset, hook)),
        patch.object(GraphTrainer, "build_model", staticmethod(build)),
        patch.object(TransitionTrainer, "build_model", staticmethod(_refuse_transitions)),
        patch.object(Trainer, "load_checkpoint", staticmethod(_load_checkpoint)),
        torch.serialization.safe_globals([LoadThisParserWithItsHook]),
    ):
        yield


class Pipeline(stanza.Pipeline):  # type: ignore[misc]
    """A `stanza.Pipeline` whose parser was trained with this hook."""

    def __init__(self, hook: Hook, *args: Any, **kwargs: Any) -> None:
        self.hook = hook
        with hooked(hook):
            super().__init__(*args, **kwargs)

    def process(self, *args: Any, **kwargs: Any) -> Any:
        with hooked(self.hook):
            return super().process(*args, **kwargs)


class LoadThisParserWithItsHook:
    """Marks a checkpoint. Stanza alone would drop the hook's weights in silence; it refuses a
    file that holds an unknown class, and names the class."""


class HookedGraphParser(GraphParser):  # type: ignore[misc]
    def __init__(self, feature_names: list[str], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.arc_features = ArcFeatures(feature_names)

    def forward_scores(self, *inputs: Any) -> tuple[Any, ...]:
        texts = inputs[-1]
        if not all(isinstance(text, _Words) for text in texts):
            raise InputError(
                "this parser needs its hook's features",
                "run it inside `with hooked(hook)`, or use pparc.adapters.stanza.Pipeline",
            )
        arcs, *others = super().forward_scores(*inputs)
        return self.arc_features(arcs, [text.rows for text in texts]), *others

    def get_params(self, skip_modules: bool) -> dict[str, Any]:
        return {**super().get_params(skip_modules), "pparc": LoadThisParserWithItsHook()}

    def load_params(self, checkpoint: dict[str, Any]) -> Any:
        if "pparc" not in checkpoint:
            warn("this parser was trained without a hook, which counts for nothing until it is")
        return super().load_params(checkpoint)


class _Words(list[Any]):
    """A sentence that carries its rows through Stanza's sampling, shuffling and batching.

    Its text would be no key to them: sentences repeat, and Stanza rewrites punctuation.
    """

    def __init__(self, words: Iterable[Any], rows: Indices) -> None:
        super().__init__(words)
        self.rows = rows

    def __getitem__(self, index: Any) -> Any:
        """Training slices off a sentence's first or last mark now and then."""
        if not isinstance(index, slice):
            return super().__getitem__(index)
        kept = np.arange(1, len(self) + 1)[index]
        places = np.full(len(self) + 1, -1, np.int32)
        places[0], places[kept] = 0, np.arange(1, len(kept) + 1)
        rows = np.column_stack([places[self.rows[:, :2]], self.rows[:, 2]])
        return _Words(super().__getitem__(index), rows[(rows >= 0).all(axis=1)])


class _HookedDataset(data.Dataset):  # type: ignore[misc]
    def __init__(self, hook: Hook, *args: Any, **kwargs: Any) -> None:
        self.hook = hook
        super().__init__(*args, **kwargs)

    def load_doc(self, doc: Any) -> list[_Words]:
        fields = _INPUTS if self.eval else [*_INPUTS, "head", "deprel"]
        sentences = [
            from_columns(*zip(*words, strict=True)) for words in doc.get(fields, as_sentences=True)
        ]
        all_rows = arc_rows(self.hook, sentences, out_of_fold=not self.eval)
        if self.reversed:
            pairs = zip(sentences, all_rows, strict=True)
            all_rows = [_Words(s.words, rows)[::-1].rows for s, rows in pairs]
        return [_Words(*pair) for pair in zip(super().load_doc(doc), all_rows, strict=True)]

    def preprocess(self, sentences: list[_Words], *args: Any) -> list[list[Any]]:
        records = zip(super().preprocess(sentences, *args), sentences, strict=True)
        return [[*fields, _Words(text, words.rows)] for (*fields, text), words in records]


def _load_checkpoint(
    name: str,
    checkpoint: dict[str, Any],
    pretrain: Any,
    args: dict[str, Any] | None = None,
    foundation_cache: Any = None,
    device: Any = None,
    reset_history: bool = False,
) -> Any:
    """An optimiser that was saved without the hook has no place for its weights."""
    how = pretrain, args, foundation_cache, device
    if "pparc" not in checkpoint["model"] and checkpoint.pop("optimizer_state_dict", None):
        checkpoint.pop("scheduler_state_dict", None)
        # Stanza prefers any checkpoint in the folder to --continue_from. This one is another run's.
        if args and args.get("continue_from") and not reset_history:
            return Trainer.load(args["continue_from"], *how, reset_history=True)
    return _stanza_load_checkpoint(name, checkpoint, *how, reset_history)


def _refuse_transitions(*args: Any, **kwargs: Any) -> NoReturn:
    raise InputError("Stanza's transition parser scores no arcs", "use --model_type graph")
