"""Correcting the PP attachments in any parser's output."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from operator import eq
from typing import Protocol

from pparc.base.errors import InputError
from pparc.corpus.attachment import Attachment
from pparc.corpus.conventions import Convention, settle_convention
from pparc.corpus.sentence import Sentence, batches
from pparc.corpus.tags import ADPOSITION_TAGS
from pparc.corpus.treebank import require_same_words, require_tags, require_trees
from pparc.parsing.editor import TreeEditor

DEFAULT_WEIGHT = 1.0
WEIGHTS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0)


class Attacher(Protocol):
    @property
    def convention(self) -> Convention | None: ...
    def attach(self, sentences: list[Sentence]) -> Sequence[Sequence[Attachment]]: ...


class Repair(Iterator[Sentence]):
    """A stream of repaired sentences. `changed` counts the PPs that have been moved so far."""

    def __init__(self, results: Iterator[tuple[Sentence, int]]) -> None:
        self._results = results
        self.changed = 0

    def __next__(self) -> Sentence:
        sentence, changed = next(self._results)
        self.changed += changed
        return sentence


def repair(
    sentences: Iterable[Sentence],
    model: Attacher,
    *,
    weight: float = DEFAULT_WEIGHT,
    convention: Convention | str | None = None,
    rebuild: bool = False,
) -> Repair:
    """Move each PP of a parse to the head that the model prefers, if it prefers it enough.

    `weight` is added to the log-probability of the parser's own choice: at 0 the model always
    wins. The parse may be in either convention, whatever the model's. Only heads and relations
    of PPs change, and a tree stays a tree with the same root.

    With `rebuild`, a UD parse also gains PPs that the model finds and the parser misread: the
    object is attached, and the preposition becomes its `case`.
    """
    if not weight >= 0:
        raise InputError(f"the weight is {weight}", "give a number from 0 up")
    settled, stream = settle_convention(sentences, convention)

    def results() -> Iterator[tuple[Sentence, int]]:
        editor = None
        for batch in batches(stream):
            editor = editor or TreeEditor.for_parses(batch, settled, model.convention, rebuild)
            for parse, attachments in zip(batch, _attach(model, batch), strict=True):
                repaired = editor.repair(parse, attachments, weight)
                yield repaired, 0 if repaired is parse else _moved(parse, repaired, settled)

    return Repair(results())


def tune_repair_weight(
    gold: Iterable[Sentence],
    parsed: Iterable[Sentence],
    model: Attacher,
    *,
    weights: Iterable[float] = WEIGHTS,
    convention: Convention | str | None = None,
    rebuild: bool = False,
) -> float:
    """The weight that gives a parser's output the most right heads; of equals, the most cautious.

    Use sentences on which neither the parser nor the model was trained.
    """
    settled, stream = settle_convention(gold, convention)
    truths, parses = list(stream), list(parsed)
    if len(truths) != len(parses):
        raise InputError(
            f"{len(truths):,} gold sentences but {len(parses):,} parsed ones", "give the same ones"
        )
    require_trees(truths)
    for truth, parse in zip(truths, parses, strict=True):
        require_same_words(truth, parse)
    editor = TreeEditor.for_parses(parses, settled, model.convention, rebuild)
    cases = [case for case in zip(truths, parses, _attach(model, parses), strict=True) if case[2]]
    if not cases:
        raise InputError("the model finds no PP in these sentences", "tune on more of them")

    def right_heads(weight: float) -> int:
        return sum(
            sum(map(eq, truth.heads or (), editor.repair(parse, attachments, weight).heads or ()))
            for truth, parse, attachments in cases
        )

    return max(sorted(weights, reverse=True), key=right_heads)


def _attach(model: Attacher, parses: list[Sentence]) -> Sequence[Sequence[Attachment]]:
    require_trees(parses)
    require_tags(parses)
    return model.attach([parse.blind() for parse in parses]) if parses else []


def _moved(parse: Sentence, repaired: Sentence, convention: Convention) -> int:
    """How many PPs were moved. A rebuilt one counts once, though its preposition moves too."""
    labels = repaired.relations or repaired.tags or ()
    words = zip(parse.heads or (), repaired.heads or (), labels, strict=True)
    markers = {"case", *ADPOSITION_TAGS} if convention.heads == "ud" else set()
    return sum(old != new and label not in markers for old, new, label in words)
