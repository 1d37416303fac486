"""Small trees, and a model with scripted answers, for tests that need no training."""

from types import SimpleNamespace

import numpy as np

from pparc.corpus.conventions import Convention
from pparc.corpus.sentence import Sentence
from pparc.models.rows import Rows, rows_of_trees


def tree(text):
    """A sentence from `word/TAG/head/relation` items."""
    words, tags, heads, relations = zip(*(item.split("/") for item in text.split()), strict=True)
    return Sentence(words, tags, list(map(int, heads)), relations)


def soup(head=2):
    return tree(
        "She/PRON/2/nsubj ate/VERB/0/root soup/NOUN/2/obj with/ADP/6/case a/DET/6/det "
        f"spoon/NOUN/{head}/{'obl' if head == 2 else 'nmod'} ./PUNCT/2/punct"
    )


def random_tree(rng, longest=30, relations=("case", "case", "obl", "nmod", "obj", "prep", "pobj")):
    length = rng.randint(1, longest)
    order = rng.sample(range(1, length + 1), length)
    heads = {word: rng.choice(order[:i]) if i else 0 for i, word in enumerate(order)}
    tags = ["NOUN", "NOUN", "VERB", "ADP", "ADP", "DET", "AUX", "ADJ", "PUNCT"]
    return Sentence(
        rng.choices(["of", "in", "a b", "#", "é", "_", '"', "1-2", "x\u2028y", "\u00a0"], k=length),
        rng.choices(tags, k=length),
        [heads[word] for word in sorted(heads)],
        [rng.choice(relations) if heads[word] else "root" for word in sorted(heads)],
    )


class Scripted:
    """Hands out the given attachments, a list for each sentence that it is shown."""

    knows_heads, pp_threshold, tag, tokenizers, languages = False, 0.3, list, None, ()
    calibration, threads, predictor = None, 1, property(lambda self: self)

    def __init__(self, answers, heads="ud"):
        self.answers = iter(answers)
        self.convention = Convention(heads)

    def attach(self, sentences):
        assert all(s.heads is None and s.relations is None and s.source is None for s in sentences)
        return [next(self.answers) for _ in sentences]

    def decide(self, sentences):
        assert all(s.heads is None and s.relations is None for s in sentences)
        answers = [next(self.answers) for _ in sentences]
        instances = SimpleNamespace(sentences=sentences)
        return SimpleNamespace(instances=instances, attachments=lambda: answers)

    def rows(self, sentences, request, wanted):
        decisions = self.decide(sentences)
        rows = rows_of_trees(sentences, decisions.attachments(), wanted, self.convention)
        return Rows(rows.counts, rows.columns, decisions)


class Prefers:
    """A trained model that gives these heads these probabilities, and shares out the rest."""

    is_fitted, candidate_rule, threads = True, "wide", 1
    metadata = SimpleNamespace(has_seen=lambda sentences: False)

    def __init__(self, head, probability=0.9, others=()):
        self.probabilities = {head: probability, **dict(others)}

    def needs_refit(self, sentences):
        return False

    def predict_proba(self, instances):
        rest = 1 - sum(self.probabilities.values())
        return [
            np.array([self.probabilities.get(c, rest / len(i.candidates)) for c in i.candidates])
            for i in instances
        ]
