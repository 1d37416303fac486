"""A first run of the experiment that needs no arguments."""

import os
from pathlib import Path

from pparc.base.progress import note
from pparc.corpus.datasets import DownloadError, fetch
from pparc.corpus.treebank import read_treebank
from pparc.models.context.context_ranker import ContextRanker
from pparc.parsing.parser import Parser
from pparc.vectors.formats import load_vectors
from pparc.vectors.table import Vectors
from pparc.workflows.experiment import Experiment, run_experiment
from pparc.workflows.loading import DATA, bundled_vectors, load_model


def run_demo(*, sample: bool = False, threads: int | None = None) -> Experiment:
    """On UD English EWT, found through `PPARC_DATA` or downloaded; failing that, on the sample."""
    if sample:
        return _on_sample(threads)
    try:
        paths = fetch("ewt")
    except DownloadError as error:
        note(f"EWT is not here and cannot be downloaded ({error.finding})")
        return _on_sample(threads)
    note("running the experiment on UD English EWT; this takes some minutes")
    train, dev, test = (read_treebank(paths[part]) for part in ("train", "dev", "test"))
    vectors = _vectors()
    model = ContextRanker(vectors, tagger=False, threads=threads)
    parser = Parser(order=1, vectors=vectors, threads=threads)
    return run_experiment(train, dev, test, model=model, parser=parser)


def _on_sample(threads: int | None) -> Experiment:
    note("using a small bundled, model-labelled treebank; its figures show the job, and no more")
    sentences = read_treebank(DATA / "sample.conllu")
    train = [sentence for i, sentence in enumerate(sentences) if i % 3]
    model = load_model("fast").set_params(threads=threads)
    parser = Parser(order=1, threads=threads)
    return run_experiment(train, None, sentences[::3], model=model, parser=parser)


def _vectors() -> Vectors:
    folder = os.environ.get("PPARC_DATA")
    if folder and (path := Path(folder, "vectors", "en.100.bin")).is_file():
        return load_vectors(path)
    return bundled_vectors()
