"""Raw text: sentence ends, running text, whole phrases and corpora.

    python bench/raw_text.py --model balanced

The tables go to bench/README.md.
`splitters` needs `pip install blingfire nupunkt pysbd syntok`.
"""

import csv
import gzip
import html
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable
from itertools import accumulate, cycle, pairwise
from pathlib import Path
from typing import Any

import pparc
from common import Results, arguments, data, publish
from pparc.text.reading import TextReader

DATA = Path(os.environ["PPARC_DATA"])
WORDS_A_DOCUMENT = 100

Figures = dict[str, Any]


def paragraphs(sentences: Iterable[pparc.Sentence]) -> list[str]:
    found: list[list[str]] = []
    for sentence in sentences:
        if not found or "# newpar" in sentence.source.text or "# newdoc" in sentence.source.text:
            found.append([])
        found[-1].append(sentence.text)
    return [" ".join(texts) for texts in found]


def sentence_f1(split: Callable[[str], Iterable[str]], texts: list[str], gold: list[str]) -> float:
    def spans(sentences: Iterable[str]) -> set[tuple[int, int]]:
        lengths = filter(None, (len("".join(sentence.split())) for sentence in sentences))
        return set(pairwise(accumulate(lengths, initial=0)))

    found, wanted = spans(s for text in texts for s in split(text)), spans(gold)
    return 200 * len(found & wanted) / (len(found) + len(wanted))


def splitters(_: Any) -> Figures:
    """Sentence F1 on EWT dev, given as its paragraphs and as one line."""
    import blingfire
    import nupunkt
    import pysbd
    import sentencex
    import syntok.segmenter

    def with_syntok(text: str) -> list[str]:
        starts = [s[0].offset for paragraph in syntok.segmenter.analyze(text) for s in paragraph]
        return [text[start:end] for start, end in pairwise([0, *starts[1:], None])]

    tools = {
        "pparc": lambda text: [s.source.excerpt.text for s in pparc.tokenize(text)],
        "sentencex alone": lambda text: sentencex.segment("en", text),
        "nupunkt": nupunkt.sent_tokenize,
        "BlingFire": lambda text: blingfire.text_to_sentences(text).split("\n"),
        "syntok": with_syntok,
        "pySBD": pysbd.Segmenter().segment,
    }
    gold = [sentence.text for sentence in data("ewt:dev")]
    return {
        name: [
            sentence_f1(split, paragraphs(data("ewt:dev")), gold),
            None if name == "pySBD" else sentence_f1(split, [" ".join(gold)], gold),  # too slow
        ]
        for name, split in tools.items()
    }


