"""The table in which a model of either family remembers corrected PPs.

It holds hashes and positions, as cpp/runtime/corrections.hpp explains. So a corrected model holds
no sentence, and its corrections do not depend on its weights.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from pparc.base import extension
from pparc.corpus.attachment import Attachment
from pparc.corpus.batch import Indices
from pparc.corpus.conventions import PP
from pparc.corpus.instances import Instances
from pparc.corpus.roles import SUPERSENSE_NUMBERS, gold_supersenses
from pparc.corpus.sentence import BLANK
from pparc.models.decisions import Decisions

Entry = tuple[int, int, int, int, int, int]  # a row of the table

_ENTRY_SIZE = 6
_NO_SUPERSENSE = -1
_WITHDRAWN = -1  # in place of an entry's head


def are_single_pps(corrections: Instances) -> bool:
    """Whether these are PPs in sentences without trees, such as the edited rows of `attach`."""
    return corrections.has_sentences and not any(s.heads for s in corrections.sentences)


def corrections_to(decisions: Decisions, corrected: Instances) -> Indices:
    """The table for these PPs, given what the model now decides about their sentences.

    Every PP is remembered in its own sentence. One that the model gets wrong is also remembered by
    its three words, and by their lemmas, so that the correction reaches other sentences. An
    earlier correction to the head that the model gave is withdrawn.
    """
    answers, knows_roles = decisions.attachments(), decisions.supersenses is not None
    entries: list[Entry] = []
    withdrawals: list[Entry] = []
    for number, pp, given_supersense in labelled_pps(corrected):
        sentence = decisions.instances.sentences[number]
        supersense = given_supersense if knows_roles else None
        entries.append(sentence_entry(sentence.words, pp, supersense))
        answer = next((own for own in answers[number] if own.object == pp.object), None)
        if _is_wrong(answer, pp, supersense):
            changed = None if answer and answer.supersense == supersense else supersense
            entries.append(word_entry(sentence.words, pp, changed))
            if sentence.lemmas and all(sentence.lemmas[word - 1] != BLANK for word in pp):
                entries.append(word_entry(sentence.lemmas, pp, changed))
        if answer and answer.head != pp.head:
            for words in filter(None, (sentence.words, sentence.lemmas)):
                low, high, *_ = word_entry(words, pp._replace(head=answer.head), None)
                withdrawals.append((low, high, 0, 0, _WITHDRAWN, _NO_SUPERSENSE))
    return entry_table(withdrawals + entries)


def merged_tables(earlier: Indices | None, later: Indices) -> Indices:
    """Where both tables have an entry for one PP, the later counts."""
    table = entry_table([*([] if earlier is None else earlier.tolist()), *later.tolist()])
    return np.delete(table, table[:, 4] == _WITHDRAWN, axis=0)


def check_table(table: Indices) -> None:
    """Raise `ValueError` if an array from a file is no table of corrections."""
    if table.dtype != np.int32 or table.shape[1:] != (_ENTRY_SIZE,):
        raise ValueError("its corrections are no table")


def labelled_pps(corrected: Instances) -> Iterator[tuple[int, PP, str | None]]:
    """Yield the sentence's number, the PP and the supersense of each instance that has a head."""
    supersenses = [dict(gold_supersenses(sentence)) for sentence in corrected.sentences]
    for number, pp in zip(corrected.sentence_of.tolist(), corrected, strict=True):
        if pp.head:
            found = PP(pp.head, pp.preposition, pp.object)
            yield number, found, supersenses[number].get(pp.preposition)


def sentence_entry(words: Sequence[str], pp: PP, supersense: str | None) -> Entry:
    """The entry that corrects the PP in this very sentence."""
    return *_key(words), pp.preposition, pp.object, pp.head, _number(supersense)


def word_entry(words: Sequence[str], pp: PP, supersense: str | None) -> Entry:
    """The entry that corrects every PP that has these three words, or these three lemmas."""
    three = [words[position - 1] for position in (pp.preposition, pp.object, pp.head)]
    return *_key(three), 0, 0, 0, _number(supersense)


def entry_table(entries: Iterable[Sequence[int]]) -> Indices:
    """The table is sorted, so that it does not tell which entries belong together."""
    by_key_and_object = {(entry[0], entry[1], entry[3]): tuple(entry) for entry in entries}
    return np.array(sorted(by_key_and_object.values()), np.int32).reshape(-1, _ENTRY_SIZE)


def _key(words: Sequence[str]) -> tuple[int, int]:
    low, high = np.array([extension.models.correction_key(list(words))], "<u8").view("<i4").tolist()
    return low, high


def _number(supersense: str | None) -> int:
    return SUPERSENSE_NUMBERS[supersense] if supersense else _NO_SUPERSENSE


def _is_wrong(answer: Attachment | None, pp: PP, supersense: str | None) -> bool:
    return not answer or answer.head != pp.head or supersense not in (None, answer.supersense)
