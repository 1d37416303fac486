"""From raw text to its PPs and their heads."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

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
    format: str | None = None,
) -> Phrases:
    """Find the PPs of a text, and where each attaches.

    Args:
        text: A string; or a spaCy or Stanza document, whose words and sentences are kept.
        model: A model, its file, or the name of a bundled one. By default, `balanced` for
            English and `multilingual` for any other language.
        threshold: Leave out the head wherever its probability is lower.
        predicates: Also list "She is *in Rome*", with the subject as head.
        language: A code such as "fr". By default, it is detected.
        format: "text", "markdown", "html" or "latex". By default, only closed fences of code and
            well-formed tags of HTML are markup. With "text", nothing is.

    Example:
        >>> [(pp.head, pp.phrase) for pp in pparc.attach("It sold for $2.5 million.")]
        [('sold', 'for $2.5 million')]
    """
    choice = ModelChoice(model, language)
    sentences = choice.reader(format=format).text(text)
    return Phrases(iter_phrases(choice, sentences, threshold, predicates))


def attach_many(
    texts: Iterable[Any],
    model: Model | StrPath | None = None,
    *,
    threshold: float = 0.0,
    predicates: bool = False,
    language: str | None = None,
    format: str | None = None,
    skip_invalid: bool = False,
) -> Iterator[Phrases | Any]:  # Any is None, which only `skip_invalid` yields.
    """Lazily yield what `attach` gives for each text. Short texts share the model's batches.

    Args:
        texts: Each as for `attach`, in its own language. A missing value, such as None or NaN,
            gets an empty list and a warning.
        model, threshold, predicates, language, format: As for `attach`.
        skip_invalid: Yield None, with a warning, for a text that `attach` would refuse. By
            default, the error is raised when that text's turn comes.

    Example:
        >>> [len(pps) for pps in pparc.attach_many(["Go to bed.", "Sleep."])]
        [1, 0]
    """
    if isinstance(texts, str | bytes):
        raise InputError("attach_many needs many texts", "give a list of them, or use attach")
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):
        finding = f"attach_many would read the column names or keys of this {type(texts).__name__}"
        raise InputError(finding, 'give the texts themselves, such as table["text"]')
    choice = ModelChoice(model, language)

    def results(group: list[list[Sentence] | None]) -> list[Phrases | None]:
        parts = batches(chain.from_iterable(filter(None, group)), _BATCH_WORDS)
        found = chain.from_iterable(_rows(choice, part, threshold, predicates) for part in parts)
        return [
            None if text is None else Phrases(chain.from_iterable(islice(found, len(text))))
            for text in group
        ]

    groups = _groups(choice.reader(format=format), texts, skip_invalid)
    return chain.from_iterable(_map(choice, results, groups))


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


def _groups(
    reader: TextReader, texts: Iterable[Any], skip_invalid: bool
) -> Iterator[list[list[Sentence] | None]]:
    """The sentences of each text, in groups of texts that about fill a batch."""
    group: list[list[Sentence] | None] = []
    size = 0
    for index, text in enumerate(texts):
        try:
            group.append(reader.text(text))
        except InputError as error:
            if not (skip_invalid or _is_missing(text)):
                yield group
                finding = f"cannot read the text at index {index}: {error.finding}"
                raise InputError(finding, f"{error.remedy}; or pass skip_invalid=True") from None
            warn_skipped("text", f"at index {index}", error)
            group.append([] if _is_missing(text) else None)
        size += sum(map(len, group[-1] or ())) or 1
        if size >= _BATCH_WORDS:
            yield group
            group, size = [], 0
    yield group


def _is_missing(value: object) -> bool:
    """Whether this is None, NaN or pandas's NA."""
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ == "NAType"


def _rows(
    choice: ModelChoice, batch: list[Sentence], threshold: float, predicates: bool
) -> Iterator[list[Phrase]]:
    """Each sentence's, from one pass of each model that the batch needs."""

    def rows(model: Model, own: list[Sentence]) -> list[list[Phrase]]:
        if predicates and not (model.knows_heads and model.convention.heads == "ud"):
            remedy = "use a bundled model, or a context ranker trained on Universal Dependencies"
            raise InputError("this model cannot find predicates", remedy)
        model, sentences = able_to_tag(model, own)
        return rows_of(model, decide(model, list(sentences), predicates), threshold, predicates)

    return choice.map(rows, list(map(without_markup, batch)))


def _map(choice: ModelChoice, work: Callable[[S], T], parts: Iterator[S]) -> Iterator[T]:
    """A network as quick as `fast` would leave its other threads waiting for Python. So after the
    first part, two are under way while the caller reads the next and uses the last."""
    model = choice.model
    is_quick = model and thread_count(model.threads) > 1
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
