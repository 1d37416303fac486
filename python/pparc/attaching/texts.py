"""From raw text to its PPs and their heads."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from pparc.attaching.phrases import PHRASE_COLUMNS, Phrase, Phrases, phrases_of
from pparc.attaching.rows import BATCH_WORDS, RowFinder
from pparc.base.errors import InputError, warn_skipped
from pparc.base.files import StrPath
from pparc.corpus.sentence import Sentence
from pparc.loading.model_choice import ModelChoice
from pparc.models.model import Model
from pparc.models.rows import RowRequest, Rows
from pparc.text.reading import TextReader

Group = list[list[Sentence] | None]  # the sentences of each text; None for one that was skipped


def attach(
    text: Any,
    model: Model | StrPath | None = None,
    *,
    threshold: float = 0.0,
    predicates: bool = False,
    language: str | None = None,
    format: str | None = None,
    threads: int | None = None,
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
        threads: By default, as many as the model or the machine allows.

    Example:
        >>> [(pp.head, pp.phrase) for pp in pparc.attach("It sold for $2.5 million.")]
        [('sold', 'for $2.5 million')]
    """
    choice = ModelChoice(model, language, threads)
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
    threads: int | None = None,
) -> Iterator[Phrases | Any]:  # Any is None, which only `skip_invalid` yields.
    """Lazily yield what `attach` gives for each text. Short texts share the model's batches.

    Args:
        texts: Each as for `attach`, in its own language. A missing value, such as None or NaN,
            gets an empty list and a warning.
        model, threshold, predicates, language, format, threads: As for `attach`.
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
        raise InputError(
            finding, 'give the texts themselves, such as table["text"]; or use attach_table'
        )
    choice = ModelChoice(model, language, threads)
    finder = RowFinder(choice, RowRequest(PHRASE_COLUMNS, threshold, predicates))

    def results(group: Group) -> list[Phrases | None]:
        rows, counts = rows_of_group(finder, group)
        found = iter(phrases_of(rows))
        return [
            None if text is None else Phrases(islice(found, count))
            for text, count in zip(group, counts, strict=True)
        ]

    groups = read_in_groups(choice.reader(format=format), texts, skip_invalid)
    return chain.from_iterable(finder.overlapped(results, groups))


def iter_phrases(
    choice: ModelChoice,
    sentences: Iterable[Sentence],
    threshold: float = 0.0,
    predicates: bool = False,
) -> Iterator[Phrase]:
    """Stream the PPs of sentences, which may come from many documents."""
    finder = RowFinder(choice, RowRequest(PHRASE_COLUMNS, threshold, predicates))
    return chain.from_iterable(map(phrases_of, finder.stream(sentences)))


def rows_of_group(finder: RowFinder, group: Group) -> tuple[Rows, list[int]]:
    """The rows of all its texts, and how many each text has."""
    rows = finder.all_of(chain.from_iterable(filter(None, group)))
    counts = iter(rows.counts)
    return rows, [sum(islice(counts, len(text or ()))) for text in group]


def read_in_groups(reader: TextReader, texts: Iterable[Any], skip_invalid: bool) -> Iterator[Group]:
    """The sentences of each text, in groups of texts that about fill a batch."""
    group: Group = []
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
        if size >= BATCH_WORDS:
            yield group
            group, size = [], 0
    yield group


def _is_missing(value: object) -> bool:
    """Whether this is None, NaN or pandas's NA."""
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ == "NAType"
