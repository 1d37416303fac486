"""A hook's features for sentences that another library has read."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from pparc.corpus.instances import Indices
from pparc.corpus.sentence import BLANK, Sentence
from pparc.parsing.protocol import Hook, hook_rows

Column = Sequence[str | None]


def arc_rows(
    hook: Hook, sentences: Iterable[Sentence], *, out_of_fold: bool = False
) -> list[Indices]:
    """For each sentence, the hook's checked rows (dependent, head, feature).

    For a parser's training set, pass `out_of_fold`: on sentences that it has learnt from, a hook
    is nearly always right, and the parser would trust it too much.
    """
    starts, rows = hook_rows([hook], list(sentences), out_of_fold=out_of_fold)
    return [rows[first:end] for first, end in pairwise(starts.tolist())]


def from_columns(
    words: Sequence[str],
    lemmas: Column,
    upos: Column,
    xpos: Column,
    morphology: Column,
    heads: Sequence[str | int] | None = None,
    relations: Column = (),
) -> Sentence:
    """A sentence from CoNLL-U's columns FORM to DEPREL, in which blanks may be None."""
    return Sentence(
        list(words),
        _filled(upos) or _filled(xpos),
        None if heads is None else [int(head) for head in heads],
        _filled(relations),
        fine_tags=_filled(xpos),
        lemmas=_filled(lemmas),
        morphology=_filled(morphology),
    )


def _filled(column: Column) -> list[str] | None:
    values = [value or BLANK for value in column]
    return values if any(value != BLANK for value in values) else None
