import re
import runpy
from itertools import product
from pathlib import Path

import numpy as np

from pparc.corpus.sentence import word_on_cycle

EXAMPLE = Path(__file__).parents[2] / "examples" / "graph_parser.py"


def test_the_decoder_finds_the_best_of_all_trees():
    best_tree = runpy.run_path(str(EXAMPLE))["best_tree"]
    trees = np.array([heads for heads in product(range(6), repeat=5) if not word_on_cycle(heads)])
    for scores in np.random.default_rng(0).normal(size=(100, 6, 6)):
        scores[:, 0] -= 2  # so that cycles are common
        np.fill_diagonal(scores, -np.inf)
        best = trees[scores[range(1, 6), trees].sum(axis=1).argmax()]
        assert best_tree(scores)[1:].tolist() == best.tolist()


def test_the_hook_helps(example):
    report = example(EXAMPLE.name)
    alone, hooked, _ = map(float, re.findall(r"PP accuracy ([\d.]+)", report))
    assert hooked > alone + 5
    _, hooked, stacked = map(float, re.findall(r"LAS ([\d.]+)", report))
    assert stacked > hooked + 1
