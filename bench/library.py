"""The figures of docs/library.md: the C library's speed, memory and size, and its example parser.

    python bench/library.py [speed] [balanced] [parser] [german]

It measures the library that the package holds, on one thread. It needs Linux, CMake, a C++
compiler, a JDK and libjna-java. `speed` and `balanced` need a quiet machine for 20 seconds each.
"""

import os
import re
import statistics
import subprocess
import tempfile
import timeit
from functools import partial
from pathlib import Path
from typing import Any

import pparc
from common import ROOT, Results, arguments, data, publish
from pparc.catalogue.stored import DATA, self_contained_path

FAST, EXAMPLES = DATA / "fast.pparc", ROOT / "examples" / "library"
LINKING = ["-I", pparc.get_include(), pparc.get_library()]
RUNS = "alone", "with the hook", "stacked", "the model alone"
MEASURES = "las", "uas", "pp_accuracy"
JNA = "/usr/share/java/jna.jar"
ROUNDS, PASSES = 3, 4  # The languages take turns, and each one's best pass counts.


def output(*command: Any) -> str:
    return subprocess.run(
        [*map(str, command)], stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def path_of(model: str) -> Path:
    return self_contained_path(model, pparc.load_model(model))


def prepare_timing(scratch: Path) -> tuple[list[pparc.Sentence], Path, Path]:
    """The words of EWT test, a file of them, and the C program that times a model on it."""
    test = [pparc.Sentence(sentence.words) for sentence in data("ewt:test")]
    words, timing = scratch / "words", scratch / "timing"
    words.write_text("".join("\n".join(s.words) + "\n\n" for s in test), "utf-8")
    output("cc", "-O2", ROOT / "bench/speed/timing.c", *LINKING, "-lm", "-o", timing)
    return test, words, timing


def from_c(rounds: list[str], words: int) -> dict[str, Any]:
    """From what the C program printed in each round."""
    opening, seconds, kilobytes = zip(*(map(float, line.split()) for line in rounds), strict=True)
    return {
        "c_words_per_second": words / min(seconds),
        "opening_milliseconds": statistics.median(opening),
        "peak_megabytes": max(kilobytes) * 1024 / 1e6,
    }


def balanced(scratch: Path) -> dict[str, Any]:
    (test, words, timing), model = prepare_timing(scratch), path_of("balanced")
    return from_c(
        [output(timing, model, words, PASSES) for _ in range(ROUNDS)], sum(map(len, test))
    )


def speed(scratch: Path) -> dict[str, Any]:
    test, words, timing = prepare_timing(scratch)
    output("cmake", "-S", ROOT / "java", "-B", scratch)
    output("cmake", "--build", scratch)
    classes = f"{JNA}:{scratch / 'pparc.jar'}:{scratch}"
    output("javac", "-cp", classes, "-d", scratch, ROOT / "bench/speed/Timing.java")
    folder = Path(pparc.get_library()).parent
    java = "java", "-cp", classes, f"-Djna.library.path={folder}", "Timing"

    hook, rounds = pparc.PPArcHook(pparc.load_model("fast", threads=1)), []
    for _ in range(ROUNDS):
        python = min(
            timeit.repeat(lambda: hook.features(test), "gc.enable()", repeat=PASSES, number=1)
        )
        in_c = output(timing, FAST, words, PASSES)
        rounds.append((python, float(output(*java, FAST, words, PASSES)), in_c))
    in_python, in_java, printed = zip(*rounds, strict=True)
    count = sum(map(len, test))
    return from_c(list(printed), count) | {
        "python_words_per_second": count / min(in_python),
        "java_words_per_second": count / min(in_java),
        "library_megabytes": os.path.getsize(pparc.get_library()) / 1e6,
    }


def example(
    scratch: Path, model: str, language: str, *parts: list[pparc.Sentence]
) -> dict[str, Any]:
    """The example parser's scores in each of its runs, from a training set and a test set."""
    program, files = scratch / "graph_parser", (scratch / "train", scratch / "test")
    output("c++", "-std=c++20", "-O2", EXAMPLES / "graph_parser.cpp", *LINKING, "-o", program)
    for part, path in zip(parts, files, strict=True):
        pparc.write_treebank(part, path)
    report = output(program, path_of(model), *files, language)
    lines = re.findall(r"(.*): LAS (\S+), UAS (\S+), PP accuracy (\S+)", report)
    return {"model": model} | {
        run: dict(zip(MEASURES, map(float, scores), strict=True)) for run, *scores in lines
    }


def parser(scratch: Path) -> dict[str, Any]:
    return example(scratch, "balanced", "en", data("ewt:train"), data("ewt:test"))


def german(scratch: Path) -> dict[str, Any]:
    """It learns from one half of a test file, as the ten languages of parsers.py do."""
    test = data(Path(os.environ["PPARC_DATA"], "ud-many", "de_gsd-ud-test.conllu.gz"))
    return example(scratch, "multilingual", "de", test[: len(test) // 2], test[len(test) // 2 :])


def costs(found: dict[str, Any]) -> list[list[str]]:
    rows = [["Model", "Words a second: C", "Java", "Python", "Opening", "Peak memory in C"]]
    for stage, model in ("speed", "fast"), ("balanced", "balanced"):
        if run := found.get(stage):
            rates = (run.get(f"{name}_words_per_second") for name in ("c", "java", "python"))
            cells = (f"{round(rate, -2):,.0f}" if rate else "-" for rate in rates)
            opening, memory = run["opening_milliseconds"], run["peak_megabytes"]
            rows.append([f"`{model}`", *cells, f"{opening:.0f} ms", f"{memory:.0f} MB"])
    return rows


def gains(found: dict[str, Any]) -> list[list[str]]:
    rows = [["Treebank", "Model", *(run.capitalize() for run in RUNS)]]
    for stage, title in ("parser", "English EWT"), ("german", "German GSD"):
        if own := found.get(stage):
            cells = (" / ".join(f"{own[run][name]:.1f}" for name in MEASURES) for run in RUNS)
            rows.append([title, f"`{own['model']}`", *cells])
    return rows


def main() -> None:
    stages = {stage.__name__: stage for stage in (speed, balanced, parser, german)}
    results = Results("library")
    for name in arguments(__doc__, stages).parse_args().stages or stages:
        with tempfile.TemporaryDirectory() as scratch:
            results.measure(name, partial(stages[name], Path(scratch)), again=True)
    publish("library.md", "library", costs(results.all()))
    publish("library.md", "example", gains(results.all()))


if __name__ == "__main__":
    main()
