"""A first run of the experiment that needs no arguments."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pparc.base.progress import logger
from pparc.corpus.formats.treebank import read_treebank
from pparc.corpus.named.datasets import DownloadError, data_set, fetch
from pparc.corpus.sentence import Sentence
from pparc.evaluation.experiment import Experiment
from pparc.experiment.hooking import model_for, pp_hooks, steps
from pparc.experiment.running import Trial
from pparc.loading.files import DATA
from pparc.loading.vectors import load_vectors
from pparc.models.model import Model
from pparc.parsing.parser import Parser
from pparc.rankers.papers.hpcd import HPCD
from pparc.vectors.table import Vectors

_SAMPLE = "a small bundled, model-labelled treebank, too small for firm figures"


def run_demo(*, sample: bool = False, threads: int | None = None) -> Experiment:
    """A first-order parser alone, with the arcs of the first paper's HPCD, and with the default.

    It runs on UD English EWT, found through `PPARC_DATA` or downloaded; or else on the sample.
    """
    with _only_steps():
        if sample:
            steps.info(f"The demo runs on {_SAMPLE}.")
            return _on_sample(threads)
        try:
            paths, ewt = fetch("ewt"), data_set("ewt")
        except DownloadError:
            steps.info(
                f"The English Web Treebank cannot be downloaded, so the demo runs on {_SAMPLE}."
            )
            return _on_sample(threads)
        steps.info("The demo runs on the English Web Treebank, and takes about two minutes.")
        steps.info(f"Licence: {ewt.licence}. Credit: {ewt.credit}")
        train, dev, test = (read_treebank(paths[part]) for part in ("train", "dev", "test"))
        return _run(train, dev, test, model_for(train, threads=threads))


def _run(
    train: list[Sentence], dev: list[Sentence] | None, test: list[Sentence], model: Model
) -> Experiment:
    hooks = pp_hooks(model, train, dev)
    trial = Trial(train, dev, test, Parser(order=1, threads=model.threads))
    hpcd = HPCD(
        _vectors(), enrich=False, relearn=False, loss="hinge", tagger=False, threads=model.threads
    )
    trial.add_parser("hpcd", pp_hooks(hpcd, train, dev))
    return trial.run(hooks)


@contextmanager
def _only_steps() -> Iterator[None]:
    """Hides the note of each epoch. A logger's filter spares its children, and progress bars."""
    logger.addFilter(hide := lambda _: False)
    try:
        yield
    finally:
        logger.removeFilter(hide)


def _on_sample(threads: int | None) -> Experiment:
    sentences = read_treebank(DATA / "sample.conllu")
    model = model_for(sentences, threads=threads)
    train = [sentence for i, sentence in enumerate(sentences) if i % 3]
    test = [sentence for sentence in sentences[::3] if not model.metadata.has_seen([sentence])]
    return _run(train, None, test, model)


def _vectors() -> Vectors:
    folder = os.environ.get("PPARC_DATA")
    if folder and (path := Path(folder, "vectors", "en.100.bin")).is_file():
        return load_vectors(path)
    return load_vectors("fast")
