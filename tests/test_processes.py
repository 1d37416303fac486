"""Models in forked children and on a cluster, and how many threads they take."""

import multiprocessing
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import pparc
from pparc.base import resources


def test_a_model_that_has_used_threads_works_after_fork(sample):
    parser = pparc.load_parser(threads=2)
    expected = parser.parse(sample)
    context = multiprocessing.get_context("fork")
    child = context.Process(target=lambda: sys.exit(parser.parse(sample) != expected), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_the_manuals_dask_recipe_gives_what_one_process_does(sample, tmp_path):
    manual = (Path(__file__).parents[1] / "docs" / "api.md").read_text("utf-8")
    (recipe,) = re.findall(r"```py\n(from dask.*?)```", manual, re.S)
    parts = {"dev.conllu": sample[:40], "test.conllu": sample[40:]}
    for name, part in parts.items():
        pparc.write_treebank(part, tmp_path / name)
    subprocess.run([sys.executable, "-c", f"import pparc\n{recipe}"], cwd=tmp_path, check=True)
    pparc.write_treebank(pparc.load_parser("fast").parse(sample), tmp_path / "whole")
    joined = b"".join((tmp_path / f"{name}.parsed").read_bytes() for name in parts)
    assert joined == (tmp_path / "whole").read_bytes()


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu.max": "6400000 100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
    ],
)
def test_threads_follow_affinity_and_container_limits(files, threads, tmp_path, monkeypatch):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(resources, "_CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    assert resources.thread_count() == threads
