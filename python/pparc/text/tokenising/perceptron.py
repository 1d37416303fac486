"""The averaged perceptron of Collins (2002), for small choices that are described by strings."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence

Options = Sequence[Sequence[str]]  # the features of each thing that may be chosen

_EPOCHS = 6
_RESOLUTION = 10  # weights are whole numbers of tenths


def best_option(weights: Mapping[str, int], options: Options) -> int:
    """The index of the option with the highest sum of weights; of equals, the first."""
    scores = [sum(weights.get(feature, 0) for feature in option) for option in options]
    return scores.index(max(scores))


def train_perceptron(examples: Sequence[tuple[Options, int]]) -> dict[str, int]:
    """Weights under which `best_option` gives each example's index."""
    weights: Counter[str] = Counter()
    lag: Counter[str] = Counter()  # each update times its step, from which the average follows
    order, shuffle, step = list(examples), random.Random(0).shuffle, 1
    for _ in range(_EPOCHS):
        shuffle(order)
        for options, right in order:
            if (chosen := best_option(weights, options)) != right:
                for option, change in (options[right], 1), (options[chosen], -1):
                    for feature in option:
                        weights[feature] += change
                        lag[feature] += change * step
            step += 1
    averages = {f: round(_RESOLUTION * (weights[f] - lag[f] / step)) for f in sorted(weights)}
    return {feature: weight for feature, weight in averages.items() if weight}
