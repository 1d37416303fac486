"""The compiled parser refuses arrays that would make it read out of bounds or loop."""

import numpy as np
import pytest

from pparc.base import extension
from pparc.base.errors import InputError

TABLE = np.zeros(4096, np.int8)


def ints(*values):
    return np.array(values, np.int32)


SOUND = {
    "starts": ints(0, 3),
    "forms": np.zeros((3, 11), np.uint32),
    "analyses": np.zeros((3, 7), np.uint32),
    "hook_starts": ints(0, 1),
    "hook_rows": ints([1, 2, 0]),
    "opinions": ints([2, 0, 1, 1], [0, 7, 1, 1], [2, -1, 1, 1]),
    "pins": ints(2, 0, -1),
    "order": 3,
    "pruners": [TABLE],
    "beam": 4,
    "tree": TABLE,
    "uses": ints(3),
    "threads": 1,
}
CORPUS = tuple(SOUND.values())[:6]


def parse(**changes):
    *corpus, pins, order, pruners, beam, tree, uses, threads = (SOUND | changes).values()
    search = order, True, pruners, beam, 4.0, 1.0
    return extension.parser.parse(tuple(corpus), pins, search, tree, TABLE, uses, 1.0, threads)


def epoch(weights=None, history=None, rate=0.1):
    weights = np.zeros(4096, np.float32) if weights is None else weights
    history = np.zeros((4096, 3), np.float32) if history is None else history
    return extension.parser.AdaGradEpoch(weights, history, 0, rate, 0.0, 0, 2, None)


def test_the_sound_arguments_are_accepted(isa):
    assert parse()[0].tolist()[:2] == [2, 0]
    assert epoch().train_pruner(CORPUS, ints(2, 0, 2), -1, 1) == 1


def test_labels_are_scored_only_where_they_may_stand(isa):
    random = np.random.default_rng(0)
    table, uses = random.integers(-9, 9, 4096, np.int8), ints(2, *[1] * 20)
    analyses = random.integers(0, 6, (30, 7), np.uint32)
    forms = random.integers(0, 99, (30, 11), np.uint32)
    corpus = (
        ints(0, 9, 9, 30),
        forms,
        analyses,
        ints(0, 0, 0, 0),
        ints().reshape(0, 3),
        ints().reshape(0, 4),
    )
    search, free = (2, True, [table], 4, 4.0, 0.0), ints(*[-1] * 30)
    heads, scores = extension.parser.parse(corpus, free, search, table, table, uses, 0.0, 2)
    assert np.isfinite(scores[:, 1:]).all(axis=1).tolist() == (heads > 0).tolist()
    assert np.isfinite(scores[:, 0]).tolist() == (heads == 0).tolist()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("starts", ints(0, 4)),
        ("starts", ints(0, 5, 3)),
        ("starts", ints()),
        ("forms", np.zeros((3, 10), np.uint32)),
        ("analyses", np.zeros((2, 7), np.uint32)),
        ("analyses", np.full((3, 7), 6, np.uint32)),
        ("hook_starts", ints(0, 0, 1)),
        ("hook_rows", ints([4, 2, 0])),
        ("hook_rows", ints([1, -1, 0])),
        ("hook_rows", ints([1, 1, 0])),
        ("opinions", ints([2, 0, 0, 0])),
        *(("opinions", ints([2, 0, 0, 0], [0, 0, 0, 0], [head, 0, 0, 0])) for head in (-1, 3, 4)),
        ("pins", ints(4, -1, -1)),
        ("pins", ints(-1, -1)),
        ("pins", ints(2, 1, -1)),
        ("pins", ints(2, 3, 1)),
        ("pins", ints(0, 0, -1)),
        ("order", 4),
        ("pruners", []),
        ("beam", 0),
        ("tree", TABLE[1:]),
        ("tree", TABLE[:16]),
        ("uses", ints()),
        ("threads", 0),
    ],
)
def test_parsing_checks_every_argument(name, value):
    with pytest.raises(InputError):
        parse(**{name: value})


@pytest.mark.parametrize("heads", [(2, 3, 1), (0, 3, 2), (0, 0, 1), (0, 1, 4), (0, 1)])
def test_training_needs_trees(heads):
    with pytest.raises(InputError, match="head"):
        epoch().train_trees(CORPUS, ints(*heads), (3, True, [TABLE], 4, 4.0, 0.0))


def test_training_checks_its_tables_and_classes():
    hints = np.zeros((3, 2), np.uint32)
    heads, words = ints(2, 0, 2), (*CORPUS[:2], ints(0, 0, 0), ints(2), hints)
    for call in (
        lambda: epoch(history=np.zeros(4096, np.float32)).train_pruner(CORPUS, heads, -1, 1),
        lambda: epoch(np.full(4096, np.nan, np.float32)).train_pruner(CORPUS, heads, -1, 1),
        lambda: epoch(rate=float("nan")),
        lambda: epoch().train_labeller(CORPUS, heads, ints(0, 0, 1), ints(3)),
        lambda: epoch().train_tagger(words, ints(0, 2, 0)),
        lambda: extension.parser.tag((*CORPUS[:2], ints(0, 1, 0), ints(2), hints), TABLE, 1),
        lambda: extension.parser.tag((*words[:4], hints[:2]), TABLE, 1),
    ):
        with pytest.raises(InputError):
            call()
