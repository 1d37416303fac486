"""The networks written plainly in NumPy, a candidate at a time, and random cases for them."""

from itertools import pairwise

import numpy as np

from pparc.base import extension
from pparc.corpus.instances import offsets_of
from pparc.models.neural.weights import Weights

DIM, BITS, POSITIONS, SLOTS = 7, 3, 3, 4


def ints(values):
    return np.asarray(values, np.int32)


def floats(random, *shape, scale=1.0):
    return (scale * random.normal(size=shape)).astype(np.float32)


def random_weights(name, shape, random, scale=0.3):
    weights = Weights(name, shape)
    weights.values[:] = floats(random, len(weights.values), scale=scale)
    return weights


def random_words(random, count):
    return {
        "table": floats(random, 9, DIM),
        "rows": ints(random.integers(-1, 9, count)),
        "slots": ints(random.integers(-1, SLOTS, count)),
    }


def random_phrases(random, count=11, positions=POSITIONS):
    offsets = offsets_of(random.integers(1, 6, count))
    total, words = offsets[-1], 20
    targets = np.zeros(total, np.float32)
    targets[[random.integers(first, end) for first, end in pairwise(offsets)]] = 1
    return random_words(random, words) | {
        "prepositions": ints(random.integers(0, words, count)),
        "objects": ints(random.integers(0, words, count)),
        "offsets": offsets,
        "heads": ints(random.integers(0, words, total)),
        "nexts": ints(random.integers(-1, words, total)),
        "positions": ints(random.integers(0, positions, total)),
        "preposition_bits": random.integers(0, 2, (count, BITS), np.uint8),
        "object_bits": random.integers(0, 2, (count, BITS), np.uint8),
        "head_bits": random.integers(0, 2, (total, BITS), np.uint8),
        "targets": targets,
    }


def vector(data, shifts, word):
    found = np.zeros(DIM)
    if word >= 0 and data["rows"][word] >= 0:
        found += data["table"][data["rows"][word]]
    if word >= 0 and 0 <= data["slots"][word] < len(shifts):
        found += shifts[data["slots"][word]]
    return found


def candidates(data):
    for phrase, (first, end) in enumerate(pairwise(data["offsets"])):
        for candidate in range(first, end):
            yield phrase, candidate, data["positions"][candidate]


def composition_case(random, form, next_word=False, positions=POSITIONS, relearned=SLOTS, count=11):
    shape = {"dim": DIM, "n_bits": BITS, "n_positions": positions, "n_relearned": relearned}
    weights = random_weights("Composition", shape | {"form": form, "next_word": next_word}, random)
    data = random_phrases(random, count, positions)
    return weights, data, [extension.models.PPBatch(**data)]


def composition_scores(weights, data):
    w, shape, scores = weights.matrices(), weights.shape, []
    for i, c, position in candidates(data):
        head = np.r_[vector(data, w["shifts"], data["heads"][c]), data["head_bits"][c]]
        if shape["next_word"]:
            head = np.r_[head, vector(data, w["shifts"], data["nexts"][c])]
        child = np.r_[vector(data, w["shifts"], data["objects"][i]), data["object_bits"][i]]
        pair = np.r_[
            vector(data, w["shifts"], data["prepositions"][i]), data["preposition_bits"][i], child
        ]
        phrase = {"object": child, "pair": pair}.get(shape["form"])
        if phrase is None:
            name = "top" if shape["form"] == "tied" else "bottom"
            phrase = np.tanh(pair @ w[name] + w[f"{name}_bias"][0])
        top = np.split(w["top"], shape["n_positions"])[position]
        scores.append(np.tanh(np.r_[head, phrase] @ top + w["top_bias"][position]) @ w["output"][0])
    return np.array(scores)


def tensor_case(random, rank=0, relearned=SLOTS, count=11, n_types=3, axes=4):
    """Each type's p ends in some zeros, which the core skips."""
    shape = {"dim": DIM, "head_width": DIM + BITS + 1, "object_width": DIM + 2 + BITS + 1}
    shape |= {"preposition_width": axes, "n_positions": POSITIONS, "n_relearned": relearned}
    weights = random_weights("Tensor", shape | {"rank": rank}, random, scale=0.1)
    data = random_phrases(random, count)
    lengths = random.permutation(np.linspace(axes, 0, n_types, endpoint=False))
    p = floats(random, n_types, axes) * (np.arange(axes) < lengths[:, None])
    types = ints(random.integers(0, n_types, count)), p, floats(random, n_types, DIM + 6)
    core = [extension.models.PPBatch(**data), extension.models.PrepositionTypes(*types)]
    return weights, data | {"types": types}, core


def tensor_scores(weights, data):
    w, (of_phrase, p, offsets), scores = weights.matrices(), data["types"], []
    matrix = w["weights"] @ w["right"].T if weights.shape["rank"] else w["weights"]
    tensor = matrix.reshape(p.shape[1], offsets.shape[1], POSITIONS, -1)
    for i, c, position in candidates(data):
        head = np.r_[vector(data, w["shifts"], data["heads"][c]), data["head_bits"][c], 1]
        child = np.r_[
            vector(data, w["shifts"], data["objects"][i]), 0, 0, data["object_bits"][i], 1
        ]
        child += offsets[of_phrase[i]]
        scores.append(np.einsum("jmh,j,m,h", tensor[:, :, position], p[of_phrase[i]], child, head))
    return np.array(scores)


