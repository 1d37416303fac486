"""Tiny data with a known pattern: a tool goes with the verb, a food with the noun."""

import numpy as np

import pparc
from pparc.corpus.formats.tuples import Fragment, from_fragments
from pparc.loading.files import DATA

SAMPLE = DATA / "sample.conllu"
VERBS = ["ate", "cut", "served", "stirred"]
DISHES = ["soup", "rice", "bread", "fish"]
TOOLS = ["fork", "spoon", "knife", "tongs"]
FOODS = ["salt", "cream", "garlic", "sauce"]
WORDS = [*VERBS, *DISHES, *TOOLS, *FOODS, "she", "with", "the"]


def vectors(dim=12):
    random = np.random.default_rng(0)
    groups = [VERBS, DISHES, TOOLS, FOODS, ["with"], ["she"], ["the"], ["up"]]
    rows = [
        centre + 0.2 * random.normal(size=dim)
        for group, centre in zip(groups, random.normal(size=(len(groups), dim)), strict=True)
        for _ in group
    ]
    return pparc.Vectors([word for group in groups for word in group], rows)


def choices(count, seed):
    random = np.random.default_rng(seed)
    for _ in range(count):
        is_tool = random.random() < 0.5
        groups = VERBS, DISHES, TOOLS if is_tool else FOODS
        yield *(str(random.choice(group)) for group in groups), is_tool


def sentence(verb, dish, thing, is_tool):
    return pparc.Sentence(
        ["she", verb, dish, "with", "the", thing],
        ["PRON", "VERB", "NOUN", "ADP", "DET", "NOUN"],
        [2, 0, 2, 6, 6, 2 if is_tool else 3],
        ["nsubj", "root", "obj", "case", "det", "obl" if is_tool else "nmod"],
    )


def sentences(count=300, seed=0):
    return [sentence(*choice) for choice in choices(count, seed)]


def tuples(count=300, seed=0):
    return from_fragments(
        Fragment([verb, dish], ["VERB", "NOUN"], "with", thing, int(not is_tool))
        for verb, dish, thing, is_tool in choices(count, seed)
    )


def small_ranker(vectors=None, **settings):
    defaults = {"units": 16, "hidden": 16, "epochs": 12, "batch_size": 8, "learning_rate": 0.01}
    return pparc.ContextRanker(vectors, **defaults | {"threads": 1} | settings)


def random_sentences(count, longest):
    random = np.random.default_rng(0)
    words = [*WORDS, "Soups", "WITH", "zzz", "[SEP]", "\x00", "\ud800", "x" * 5000]
    picks = (random.integers(len(words), size=n) for n in random.integers(longest, size=count))
    return [pparc.Sentence([words[i] for i in pick]) for pick in picks]
