"""Correcting an analyser. It remembers each PP by hashes, as cpp/runtime/corrections.hpp explains.

So a corrected model holds no sentence, and its corrections do not depend on its weights.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from pparc.analysers.analyser import Analyser
from pparc.base import extension
from pparc.base.network_arrays import layer_arrays, string_array
from pparc.base.tensors import Arrays
from pparc.corpus.attachment import Attachment
from pparc.corpus.batch import Indices
from pparc.corpus.conventions import PP
from pparc.corpus.instances import Instances
from pparc.corpus.roles import SUPERSENSE_NUMBERS, SUPERSENSES, gold_supersenses
from pparc.models.decisions import Request

A = TypeVar("A", bound=Analyser)
Entry = tuple[int, int, int, int, int, int]  # a row of the array `corrections`

ENTRY_SIZE = 6

_NO_SUPERSENSE = -1
_RIDGE = 0.1  # times the mean squared length of the inputs
_SURE_LOGIT = 8


def with_corrections(analyser: A, corrected: Instances, threads: int) -> A:
    """An analyser that gives each of these PPs its head, and its supersense if it has one."""
    if not analyser.knows_roles:
        analyser = analyser.with_arrays(_role_layers(analyser, corrected, threads))
    request = Request(analyser.calibration, 1, trees=True, morphology=True, threads=threads)
    decisions = analyser.decide([sentence.blind() for sentence in corrected.sentences], request)
    answers, trees = decisions.attachments(), decisions.trees or []
    entries: list[Entry] = []
    for number, pp, supersense in _labelled(corrected):
        words, lemmas = trees[number].words, trees[number].lemmas
        entries.append(sentence_entry(words, pp, supersense))
        answer = next((own for own in answers[number] if own.object == pp.object), None)
        if _is_wrong(answer, pp, supersense):
            changed = None if answer and answer.supersense == supersense else supersense
            entries += (word_entry(column, pp, changed) for column in (words, lemmas) if column)
    return with_entries(analyser, entry_table(entries))


def with_entries(analyser: A, table: Indices) -> A:
    """Of two entries for one PP, the later counts."""
    earlier = analyser.network.get("corrections", table[:0])
    return analyser.with_arrays({"corrections": entry_table(np.vstack([earlier, table]).tolist())})


def sentence_entry(words: Sequence[str], pp: PP, supersense: str | None) -> Entry:
    """It corrects the PP in this very sentence."""
    return *_key(words), pp.preposition, pp.object, pp.head, _number(supersense)


def word_entry(words: Sequence[str], pp: PP, supersense: str | None) -> Entry:
    """It corrects every PP that has these three words, or these three lemmas."""
    three = [words[position - 1] for position in (pp.preposition, pp.object, pp.head)]
    return *_key(three), 0, 0, 0, _number(supersense)


def entry_table(entries: Iterable[Sequence[int]]) -> Indices:
    """Sorted, so that it does not tell which entries belong together."""
    by_key_and_object = {(entry[0], entry[1], entry[3]): tuple(entry) for entry in entries}
    return np.array(sorted(by_key_and_object.values()), np.int32).reshape(-1, ENTRY_SIZE)


def _key(words: Sequence[str]) -> tuple[int, int]:
    low, high = np.array([extension.models.correction_key(list(words))], "<u8").view("<i4").tolist()
    return low, high


def _number(supersense: str | None) -> int:
    return SUPERSENSE_NUMBERS[supersense] if supersense else _NO_SUPERSENSE


def _labelled(corrected: Instances) -> Iterator[tuple[int, PP, str | None]]:
    """Yield the sentence's number, the PP and the supersense of each instance that has a head."""
    supersenses = [dict(gold_supersenses(sentence)) for sentence in corrected.sentences]
    for number, pp in zip(corrected.sentence_of.tolist(), corrected, strict=True):
        if pp.head:
            found = PP(pp.head, pp.preposition, pp.object)
            yield number, found, supersenses[number].get(pp.preposition)


def _is_wrong(answer: Attachment | None, pp: PP, supersense: str | None) -> bool:
    return not answer or answer.head != pp.head or supersense not in (None, answer.supersense)


def _role_layers(analyser: Analyser, corrected: Instances, threads: int) -> Arrays:
    """Layers for an analyser that has no roles, by ridge regression on its states. May be none."""
    labelled = [(number, pp, name) for number, pp, name in _labelled(corrected) if name]
    if not labelled:
        return {}
    states, starts = analyser.states(corrected.batch, threads), corrected.starts
    words = [
        starts[n] - 1 + np.array([pp.preposition, pp.object, pp.head]) for n, pp, _ in labelled
    ]
    inputs = states[np.array(words)].reshape(len(labelled), -1).astype(np.float64)
    targets = _SURE_LOGIT * np.eye(len(SUPERSENSES))[[_number(name) for *_, name in labelled]]
    centred = inputs - inputs.mean(axis=0)
    ridge = _RIDGE * np.square(centred).sum(axis=1).mean() + 1e-6
    covariance = centred.T @ centred + ridge * np.eye(centred.shape[1])
    weights = np.linalg.solve(covariance, centred.T @ targets).T.astype(np.float32)
    bias = targets.mean(axis=0) - weights @ inputs.mean(axis=0)
    # The hidden layer gives the logits, and its rectifier raises the hopeless ones to zero.
    identity = np.eye(len(SUPERSENSES), dtype=np.float32)
    return {
        **layer_arrays("role_hidden", weights, bias),
        **layer_arrays("supersenses", identity, np.zeros_like(identity[0])),
        **string_array("supersense_names", SUPERSENSES),
    }
