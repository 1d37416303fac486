"""A complete arc-eager parser, alone, with pparc's PP features, and stacked on a pparc model.

    python examples/transition_parser.py [TRAIN.conllu TEST.conllu]

An averaged perceptron chooses each move, and learns from the dynamic oracle of Goldberg and Nivre
(2012). `arc_features` and `look_ahead` are all that the hook adds. With no arguments, it runs in
seconds on a small bundled treebank.
"""

import sys
from collections import defaultdict
from importlib.resources import files

import numpy as np

import pparc

SHIFT, REDUCE, LEFT, RIGHT = range(4)
SIZE = 1 << 20  # the most features that get weights


class State:
    """Words count from 1. The root comes last, and takes each word that has found no other head."""

    def __init__(self, sentence, rows, feature_names):
        self.words = ["<none>", *map(str.lower, sentence.words), "<root>", "<none>", "<none>"]
        self.tags = ["<none>", *sentence.tags, "<root>", "<none>", "<none>"]
        self.stack, self.front, self.root = [], 1, len(sentence) + 1
        self.heads, self.leftmost, self.rightmost = ([0] * len(self.words) for _ in range(3))
        self.fired = defaultdict(list)  # the hook's features, by (dependent, head)
        for dependent, head, feature in rows.tolist():
            self.fired[dependent, head or self.root].append(feature_names[feature])
        best = {"pp_best", "stack_best"}
        self.predicted = {d: h for (d, h), names in self.fired.items() if best.intersection(names)}

    def moves(self):
        """Those that are allowed; none once the tree is whole."""
        more = self.front < self.root
        if not self.stack:
            return [SHIFT] * more
        return [REDUCE if self.heads[self.stack[-1]] else LEFT] + [SHIFT, RIGHT] * more

    def apply(self, move):
        if move == LEFT:
            self.heads[self.stack[-1]], self.leftmost[self.front] = self.front, self.stack[-1]
        elif move == RIGHT:
            self.heads[self.front], self.rightmost[self.stack[-1]] = self.stack[-1], self.front
        if move in (LEFT, REDUCE):
            self.stack.pop()
        else:
            self.stack.append(self.front)
            self.front += 1

    def cost(self, move, gold):
        """How many gold arcs the move puts out of reach."""
        top, front = self.stack[-1] if self.stack else 0, self.front
        if move in (LEFT, REDUCE):
            return gold[front:].count(top) + (move == LEFT and gold[top] > front)
        lost = sum(gold[word] == front and not self.heads[word] for word in self.stack)
        if move == SHIFT:
            return lost + (gold[front] in self.stack)
        return lost + (gold[front] > front or gold[front] in self.stack[:-1])


def own_features(state):
    word, tag = state.words, state.tags
    below, top, front = *[0, 0, *state.stack][-2:], state.front
    pair, marker = (tag[top], tag[front]), word[state.leftmost[front]]
    templates = [
        *((word[i], tag[i]) for i in (top, front, front + 1)),
        *((tag[i],) for i in (top, front, front + 1)),
        pair,
        (word[top], word[front]),
        (word[top], tag[front]),
        (tag[top], word[front]),
        (*pair, tag[front + 1]),
        (*pair, tag[below]),
        (*pair, tag[state.heads[top]]),
        (*pair, tag[state.leftmost[top]]),
        (*pair, tag[state.rightmost[top]]),
        (*pair, marker),
        (word[top], marker),
        (*pair, min(front - top, 6)),
        (tag[front], tag[front + 1], tag[front + 2]),
    ]
    return list(enumerate(templates))


def arc_features(state):
    """The hook's features on the two arcs that the next move can make."""
    top = state.stack[-1] if state.stack else 0
    arcs = {"left": (top, state.front), "right": (state.front, top)}
    return [(side, name) for side, arc in arcs.items() for name in state.fired.get(arc, ())]


def look_ahead(state):
    """The predicted arcs that the next move could put out of reach, with their confidence."""
    top, front, found = state.stack[-1] if state.stack else 0, state.front, []
    for dependent, head in state.predicted.items():
        if dependent == front and head in state.stack[:-1]:
            fact = "the front's head is deeper in the stack"
        elif dependent == front and head > front:
            fact = "the front's head is still to come"
        elif dependent == top and head > front:
            fact = "the top's head is still to come"
        elif head == top and dependent > front:
            fact = "a dependent of the top is still to come"
        else:
            continue
        found += [(fact, name) for name in state.fired[dependent, head]]
    return found


class Perceptron:
    def __init__(self, feature_names=(), extractors=(own_features, arc_features, look_ahead)):
        self.feature_names, self.extractors = feature_names, extractors
        self.numbers, self.weights = {}, np.zeros((SIZE, 4))

    def features(self, state):
        numbers = self.numbers
        fired = (feature for extract in self.extractors for feature in extract(state))
        return np.array([numbers.setdefault(feature, len(numbers)) for feature in fired]) % SIZE

    def fit(self, train, all_rows, epochs=4, seed=0):
        random, drift, step = np.random.default_rng(seed), np.zeros_like(self.weights), 0
        for epoch in range(epochs):
            for index in random.permutation(len(train)):
                state = State(train[index], all_rows[index], self.feature_names)
                gold = [0, *(head or state.root for head in train[index].heads)]
                while moves := state.moves():
                    features, step = self.features(state), step + 1
                    scores = self.weights[features].sum(axis=0).tolist()
                    guess = max(moves, key=scores.__getitem__)
                    best = min(moves, key=lambda move: (state.cost(move, gold), -scores[move]))
                    if guess != best:
                        for move, sign in (best, 1), (guess, -1):
                            self.weights[features, move] += sign
                            drift[features, move] += sign * step
                    state.apply(guess if epoch else best)  # Later epochs learn to recover.
        self.weights -= drift / step  # leaves the mean of the weights over all steps
        return self

    def parse(self, sentences, all_rows):
        trees = []
        for sentence, rows in zip(sentences, all_rows, strict=True):
            state = State(sentence, rows, self.feature_names)
            while moves := state.moves():
                scores = self.weights[self.features(state)].sum(axis=0)
                state.apply(max(moves, key=scores.__getitem__))
            heads = [head % state.root for head in state.heads[1 : state.root]]
            trees.append(sentence.replace(heads=heads))
        return trees


VARIANTS = {
    "alone": [own_features],
    "with the arcs' features": [own_features, arc_features],
    "with look-ahead too": [own_features, arc_features, look_ahead],
}


def main(*paths):
    if paths:
        train, test = map(pparc.read_treebank, paths)
    else:
        sample = pparc.read_treebank(files("pparc") / "data/sample.conllu")
        train, test = sample[1::3] + sample[2::3], sample[::3]
    unparsed = [sentence.blind() for sentence in test]
    hook = pparc.PPArcHook("balanced")  # or "multilingual"
    runs = [(name, hook, extractors) for name, extractors in VARIANTS.items()]
    # The stack's features are on every word's arcs, and name the model's relations and tags too.
    runs.append(("stacked", pparc.StackHook(hook.model), VARIANTS["with look-ahead too"]))
    for name, hook, extractors in runs:
        parser = Perceptron(hook.feature_names, extractors).fit(train, hook.cross_fit(train))
        score = pparc.score(test, parser.parse(unparsed, hook.features(unparsed)))
        print(f"{name}: UAS {score.uas:.1f}, PP accuracy {score.pp_accuracy:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
