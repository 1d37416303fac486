"""From raw text to its PPs and their heads."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator

from pparc.base.files import StrPath
from pparc.corpus.attachment import Attachment
from pparc.corpus.sentence import BLANK, Sentence, batches
from pparc.models.model import Model
from pparc.text.constituents import Constituents
from pparc.text.tokenizer import tokenize
from pparc.workflows.loading import BUNDLED, able_to_tag, load_model
from pparc.workflows.phrases import Alternative, Phrase, Phrases

# Below this, a preposition more likely is a particle, or opens a predicate as in "She is in Rome".
_PP_THRESHOLD = 0.3


def attach(text: str, model: Model | StrPath = "fast", *, threshold: float = 0.0) -> Phrases:
    """Where each PP of a text attaches. `model` is a model, a file, "fast" or "accurate"."""
    return Phrases(iter_phrases(opened(model), tokenize(text), threshold))


def iter_phrases(model: Model, sentences: Iterable[Sentence], threshold: float) -> Iterator[Phrase]:
    for phrases in phrases_by_sentence(model, sentences, threshold):
        yield from phrases


def phrases_by_sentence(
    model: Model, sentences: Iterable[Sentence], threshold: float = 0.0
) -> Iterator[list[Phrase]]:
    model, sentences = able_to_tag(model, sentences)
    least = getattr(model, "pp_threshold", _PP_THRESHOLD)
    for batch in batches(sentences):
        tagged = model.tag(batch)
        for sentence, found in zip(tagged, model.attach(tagged), strict=True):
            found = [pp for pp in found if pp.object_probability >= least]
            tree = Constituents(
                sentence.replace(heads=None, relations=None), model.convention, found
            )
            yield [_phrase(sentence, tree, pp, threshold) for pp in found]


def opened(model: Model | StrPath) -> Model:
    """The model itself, or the one in a file. A bundled one is opened only once."""
    if isinstance(model, Model):
        return model
    return _bundled(model) if model in BUNDLED else load_model(model)


_bundled = functools.cache(load_model)


def _phrase(sentence: Sentence, tree: Constituents, pp: Attachment, threshold: float) -> Phrase:
    words, tags = ["", *sentence.words], ["", *(sentence.tags or [BLANK] * len(sentence))]
    spans = dict(enumerate(sentence.spans or (), 1))
    is_sure = pp.probability >= threshold
    others = pp.alternatives if is_sure else ((pp.head, pp.probability), *pp.alternatives)
    marker, extent = tree.marker(pp), tree.phrase(pp)
    return Phrase(
        words[pp.preposition],
        words[pp.object],
        words[pp.head] if is_sure else None,
        pp.probability,
        tuple(Alternative(words[head], p, spans.get(head)) for head, p in others),
        spans.get(pp.preposition),
        spans.get(pp.object),
        spans.get(pp.head) if is_sure else None,
        sentence,
        pp,
        phrase=" ".join(words[extent.first : extent.last + 1]),
        phrase_offsets=(spans[extent.first][0], spans[extent.last][1]) if spans else None,
        marker=" ".join(words[marker.first : marker.last + 1]),
        relation=tree.relation(pp),
        head_tag=tags[pp.head] if is_sure else None,
        object_tag=tags[pp.object],
        pp_probability=pp.object_probability,
        extent=extent,
    )


def attach_many(texts: Iterable[str], model: Model | StrPath = "fast") -> Iterator[Phrases]:
    split = [tokenize(text) for text in texts]
    found = phrases_by_sentence(opened(model), (s for sentences in split for s in sentences))
    for sentences in split:
        yield Phrases(pp for _ in sentences for pp in next(found))
