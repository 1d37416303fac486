"""The bundled context ranker, `fast`: on a corpus, and through the hook."""

import numpy as np

import pparc
from pparc.catalogue.stored import DATA
from speed.race import Process, Race, Remote, Runner, agree
from speed.setting import Setting, present
from teaching_text import shards

_CORPUS_SHARDS = 9  # about a million words


def corpus(setting: Setting) -> Race:
    """One file of mixed genres. The command is a new process each time, and so loads its model."""
    source, model = setting.temporary / "corpus.txt", present(setting.parser)
    text = DATA.joinpath("MODEL_CARD.md").read_text("utf-8")
    if not setting.quick:
        text = "\n\n".join(list(shards())[-_CORPUS_SHARDS - 1 : -1])
    source.write_text(text, "utf-8")
    count = sum(map(len, pparc.tokenize(text)))
    rows = Remote("pparc", Process("pparc_corpus", model, source), count)
    command = Process("pparc_process", "attach", "--model", model, "--file", source, "--jsonl")
    runners = [rows, Remote("pparc attach --file --jsonl", command, count, [1])]
    return Race("A corpus to rows, `fast`", "words", runners, with_gemm=True)


def alone_and_batched(setting: Setting) -> Race:
    """Every sentence of the test set, whether or not it has a PP."""
    hook = pparc.PPArcHook(pparc.load_model(present(setting.parser), threads=1))
    sentences = [sentence.blind() for sentence in setting.sentences("test", None, 60)]
    alone, together = (
        (lambda _: list(map(hook.features, sentences))),
        lambda _: hook.features(sentences),
    )
    return Race(
        "The hook of `fast`",
        "sentences",
        [
            Runner("pparc", together, len(sentences), threads=[1]),
            Runner("pparc, one sentence at a time", alone, len(sentences), threads=[1]),
        ],
        difference=agree("the hook's rows", np.vstack(alone(1)), np.vstack(together(1)), 0),
    )
