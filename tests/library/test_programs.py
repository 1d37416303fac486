"""The library that the package holds, as programs in other languages use it."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pparc
from libpparc import SIGNATURES, library
from pparc.cli.main import main
from pparc.corpus.conventions import gold_pps

EXAMPLES = Path(__file__).parents[2] / "examples" / "library"
JNA = Path("/usr/share/java/jna.jar")
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the commands are those of Linux")


def output(*command, text=None):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    how = {"input": text, "encoding": "utf-8", "timeout": 120}
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, **how).stdout


def test_the_library_is_small_and_exports_only_what_the_header_declares():
    header, path = Path(pparc.get_include(), "pparc.h"), pparc.get_library()
    output("cc", "-std=c99", *WARNINGS, "-fsyntax-only", header)
    declared = re.findall(r"^PPARC_API .*?(\w+)\(", header.read_text(), re.M)
    exported = output("nm", "--dynamic", "--defined-only", "--format=just-symbols", path).split()
    assert sorted(declared) == sorted(exported) == sorted(SIGNATURES)

    needed = re.findall(r"NEEDED.*\[([a-z_+]+)", output("readelf", "--dynamic", path))
    assert set(needed) <= {"libc", "libm", "libgcc_s", "libstdc++", "libc++", "libpthread", "ld"}
    assert os.path.getsize(path) < 3e6
    assert library().pparc_version().decode() == pparc.__version__


def test_info_gives_a_bundled_models_path(fast_file, capsys):
    assert main(["info", "fast", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["path"] == str(fast_file)


def test_the_graph_parser_learns_and_gains_from_the_hook(fast_file, sample, tmp_path):
    program, train, test = (tmp_path / name for name in ("parser", "train", "test"))
    source = [EXAMPLES / "graph_parser.cpp", "-I", pparc.get_include(), pparc.get_library()]
    output("c++", "-std=c++20", *WARNINGS, *source, "-o", program)
    pparc.write_treebank(sample[1::2], train)
    pparc.write_treebank(sample[::2], test)
    report = output(program, fast_file, train, test)
    (alone, total), (hooked, _) = (
        map(int, counts) for counts in re.findall(r"(\d+) errors in (\d+)", report)
    )
    assert hooked < alone < total / 2
    assert total == sum(len(gold_pps(s, pparc.Convention())) for s in sample[::2])


@pytest.mark.skipif(not JNA.exists(), reason="libjna-java is not installed")
def test_the_java_class_gets_the_hooks_features(fast_file, sample):
    source, folder = EXAMPLES / "Pparc.java", Path(pparc.get_library()).parent
    assert len(source.read_text().splitlines()) < 100
    lines = ["Go", "Zoë ate crème with 😀 in Köln", *(" ".join(s.words) for s in sample[:20])]
    java = ["java", "-cp", JNA, f"-Djna.library.path={folder}", source]
    answers = output(*java, fast_file, text="\n".join(lines)).splitlines()

    hook = pparc.PPArcHook(fast_file)
    assert [answer.split() for answer in answers] == [
        [f"{word}:{head}:{hook.feature_names[feature]}" for word, head, feature in rows]
        for rows in hook.features([pparc.Sentence(line.split()) for line in lines])
    ]
