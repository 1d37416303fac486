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
from libpparc import PP, SIGNATURES, STACK, Context, Model, library
from pparc.cli.main import main
from pparc.corpus.conventions import gold_pps

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "library"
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


def test_the_graph_parser_installs_and_gains_from_the_hook(fast_file, sample, tmp_path):
    build, train, test = (tmp_path / name for name in ("build", "train", "test"))
    flags = f"-DPPARC_INTERPRETER={sys.executable}", f"-DCMAKE_CXX_FLAGS=-O1 {' '.join(WARNINGS)}"
    output("cmake", "-S", EXAMPLES, "-B", build, *flags)
    output("cmake", "--build", build)
    output("cmake", "--install", build, "--prefix", tmp_path)
    shutil.rmtree(build)
    pparc.write_treebank(sample[1::2], train)
    pparc.write_treebank(sample[::2], test)
    report = output(tmp_path / "bin" / "graph_parser", fast_file, train, test)
    (alone, total), (hooked, _), *_ = (
        map(int, counts) for counts in re.findall(r"(\d+) errors in (\d+)", report)
    )
    assert hooked < alone < total / 2
    assert total == sum(len(gold_pps(s, pparc.Convention())) for s in sample[::2])
    _, hooked, stacked, model = map(float, re.findall(r"LAS ([\d.]+)", report))
    assert stacked > max(hooked, model - 2)
    trees = pparc.load_parser(fast_file).parse(s.bare() for s in sample[::2])
    assert model == pytest.approx(pparc.score(sample[::2], trees).las, abs=0.051)


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    """The command that runs a source file against the jar."""
    if not JNA.exists() or not shutil.which("javac"):
        pytest.skip("a JDK or libjna-java is not installed")
    build, folder = tmp_path_factory.mktemp("java"), Path(pparc.get_library()).parent
    output("cmake", "-S", ROOT / "java", "-B", build)
    output("cmake", "--build", build)
    return "java", "-cp", f"{JNA}:{build / 'pparc.jar'}", f"-Djna.library.path={folder}"


def test_the_java_example_gets_the_hooks_features(java, fast_file, sample):
    lines = ["Go", "Zoë ate crème with 😀 in Köln", *(" ".join(s.words) for s in sample[:20])]
    answers = output(*java, EXAMPLES / "Features.java", fast_file, text="\n".join(lines))

    hook = pparc.PPArcHook(fast_file)
    assert [answer.split() for answer in answers.splitlines()] == [
        [f"{word}:{head}:{hook.feature_names[feature]}" for word, head, feature in rows]
        for rows in hook.features([pparc.Sentence(line.split()) for line in lines])
    ]


def test_the_jar_wraps_every_function_and_gives_what_c_does(java, fast_file):
    declared = (ROOT / "java/pparc/Library.java").read_text()
    assert sorted(re.findall(r"native \w+ (\w+)", declared)) == sorted(SIGNATURES)

    text = "Zoë 😀 did not eat the crème with a spoon in Köln"
    program = Path(__file__).with_name("Answers.java")
    facts, *answers = output(*java, program, fast_file, text=text).splitlines()
    model, words = Model(fast_file), text.split()
    kernels, context = library().pparc_model_kernels(model.handle).decode(), Context(model)
    count = library().pparc_feature_count(PP | STACK)
    assert facts == f"[{pparc.__version__}, {kernels}, [{', '.join(model.languages())}], {count}]"
    kinds = "IllegalArgument", *["UnsupportedOperation"] * len(model.languages()), "IllegalState"
    assert answers[6:] == [f"{kind}Exception" for kind in kinds]
    wanted = (
        *(context.features(words, PP | STACK), context.arcs(words, STACK)),
        *(context.parse(words), context.analyse(words)),
        *(context.attach(text.encode()), context.attach_with_details(text.encode())),
    )
    for answer, rows in zip(answers, wanted, strict=False):
        assert rows and fields_in(answer, text) == pytest.approx([x for row in rows for x in row])


def fields_in(records, text):
    """The values in Java's printed records, as C has them."""
    values = []
    for name, value in re.findall(r"(\w+)=(?!\w+\[)([^,\]]*)", records):
        if name in ("start", "end"):
            units = text.encode("utf-16-le")[: 2 * int(value)]
            value = str(len(units.decode("utf-16-le").encode()))
        value = {"null": "-1", "false": "0", "true": "1"}.get(value, value)
        values.append(float(value) if re.fullmatch(r"-?\d[\d.E-]*", value) else value)
    return values
