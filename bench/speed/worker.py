"""Runs one job in a process of its own, so that its memory can be told and its Python can differ.

    python worker.py JOB ARGUMENT...

The job loads its model. Then it runs once for each thread count on standard input, and answers
with its wall seconds and CPU seconds. Jobs import only what they use.
"""

import json
import re
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path

Work = Callable[[int], object]


def pparc_parser(model: str, source: str, target: str) -> Work:
    import pparc

    parser = pparc.load_parser(model)

    def work(threads: int) -> None:
        getattr(parser, "model", parser).threads = threads
        pparc.write_treebank(parser.iter_parse(pparc.iter_treebank(source)), target)

    return work


def pparc_attacher(model: str, source: str) -> Work:
    import pparc

    ranker = pparc.load_model(model).set_params(threads=1)
    return lambda _: ranker.attach(pparc.Sentence(s.words) for s in pparc.iter_treebank(source))


def _parts(source: str, count: str) -> Iterator[list[str]]:
    lines = Path(source).read_text("utf-8").split("\n")
    return cycle([lines[first :: int(count)] for first in range(int(count))])


def pparc_text(model: str, source: str, count: str) -> Work:
    import pparc

    ranker, parts = pparc.load_model(model, threads=1), _parts(source, count)
    return lambda _: list(pparc.attach_many(next(parts), model=ranker))


def pparc_corpus(model: str, source: str) -> Work:
    from pparc.attaching.texts import iter_phrases
    from pparc.loading.model_choice import ModelChoice

    def work(threads: int) -> None:
        choice = ModelChoice(model, threads=threads)
        deque(iter_phrases(choice, choice.reader().corpus([source])), maxlen=0)

    return work


def pparc_process(*arguments: str) -> Work:
    command = [sys.executable, "-m", "pparc", *arguments, "--threads", "1"]
    return lambda _: subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def spacy_text(model: str, source: str, count: str) -> Work:
    import spacy

    nlp, parts = spacy.load(model), _parts(source, count)
    nlp.select_pipes(enable=["tok2vec", "tagger", "parser"])
    return lambda _: list(nlp.pipe(next(parts)))


def pparc_command(*arguments: str) -> Work:
    from pparc.cli.main import main

    def work(_: int) -> None:
        if main(list(arguments)):
            raise SystemExit(1)

    return work


def udpipe(model: str, source: str, target: str, options: str = "") -> Work:
    from ufal.udpipe import Model, Pipeline, ProcessingError

    loaded = Model.load(model)

    def work(_: int) -> None:
        error, pipeline = ProcessingError(), Pipeline(loaded, "conllu", "none", options, "conllu")
        parsed = pipeline.process(Path(source).read_text("utf-8"), error)
        if error.occurred():
            raise SystemExit(error.message)
        Path(target).write_text(parsed, "utf-8")

    return work


def spacy(model: str, source: str, target: str, *pipes: str) -> Work:
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.load(model)
    nlp.select_pipes(enable=pipes)

    def doc(block: str) -> Doc:
        words = re.findall(r"^\d+\t([^\t]*)", block, re.MULTILINE)
        return Doc(nlp.vocab, words, sent_starts=[i == 0 for i in range(len(words))])

    def work(_: int) -> None:
        blocks = Path(source).read_text("utf-8").strip().split("\n\n")
        docs = list(map(doc, blocks))
        # Docs are parsed in place. In small batches of like length, a transformer pads far less.
        list(nlp.pipe(sorted(docs, key=len), batch_size=12 if "transformer" in pipes else None))
        with open(target, "w", encoding="utf-8") as file:
            for parsed in docs:
                for t in parsed:
                    head = 0 if t.head.i == t.i else t.head.i + 1
                    file.write(f"{t.i + 1}\t{t.text}\t_\t_\t{t.tag_}\t_\t{head}\t{t.dep_}\t_\t_\n")
                file.write("\n")

    return work


def serve(job: str, *arguments: str) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    work = globals()[job](*arguments)
    for line in sys.stdin:
        wall, cpu = time.perf_counter(), time.process_time()
        work(int(line))
        spent = {
            "perf_counter": time.perf_counter() - wall,
            "process_time": time.process_time() - cpu,
        }
        print(json.dumps(spent), file=answers, flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
