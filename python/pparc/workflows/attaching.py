"""From raw text to its PPs and their heads."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from pparc.base.files import StrPath
from pparc.corpus.attachment import Attachment
from pparc.corpus.sentence import Sentence, batches
from pparc.evaluation.pages import attachments_page
from pparc.evaluation.report import Page, Report
from pparc.models.model import Model
from pparc.text.tokenizer import tokenize
from pparc.workflows.loading import BUNDLED, able_to_tag, load_model

Offsets = tuple[int, int]

# Below this, a preposition more likely is a particle, or opens a predicate as in "She is in Rome".
_LEAST_OBJECT_PROBABILITY = 0.3


@dataclass(frozen=True)
class Alternative:
    head: str
    probability: float
    head_offsets: Offsets | None


@dataclass(frozen=True)
class Phrase:
    """A PP and its head. Offsets are (start, end) in the text's characters.

    `head` is None where its probability is below the threshold; the best candidate is then the
    first of the `alternatives`.
    """

    preposition: str
    object: str
    head: str | None
    probability: float
    alternatives: tuple[Alternative, ...]
    preposition_offsets: Offsets | None
    object_offsets: Offsets | None
    head_offsets: Offsets | None
    sentence: Sentence = field(repr=False, compare=False)
    attachment: Attachment = field(repr=False, compare=False)

    @property
    def words(self) -> str:
        """From the preposition to the object."""
        first, last = sorted([self.attachment.preposition, self.attachment.object])
        return " ".join(self.sentence.words[first - 1 : last])

    def as_dict(self) -> dict[str, Any]:
        facts = {name: value for name, value in vars(self).items() if name != "attachment"}
        alternatives = list(map(asdict, self.alternatives))
        return facts | {"alternatives": alternatives, "sentence": self.sentence.text}


class Phrases(list[Phrase], Report):
    """A list of PPs that prints as a readable view, and draws itself in a notebook."""

    def page(self) -> Page:
        return attachments_page([pp.sentence for pp in self], [[pp.attachment] for pp in self])

    def __str__(self) -> str:
        return "\n".join(readable_lines(self))


def attach(text: str, model: Model | StrPath = "fast", *, threshold: float = 0.0) -> Phrases:
    """Where each PP of a text attaches. `model` is a model, a file, "fast" or "accurate"."""
    if not isinstance(model, Model):
        model = _bundled(model) if model in BUNDLED else load_model(model)
    return Phrases(iter_phrases(model, tokenize(text), threshold))


def iter_phrases(model: Model, sentences: Iterable[Sentence], threshold: float) -> Iterator[Phrase]:
    model, sentences = able_to_tag(model, sentences)
    for batch in batches(sentences):
        for sentence, attachments in zip(batch, model.attach(batch), strict=True):
            for attachment in attachments:
                if attachment.object_probability >= _LEAST_OBJECT_PROBABILITY:
                    yield _phrase(sentence, attachment, threshold)


def readable_lines(phrases: Iterable[Phrase]) -> Iterator[str]:
    last = None
    for pp in phrases:
        if pp.sentence is not last:
            last = pp.sentence
            yield pp.sentence.text
        others = [
            f"{o.head} {o.probability:.0%}" for o in pp.alternatives[:3] if o.probability >= 0.01
        ]
        verdict = "?" if pp.head is None else f"{pp.head} {pp.probability:.0%}"
        yield f"  {pp.words} -> {verdict}" + (f"  (or {', '.join(others)})" if others else "")


@functools.cache
def _bundled(name: str) -> Model:
    return load_model(name)


def _phrase(sentence: Sentence, pp: Attachment, threshold: float) -> Phrase:
    words = ["", *sentence.words]
    spans = dict(enumerate(sentence.spans or (), 1))
    is_sure = pp.probability >= threshold
    others = pp.alternatives if is_sure else ((pp.head, pp.probability), *pp.alternatives)
    return Phrase(
        words[pp.preposition],
        words[pp.object],
        words[pp.head] if is_sure else None,
        pp.probability,
        tuple(
            Alternative(words[head], probability, spans.get(head)) for head, probability in others
        ),
        spans.get(pp.preposition),
        spans.get(pp.object),
        spans.get(pp.head) if is_sure else None,
        sentence,
        pp,
    )
