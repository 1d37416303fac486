"""A complete graph-based parser, alone, with pparc's PP features, and stacked on a pparc model.

    python examples/graph_parser.py [TRAIN.conllu TEST.conllu]

The parser scores each arc with an averaged perceptron, and finds the best tree by Chu-Liu-Edmonds.
A second perceptron labels the arcs. The lines marked `# pparc` are all that the hook adds. With no
arguments, it runs in seconds on a small bundled treebank.
"""

import sys
from importlib.resources import files
from zlib import crc32

import numpy as np

import pparc

SIZE = 1 << 22  # of the table into which the parser's own features are hashed
LABELLER_SIZE = 1 << 17  # Its table has a weight for each relation in each row.


def own_features(sentence):
    """Indices into the table of weights, [dependent, head, template]. Word 0 is the root."""
    word = hashed(["<root>", *map(str.lower, sentence.words)])
    tag = hashed(["<root>", *sentence.tags])
    before, after = np.roll(tag, 1), np.roll(tag, -1)
    d, h = np.indices((len(word), len(word)))
    distance = np.digitize(h - d, [-10, -5, -3, -2, -1, 0, 2, 3, 4, 6, 11])
    templates = [
        (tag[d], tag[h]),
        (word[d], tag[h]),
        (tag[d], word[h]),
        (word[d], word[h]),
        (tag[d], tag[h], before[d], before[h]),
        (tag[d], tag[h], before[d], after[h]),
        (tag[d], tag[h], after[d], before[h]),
        (tag[d], tag[h], after[d], after[h]),
    ]
    columns = []
    for key, parts in enumerate(templates, 1):
        for part in parts:
            key = (key * 1_000_003 + part) % 2_147_483_647
        columns += [2 * key + (h < d), 31 * key + 7_919 * distance]
    return (np.stack(columns, axis=-1) % SIZE).astype(np.int32)


def hashed(strings):
    return np.array([crc32(string.encode()) for string in strings], np.int64)


class Perceptron:
    """`scale` is the value of a hook's feature. At 1, like the parser's own, it is undertrained:
    the features of single words memorise the training set before the hook has earned its weight."""

    def __init__(self, n_hook_features=0, scale=5):
        self.weights = np.zeros(SIZE + n_hook_features)  # pparc
        self.scale = scale  # pparc

    def scores(self, features, rows):
        """Each arc's score, [dependent, head]."""
        scores = self.weights[features].sum(axis=-1)
        dependents, heads, fired = rows.T  # pparc
        np.add.at(scores, (dependents, heads), self.scale * self.weights[SIZE + fired])  # pparc
        np.fill_diagonal(scores, -np.inf)
        return scores

    def fit(self, train, all_rows, epochs=3, margin=30, seed=0):
        """Teach each word to score its own head above all others, by a margin."""
        examples = [(own_features(s), np.array([0, *s.heads])) for s in train]
        random, drift = np.random.default_rng(seed), np.zeros_like(self.weights)

        def update(fired, amount, step):
            np.add.at(self.weights, fired, amount)
            np.add.at(drift, fired, amount * step)

        order = np.concatenate([random.permutation(len(train)) for _ in range(epochs)])
        for step, index in enumerate(order):
            (features, gold), rows = examples[index], all_rows[index]
            scores = self.scores(features, rows)
            scores[range(len(gold)), gold] -= margin
            guess = scores.argmax(axis=1)
            wrong = 1 + np.flatnonzero(guess[1:] != gold[1:])
            for heads, sign in (gold, 1), (guess, -1):
                update(features[wrong, heads[wrong]], sign, step)
                on_arcs = rows[heads[rows[:, 0]] == rows[:, 1]]  # pparc
                update(SIZE + on_arcs[:, 2], sign * self.scale, step)  # pparc
        self.weights -= drift / len(order)  # leaves the mean of the weights over all steps
        return self

    def parse(self, sentences, all_rows):
        return [
            sentence.replace(heads=best_tree(self.scores(own_features(sentence), rows))[1:])
            for sentence, rows in zip(sentences, all_rows, strict=True)
        ]


