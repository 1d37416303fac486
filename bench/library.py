"""The figures of docs/library.md: the C library's speed, memory and size, and its example parser.

    python bench/library.py [speed] [parser]

It measures the library that the package holds, on EWT test and one thread. It needs Linux, a C++
compiler, a JDK and libjna-java. `speed` takes about 20 seconds, and needs a quiet machine.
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
from common import ROOT, Results, arguments, change, data, publish
from pparc.catalogue.stored import DATA

FAST, EXAMPLES = DATA / "fast.pparc", ROOT / "examples" / "library"
LINKING = ["-I", pparc.get_include(), pparc.get_library()]
JNA = "/usr/share/java/jna.jar"
ROUNDS, PASSES = 3, 4  # The languages take turns, and each one's best pass counts.


def output(*command: Any) -> str:
    return subprocess.run(
        [*map(str, command)], stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def speed(scratch: Path) -> dict[str, Any]:
    test = [pparc.Sentence(sentence.words) for sentence in data("ewt:test")]
    words, timing = scratch / "words", scratch / "timing"
    words.write_text("".join("\n".join(s.words) + "\n\n" for s in test), "utf-8")
    output("cc", "-O2", ROOT / "bench/speed/timing.c", *LINKING, "-lm", "-o", timing)
    sources = EXAMPLES / "Pparc.java", ROOT / "bench/speed/Timing.java"
    output("javac", "-cp", JNA, "-d", scratch, *sources)
    folder = Path(pparc.get_library()).parent
    java = "java", "-cp", f"{JNA}:{scratch}", f"-Djna.library.path={folder}", "Timing"

    hook, rounds = pparc.PPArcHook(pparc.load_model("fast", threads=1)), []
    for _ in range(ROUNDS):
        python = min(
            timeit.repeat(lambda: hook.features(test), "gc.enable()", repeat=PASSES, number=1)
        )
        from_c = map(float, output(timing, FAST, words, PASSES).split())
        rounds.append((python, float(output(*java, FAST, words, PASSES)), *from_c))
    in_python, in_java, opening, in_c, kilobytes = zip(*rounds, strict=True)
    count = sum(map(len, test))
    return {
        "python_words_per_second": count / min(in_python),
        "c_words_per_second": count / min(in_c),
        "java_words_per_second": count / min(in_java),
        "opening_milliseconds": statistics.median(opening),
        "peak_megabytes": max(kilobytes) * 1024 / 1e6,
        "library_megabytes": os.path.getsize(pparc.get_library()) / 1e6,
    }


def parser(scratch: Path) -> dict[str, Any]:
    program = scratch / "graph_parser"
    output("c++", "-std=c++20", "-O2", EXAMPLES / "graph_parser.cpp", *LINKING, "-o", program)
    for part in "train", "test":
        pparc.write_treebank(data(f"ewt:{part}"), scratch / part)
    report = output(program, FAST, scratch / "train", scratch / "test")
    lines = re.findall(r"UAS (\S+), PP accuracy (\S+) \((\d+) errors", report)
    return {
        side: dict(zip(("uas", "pp_accuracy", "pp_errors"), map(float, line), strict=True))
        for side, line in zip(("before", "after"), lines, strict=True)
    }


def table(found: dict[str, Any]) -> list[list[str]]:
    rows = [["With `fast`, on EWT test", "Measured"]]
    if run := found.get("speed"):
        rates = (run[f"{language}_words_per_second"] for language in ("c", "java", "python"))
        rows += [
            [
                "Words a second on one thread: C and Java by the sentence, Python in batches",
                "; ".join(f"{rate:,.0f}" for rate in (round(rate, -2) for rate in rates)),
            ],
            ["Opening the model", f"{run['opening_milliseconds']:.0f} ms"],
            ["The C process's peak memory", f"{run['peak_megabytes']:.0f} MB"],
            ["The shared library", f"{run['library_megabytes']:.1f} MB"],
        ]
    if run := found.get("parser"):
        rows.append(["The C++ example's PP accuracy", change(run, "pp_accuracy")])
        rows.append(["Its UAS", change(run, "uas")])
    return rows


def main() -> None:
    stages, results = {"speed": speed, "parser": parser}, Results("library")
    for name in arguments(__doc__, stages).parse_args().stages or stages:
        with tempfile.TemporaryDirectory() as scratch:
            results.measure(name, partial(stages[name], Path(scratch)), again=True)
    publish("library.md", "library", table(results.all()))


if __name__ == "__main__":
    main()
