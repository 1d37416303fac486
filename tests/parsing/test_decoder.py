"""The decoders against a search of every tree."""

import ctypes
import functools
import itertools
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from pparc.base import extension
from pparc.corpus.sentence import word_on_cycle

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def decode(tmp_path_factory):
    """The heads of the best tree with one root, or None if the allowed arcs hold none."""
    if not (compiler := shutil.which("c++")):
        pytest.skip("there is no C++ compiler")
    library, cpp = tmp_path_factory.mktemp("decoders") / "decoders.so", HERE.parents[1] / "cpp"
    sources = HERE / "decoders.cpp", cpp / "runtime/decoder/arborescence.cpp"
    flags = "-std=c++20", "-shared", "-fPIC", "-D_GLIBCXX_ASSERTIONS"
    subprocess.run([compiler, *flags, "-I", cpp, *sources, "-o", library], check=True)
    compiled = ctypes.CDLL(str(library)).decode
    compiled.restype = ctypes.c_bool

    def call(arcs, projective, parts=None):
        heads = np.zeros(len(arcs) - 1, np.int32)
        tables = [table.ctypes for table in parts[:3]] if parts else [None] * 3
        crossing = ctypes.c_float(parts[3] if parts else 0)
        is_found = compiled(len(heads), arcs.ctypes, projective, heads.ctypes, *tables, crossing)
        return heads.tolist() if is_found else None

    return call


def crossings(heads):
    spans = [sorted(arc) for arc in enumerate(heads, 1)]
    return sum(a < c < b < d for (a, b), (c, d) in itertools.permutations(spans, 2))


@functools.cache
def every_tree(n, projective):
    return [
        heads
        for heads in itertools.product(range(n + 1), repeat=n)
        if heads.count(0) == 1
        and not word_on_cycle(heads)
        and not (projective and crossings(heads))
    ]


def score(heads, arcs, parts=None):
    total = sum(arcs[dependent, head] for dependent, head in enumerate(heads, 1))
    if parts is None or total == -np.inf:
        return total
    siblings, grandparents, grand_siblings, crossing = parts
    none = len(heads) + 1
    for head, above in enumerate(heads, 1):
        for side, words in enumerate([range(head - 1, 0, -1), range(head + 1, none)]):
            dependents = [word for word in words if heads[word - 1] == head]
            total += sum(grandparents[above, head, word] for word in dependents)
            for inner, outer in itertools.pairwise([none, *dependents, none]):
                total += siblings[head, inner, outer, side]
                total += grand_siblings[above, head, inner, outer, side]
    return total + crossing * crossings(heads)


def problems(count, with_parts):
    """Whole-number scores, so that sums are exact and ties are common; some arcs are pruned."""
    rng = np.random.default_rng(0)

    def table(*shape):
        return rng.integers(-9, 10, shape).astype(np.float32)

    for case in range(count):
        n = 1 + case % 6
        arcs = table(n + 1, n + 1)
        arcs[rng.random(arcs.shape) < rng.choice([0, 0.3, 0.6])] = -np.inf
        cube = (n + 2,) * 3
        parts = table(*cube, 2), table(*cube), table(*cube, n + 2, 2), -2.0
        yield n, arcs, parts if with_parts else None


@pytest.mark.parametrize(
    ("projective", "with_parts"), [(True, False), (False, False), (True, True)]
)
def test_finds_the_best_tree_or_says_there_is_none(decode, projective, with_parts):
    outcomes = set()
    for n, arcs, parts in problems(90, with_parts):
        trees = every_tree(n, projective)
        allowed = np.isfinite(arcs[np.arange(1, n + 1), trees]).all(axis=1)
        heads = decode(arcs, projective, parts)
        outcomes.add(heads is None)
        if not allowed.any():
            assert heads is None
            continue
        assert tuple(heads) in trees
        scores = np.array(
            [score(tree, arcs, parts) for tree in itertools.compress(trees, allowed)]
            if parts
            else arcs[np.arange(1, n + 1), trees].sum(axis=1)
        )
        assert score(heads, arcs, parts) == scores.max()
    assert outcomes == {True, False}


def test_hill_climbing_beats_every_projective_tree_and_every_neighbour(decode):
    improved = 0
    for n, arcs, parts in problems(120, with_parts=True):
        heads = decode(arcs, False, parts)
        assert (heads is None) == (decode(arcs, False) is None)
        if heads is None:
            continue
        reached = score(heads, arcs, parts)
        assert reached > -np.inf
        assert heads.count(0) == 1
        assert not word_on_cycle(heads)
        if start := decode(arcs, True, parts):
            assert reached >= score(start, arcs, parts)
            improved += reached > score(start, arcs, parts)
        for word, head in itertools.product(range(n), range(1, n + 1)):
            neighbour = [*heads[:word], head, *heads[word + 1 :]]
            if not word_on_cycle(neighbour):
                assert score(neighbour, arcs, parts) <= reached
    assert improved > 10


def test_projectivising_only_lifts_arcs_and_only_when_they_cross(isa):
    trees = every_tree(5, False)
    starts = np.arange(len(trees) + 1, dtype=np.int32) * 5
    lifted = extension.parser.projectivise(starts, np.array(trees, np.int32).ravel())
    for tree, result in zip(trees, lifted.reshape(-1, 5).tolist(), strict=True):
        assert tuple(result) in every_tree(5, True)
        assert (tuple(result) == tree) == (crossings(tree) == 0)
        for head, new_head in zip(tree, result, strict=True):
            while head not in (new_head, 0):
                head = tree[head - 1]
            assert head == new_head
