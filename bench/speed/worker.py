"""Runs one job in a process of its own, so that its memory can be told and its Python can differ.

    python worker.py JOB ARGUMENT...

The job loads its model. Then it runs once for each thread count on standard input, and answers
with its wall seconds and CPU seconds. Jobs import only what they use.
"""

import json
import os
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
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


def _first_parts(source: str, count: str) -> list[list[str]]:
    return list(islice(_parts(source, count), int(count)))


def pparc_table(model: str, source: str, count: str) -> Work:
    import pyarrow

    import pparc

    tables = cycle([pyarrow.table({"text": part}) for part in _first_parts(source, count)])
    return lambda _: pparc.attach_table(next(tables), model, threads=1, skip_invalid=True)


def pparc_many(model: str, source: str, count: str) -> Work:
    import pparc

    parts = _parts(source, count)
    return lambda _: list(pparc.attach_many(next(parts), model, threads=1, skip_invalid=True))


def pparc_jsonl(model: str, source: str, count: str) -> Work:
    """The command, but for starting Python and loading the model."""
    commands = []
    for number, part in enumerate(_first_parts(source, count)):
        path = Path(f"{source}.{number}.jsonl")
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in part), "utf-8")
        flags = "--model", model, "--threads", "1", "--skip-invalid", "--jsonl", "-o", os.devnull
        commands.append(pparc_command("attach", "--file", str(path), *flags))
    waiting = cycle(commands)
    return lambda threads: next(waiting)(threads)


def pparc_threads(model: str, folder: str) -> Work:
    import pyarrow.parquet

    import pparc

    table = pyarrow.parquet.read_table(folder)
    return lambda threads: pparc.attach_table(table, model, language="en", threads=threads)


def _attacher(model: str) -> Callable[..., object]:
    """The function of the manual's recipes."""
    import pparc

    columns = ["head", "phrase", "role", "probability"]
    return partial(
        pparc.attach_table, model=model, keep=["id"], columns=columns, language="en", threads=1
    )


def pparc_dask(model: str, folder: str) -> Work:
    import dask.dataframe
    from dask.distributed import Client

    reviews, attach = dask.dataframe.read_parquet(folder), _attacher(model)
    pps = reviews.map_partitions(attach, meta=attach(reviews.head(0)))
    local = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    clients = {count: Client(n_workers=count, set_as_default=False, **local) for count in (1, 2)}
    clients[2].compute(pps).result()
    return lambda workers: clients[workers].compute(pps).result()


def pparc_spark(model: str, folder: str) -> Work:
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    from pyspark.sql import SparkSession

    session = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    reviews, attach = session.getOrCreate().read.parquet(folder), _attacher(model)
    schema = "id long, head string, phrase string, role string, probability double"

    def work(workers: int) -> None:
        pps = reviews.repartition(workers).mapInArrow(lambda batches: map(attach, batches), schema)
        pps.write.format("noop").mode("overwrite").save()

    work(2)
    return work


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
    warnings.simplefilter("ignore")  # A few short sentences look foreign, and are skipped.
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
