"""From raw text to its PPs and their heads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import regex

from pparc.base.arguments import checked
from pparc.base.errors import InputError, warn_skipped
from pparc.base.files import StrPath
from pparc.corpus.attachment import Attachment
from pparc.corpus.conventions import PP
from pparc.corpus.multiword import Offsets
from pparc.corpus.sentence import BLANK, Sentence, Source, batches
from pparc.models.model import Model
from pparc.models.pipeline.segments import TopK
from pparc.text.assembly import NO_SPACE
from pparc.text.constituents import Constituents, Extent
from pparc.text.reading import TextReader
from pparc.text.shown import without_markup
from pparc.text.tokenizer import Origin
from pparc.workflows.loading import able_to_tag
from pparc.workflows.model_choice import ModelChoice
from pparc.workflows.phrases import Alternative, Phrase, Phrases

_BATCH_WORDS = 8_000
_CAN_BE_PREPOSITION = regex.compile(r"\p{L}|^@$")
_CAN_BE_OBJECT = regex.compile(r"(?![:;=]-?[DPp]$|<3$).*?[\p{L}\p{N}\p{Sc}%‰#§°]")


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
        for group in _groups(choice.reader(), texts):
            found = _by_sentence(choice, chain.from_iterable(group), threshold, predicates)
            for sentences in group:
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


def _groups(reader: TextReader, texts: Iterable[Any]) -> Iterator[list[list[Sentence]]]:
    """The sentences of each text, in groups of texts that about fill a batch."""
    group: list[list[Sentence]] = []
    size = 0
    for index, text in enumerate(texts):
        try:
            group.append(reader.text(text, Origin()))
        except InputError as error:
            warn_skipped("text", f"at index {index}", error)
            group.append([])
        size += sum(map(len, group[-1])) or 1
        if size >= _BATCH_WORDS:
            yield group
            group, size = [], 0
    yield group


def _by_sentence(
    choice: ModelChoice, sentences: Iterable[Sentence], threshold: float, predicates: bool
) -> Iterator[list[Phrase]]:
    def rows(model: Model, batch: list[Sentence]) -> Iterator[list[Phrase]]:
        if predicates and not (model.knows_heads and model.convention.heads == "ud"):
            remedy = "use a bundled model, or a context ranker trained on Universal Dependencies"
            raise InputError("this model cannot find predicates", remedy)
        return (phrases for _, phrases in analyse(model, batch, threshold, predicates))

    sentences = map(without_markup, sentences)
    if choice.model:
        choice.model, sentences = able_to_tag(choice.model, sentences)
    for batch in batches(sentences, _BATCH_WORDS):
        yield from choice.map(rows, batch)


def analyse(
    model: Model, batch: Sequence[Sentence], threshold: float = 0.0, predicates: bool = False
) -> Iterator[tuple[list[Attachment], list[Phrase]]]:
    """From one pass, all that the model says of each sentence, and the rows that follow from it."""
    if model.knows_heads:
        decisions = model.decide(batch, heads=predicates, trees=True)
        trees, attachments, heads = decisions.trees or [], decisions.attachments(), decisions.heads
    else:
        trees = [sentence.replace(heads=None, relations=None) for sentence in model.tag(batch)]
        attachments, heads = model.attach(trees), None
    first = 0
    for tree, found in zip(trees, attachments, strict=True):
        pps = [pp for pp in found if pp.object_probability >= model.pp_threshold]
        phrases = []
        if pps or predicates:
            parts = Constituents(tree, model.convention, pps)
            if predicates and heads is not None:
                pps += [_predicate(pp, heads, first) for pp in parts.predicates()]
                pps.sort(key=lambda pp: pp.preposition)
            phrases = list(_phrases(tree, parts, pps, threshold))
        yield found, phrases
        first += len(tree)


def _predicate(pp: PP, heads: TopK, first: int) -> Attachment:
    """Its probabilities are those of the object's arcs to the subject and to the preposition."""

    def arc(dependent: int) -> float:
        places, probabilities = (column[first + dependent - 1] for column in heads)
        return float(probabilities[places == pp.object - 1].sum())

    return Attachment(*pp, arc(pp.head), (), arc(pp.preposition))


def _phrases(
    sentence: Sentence, parts: Constituents, pps: Sequence[Attachment], threshold: float
) -> Iterator[Phrase]:
    words, tags = ["", *sentence.words], ["", *(sentence.tags or [BLANK] * len(sentence))]
    spans: list[Any] = [None, *sentence.spans] if sentence.spans else [None] * len(words)
    source = sentence.source or Source(None, 1, "")
    excerpt, listed = source.excerpt, set()
    for pp in pps:
        marker = parts.marker(pp)
        if marker.first != pp.preposition:
            pp = pp._replace(preposition=marker.first)
        is_new = (pp.preposition, pp.object) not in listed
        is_words = _CAN_BE_PREPOSITION.search(words[pp.preposition]) and _CAN_BE_OBJECT.match(
            words[pp.object]
        )
        if not (is_new and is_words):
            continue
        listed.add((pp.preposition, pp.object))
        is_sure, extent = pp.probability >= threshold, parts.phrase(pp)
        others = pp.alternatives if is_sure else ((pp.head, pp.probability), *pp.alternatives)
        offsets: Offsets | None = spans[1] and (spans[extent.first][0], spans[extent.last][1])
        yield Phrase(
            words[pp.preposition],
            words[pp.object],
            words[pp.head] if is_sure else None,
            pp.probability,
            tuple([Alternative(words[head], p, spans[head]) for head, p in others]),
            spans[pp.preposition],
            spans[pp.object],
            spans[pp.head] if is_sure else None,
            sentence,
            pp,
            document=excerpt.document if excerpt else source.path,
            sentence_index=source.ordinal,
            sentence_offsets=excerpt and (excerpt.start, excerpt.start + len(excerpt.text)),
            phrase=excerpt.at(*offsets) if excerpt and offsets else _spelt(sentence, extent),
            phrase_offsets=offsets,
            marker=" ".join(words[marker.first : marker.last + 1]),
            relation=parts.relation(pp),
            head_tag=tags[pp.head] if is_sure else None,
            object_tag=tags[pp.object],
            pp_probability=pp.object_probability,
            language=source.language,
            extent=extent,
        )


def _spelt(sentence: Sentence, extent: Extent) -> str:
    """Some words of a treebank's sentence, spaced as its MISC says."""
    part = slice(extent.first - 1, extent.last)
    notes = (sentence.misc or [BLANK] * len(sentence))[part]
    pairs = zip(sentence.words[part], notes, strict=True)
    return "".join(word if NO_SPACE in note else f"{word} " for word, note in pairs).rstrip()
