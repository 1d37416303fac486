import numpy as np
import pytest

import pparc


@pytest.mark.parametrize("name", ["hc", "hpc", "hpct", "hpcd", "hpcdn", "tensor"])
def test_gradients_on_bare_arrays_match_finite_differences(name, isa):
    random, scorer = np.random.default_rng(0), pparc.Scorer(name, dim=6)
    for matrix in scorer.parameters.values():
        matrix += 0.1 * random.normal(size=matrix.shape)
    sizes = {"heads": 7, "prepositions": 3, "objects": 3, "nexts": 7}
    inputs = {key: random.normal(size=(size, 6)) for key, size in sizes.items()}
    layout = {"counts": [2, 1, 4], "positions": [1, 0, 0, 4, 2, 1, 0]}
    slopes = random.normal(size=7)
    found = scorer.gradients(slopes, **inputs, **layout)

    pairs = [(scorer.parameters[key], value) for key, value in found.parameters.items()]
    pairs += [
        (inputs[key], getattr(found, key)) for key in sizes if getattr(found, key) is not None
    ]
    for array, gradient in pairs:
        step = 2e-3 * random.normal(size=array.shape)
        array += step
        up = scorer.scores(**inputs, **layout) @ slopes
        array -= 2 * step
        down = scorer.scores(**inputs, **layout) @ slopes
        array += step
        assert (up - down) / 2 == pytest.approx(np.sum(gradient * step), rel=0.02, abs=1e-5)


def test_shapes_that_do_not_fit_are_refused():
    scorer, rows = pparc.Scorer("hpcd", dim=4), np.ones((2, 4))
    with pytest.raises(pparc.InputError, match="offsets"):
        scorer.scores(rows, rows, rows, counts=[2, 3])
    with pytest.raises(pparc.InputError, match="4 columns"):
        scorer.scores(rows.T, rows, rows, counts=[1, 1])
