"""How time and memory grow with the input."""

import json
import shutil
import subprocess
import sys
from itertools import chain, cycle, islice
from pathlib import Path

import numpy as np

import pparc
from speed.race import Figures, Process
from speed.setting import Setting, present

_LENGTHS = (10, 25, 50, 100, 250, 500)
_WORDS_A_LENGTH = 2_000
_TABLE_DIM = 50


def _table(title: str, columns: list[str], rows: list[list[object]]) -> Figures:
    return {"title": title, "columns": columns, "rows": rows}


def _cost(setting: Setting, job: str, *arguments: object) -> list[float]:
    answer = Process(job, *arguments)(1)
    return [answer[setting.clock.__name__], answer["megabytes"]]


def _growth(title: str, unit: str, rows: list[list[object]]) -> Figures:
    once = [f"{unit}", "Seconds", "Peak MB"]
    return _table(title, ["Work", *once, *(f"{name}, at ten times" for name in once[1:])], rows)


def streaming(setting: Setting) -> Figures:
    """Whole commands on one thread, loading their models included."""
    parser, sentences = present(setting.parser), setting.sentences("train", None, 200)
    wanted = 1_000 if setting.quick else setting.stream_words
    count = round(wanted * len(sentences) / sum(map(len, sentences)))
    small, large, output = (setting.temporary / f"{x}.conllu" for x in ("small", "large", "out"))
    chosen = list(islice(cycle(sentences[:: max(len(sentences) // count, 1)]), count))
    pparc.write_treebank(chosen, small)
    with large.open("wb") as file:
        for _ in range(10):
            with small.open("rb") as part:
                shutil.copyfileobj(part, file)

    def commands(path: Path) -> dict[str, list[object]]:
        written = ["-o", output, "--threads", 1]
        return {
            "parse": [path, "--parser", parser, *written],
            "repair": [path, "--model", parser, *written],
            "extract": [path, "-o", output.with_suffix(".jsonl")],
            "score": [path, path],
        }

    rows = []
    for name in commands(small):
        costs = [_cost(setting, "pparc_command", name, *commands(x)[name]) for x in (small, large)]
        rows.append([f"`pparc {name}`", sum(map(len, chosen)), *chain(*costs)])
    return _growth("Streaming", "Words", rows)


def large_data(setting: Setting) -> Figures:
    path = setting.temporary / "vectors.bin"
    pparc.save_vectors(setting.vectors, path)
    rows = []
    if not setting.quick:
        costs = [_cost(setting, "pparc_training", path, copies) for copies in (1, 10)]
        rows.append(["Two epochs of HPCD, PPs", len(setting.tuples), *chain(*costs)])

    size, costs = 2_000 if setting.quick else 200_000, []
    row = np.ones(_TABLE_DIM, "<f4").tobytes()
    for count in (size, 10 * size):
        with path.open("wb") as file:
            file.write(b"%d %d\n" % (count, _TABLE_DIM))
            file.writelines(b"word%d %b\n" % (number, row) for number in range(count))
        needed = (f"word{number}" for number in range(0, count, count // 1_000))
        costs.append(_cost(setting, "pparc_vectors", path, *needed))
    rows.append(["1,000 rows from a vector file, words", size, *chain(*costs)])
    return _growth("Large data", "Size", rows)


def by_length(setting: Setting) -> Figures:
    """Milliseconds for a sentence on one thread. Long ones are EWT's, joined."""
    test = setting.sentences("test", None, 200)
    words, tags = ([x for s in test for x in getattr(s, name)] for name in ("words", "tags"))
    total = max(_LENGTHS) if setting.quick else _WORDS_A_LENGTH
    parsers = {f"Order {order}": setting.trained_parser(order, 1_500) for order in (1, 2, 3)}
    rows = []
    for name, path in parsers.items():
        parser, row = pparc.load_parser(path, threads=1), [name]
        parser.parse(test[:50])
        for length in _LENGTHS:
            cuts = [slice(first, first + length) for first in range(0, total, length)]
            sentences = [pparc.Sentence(words[cut], tags[cut]) for cut in cuts]
            start = setting.clock()
            parser.parse(sentences)
            row.append(1e3 * (setting.clock() - start) / len(sentences))
        rows.append(row)
    return _table("Milliseconds a sentence", ["Words", *map(str, _LENGTHS)], rows)


def first_pass(setting: Setting) -> Figures:
    """What `pparc bench` says of each bundled model, on the words of EWT test and one thread."""
    source = setting.temporary / "words.conllu"
    test = setting.sentences("test", None, 100)
    pparc.write_treebank((pparc.Sentence(sentence.words) for sentence in test), source)
    columns = {
        "words_per_second": "Words a second",
        "sentence_ms": "One sentence, median ms",
        "sentence_p99_ms": "99th percentile",
        "load_seconds": "Seconds to load",
        "peak_mb": "Peak MB",
    }
    rows = []
    for model in ["fast"] if setting.quick else map(present, ["fast", "balanced", "accurate"]):
        options = ["--model", model, "--threads", "1", "--seconds", "1" if setting.quick else "20"]
        command = [sys.executable, "-m", "pparc", "bench", source, *options, "--json"]
        figures = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        rows.append([f"`{model}`", *map(figures.get, columns)])
    return _table("A first pass", ["Model", *columns.values()], rows)
