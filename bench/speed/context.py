"""One sentence through a model's hook, against a batch."""

import numpy as np

import pparc
from speed.race import Race, Runner, agree
from speed.setting import Setting, present


def alone_and_batched(setting: Setting, model: str | None = None) -> Race:
    """Every sentence of the test set, whether or not it has a PP."""
    hook = pparc.PPArcHook(pparc.load_model(model := present(model or setting.parser), threads=1))
    sentences = [sentence.blind() for sentence in setting.sentences("test", None, 60)]
    alone, together = (
        (lambda _: list(map(hook.features, sentences))),
        lambda _: hook.features(sentences),
    )
    return Race(
        f"The hook of `{model}`",
        "sentences",
        [
            Runner("pparc", together, len(sentences), threads=[1]),
            Runner("pparc, one sentence at a time", alone, len(sentences), threads=[1]),
        ],
        difference=agree("the hook's rows", np.vstack(alone(1)), np.vstack(together(1)), 0),
    )
