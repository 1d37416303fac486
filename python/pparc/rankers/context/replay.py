"""Targets that correct a few of a model's answers, and hold the others where they are.

Trained on its errors alone, a network learns that its first choice is usually wrong. So it also
distils its own answers: on the rest of each corrected sentence, on other text, and on copies of
these with most words swapped, which have the same syntax and none of the same facts.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.models.model import Model
from pparc.models.segments import Floats
from pparc.models.training.distillation import supervision_of
from pparc.models.training.supervision import Supervision, TrainingSet

_WEIGHT = 2.0  # of a listed PP, against any other
_SHARE = 0.8  # of its target that is the listed head: enough to win, without a push to certainty
_SWAPPED = 0.7  # of the words in a copy
_MOST_COPIES, _COPIES = 2_000, 12


def with_replay(model: Model, data: TrainingSet, random: np.random.Generator) -> Supervision:
    """Its first `n_gold` sentences are those in which the model gets a listed PP wrong."""
    listed = data.train.where(data.train.labels >= 0)
    errors = listed.where(model.predict(listed) != listed.labels)
    wrong = np.unique(errors.sentence_of)
    others = np.setdiff1d(np.arange(len(listed.sentences)), wrong)
    listed = listed.select_sentences(np.append(wrong, others))
    text = [*listed.sentences, *model.tag(data.replay)]
    if all(sentence.states is None for sentence in text):  # New words would need new states.
        phrases = _phrases(errors)
        # A copy that has kept a corrected PP would teach the old answer to it.
        text += [
            s for s in _swapped(text, random) if not any(map(set(s.words).issuperset, phrases))
        ]

    own = _own_answers(model, text)
    gold = Supervision.from_gold(listed, complete=False)
    for name in ("objects", "heads"):
        answers, corrected = getattr(own, name), getattr(gold, name)
        words = np.flatnonzero(corrected.weights[:, 0])
        answers.weights[words] *= _WEIGHT * (1 - _SHARE)
        # The core skips a word whose first weight is zero, so the correction goes first.
        for column, first in zip(
            answers, (corrected.places[words, 0], _WEIGHT * _SHARE), strict=True
        ):
            column[words, 1:], column[words, 0] = column[words, :-1], first
    return replace(own.plus(listed, _blended(model, listed, gold)), n_gold=max(len(wrong), 1))


def _phrases(instances: Instances) -> set[tuple[str, str]]:
    words = instances.words
    return {
        (words[p], words[o]) for p, o in zip(instances.prepositions, instances.objects, strict=True)
    }


def _own_answers(model: Model, text: list[Sentence]) -> Supervision:
    decisions = model.decide(text, heads=model.knows_heads, trees=model.knows_heads)
    own = supervision_of(decisions)
    sentences = [tree.replace(heads=None) for tree in decisions.trees or decisions.instances.batch]
    return replace(own, instances=replace(own.instances, sentences=sentences))


def _blended(model: Model, listed: Instances, gold: Supervision) -> Floats:
    before = np.concatenate(model.predict_proba(listed), dtype=np.float32)
    return np.asarray(_WEIGHT * (_SHARE * gold.targets + (1 - _SHARE) * before), np.float32)


def _swapped(text: Sequence[Sentence], random: np.random.Generator) -> list[Sentence]:
    """Copies in which words have given way to others of the same tag."""
    by_tag: dict[str, list[str]] = defaultdict(list)
    for s in text:
        for word, tag in zip(s.words, s.fine_tags or s.tags or (), strict=False):
            by_tag[tag].append(word)

    def swap(word: str, tag: str) -> str:
        return (
            by_tag[tag][random.integers(len(by_tag[tag]))] if random.random() < _SWAPPED else word
        )

    originals = (
        text[i] for i in random.integers(len(text), size=min(_COPIES * len(text), _MOST_COPIES))
    )
    return [
        s.replace(words=list(map(swap, s.words, s.fine_tags or s.tags or ()))) for s in originals
    ]
