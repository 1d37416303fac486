"""The hooks that a parser of some treebank gets from a PP model."""

from collections.abc import Sequence

from pparc.base.files import StrPath
from pparc.base.progress import logger
from pparc.catalogue.stored import load_model
from pparc.corpus.conventions import Convention, settle_convention
from pparc.corpus.extraction import extract
from pparc.corpus.sentence import Sentence
from pparc.loading.model_choice import default_model
from pparc.models.model import Model
from pparc.models.training.folds import FOLDS
from pparc.parsing.hook import ModelHook, PPArcHook, StackHook
from pparc.text.language import document_language

steps = logger.getChild("steps")  # apart from other notes, so that the demo can show only these
_TRIAL_SENTENCES = 20


def model_for(
    treebank: Sequence[Sentence],
    named: Model | StrPath | None = None,
    threads: int | None = None,
) -> Model:
    """The named model, or else the default for the treebank's language."""
    if named is None:
        language, _ = document_language(treebank)
        named = default_model(language)
        steps.info(f"the treebank's language is {language!r}, so the PP model is {named}")
    return named if isinstance(named, Model) else load_model(named, threads=threads)


def pp_hooks(
    model: Model,
    train: list[Sentence],
    dev: list[Sentence] | None,
    convention: Convention | str | None = None,
    *,
    mode: str = "rich",
    stack: bool | None = None,
    folds: int = FOLDS,
) -> list[ModelHook]:
    """A `PPArcHook`, and a `StackHook` if `stack`: by default, if the model predicts every head.

    A model that is not trained is trained on the treebank.
    """
    convention, _ = settle_convention(train, convention)
    if stack is None:
        stack = model.knows_heads if model.is_fitted else model.can_learn_heads
    hooks: list[ModelHook] = [PPArcHook(model, convention.heads, mode=mode, folds=folds)]
    if stack:
        hooks.append(StackHook(model, folds=folds))
    if not model.is_fitted:
        steps.info(f"training the PP model ({model.kind})")
        model.fit(extract(train, convention=convention), dev)
    else:  # Any download, or refusal of the language, comes now, before a parser is trained.
        model.decide([sentence.blind() for sentence in train[:_TRIAL_SENTENCES]])
    return hooks
