"""Running the right model over batches of sentences, for their rows."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice
from numbers import Real
from typing import TypeVar

from pparc.base.errors import InputError
from pparc.base.resources import thread_count
from pparc.corpus.sentence import Sentence, batches
from pparc.loading.files import able_to_tag
from pparc.loading.model_choice import ModelChoice
from pparc.models.decisions import Request
from pparc.models.model import Model
from pparc.models.rows import RowRequest, Rows
from pparc.text.language import language_of
from pparc.text.shown import without_markup

BATCH_WORDS = 8_000

S = TypeVar("S")
T = TypeVar("T")


def model_rows(model: Model, batch: Sequence[Sentence], wanted: RowRequest) -> Rows:
    """From one pass of the model. The sentences must have no markup."""
    if wanted.predicates and not (model.knows_heads and model.convention.heads == "ud"):
        remedy = "use a bundled model, or a context ranker trained on Universal Dependencies"
        raise InputError("this model cannot find predicates", remedy)
    predictor = model.predictor
    request = Request(
        predictor.calibration,
        model.pp_threshold,
        trees=predictor.knows_heads,
        heads=wanted.predicates,
        threads=thread_count(model.threads),
    )
    return predictor.rows(batch, request, wanted)


@dataclass
class RowFinder:
    """Finds the rows of a reader's sentences, each with the model for its language."""

    choice: ModelChoice
    wanted: RowRequest

    def __post_init__(self) -> None:
        if not isinstance(self.wanted.threshold, float | Real):
            raise InputError(f"the threshold is {self.wanted.threshold!r}", "give a probability")

    def stream(self, sentences: Iterable[Sentence]) -> Iterator[Rows]:
        """The rows of one batch after another. The sentences may come from many documents."""
        return self.overlapped(self._of_batch, batches(sentences, BATCH_WORDS))

    def all_of(self, sentences: Iterable[Sentence]) -> Rows:
        parts = list(map(self._of_batch, batches(sentences, BATCH_WORDS)))
        return parts[0] if len(parts) == 1 else Rows.joined(parts, self.wanted.columns)

    def overlapped(self, work: Callable[[S], T], parts: Iterator[S]) -> Iterator[T]:
        """Map `work` over the parts, lazily and in order.

        A model's other threads would be idle while Python reads. So if it has any, two parts are
        under way while the caller reads the next and uses the last.
        """
        model = self.choice.model
        has_threads = thread_count(model.threads if model else self.choice.threads) > 1
        yield from map(work, islice(parts, 1 if has_threads else None))
        if not (second := list(islice(parts, 1))):
            return
        pending: deque[Future[T]] = deque()
        with ThreadPoolExecutor(2) as pool:
            try:
                for part in chain(second, parts):
                    pending.append(pool.submit(work, part))
                    if len(pending) > 2:
                        yield pending.popleft().result()
            except InputError:
                yield from (future.result() for future in pending)  # The rows before it are good.
                raise
            yield from (future.result() for future in pending)

    def _of_batch(self, batch: list[Sentence]) -> Rows:
        batch = list(map(without_markup, batch))
        if self.choice.model or len(set(map(language_of, batch))) == 1:
            return self._of_model(self.choice.for_language(language_of(batch[0])), batch)
        parts = self.choice.map(lambda model, own: self._of_model(model, own).by_sentence(), batch)
        return Rows.joined(list(parts), self.wanted.columns)

    def _of_model(self, model: Model, batch: list[Sentence]) -> Rows:
        model, sentences = able_to_tag(model, batch)
        return model_rows(model, list(sentences), self.wanted)
