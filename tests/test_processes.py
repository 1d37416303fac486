"""Models in forked children and on a cluster, and how many threads they take."""

import copy
import multiprocessing
import os
import pickle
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
    pandas = pytest.importorskip("pandas")
    pytest.importorskip("dask.dataframe")
    manual = (Path(__file__).parents[1] / "docs" / "tables.md").read_text("utf-8")
    (recipe,) = re.findall(r"```py\n(import dask.*?)```", manual, re.S)
    reviews = pandas.DataFrame({"id": range(80), "text": [s.text for s in sample[:80]]})
    (tmp_path / "reviews").mkdir()
    for name, part in {"a": reviews[:40], "b": reviews[:0], "c": reviews[40:]}.items():
        part.to_parquet(tmp_path / "reviews" / f"{name}.parquet")
    (tmp_path / "recipe.py").write_text(recipe)
    subprocess.run([sys.executable, "recipe.py"], cwd=tmp_path, check=True)
    found = pandas.read_parquet(tmp_path / "pps")
    wanted = pparc.attach_table(reviews, "fast", keep=["id"], columns=list(found)[1:])
    assert found.to_dict("records") == wanted.to_dict("records") and len(found) > 20


def test_a_bundled_model_pickles_as_its_name_until_it_is_changed():
    model = pparc.load_model("fast", threads=1)
    content = pickle.dumps(model)
    assert len(content) < 200
    first, second = pickle.loads(content), pickle.loads(content)
    assert first is not second and first.predictor is second.predictor and first.threads == 1
    assert len(pickle.dumps(first)) < 200 and copy.copy(model).predictor is model.predictor
    first.pp_threshold = 0.9
    assert (pickle.loads(pickle.dumps(first)).pp_threshold, second.pp_threshold) == (
        0.9,
        model.pp_threshold,
    )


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