class Labeller:
    """Chooses each arc's relation. The stack's features name the model's relation and tag, so their
    weights learn how the model's scheme maps to the treebank's."""

    def __init__(self, n_hook_features=0, scale=5):
        self.size, self.scale = LABELLER_SIZE + n_hook_features, scale  # pparc

    def arcs(self, sentence, rows):
        """Yield the features of each word's arc, and their values."""
        features = own_features(sentence) % LABELLER_SIZE
        for dependent, head in enumerate(sentence.heads, 1):
            own = features[dependent, head]
            fired = rows[(rows[:, 0] == dependent) & (rows[:, 1] == head), 2]  # pparc
            values = np.repeat([1, self.scale], [len(own), len(fired)])  # pparc
            yield np.concatenate([own, LABELLER_SIZE + fired]), values

    def fit(self, train, all_rows, epochs=3, margin=30, seed=0):
        self.names, gold = np.unique([r for s in train for r in s.relations], return_inverse=True)
        examples = [arc for pair in zip(train, all_rows, strict=True) for arc in self.arcs(*pair)]
        self.weights, drift = np.zeros((2, self.size, len(self.names)))
        order = np.random.default_rng(seed).permutation(np.tile(range(len(gold)), epochs))
        for step, index in enumerate(order):
            features, values = examples[index]
            scores = values @ self.weights[features]
            scores[gold[index]] -= margin
            if (guess := scores.argmax()) != gold[index]:
                for label, sign in (gold[index], 1), (guess, -1):
                    self.weights[features, label] += sign * values
                    drift[features, label] += sign * values * step
        self.weights -= drift / len(order)
        return self

    def label(self, tree, rows):
        best = [(values @ self.weights[found]).argmax() for found, values in self.arcs(tree, rows)]
        return tree.replace(relations=self.names[best])


def best_tree(scores):
    """Chu-Liu-Edmonds: take each word's best head, and merge any cycle into a single word."""
    heads = scores.argmax(axis=1)
    heads[0] = 0
    ancestors = heads
    for _ in range(len(heads).bit_length()):
        ancestors = ancestors[ancestors]
    if not ancestors.any():
        return heads
    cycle = [ancestors.max()]
    while heads[cycle[-1]] != cycle[0]:
        cycle.append(heads[cycle[-1]])
    cycle, rest = np.array(cycle), np.setdiff1d(range(len(heads)), cycle)
    into = scores[np.ix_(rest, cycle)]
    out_of = scores[np.ix_(cycle, rest)] - scores[cycle, heads[cycle], None]
    merged = [
        [scores[np.ix_(rest, rest)], into.max(axis=1)[:, None]],
        [out_of.max(axis=0), -np.inf],
    ]
    *outer, entry = best_tree(np.block(merged))
    for word, head, inner in zip(rest, outer, cycle[into.argmax(axis=1)], strict=True):
        heads[word] = rest[head] if head < len(rest) else inner
    heads[cycle[out_of[:, entry].argmax()]] = rest[entry]
    return heads


def no_rows(sentences):
    return [np.zeros((0, 3), int) for _ in sentences]


def main(*paths):
    if paths:
        train, test = map(pparc.read_treebank, paths)
    else:
        sample = pparc.read_treebank(files("pparc") / "data/sample.conllu")
        train, test = sample[1::3] + sample[2::3], sample[::3]
    unparsed = [sentence.blind() for sentence in test]
    runs = {"alone": (0, no_rows(train), no_rows(test))}

    model = pparc.load_model("balanced")  # pparc, to the end of this paragraph; or "multilingual"
    for name, hook in (
        ("with the hook", pparc.PPArcHook(model)),
        ("stacked", pparc.StackHook(model)),
    ):
        runs[name] = len(hook.feature_names), hook.cross_fit(train), hook.features(unparsed)

    for name, (n_features, train_rows, test_rows) in runs.items():
        trees = Perceptron(n_features).fit(train, train_rows).parse(unparsed, test_rows)
        labeller = Labeller(n_features).fit(train, train_rows)
        score = pparc.score(test, map(labeller.label, trees, test_rows))
        print(
            f"{name}: LAS {score.las:.1f}, UAS {score.uas:.1f}, PP accuracy {score.pp_accuracy:.1f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
