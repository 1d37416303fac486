import re
import runpy
from pathlib import Path

import numpy as np
import pytest

from pparc.corpus.tree import DependencyTree
from trees import soup

EXAMPLE = Path(__file__).parents[2] / "examples" / "transition_parser.py"


@pytest.fixture(scope="module")
def code():
    return runpy.run_path(str(EXAMPLE))


def test_the_costs_of_any_moves_add_up_to_the_wrong_heads(code, sample):
    random = np.random.default_rng(0)
    for sentence in (s for s in sample if not DependencyTree(s).nonprojective()):
        state, cost = code["State"](sentence, np.zeros((0, 3), int), []), 0
        gold = [0, *(head or state.root for head in sentence.heads)]
        while moves := state.moves():
            move = random.choice(moves)
            cost += state.cost(move, gold)
            state.apply(move)
        assert cost == np.sum(np.array(gold) != state.heads[: state.root])


def test_look_ahead_sees_a_head_below_the_top_of_the_stack(code):
    state = code["State"](soup(), np.array([[6, 2, 0]]), ["pp_best"])
    state.stack, state.front = [2, 3], 6
    assert code["arc_features"](state) == []
    assert code["look_ahead"](state) == [("the front's head is deeper in the stack", "pp_best")]
    state.stack.pop()
    assert (code["arc_features"](state), code["look_ahead"](state)) == ([("right", "pp_best")], [])


def test_the_hook_helps(example):
    report = example(EXAMPLE.name)
    alone, _, ahead, _ = map(float, re.findall(r"PP accuracy ([\d.]+)", report))
    assert ahead > alone + 5
    *_, ahead, stacked = map(float, re.findall(r"UAS ([\d.]+)", report))
    assert stacked > ahead + 1