def tokenising(_: Any) -> Figures:
    """Thousands of words a CPU second, from a file to its `Sentence`s: the best of three runs."""

    def rate(text: str, name: str = "text.txt") -> list[float]:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, name)).write_text(text, "utf-8")
            rates = []
            for _ in range(3):
                start = time.process_time()
                words = sum(map(len, TextReader().corpus([path])))
                rates.append(words / (time.process_time() - start) / 1000)
        return [max(rates)]

    genres = []
    for path in sorted((DATA / "text").glob("*.txt.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            genres.append(file.read(100_000))
    dev = paragraphs(data("ewt:dev"))
    return {
        "EWT dev": rate("\n\n".join(dev)),
        "EWT dev as one line, with no full stops": rate(" ".join(dev).replace(".", "")),
        "EWT dev as HTML": rate(
            "".join(f"<p>{html.escape(text)}</p>\n" for text in dev), "page.html"
        ),
        f"Prose of {len(genres)} genres": rate("\n\n".join(genres)),
    }


def cases(options: Any) -> Figures:
    """Model-labelled awkward texts, each with the PPs that it has and words that open none."""
    model, failed = pparc.load_model(options.model), []
    lines = (DATA.parent / "inputs" / "text_cases.jsonl").read_text("utf-8").splitlines()
    for case in map(json.loads, lines):
        text, kind = case["text"], "markdown" if "|" in case["forbid"] else case["kind"]
        format = kind if kind in ("markdown", "latex") else None
        found = [
            [
                text[slice(*at)]
                for at in (pp.preposition_offsets, pp.object_offsets, pp.head_offsets)
            ]
            for pp in pparc.attach(text, model, format=format)
        ]
        if not (
            all(pp in found for pp in case["expect"])
            and not any(preposition in case["forbid"] for preposition, _, _ in found)
            and case["sentences"] in (None, len(pparc.tokenize(text, format=format)))
        ):
            failed.append(case["kind"])
    return {"right": len(lines) - len(failed), "cases": len(lines), "failed": failed}


def running(options: Any) -> Figures:
    """EWT test, a sentence at a time and as one line."""
    apart, joined = (
        pparc.evaluate_from_text(options.model, data("ewt:test"), running_text=as_one_line)
        for as_one_line in (False, True)
    )
    return {"f1": apart.f1, "one_line_f1": joined.f1, "whole_phrases": apart.phrase_accuracy}


def batching(options: Any) -> Figures:
    """The rate of `attach_many` on EWT test's sentences, as a share of `attach`'s on them all."""
    model, texts = pparc.load_model(options.model), [s.text for s in data("ewt:test")]
    model.threads = 1

    def seconds(run: Callable[[], object]) -> float:
        start = time.process_time()
        run()
        return time.process_time() - start

    runs = (
        lambda: pparc.attach("\n\n".join(texts), model),
        lambda: list(pparc.attach_many(texts, model)),
    )
    one, many = map(min, zip(*([seconds(run) for run in runs] for _ in range(3)), strict=True))
    return {"share": 100 * one / many}


def memory(options: Any) -> Figures:
    """Peak megabytes of `pparc attach` on a corpus in CSV, and on one ten times as large."""
    figures = {}
    for size in options.words // 10, options.words:
        words = cycle(word for sentence in data("ewt:train") for word in sentence.text.split())
        with tempfile.TemporaryDirectory() as folder:
            with open(
                path := Path(folder, "corpus.csv"), "w", encoding="utf-8", newline=""
            ) as file:
                csv.writer(file).writerow(["id", "text"])
                csv.writer(file).writerows(
                    [number, " ".join(next(words) for _ in range(WORDS_A_DOCUMENT))]
                    for number in range(size // WORDS_A_DOCUMENT)
                )
            command = ["attach", "--file", str(path), "--jsonl", "--model", options.model]
            script = "import sys, pparc.cli.main as m, pparc.base.resources as r\n"
            script += "assert not m.main(); print(r.peak_megabytes(), file=sys.stderr)"
            done = subprocess.run(
                [sys.executable, "-c", script, *command, "--quiet"],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                check=True,
            )
        figures[str(size)] = float(done.stderr.split()[-1])
    return figures


STAGES = {
    stage.__name__: stage for stage in (splitters, tokenising, cases, running, batching, memory)
}
TABLES = {
    "splitters": ["Splitter", "In paragraphs", "As one line"],
    "tokenising": ["Text", "Thousands of words a second"],
}


def model_table(results: Figures) -> list[list[str]]:
    def cell(model: str, stage: str, describe: Callable[[Figures], str]) -> str:
        return describe(results[f"{stage}/{model}"]) if f"{stage}/{model}" in results else ""

    def peaks(figures: Figures) -> str:
        sizes = sorted(int(name) for name in figures if name.isdigit())
        return "; ".join(f"{figures[str(size)]:.0f} MB for {size:,} words" for size in sizes)

    rows = {
        "PP F1, a sentence at a time": ("running", "{f1:.1f}".format_map),
        "PP F1, all as one line": ("running", "{one_line_f1:.1f}".format_map),
        "Phrases with the gold span": ("running", "{whole_phrases:.1f}%".format_map),
        "Awkward texts that are right (development score)": (
            "cases",
            "{right} of {cases}".format_map,
        ),
        "Rate on short texts, against one long text": ("batching", "{share:.0f}%".format_map),
        "Peak memory": ("memory", peaks),
    }
    models = sorted({key.partition("/")[2] for key in results if "/" in key})
    return [["", *(f"`{model}`" for model in models)]] + [
        [title, *(cell(model, *how) for model in models)] for title, how in rows.items()
    ]


def main() -> None:
    parser = arguments(__doc__, STAGES)
    parser.add_argument("--model", default="balanced")
    parser.add_argument("--words", type=int, default=10_000_000, help="for `memory`")
    options, results = parser.parse_args(), Results("raw_text")
    warnings.simplefilter("ignore", pparc.PparcWarning)
    for name in options.stages or STAGES:
        key = name if name in TABLES else f"{name}/{options.model}"
        figures = results.measure(key, lambda name=name: STAGES[name](options))
        if name in TABLES:
            rows = [
                [row, *("" if value is None else f"{value:.1f}" for value in values)]
                for row, values in figures.items()
                if isinstance(values, list)
            ]
            publish("../bench/README.md", name, [TABLES[name], *rows])
    publish("../bench/README.md", "running text", model_table(results.all()))


if __name__ == "__main__":
    main()
