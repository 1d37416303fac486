"""From raw text to its PPs and their heads."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, islice, tee
from typing import Any, TypeVar

from pparc.base.arguments import checked
from pparc.base.errors import InputError, warn_skipped
from pparc.base.files import StrPath
from pparc.base.resources import thread_count
from pparc.corpus.sentence import Sentence, batches
from pparc.models.context.joint import JointNetwork
from pparc.models.model import Model
from pparc.text.reading import TextReader
from pparc.text.shown import without_markup
from pparc.text.tokenizer import Origin
from pparc.workflows.loading import able_to_tag
from pparc.workflows.model_choice import ModelChoice
from pparc.workflows.phrases import Phrase, Phrases
from pparc.workflows.rows import decide, rows_of

_BATCH_WORDS = 8_000

T = TypeVar("T")


@checked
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


@checked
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

    def results() -> Iterator[Phrases]:
        ahead, behind = tee(_sentences_of_each(choice.reader(), texts))
        found = _by_sentence(choice, chain.from_iterable(ahead), threshold, predicates)
        for sentences in behind:
            yield Phrases(chain.from_iterable(islice(found, len(sentences))))

    return results()


def iter_phrases(
    choice: ModelChoice,
    sentences: Iterable[Sentence],
    threshold: float = 0.0,
    predicates: bool = False,
) -> Iterator[Phrase]:
    """Stream the PPs of sentences, which may come from many documents."""
    return chain.from_iterable(_by_sentence(choice, sentences, threshold, predicates))


def _sentences_of_each(reader: TextReader, texts: Iterable[Any]) -> Iterator[list[Sentence]]:
    for index, text in enumerate(texts):
        try:
            yield reader.text(text, Origin())
        except InputError as error:
            warn_skipped("text", f"at index {index}", error)
            yield []


def _by_sentence(
    choice: ModelChoice, sentences: Iterable[Sentence], threshold: float, predicates: bool
) -> Iterator[list[Phrase]]:
    def rows(model: Model, batch: list[Sentence]) -> list[list[Phrase]]:
        if predicates and not (model.knows_heads and model.convention.heads == "ud"):
            remedy = "use a bundled model, or a context ranker trained on Universal Dependencies"
            raise InputError("this model cannot find predicates", remedy)
        return rows_of(model, decide(model, batch, predicates), threshold, predicates)

    sentences = map(without_markup, sentences)
    if choice.model:
        choice.model, sentences = able_to_tag(choice.model, sentences)
    model, parts = choice.model, batches(sentences, _BATCH_WORDS)
    # Only a network this quick leaves its other threads waiting for Python.
    is_quick = model and isinstance(model.ranker, JointNetwork) and thread_count(model.threads) > 1
    return chain.from_iterable((_overlapped if is_quick else map)(partial(choice.map, rows), parts))


def _overlapped(
    work: Callable[[list[Sentence]], T], parts: Iterator[list[Sentence]]
) -> Iterator[T]:
    """`map`, with two batches under way while the caller reads the next and uses the last."""
    pending: deque[Future[T]] = deque()
    with ThreadPoolExecutor(2) as pool:
        try:
            for batch in parts:
                if not pending and sum(map(len, batch)) < _BATCH_WORDS:
                    yield work(batch)  # It is the only one.
                    continue
                pending.append(pool.submit(work, batch))
                if len(pending) > 2:
                    yield pending.popleft().result()
        except InputError:
            yield from (future.result() for future in pending)  # The rows before it are good.
            raise
        yield from (future.result() for future in pending)
