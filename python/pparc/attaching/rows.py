"""From a model's decisions on a batch to the rows that `attach` lists."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from pparc.attaching.phrases import Alternative, Phrase
from pparc.base import extension
from pparc.corpus.attachment import Attachment
from pparc.corpus.conventions import PP
from pparc.corpus.sentence import BLANK, Sentence, Source
from pparc.models.decisions import Decisions
from pparc.models.model import Model
from pparc.text.constituents import Constituent, Extent, constituents, predicates
from pparc.text.tokenising.assembly import NO_SPACE

_LEAST_ALTERNATIVE = 0.001
_NOWHERE = Source(None, 1, "")
_T = TypeVar("_T")


def decide(model: Model, batch: Sequence[Sentence], with_predicates: bool = False) -> Decisions:
    """All that rows are made of, from one pass."""
    if model.knows_heads:
        return model.decide(batch, heads=with_predicates, trees=True)
    return model.decide([sentence.replace(heads=None, relations=None) for sentence in batch])


def rows_of(
    model: Model, decisions: Decisions, threshold: float = 0.0, with_predicates: bool = False
) -> list[list[Phrase]]:
    """Each sentence's rows. A head that is less likely than `threshold` is left out."""
    sentences, least = decisions.instances.sentences, model.pp_threshold
    pps = [
        [pp for pp in own if pp.object_probability >= least]
        for own in decisions.attachments(_LEAST_ALTERNATIVE)
    ]
    for number, own in enumerate(pps if with_predicates else ()):
        own += (_as_attachment(pp, decisions, number) for pp in predicates(sentences[number]))
        own.sort(key=lambda pp: pp.preposition)
    parts = constituents(sentences, pps, model.convention)
    can_be_pp = extension.text.can_be_pp
    return [
        list(_rows(sentence, own, parts, threshold, can_be_pp)) if own else []
        for sentence, own in zip(sentences, pps, strict=True)
    ]


def _as_attachment(pp: PP, decisions: Decisions, sentence: int) -> Attachment:
    """A predicate's probabilities are those of its object's arcs to subject and preposition."""
    before = decisions.instances.starts[sentence] - 1

    def arc(dependent: int) -> float:
        places, probabilities = (column[before + dependent] for column in decisions.heads or ())
        return float(probabilities[places == pp.object - 1].sum())

    return Attachment(*pp, arc(pp.head), (), arc(pp.preposition))


def _rows(
    sentence: Sentence,
    pps: list[Attachment],
    parts: Iterator[Constituent],
    threshold: float,
    can_be_pp: Callable[[bytes, bytes], bool],
) -> Iterator[Phrase]:
    words, tags = ["", *sentence.words], ["", *(sentence.tags or [BLANK] * len(sentence))]
    spans = [None, *sentence.spans] if sentence.spans else [None] * len(words)
    source = sentence.source or _NOWHERE
    excerpt, listed = source.excerpt, set()
    for pp, part in zip(pps, parts, strict=False):
        marker, extent, relation, subject, direct_object, negated, passive, conjuncts = part
        if marker.first != pp.preposition:
            pp = pp._replace(preposition=marker.first)
        head, preposition, noun, probability, others = pp[:5]
        spelt = words[preposition].encode(errors="replace"), words[noun].encode(errors="replace")
        if (preposition, noun) in listed or not can_be_pp(*spelt):
            continue
        listed.add((preposition, noun))
        if not (is_sure := probability >= threshold):
            others = (head, probability), *others
            subject, direct_object, negated, passive = 0, 0, None, None
        first, last = spans[extent.first], spans[extent.last]
        offsets = first and last and (first[0], last[1])
        yield Phrase(
            words[preposition],
            words[noun],
            words[head] if is_sure else None,
            probability,
            tuple([Alternative(words[other], p, spans[other]) for other, p in others]),
            spans[preposition],
            spans[noun],
            spans[head] if is_sure else None,
            sentence,
            pp,
            document=excerpt.document if excerpt else source.path,
            sentence_index=source.ordinal,
            sentence_offsets=excerpt and (excerpt.start, excerpt.start + len(excerpt.text)),
            phrase=excerpt.at(*offsets) if excerpt and offsets else _spelt(sentence, extent),
            phrase_offsets=offsets,
            marker=" ".join(words[marker.first : marker.last + 1]),
            relation=relation,
            head_tag=tags[head] if is_sure else None,
            object_tag=tags[noun],
            pp_probability=pp.object_probability,
            language=source.language,
            role=pp.role,
            role_probability=pp.role_probability,
            supersense=pp.supersense,
            subject=words[subject] or None,
            subject_offsets=spans[subject],
            direct_object=words[direct_object] or None,
            direct_object_offsets=spans[direct_object],
            negated=negated,
            passive=passive,
            conjuncts=_picked(words, conjuncts),
            conjunct_offsets=_picked(spans, conjuncts),
            extent=extent,
        )


def _picked(column: Sequence[_T], positions: Sequence[int] | None) -> tuple[_T, ...] | None:
    if positions is None:
        return None
    return tuple([column[position] for position in positions]) if positions else ()


def _spelt(sentence: Sentence, extent: Extent) -> str:
    """Some words of a treebank's sentence, spaced as its MISC says."""
    part = slice(extent.first - 1, extent.last)
    notes = (sentence.misc or [BLANK] * len(sentence))[part]
    pairs = zip(sentence.words[part], notes, strict=True)
    return "".join(word if NO_SPACE in note else f"{word} " for word, note in pairs).rstrip()
