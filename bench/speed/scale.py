"""How time and memory grow with the input."""

import json
import shutil
import subprocess
import sys
from itertools import chain, cycle, islice
from pathlib import Path

import pparc
from speed.race import Figures, Process
from speed.setting import Setting, present


def _table(title: str, columns: list[str], rows: list[list[object]]) -> Figures:
    return {"title": title, "columns": columns, "rows": rows}


def _cost(setting: Setting, job: str, *arguments: object) -> list[float]:
    answer = Process(job, *arguments)(1)
    return [answer[setting.clock.__name__], answer["megabytes"]]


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
    tenfold = ["Seconds, at ten times", "Peak MB, at ten times"]
    return _table("Streaming", ["Work", "Words", "Seconds", "Peak MB", *tenfold], rows)


def first_pass(setting: Setting) -> Figures:
    """What `pparc bench` says of each bundled model, on the text of EWT test and one thread."""
    source = setting.temporary / "text.txt"
    test = setting.sentences("test", None, 100)
    source.write_text("\n\n".join(sentence.text for sentence in test), "utf-8")
    columns = {
        "words_per_second": "Words a second, from words to PPs",
        "sentence_ms": "One sentence, median ms",
        "sentence_p99_ms": "99th percentile",
        "load_seconds": "Seconds to load",
        "peak_mb": "Peak MB",
    }
    rows = []
    for model in ["fast"] if setting.quick else map(present, ["fast", "balanced", "accurate"]):
        options = ["--model", model, "--threads", "1", "--seconds", "1" if setting.quick else "8"]
        command = [sys.executable, "-m", "pparc", "bench", source, *options, "--json"]
        figures = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        rows.append([f"`{model}`", *map(figures.get, columns)])
    return _table("A first pass", ["Model", *columns.values()], rows)
