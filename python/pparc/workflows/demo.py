"""A first run of the experiment that needs no arguments."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pparc.base.progress import logger
from pparc.corpus.datasets import DownloadError, data_set, fetch
from pparc.corpus.treebank import read_treebank
from pparc.models.context.context_ranker import ContextRanker
from pparc.parsing.parser import Parser
from pparc.vectors.files.formats import load_vectors
from pparc.vectors.table import Vectors
from pparc.workflows.experiment import Experiment, run_experiment, steps
from pparc.workflows.loading import DATA, bundled_vectors, load_model

_SAMPLE = "a small bundled, model-labelled treebank, too small for firm figures"


def run_demo(*, sample: bool = False, threads: int | None = None) -> Experiment:
    """On UD English EWT, found through `PPARC_DATA` or downloaded; failing that, on the sample."""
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
        steps.info("The demo runs on the English Web Treebank, and takes some minutes.")
        steps.info(f"Licence: {ewt.licence}. Credit: {ewt.credit}")
        train, dev, test = (read_treebank(paths[part]) for part in ("train", "dev", "test"))
        vectors = _vectors()
        model = ContextRanker(vectors, tagger=False, threads=threads)
        parser = Parser(order=1, vectors=vectors, threads=threads)
        return run_experiment(train, dev, test, model=model, parser=parser)


@contextmanager
def _only_steps() -> Iterator[None]:
    """Hides the note of each epoch. A logger's filter spares its children, and progress bars."""
    logger.addFilter(hide := lambda _: False)
    try:
        yield
    finally:
        logger.removeFilter(hide)


def _on_sample(threads: int | None) -> Experiment:
    model = load_model("fast").set_params(threads=threads)
    sentences = read_treebank(DATA / "sample.conllu")
    train = [sentence for i, sentence in enumerate(sentences) if i % 3]
    test = [sentence for sentence in sentences[::3] if not model.metadata.has_seen([sentence])]
    return run_experiment(train, None, test, model=model, parser=Parser(order=1, threads=threads))


def _vectors() -> Vectors:
    folder = os.environ.get("PPARC_DATA")
    if folder and (path := Path(folder, "vectors", "en.100.bin")).is_file():
        return load_vectors(path)
    return bundled_vectors()