def context_case(random, lengths=(5, 1, 14, 0, 7)):
    shape = {"dim": DIM, "n_bits": BITS, "n_relearned": SLOTS, "channels": [(5, 3), (4, 2)]}
    shape |= {"projection": 6, "units": 16, "layers": 2, "hidden": 10, "n_relations": 3}
    starts = offsets_of(lengths)
    total = starts[-1]
    text = random_words(random, total) | {
        "starts": starts,
        "bits": random.integers(0, 2, (total, BITS), np.uint8),
        "symbols": [ints(random.integers(0, size, total)) for size, _ in shape["channels"]],
    }
    long = [(first, end) for first, end in pairwise(starts) if end - first >= 5]
    options = [[first, first + 1, *range(first + 4, end)] for first, end in long]
    queries = {
        "prepositions": ints([first + 2 for first, _ in long]),
        "objects": ints([first + 3 for first, _ in long]),
        "offsets": offsets_of(list(map(len, options))),
        "candidates": ints(np.concatenate(options)),
    }
    sizes = np.repeat(lengths, lengths)[:, None]

    def aims():
        chances = random.random((total, 2)) * (random.random((total, 1)) < 0.7)
        return ints(random.integers(0, sizes, (total, 2))), chances.astype(np.float32)

    lessons = queries | {
        "targets": random.random(len(queries["candidates"]), np.float32),
        "object_targets": aims(),
        "head_targets": aims(),
        "relations": ints(random.integers(-1, 3, total)),
    }
    return random_weights("Context", shape, random, scale=0.2), text, queries, lessons


def linear(w, name, inputs):
    return inputs @ w[name] + w[f"{name}_bias"][0]


def relu(values):
    return np.maximum(values, 0)


def bucket(offset):
    far = abs(offset)
    return 16 + np.sign(offset) * (
        far if far <= 10 else 11 + sum(far > n for n in (12, 15, 20, 30))
    )


def sweep(gates, recurrent):
    state = cell = np.zeros(len(recurrent))
    for gate in gates:
        *sigmoids, fresh = np.split(gate + state @ recurrent, 4)
        enter, keep, leave = 1 / (1 + np.exp(-np.array(sigmoids)))
        cell = keep * cell + enter * np.tanh(fresh)
        state = leave * np.tanh(cell)
        yield state


def context_states(weights, text):
    w, states = weights.matrices(), []
    for words in (range(first, end) for first, end in pairwise(text["starts"]) if end > first):
        vectors = [np.r_[vector(text, w["shifts"], word), text["bits"][word]] for word in words]
        projected = linear(w, "projection", np.array(vectors))
        embedded = [w[f"symbols{c}"][symbols[words]] for c, symbols in enumerate(text["symbols"])]
        layer = np.hstack([projected, *embedded])
        for name in ("lstm0", "lstm1"):
            ahead, behind = np.hsplit(linear(w, name, layer), 2)
            forwards = list(sweep(ahead, w[f"{name}_forwards"]))
            backwards = list(sweep(behind[::-1], w[f"{name}_backwards"]))[::-1]
            layer = np.hstack([forwards, backwards])
        states.append(np.hstack([layer, projected]))
    return np.vstack(states)


def pointer_probabilities(weights, name, states, starts, word):
    w = weights.matrices()
    first, end = next((first, end) for first, end in pairwise(starts) if first <= word < end)
    query = linear(w, f"{name}_query", relu(linear(w, f"{name}_source", states[word])))
    keys = relu(linear(w, f"{name}_key", states[first:end]))
    biases = query[-32:][[bucket(target - word) for target in range(first, end)]]
    chances = np.exp(keys @ query[:-32] + biases)
    return chances / chances.sum()


def relation_probabilities(weights, states):
    w = weights.matrices()
    odds = np.exp(linear(w, "relations", relu(linear(w, "head_source", states))))
    return odds / odds.sum(axis=1, keepdims=True)


def rank_scores(weights, states, queries):
    w, scores = weights.matrices(), []
    for q, (first, end) in enumerate(pairwise(queries["offsets"])):
        preposition, child = queries["prepositions"][q], queries["objects"][q]
        phrase = relu(linear(w, "phrase", np.r_[states[preposition], states[child]]))
        options = queries["candidates"][first:end]
        for word in options:
            head = relu(linear(w, "candidate_gate", states[word]))
            if word < preposition:
                distance, rank = word - preposition, -sum((word <= options) & (options < child))
            else:
                distance, rank = word - child, sum((child < options) & (options <= word))
            total = linear(w, "product_term", head * linear(w, "phrase_gate", phrase))
            total += linear(w, "candidate_term", head) + linear(w, "phrase_term", phrase)
            total += w["distance_terms"][bucket(distance)] + w["rank_terms"][bucket(rank)]
            scores.append(linear(w, "output", relu(total))[0])
    return np.array(scores)


def check_gradient(weights, objective, random):
    """Block by block, along the gradient and a random direction. The seed fixes the dropout."""
    examples = np.arange(len(objective), dtype=np.int32)
    _, gradient = objective.gradient(weights.values, examples, 3)
    for name, (offset, rows, cols) in weights.network.blocks.items():
        block = slice(offset, offset + rows * cols)
        if not rows * cols:
            continue
        size = np.linalg.norm(gradient[block])
        direction = np.zeros_like(gradient)
        direction[block] = gradient[block] / (size or 1)
        direction[block] += random.normal(size=rows * cols) / np.sqrt(rows * cols)
        estimates = []
        for step in (1e-2, 2e-3, 5e-4):  # one of them steps over no kink
            up, down = (
                objective.gradient(
                    weights.values + sign * np.float32(step) * direction, examples, 3
                )[0]
                for sign in (1, -1)
            )
            estimates.append((up - down) / (2 * step))
        error = np.abs(np.array(estimates) - gradient @ direction).min()
        assert error <= 0.02 * size + 2e-3, name
