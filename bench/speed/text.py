"""From raw text to rows: the one method behind every published rate from raw text.

Each sentence is a document of its own, and its language is detected. Each round takes a part of
the text that no program has met, so no cache flatters them.
"""

import importlib.util
from itertools import cycle
from pathlib import Path

import pparc
from common import data
from speed.race import Absent, Figures, Process, Race, Remote
from speed.setting import Setting, present
from teaching_text import english_shards
from ud_treebanks import files

SMALL_SPACY = "spaCy, small"

_ENGLISH_PARTS, _GERMAN_PARTS = 12, 4
_SLOWER_BY = {"balanced": 1, "accurate": 5}  # A slow model gets smaller parts.
_CORPUS_SENTENCES, _CORPUS_FILES = 12_000, 8


def _lines(setting: Setting, sentences: list[pparc.Sentence], together: int = 1) -> Path:
    source = setting.temporary / "text.txt"
    lines = (sentences[first : first + together] for first in range(0, len(sentences), together))
    source.write_text("\n".join(" ".join(s.text for s in line) for line in lines), "utf-8")
    return source


def _is_installed(name: str) -> bool:
    return Path(name).is_dir() or importlib.util.find_spec(name) is not None


def english(setting: Setting) -> Race:
    sentences = setting.sentences("train", None, 600)
    source, words = _lines(setting, sentences), sum(map(len, sentences))

    def runner(name: str, job: str, model: str, parts: int = _ENGLISH_PARTS) -> Remote:
        return Remote(name, Process(job, model, source, parts), words // parts, [1])

    fast = present(setting.parser)
    runners = [
        runner("pparc", "pparc_table", fast),
        runner("pparc attach_many", "pparc_many", fast),
        runner("pparc attach --file --jsonl", "pparc_jsonl", fast),
    ]
    for model, times in {} if setting.quick else _SLOWER_BY.items():
        runners.append(runner(f"pparc {model}", "pparc_table", model, _ENGLISH_PARTS * times))
    for name, model in (SMALL_SPACY, setting.spacy_small), ("spaCy, large", "en_core_web_lg"):
        if _is_installed("spacy") and _is_installed(model):
            runners.append(runner(name, "spacy_text", model))
    return Race("Raw English text to rows; `fast` unless another model is named", "words", runners)


def german(setting: Setting, together: int = 1) -> Race:
    """Each row of the table has so many sentences `together`, and its language is detected."""
    model = present("multilingual-fast")
    if not (_is_installed("spacy") and _is_installed("de_core_news_sm")):
        raise Absent("spaCy's de_core_news_sm is not installed")
    sentences = [s for part in files()["de_gsd"].values() for s in data(part)][
        : 100 if setting.quick else None
    ]
    source = _lines(setting, sentences, together)
    amount = sum(map(len, sentences)) // _GERMAN_PARTS
    jobs = {"pparc": ("pparc_table", model), SMALL_SPACY: ("spacy_text", "de_core_news_sm")}
    runners = [
        Remote(name, Process(*job, source, _GERMAN_PARTS), amount, [1])
        for name, job in jobs.items()
    ]
    if not setting.quick:
        large = Process("pparc_table", "multilingual", source, _GERMAN_PARTS)
        runners.insert(1, Remote("pparc multilingual", large, amount, [1]))
    unit = "a sentence" if together == 1 else f"{together} sentences"
    title = (
        f"Raw German text to rows, {unit} a document; `multilingual-fast` unless another is named"
    )
    return Race(title, "words", runners)


def _corpus(setting: Setting, copies: int) -> tuple[Path, int]:
    """A folder of Parquet files with a sentence in each row, and its number of words."""
    import pyarrow.parquet

    sentences = setting.sentences("train", _CORPUS_SENTENCES, 400) * copies
    (folder := setting.temporary / "corpus").mkdir(exist_ok=True)
    for number in range(_CORPUS_FILES):
        texts = [sentence.text for sentence in sentences[number::_CORPUS_FILES]]
        table = pyarrow.table({"id": range(len(texts)), "text": texts})
        pyarrow.parquet.write_table(table, folder / f"{number}.parquet")
    return folder, sum(map(len, sentences))


def _in_parallel(setting: Setting, title: str, job: str, library: str, copies: int = 1) -> Race:
    """Only the gain from a second thread or worker is published, since the text is repeated."""
    if not _is_installed(library):
        raise Absent(f"{library} is not installed")
    folder, words = _corpus(setting, copies)
    runner = Remote("pparc", Process(job, present(setting.parser), folder), words)
    return Race(title, "words", [runner], with_gemm=True)


def threads(setting: Setting) -> Race:
    return _in_parallel(setting, "A table, on threads", "pparc_threads", "pyarrow")


def dask(setting: Setting) -> Race:
    return _in_parallel(setting, "A table, on Dask's workers", "pparc_dask", "distributed")


def spark(setting: Setting) -> Race:
    """Each of its jobs takes about a second to start, so it gets more text."""
    return _in_parallel(setting, "A table, on Spark's workers", "pparc_spark", "pyspark", copies=4)


def to_parquet(setting: Setting) -> Figures:
    """The whole command, with every column, on one text file of mixed genres."""
    source, output, rows = setting.temporary / "corpus.txt", setting.temporary / "rows.parquet", []
    for wanted in (5_000, 50_000) if setting.quick else (1_000_000, 10_000_000):
        lines, words = cycle(line for shard in english_shards() for line in shard.split("\n")), 0
        with source.open("w", encoding="utf-8") as file:
            while words < wanted:
                words += len((line := next(lines)).split())
                file.write(line + "\n")
        flags = "--model", present(setting.parser), "--threads", 1, "-o", output
        peak = Process("pparc_command", "attach", "--file", source, *flags)(1)["megabytes"]
        rows.append([words, peak, output.stat().st_size / source.stat().st_size])
    columns = ["Words", "Peak MB", "Size, against the text"]
    return {"title": "Text to Parquet", "columns": columns, "rows": rows}
