"""Input past a stated limit is refused by a process that has little memory and little time."""

import gzip
import json
import os
import re
import subprocess
import sys

import pytest

import planted
import pparc
from pparc.base import limits

resource = pytest.importorskip("resource")

MEMORY_BYTES, CPU_SECONDS = 1 << 30, 20


def treebank(words):
    return "".join(f"{n}\tw\t_\tNOUN\t_\t_\t{n - 1}\tdep\t_\t_\n" for n in range(1, words + 1))


def instance(candidates):
    return json.dumps({"preposition": "in", "object": "it", "candidates": ["w"] * candidates})


def expanding(text):
    """Three GiB of this text, in a few megabytes."""
    return gzip.compress(text * ((1 << 24) // len(text))) * 192


def capped(folder, line):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    return subprocess.run(
        [sys.executable, "-m", "pparc", *line.split()],
        cwd=folder,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=cap,
        capture_output=True,
        text=True,
    )


WIDE = limits.MAX_DIMENSIONS + 1
CASES = {
    "long.conllu": (lambda: treebank(limits.MAX_SENTENCE_WORDS + 1), "parse", "2,000"),
    "long.txt": (lambda: "word " * 100_000, "parse --one-per-line", "2,000"),
    "line.conllu.gz": (
        lambda: gzip.compress(treebank(1).encode()) + expanding(b"x"),
        "info",
        "4 MiB",
    ),
    "sentence.conllu.gz": (lambda: expanding(treebank(1).encode()), "info", "8 MiB"),
    "word.txt.gz": (lambda: expanding(b"x"), "parse", "8 MiB"),
    "many.jsonl": (lambda: instance(limits.MAX_CANDIDATES + 1), "info", "256"),
    "wide.vec": (lambda: f"1 {WIDE}\nthe{' 0.1' * WIDE}\n", "info", "8,192"),
    "wide.bin": (lambda: b"1 1000000000\nthe \0\0\x80?", "info", "8,192"),
    "billion.bin": (lambda: b"1000000000 300\nthe " + b"\0\0\x80?" * 300, "info", "1,000,000,000"),
    "billion.vec": (lambda: f"1000000000 300\nthe{' 0.1' * 300}\n", "info", "1,000,000,000"),
    "header.pparc": (lambda: (1 << 40).to_bytes(8, "little") + b'{"__metadata__"', "info", ""),
}


@pytest.mark.parametrize("name", CASES)
def test_input_past_a_limit_is_refused(name, tmp_path):
    make, command, limit = CASES[name]
    content = make()
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    result = capped(tmp_path, f"{command} {name}")
    assert result.returncode == 2, result.stderr
    assert re.fullmatch(rf"{name}(:\d+)?: (?=.*{limit}).*; .*\n", result.stderr)


def test_a_tensor_too_large_is_refused_with_its_size(tmp_path):
    pparc.save_vectors(planted.vectors(4096), tmp_path / "wide.bin")
    pparc.write_instances(planted.tuples(), tmp_path / "train.jsonl")
    result = capped(tmp_path, "train train.jsonl --model tensor --vectors wide.bin -o out --quiet")
    assert result.returncode == 2
    assert re.search(r"parameters, and would take [\d,]+ GB.*--dim", result.stderr)


def test_the_longest_sentence_allowed_is_parsed(sample, tmp_path):
    words = [word for sentence in sample for word in sentence.words] * 2
    pparc.write_treebank([pparc.Sentence(words[: limits.MAX_SENTENCE_WORDS])], tmp_path / "long")
    result = capped(tmp_path, "parse long -o parsed --threads 1")
    assert result.returncode == 0, result.stderr
    (parsed,) = pparc.read_treebank(tmp_path / "parsed")
    assert (len(parsed), parsed.heads.count(0)) == (limits.MAX_SENTENCE_WORDS, 1)
