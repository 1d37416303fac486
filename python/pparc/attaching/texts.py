"""From raw text to its PPs and their heads."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from pparc.analysers.recurrent.network import JointNetwork
from pparc.attaching.phrases import Phrase, Phrases
from pparc.attaching.rows import decide, rows_of
from pparc.base.errors import InputError, warn_skipped
from pparc.base.files import StrPath
from pparc.base.resources import thread_count
from pparc.corpus.sentence import Sentence, batches
from pparc.loading.files import able_to_tag
from pparc.loading.model_choice import ModelChoice
from pparc.models.model import Model
from pparc.text.reading import TextReader
from pparc.text.shown import without_markup

_BATCH_WORDS = 8_000

S = TypeVar("S")
T = TypeVar("T")


def attach(
    text: Any,
    model: Model | StrPath | None = None,
    *,
    threshold: float = 0.0,
    predicates: bool = False,
    language: str | None = None,
) -> Phrases:
    """Find the PPs of a text, and where each attaches.

    Args:
        text: A string; or a spaCy or Stanza document, whose words and sentences are kept.
        model: A model, its file, or the name of a bundled one. By default, `balanced` for
            English and `multilingual` for any other language.
        threshold: Leave out the head wherever its probability is lower.
        predicates: Also list "She is *in Rome*", with the subject as head.
        language: A code such as "fr". By default, it is detected.

    Example:
        >>> [(pp.head, pp.phrase) for pp in pparc.attach("It sold for $2.5 million.")]
        [('sold', 'for $2.5 million')]
    """
    choice = ModelChoice(model, language)
    return Phrases(iter_phrases(choice, choice.reader().text(text), threshold, predicates))


def attach_many(
    texts: Iterable[Any],
    model: Model | StrPath | None = None,
    *,
    threshold: float = 0.0,
    predicates: bool = False,
    language: str | None = None,
) -> Iterator[Phrases]:
    """Lazily yield what `attach` gives for each text. Short texts share the model's batches.

    Args:
        texts: Each as for `attach`, in its own language. An item that is not text, such as a
            missing value, gets an empty list and a warning.
        model, threshold, predicates, language: As for `attach`.

    Example:
        >>> [len(pps) for pps in pparc.attach_many(["Go to bed.", "Sleep."])]
        [1, 0]
    """
    if isinstance(texts, str | bytes):
        raise InputError("attach_many needs many texts", "give a list of them, or use attach")
    choice = ModelChoice(model, language)

    def results(group: list[list[Sentence]]) -> list[Phrases]:
        parts = batches(chain.from_iterable(group), _BATCH_WORDS)
        found = chain.from_iterable(_rows(choice, part, threshold, predicates) for part in parts)
        return [Phrases(chain.from_iterable(islice(found, len(text)))) for text in group]

    return chain.from_iterable(_map(choice, results, _groups(choice.reader(), texts)))


def iter_phrases(
    choice: ModelChoice,
    sentences: Iterable[Sentence],
    threshold: float = 0.0,
    predicates: bool = False,
) -> Iterator[Phrase]:
    """Stream the PPs of sentences, which may come from many documents."""
    work = partial(_rows, choice, threshold=threshold, predicates=predicates)
    by_batch = _map(choice, work, batches(sentences, _BATCH_WORDS))
    return chain.from_iterable(chain.from_iterable(by_batch))


def _groups(reader: TextReader, texts: Iterable[Any]) -> Iterator[list[list[Sentence]]]:
    """The sentences of each text, in groups of texts that about fill a batch."""
    group: list[list[Sentence]] = []
    size = 0
    for index, text in enumerate(texts):
        try:
            group.append(reader.text(text))
        except InputError as error:
            warn_skipped("text", f"at index {index}", error)
            group.append([])
        size += sum(map(len, group[-1])) or 1
        if size >= _BATCH_WORDS:
            yield group
            group, size = [], 0
    yield group


def _rows(
    choice: ModelChoice, batch: list[Sentence], threshold: float, predicates: bool
) -> Iterator[list[Phrase]]:
    """Each sentence's, from one pass of each model that the batch needs."""

    def rows(model: Model, own: list[Sentence]) -> list[list[Phrase]]:
        if predicates and not (model.knows_heads and model.convention.heads == "ud"):
            remedy = "use a bundled model, or a context ranker trained on Universal Dependencies"
            raise InputError("this model cannot find predicates", remedy)
        return rows_of(model, decide(model, own, predicates), threshold, predicates)

    if choice.model:
        choice.model, _ = able_to_tag(choice.model, batch)
    return choice.map(rows, list(map(without_markup, batch)))


def _map(choice: ModelChoice, work: Callable[[S], T], parts: Iterator[S]) -> Iterator[T]:
    """A network as quick as `fast` would leave its other threads waiting for Python. So after the
    first part, two are under way while the caller reads the next and uses the last."""
    model = choice.model
    is_quick = model and isinstance(model.ranker, JointNetwork) and thread_count(model.threads) > 1
    yield from map(work, islice(parts, 1 if is_quick else None))
    pending: deque[Future[T]] = deque()
    with ThreadPoolExecutor(2) as pool:
        try:
            for part in parts:
                pending.append(pool.submit(work, part))
                if len(pending) > 2:
                    yield pending.popleft().result()
        except InputError:
            yield from (future.result() for future in pending)  # The rows before it are good.
            raise
        yield from (future.result() for future in pending)
